"""Dates that are not written year first, as spreadsheets save them. Filters take these for text."""

from __future__ import annotations

import re

from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table

_DAY_AND_MONTH = re.compile(r"\d\d?([-/.])\d\d?\1(\d{4}|\d\d)( \d\d?:\d\d(:\d\d)?( [AaPp][Mm])?)?")


def date_pattern(table: Table, column: str, example: str) -> str | None:
    """The pattern of a column of dates like the example. None unless just one order of day and month fits."""
    found = _DAY_AND_MONTH.fullmatch(example)
    if found is None or not table.is_text(column):
        return None
    mark, year, time, seconds, half_day = found.groups()
    rest = f"{mark}{'%Y' if len(year) == 4 else '%y'}"
    if time:
        rest += f" {'%I' if half_day else '%H'}:%M{':%S' if seconds else ''}{' %p' if half_day else ''}"
    patterns, name = [f"%d{mark}%m{rest}", f"%m{mark}%d{rest}"], identifier(column)
    fits = ", ".join(f"bool_and(try_strptime({name}, {literal(each)}) IS NOT NULL)" for each in patterns)
    (fitting,) = table.workspace.rows(f"SELECT {fits} FROM {table.sql} WHERE regexp_matches({name}, '[0-9]')")
    return patterns[fitting.index(True)] if sum(map(bool, fitting)) == 1 else None


def date_sql(name: str, pattern: str) -> str:
    """SQL for a column as times, whether DuckDB has read it as text or has seen the dates for itself."""
    return f"coalesce(try_strptime({name}::VARCHAR, {literal(pattern)}), TRY_CAST({name} AS TIMESTAMP))"
