"""JSON: one object a line, a list of records, an object of arrays, or confmat's own report."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.counted import Counted, from_outcomes, outcome_name, several_matrices_error
from confmat.reading.crosstab import square
from confmat.reading.limits import MAX_LINE_BYTES, check_columns
from confmat.reading.source import HEAD_CHARACTERS, BadRows, Source
from confmat.reading.sql import file_literal, identifier, literal, unique_names
from confmat.reading.table import Table
from confmat.text import quoted

KeyPath = tuple[str, ...]


def read(source: Source) -> Table | Counted:
    first, _, rest = source.read_text(HEAD_CHARACTERS).strip().partition("\n")
    if not rest and source.size > HEAD_CHARACTERS:
        first, _, rest = source.read_text(MAX_LINE_BYTES + 2).strip().partition("\n")
    try:
        if rest.strip() and first.rstrip().endswith(("}", "]")):
            return _lines(source.as_utf8())
        return _document(source, json.loads(source.read_text()))
    except json.JSONDecodeError as error:
        raise InputError(f"It is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except RecursionError:
        raise InputError("Its JSON is nested too deeply to be a table.") from None


def _lines(source: Source) -> Table:
    head = source.head()
    whole = sum(len(line.encode()) for line in head) >= source.size - 3
    lenient = BadRows(replace(source.options, skip_bad_rows=True))
    paths = _paths(_objects(source.lines() if source.careful else head, lenient))
    if source.careful or not paths or lenient.findings() or (not whole and not _names_both_sides(paths)):
        paths = _paths(_objects(source.lines(), lenient))
        bad_rows = BadRows(source.options)
        return replace(_table(source, paths, _objects(source.lines(), bad_rows)), findings=bad_rows.findings())
    # Every field is declared as text: a type detected from the first rows would round later ones.
    declared = ", ".join(f"{identifier(key)}: 'VARCHAR'" for key in dict.fromkeys(path[0] for path in paths))
    scan = (
        f"read_json({file_literal(source.path)}, format = 'newline_delimited', columns = {{{declared}}},"
        f" hive_partitioning = false, compression = 'uncompressed', maximum_object_size = {MAX_LINE_BYTES})"
    )
    names = unique_names(".".join(path) for path in paths)
    fields = ", ".join(f"{_extraction(path)} AS {identifier(name)}" for path, name in zip(paths, names, strict=True))
    return Table(source.workspace, f"(SELECT {fields} FROM {scan})", dict.fromkeys(names, "VARCHAR"))


def _names_both_sides(paths: Sequence[KeyPath]) -> bool:
    return sum(vocabulary.names_role(path[-1]) or vocabulary.names_role(path[0]) for path in paths) >= 2


def _extraction(path: KeyPath) -> str:
    pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path[1:])
    return f"json_extract_string({identifier(path[0])}, {literal(pointer)})" if pointer else identifier(path[0])


def _objects(lines: Iterable[str], bad_rows: BadRows) -> Iterator[Mapping[str, Any]]:
    for number, line in enumerate(lines, 1):
        if text := line.lstrip("\ufeff").strip():
            try:
                yield _as_record(json.loads(text))
            except ValueError:
                bad_rows.add(number, "is not valid JSON")


def _as_record(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {"": value}


def _flattened(record: Mapping[str, Any], above: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, (*above, key))
        else:
            yield (*above, key), value


def _paths(records: Iterable[Mapping[str, Any]]) -> list[KeyPath]:
    filled: dict[KeyPath, bool] = {}
    for record in records:
        for path, value in _flattened(record):
            filled[path] = filled.get(path, False) or value is not None
        check_columns(len(filled))
    # A null where other rows have an object is not a column of its own.
    parents = {path[:end] for path in filled for end in range(1, len(path))}
    return [path for path, has_value in filled.items() if has_value or path not in parents]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _table(source: Source, paths: Sequence[KeyPath], records: Iterable[Mapping[str, Any]]) -> Table:
    flat = (dict(_flattened(record)) for record in records)
    rows = ([_text(values.get(path)) for path in paths] for values in flat)
    table = Table.of_rows(source.workspace, [".".join(path) for path in paths] or [""], rows)
    return replace(table, has_header=paths != [("",)])


def _records(source: Source, values: Sequence[Any]) -> Table:
    records = [_as_record(value) for value in values]
    return _table(source, _paths(records), records)


def _document(source: Source, document: Any) -> Table | Counted:
    if isinstance(document, list):
        if not source.one_side and _is_square(document):
            return square([[_text(cell) for cell in row] for row in document])
        if not source.one_side and document and all(isinstance(row, list) for row in document):
            records = [{f"column{place}": cell for place, cell in enumerate(row, 1)} for row in document]
            return replace(_records(source, records), has_header=False)
        return _records(source, document)
    if "schema" in document and "cells" in document:
        from confmat.reading.formats.stored_report import read_report

        return read_report(document)
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):  # pandas' "split"
        names = [_text(name) for name in document["columns"]]
        return _records(
            source, [dict(zip(names, row, strict=False)) for row in document["data"] if isinstance(row, list)]
        )
    fields = dict(_flattened(document))
    return _counted(fields) or _table_within(source, document, fields)


def _is_square(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) > 1
        and all(isinstance(row, list) and len(row) == len(value) for row in value)
        and all(isinstance(cell, int | float) for row in value for cell in row)
    )


def _counted(fields: Mapping[KeyPath, Any]) -> Counted | None:
    lists = {path: value for path, value in fields.items() if isinstance(value, list)}
    if any(
        vocabulary.names_prediction(path[-1]) or vocabulary.says_truth(path[-1])
        for path in lists
        if "names" not in path[-1]
    ):
        return None
    outcomes = [(path[-1], _text(value)) for path, value in fields.items() if outcome_name(path[-1])]
    squares = [value for value in lists.values() if _is_square(value)]
    if len(squares) > 1 or len(outcomes) > 4:
        raise several_matrices_error()
    if squares:
        names = [value for value in lists.values() if len(value) == len(squares[0]) and not _is_square(value)]
        labels = next((value for value in names if all(isinstance(name, str | int) for name in value)), None)
        return square(
            [[_text(cell) for cell in row] for row in squares[0]], labels and [_text(name) for name in labels]
        )
    return from_outcomes(outcomes) if len(outcomes) == 4 else None


def _table_within(source: Source, document: Mapping[str, Any], fields: Mapping[KeyPath, Any]) -> Table:
    lists = {".".join(path): value for path, value in fields.items() if isinstance(value, list) and value}
    tables = {name: value for name, value in lists.items() if isinstance(value[0], dict)}
    tables.pop("schema.fields", None)  # pandas' "table" describes its columns first.
    if len(tables) > 1:
        stacked = [{**_as_record(record), "run": name} for name, records in tables.items() for record in records]
        return _records(source, stacked)
    if tables:
        return _records(source, *tables.values())
    keyed_by_id = len(document) > 20 and all(isinstance(value, dict) for value in document.values())
    if lists and not keyed_by_id:
        return _arrays(source, lists)
    if document and all(isinstance(value, dict) for value in document.values()):
        if any(map(vocabulary.names_role, document)):  # pandas' default: each column maps an index to a value.
            index = dict.fromkeys(key for column in document.values() for key in column)
            return _records(
                source, [{"": key, **{name: document[name].get(key) for name in document}} for key in index]
            )
        return _records(source, [{"id": key, **record} for key, record in document.items()])
    if source.one_side and not any(map(vocabulary.names_role, document)):
        return _records(source, [{"id": key, "label": label} for key, label in document.items()])
    return _records(source, [document])


def _arrays(source: Source, lists: Mapping[str, list[Any]]) -> Table:
    size = max(map(len, lists.values()))
    columns = {name: values for name, values in lists.items() if len(values) == size}
    longest = next(iter(columns))
    if sum(map(vocabulary.names_role, columns)) < 2 and not source.one_side:
        for name, values in lists.items():
            if name not in columns and vocabulary.names_role(name):
                raise InputError(
                    f"{quoted(name)} has {len(values):,} values and {quoted(longest)} has {size:,}."
                    " Each row needs one of each."
                )
    return _records(source, [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)])
