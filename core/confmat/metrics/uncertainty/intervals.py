"""The 95% interval of any metric, and of each class's precision, recall and F1."""

from __future__ import annotations

import math

import numpy as np

from confmat.caching import cached_on_owner
from confmat.matrix import Floats
from confmat.metrics.arithmetic import Numbers, ratio
from confmat.metrics.bounds import Interval, wilson, wilson_bounds
from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.metrics.definitions.combined import F1
from confmat.metrics.definitions.entity_metrics import EntityMetric
from confmat.metrics.definitions.matrix_metric import TallyMetric
from confmat.metrics.definitions.metric import Metric, measure
from confmat.metrics.definitions.overall import MatchRate
from confmat.metrics.definitions.rates import JACCARD, PRECISION, RECALL
from confmat.metrics.definitions.score_metric import ScoreMetric
from confmat.metrics.evidence import Evidence
from confmat.metrics.uncertainty.effective import effective_trials, effective_trials_by_class
from confmat.metrics.uncertainty.jackknife import jackknife
from confmat.metrics.uncertainty.rare_classes import rare_class_margins
from confmat.metrics.uncertainty.score_region import score_region
from confmat.structs import replace

_RATES = {metric.id: metric for metric in (PRECISION, RECALL, JACCARD)}


def interval(metric: Metric, evidence: Evidence) -> Interval | None:
    """None if the metric is undefined or has no method, or if fractional counts hide the number of rows.

    A ratio that is undefined only because nothing is below the line, such as LR+ without a false alarm, has a lower
    end, and infinity as its upper one.
    """
    value = measure(metric, evidence).value
    if value is None and _is_unbounded(metric, evidence):
        value = math.inf
    if value is None or not (metric.needs_scores or evidence.has_row_counts):
        return None
    found = _unclipped(metric, evidence, value)
    if found is None or not all(map(math.isfinite, found)) or found[0] == found[1]:
        return None
    return float(max(min(found[0], value), metric.low)), float(min(max(found[1], value), metric.high))


def class_intervals(evidence: Evidence) -> dict[str, tuple[Floats, Floats]]:
    """The lower and the upper ends of each class's "precision", "recall" and "f1". NaN where there is no interval."""
    found = {}
    for name, metric in _RATES.items():
        shares = ratio(*metric.parts(evidence.tally.classes))
        found[name] = wilson_bounds(shares, effective_rows(evidence, name))
    low, high = found.pop("jaccard")
    return found | {"f1": (_f1_of_jaccard(low), _f1_of_jaccard(high))}


def effective_rows(evidence: Evidence, rate: str = "recall") -> Floats:
    """By class: how many independent rows its "precision", "recall" or "jaccard" rests on. NaN if that is unknown."""
    if not evidence.has_row_counts:
        return np.full(len(evidence.members), np.nan)
    return effective_trials_by_class(_RATES[rate], evidence)


def _f1_of_jaccard(jaccard: Numbers) -> Numbers:
    return 2 * jaccard / (1 + jaccard)


def _is_unbounded(metric: Metric, evidence: Evidence) -> bool:
    if not isinstance(metric, ClassMetric) or math.isfinite(metric.high) or metric.lacks(evidence):
        return False
    above, below = metric.parts(evidence.outcomes)
    return bool(above > 0 and below == 0)


def _unclipped(metric: Metric, evidence: Evidence, value: float) -> Interval | None:
    if isinstance(metric, ScoreMetric):
        return metric.result(evidence).bounds() if evidence.scores and evidence.scores.has_row_counts else None
    if isinstance(metric, EntityMetric):
        return metric.bounds(evidence)
    if isinstance(metric, ClassMetric):
        return _of_positive_class(metric, evidence, value)
    if isinstance(metric, MatchRate):
        if evidence.design is None:
            return wilson(round(value * evidence.counted.n), evidence.counted.n)
        return wilson(value * evidence.effective_n, evidence.effective_n)
    cache = _cached_intervals(evidence.design or evidence.label_sets or evidence.matrix, evidence.is_slice)
    if metric not in cache:
        cache[metric] = _of_whole_matrix(metric, evidence, value)
    return cache[metric]


def _of_positive_class(metric: ClassMetric, evidence: Evidence, value: float) -> Interval | None:
    counts = evidence.outcomes
    if metric is F1:
        low, high = _of_proportion(JACCARD, evidence)
        return _f1_of_jaccard(low), _f1_of_jaccard(high)
    if metric.proportion:
        return _of_proportion(metric, evidence)
    if not (counts.stray_positives or counts.stray_negatives):
        return score_region(metric, evidence)
    # The jackknife takes a metric's errors to be roughly normal, which those of a ratio are not.
    return None if math.isinf(metric.high) else jackknife(metric, evidence, value)


def _of_proportion(metric: ClassMetric, evidence: Evidence) -> Interval:
    hits, trials = metric.parts(evidence.outcomes)
    if evidence.design is None:
        return wilson(hits, trials)
    rows = effective_trials(metric, evidence)
    return wilson(hits / trials * rows, rows)


def _of_whole_matrix(metric: Metric, evidence: Evidence, value: float) -> Interval | None:
    if not evidence.has_cells:
        return None  # It would depend on which errors share a row.
    if isinstance(metric, TallyMetric) and (label := _first_of_two_classes(evidence)) is not None:
        return score_region(metric, replace(evidence, positive=label))
    found = jackknife(metric, evidence, value)
    if found is None:
        return None
    down, up = rare_class_margins(metric, evidence)
    return found[0] - down, found[1] + up


@cached_on_owner
def _cached_intervals(_counts: object, _is_slice: bool) -> dict[Metric, Interval | None]:
    """Intervals that do not depend on the positive class, so that flipping it costs nothing."""
    return {}


def _first_of_two_classes(evidence: Evidence) -> str | None:
    """A class whose 2×2 table is the whole story: there are two true classes, and every answer is one of them."""
    matrix = evidence.matrix
    true = np.flatnonzero(matrix.actual_totals).tolist()
    if evidence.label_sets is not None or len(true) != 2 or not np.isin(matrix.columns, true).all():
        return None
    return matrix.labels[true[0]]
