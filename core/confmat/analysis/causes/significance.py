"""How surely a set of rows has more errors than their classes lead one to expect."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.structs import Frozen, replace

if TYPE_CHECKING:
    from numpy.typing import NDArray

Flags: TypeAlias = "NDArray[np.bool_]"

_LARGE_CLUSTER = 30
_TINY = 1e-12
_MOST_STEPS = 25


class Outcomes(Frozen, eq=False):
    """Which rows are errors. If no column matters, errors fall on the rows of a stratum at random."""

    wrong: Flags
    strata: Indexes
    """Each row's true class. The search splits the classes further by the causes that it has found."""
    weights: Floats | None = None
    weights_count_rows: bool = True
    """False for sampling weights, which add no certainty."""
    clusters: Indexes | None = None

    def __len__(self) -> int:
        return len(self.wrong)

    def split_by(self, rows: Indexes) -> Outcomes:
        """With these rows in strata of their own, so that what they share explains nothing more."""
        halves = 2 * self.strata
        halves[rows] += 1
        numbers = np.cumsum(np.bincount(halves) > 0) - 1
        return replace(self, strata=numbers[halves])

    @cached_property
    def sizes(self) -> Floats:
        """What each row counts for. Sampling weights are scaled to add up to Kish's effective number of rows."""
        if self.weights is None:
            return np.ones(len(self))
        if self.weights_count_rows:
            return self.weights
        return self.weights * float(self.weights.sum() / np.square(self.weights).sum())

    @cached_property
    def errors(self) -> Floats:
        return self.sizes * self.wrong

    @cached_property
    def expected(self) -> Floats:
        """Each row's errors at the rate of its stratum."""
        sizes, errors = self._totals
        return self.sizes * (errors / np.maximum(sizes, _TINY))[self.strata]

    @cached_property
    def residuals(self) -> Floats:
        return self.errors - self.expected

    def likelihood_ratio(self, rows: Indexes) -> float:
        """The log likelihood ratio for more errors in these rows than in the rest of their strata, or 0 for fewer."""
        sizes, errors = self._sums(rows)
        ratio = _common_odds_ratio_test(sizes, errors, *self._totals, self._rows_in_strata)
        if ratio == 0 or (self.clusters is None and (self.weights is None or self.weights_count_rows)):
            return ratio
        # A row tells as much as its being in or out of the set is a surprise, given its stratum.
        surprise = -(sizes / np.maximum(self._totals[0], _TINY))[self.strata]
        surprise[rows] += 1
        if not self.weights_count_rows:
            information = self.sizes * np.square(surprise)
            ratio *= float(information.sum() / (information * self.sizes).sum())
        ratio = min(ratio, self._empirical_ratio(rows, surprise * self.residuals))
        if self._within_clusters is None:
            return ratio
        # A few large clusters leave little to compare between them, and much within each. Two tests cost one bit.
        return max(0, max(ratio, self._within_clusters.likelihood_ratio(rows)) - math.log(2))

    @cached_property
    def rows_per_cluster(self) -> float:
        return 1 if self.clusters is None else len(self) / (int(self.clusters.max()) + 1)

    @cached_property
    def _within_clusters(self) -> Outcomes | None:
        """The same rows with each cluster's in strata of their own, if the clusters are large."""
        if self.clusters is None or self.rows_per_cluster < _LARGE_CLUSTER:
            return None
        strata = np.unique(self.clusters * (self.strata.max() + 1) + self.strata, return_inverse=True)[1]
        return replace(self, strata=strata, clusters=None)

    def dispersion_outside(self, rows: Indexes) -> float:
        """How many times more the errors of the other clusters vary than those of independent rows would."""
        assert self.clusters is not None
        residuals = self.split_by(rows).residuals.copy()
        residuals[rows] = 0
        by_row = np.square(residuals) / (self.sizes if self.weights_count_rows else 1)
        return float(np.square(np.bincount(self.clusters, residuals)).sum() / max(by_row.sum(), _TINY))

    def design_effect(self, inside: Flags) -> float:
        """How many times the clusters widen the variance of a comparison between these rows and the rest."""
        if self.clusters is None:
            return 1.0
        scores = (inside - inside.mean()) * self.residuals
        by_row = np.square(scores) / (self.sizes if self.weights_count_rows else 1)
        return max(1.0, float(np.square(np.bincount(self.clusters, scores)).sum() / max(by_row.sum(), _TINY)))

    def _empirical_ratio(self, rows: Indexes, scores: Floats) -> float:
        """Owen's empirical likelihood over clusters, or rows, which a few heavy ones cannot sway."""
        units = len(rows)
        if self.clusters is not None:
            scores = np.bincount(self.clusters, scores).astype(np.float64)
            units = int(np.count_nonzero(np.bincount(self.clusters[rows])))
        # Either side may have been spared bad luck by chance: inside a unit with no errors, outside the worst one.
        share = self.sizes[rows].sum() / self.sizes.sum()
        unluckiest = max(self.expected[rows].sum() / units * (1 - share), share * self._worst_unit, -scores.min())
        most = 0.999 / max(unluckiest, _TINY)
        low, high, tilt = 0.0, most, 0.0
        for _ in range(_MOST_STEPS):
            shares = scores / (1 + tilt * scores)
            slope, curvature = shares.sum(), np.square(shares).sum()
            low, high = (tilt, high) if slope > 0 else (low, tilt)
            if slope**2 <= 1e-3 * curvature or high - low < 1e-3 * high:
                break
            step = tilt + slope / curvature
            tilt = step if low < step < high else (low + high) / 2
        return max(0.0, float(np.log1p(tilt * scores).sum()))

    @cached_property
    def _worst_unit(self) -> float:
        """The most extra errors that one cluster, or one row, has."""
        return float((self.residuals if self.clusters is None else np.bincount(self.clusters, self.residuals)).max())

    def _sums(self, rows: Indexes) -> tuple[Floats, Floats]:
        weights = None if self.weights is None else self.sizes[rows]
        cells = np.bincount(self._cells[rows], weights, 2 * len(self._rows_in_strata)).astype(np.float64)
        return cells[0::2] + cells[1::2], cells[1::2]

    @cached_property
    def _cells(self) -> Indexes:
        return 2 * self.strata + self.wrong

    @cached_property
    def _totals(self) -> tuple[Floats, Floats]:
        return self._sums(np.arange(len(self)))

    @cached_property
    def _rows_in_strata(self) -> Floats:
        return np.bincount(self.strata, self.weights if self.weights_count_rows else None).astype(np.float64)


def _common_odds_ratio_test(inside: Floats, errors: Floats, sizes: Floats, wrong: Floats, rows: Floats) -> float:
    """The log likelihood ratio of one odds ratio above 1, shared by a 2×2 table in each stratum, against none."""
    varied = (np.minimum(inside, wrong) > 0) & (np.maximum(inside, wrong) < sizes * (1 - 1e-9)) & (rows > 1)
    inside, sizes, wrong, rows, observed = inside[varied], sizes[varied], wrong[varied], rows[varied], errors[varied]
    by_chance = inside * wrong / sizes
    if observed.sum() <= by_chance.sum() * (1 + 1e-9):
        return 0.0

    def tables(corner: Floats) -> Floats:
        return np.maximum([corner, inside - corner, wrong - corner, sizes - inside - wrong + corner], _TINY)

    fitted, log_odds = by_chance, 0.0
    for _ in range(_MOST_STEPS):
        gap, variance = observed.sum() - fitted.sum(), (1 / (1 / tables(fitted)).sum(axis=0)).sum()
        if gap**2 < 1e-3 * variance or log_odds > 15:
            break
        log_odds += max(-1.5, min(2.0, gap / variance))
        odds = math.exp(log_odds)
        # The corner that gives a table with these margins that odds ratio is the root of a quadratic.
        middle = sizes + (inside + wrong) * (odds - 1)
        root = np.sqrt(np.maximum(middle**2 - 4 * odds * (odds - 1) * inside * wrong, 0))
        fitted = 2 * odds * inside * wrong / (middle + root)
    null = tables(by_chance)
    ratio = (tables(observed) * np.log(tables(fitted) / null)).sum()
    # Fitting each stratum's own rate overstates the ratio where strata are small: twofold for pairs.
    variances = 1 / (1 / null).sum(axis=0)
    return max(0.0, float(ratio * variances.sum() / (variances * rows / (rows - 1)).sum()))


def rough_ratios(sums: Floats, totals: Floats) -> NDArray[np.float32]:
    """Log likelihood ratios for many sets at once, as if all strata were one, and negative for a lack of errors.

    The first axis of `sums` and `totals` is rows, errors and expected errors.
    """
    sizes, errors, expected = sums.astype(np.float32)
    all_sizes, all_errors, all_expected = totals.tolist()
    # The errors and the right rows inside, and then those outside.
    inside = np.array([[errors, sizes - errors], [expected, sizes - expected]])
    everywhere = np.array([[all_errors, all_sizes - all_errors], [all_expected, all_sizes - all_expected]], np.float32)
    seen, due = np.maximum(np.concatenate([inside, everywhere[..., None] - inside], axis=1), np.float32(1e-6))
    ratios = (seen * np.log(seen / due)).sum(axis=0)
    signed: NDArray[np.float32] = np.copysign(ratios, errors - expected)
    return signed


def log_tail(z: float) -> float:
    """The log of the chance that a standard normal value is above `z`."""
    if z < 30:
        return math.log(math.erfc(z / math.sqrt(2)) / 2)
    return -z * z / 2 - math.log(z * math.sqrt(2 * math.pi))


def surprise_of(ratio: float) -> float:
    """Minus the log of the one-sided p-value of a log likelihood ratio."""
    return -log_tail(math.sqrt(2 * ratio))


def share_not_luck(ratio: float, needed: float, choices: int) -> float:
    """The share of an excess of errors that is likely to recur in new data.

    A cause is reported only when its surprise is over `needed`, which favours those that luck has helped. This is the
    mean of the likelihood that allows for that. Each of the `choices`, a cut point or a member of a set, was also
    fitted to the luck, at about one unit of log likelihood each.
    """
    seen = math.sqrt(2 * ratio)
    grid = np.linspace(0, seen + 5, 200)
    bar = float(np.interp(needed, [-log_tail(z) for z in grid.tolist()], grid))
    if seen - bar < 4:
        likelihood = np.exp([-((seen - z) ** 2) / 2 - log_tail(bar - z) for z in grid.tolist()])
        fair = min(seen, float(np.average(grid, weights=likelihood)))
    else:
        fair = seen
    return fair / seen * math.sqrt(max(0.5, 1 - choices / ratio))
