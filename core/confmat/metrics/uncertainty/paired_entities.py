"""The change in an entity metric between two models that tagged the same sentences."""

from __future__ import annotations

import numpy as np

from confmat.metrics.bounds import student_quantile
from confmat.metrics.definitions.entity_metrics import EntityMetric
from confmat.metrics.entities import ACTUAL
from confmat.metrics.evidence import Evidence
from confmat.metrics.uncertainty.paired import Difference, difference_of


def entity_change(metric: EntityMetric, first: Evidence, second: Evidence) -> Difference | None:
    """None unless both models have a value, and their sentences hold the same true entities in the same order."""
    one, other = (each.entities.by_cluster if each.entities else None for each in (first, second))
    if one is None or other is None or not np.array_equal(one[:, ACTUAL], other[:, ACTUAL]):
        return None
    before, after = metric.compute(first), metric.compute(second)
    old, new = metric.influences(first), metric.influences(second)
    if old is None or new is None or np.isnan(after - before):
        return None
    changed = int(np.count_nonzero((one != other).any(axis=1)))
    if changed < 2:
        return None
    # Only the sentences on which the models differ say how the change varies.
    reach = float(student_quantile(changed - 1) * np.linalg.norm(new - old))
    return difference_of(metric, after - before, after - before - reach, after - before + reach) if reach else None
