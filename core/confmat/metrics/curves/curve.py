"""One class's scores against the truth, at every threshold."""

from __future__ import annotations

from functools import cached_property
from typing import Protocol, TypeAlias

import numpy as np

from confmat.caching import cached_on_owner
from confmat.errors import InputError
from confmat.matrix import Floats
from confmat.metrics.arithmetic import Numbers, ratio
from confmat.metrics.curves.ranking import Ranking
from confmat.metrics.curves.sorted_scores import SortedScores
from confmat.metrics.curves.thresholds import ThresholdSteps
from confmat.metrics.outcomes import Outcomes
from confmat.structs import Frozen

Points: TypeAlias = "tuple[Floats, Floats]"

MOST_POINTS = 300
_TAIL = 0.05


class CountsMetric(Protocol):
    """What a curve needs of a metric in order to trace it across the thresholds."""

    @property
    def name(self) -> str: ...

    def of_outcomes(self, outcomes: Outcomes) -> Numbers: ...


class Curve(Frozen, eq=False):
    """A row is predicted to be of this class when its score is at least the threshold.

    `flipped` keeps the thresholds and the decisions, and judges them with the other class as positive.
    """

    positive: SortedScores
    negative: SortedScores
    probabilities: bool

    @property
    def low(self) -> float:
        """The lowest finite score."""
        return self._steps.low

    @property
    def high(self) -> float:
        return self._steps.high

    @property
    def just_under_lowest(self) -> float:
        return self.low - self._steps.size(self.low, fine=True)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.positive, self.negative)

    def mirrored(self, origin: float) -> Curve:
        """The other class's curve, for the score `origin - score`, without sorting again."""
        return Curve(self.negative.mirrored(origin), self.positive.mirrored(origin), self.probabilities)

    def at(self, threshold: Numbers, flipped: bool = False) -> Outcomes:
        fn, tn = self.positive.below(threshold), self.negative.below(threshold)
        outcomes = Outcomes(self.positive.total - fn, fn, self.negative.total - tn, tn)
        return outcomes.flipped() if flipped else outcomes

    def step(self, threshold: float, direction: int, fine: bool = False) -> float:
        """The next round threshold, up if `direction` is positive and else down."""
        return self._steps.step(threshold, direction, fine)

    def roc(self) -> Points:
        """False positive rate and recall, from (0, 0) to (1, 1). Empty without rows of both kinds."""
        return self._plots[0]

    def precision_recall(self) -> Points:
        """Recall, rising, and precision."""
        return self._plots[1]

    def against_threshold(self, metric: CountsMetric, flipped: bool = False) -> Points:
        """Threshold, rising, and the metric, wherever that is defined."""
        return _against_threshold(self, metric, flipped)

    def histogram(self, bins: int) -> tuple[Floats, Floats, Floats]:
        """Edges, positive counts and negative counts."""
        margin = 0.0 if self.high > self.low else self._steps.size(self.low, fine=False)
        edges = _spaced(self.low - margin, self.high + margin, max(bins, 1) + 1)
        return edges, self.positive.binned(edges), self.negative.binned(edges)

    @cached_property
    def _plots(self) -> tuple[Points, Points]:
        counts = self.at(self._samples(MOST_POINTS // 2 - 1)[::-1])
        recalls, precisions = _recall_and_precision(counts)
        alarms = ratio(np.append(0.0, counts.fp), self.negative.total)
        return _defined(alarms, ratio(np.append(0.0, counts.tp), self.positive.total)), _defined(recalls, precisions)

    def _samples(self, each: int) -> Floats:
        both = np.sort(np.concatenate([self.positive.sample(each), self.negative.sample(each)]))
        return _distinct(both)

    @cached_property
    def _steps(self) -> ThresholdSteps:
        # Each class has its own bulk, so that a rare class's scores are not taken for outliers.
        marks = []
        for values in (self.positive.values, self.negative.values):
            finite = values[np.searchsorted(values, -np.inf, "right") : np.searchsorted(values, np.inf)]
            if len(finite):
                tail = int(_TAIL * len(finite) + 0.5)
                marks.append(finite[[0, -1, tail, -1 - tail]].tolist())
        lows, highs, bulk_lows, bulk_highs = zip(*(marks or [[0.0, 1.0, 0.0, 1.0]]), strict=True)
        return ThresholdSteps(min(lows), max(highs), min(bulk_lows), max(bulk_highs))


def _spaced(low: float, high: float, count: int) -> Floats:
    return np.linspace(low / 2, high / 2, count) * 2  # Halved, as `high - low` may overflow.


def _distinct(ordered: Floats) -> Floats:
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def _defined(x: Floats, y: Floats) -> Points:
    kept = np.isfinite(x) & np.isfinite(y)
    return x[kept], y[kept]


def _recall_and_precision(counts: Outcomes) -> Points:
    return ratio(counts.tp, counts.positives), ratio(counts.tp, counts.predicted_positives)


def _values(metric: CountsMetric, counts: Outcomes) -> Floats:
    values: Floats | None = metric.of_outcomes(counts)
    if values is None:
        raise InputError(f"{metric.name} cannot be traced across thresholds. Try f1, mcc or informedness.")
    return values


@cached_on_owner
def _against_threshold(curve: Curve, metric: CountsMetric, flipped: bool) -> Points:
    even = _spaced(curve.low, curve.high, MOST_POINTS // 2)
    thresholds = _distinct(np.sort(np.concatenate([even, curve._samples(MOST_POINTS // 4)])))
    return _defined(thresholds, _values(metric, curve.at(thresholds, flipped)))
