"""Each class's largest drop in a rate across runs, groups or periods, and its test.

Arrays have a row for each run, group or period, and a column for each class. A drop is found by looking at many
candidates, so its p-value is multiplied by their number.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import ratio, ratio_or_zero

_WIDTH_GROWTH = 1.3
"""Each length of stretch that is tried is about this much longer than the last."""


class Rates(NamedTuple):
    hits: Floats
    trials: Floats
    rows: Floats
    """How many independent rows the trials are worth. 0 where that is unknown."""

    @property
    def shares(self) -> Floats:
        return np.asarray(ratio(self.hits, self.trials))

    @property
    def independent_hits(self) -> Floats:
        return ratio_or_zero(self.hits, self.trials) * self.rows


class Drops(NamedTuple):
    """Arrays by class. `before` and `after` are NaN for a class that has no drop."""

    before: Floats
    after: Floats
    start: Indexes
    stop: Indexes
    """The class is low from `start` up to, but not including, `stop`."""
    p_value: Floats
    """For that one comparison. NaN where there is no test."""
    candidates: int
    """How many comparisons were looked at for each class."""
    peak: Indexes | None = None
    trough: Indexes | None = None
    """Among runs, the two that `before` and `after` are of."""


def drops_among_runs(rates: Rates, ordered: bool) -> Drops:
    """From each class's best run to its worst or, for runs in order, to its worst later one.

    Runs share their rows, so pooling them would add no certainty.
    """
    shares = rates.shares
    count, classes = len(shares), np.arange(shares.shape[1])
    places = np.arange(count)[:, None]
    highest = np.fmax.accumulate(shares) if ordered else np.fmax.reduce(shares)[None, :]
    trough = np.nan_to_num(highest - shares, nan=-1.0).argmax(axis=0)
    could_be_peak = ~np.isnan(shares) & ((places <= trough) | (not ordered))
    peak = count - 1 - np.where(could_be_peak, shares, -1.0)[::-1].argmax(axis=0)
    before, after = shares[peak, classes], shares[trough, classes]
    start, stop = trough, trough + 1
    if ordered:
        is_high = shares > (before + after) / 2
        start = np.where(is_high & (places < trough), places, -1).max(axis=0) + 1
        stop = np.where(is_high & (places > trough), places, count).min(axis=0)
    hits, rows = rates.independent_hits, rates.rows
    p_value = lower_rate_p_values(
        hits[trough, classes], rows[trough, classes], hits[peak, classes], rows[peak, classes]
    )
    pairs = count * (count - 1) // (2 if ordered else 1)
    return Drops(*_where_it_fell(before, after), start, stop, p_value, pairs, peak, trough)


def drops_among_slices(rates: Rates, ordered: bool) -> Drops:
    """Each class's slice or, for slices in order, its stretch of slices that is most clearly below all the rest."""
    count, classes = len(rates.hits), np.arange(rates.hits.shape[1])
    hits, trials, tested_hits, rows = map(_running_sums, (rates.hits, rates.trials, rates.independent_hits, rates.rows))
    weighed = (tested_hits, rows) if rates.rows.any() else (hits, trials)
    best, candidates = np.zeros(len(classes)), 0
    start, stop = np.zeros_like(classes), np.zeros_like(classes)
    for starts, stops in _stretches(count, ordered):
        own = [sums[stops] - sums[starts] for sums in weighed]
        surprise = _surprise(own[0], own[1], weighed[0][-1], weighed[1][-1])
        # Of stretches that differ only by slices without the class, the shortest comes first and stays.
        at, better = surprise.argmax(axis=0), surprise.max(axis=0) > best * (1 + 1e-9) + 1e-9
        best = np.where(better, surprise.max(axis=0), best)
        start, stop = np.where(better, starts[at], start), np.where(better, stops[at], stop)
        candidates += len(starts)

    def inside(sums: Floats) -> Floats:
        return np.asarray(sums[stop, classes] - sums[start, classes])

    def outside(sums: Floats) -> Floats:
        return np.asarray(sums[start, classes] + (sums[-1] - sums[stop, classes]))

    before, after = ratio(outside(hits), outside(trials)), ratio(inside(hits), inside(trials))
    p_value = lower_rate_p_values(inside(tested_hits), inside(rows), outside(tested_hits), outside(rows))
    return Drops(*_where_it_fell(before, after), start, stop, p_value, candidates)


def _where_it_fell(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    fell = after < before - 1e-12
    return np.where(fell, before, np.nan), np.where(fell, after, np.nan)


def _running_sums(values: Floats) -> Floats:
    """The sum of the rows before each place, with the total last."""
    return np.vstack([np.zeros(values.shape[1]), np.cumsum(values, axis=0)])


def _stretches(count: int, ordered: bool) -> Iterator[tuple[Indexes, Indexes]]:
    """Batches of starts and stops: every single slice, then ever longer stretches, then all that run to the end."""
    width = 1
    while width < count:
        starts = np.arange(count - width + 1)
        yield starts, starts + width
        width = max(width + 1, round(width * _WIDTH_GROWTH)) if ordered else count
    if ordered and count > 2:
        starts = np.arange(1, count - 1)
        yield starts, np.full_like(starts, count)


def _surprise(hits: Floats, rows: Floats, all_hits: Floats, all_rows: Floats) -> Floats:
    """The log-likelihood gained by giving these rows a rate of their own, where that is the lower one; else 0."""
    gain = _log_likelihood(hits, rows) + _log_likelihood(all_hits - hits, all_rows - rows)
    return np.where(hits * all_rows < all_hits * rows, gain - _log_likelihood(all_hits, all_rows), 0.0)


def _log_likelihood(hits: Floats, rows: Floats) -> Floats:
    total = np.zeros(np.shape(hits))
    for part in (hits, rows - hits):
        total += part * np.log(np.maximum(ratio_or_zero(part, rows), 1e-300))
    return total


def lower_rate_p_values(low_hits: Floats, low_rows: Floats, high_hits: Floats, high_rows: Floats) -> Floats:
    """Fisher's one-sided test that each first rate is below the second. NaN where either has no rows."""
    # Effective rows are fractions, and are rounded towards no difference.
    counts = (
        np.ceil(low_hits - 1e-6),
        low_rows - low_hits + 1e-6,
        high_hits + 1e-6,
        np.ceil(high_rows - high_hits - 1e-6),
    )
    tables = np.maximum(np.column_stack(counts), 0).astype(np.int64).tolist()
    return np.where((low_rows > 0) & (high_rows > 0), [fisher_lower_tail(*table) for table in tables], np.nan)


def fisher_lower_tail(hits: int, misses: int, other_hits: int, other_misses: int) -> float:
    """Fisher's one-sided exact test that the first rate is the lower. 1 if it is not even lower in the sample."""
    if hits * other_misses >= other_hits * misses:
        return 1.0
    cells = (hits, misses, other_hits, other_misses)
    margins = (hits + misses, other_hits + other_misses, hits + other_hits, misses + other_misses)
    log_chance = sum(math.lgamma(each + 1) for each in margins) - sum(
        math.lgamma(each + 1) for each in (*cells, sum(cells))
    )
    # The terms fall off like a bell curve, so this many of them hold all of the sum that a float can.
    steps = np.arange(min(hits, other_misses, 10 * math.isqrt(min(cells)) + 50), dtype=np.float64)
    falls = (hits - steps) * (other_misses - steps) / ((misses + steps + 1) * (other_hits + steps + 1))
    return min(math.exp(log_chance) * (1 + float(np.cumprod(falls).sum())), 1.0)
