"""A metric for each class across runs, groups or periods."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from confmat.analysis.changes import discoveries
from confmat.errors import InputError
from confmat.matrix import Floats
from confmat.metrics import Evidence, Metric, effective_rows
from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.metrics.definitions.combined import F1
from confmat.metrics.definitions.rates import JACCARD, PRECISION, RECALL
from confmat.metrics.uncertainty.drops import Drops, Rates, drops_among_runs, drops_among_slices
from confmat.records.trends import ClassTrend, Drop, TrendTable

TREND_METRICS: tuple[Metric, ...] = (RECALL, PRECISION, F1)
LEVEL = 0.05

PairedTest = Callable[[str, int, int], float]
"""Given a class and two runs' places, the one-sided p-value that its recall is lower in the second. NaN for none."""

# F1 rises and falls with the Jaccard index, which is a share of rows and so can be tested.
_TESTED_AS: dict[Metric, ClassMetric] = {RECALL: RECALL, PRECISION: PRECISION, F1: JACCARD}


def run_trends(
    names: Sequence[str],
    runs: Sequence[Evidence],
    metric: Metric = RECALL,
    *,
    ordered: bool,
    across: str = "run",
    paired_test: PairedTest | None = None,
) -> TrendTable:
    """The table for models that may share their rows. `ordered` is for steps."""
    labels, rates = _rates(runs, metric)
    drops = drops_among_runs(rates, ordered)
    if paired_test is not None and metric is RECALL:
        drops = _with_paired_test(drops, labels, rates, paired_test)
    return TrendTable(metric, across, names, ordered, _classes(labels, rates, drops, metric))


def slice_trends(
    column: str,
    names: Sequence[str],
    slices: Sequence[Evidence],
    whole: Evidence,
    metric: Metric = RECALL,
    *,
    ordered: bool,
    level: float = LEVEL,
) -> TrendTable:
    """The table for slices, which share out the rows of `whole`. `ordered` is for periods and ranges."""
    labels, rates = _rates([*slices, whole], metric)
    hits, trials, rows = (each[:-1] for each in rates)
    # A cluster can span slices, and then all of them together are worth fewer rows than their sum.
    rates = Rates(hits, trials, rows * np.minimum(rates.rows[-1] / np.maximum(rows.sum(axis=0), 1e-9), 1))
    return TrendTable(
        metric, column, names, ordered, _classes(labels, rates, drops_among_slices(rates, ordered), metric, level)
    )


def _rates(parts: Sequence[Evidence], metric: Metric) -> tuple[list[str], Rates]:
    """The classes that have true rows in any part, and their counts in each."""
    if metric not in _TESTED_AS:
        raise InputError(f"The table of classes shows recall, precision or f1, and not {metric.id}.")
    rate = _TESTED_AS[metric]
    labels = list(
        dict.fromkeys(label for members in dict.fromkeys(each.members for each in parts) for label in members)
    )
    places = {label: place for place, label in enumerate(labels)}
    columns = {members: [places[label] for label in members] for members in {each.members for each in parts}}
    counts, is_true = np.zeros((3, len(parts), len(labels))), np.zeros(len(labels), dtype=bool)
    for row, part in enumerate(parts):
        outcomes, own = part.tally.classes, columns[part.members]
        counts[:, row, own] = (*rate.parts(outcomes), np.nan_to_num(effective_rows(part, rate.id)))
        is_true[own] |= outcomes.positives > 0
    return [labels[place] for place in np.flatnonzero(is_true).tolist()], Rates(*counts[:, :, is_true])


def _with_paired_test(drops: Drops, labels: Sequence[str], rates: Rates, paired_test: PairedTest) -> Drops:
    """The paired test finds a small drop on many rows, and the unpaired one a collapse on few. Each gets half."""
    assert drops.peak is not None and drops.trough is not None
    # Pairing takes a pass over the rows, so it is left out where it could not change the outcome.
    rows_lost = (drops.before - drops.after) * rates.trials.max(axis=0)
    could_pass = (rows_lost > math.log2(2 * drops.candidates / LEVEL)) | (rates.rows != rates.trials).any(axis=0)
    p_values = drops.p_value.copy()
    for at in np.flatnonzero(could_pass & (2 * drops.p_value * drops.candidates * len(labels) > LEVEL)).tolist():
        if not math.isnan(drops.before[at]):
            p_values[at] = np.fmin(p_values[at], paired_test(labels[at], int(drops.peak[at]), int(drops.trough[at])))
    return drops._replace(p_value=2 * p_values)


def _classes(
    labels: Sequence[str], rates: Rates, drops: Drops, metric: Metric, level: float = LEVEL
) -> list[ClassTrend]:
    def shown(shares: Floats) -> Floats:
        return 2 * shares / (1 + shares) if metric is F1 else shares

    clear = discoveries(drops.p_value * drops.candidates, level).tolist()
    pairs = [] if drops.peak is None or drops.trough is None else [drops.peak, drops.trough]
    columns = (each.tolist() for each in (shown(drops.before), shown(drops.after), drops.start, drops.stop))
    found = zip(*columns, clear, *(each.tolist() for each in pairs), strict=True)
    trends = [
        ClassTrend(
            label,
            [None if math.isnan(value) else value for value in values],
            None if math.isnan(drop[0]) else Drop(*drop),
        )
        for label, values, drop in zip(labels, shown(rates.shares).T.tolist(), found, strict=True)
    ]
    return sorted(trends, key=lambda each: (not each.fell, each.drop.change if each.drop else 0))
