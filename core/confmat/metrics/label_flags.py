"""A matrix of 0 and 1 with a row for each set and a column for each label, held as the places of its ones."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import sums_by
from confmat.structs import Frozen

_DENSE = 0.05
"""With this share of ones, multiplying the whole matrix is quicker than visiting them."""
_PRODUCTS_IN_A_BLOCK = 2**17
"""Larger products are shared among threads, which on a busy machine wait far longer than they work."""


class LabelFlags(Frozen, eq=False):
    height: int
    width: int
    rows: Indexes
    labels: Indexes
    """Where each one stands, sorted by row and then by label."""

    @classmethod
    def of_keys(cls, height: int, width: int, keys: Indexes) -> LabelFlags:
        """From `row * width + label` for each one, sorted."""
        rows = keys // max(width, 1)
        return cls(height, width, rows, keys - rows * width)

    @cached_property
    def sizes(self) -> Indexes:
        return np.diff(self._starts)

    def labels_of(self, row: int) -> Indexes:
        return self.labels[self._starts[row] : self._starts[row + 1]]

    def column_sums(self, by_row: Floats) -> Floats:
        """For each label, the sum of a number over the rows that have it."""
        return sums_by(self.labels, by_row[self.rows], self.width)

    def row_sums(self, by_label: Floats) -> Floats:
        """`by_label @ self.T`: for several numbers that each label has, their sums over each row's labels."""
        sums = np.zeros((len(by_label), self.height))
        used = np.flatnonzero(by_label.any(axis=1))
        if self._dense is None:
            filled = np.flatnonzero(self.sizes)
            for place in used.tolist() if len(filled) else ():
                sums[place, filled] = np.add.reduceat(by_label[place].take(self.labels), self._starts[filled])
            return sums
        step, numbers = 1 + _PRODUCTS_IN_A_BLOCK // (self.width * max(len(used), 1)), by_label[used]
        for start in range(0, self.height, step):
            sums[used, start : start + step] = numbers @ self._dense[start : start + step].T.astype(np.float64)
        return sums

    def matched(self, rows: Indexes, others: Indexes, shared: bool = True) -> LabelFlags:
        """A row for each pair: those labels of the first row that the other has too, or else those that it lacks."""
        if self._dense is not None:
            flags = self._dense[rows] & (self._dense[others] == shared)
            return LabelFlags.of_keys(len(rows), self.width, np.flatnonzero(flags))
        sizes = self.sizes[rows]
        pairs = np.repeat(np.arange(len(rows)), sizes)
        labels = self.labels[np.arange(len(pairs)) + (self._starts[rows] - (np.cumsum(sizes) - sizes))[pairs]]
        sought = others[pairs] * self.width + labels
        kept = (self._keys[np.searchsorted(self._keys, sought)] == sought) == shared
        return LabelFlags(len(rows), self.width, pairs[kept], labels[kept])

    @cached_property
    def _starts(self) -> Indexes:
        return np.searchsorted(self.rows, np.arange(self.height + 1))

    @cached_property
    def _keys(self) -> Indexes:
        """They end with one that is past the last row, so that every search finds a key."""
        return np.append(self.rows * self.width + self.labels, self.height * self.width)

    @cached_property
    def _dense(self) -> np.ndarray | None:
        if len(self.rows) <= _DENSE * self.height * self.width:
            return None
        flags = np.zeros((self.height, self.width), dtype=bool)
        flags[self.rows, self.labels] = True
        return flags
