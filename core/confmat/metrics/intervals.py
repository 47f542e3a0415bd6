"""95% intervals. docs/uncertainty.md gives each method and its measured coverage."""

from __future__ import annotations

import math

import numpy as np

from confmat.metrics.arithmetic import ratio, remembered
from confmat.metrics.bounds import Interval, wilson
from confmat.metrics.class_metric import ClassMetric
from confmat.metrics.combined import F1
from confmat.metrics.evidence import Evidence
from confmat.metrics.jackknife import jackknife
from confmat.metrics.matrix_metric import TallyMetric
from confmat.metrics.metric import Metric, measure
from confmat.metrics.outcomes import Outcomes
from confmat.metrics.overall import MatchRate
from confmat.metrics.rates import JACCARD
from confmat.metrics.score_metric import ScoreMetric


def interval(metric: Metric, evidence: Evidence) -> Interval | None:
    """None if the metric is undefined or has no method, or if fractional weights hide the number of rows."""
    value = measure(metric, evidence).value
    if value is None or not evidence.counted.whole:
        return None
    found = _unclipped(metric, evidence, value)
    if found is None or not all(map(math.isfinite, found)):
        return None
    return float(max(min(found[0], value), metric.low)), float(min(max(found[1], value), metric.high))


def _unclipped(metric: Metric, evidence: Evidence, value: float) -> Interval | None:
    if isinstance(metric, ScoreMetric):
        return metric.reading(evidence).bounds() if evidence.scores and evidence.scores.whole else None
    if metric is F1:
        low, high = wilson(*JACCARD.parts(evidence.outcomes))
        return 2 * low / (1 + low), 2 * high / (1 + high)
    if isinstance(metric, ClassMetric):
        counts = evidence.outcomes
        return wilson(*metric.parts(counts)) if metric.proportion else _from_three_rates(metric, counts, value)
    if isinstance(metric, MatchRate):
        return wilson(round(value * evidence.counted.n), evidence.counted.n)
    kept = _kept_on(evidence.label_sets or evidence.matrix)
    if metric not in kept:
        table = _plain_table(evidence) if isinstance(metric, TallyMetric) else None
        kept[metric] = jackknife(metric, evidence, value) if table is None else _from_three_rates(metric, table, value)
    return kept[metric]


@remembered
def _kept_on(_counts: object) -> dict[Metric, Interval | None]:
    """Intervals that do not depend on the positive class, so that flipping it costs nothing."""
    return {}


def _plain_table(evidence: Evidence) -> Outcomes | None:
    """The 2×2, where it is the whole story: two true classes, and every answer one of them."""
    matrix = evidence.matrix
    true = np.flatnonzero(matrix.actual_totals).tolist()
    if evidence.label_sets is not None or len(true) != 2 or matrix.column_totals[true].sum() != matrix.n:
        return None
    return Outcomes(*(matrix.count(row, column) for row in true for column in true))


def _from_three_rates(metric: Metric, counts: Outcomes, value: float) -> Interval:
    """Move prevalence, recall and the false positive rate to their Wilson bounds in turn, and add in quadrature."""
    fractions = ((counts.positives, counts.n), (counts.tp, counts.positives), (counts.fp, counts.negatives))
    rates = np.tile([top / bottom if bottom else 0.0 for top, bottom in fractions], (6, 1))
    for index, fraction in enumerate(fractions):
        rates[2 * index : 2 * index + 2, index] = wilson(*fraction)
    prevalence, recall, alarms = rates.T
    positives, negatives = counts.n * prevalence, counts.n * (1 - prevalence)
    fn, spared = positives * (1 - recall), negatives * (1 - alarms)
    lost = fn * np.nan_to_num(ratio(counts.stray_positives, counts.fn))
    strays = spared * np.nan_to_num(ratio(counts.stray_negatives, counts.spared))
    moved = metric.of_outcomes(Outcomes(positives * recall, fn, negatives * alarms, spared - strays, lost, strays))
    as_ratio = math.isinf(metric.high) and value > 0
    with np.errstate(divide="ignore"):
        moves = np.log(moved / value) if as_ratio else moved - value
    moves = np.where(np.isnan(moves), 0.0, moves).reshape(3, 2)
    down, up = (math.hypot(*np.maximum(each.max(axis=1), 0.0)) for each in (-moves, moves))
    return (value * math.exp(-down), value * math.exp(up)) if as_ratio else (value - down, value + up)
