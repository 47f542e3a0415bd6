"""Everything that a metric may read."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from confmat.errors import InputError, Option
from confmat.matrix import ConfusionMatrix
from confmat.metrics.curves.scores import Scores
from confmat.metrics.design import Design
from confmat.metrics.entities import Entities
from confmat.metrics.label_sets import LabelSets
from confmat.metrics.outcomes import Outcomes, Tally, always_commonest, tally_of
from confmat.structs import Frozen, replace


class Evidence(Frozen, eq=False):
    """One model's counts and scores. It is cheap to make, since costly results are cached on its parts."""

    matrix: ConfusionMatrix
    """With `label_sets`, the 2×2 of one label."""
    positive: str | None = None
    scores: Scores | None = None
    label_sets: LabelSets | None = None
    find_design: Callable[[], Design | None] | None = None
    """Returns `design`. That can take a pass over the rows, so it is called only for an interval or a test."""
    is_slice: bool = False
    """The rows are one slice of a file, so averages run over the classes that have true rows here."""
    entities: Entities | None = None
    """Where the rows are tagged tokens, the entities that they mark."""

    @cached_property
    def design(self) -> Design | None:
        """The sampling weights and clusters behind the cells of `counted`. None for plain rows."""
        return self.find_design() if self.find_design else None

    @property
    def has_cells(self) -> bool:
        """False where there is only a 2×2 for each label, so that `counted` gives only the number of rows."""
        return self.label_sets is None or self.label_sets.has_rows

    @property
    def has_row_counts(self) -> bool:
        """False for fractional counts with no rows behind them, which say nothing of the sample's size."""
        return self.design is not None or self.counted.whole

    @cached_property
    def effective_n(self) -> float:
        """How many independent rows the accuracy rests on."""
        matrix = self.counted
        if self.design is None:
            return matrix.n
        correct = matrix.rows == matrix.columns if self.label_sets is None else self.label_sets.overlaps.exact
        return self.design.effective_trials(correct)

    @cached_property
    def outcomes(self) -> Outcomes:
        """The counts of the positive class, as floats."""
        if self.positive is None:
            raise InputError("There is no positive class. Name one with ", Option("positive"), ".")
        return tally_of(self.matrix).classes.of(self.matrix.index(self.positive))

    @property
    def negative(self) -> str | None:
        """The other class of a binary task; None where the negatives are all the rest."""
        return None if self.positive is None else self.matrix.negative_of(self.positive)

    @property
    def tally(self) -> Tally:
        """The outcomes of each class, or of each label of a multi-label task."""
        return tally_of(self.matrix) if self.label_sets is None else self.label_sets.tally

    @cached_property
    def averaged(self) -> Tally:
        """`tally`, without the false positives of answers that are no class, so that averages leave those out.

        In a slice, that is any answer with no true rows there. Otherwise it is one that is also not among the labels
        that the user listed.
        """
        tally, listed = self.tally, set(self.matrix.ordered)
        if not self.is_slice and not listed:
            return tally
        is_class = tally.classes.positives > 0
        if not self.is_slice:
            is_class |= np.array([label in listed for label in self.members], dtype=bool)
        return replace(tally, classes=replace(tally.classes, fp=tally.classes.fp * is_class))

    @property
    def counted(self) -> ConfusionMatrix:
        """The matrix with one count for each row: `matrix`, or in a multi-label task that of whole label sets."""
        return self.matrix if self.label_sets is None else self.label_sets.matrix

    @property
    def members(self) -> tuple[str, ...]:
        """The names of the classes or labels in `tally`."""
        return self.matrix.labels if self.label_sets is None else self.label_sets.labels

    @cached_property
    def baseline(self) -> Evidence:
        """The same truth, always answered with its commonest class."""
        sets = None if self.label_sets is None else self.label_sets.baseline
        return Evidence(always_commonest(self.matrix), self.positive, label_sets=sets, is_slice=self.is_slice)
