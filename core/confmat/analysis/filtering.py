"""SQL conditions on a file's columns, which are stored as text and compared as what they hold."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal
from weakref import WeakKeyDictionary

import duckdb

from confmat.errors import InputError
from confmat.reading.table.sql import identifier
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import QueryError
from confmat.reading.values import BOOLEANS, as_number, looks_missing
from confmat.text import listed, quoted, visible

Kind = Literal["number", "time", "boolean", "text"]

MOST_COLUMNS_WARMED = 20
_kinds: WeakKeyDictionary[Table, dict[str, Kind]] = WeakKeyDictionary()
_EXAMPLE = "Write it as in SQL, such as: age > 30 AND region = 'west'"


def column_kind(table: Table, column: str) -> Kind:
    known = _kinds.setdefault(table, {})
    if column not in known:
        known[column] = _find_kind(table, column)
    return known[column]


def cache_column_kinds(table: Table) -> None:
    """Work out ahead what a first filter or slice would wait for."""
    for column in table.columns[:MOST_COLUMNS_WARMED]:
        column_kind(table, column)


def typed_sql(table: Table, column: str, kind: Kind | None = None) -> str:
    """SQL for a column as what it holds, with NULL where it is blank."""
    kind = kind or column_kind(table, column)
    if kind == "text":
        return f"nullif(trim({table.text(column)}), '')"
    if kind == "number":
        return f"nullif({table.number(column)}, 'nan'::DOUBLE)"
    return f"TRY_CAST({identifier(column)} AS {'TIMESTAMP' if kind == 'time' else 'BOOLEAN'})"


def sampled_kind(table: Table, column: str) -> Kind:
    """From the sample alone."""
    stored = table.types[column]
    if stored.startswith(("DATE", "TIMESTAMP")) and not stored.endswith("]"):
        return "time"
    absent = {value for value in table.sample[column] if not value.strip() or looks_missing(value)}
    values = [value.strip() for value in set(table.sample[column]) - absent]
    kind: Kind = "text"
    if values and all(value.casefold() in BOOLEANS for value in values):
        kind = "boolean"
    elif values and all(re.match(r"\d{4}[-/]\d\d?[-/]\d", value) for value in values):
        kind = "time"
    elif values and all(as_number(value) is not None and not re.fullmatch(r"0\d+|\d{16,}", value) for value in values):
        kind = "number"
    return kind


def _find_kind(table: Table, column: str) -> Kind:
    kind = sampled_kind(table, column)
    if kind == "text" or not table.is_text(column):
        return kind
    misfits = table.workspace.rows(
        f"SELECT DISTINCT {table.text(column)} FROM {table.sql} WHERE {typed_sql(table, column, kind)} IS NULL LIMIT 20"
    )
    return kind if all(not value.strip() or looks_missing(value) for (value,) in misfits) else "text"


def filtered_rows(table: Table, condition: str) -> str:
    """A relation of the rows that meet a user's condition."""
    try:
        parsed = str(duckdb.SQLExpression(condition))
    except (duckdb.Error, TypeError, UnicodeError):
        raise InputError(f"{quoted(condition, 200)} is not one condition. {_EXAMPLE}") from None
    words = re.sub(r"""(?i)'[^']*'|"[^"]*"|distinct from|\(\w+ from""", "", parsed)
    if re.search(r"(?i)\b(random|\w*uuid(v\d)?)\(\)", words):
        raise InputError("A filter must pick the same rows each time. For a sample, try: hash(id) % 10 = 0")
    if re.search(r"(?i)\b(select|from)\b", words):
        raise InputError("A filter is a condition on this file's columns, and cannot hold a query of its own.")
    mentioned = [name for name in table.columns if name.lower().replace('"', '""') in parsed.lower()]
    # A column of numbers may be meant as text, as in zip LIKE '94%'.
    numbers = [name for name in mentioned if column_kind(table, name) != "text"]
    as_text = [[], *([name] for name in numbers[:8]), numbers]
    first_error = None
    for texts in as_text:
        relation = _where(
            table, parsed, {name: typed_sql(table, name, "text" if name in texts else None) for name in mentioned}
        )
        try:
            table.workspace.rows(f"DESCRIBE SELECT * FROM {relation}")
            return relation
        except QueryError as error:
            first_error = first_error or error
    raise filter_error(table.columns, first_error)


def filter_error(columns: Iterable[str], error: QueryError | None) -> InputError:
    if unknown := re.search(r'column "(.*)" (was )?not found', str(error)):
        return InputError(
            f"The filter names {quoted(unknown[1])}, which is no column. Text needs 'single quotes'."
            f" The columns are {listed(columns, 12)}."
        )
    return InputError(f"The filter cannot be applied: {visible(str(error)).split(' - ')[0].rstrip('.!')}. {_EXAMPLE}")


def _where(table: Table, condition: str, values: dict[str, str]) -> str:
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
    """As a person would type it: quoted only where it must be."""
    plain = re.fullmatch(r"[a-zA-Z_]\w*", name, re.ASCII) and _parses_as_itself(name)
    return name if plain else identifier(name)


def _parses_as_itself(name: str) -> bool:
    try:
        return str(duckdb.SQLExpression(name)) == name and name.lower() not in ("default", "null", "true", "false")
    except duckdb.Error:
        return False


def combine_conditions(first: str | None, second: str) -> str:
    return f"({first}) AND ({second})" if first else second
