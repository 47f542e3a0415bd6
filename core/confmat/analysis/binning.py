"""How a column's values fall into slices: numbers in bins, dates by period, and text as it is."""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from confmat.analysis.column_types import column_kind, typed_sql
from confmat.analysis.filtering import column_in_condition
from confmat.matrix import Floats
from confmat.reading import vocabulary
from confmat.reading.table.sql import double, literal
from confmat.reading.table.table import Table

MOST_VALUES = 200
MOST_NUMBERS = 12
BINS = 6
SIZE = '"§size"'
OTHERS = "(other values)"
_PERIODS = (
    ("hour", 1 / 24, "%Y-%m-%d %H:00"),
    ("day", 1, "%Y-%m-%d"),
    ("week", 7, "week of %Y-%m-%d"),
    ("month", 30.4, "%Y-%m"),
    ("year", 365.25, "%Y"),
)


@dataclass(frozen=True)
class Grouping:
    key: str
    """SQL for a row's slice."""
    describe: Callable[[Any], tuple[str, str]]
    """From a value of the key to the slice's name and condition."""


def grouping_of(table: Table, column: str, counts: str) -> Grouping:
    """The slices that suit a column. `counts` is a relation of its values, each with its number of rows as SIZE."""
    kind, value, name = column_kind(table, column), typed_sql(table, column), column_in_condition(column)
    source = f"(SELECT {value} AS v, {table.text(column)} AS written, {SIZE} FROM {counts}) WHERE v IS NOT NULL"
    if kind == "time":
        first, last = table.workspace.rows(f"SELECT min(v), max(v) FROM {source}")[0]
        return _periods(value, name, (last - first) / datetime.timedelta(days=1) if first else 0)
    if kind == "number":
        return _numbers(table, column, source)
    if kind == "boolean":
        return Grouping(value, lambda flag: (str(flag).lower(), f"{name} = {str(flag).lower()}"))
    return _texts(table, column, source)


def _numbers(table: Table, column: str, source: str) -> Grouping:
    """A slice for each number where there are few, and bins otherwise."""
    value, name = typed_sql(table, column), column_in_condition(column)
    is_serial = vocabulary.names_fold(column) or vocabulary.names_run(column)
    most = MOST_VALUES if is_serial else MOST_NUMBERS
    values, sizes = table.workspace.arrays(f"SELECT v, {SIZE} FROM {source} AND isfinite(v)")
    # The first test spares sorting a long column.
    if len(np.unique(values[:10_000])) > most or len(np.unique(values)) > most:
        return _bins(value, name, _cuts(values, sizes))
    # A slice is named as the file writes it: version 1.10 is not called 1.1.
    written: dict[float, str] = {}
    if table.is_text(column):
        written = dict(table.workspace.rows(f"SELECT v, min(trim(written)) FROM {source} GROUP BY v"))

    def describe(number: float) -> tuple[str, str]:
        if not math.isfinite(number):
            return _plain(number), f"{name} = {double(number)}"
        has_trailing_zero = re.fullmatch(r"-?\d+\.\d*[1-9]0+", written.get(number, "")) is not None
        shown = written[number] if has_trailing_zero and float(written[number]) == number else _plain(number)
        return shown, f"{name} = {shown}"

    return Grouping(value, describe)


def _texts(table: Table, column: str, source: str) -> Grouping:
    """A slice for each of the commonest values, and one for all the others."""
    value, name = typed_sql(table, column), column_in_condition(column)
    common = table.workspace.rows(
        f"SELECT v FROM {source} GROUP BY v ORDER BY sum({SIZE}) DESC, v LIMIT {MOST_VALUES + 1}"
    )
    listing = ", ".join(literal(text) for (text,) in common[:MOST_VALUES])
    key = value if len(common) <= MOST_VALUES else f"if({value} NOT IN ({listing}), '', {value})"
    return Grouping(
        key, lambda text: (text, f"{name} = {literal(text)}") if text else (OTHERS, f"{name} NOT IN ({listing})")
    )


def _cuts(values: Floats, sizes: Floats) -> list[float]:
    """The quantiles that part the bins. A value that fills several bins, as 0 often does, gets one to itself."""

    def quantiles(shares: Sequence[float], above: float = -math.inf) -> list[float]:
        kept = values > above
        if not kept.any():
            return []
        return [float(cut) for cut in np.quantile(values[kept], shares, weights=sizes[kept], method="inverted_cdf")]

    lowest, *cuts = quantiles([step / BINS for step in range(BINS)])
    last = cuts[-1]
    for tied in {cut for cut in cuts if [lowest, *cuts].count(cut) > 1}:
        # The next value closes the tied value's bin. Above the last cut, the rest is halved as well.
        cuts += quantiles([0, 0.5] if tied == last else [0], above=tied)
    return [cut for cut in cuts if cut > lowest]


def _plain(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) < 1e15 else repr(number)


def _bins(value: str, name: str, quantiles: Sequence[float]) -> Grouping:
    """Bins with about equal shares of the rows, cut at the roundest numbers that keep them so."""
    for digits in range(2, 18):
        edges = sorted({float(f"{quantile:.{digits}g}") for quantile in quantiles})
        if len(edges) == len(set(quantiles)):
            break
    shown = [_plain(edge) for edge in edges]

    def describe(place: int) -> tuple[str, str]:
        if place == 0:
            return f"under {shown[0]}", f"{name} < {shown[0]}"
        if place == len(edges):
            return f"{shown[-1]} and over", f"{name} >= {shown[-1]}"
        return (
            f"{shown[place - 1]} to under {shown[place]}",
            f"{name} >= {shown[place - 1]} AND {name} < {shown[place]}",
        )

    steps = " ".join(f"WHEN {value} < {edge} THEN {place}" for place, edge in enumerate(shown))
    return Grouping(f"CASE {steps} WHEN {value} IS NOT NULL THEN {len(edges)} END", describe)


def _periods(value: str, name: str, days: float) -> Grouping:
    """The shortest period that cuts a span of so many days into at most 24 slices."""
    period, _, pattern = next((entry for entry in _PERIODS if days / entry[1] <= 24), _PERIODS[-1])
    return Grouping(
        f"date_trunc('{period}', {value})::TIMESTAMP",
        lambda start: (
            start.strftime(pattern),
            f"date_trunc('{period}', {name}) = '{str(start).removesuffix(' 00:00:00')}'",
        ),
    )
