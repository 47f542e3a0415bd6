"""Stated probabilities against how often they come true."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import Numbers, ratio, ratio_or_zero
from confmat.metrics.bounds import two_sided_p
from confmat.metrics.design import Design, Proportions
from confmat.structs import Frozen

_LOW_EDGES = np.array([0.001, 0.003, 0.01, 0.03])
EDGES = np.concatenate([[0], _LOW_EDGES, np.arange(1, 10) / 10, 1 - _LOW_EDGES[::-1], [1]])
"""Tenths, with finer bins at both ends, where a small risk can be wrong by a large factor."""
BINS = len(EDGES) - 1
_TENTH_STARTS = np.searchsorted(EDGES, np.arange(10) / 10)
_ROUNDING_ERROR = 1e-12
_LEAST_EXPECTED = 0.5
"""Rows. A probability of exactly 0 or 1 is often a rounded one, so a single exception to it proves nothing."""
_FEW_ROWS = 5
_LARGE_GAP = 0.05
_LARGE_ODDS_RATIO = 1.5


class Bands(NamedTuple):
    """Arrays by band of scores, each band being one or more neighbouring bins."""

    rows: Floats
    stated: Floats
    """The mean probability."""
    observed: Floats
    """The share of the rows that are positive."""


class Misfit(NamedTuple):
    """A band of scores whose rows are positive more or less often than the scores say."""

    rows: float
    stated: float
    observed: float
    p_value: float
    """Corrected for how many bands were tried."""
    band: tuple[float, float]
    """The edges between which its scores lie."""


class Calibration(Frozen, eq=False):
    """One class's probabilities, as arrays by the bins of `EDGES`."""

    rows: Floats
    expected: Floats
    """The sum of the probabilities."""
    positives: Floats
    design: Design | None
    """Cell `2 × bin` holds the bin's negative rows, and the next cell its positive ones."""

    @cached_property
    def tenths(self) -> Bands:
        """The tenths of the range from 0 to 1 that have rows."""
        return self._bands(*self._filled_tenths)

    @cached_property
    def error(self) -> float:
        """The mean gap between stated and observed over the tenths, weighted by their rows."""
        rows, stated, observed = self.tenths
        error = float(ratio(rows @ np.abs(stated - observed), rows.sum()))
        return 0.0 if error < _ROUNDING_ERROR else error

    @cached_property
    def error_by_chance(self) -> float:
        """The mean `error` that these scores would get if they were exactly right."""
        rows, stated, _ = self.tenths
        gaps = map(_mean_gap, self._independent_rows(*self._filled_tenths).tolist(), stated.tolist())
        return float(ratio(rows @ np.array(list(gaps)), rows.sum()))

    @cached_property
    def independent_rows(self) -> float:
        """How many independent rows the overall share of positives rests on."""
        return float(self._independent_rows(np.array([0]), np.array([BINS]))[0])

    @cached_property
    def worst_misfit(self) -> Misfit | None:
        """Of the bands that are off by enough to matter, the one that chance explains least; None if there is none.

        The bands are each bin, and each run of bins from the lowest or to the highest. Each gets a binomial
        likelihood-ratio test, with Bonferroni's correction.
        """
        filled = np.flatnonzero(self.rows).tolist()
        spans = {span for at in filled for span in ((at, at + 1), (filled[0], at + 1), (at, filled[-1] + 1))}
        if not spans:
            return None
        starts, stops = np.array(sorted(spans)).T
        rows, stated, observed = self._bands(starts, stops)
        deviances = _deviances(self._independent_rows(starts, stops, stated), stated, observed)
        deviances[~_matters(stated, observed)] = 0.0
        worst = int(deviances.argmax())
        if not deviances[worst]:
            return None
        p_value = min(two_sided_p(math.sqrt(deviances[worst])) * len(spans), 1.0)
        band = float(EDGES[starts[worst]]), float(EDGES[stops[worst]])
        return Misfit(float(rows[worst]), float(stated[worst]), float(observed[worst]), p_value, band)

    @cached_property
    def _filled_tenths(self) -> tuple[Indexes, Indexes]:
        filled = np.add.reduceat(self.rows, _TENTH_STARTS) > 0
        return _TENTH_STARTS[filled], np.append(_TENTH_STARTS[1:], BINS)[filled]

    def _bands(self, starts: Indexes, stops: Indexes) -> Bands:
        rows, expected, positives = (
            _bins_within(starts, stops) @ each for each in (self.rows, self.expected, self.positives)
        )
        return Bands(rows, np.clip(ratio(expected, rows), 0, 1), ratio(positives, rows))

    def _independent_rows(self, starts: Indexes, stops: Indexes, null_shares: Floats | None = None) -> Floats:
        within = _bins_within(starts, stops)
        if self.design is None:
            return within @ self.rows
        bands, cells = np.nonzero(np.repeat(within, 2, axis=1))
        negative, positive = self.design.row_weights(np.arange(2 * BINS) % 2, 2)
        if null_shares is not None:
            negative = positive = self._cautious_row_weights(self.design, within)
        proportions = Proportions(cells, bands, cells % 2 == 1, len(starts))
        return self.design.effective_trials_of(proportions, positive, negative, null_shares)

    def _cautious_row_weights(self, design: Design, within: Floats) -> Floats:
        """By band, for the test. Where a bin has few rows of a kind, they may weigh as much as the heaviest."""
        seen, kinds = design.cell_row_weights, np.arange(2 * BINS) % 2
        is_few = design.cell_weights < _FEW_ROWS * seen
        heaviest = seen[design.cell_weights > 0].max()
        weights = np.where(is_few, heaviest, np.maximum(seen, design.row_weights(kinds, 2)[kinds]))
        stated = np.clip(ratio_or_zero(self.expected, self.rows), 1e-9, 1 - 1e-9)
        variances = self.rows * stated * (1 - stated)
        by_bin = stated * weights[::2] + (1 - stated) * weights[1::2]
        return ratio_or_zero(within @ (variances * by_bin), within @ variances)


def bin_of(probabilities: Floats) -> Indexes:
    return np.searchsorted(EDGES[1:-1].astype(probabilities.dtype), probabilities, "right")


def _bins_within(starts: Indexes, stops: Indexes) -> Floats:
    """A row for each band, with a 1 for each of its bins."""
    bins = np.arange(BINS)
    return np.asarray((starts[:, None] <= bins) & (bins < stops[:, None]), dtype=np.float64)


def _mean_gap(rows: float, chance: float) -> float:
    """How far the share of positives among these rows is from their chance, on average. De Moivre's formula."""
    trials = max(round(rows), 1)
    variance = trials * chance * (1 - chance)
    if variance > 100 or trials > 1e9 or not variance:
        return math.sqrt(2 * variance / math.pi) / trials
    over = min(math.floor(trials * chance) + 1, trials)
    ways = math.lgamma(trials + 1) - math.lgamma(over + 1) - math.lgamma(trials - over + 1)
    return 2 * over * math.exp(ways + over * math.log(chance) + (trials - over + 1) * math.log1p(-chance)) / trials


def _matters(stated: Floats, observed: Floats) -> np.ndarray:
    """With enough rows any gap is beyond chance, so a gap must also be large, or large for so small a risk."""
    one, other = stated * (1 - observed), observed * (1 - stated)
    odds_differ = np.maximum(one, other) > _LARGE_ODDS_RATIO * np.minimum(one, other)
    return np.asarray((np.abs(stated - observed) >= _LARGE_GAP) | odds_differ)


def _deviances(rows: Floats, stated: Floats, observed: Floats) -> Floats:
    """Twice the log of how much better the observed share explains the rows than the stated one."""
    least = np.fmin(ratio(_LEAST_EXPECTED, rows), 0.5)
    allowed = np.clip(stated, least, 1 - least)
    allowed = np.clip(allowed, np.minimum(stated, observed), np.maximum(stated, observed))

    def term(share: Numbers, chance: Numbers) -> Numbers:
        return share * np.log(np.where(share > 0, ratio(share, chance), 1.0))

    return np.asarray(np.fmax(2 * rows * (term(observed, allowed) + term(1 - observed, 1 - allowed)), 0.0))
