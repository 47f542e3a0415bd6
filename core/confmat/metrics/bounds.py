"""95% bounds for proportions and for means, in closed form."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np

from confmat.metrics.arithmetic import Numbers

Interval: TypeAlias = tuple[float, float]

Z = 1.959963984540054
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
