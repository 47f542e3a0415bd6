"""How far a metric differs between slices: which slices stand apart, and the largest difference and ratio.

The highest and the lowest of many slices differ even where the model treats all alike, so every test and interval
here allows for the number of slices.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.arithmetic import ratio
from confmat.metrics.bounds import Interval, Z, two_sided_p, wilson_bound
from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.definitions.overall import MatchRate
from confmat.metrics.evidence import Evidence
from confmat.metrics.uncertainty.drops import lower_rate_p_values
from confmat.metrics.uncertainty.effective import effective_trials
from confmat.structs import Frozen

LEVEL = 0.05


def is_share_of_rows(metric: Metric) -> bool:
    """True if the metric counts rows out of rows, so that it has an exact test and a quick interval."""
    return isinstance(metric, MatchRate) or (isinstance(metric, ClassMetric) and metric.proportion)


def rows_behind(metric: Metric, evidence: Evidence) -> float:
    """How many independent rows a share of rows rests on."""
    return effective_trials(metric, evidence) if isinstance(metric, ClassMetric) else evidence.effective_n


class Disparity(Frozen, eq=False):
    """A metric in two or more slices. Each array has an entry for each slice."""

    values: Floats
    lows: Floats
    highs: Floats
    """The ends of each slice's own 95% interval. NaN where it has none."""
    overall: float
    """The value for all rows."""
    rows: Floats | None = None
    """For a share of rows, how many independent rows each value rests on."""

    @classmethod
    def of(
        cls,
        metric: Metric,
        slices: Sequence[Evidence],
        values: Sequence[float],
        intervals: Sequence[Interval | None],
        whole: Evidence,
        overall: float,
    ) -> Disparity:
        lows, highs = np.array([each or (np.nan, np.nan) for each in intervals]).T
        rows = None
        if is_share_of_rows(metric) and whole.has_row_counts:
            rows = np.array([rows_behind(metric, each) for each in slices])
            # A cluster can span slices, and then all of them together are worth fewer rows than their sum.
            rows *= min(rows_behind(metric, whole) / rows.sum(), 1.0)
        return cls(np.array(values), lows, highs, overall, rows)

    @cached_property
    def p_values(self) -> Floats:
        """For each slice, the two-sided test that it is like the rest, multiplied by the number of such tests."""
        tests = len(self.values) if len(self.values) > 2 else 1
        if self.rows is None:
            gaps = self.values - self.overall
            margins = np.where(gaps > 0, self.values - self.lows, self.highs - self.values)
            found = np.array([two_sided_p(z) for z in ratio(Z * gaps, margins).tolist()])
        else:
            own = self.values * self.rows, self.rows
            rest = own[0].sum() - own[0], self.rows.sum() - self.rows
            found = 2 * np.minimum(lower_rate_p_values(*own, *rest), lower_rate_p_values(*rest, *own))
        return np.asarray(np.fmin(found * tests, 1.0))

    @property
    def beyond_chance(self) -> bool:
        return bool(self.p_values.min() < LEVEL)

    def difference_interval(self) -> Interval | None:
        """For the highest value less the lowest, from Newcombe's interval for each pair of slices."""
        if self._known.sum() < 2:
            return None
        values, lows, highs = self._own_bounds
        most = (values[:, None] - values + np.hypot((highs - values)[:, None], values - lows))[self._pairs].max()
        values, lows, highs = self._joint_bounds
        least = (values[:, None] - values - np.hypot((values - lows)[:, None], highs - values))[self._pairs].max()
        return max(float(least), 0.0) if self.beyond_chance else 0.0, max(float(most), float(np.ptp(self.values)))

    def ratio_interval(self) -> Interval | None:
        """For the lowest value over the highest, from Donner and Zou's interval for each pair. No value is negative."""
        if self._known.sum() < 2:
            return None
        least = np.fmin.reduce(_ratio_bounds(*self._own_bounds)[0][self._pairs], initial=1.0)
        most = np.fmin.reduce(_ratio_bounds(*self._joint_bounds)[1][self._pairs], initial=1.0)
        seen = float(self.values.min() / self.values.max())
        return min(max(float(least), 0.0), seen), max(float(most), seen) if self.beyond_chance else 1.0

    @cached_property
    def _known(self) -> np.ndarray:
        return np.asarray(np.isfinite(self.lows) & np.isfinite(self.highs))

    @cached_property
    def _pairs(self) -> np.ndarray:
        return ~np.eye(int(self._known.sum()), dtype=bool)

    @property
    def _own_bounds(self) -> tuple[Floats, Floats, Floats]:
        """These give the end away from equality, which the one pair that is truly widest apart settles."""
        return self.values[self._known], self.lows[self._known], self.highs[self._known]

    @cached_property
    def _joint_bounds(self) -> tuple[Floats, Floats, Floats]:
        """Bounds that hold for all pairs at once. They give the end towards equality, which any pair could settle."""
        values, lows, highs = self._own_bounds
        if len(values) == 2:
            return values, lows, highs
        z = -NormalDist().inv_cdf(LEVEL / self._pairs.sum())
        if self.rows is None:
            return values, values - (values - lows) * z / Z, values + (highs - values) * z / Z
        # This far into the tails, Wilson's bounds need the correction for continuity.
        counts = list(zip((values * self.rows[self._known]).tolist(), self.rows[self._known].tolist(), strict=True))
        lows = np.array([wilson_bound(max(hits - 0.5, 0), rows, -z) for hits, rows in counts])
        highs = np.array([wilson_bound(min(hits + 0.5, rows), rows, z) for hits, rows in counts])
        return values, lows, highs


def _ratio_bounds(values: Floats, lows: Floats, highs: Floats) -> tuple[Floats, Floats]:
    """The ends of the interval of each value, by row, over each other, by column. NaN for an upper end that is open."""
    product = np.outer(values, values)
    lows = np.maximum(lows, 0)
    at_low, at_high = lows * (2 * values - lows), highs * (2 * values - highs)
    lower = ratio(at_low[:, None], product + np.sqrt(np.maximum(product**2 - np.outer(at_low, at_high), 0)))
    upper = ratio(product + np.sqrt(np.maximum(product**2 - np.outer(at_high, at_low), 0)), at_low[None, :])
    return np.nan_to_num(lower), upper
