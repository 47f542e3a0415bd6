"""What a column holds: numbers, times, booleans or text. Text formats store them all as text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

from confmat.caching import cached_on_owner
from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table
from confmat.reading.values import BOOLEANS, as_number, looks_missing
from confmat.structs import Frozen

Kind = Literal["number", "time", "boolean", "text"]

_MOST_COLUMNS_CACHED = 20
# A leading zero marks a code, and a double cannot tell apart all whole numbers of 16 digits.
_CODE = r"0\d+|-?\d{16,}"
# Two different numbers in this form are never equal, and none of them needs converting.
_PLAIN_NUMBER = r"-?(0|[1-9]\d{0,14})(\.\d*[1-9]|\.0)?|-?\d(\.\d*[1-9])?e-\d+"
_SIGN = "[-+−]?"
_COMMA_GROUPED = rf"{_SIGN}[1-9]\d{{0,2}}(,\d{{3}})+(\.\d*)?"
_DOT_GROUPED = rf"{_SIGN}[1-9]\d{{0,2}}(\.\d{{3}})+(,\d*)?"
_SPACE_GROUPED = rf"{_SIGN}[1-9]\d{{0,2}}([ '’\xa0{chr(0x202F)}]\d{{3}})+([.,]\d*)?"
_ONE_GROUP = rf"{_SIGN}[1-9]\d{{0,2}}[,.]\d{{3}}"
_GROUPED = f"{_COMMA_GROUPED}|{_DOT_GROUPED}|{_SPACE_GROUPED}"
TIME_WITH_ZONE = r"\d:\d\d(:\d\d(\.\d*)?)? ?([-+]\d|[A-Za-z])"


class ColumnType(Frozen):
    kind: Kind
    sql: str
    """The column's values as that kind, with NULL for a blank. Times are in UTC."""
    equal_numbers: tuple[str, str] | None = None
    """Two values, such as 1.1 and 1.10, that keep a column of numerals from being numbers."""


@cached_on_owner
def column_type(table: Table, column: str) -> ColumnType:
    """What all of a column's values are. It is found once for each column."""
    return _find_type(table, column)


def column_kind(table: Table, column: str) -> Kind:
    return column_type(table, column).kind


def typed_sql(table: Table, column: str) -> str:
    """SQL for a column as what it holds, with NULL where it is blank."""
    return column_type(table, column).sql


def cache_column_kinds(table: Table) -> None:
    """Work out ahead what a first filter or slice would wait for."""
    for column in table.columns[:_MOST_COLUMNS_CACHED]:
        column_type(table, column)


def text_type(table: Table, column: str) -> ColumnType:
    """The column taken as text, whatever it holds."""
    return ColumnType("text", f"nullif(trim({table.text(column)}), '')")


def sampled_kind(table: Table, column: str, sample: Iterable[str] | None = None) -> Kind:
    """What the sampled values are. It needs no query, but the other rows may yet make the column text."""
    stored = table.types[column]
    if stored.startswith(("DATE", "TIMESTAMP")) and not stored.endswith("]"):
        return "time"
    values = [value.strip() for value in set(sample or table.sample[column]) if not _is_absent(value)]
    if not values:
        return "text"
    if all(value.casefold() in BOOLEANS for value in values):
        return "boolean"
    if all(re.match(r"\d{4}[-/]\d\d?[-/]\d", value) for value in values):
        return "time"
    return "number" if all(map(_is_quantity, values)) else "text"


def stray_among_numbers(table: Table, column: str) -> str | None:
    """In a text column whose values are mostly numerals, one of those that keep it from being numbers."""
    values = [value.strip() for value in table.sample[column] if not _is_absent(value)]
    if column_kind(table, column) != "text" or 2 * sum(as_number(value) is not None for value in values) <= len(values):
        return None
    distinct = table.workspace.rows(
        f"SELECT DISTINCT trim({table.text(column)}) FROM {table.sql}"
        f" WHERE NOT {_matches(table.text(column), _PLAIN_NUMBER)} ORDER BY ALL DESC LIMIT 1000"
    )
    unusual = [value for (value,) in distinct if not _is_absent(value)]
    return next((value for value in unusual if not _is_quantity(value)), unusual[0] if unusual else None)


def _is_absent(value: str) -> bool:
    return not value.strip() or looks_missing(value)


def _is_quantity(value: str) -> bool:
    if as_number(value) is None:
        return re.fullmatch(f"{_GROUPED}|(?i:[-+]?inf(inity)?)", value) is not None
    return re.fullmatch(_CODE, value) is None


def _find_type(table: Table, column: str) -> ColumnType:
    kind = sampled_kind(table, column)
    if kind == "text":
        return text_type(table, column)
    if kind == "number":
        return _written_numbers(table, column) if table.is_text(column) else _stored_numbers(table, column)
    sql = _time_sql(table, column) if kind == "time" else f"TRY_CAST({identifier(column)} AS BOOLEAN)"
    if table.is_text(column) and _has_misfits(table, column, table.sql, f"{sql} IS NULL"):
        return text_type(table, column)
    return ColumnType(kind, sql)


def _has_misfits(table: Table, column: str, source: str, condition: str) -> bool:
    """Whether a value that meets the condition is anything but a blank or a marker such as NA."""
    found = table.workspace.rows(f"SELECT DISTINCT {table.text(column)} FROM {source} WHERE {condition} LIMIT 50")
    return not all(_is_absent(value) for (value,) in found)


def _time_sql(table: Table, column: str) -> str:
    name = identifier(column)
    with_zone = f"SELECT 1 FROM {table.sql} WHERE regexp_matches({name}, {literal(TIME_WITH_ZONE)}) LIMIT 1"
    if table.is_text(column) and table.workspace.rows(with_zone):
        # A cast straight to TIMESTAMP would drop the offset. The workspace's own zone is UTC.
        return rf"TRY_CAST(regexp_replace({name}, ' ([-+]\d)', '\1') AS TIMESTAMPTZ)::TIMESTAMP"
    return f"TRY_CAST({name} AS TIMESTAMP)"


def _stored_numbers(table: Table, column: str) -> ColumnType:
    sql = f"nullif({table.number(column)}, 'nan'::DOUBLE)"
    is_wide = table.types[column].endswith(("BIGINT", "HUGEINT")) or table.types[column].startswith("DECIMAL")
    if is_wide and table.workspace.rows(f"SELECT 1 FROM {table.sql} WHERE abs({sql}) >= 1e15 LIMIT 1"):
        return text_type(table, column)
    return ColumnType("number", sql)


def _written_numbers(table: Table, column: str) -> ColumnType:
    """Numbers, if every value is one and no two values become the same one. Otherwise text."""
    name, text = identifier(column), text_type(table, column)
    unusual = table.workspace.store(
        f"SELECT DISTINCT {name} FROM {table.sql} WHERE NOT regexp_full_match({name}, {literal(_PLAIN_NUMBER)})"
    )
    try:
        numeral = _numeral_sql(table, column, unusual)
        if numeral is None:
            return text
        sql = f"nullif({_number_sql(numeral)}, 'nan'::DOUBLE)"
        if _has_misfits(table, column, unusual, f"{sql} IS NULL OR {_matches(f'trim({name})', _CODE)}"):
            return text
        if equal := _equal_numbers(table, column, numeral, sql, unusual):
            return ColumnType("text", text.sql, equal)
        return ColumnType("number", sql)
    finally:
        table.workspace.discard(unusual)


def _matches(sql: str, pattern: str) -> str:
    return f"regexp_full_match({sql}, {literal(pattern)})"


def _numeral_sql(table: Table, column: str, unusual: str) -> str | None:
    """SQL for each value without thousands separators and with a decimal point.

    None where the column mixes conventions, so that a value such as "1,200" could be read two ways.
    """
    name = identifier(column)
    value = f"trim({name})"
    comma_grouped, dot_grouped = _matches(value, _COMMA_GROUPED), _matches(value, _DOT_GROUPED)
    one_group = _matches(value, _ONE_GROUP)
    tests = [
        f"NOT {_matches(value, r'[-+0-9.eE]*')} AND regexp_matches({value}, '[0-9]')",
        f"contains({value}, ',') AND NOT {comma_grouped}",
        f"{comma_grouped} AND {one_group}",
        f"{comma_grouped} AND NOT {one_group}",
        f"{dot_grouped} AND NOT {one_group}",
    ]
    has_marks, decimal_commas, unclear_commas, comma_groups, dot_groups = table.workspace.rows(
        f"SELECT {', '.join(f'bool_or({test})' for test in tests)} FROM {unusual}"
    )[0]
    if not (has_marks or dot_groups):
        return name
    value = f"if({_matches(value, _SPACE_GROUPED)}, regexp_replace({value}, '[^-+−0-9.,]', '', 'g'), {value})"
    value = f"replace({value}, '−', '-')"
    commas_group = comma_groups or (unclear_commas and table.separator == ",")
    commas_are_decimal = decimal_commas or dot_groups
    if commas_group and commas_are_decimal:
        return None
    if dot_groups:
        value = f"if({dot_grouped}, replace({value}, '.', ''), {value})"
    # Where the values do not say, a semicolon does: it separates fields because the comma is the decimal mark.
    if commas_are_decimal or (table.separator == ";" and not comma_groups):
        return f"replace({value}, ',', '.')"
    return f"replace({value}, ',', '')"


def _number_sql(numeral: str) -> str:
    percentage = f"regexp_replace({numeral}, '[\\s\u00a0]*%$', 'e-2')"
    return f"coalesce(TRY_CAST({numeral} AS DOUBLE), TRY_CAST({percentage} AS DOUBLE))"


def _equal_numbers(table: Table, column: str, numeral: str, number: str, unusual: str) -> tuple[str, str] | None:
    """Two different values that are one number. The ways to write a whole number (1, 1.0, +1) do not differ."""
    if not table.workspace.rows(f"SELECT 1 FROM {unusual} WHERE {number} IS NOT NULL LIMIT 1"):
        return None
    name = identifier(column)
    spelling = rf"regexp_replace(regexp_replace(trim({numeral}), '^\+|\.0*$', '', 'g'), '^-(0(\.0*)?)$', '\1')"
    found = table.workspace.rows(
        f"SELECT arg_min(written, spelling), arg_max(written, spelling) FROM"
        f" (SELECT trim({name}) AS written, {spelling} AS spelling, {number} AS number"
        f" FROM (SELECT DISTINCT {name} FROM {table.sql}))"
        " WHERE number IS NOT NULL GROUP BY number HAVING min(spelling) <> max(spelling) ORDER BY number LIMIT 1"
    )
    return (found[0][0], found[0][1]) if found else None
