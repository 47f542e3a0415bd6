"""Wilson's interval carried over to any metric of a 2×2 table.

A table is three independent proportions: prevalence, recall and the false positive rate. The interval is the
metric's range over the tables whose three z-scores have squares that add up to 1.96².
"""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.bounds import Interval, Z, wilson_bound
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.outcomes import Outcomes

_STEPS = 8
"""Of the grid from the middle of a cube's face to its edge."""


@cache
def _directions() -> Floats:
    """Points on a sphere. Flipping the positive class maps them onto themselves, so it changes no interval."""
    grid = np.mgrid[(slice(-_STEPS, _STEPS + 1),) * 3].reshape(3, -1)
    faces = grid[:, np.abs(grid).max(axis=0) == _STEPS]
    directions: Floats = faces / np.sqrt((faces**2).sum(axis=0))
    return directions


def _split(rows: Floats | float, first: float, second: float, z: Floats) -> tuple[Floats, Floats]:
    """Share out `rows` in a proportion `z` standard errors from `first` to `second`."""
    seen = first + second
    if not seen:
        return rows * (1 + z / Z) / 2, rows * (1 - z / Z) / 2
    return rows * wilson_bound(first, seen, z), rows * wilson_bound(second, seen, -z)


@lru_cache(maxsize=4)
def _plausible(seen: Outcomes) -> Outcomes:
    prevalence, recall, alarms = Z * _directions()
    positives, negatives = _split(seen.n, seen.positives, seen.negatives, prevalence)
    tp, fn = _split(positives, seen.tp, seen.fn, recall)
    return Outcomes(tp, fn, *_split(negatives, seen.fp, seen.tn, alarms))


def score_region(metric: Metric, seen: Outcomes) -> Interval:
    """For a table without strays."""
    values = metric.of_outcomes(_plausible(seen))
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
