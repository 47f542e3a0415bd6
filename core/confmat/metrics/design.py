"""Sampling weights and clusters: how many independent rows some rows are worth.

Every interval and test goes through a `Design`. Plain rows, and weights that count rows, have none and pay nothing.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import Numbers, ratio, ratio_or_zero, sums_by
from confmat.metrics.bounds import Z, student_quantile
from confmat.structs import Frozen

_FEW_CLUSTERS = 3.0
"""With errors in this many clusters, what they show counts as much as the worst case."""


class Proportions(NamedTuple):
    """Several proportions of rows, as a list of the cells that each one counts."""

    cells: Indexes
    owners: Indexes
    """Which of the proportions the cell belongs to."""
    is_hit: np.ndarray
    """Whether the cell is in the numerator as well as the denominator."""
    size: int


class Design(Frozen, eq=False):
    """The weights and clusters behind some cells. A cell is a set of rows that a statistic treats alike: a cell of the
    confusion matrix, or a single row where scores are read.

    The arrays have an entry for each cell or, with clusters, for each cluster's part of a cell.
    """

    cells: Indexes
    weights: Floats
    """The sum of the rows' weights."""
    squares: Floats
    """The sum of the rows' squared weights. Where weights count rows, each row weighs 1 and this equals `weights`."""
    clusters: Indexes | None
    size: int
    """The number of cells."""

    @classmethod
    def of_rows(cls, weights: Floats | None, sampling_weights: bool, clusters: Indexes | None) -> Design | None:
        """With each row as a cell. None for independent rows whose weights, if any, count rows."""
        if weights is None and clusters is not None:
            weights = np.ones(len(clusters))
        if weights is None or (clusters is None and not sampling_weights):
            return None
        squares = weights**2 if sampling_weights else weights
        return cls.of_entries(np.arange(len(weights)), weights, squares, clusters, len(weights))

    @classmethod
    def of_entries(
        cls, cells: Indexes, weights: Floats, squares: Floats, clusters: Indexes | None, size: int
    ) -> Design:
        """`clusters` may be any whole numbers, such as hashes."""
        if clusters is not None and len(clusters) and not 0 <= clusters.min() <= clusters.max() < len(clusters):
            clusters = np.unique(clusters, return_inverse=True)[1]
        return cls(cells, weights, squares, clusters, size)

    def regrouped(self, new_cells: Indexes, size: int) -> Design:
        """The same rows in `size` coarser cells. `new_cells` has the new cell of each present one."""
        cells = new_cells[self.cells]
        if self.clusters is None:
            return Design(np.arange(size), *self._sums(cells, size), None, size)
        cells, clusters, entry = _distinct_pairs(cells, self.clusters)
        return Design(cells, *self._sums(entry, len(cells)), clusters, size)

    def taking(self, rows: Indexes) -> Design:
        """Some of the rows of a design that has each row as a cell."""
        clusters = None if self.clusters is None else self.clusters[rows]
        return Design(np.arange(len(rows)), self.weights[rows], self.squares[rows], clusters, len(rows))

    @cached_property
    def cell_weights(self) -> Floats:
        return sums_by(self.cells, self.weights, self.size)

    @cached_property
    def cell_squares(self) -> Floats:
        return sums_by(self.cells, self.squares, self.size)

    @cached_property
    def cell_row_weights(self) -> Floats:
        """What a typical row weighs in each cell."""
        return self.row_weights(np.arange(self.size), self.size)

    @cached_property
    def row_weight(self) -> float:
        """What a typical row weighs: the total weight over Kish's effective number of rows."""
        return float(ratio(self.squares.sum(), self.weights.sum()))

    def row_weights(self, groups: Indexes, size: int) -> Floats:
        """What a typical row weighs in each group of cells. An empty group gets the figure for all rows."""
        found = ratio(sums_by(groups, self.cell_squares, size), sums_by(groups, self.cell_weights, size))
        return np.where(found > 0, found, self.row_weight)

    def cautious_rows(self) -> Floats:
        """For each cell, a number of independent rows whose variance is, for every statistic, at least the true one.

        It is exact without clusters. A saved report keeps this, since it cannot keep the clusters.
        """
        squares = self.cell_squares
        if self.clusters is not None:
            cluster_weights = np.bincount(self.clusters, self.weights)[self.clusters]
            squares = sums_by(self.cells, self.weights * cluster_weights, self.size)
        return ratio_or_zero(self.cell_weights**2, squares)

    def variance(self, influence: Floats, reach: Floats | None = None) -> float:
        """The variance of a statistic that moves by `influence` for each unit of weight in a cell.

        It allows for few clusters, so the statistic can be compared with a normal distribution.
        """
        centred = self.centred(influence)
        return float(self.cell_squares @ centred**2) * self.design_effect(centred, reach)

    def centred(self, influence: Floats) -> Floats:
        return influence - float(ratio(self.cell_weights @ influence, self.cell_weights.sum()))

    def design_effect(self, influence: Floats, reach: Floats | None = None) -> float:
        """How many times the clusters multiply a statistic's variance. It is 1 without clusters, and never less.

        `reach` is, for each cell, how much the statistic would move if one of its rows had gone the other way. Only
        its relative size matters, and by default all rows are alike.
        """
        if self.clusters is None:
            return 1.0
        reaches = 1.0 if reach is None else reach[self.cells]
        sums = _ClusterSums.of(self.clusters, self.weights, self.squares, influence[self.cells], reaches)
        return float(sums.design_effects(np.zeros(len(sums.moves), dtype=np.int64), 1, self._rows_per_cluster)[0])

    def correlations(self, influences: Floats) -> Floats:
        """Of several statistics, given a row of centred influences for each."""
        if self.clusters is None:
            moves = influences * np.sqrt(self.cell_squares)
        else:
            moves = np.array([np.bincount(self.clusters, self.weights * each[self.cells]) for each in influences])
        lengths = np.sqrt((moves**2).sum(axis=1))
        found: Floats = ratio_or_zero(moves @ moves.T, np.outer(lengths, lengths))
        np.fill_diagonal(found, 1.0)
        return found

    def effective_trials(self, is_hit: np.ndarray, is_trial: np.ndarray | None = None) -> float:
        """How many independent rows a proportion is worth: that of the cells `is_hit` among the cells `is_trial`."""
        cells = np.arange(self.size) if is_trial is None else np.flatnonzero(is_trial)
        typical = float(ratio(self.cell_squares[cells].sum(), self.cell_weights[cells].sum()))
        proportion = Proportions(cells, np.zeros_like(cells), is_hit[cells], 1)
        return float(self.effective_trials_of(proportion, typical, typical)[0])

    def effective_trials_of(
        self, proportions: Proportions, typical_hit: Numbers, typical_miss: Numbers, null_share: Numbers | None = None
    ) -> Floats:
        """How many independent rows each proportion is worth.

        A small sample can lack its heavy rows altogether, so hits and misses are taken to weigh no less than a
        typical one would. A test passes the share that it assumes as `null_share`.
        """
        cells, owners, is_hit, size = proportions
        hits, misses, hit_squares, miss_squares = (
            sums_by(owners, by_cell[cells] * chosen, size)
            for by_cell in (self.cell_weights, self.cell_squares)
            for chosen in (is_hit, ~is_hit)
        )
        share = ratio_or_zero(hits, hits + misses) if null_share is None else np.full(size, null_share)
        hit, miss = ratio_or_zero(hit_squares, hits), ratio_or_zero(miss_squares, misses)
        seen = (1 - share) * hit + share * miss
        row_weight = np.maximum(seen, (1 - share) * typical_hit + share * typical_miss)
        return ratio_or_zero(hits + misses, row_weight * self._design_effects(proportions, share, row_weight))

    def _design_effects(self, proportions: Proportions, shares: Floats, row_weights: Floats) -> Numbers:
        if self.clusters is None:
            return 1.0
        listed, entries = self._entries_of(proportions.cells)
        owners = proportions.owners[listed]
        pair_owners, _, pairs = _distinct_pairs(owners, self.clusters[entries])
        influence = proportions.is_hit[listed] - shares[owners]
        sums = _ClusterSums.of(pairs, self.weights[entries], self.squares[entries], influence, 1.0)
        # Where the rows that could turn up are light, a cluster's weight holds more of them.
        sums = sums._replace(squared_reaches=np.minimum(sums.squared_reaches, sums.reaches * row_weights[pair_owners]))
        return sums.design_effects(pair_owners, proportions.size, self._rows_per_cluster)

    @cached_property
    def _rows_per_cluster(self) -> float:
        """The design effect of a mean over all rows, if the rows of a cluster always went the same way."""
        assert self.clusters is not None
        return float(ratio_or_zero((np.bincount(self.clusters, self.weights) ** 2).sum(), self.squares.sum()))

    def _entries_of(self, cells: Indexes) -> tuple[Indexes, Indexes]:
        """Each entry of each of these cells: the cell's place in `cells`, and the entry."""
        order, starts = self._by_cell
        sizes = np.diff(starts)[cells]
        listed = np.repeat(np.arange(len(cells)), sizes)
        shifts = starts[cells] - (np.cumsum(sizes) - sizes)
        return listed, order[np.arange(len(listed)) + np.repeat(shifts, sizes)]

    @cached_property
    def _by_cell(self) -> tuple[Indexes, Indexes]:
        """The entries in the order of their cells, and where each cell starts in that order."""
        order = np.argsort(
            self.cells.astype(np.min_scalar_type(self.size)), kind="stable"
        )  # Narrow ones need no comparing.
        return order, np.append(0, np.cumsum(np.bincount(self.cells, minlength=self.size)))

    def _sums(self, groups: Indexes, size: int) -> tuple[Floats, Floats]:
        return sums_by(groups, self.weights, size), sums_by(groups, self.squares, size)


def _distinct_pairs(first: Indexes, second: Indexes) -> tuple[Indexes, Indexes, Indexes]:
    """The two halves of each distinct pair, and which of those each given pair is."""
    width = int(second.max(initial=0)) + 1
    keys = first * width + second
    if keys.max(initial=0) < 4 * len(keys):  # Counting is quicker than sorting.
        present = np.bincount(keys) > 0
        distinct, which = np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    else:
        distinct, which = np.unique(keys, return_inverse=True)
    return distinct // width, distinct % width, which


class _ClusterSums(NamedTuple):
    """By cluster: how far it moves a statistic, and how far it could, each beside the sum of its rows' squares."""

    moves: Floats
    squared_moves: Floats
    reaches: Floats
    squared_reaches: Floats

    @classmethod
    def of(cls, clusters: Indexes, weights: Floats, squares: Floats, influence: Floats, reach: Numbers) -> _ClusterSums:
        terms = weights * influence, squares * influence**2, weights * reach, squares * reach**2
        return cls(*(sums_by(clusters, term, 0) for term in terms))

    def design_effects(self, owners: Indexes, size: int, rows_per_cluster: float) -> Floats:
        """For each of `size` statistics, where `owners` says which one each cluster's sums are for."""

        def total(values: Floats) -> Floats:
            return sums_by(owners, values, size)

        independent = total(self.squared_moves)
        seen = np.fmax(ratio(total(self.moves**2), independent), 1.0)
        # The effect if the rows of a cluster always went the same way.
        reach_squared = total(self.reaches**2)
        most = np.fmax(ratio(reach_squared, total(self.squared_reaches)), seen)
        # A few clusters with errors do not show how errors bunch. The fewer there are, the nearer to `most`.
        informative = ratio_or_zero(independent**2, total(self.squared_moves**2))
        estimate = seen * (most / seen) ** (1 / (1 + (informative / _FEW_CLUSTERS) ** 2))
        clusters = ratio_or_zero(total(self.reaches) ** 2, reach_squared)
        freedom = np.maximum(np.minimum(clusters - 1, np.where(informative > 0, 2 * informative, np.inf)), 1e-3)
        with_margin = estimate * (1 + 1 / freedom) * (student_quantile(freedom) / Z) ** 2
        # No margin is needed beyond whole clusters, though a rare class may not have met one of full size.
        effects: Floats = np.minimum(with_margin, np.maximum(most, rows_per_cluster))
        return effects
