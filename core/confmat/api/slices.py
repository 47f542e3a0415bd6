"""Slices as pandas DataFrames. NaN is undefined."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd

from confmat.analysis.results import Results
from confmat.analysis.slice_metrics import SliceMetrics, classes_by_slice, slice_metrics
from confmat.analysis.slices import Slices, slice_by
from confmat.api.tables import counts_array
from confmat.api.trends import trends_table
from confmat.metrics import Metric, find_metric, measure
from confmat.records.slices import Spread
from confmat.report.content import key_metrics

_NUMBERS = "difference difference_low difference_high ratio ratio_low ratio_high lowest_value highest_value".split()


def slices_table(results: Results, by: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
    slices = slice_by(results, *by)
    metrics = list(map(find_metric, names)) or list(dict.fromkeys([*key_metrics(slices.whole), *_usual(slices)]))
    rows = [[measure(metric, part.evidence_for(metric)).value for metric in metrics] for part in slices.slices]
    index = pd.Index([part.name for part in slices.slices], name=slices.column)
    table = pd.DataFrame(rows, index, [metric.id for metric in metrics], dtype=float)
    table.insert(0, "n", counts_array(results, [part.n for part in slices.slices]))
    return table.assign(where=[part.condition for part in slices.slices])


def spread_table(results: Results, by: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
    slices = slice_by(results, *by)
    metrics = list(map(find_metric, names)) or _usual(slices)
    spread = SliceMetrics(slices).table(metrics, metrics).spread
    entries = [_entry(spread[metric.id]) if metric.id in spread else {"beyond_chance": False} for metric in metrics]
    index = pd.Index([metric.id for metric in metrics], name="metric")
    table = pd.DataFrame(entries, index, [*_NUMBERS, "lowest", "highest", "beyond_chance"])
    return table.astype(dict.fromkeys(_NUMBERS, float))


def classes_table(results: Results, by: Sequence[str], metric: str) -> pd.DataFrame:
    return trends_table(classes_by_slice(slice_by(results, *by), find_metric(metric)))


def _usual(slices: Slices) -> list[Metric]:
    return slice_metrics(slices.whole, key_metrics(slices.whole))


def _entry(spread: Spread) -> dict[str, Any]:
    entry = spread.to_json()
    for name in ("difference", "ratio"):
        entry[f"{name}_low"], entry[f"{name}_high"] = entry.pop(f"{name}_interval") or (None, None)
    return entry
