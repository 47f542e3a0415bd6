"""Multi-label results: each row has a set of true labels and a set of predicted ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from confmat.errors import InputError, did_you_mean
from confmat.matrix import ConfusionMatrix, Indexes
from confmat.metrics.arithmetic import cached_on_owner, difference, sums_by
from confmat.metrics.outcomes import Outcomes, Tally, always_commonest
from confmat.structs import Frozen, replace
from confmat.text import listed, quoted


def _numbers_first(label: str) -> tuple[bool, int, str]:
    return not label.isdecimal(), len(label) if label.isdecimal() else 0, label


class SetMembers(Mapping[str, frozenset[str]]):
    """The labels of each set, by the set's name. They are held as one array, however many sets there are."""

    def __init__(self, names: Sequence[str], labels: Sequence[str], memberships: Indexes) -> None:
        """`memberships` has `set * len(labels) + label` for each label of each set, sorted."""
        self.names, self.labels, self.memberships = tuple(names), tuple(labels), memberships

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
        first = self._places[name] * len(self.labels)
        start, stop = np.searchsorted(self.memberships, [first, first + len(self.labels)])
        return frozenset(self.labels[key - first] for key in self.memberships[start:stop].tolist())

    def sets_with(self, label: str) -> frozenset[str]:
        """The names of the sets that have this label."""
        return _sets_with(self, label)

    @cached_property
    def _places(self) -> Mapping[str, int]:
        return {name: place for place, name in enumerate(self.names)}


@cached_on_owner
def _sets_with(members: SetMembers, label: str) -> frozenset[str]:
    if label not in members.labels:
        return frozenset()
    sought = np.arange(len(members)) * len(members.labels) + members.labels.index(label)
    return frozenset(members.names[place] for place in np.flatnonzero(_among(sought, members.memberships)).tolist())


def _among(sought: Indexes, memberships: Indexes) -> np.ndarray:
    if not len(memberships):
        return np.zeros(len(sought), dtype=bool)
    return np.asarray(memberships.take(np.searchsorted(memberships, sought), mode="clip") == sought)


class Overlaps(Frozen, eq=False):
    """Pairs of a true set and a predicted set, compared label by label."""

    entries: tuple[tuple[Indexes, Indexes], ...]
    """For TP, FN and FP in turn: the pairs that hold one, and the label that it is of."""
    outcomes: Outcomes
    """By pair: how many labels it has right and wrong."""
    exact: np.ndarray
    """By pair: whether the two sets are the same. No prediction never matches."""


class LabelSets(Frozen, eq=False):
    """Build one with `from_matrix`."""

    labels: tuple[str, ...]
    matrix: ConfusionMatrix
    """Counts whole label sets as if they were classes."""
    memberships: Indexes
    """As in `SetMembers`, with the sets in the order of the matrix."""
    label_counts: Outcomes | None = None
    """Each label's counts, where they are all that is known. `matrix` then gives only the number of rows."""

    @property
    def has_rows(self) -> bool:
        """Whether it is known which labels came together in a row."""
        return self.label_counts is None

    @classmethod
    def from_matrix(
        cls, matrix: ConfusionMatrix, members: Mapping[str, frozenset[str]], labels: Sequence[str] | None = None
    ) -> LabelSets:
        """`members` gives the labels of each of the matrix's classes. `labels` may give all of them, in order."""
        if not isinstance(members, SetMembers) or members.names != matrix.labels:
            members = SetMembers.of({name: members[name] for name in matrix.labels}, labels)
        return cls(members.labels, matrix, members.memberships)

    @property
    def n(self) -> float:
        return self.matrix.n

    @cached_property
    def outcomes(self) -> Outcomes:
        """Arrays by label."""
        if self.label_counts is not None:
            return self.label_counts
        counts, size = self.matrix.counts, len(self.labels)
        tp, fn, fp = (sums_by(labels, counts[cells], size) for cells, labels in self.overlaps.entries)
        return Outcomes(tp, fn, fp, self.n - (tp + fn + fp) if self.matrix.whole else difference(self.n, tp + fn + fp))

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.outcomes)

    @cached_property
    def overlaps(self) -> Overlaps:
        """One pair for each cell of `matrix`."""
        return self._compare(self.matrix.rows, self.matrix.columns)

    def overlaps_of(self, rows: Indexes, columns: Indexes) -> Overlaps:
        own = rows is self.matrix.rows and columns is self.matrix.columns
        return self.overlaps if own else self._compare(rows, columns)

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

    def _compare(self, rows: Indexes, columns: Indexes) -> Overlaps:
        pairs, labels, found = self._spread(rows, columns)
        given_pairs, given, true = self._spread(columns, rows)
        entries = (pairs[found], labels[found]), (pairs[~found], labels[~found]), (given_pairs[~true], given[~true])
        tp, fn, fp = (sums_by(which, None, len(rows)) for which, _ in entries)
        exact = (fn + fp == 0) & (columns < len(self.matrix))
        return Overlaps(entries, Outcomes(tp, fn, fp, len(self.labels) - tp - fn - fp), exact)

    def _spread(self, sets: Indexes, others: Indexes) -> tuple[Indexes, Indexes, np.ndarray]:
        """One entry for each label of each set: its place in `sets`, the label, and whether the other set has it."""
        width = max(len(self.labels), 1)
        starts = np.searchsorted(self.memberships, np.arange(len(self.matrix) + 2) * width)
        sizes = np.diff(starts)[sets]
        pairs = np.repeat(np.arange(len(sets)), sizes)
        within = np.arange(len(pairs)) - (np.cumsum(sizes) - sizes)[pairs]
        labels = self.memberships[starts[sets][pairs] + within] % width
        return pairs, labels, _among(others[pairs] * width + labels, self.memberships)
