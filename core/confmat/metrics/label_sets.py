"""Multi-label results: each row has a set of true labels and a set of predicted ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from confmat.errors import InputError, did_you_mean
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics.arithmetic import difference
from confmat.metrics.outcomes import Outcomes, Tally, always_commonest
from confmat.text import listed, quoted


def _numbers_first(label: str) -> tuple[bool, int, str]:
    return not label.isdecimal(), len(label) if label.isdecimal() else 0, label


@dataclass(frozen=True, eq=False)
class LabelSets:
    """Build one with `from_matrix`."""

    labels: tuple[str, ...]
    matrix: ConfusionMatrix
    """Counts whole label sets as if they were classes."""
    memberships: Indexes
    """`set * len(labels) + label` for each label of each set, sorted."""

    @classmethod
    def from_matrix(
        cls, matrix: ConfusionMatrix, members: Mapping[str, frozenset[str]], labels: Sequence[str] | None = None
    ) -> LabelSets:
        """`members` gives the labels of each of the matrix's classes. `labels` may give all of them, in order."""
        if labels is None:
            labels = sorted({label for name in matrix.labels for label in members[name]}, key=_numbers_first)
        place = {label: index for index, label in enumerate(labels)}
        keys = [at * len(labels) + place[label] for at, name in enumerate(matrix.labels) for label in members[name]]
        return cls(tuple(labels), matrix, np.sort(np.array(keys, dtype=np.int64)))

    @property
    def n(self) -> float:
        return self.matrix.n

    @cached_property
    def entries(self) -> tuple[tuple[Indexes, Indexes], ...]:
        """For TP, FN and FP in turn: the cells of `matrix` that hold one, and the label that it is of."""
        cells, labels, found = self._spread(self.matrix.rows, self.matrix.columns)
        given_cells, given_labels, true = self._spread(self.matrix.columns, self.matrix.rows)
        return (cells[found], labels[found]), (cells[~found], labels[~found]), (given_cells[~true], given_labels[~true])

    @cached_property
    def outcomes(self) -> Outcomes:
        """Arrays by label."""
        tp, fn, fp = (self._sums(labels, self.matrix.counts[cells], len(self.labels)) for cells, labels in self.entries)
        return Outcomes(tp, fn, fp, difference(self.n, tp + fn + fp))

    @cached_property
    def row_outcomes(self) -> Outcomes:
        """Arrays by cell of `matrix`: how many labels each of its rows got right and wrong."""
        tp, fn, fp = (self._sums(cells, None, len(self.matrix.counts)) for cells, _ in self.entries)
        return Outcomes(tp, fn, fp, len(self.labels) - tp - fn - fp)

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.outcomes)

    @cached_property
    def exact(self) -> Floats:
        """By cell of `matrix`: 1 where the two sets are the same. No prediction never matches."""
        same = (self.row_outcomes.fn + self.row_outcomes.fp == 0) & (self.matrix.columns < len(self.matrix))
        return np.asarray(same, dtype=np.float64)

    @cached_property
    def baseline(self) -> LabelSets:
        """Always answering the commonest set."""
        return replace(self, matrix=always_commonest(self.matrix))

    def matrix_of(self, label: str) -> ConfusionMatrix:
        if label not in self.labels:
            raise InputError(
                f"There is no label {quoted(label)}.{did_you_mean(label, self.labels)}"
                f" The labels are {listed(self.labels, 10)}."
            )
        one = self.outcomes.of(self.labels.index(label))
        return ConfusionMatrix.from_dense((label, f"not {label}"), [[one.tp, one.fn], [one.fp, one.tn]])

    def _spread(self, sets: Indexes, others: Indexes) -> tuple[Indexes, Indexes, np.ndarray]:
        """One entry for each label of each cell's set: the cell, the label, and whether the other set has it."""
        width = max(len(self.labels), 1)
        starts = np.searchsorted(self.memberships, np.arange(len(self.matrix) + 2) * width)
        sizes = np.diff(starts)[sets]
        cells = np.repeat(np.arange(len(sets)), sizes)
        within = np.arange(len(cells)) - (np.cumsum(sizes) - sizes)[cells]
        labels = self.memberships[starts[sets][cells] + within] % width
        return cells, labels, np.isin(others[cells] * width + labels, self.memberships)

    @staticmethod
    def _sums(indexes: Indexes, weights: Floats | None, size: int) -> Floats:
        return np.bincount(indexes, weights, size).astype(np.float64)
