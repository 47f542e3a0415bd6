"""The scores of one class's rows in order, so that counting above a threshold is a binary search."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.arithmetic import Numbers
from confmat.structs import Frozen


class SortedScores(Frozen, eq=False):
    values: Floats
    weights: Floats | None

    @classmethod
    def of(cls, values: Floats, weights: Floats | None, chosen: np.ndarray) -> SortedScores:
        if weights is None:
            kept = np.compress(chosen, values)
            kept.sort()
            return cls(kept, None)
        rows = np.flatnonzero(chosen)
        rows = rows[weights[rows] > 0]
        rows = rows[np.argsort(values[rows])]
        return cls(values[rows], weights[rows])

    def mirrored(self, origin: float) -> SortedScores:
        return SortedScores(origin - self.values[::-1], None if self.weights is None else self.weights[::-1])

    @cached_property
    def total(self) -> float:
        return float(self.among_first(len(self.values)))

    def among_first(self, rows: Numbers) -> Numbers:
        return np.asarray(rows, dtype=np.float64)[()] if self.weights is None else self._running[rows]

    def below(self, thresholds: Numbers, side: Literal["left", "right"] = "left") -> Numbers:
        """The weight of the rows under each threshold; with `side="right"`, those at it too."""
        return self.among_first(np.searchsorted(self.values, thresholds, side))

    def sample(self, most: int) -> Floats:
        """Scores at even steps of weight from the lowest to the highest; all of them if they are few."""
        if len(self.values) <= most:
            return self.values
        if self.weights is None:
            return self.values[np.linspace(0, len(self.values) - 1, most).round().astype(np.int64)]
        return self.values[np.searchsorted(self._running[1:], np.linspace(0, self.total, most))]

    def binned(self, edges: Floats) -> Floats:
        """The weight in each bin. The outer bins take whatever lies beyond them."""
        return np.diff(np.asarray(self.among_first(self._cuts(edges)), dtype=np.float64))

    def binned_sums(self, edges: Floats) -> Floats:
        weighted = self.values if self.weights is None else self.values * self.weights
        return np.array([weighted[start:stop].sum(dtype=np.float64) for start, stop in pairwise(self._cuts(edges))])

    def _cuts(self, edges: Floats) -> np.ndarray:
        inner = edges[1:-1].astype(self.values.dtype)
        return np.concatenate([[0], np.searchsorted(self.values, inner), [len(self.values)]])

    @cached_property
    def _running(self) -> Floats:
        assert self.weights is not None
        return np.concatenate([[0.0], np.cumsum(self.weights)])
