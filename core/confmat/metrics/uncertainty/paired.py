"""Two models judged on the same rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.bounds import Interval
from confmat.metrics.definitions.metric import Metric, measure
from confmat.metrics.evidence import Evidence
from confmat.metrics.uncertainty.jackknife import bounds, changes, possible_truths, surprises


@dataclass(frozen=True, eq=False)
class PairedCounts:
    """How many rows have each combination of truth and two answers. The index `len(labels)` is no prediction."""

    labels: tuple[str, ...]
    actual: Indexes
    first: Indexes
    second: Indexes
    counts: Floats

    @cached_property
    def fixed(self) -> float:
        """The rows that the first model gets wrong and the second right."""
        return float(self.counts[(self.first != self.actual) & (self.second == self.actual)].sum())

    @cached_property
    def broken(self) -> float:
        return float(self.counts[(self.first == self.actual) & (self.second != self.actual)].sum())

    @cached_property
    def whole(self) -> bool:
        return bool(np.all(self.counts == np.floor(self.counts)))


def paired_interval(metric: Metric, paired: PairedCounts, first: Evidence, second: Evidence) -> Interval | None:
    """95% bounds on the second model's value minus the first's. The evidence must count the rows of `paired`.

    None if either is undefined, for fractional weights, and for metrics of scores or of single cells.
    """
    before, after = measure(metric, first).value, measure(metric, second).value
    if before is None or after is None or not paired.whole or not paired.counts.any():
        return None
    old, new = _left_out(metric, paired, paired.first, first), _left_out(metric, paired, paired.second, second)
    if old is None or new is None:
        return None
    one, other = first.counted, second.counted
    shared = [index for index in possible_truths(first).tolist() if one.labels[index] in other.indexes]
    old_right, old_wrong = surprises(metric, first, np.array(shared))
    new_right, new_wrong = surprises(metric, second, np.array([other.indexes[one.labels[index]] for index in shared]))
    fixed_or_broken = np.concatenate([new_right - old_wrong, new_wrong - old_right])
    low, high = bounds(after - before, new - old, paired.counts, fixed_or_broken)
    widest = float(metric.high - metric.low)
    return max(low, -widest), min(high, widest)


def _left_out(metric: Metric, paired: PairedCounts, answers: Indexes, evidence: Evidence) -> Floats | None:
    matrix = evidence.counted
    place = np.array([*(matrix.indexes.get(label, len(matrix)) for label in paired.labels), len(matrix)])
    return changes(metric, evidence, place[paired.actual], place[answers], -1.0)
