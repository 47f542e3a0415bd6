"""Round numbers at which to cut a column, spread over its values."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from confmat.matrix import Floats
from confmat.structs import Frozen

MOST_BINS = 255
_ROUNDEST = 3.0
"""The most that a round cut is favoured, as the log of a factor."""
_TAIL = 0.01 * 0.7 ** np.arange(12)
_QUANTILES = np.concatenate([_TAIL, np.linspace(0, 1, MOST_BINS - 2 * len(_TAIL)), 1 - _TAIL])
_DAY = 86_400
_TIME_STEPS = (_DAY, 6 * 3600, 3600, 900, 60, 1)


class Cuts(Frozen):
    points: Floats
    """Rising. Bin i holds the values from point i - 1 up to, but without, point i."""
    costs: Floats
    """Minus the log of each point's share of the prior, which favours round ones."""
    only_values: Floats
    """For each bin, its value if it holds just one, else NaN."""
    whole: bool
    """Whether all values are whole numbers or, for times, whole days."""


def cuts_of(values: Floats, is_time: bool = False) -> Cuts:
    """`values` are sorted and finite. Times are in seconds."""
    distinct = _distinct(values)
    lows, highs = (distinct[:-1], distinct[1:]) if len(distinct) <= MOST_BINS else _stretches(values, distinct)
    whole = bool((distinct % (_DAY if is_time else 1) == 0).all())
    points, steps = highs.copy(), np.zeros(len(highs))
    for step, rounded in _time_roundings(highs) if is_time else _roundings(highs, lows):
        fits = (steps == 0) & (rounded > lows) & (rounded <= highs)
        points[fits], steps[fits] = rounded[fits], step
        if steps.all():
            break
    # One day is as likely a start as another, and so is one of a few values.
    favoured = np.log(np.clip(steps / (highs - lows), 1, math.exp(_ROUNDEST)))
    if is_time and whole:
        favoured[:] = 0
    costs = math.log(max(np.exp(favoured).sum(), 1)) - favoured
    starts = np.append(0, np.searchsorted(distinct, points))
    counts = np.diff(starts, append=len(distinct))
    only_values = np.where(counts == 1, distinct[np.minimum(starts, len(distinct) - 1)], np.nan)
    return Cuts(points, costs, only_values, whole)


def _stretches(values: Floats, distinct: Floats) -> tuple[Floats, Floats]:
    """The ends of stretches with about as many rows each, and fewer in the tails. A common value stands alone."""
    ends, repeats = np.unique(values[(_QUANTILES * (len(values) - 1)).astype(np.int64)], return_counts=True)
    common = np.searchsorted(distinct, ends[repeats > 2])
    neighbours = distinct[np.clip(np.append(common - 1, common + 1), 0, len(distinct) - 1)]
    ends = _distinct(np.sort(np.append(ends, neighbours)))
    return ends[:-1], ends[1:]


def _distinct(rising: Floats) -> Floats:
    distinct: Floats = rising[np.append(True, rising[1:] > rising[:-1])]
    return distinct


def _roundings(highs: Floats, lows: Floats) -> Iterator[tuple[float, Floats]]:
    """Steps of 1 or 5 times a power of ten, largest first, each with `highs` rounded down to it."""
    largest = max(float(np.abs(highs).max(initial=0)), float(np.abs(lows).max(initial=0)), 1e-200)
    top = min(math.ceil(math.log10(largest)), 200)
    for power in range(top, top - 15, -1):
        for factor in (5, 1):
            step = factor * 10.0**power
            multiples = np.floor(highs / step + 1e-9) * factor
            # Dividing gives the same double as reading the decimal would.
            yield step, multiples * 10.0**power if power >= 0 else multiples / 10.0**-power


def _time_roundings(highs: Floats) -> Iterator[tuple[float, Floats]]:
    times = highs.astype("datetime64[s]")
    for unit, step in (("Y", 365 * _DAY), ("M", 30 * _DAY)):
        yield step, times.astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(np.float64)
    for step in _TIME_STEPS:
        yield step, np.floor(highs / step) * step
