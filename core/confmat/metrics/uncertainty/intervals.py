"""95% intervals. docs/uncertainty.md gives each method and its measured coverage."""

from __future__ import annotations

import math

import numpy as np

from confmat.metrics.arithmetic import cached_on_owner
from confmat.metrics.bounds import Interval, wilson
from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.metrics.definitions.combined import F1
from confmat.metrics.definitions.matrix_metric import TallyMetric
from confmat.metrics.definitions.metric import Metric, measure
from confmat.metrics.definitions.overall import MatchRate
from confmat.metrics.definitions.rates import JACCARD
from confmat.metrics.definitions.score_metric import ScoreMetric
from confmat.metrics.evidence import Evidence
from confmat.metrics.outcomes import Outcomes
from confmat.metrics.uncertainty.jackknife import jackknife
from confmat.metrics.uncertainty.score_region import score_region


def interval(metric: Metric, evidence: Evidence) -> Interval | None:
    """None if the metric is undefined or has no method, or if fractional weights hide the number of rows."""
    value = measure(metric, evidence).value
    if value is None or not evidence.counted.whole:
        return None
    found = _unclipped(metric, evidence, value)
    if found is None or not all(map(math.isfinite, found)) or found[0] == found[1]:
        return None
    return float(max(min(found[0], value), metric.low)), float(min(max(found[1], value), metric.high))


def _unclipped(metric: Metric, evidence: Evidence, value: float) -> Interval | None:
    if isinstance(metric, ScoreMetric):
        return metric.result(evidence).bounds() if evidence.scores and evidence.scores.whole else None
    if metric is F1:
        low, high = wilson(*JACCARD.parts(evidence.outcomes))
        return 2 * low / (1 + low), 2 * high / (1 + high)
    if isinstance(metric, ClassMetric):
        counts = evidence.outcomes
        if metric.proportion:
            return wilson(*metric.parts(counts))
        if not (counts.stray_positives or counts.stray_negatives):
            return score_region(metric, counts)
        # The jackknife takes a metric's errors to be roughly normal, which those of a ratio are not.
        return None if math.isinf(metric.high) else jackknife(metric, evidence, value)
    if isinstance(metric, MatchRate):
        return wilson(round(value * evidence.counted.n), evidence.counted.n)
    kept = _kept_on(evidence.label_sets or evidence.matrix)
    if metric not in kept:
        table = _plain_table(evidence) if isinstance(metric, TallyMetric) else None
        kept[metric] = jackknife(metric, evidence, value) if table is None else score_region(metric, table)
    return kept[metric]


@cached_on_owner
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
