"""Two models judged on the same rows: the interval and the test of each change."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import ratio, ratio_or_zero, sums_by
from confmat.metrics.bounds import Z, student_quantile, two_sided_p, wilson_bounds
from confmat.metrics.definitions.metric import Metric, measure
from confmat.metrics.definitions.score_metric import ScoreMetric
from confmat.metrics.definitions.significance import mcnemar_exact
from confmat.metrics.design import Design, Proportions
from confmat.metrics.evidence import Evidence
from confmat.metrics.uncertainty.effective import TypicalWeights
from confmat.metrics.uncertainty.jackknife import (
    Spread,
    class_reach,
    left_out,
    plain_spread,
    possible_truths,
    spread_under_design,
    surprises,
    unseen_weights,
)
from confmat.metrics.uncertainty.rare_classes import rare_class_margins
from confmat.structs import Frozen, replace


class Difference(NamedTuple):
    """The 95% interval of the second model's value minus the first's, and the two-sided p-value of no change."""

    low: float
    high: float
    p_value: float


class RecallChanges(NamedTuple):
    """Arrays by label. NaN for a label with no true rows; the last three are NaN for fractional counts too."""

    first: Floats
    second: Floats
    low: Floats
    high: Floats
    p_value: Floats


class PairedCounts(Frozen, eq=False):
    """How many rows have each combination of truth and two answers. The index `len(labels)` is no prediction."""

    labels: tuple[str, ...]
    actual: Indexes
    first: Indexes
    second: Indexes
    counts: Floats
    design: Design | None = None
    """With the combinations as its cells."""

    @classmethod
    def of_rows(
        cls,
        labels: tuple[str, ...],
        actual: Indexes,
        first: Indexes,
        second: Indexes,
        weights: Floats | None,
        design: Design | None = None,
    ) -> PairedCounts:
        """Count rows that are lined up one to one. `design` is what `Design.of_rows` gives for them."""
        width = len(labels) + 1
        by_row = (actual.astype(np.int64) * width + first) * width + second
        if weights is None and design is None:
            if width**3 <= 4 * len(by_row):  # Counting is quicker than sorting.
                sizes = np.bincount(by_row)
                keys = np.flatnonzero(sizes > 0)
                sizes = sizes[keys]
            else:
                keys, sizes = np.unique(by_row, return_counts=True)
            return cls(labels, keys // width**2, keys // width % width, keys % width, sizes.astype(np.float64))
        keys, which = np.unique(by_row, return_inverse=True)
        counts = sums_by(which, weights, len(keys))
        kept = keys[counts > 0]
        # A combination whose rows all weigh nothing is dropped; its rows may then go under any other.
        places = np.maximum(np.cumsum(counts > 0) - 1, 0)[which]
        grouped = design.regrouped(places, len(kept)) if design else None
        return cls(labels, kept // width**2, kept // width % width, kept % width, counts[counts > 0], grouped)

    @cached_property
    def gains(self) -> Floats:
        """By combination: 1 where only the second model is right, −1 where only the first is, and otherwise 0."""
        gains: Floats = (self.second == self.actual).astype(np.float64) - (self.first == self.actual)
        return gains

    @cached_property
    def fixed(self) -> float:
        """The rows that the first model gets wrong and the second right."""
        return float(self.counts[self.gains > 0].sum())

    @cached_property
    def broken(self) -> float:
        return float(self.counts[self.gains < 0].sum())

    @cached_property
    def has_row_counts(self) -> bool:
        return self.design is not None or bool(np.all(self.counts == np.floor(self.counts)))

    @cached_property
    def p_value(self) -> float | None:
        """McNemar's exact test, on the independent rows that the fixed and the broken ones are worth."""
        if not self.has_row_counts:
            return None
        weight = self.disagreement_weights(np.zeros_like(self.actual), 1)[0]
        return mcnemar_exact(self.fixed / weight, self.broken / weight)

    def disagreement_weights(self, groups: Indexes, size: int) -> Floats:
        """For each group of combinations, how much fixed or broken weight is worth one independent row."""
        if self.design is None:
            return np.ones(size)
        classes = len(self.labels)
        models = (TypicalWeights(self.actual, each, classes, self.design) for each in (self.first, self.second))
        of_a_miss = np.maximum(*(model.of_outcomes.fn for model in models))[self.actual]
        typical: Floats = ratio(sums_by(groups, self.counts * of_a_miss, size), sums_by(groups, self.counts, size))
        cells = np.flatnonzero(self.gains)
        proportions = Proportions(cells, groups[cells], self.gains[cells] > 0, size)
        rows = self.design.effective_trials_of(proportions, typical, typical, null_share=0.5)
        return np.where(rows > 0, ratio(sums_by(groups[cells], self.counts[cells], size), rows), typical)


def paired_change(metric: Metric, paired: PairedCounts, first: Evidence, second: Evidence) -> Difference | None:
    """The change in a metric of counts. Both models' evidence must count the rows of `paired`, and needs no design.

    None if either value is undefined, for fractional counts, and for metrics of scores or of single cells.
    """
    before, after = measure(metric, first).value, measure(metric, second).value
    if before is None or after is None or not paired.has_row_counts or not paired.counts.any():
        return None
    old, new = _Model.of(paired, paired.first, first), _Model.of(paired, paired.second, second)
    spread = _spread_of_change(metric, paired, old, new)
    if spread is None:
        return None
    one, other = first.counted, second.counted
    shared = np.array([index for index in possible_truths(first).tolist() if one.labels[index] in other.indexes])
    in_second = np.array([other.indexes[one.labels[index]] for index in shared.tolist()])
    old_right, old_wrong = surprises(metric, old.evidence, shared, spread.design_effect)
    new_right, new_wrong = surprises(metric, new.evidence, in_second, spread.design_effect)
    low, high = spread.around(after - before, np.concatenate([new_right - old_wrong, new_wrong - old_right]))
    # Classes that the sample lacks are the same for both models, but those that count as 0 are not.
    old_margin, new_margin = (rare_class_margins(metric, model.evidence)[1] for model in (old, new))
    return difference_of(metric, after - before, low - old_margin, high + new_margin)


class _Model(NamedTuple):
    """One model's evidence, and the row and column of its matrix that each combination falls in."""

    evidence: Evidence
    rows: Indexes
    columns: Indexes

    @classmethod
    def of(cls, paired: PairedCounts, answers: Indexes, evidence: Evidence) -> _Model:
        matrix = evidence.counted
        place = np.array([*(matrix.indexes.get(label, len(matrix)) for label in paired.labels), len(matrix)])
        rows, columns = place[paired.actual], place[answers]
        if paired.design is not None:
            design = paired.design.regrouped(matrix.cells_at(rows, columns), len(matrix.counts))
            evidence = replace(evidence, find_design=lambda: design)
        return cls(evidence, rows, columns)


def _spread_of_change(metric: Metric, paired: PairedCounts, old: _Model, new: _Model) -> Spread | None:
    design = paired.design
    before, after = (left_out(metric, *model, design) for model in (old, new))
    if before is None or after is None:
        return None
    if design is None:
        return plain_spread(after - before, paired.counts)
    typical = np.minimum(unseen_weights(*old), unseen_weights(*new))
    return spread_under_design(design, after - before, typical, class_reach(metric, old.evidence)[old.rows])


def recall_changes(paired: PairedCounts) -> RecallChanges:
    """Each class's recall under both models, with the interval of its change and McNemar's exact test."""
    size, right = len(paired.labels), (paired.first == paired.actual, paired.second == paired.actual)
    support, first, second, fixed, broken = (
        sums_by(paired.actual, paired.counts * chosen, size)
        for chosen in (1, *right, paired.gains > 0, paired.gains < 0)
    )
    known = (support > 0) & paired.has_row_counts
    weight = paired.disagreement_weights(paired.actual, size)
    rows = np.where(known, support / weight, np.nan)
    p_values = np.full(size, np.nan)
    p_values[known] = list(map(mcnemar_exact, (fixed / weight)[known].tolist(), (broken / weight)[known].tolist()))
    low, high = _difference_of_shares(ratio(fixed, support), ratio(broken, support), rows)
    return RecallChanges(ratio(first, support), ratio(second, support), low, high, p_values)


def _difference_of_shares(one: Floats, other: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The interval of `one - other`, two shares of the same rows that exclude each other, from Wilson's for each."""
    (one_low, one_high), (other_low, other_high) = wilson_bounds(one, rows), wilson_bounds(other, rows)
    opposition = np.sqrt(ratio_or_zero(one * other, (1 - one) * (1 - other)))

    def joined(first: Floats, second: Floats) -> Floats:
        return np.asarray(np.sqrt(first**2 + second**2 + 2 * opposition * first * second))

    low = one - other - joined(one - one_low, other_high - other)
    return np.maximum(low, -1), np.minimum(one - other + joined(one_high - one, other - other_low), 1)


def score_change(metric: Metric, first: Evidence, second: Evidence) -> Difference | None:
    """The change in a metric of scores, which for ROC AUC is DeLong's test.

    Both models' scores must be of the same rows in the same order. None if either value is undefined, for fractional
    counts, and for a metric with no interval.
    """
    before, after = measure(metric, first).value, measure(metric, second).value
    scores = first.scores
    if before is None or after is None or scores is None or not isinstance(metric, ScoreMetric):
        return None
    old, new = metric.result(first).influence(), metric.result(second).influence()
    if old is None or new is None or not scores.has_row_counts:
        return None
    influence = new.by_row - old.by_row
    variance = scores.variance(influence, old.reach)
    # The variance rests on the rarer class's rows, and says nothing of a row unlike any that were met.
    freedom = max(min(old.rows, new.rows) - 1, 1.0)
    error = math.sqrt(variance * (1 + 1 / freedom))
    margin = math.hypot(student_quantile(freedom) * error, max(old.unseen, new.unseen))
    return difference_of(metric, after - before, after - before - margin, after - before + margin)


def difference_of(metric: Metric, change: float, low: float, high: float) -> Difference:
    """The p-value comes from the side of the interval that faces 0, so the two always agree."""
    margin = change - low if change > 0 else high - change
    p_value = two_sided_p(Z * change / margin) if change and margin > 0 else 1.0
    widest = float(metric.high - metric.low)
    return Difference(max(low, -widest), min(high, widest), p_value)
