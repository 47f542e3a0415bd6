"""How far an average over the classes may be off because the sample lacks some of the rare ones."""

from __future__ import annotations

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.arithmetic import ratio_or_zero
from confmat.metrics.definitions.averages import Average
from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.definitions.overall import BALANCED_ACCURACY
from confmat.metrics.definitions.rates import JACCARD, PRECISION, RECALL
from confmat.metrics.evidence import Evidence
from confmat.metrics.uncertainty.effective import effective_trials_by_class

_FEW_ROWS = 2.5
_MOST_BIAS_OF_ONE_ROW = 0.17
"""F1 is a curved function of a proportion, so from a single row it is too low on average, by up to this much."""


def unseen_classes(rows: Floats) -> float:
    """Chao's estimate of how many classes have no row, from how many have one row and how many two."""
    once, twice = np.count_nonzero((rows > 0) & (rows < 1.5)), np.count_nonzero((rows >= 1.5) & (rows < _FEW_ROWS))
    return float(once * (once - 1) / (2 * (twice + 1)))


def rare_class_margins(metric: Metric, evidence: Evidence) -> tuple[float, float]:
    """How much further down and up the interval must go. Both are 0 for a metric that is no mean over classes."""
    classes = evidence.averaged.classes
    if metric is BALANCED_ACCURACY:
        return _margins_of_mean(RECALL, evidence, classes.positives > 0)
    if not isinstance(metric, Average) or "TN" in metric.base.formula:
        return 0.0, 0.0
    if metric.kind == "macro":
        return _margins_of_mean(metric.base, evidence, classes.occurring)
    if metric.kind == "weighted" and metric.base is PRECISION:
        # A rare class's lucky hit raises both its precision and its weight.
        is_rare = effective_trials_by_class(PRECISION, evidence) < _FEW_ROWS
        return _MOST_BIAS_OF_ONE_ROW * float(ratio_or_zero(classes.tp[is_rare].sum(), classes.positives.sum())), 0.0
    return 0.0, 0.0


def _margins_of_mean(base: ClassMetric, evidence: Evidence, in_mean: np.ndarray) -> tuple[float, float]:
    """A class that the sample lacks is left out of the mean, and could be as low as 0. A class that is there but has
    no value, such as a precision without predictions, counts as 0, and could be as good as the others.
    """
    values = base.of_outcomes(evidence.averaged.classes)[in_mean]
    defined = values[~np.isnan(values)]
    if not len(defined):
        return 0.0, 0.0
    # F1 and its kin read the same rows as Jaccard's index.
    rows = effective_trials_by_class(base if base.proportion else JACCARD, evidence)[in_mean]
    unseen, zeroed = unseen_classes(rows), len(values) - len(defined)
    absent = max(unseen - zeroed, 0.0)
    down = float(defined.sum()) / len(values) * absent / (len(values) + absent)
    # Chao's estimate is a lower bound, so up to twice as many of the zeroed classes may just have been unlucky.
    up = float(defined.mean()) * min(zeroed, 2 * unseen)
    if not base.proportion:
        up += _MOST_BIAS_OF_ONE_ROW * float((1 / np.maximum(rows[rows < _FEW_ROWS], 1)).sum())
    return down, up / len(values)
