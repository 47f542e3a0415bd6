"""95% bounds for proportions and for means, in closed form."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.arithmetic import Numbers, ratio

Interval: TypeAlias = tuple[float, float]

Z = 1.959963984540054
SURPRISE = Z**2
"""How many rows of a kind a sample can miss by bad luck: Wilson's upper bound for a count of zero."""
_PRIOR_ROWS = 1.0


def wilson_bound(successes: float, trials: float, z: Numbers) -> Numbers:
    """The proportion that is `z` of its own standard errors above the observed one."""
    reach = z * np.sqrt(successes * max(trials - successes, 0.0) / trials + z * z / 4)
    return (successes + (z * z / 2 + reach)) / (trials + z * z)


def wilson(successes: float, trials: float) -> Interval:
    """Wilson's score interval for a proportion. With no trials it could be anything."""
    if trials <= 0:
        return 0.0, 1.0
    low, high = (float(wilson_bound(successes, trials, z)) for z in (-Z, Z))
    return low if successes else 0.0, high if successes < trials else 1.0


def wilson_bounds(shares: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Wilson's intervals for many proportions at once. NaN where there are no trials."""
    pull = ratio(Z * Z, trials)
    margin = np.sqrt(pull * np.maximum(shares * (1 - shares), 0.0) + pull * pull / 4)
    low, high = ((shares + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
    return np.clip(low, 0, shares), np.clip(high, shares, 1)


def student_quantile(freedom: Numbers) -> Numbers:
    """What takes the place of 1.96 for a variance with these degrees of freedom, by Fisher's series."""
    first = (Z**3 + Z) / 4
    second = (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96
    third = (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    fourth = (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160
    return Z + (first + (second + (third + fourth / freedom) / freedom) / freedom) / freedom


def two_sided_p(z: float) -> float:
    """The chance that a standard normal is at least this far from 0."""
    return math.erfc(abs(z) / math.sqrt(2))


def scaled_wilson(value: float, variance: float, rows: float) -> Interval:
    """For a mean of values from 0 to 1: Wilson's interval for as many coin tosses as would have this variance.

    A sample with hardly any errors says little about its variance, so it counts as `rows` tosses.
    """
    tosses = rows * (rows * value * (1 - value) + _PRIOR_ROWS) / (rows**2 * variance + _PRIOR_ROWS)
    return wilson(value * tosses, tosses)


def gamma_interval(mean: float, variance: float, unseen: float) -> Interval:
    """For a mean of skewed losses: the upper bound allows for one more row, which would add `unseen` to the mean."""
    return _gamma_quantile(mean, variance, -Z), _gamma_quantile(mean + unseen, variance + unseen**2, Z)


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """The Wilson-Hilferty approximation."""
    if mean <= 0:
        return 0.0
    skew = variance / mean / mean / 9
    return mean * max(1 - skew + z * math.sqrt(skew), 0.0) ** 3
