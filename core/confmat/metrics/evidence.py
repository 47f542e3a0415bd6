"""Everything that a metric may read."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from confmat.errors import InputError, Option
from confmat.matrix import ConfusionMatrix
from confmat.metrics.curves.scores import Scores
from confmat.metrics.label_sets import LabelSets
from confmat.metrics.outcomes import Outcomes, Tally, always_commonest, tally_of


@dataclass(frozen=True, eq=False)
class Evidence:
    """One model's counts and scores. It is cheap to make, since costly results are cached on its parts."""

    matrix: ConfusionMatrix
    """With `label_sets`, the 2×2 of one label."""
    positive: str | None = None
    scores: Scores | None = None
    label_sets: LabelSets | None = None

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
        """What averages run over: the classes, or the labels of a multi-label task."""
        return tally_of(self.matrix) if self.label_sets is None else self.label_sets.tally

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
        return Evidence(always_commonest(self.matrix), self.positive, label_sets=sets)
