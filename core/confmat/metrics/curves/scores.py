"""A model's scores beside the truth."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from confmat.errors import InputError
from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import cached_on_owner
from confmat.metrics.curves.curve import Curve
from confmat.metrics.curves.ranking import Ranking
from confmat.metrics.curves.sorted_scores import SortedScores
from confmat.text import listed, quoted


@dataclass(frozen=True, eq=False)
class Scores:
    """Each column of scores has an owner: the class that a high score points to.

    In a binary task one column is enough, because the other class's score is its mirror image.
    """

    labels: tuple[str, ...]
    actual: Indexes
    owners: tuple[str, ...]
    values: Floats
    """A row for each entry of `actual` and a column for each owner. No NaN."""
    weights: Floats | None
    probabilities: bool
    confidence: bool = False
    """The one column says how sure the model was of its answer, and the labels are "right" and "wrong"."""

    @cached_property
    def support(self) -> Mapping[str, float]:
        """The rows of each label that has any."""
        totals = np.bincount(self.actual, self.weights, len(self.labels)).tolist()
        return {label: float(total) for label, total in zip(self.labels, totals, strict=True) if total > 0}

    @cached_property
    def n(self) -> float:
        return sum(self.support.values())

    @cached_property
    def whole(self) -> bool:
        return self.weights is None or bool(np.all(self.weights == np.floor(self.weights)))

    @cached_property
    def two_sided(self) -> bool:
        """There are two classes, and the score of one tells that of the other."""
        if len(self.owners) == 1:
            return len(self.labels) == 2 and self.owners[0] in self.labels
        if len(self.owners) > 2 or not self.support.keys() <= set(self.owners):
            return False
        return bool(np.all(np.abs(self.values[:, 0] + self.values[:, 1] - 1) < 1e-6))

    def has_curve(self, label: str) -> bool:
        return label in self._columns or (self.two_sided and len(self.owners) == 1 and label in self.labels)

    def curve(self, label: str) -> Curve:
        if not self.has_curve(label):
            raise InputError(f"There is no score for {quoted(label)}, only for {listed(self.owners)}.")
        return _cached_curve(self, label)

    def ranking(self, label: str) -> Ranking:
        return _cached_ranking(self, label)

    def uncached_curve(self, label: str) -> Curve:
        """The class's curve. It is cached only in a binary task: a thousand would double the memory in use."""
        return self.curve(label) if len(self.owners) <= 2 else self._sorted(label)

    def column(self, label: str) -> Floats:
        return np.ascontiguousarray(self.values[:, self._columns[label]], dtype=np.float64)

    def rows_of(self, label: str) -> np.ndarray:
        return np.asarray(self.actual == self._places.get(label, -1))

    @cached_property
    def true_columns(self) -> Indexes:
        """For each row, the column of its true class, or -1."""
        return np.array([self._columns.get(label, -1) for label in self.labels], dtype=np.int64)[self.actual]

    @cached_property
    def true_scores(self) -> Floats:
        """For each row, the score of its true class, or minus infinity."""
        found = self.values[np.arange(len(self.actual)), self.true_columns].astype(np.float64)
        return np.where(self.true_columns < 0, -np.inf, found)

    def _sorted(self, label: str) -> Curve:
        values, chosen = self.column(label), self.rows_of(label)
        positive, negative = (SortedScores.of(values, self.weights, rows) for rows in (chosen, ~chosen))
        return Curve(positive, negative, self.probabilities)

    @cached_property
    def _columns(self) -> Mapping[str, int]:
        return {owner: index for index, owner in enumerate(self.owners)}

    @cached_property
    def _places(self) -> Mapping[str, int]:
        return {label: index for index, label in enumerate(self.labels)}


@cached_on_owner
def _cached_curve(scores: Scores, label: str) -> Curve:
    if label in scores.owners:
        return scores._sorted(label)
    return scores.curve(scores.owners[0]).mirrored(1.0 if scores.probabilities else 0.0)


@cached_on_owner
def _cached_ranking(scores: Scores, label: str) -> Ranking:
    if label in scores.owners:
        return scores.uncached_curve(label).ranking
    # Ranked by −p: rounding would make 1 − p tie scores that differ, such as 1e-20 and 1e-30.
    return scores.curve(scores.owners[0]).mirrored(0.0).ranking
