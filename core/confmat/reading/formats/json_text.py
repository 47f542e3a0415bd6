"""JSON: one object a line, a list of records, an object of arrays, a matrix, or confmat's own report."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.crosstab.captions import oriented_by
from confmat.reading.crosstab.counted import CountedMatrix, from_outcomes, several_matrices_error
from confmat.reading.crosstab.find import square
from confmat.reading.formats.columns import per_row_names
from confmat.reading.formats.grid import read_lists
from confmat.reading.formats.json_lines import (
    DECODER,
    as_cell,
    read_lines,
    table_of_records,
)
from confmat.reading.table.limits import MAX_LINE_BYTES
from confmat.reading.table.nested import KeyPath, Record, flattened
from confmat.reading.table.source import Source
from confmat.reading.table.table import Table
from confmat.reading.values import list_members

_WHITE_SPACE = re.compile(r"\s*")
_FEWEST_CASES_BY_ID = 20


def read(source: Source) -> Table | CountedMatrix:
    try:
        if _has_a_record_a_line(source):
            return read_lines(source.as_utf8())
        text = source.read_text()
        try:
            values = list(_values(text))
        except ValueError as error:
            if source.one_side and (labels := list_members(text)) and "..." not in labels:
                return Table.of_labels(source.workspace, labels)  # As Python or NumPy prints a list.
            raise _invalid(error) from None
        return _document(source, values[0] if len(values) == 1 else values)
    except RecursionError:
        raise InputError("Its JSON is nested too deeply to be a table.") from None


def _has_a_record_a_line(source: Source) -> bool:
    text = source.glimpse().lstrip()
    if text.startswith("["):
        return False
    if not re.search(r"[\r\n]\s*\S", text):
        text = source.glimpse(MAX_LINE_BYTES + 2**10).lstrip()
    first, *rest = re.split(r"\s*[\r\n]\s*", text, maxsplit=1)
    # A document that goes on has its first line end where a value or a key must follow.
    return "".join(rest).startswith("{") and not first.endswith(("[", "{", ",", ":"))


def _values(text: str) -> Iterator[Any]:
    """One value, or several end to end."""
    at = len(text) - len(text.lstrip())
    while at < len(text):
        value, at = DECODER.raw_decode(text, at)
        yield value
        at = gap.end() if (gap := _WHITE_SPACE.match(text, at)) else at


def _invalid(error: ValueError) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        return InputError(f"It is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}.")
    return InputError("It is not valid JSON: a number has too many digits.")


def _document(source: Source, document: Any) -> Table | CountedMatrix:
    if not document:
        raise InputError("It is empty.")
    if isinstance(document, list):
        return _list(source, document)
    if "schema" in document and "cells" in document:
        from confmat.reading.formats.stored_report import read_report

        return read_report(document)
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        index = document.get("index")  # pandas' "split"
        records = [dict(zip(map(as_cell, names), row, strict=False)) for row in rows]
        if isinstance(index, list) and len(index) == len(rows):
            records = [{"": key, **record} for key, record in zip(index, records, strict=True)]
        return table_of_records(source, records)
    fields = dict(flattened(document))
    nested = [value for key, value in document.items() if "matrix" in key.lower() and isinstance(value, dict)]
    if len(nested) == 1 and not any(isinstance(value, list) for value in fields.values()):
        return _document(source, nested[0])
    return _counted(fields) or table_of_records(source, _records_within(source, document, fields))


def _list(source: Source, values: list[Any]) -> Table | CountedMatrix:
    if all(isinstance(value, dict) or value is None for value in values):
        return table_of_records(source, [value or {} for value in values])
    if source.one_side or not any(isinstance(value, list | dict) for value in values):
        return Table.of_labels(source.workspace, map(as_cell, values))
    if not all(isinstance(value, list) for value in values):
        raise InputError("Its JSON list mixes records, lists and plain values, so it is no table.")
    if all(map(_is_square, values)):
        raise several_matrices_error()
    return read_lists(source, _cells(values))


def _cells(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    return [[as_cell(cell) for cell in row] for row in rows]


def _is_square(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) > 1
        and all(isinstance(row, list) and len(row) == len(value) for row in value)
        and all(isinstance(cell, int | float) for row in value for cell in row)
    )


def _counted(fields: Mapping[KeyPath, Any]) -> CountedMatrix | None:
    """A matrix among a run's metrics, unless its rows are there too."""
    lists = {path: value for path, value in fields.items() if isinstance(value, list) and value}
    squares = [value for path, value in lists.items() if _is_square(value) and not vocabulary.names_output(path[-1])]
    per_class = {len(rows) for rows in squares}
    outputs = [value for path, value in lists.items() if vocabulary.names_output(path[-1])]
    if any(len(value) not in per_class for value in outputs) or any(map(_are_cases, lists.values())):
        return None
    outcomes = [(path[-1], as_cell(value)) for path, value in fields.items() if vocabulary.outcome_name(path[-1])]
    whole = [rows for rows in squares if all(cell % 1 == 0 for row in rows for cell in row)] or squares
    if len(whole) > 1 or any(all(map(_is_square, value)) for value in lists.values()):
        raise several_matrices_error()
    if whole:
        names = (
            [as_cell(name) for name in value]
            for path, value in lists.items()
            if len(value) == len(whole[0])
            and (all(isinstance(name, str) for name in value) or vocabulary.truth_strength(path[-1]))
        )
        notes = (f"{path[-1]}: {value}" for path, value in fields.items() if isinstance(value, str))
        return oriented_by(square(_cells(whole[0]), next(names, None)), notes)
    if len(outcomes) > 4:
        raise several_matrices_error()
    return from_outcomes(outcomes) if len(outcomes) == 4 else None


def _are_cases(values: Sequence[Any]) -> bool:
    return isinstance(values[0], dict) and vocabulary.name_both_sides(_names(values[0]))


def _names(record: Record) -> list[str]:
    return [".".join(path) for path, _ in flattened(record)]


def _records_within(source: Source, document: Record, fields: Mapping[KeyPath, Any]) -> list[Record]:
    lists = {path: value for path, value in fields.items() if isinstance(value, list) and value}
    all_objects = all(isinstance(value, dict) for value in document.values())
    keyed_by_id = all_objects and len(document) > _FEWEST_CASES_BY_ID
    is_one_case = vocabulary.name_both_sides(".".join(path) for path in fields if path not in lists)
    tables = {
        ".".join(path): values
        for path, values in lists.items()
        if all(isinstance(value, dict) for value in values) and path != ("schema", "fields")
    }
    if cases := {name: values for name, values in tables.items() if _are_cases(values)}:
        return _stacked(cases)
    if lists and not keyed_by_id and (runs := _runs_of_arrays(source, lists)):
        return _stacked(runs)
    if tables and not is_one_case:
        return max(tables.values(), key=len)
    if all_objects and (keyed_by_id or is_one_case or not lists):
        if not any(map(vocabulary.names_role, document)):
            return [{"id": key, **record} for key, record in document.items()]
        index = dict.fromkeys(key for column in document.values() for key in column)  # pandas' default
        return [{"": key, **{name: document[name].get(key) for name in document}} for key in index]
    if source.one_side and not any(map(vocabulary.names_role, document)) and len(lists) != 1:
        return [{"id": key, "label": label} for key, label in document.items()]
    if lists and not is_one_case:
        return _zipped(source, {".".join(path): values for path, values in lists.items()})
    return [document]


def _runs_of_arrays(source: Source, lists: Mapping[KeyPath, list[Any]]) -> dict[str, list[Record]]:
    """The objects that have an array of truths and one of predictions."""
    by_parent: dict[str, dict[str, list[Any]]] = defaultdict(dict)
    for path, values in lists.items():
        by_parent[".".join(path[:-1])][path[-1]] = values
    return {name: _zipped(source, arrays) for name, arrays in by_parent.items() if vocabulary.name_both_sides(arrays)}


def _zipped(source: Source, lists: Mapping[str, list[Any]]) -> list[Record]:
    names = per_row_names({name: len(values) for name, values in lists.items()}, source.one_side)
    return [dict(zip(names, row, strict=True)) for row in zip(*(lists[name] for name in names), strict=True)]


def _stacked(runs: Mapping[str, list[Record]]) -> list[Record]:
    if len(runs) == 1:
        return next(iter(runs.values()))
    return [{**record, "run": name} for name, records in runs.items() for record in records]
