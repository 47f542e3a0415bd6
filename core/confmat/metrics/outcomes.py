"""The four counts of a class against the rest, which are all that most metrics need."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from confmat.caching import cached_on_owner
from confmat.matrix import ConfusionMatrix, Indexes
from confmat.metrics.arithmetic import Numbers
from confmat.structs import Frozen, astuple


class Outcomes(Frozen):
    """Each count is a float, or all are arrays of one shape.

    In a binary task a blank or invented answer is a stray: it is neither of the two classes.
    """

    tp: Numbers
    fn: Numbers
    fp: Numbers
    tn: Numbers
    stray_positives: Numbers = 0.0
    """Positive rows with a stray answer. They are among `fn`."""
    stray_negatives: Numbers = 0.0
    """Negative rows with a stray answer. They are in neither `fp` nor `tn`."""

    @property
    def positives(self) -> Numbers:
        return self.tp + self.fn

    @property
    def negatives(self) -> Numbers:
        return self.fp + self.spared

    @property
    def spared(self) -> Numbers:
        """Negative rows that were not predicted positive."""
        return self.tn + self.stray_negatives

    @property
    def dismissed(self) -> Numbers:
        """Positive rows that were predicted negative."""
        return self.fn - self.stray_positives

    @property
    def predicted_positives(self) -> Numbers:
        return self.tp + self.fp

    @property
    def predicted_negatives(self) -> Numbers:
        return self.tn + self.dismissed

    @property
    def n(self) -> Numbers:
        return self.positives + self.negatives

    @property
    def occurring(self) -> Numbers:
        """Whether the class is in the truth or the predictions."""
        return self.positives + self.fp > 0

    def flipped(self) -> Outcomes:
        """The same rows with the other class as positive."""
        return Outcomes(
            self.tn, self.fp + self.stray_negatives, self.dismissed, self.tp, self.stray_negatives, self.stray_positives
        )

    def both_ways(self) -> Outcomes:
        """Binary tables as the outcomes of their two classes, along a new last axis. Strays count as errors."""
        counts = np.broadcast_arrays(self.tp, self.fn, self.fp + self.stray_negatives, self.tn)
        return Outcomes(*(np.stack(both, axis=-1) for both in zip(counts, counts[::-1], strict=True)))

    def map(self, change: Callable[[Numbers], Numbers]) -> Outcomes:
        shape = np.shape(self.tp)
        return Outcomes(*(change(np.broadcast_to(counts, shape)) for counts in astuple(self)))

    def of(self, index: int) -> Outcomes:
        """The counts of one class, where these are arrays by class."""
        return Outcomes(*(float(each[index] if isinstance(each, np.ndarray) else each) for each in astuple(self)))


class Tally(Frozen, eq=False):
    """Each class's outcomes against the rest, as arrays by class."""

    classes: Outcomes
    unanswered: float = 0.0

    @cached_property
    def correct(self) -> Numbers:
        return self.classes.tp.sum()

    @cached_property
    def errors(self) -> Numbers:
        return self.classes.fn.sum()

    @property
    def n(self) -> Numbers:
        return self.correct + self.errors

    @cached_property
    def answers(self) -> Outcomes:
        """The classes of one matrix, and then no prediction as a class that no row belongs to."""
        each = self.classes
        blank = (0.0, 0.0, self.unanswered, each.predicted_positives.sum())
        return Outcomes(*np.column_stack([(each.tp, each.fn, each.fp, each.spared), blank]))


@cached_on_owner
def tally_of(matrix: ConfusionMatrix) -> Tally:
    tp, size = matrix.diagonal, len(matrix)
    fn, fp = matrix.actual_totals - tp, matrix.predicted_totals - tp
    tn = np.maximum(matrix.n - matrix.actual_totals - fp, 0.0)
    if not matrix.whole:
        # Subtracting fractions can leave rounding error in place of 0, so check whether any cell is a TN.
        in_cross = np.bincount(matrix.rows, minlength=size) + np.bincount(matrix.columns, minlength=size + 1)[:size]
        tn[in_cross - (tp > 0) == len(matrix.counts)] = 0.0
    stray_positives, stray_negatives = np.zeros(size), np.zeros(size)
    if matrix.pair is not None:
        pair = [matrix.index(label) for label in matrix.pair]
        sides = np.full(size + 1, 2)  # 0 and 1 for the two classes, and 2 for all else.
        sides[pair] = 0, 1
        cells = np.bincount(sides[matrix.rows] * 3 + sides[matrix.columns], matrix.counts, 9).reshape(3, 3).tolist()
        for one, other in ((0, 1), (1, 0)):
            own = pair[one]
            stray_positives[own], stray_negatives[own] = cells[one][2], cells[other][2] + cells[2][other] + cells[2][2]
            fn[own], fp[own] = cells[one][other] + cells[one][2], cells[other][one] + cells[2][one]
            tn[own] = cells[other][other]
    return Tally(Outcomes(tp, fn, fp, tn, stray_positives, stray_negatives), matrix.unanswered)


def cell_outcomes(matrix: ConfusionMatrix, positive: str, rows: Indexes, columns: Indexes) -> Outcomes:
    """For each of these cells, a 1 under the outcome that its rows have, and a 0 under the others."""
    actual, said = (indexes == matrix.index(positive) for indexes in (rows, columns))
    negative = matrix.negative_of(positive)
    stray = ~said & (negative is not None and columns != matrix.index(negative))
    kinds = actual & said, actual & ~said, ~actual & said, ~actual & ~said & ~stray, actual & stray, ~actual & stray
    return Outcomes(*(kind.astype(np.float64) for kind in kinds))


@cached_on_owner
def always_commonest(matrix: ConfusionMatrix) -> ConfusionMatrix:
    """What a model gets by always answering the commonest class."""
    if not len(matrix):
        return matrix
    rows = np.arange(len(matrix))
    return matrix.with_counts(rows, np.full_like(rows, matrix.actual_totals.argmax()), matrix.actual_totals)
