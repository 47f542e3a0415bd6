"""How a column's values fall into slices: numbers in bins, dates by period, and text as it is."""

from __future__ import annotations

import datetime
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from confmat.analysis.filtering import column_in_condition, column_kind, typed_sql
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
    """`counts` is a relation of the column's values, each with its number of rows as SIZE."""
    kind, value, name = column_kind(table, column), typed_sql(table, column), column_in_condition(column)
    source = f"(SELECT {value} AS v, {SIZE} FROM {counts}) WHERE v IS NOT NULL"
    if kind == "time":
        first, last = table.workspace.rows(f"SELECT min(v), max(v) FROM {source}")[0]
        return _periods(value, name, (last - first) / datetime.timedelta(days=1) if first else 0)
    if kind == "number":
        counted = vocabulary.names_fold(column) or vocabulary.names_run(column)
        few = MOST_VALUES if counted else MOST_NUMBERS
        values, sizes = table.workspace.arrays(f"SELECT v, {SIZE} FROM {source} AND isfinite(v)")
        if len(np.unique(values[:10_000])) > few or len(np.unique(values)) > few:
            return _bins(value, name, _cuts(values, sizes))
        return Grouping(
            value,
            lambda number: (_plain(number), f"{name} = {_plain(number) if math.isfinite(number) else double(number)}"),
        )
    if kind == "boolean":
        return Grouping(value, lambda flag: (str(flag).lower(), f"{name} = {str(flag).lower()}"))
    common = [
        text
        for (text,) in table.workspace.rows(
            f"SELECT v FROM {source} GROUP BY v ORDER BY sum({SIZE}) DESC, v LIMIT {MOST_VALUES + 1}"
        )
    ]
    listing = ", ".join(map(literal, common[:MOST_VALUES]))
    key = value if len(common) <= MOST_VALUES else f"if({value} NOT IN ({listing}), '', {value})"
    return Grouping(
        key, lambda text: (text, f"{name} = {literal(text)}") if text else (OTHERS, f"{name} NOT IN ({listing})")
    )


def _cuts(values: Floats, sizes: Floats) -> list[float]:
    """Quantiles. A value that fills several bins, as 0 often does, gets one to itself."""

    def quantiles(shares: Sequence[float], above: float = -math.inf) -> list[float]:
        kept = values > above
        if not kept.any():
            return []
        return [float(cut) for cut in np.quantile(values[kept], shares, weights=sizes[kept], method="inverted_cdf")]

    lowest, *cuts = quantiles([step / BINS for step in range(BINS)])
    for tied in {cut for cut in cuts if [lowest, *cuts].count(cut) > 1}:
        cuts += quantiles([0, 0.5], tied)[: 2 if tied == cuts[BINS - 2] else 1]
    return [cut for cut in cuts if cut > lowest]


def _plain(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) < 1e15 else repr(number)


def _bins(value: str, name: str, quantiles: Sequence[float]) -> Grouping:
    """About equal shares of the rows, cut at the roundest numbers that keep them so."""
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
    period, _, pattern = next((entry for entry in _PERIODS if days / entry[1] <= 24), _PERIODS[-1])
    return Grouping(
        f"date_trunc('{period}', {value})::TIMESTAMP",
        lambda start: (
            start.strftime(pattern),
            f"date_trunc('{period}', {name}) = '{str(start).removesuffix(' 00:00:00')}'",
        ),
    )
