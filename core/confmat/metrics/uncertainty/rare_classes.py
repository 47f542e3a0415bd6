"""How far an average over the classes may be off because the sample lacks some of the rare ones."""

from __future__ import annotations

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.definitions.averages import Average
from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.definitions.overall import BALANCED_ACCURACY
from confmat.metrics.definitions.rates import JACCARD, RECALL
from confmat.metrics.evidence import Evidence
from confmat.metrics.uncertainty.effective import effective_trials_by_class


def unseen_classes(rows: Floats) -> float:
    """Chao's estimate of how many classes have no row, from how many have one row and how many two."""
    once, twice = int(np.count_nonzero((rows > 0) & (rows < 1.5))), int(np.count_nonzero((rows >= 1.5) & (rows < 2.5)))
    return once * (once - 1) / (2 * (twice + 1))


def rare_class_margins(metric: Metric, evidence: Evidence) -> tuple[float, float]:
    """How much further down and up the interval must go. Both are 0 for a metric that is no mean over classes.

    A class that the sample lacks is left out of the mean, and could be as low as 0. A class that is there but has no
    value, such as a precision without predictions, counts as 0, and could be as good as the others.
    """
    base = _averaged_metric(metric)
    if base is None:
        return 0.0, 0.0
    classes = evidence.averaged.classes
    in_mean = classes.positives > 0 if metric is BALANCED_ACCURACY else classes.occurring
    values = base.of_outcomes(classes)[in_mean]
    defined = values[~np.isnan(values)]
    if not len(defined):
        return 0.0, 0.0
    # Every metric of TP, FP and FN that is no proportion has the rows of Jaccard's index behind it.
    rows = effective_trials_by_class(base if base.proportion else JACCARD, evidence)[in_mean]
    unseen, zeroed = unseen_classes(rows), len(values) - len(defined)
    absent = max(unseen - zeroed, 0.0)
    mean = float(defined.sum()) / len(values)
    return mean * absent / (len(values) + absent), float(defined.mean()) * min(zeroed, 2 * unseen) / len(values)


def _averaged_metric(metric: Metric) -> ClassMetric | None:
    if metric is BALANCED_ACCURACY:
        return RECALL
    is_macro = isinstance(metric, Average) and metric.kind == "macro" and "TN" not in metric.base.formula
    return metric.base if is_macro and isinstance(metric, Average) else None
