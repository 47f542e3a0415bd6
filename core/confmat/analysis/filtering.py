"""SQL conditions on a file's columns, which are stored as text and compared as what they hold."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import duckdb

from confmat.analysis.column_types import TIME_WITH_ZONE, column_kind, column_type, stray_among_numbers, text_type
from confmat.errors import InputError
from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import QueryError
from confmat.text import listed, quoted, visible

_MOST_COLUMNS_TRIED_AS_TEXT = 8
_EXAMPLE = "Write it as in SQL, such as: age > 30 AND region = 'west'"


def filtered_rows(table: Table, condition: str) -> str:
    """A relation of the rows that meet a user's condition."""
    parsed = _parse(condition)
    mentioned = mentioned_columns(table, parsed)
    for name in mentioned:
        _check_not_compared_with_number(table, name, parsed)
    first_error = None
    for values in _ways_to_read(table, mentioned, parsed):
        relation = _where(table, parsed, values)
        try:
            table.workspace.rows(f"DESCRIBE SELECT * FROM {relation}")
            return relation
        except QueryError as error:
            first_error = first_error or error
    for name in mentioned:
        if _is_compared_with_number(name, parsed) and (stray := stray_among_numbers(table, name)):
            raise InputError(
                f"The column {quoted(name)} holds {quoted(stray)}, so it is text. To compare the values that are"
                f" numbers, write TRY_CAST({visible(column_in_condition(name))} AS DOUBLE)."
            )
    raise filter_error(table.columns, first_error)


def mentioned_columns(table: Table, condition: str) -> list[str]:
    """The columns whose names the condition holds, if only within a longer word."""
    text = condition.lower()
    return [name for name in table.columns if name.lower().replace('"', '""') in text]


def _parse(condition: str) -> str:
    """The condition as one SQL expression, which holds no query and gives the same rows each time."""
    try:
        parsed = str(duckdb.SQLExpression(condition))
    except (duckdb.Error, TypeError, UnicodeError):
        raise InputError(f"{quoted(condition, 200)} is not one condition. {_EXAMPLE}") from None
    words = re.sub(r"""(?i)'[^']*'|"[^"]*"|distinct from|\(\w+ from""", "", parsed)
    if re.search(r"(?i)\b(random|\w*uuid(v\d)?)\(\)", words):
        raise InputError("A filter must pick the same rows each time. For a sample, try: hash(id) % 10 = 0")
    if re.search(r"(?i)\b(select|from)\b", words):
        raise InputError("A filter is a condition on this file's columns, and cannot hold a query of its own.")
    return parsed


def _is_compared_with_number(column: str, condition: str) -> bool:
    name = rf"(?<![\w.])({re.escape(column)}|{re.escape(identifier(column))})(?!\w)"
    comparison = r"\s*([=<>!]+|(not\s+)?(in|between)\b)[\s(\[]*"
    without_strings = re.sub(r"'[^']*'", "''", condition)
    return re.search(rf"(?i){name}{comparison}[-+.\d]|\d{comparison}{name}(?!::)", without_strings) is not None


def _check_not_compared_with_number(table: Table, column: str, condition: str) -> None:
    """SQL would turn the column into numbers for `release = 1.1`, and so take 1.10 for 1.1."""
    equal = column_type(table, column).equal_numbers
    if equal is not None and _is_compared_with_number(column, condition):
        typed = column_in_condition(column)
        raise InputError(
            f"The column {quoted(column)} holds both {quoted(equal[0])} and {quoted(equal[1])}, so it is text."
            f" Write {visible(typed)} = {literal(equal[0])}, or {visible(typed)}::DOUBLE to compare it as numbers."
        )


def _ways_to_read(table: Table, columns: Sequence[str], condition: str) -> Iterator[dict[str, str]]:
    """SQL for each column: first as what it holds, then with some as text, as in zip LIKE '94%'."""
    typed = {name: column_type(table, name).sql for name in columns}
    if re.search(TIME_WITH_ZONE, condition):
        # Against a time with no zone, the condition's own offset would be dropped.
        typed |= {name: f"{typed[name]}::TIMESTAMPTZ" for name in columns if column_kind(table, name) == "time"}
    yield typed
    as_text = {name: text_type(table, name).sql for name in columns if column_kind(table, name) != "text"}
    for name in list(as_text)[:_MOST_COLUMNS_TRIED_AS_TEXT]:
        yield typed | {name: as_text[name]}
    yield typed | as_text


def filter_error(columns: Iterable[str], error: QueryError | None) -> InputError:
    """DuckDB's complaint about a condition, reworded for the person who typed it."""
    if unknown := re.search(r'column "(.*)" (was )?not found', str(error)):
        return InputError(
            f"The filter names {quoted(unknown[1])}, which is no column. Text needs 'single quotes'."
            f" The columns are {listed(columns, 12)}."
        )
    return InputError(f"The filter cannot be applied: {visible(str(error)).split(' - ')[0].rstrip('.!')}. {_EXAMPLE}")


def _where(table: Table, condition: str, values: Mapping[str, str]) -> str:
    """The condition sees `values` in place of those columns, and the rows come out as they were written."""
    if not values:
        return f"(SELECT * FROM {table.sql} WHERE ({condition}))"
    saved = {identifier(name): f'"§written{place}"' for place, name in enumerate(values)}
    converted = ", ".join(f"{sql} AS {identifier(name)}" for name, sql in values.items())
    copies = ", ".join(f"{name} AS {copy}" for name, copy in saved.items())
    restored = ", ".join(f"{copy} AS {name}" for name, copy in saved.items())
    return (
        f"(SELECT * EXCLUDE ({', '.join(saved.values())}) REPLACE ({restored})"
        f" FROM (SELECT * REPLACE ({converted}), {copies} FROM {table.sql}) WHERE ({condition}))"
    )


def column_in_condition(name: str) -> str:
    """A column's name as a person would type it: quoted only where it must be."""
    plain = re.fullmatch(r"[a-zA-Z_]\w*", name, re.ASCII) and _parses_as_itself(name)
    return name if plain else identifier(name)


def _parses_as_itself(name: str) -> bool:
    try:
        return str(duckdb.SQLExpression(name)) == name and name.lower() not in ("default", "null", "true", "false")
    except duckdb.Error:
        return False


def sort_keys(table: Table, column: str) -> list[str]:
    """SQL to order rows by a column. Numerals that are kept as text still go by their size."""
    found = column_type(table, column)
    return [f"TRY_CAST({found.sql} AS DOUBLE)", found.sql] if found.equal_numbers else [found.sql]


def combine_conditions(first: str | None, second: str) -> str:
    """The condition that both hold, or `second` alone where there is no first."""
    return f"({first}) AND ({second})" if first else second
