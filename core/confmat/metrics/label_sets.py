"""Multi-label results: each row has a set of true labels and a set of predicted ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from confmat.caching import cached_on_owner
from confmat.errors import InputError, did_you_mean
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics.arithmetic import difference
from confmat.metrics.label_flags import LabelFlags
from confmat.metrics.outcomes import Outcomes, Tally, always_commonest
from confmat.structs import Frozen, replace
from confmat.text import listed, quoted

_FEW_SETS = 4


def _numbers_first(label: str) -> tuple[bool, int, str]:
    return not label.isdecimal(), len(label) if label.isdecimal() else 0, label


class SetMembers(Mapping[str, frozenset[str]]):
    """The labels of each set, by the set's name. They are held as one array, however many sets there are."""

    def __init__(self, names: Sequence[str], labels: Sequence[str], memberships: Indexes) -> None:
        """`memberships` has `set * len(labels) + label` for each label of each set, sorted."""
        self.names, self.labels = tuple(names), tuple(labels)
        self.flags = LabelFlags.of_keys(len(names) + 1, len(labels), memberships)
        """With a last, empty row for no prediction."""

    @classmethod
    def of(cls, members: Mapping[str, frozenset[str]], labels: Sequence[str] | None = None) -> SetMembers:
        """`labels` may give all of them, in order."""
        if labels is None:
            labels = sorted({label for each in members.values() for label in each}, key=_numbers_first)
        place = {label: index for index, label in enumerate(labels)}
        keys = [at * len(labels) + place[label] for at, each in enumerate(members.values()) for label in each]
        return cls(list(members), labels, np.sort(np.array(keys, dtype=np.int64)))

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> frozenset[str]:
        return frozenset(self.labels[label] for label in self.flags.labels_of(self._places[name]).tolist())

    @cached_on_owner
    def sets_with(self, label: str) -> frozenset[str]:
        """The names of the sets that have this label."""
        rows = self.flags.rows[self.flags.labels == self.labels.index(label)].tolist() if label in self.labels else []
        return frozenset(self.names[row] for row in rows)

    @cached_property
    def _places(self) -> Mapping[str, int]:
        return {name: place for place, name in enumerate(self.names)}


class Overlaps(Frozen, eq=False):
    """Pairs of a true set and a predicted set, compared label by label."""

    sets: LabelFlags
    rows: Indexes
    columns: Indexes

    @cached_property
    def shared(self) -> LabelFlags:
        """By pair: the labels that both sets have."""
        return self.sets.matched(self.rows, self.columns)

    @cached_property
    def entries(self) -> tuple[tuple[Indexes, Indexes], ...]:
        """For TP, FN and FP in turn: the pairs that hold one, and the label that it is of."""
        missed = self.sets.matched(self.rows, self.columns, shared=False)
        added = self.sets.matched(self.columns, self.rows, shared=False)
        return tuple((each.rows, each.labels) for each in (self.shared, missed, added))

    @cached_property
    def outcomes(self) -> Outcomes:
        """By pair: how many labels it has right and wrong."""
        (tp,) = self._shared_sums(np.ones((1, self.sets.width)))
        fn, fp = self.sets.sizes[self.rows] - tp, self.sets.sizes[self.columns] - tp
        return Outcomes(tp, fn, fp, self.sets.width - tp - fn - fp)

    @cached_property
    def exact(self) -> np.ndarray:
        """By pair: whether the two sets are the same. No prediction never matches."""
        return np.asarray((self.outcomes.fn + self.outcomes.fp == 0) & (self.columns < self.sets.height - 1))

    def sums(self, tp: Floats, fn: Floats, fp: Floats) -> Floats:
        """By pair, sums over its labels of what each is worth as a TP, an FN or an FP. Each sum has its own row."""
        of_truths, of_answers = np.split(self.sets.row_sums(np.concatenate([fn, fp])), 2)
        sums: Floats = of_truths.take(self.rows, axis=1) + of_answers.take(self.columns, axis=1)
        return sums + self._shared_sums(tp - fn - fp)

    def _shared_sums(self, by_label: Floats) -> Floats:
        """An interval pairs every set with itself and with a few others, which takes no look at each pair."""
        differ = self.rows != self.columns
        sides = [(np.flatnonzero(np.bincount(side[differ])), side) for side in (self.rows, self.columns)]
        few, side = min(sides, key=lambda each: len(each[0]))
        if len(few) > _FEW_SETS:
            return self.shared.row_sums(by_label)
        masks = np.ones((1 + len(few), self.sets.width))
        for mask, row in zip(masks[1:], few.tolist(), strict=True):
            mask[:] = np.bincount(self.sets.labels_of(row), minlength=len(mask))
        masked = (by_label[:, None] * masks).reshape(len(by_label) * len(masks), self.sets.width)
        sums = self.sets.row_sums(masked).reshape(len(by_label), -1)
        mask_of_pair, other = (np.searchsorted(few, side) + 1) * differ, self.rows + self.columns - side
        return np.asarray(sums.take(mask_of_pair * self.sets.height + other, axis=1))


class LabelSets(Frozen, eq=False):
    """Build one with `from_matrix`."""

    labels: tuple[str, ...]
    matrix: ConfusionMatrix
    """Counts whole label sets as if they were classes."""
    memberships: LabelFlags
    """A row for each column of the matrix."""
    label_counts: Outcomes | None = None
    """Each label's counts, where they are all that is known. `matrix` then gives only the number of rows."""

    @property
    def has_rows(self) -> bool:
        """Whether it is known which labels came together in a row."""
        return self.label_counts is None

    @classmethod
    def from_matrix(cls, matrix: ConfusionMatrix, members: Mapping[str, frozenset[str]]) -> LabelSets:
        """`members` gives the labels of each of the matrix's classes."""
        if not isinstance(members, SetMembers) or members.names != matrix.labels:
            members = SetMembers.of({name: members[name] for name in matrix.labels})
        return cls(members.labels, matrix, members.flags)

    @property
    def n(self) -> float:
        return self.matrix.n

    @cached_property
    def outcomes(self) -> Outcomes:
        """Arrays by label."""
        if self.label_counts is not None:
            return self.label_counts
        matrix, sets = self.matrix, self.memberships
        tp = self.overlaps.shared.column_sums(matrix.counts)
        true, given = (sets.column_sums(totals) for totals in (matrix.actual_totals, matrix.column_totals))
        fn, fp = (true - tp, given - tp) if matrix.whole else (difference(true, tp), difference(given, tp))
        return Outcomes(tp, fn, fp, self.n - (tp + fn + fp) if self.matrix.whole else difference(self.n, tp + fn + fp))

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.outcomes)

    @cached_property
    def overlaps(self) -> Overlaps:
        """One pair for each cell of `matrix`."""
        return Overlaps(self.memberships, self.matrix.rows, self.matrix.columns)

    def overlaps_of(self, rows: Indexes, columns: Indexes) -> Overlaps:
        own = rows is self.matrix.rows and columns is self.matrix.columns
        return self.overlaps if own else Overlaps(self.memberships, rows, columns)

    @cached_property
    def baseline(self) -> LabelSets:
        """Always answering the commonest set; or without rows, the labels that most rows have."""
        if (each := self.label_counts) is not None:
            given = np.asarray(each.positives > each.negatives, dtype=np.float64)
            tp, fp = each.positives * given, each.negatives * given
            return replace(self, label_counts=Outcomes(tp, each.positives - tp, fp, each.negatives - fp))
        return replace(self, matrix=always_commonest(self.matrix))

    def matrix_of(self, label: str) -> ConfusionMatrix:
        if label not in self.labels:
            raise InputError(
                f"There is no label {quoted(label)}.{did_you_mean(label, self.labels)}"
                f" The labels are {listed(self.labels, 10)}."
            )
        one = self.outcomes.of(self.labels.index(label))
        return ConfusionMatrix.from_dense((label, f"not {label}"), [[one.tp, one.fn], [one.fp, one.tn]])
