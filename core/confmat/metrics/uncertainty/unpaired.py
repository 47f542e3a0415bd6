"""Two models judged on rows that cannot be matched: the interval and the test of each change.

The samples are taken to be independent. Where they are in truth the same rows, the results err on the safe side.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.arithmetic import ratio
from confmat.metrics.bounds import Interval, two_sided_p, wilson_bounds
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.evidence import Evidence
from confmat.metrics.uncertainty.intervals import effective_rows
from confmat.metrics.uncertainty.paired import Difference, RecallChanges, difference_of


def unpaired_change(metric: Metric, before: float, old: Interval, after: float, new: Interval) -> Difference:
    """The change from `before` to `after`, from the two values' own intervals, by Newcombe's method."""
    change = after - before
    low = change - math.hypot(after - new[0], old[1] - before)
    high = change + math.hypot(new[1] - after, before - old[0])
    return difference_of(metric, change, low, high)


def unpaired_recall_changes(first: Evidence, second: Evidence, labels: Sequence[str]) -> RecallChanges:
    """Each label's recall under both models, with Newcombe's interval and the χ² test with Yates's correction."""
    (before, old_rows), (after, new_rows) = _recalls(first, labels), _recalls(second, labels)
    (old_low, old_high), (new_low, new_high) = wilson_bounds(before, old_rows), wilson_bounds(after, new_rows)
    change = after - before
    low = change - np.hypot(after - new_low, old_high - before)
    high = change + np.hypot(new_high - after, before - old_low)
    pooled = ratio(before * old_rows + after * new_rows, old_rows + new_rows)
    per_row = ratio(old_rows + new_rows, old_rows * new_rows)
    excess = np.maximum(np.abs(change) - per_row / 2, 0)
    z = np.where(excess == 0, 0, ratio(excess, np.sqrt(np.maximum(pooled * (1 - pooled), 0) * per_row)))
    return RecallChanges(before, after, low, high, np.array([two_sided_p(each) for each in z.tolist()]))


def _recalls(evidence: Evidence, labels: Sequence[str]) -> tuple[Floats, Floats]:
    """Each label's recall, and the independent rows behind it. NaN for a label that the evidence lacks."""
    outcomes, places = evidence.tally.classes, {label: place for place, label in enumerate(evidence.members)}
    order = [places.get(label, -1) for label in labels]
    recalls, rows = ratio(outcomes.tp, outcomes.positives), effective_rows(evidence, "recall")
    return np.append(recalls, np.nan)[order], np.append(rows, np.nan)[order]
