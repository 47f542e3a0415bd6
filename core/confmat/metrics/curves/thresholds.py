"""Round-number thresholds that suit the scores' own range."""

from __future__ import annotations

import math

from confmat.structs import Frozen

_COARSE_STEPS = 20
_FINE_STEPS = 5
_SLACK = 1e-6


def _round_step(size: float) -> float:
    """The nearest of 1, 2 or 5 times a power of ten."""
    power = math.floor(math.log10(size))
    return min((float(f"{digit}e{power}") for digit in (1, 2, 5, 10)), key=lambda each: abs(math.log(each / size)))


def _next_multiple(value: float, size: float, direction: int) -> float:
    steps = math.floor(direction * value / size + _SLACK) + 1
    return round(direction * steps * size, 1 - math.floor(math.log10(size))) + 0.0


def roundest(over: float, up_to: float) -> float:
    """The number with the fewest digits that is more than `over` and at most `up_to`."""
    middle = over / 2 + up_to / 2
    for digits in range(17):
        for near in (0.0, middle, up_to):
            if over < (rounded := float(f"{near:.{digits}e}")) <= up_to:
                return rounded
    return up_to


class ThresholdSteps(Frozen):
    """Even steps across the bulk of the scores, and ever longer ones out to the outliers."""

    low: float
    high: float
    bulk_low: float
    bulk_high: float

    def size(self, threshold: float, fine: bool) -> float:
        span = self.bulk_high - self.bulk_low or self.high - self.low or abs(self.high) or 1.0
        beyond = max(self.bulk_low - threshold, threshold - self.bulk_high)
        # A step too small to change the threshold's digits would go nowhere.
        coarse = _round_step(min(max(span / _COARSE_STEPS, beyond / 2, abs(threshold) * 1e-8, 1e-300), 1e300))
        return _round_step(coarse / _FINE_STEPS) if fine else coarse

    def step(self, threshold: float, direction: int, fine: bool) -> float:
        """The next round threshold. It stops where every row is predicted positive, and where none is."""
        direction = 1 if direction > 0 else -1
        if threshold > self.high if direction > 0 else threshold <= self.low:
            return threshold
        start = min(max(threshold, self.low), self.high)
        if threshold > self.high:
            start = _next_multiple(self.high, self.size(self.high, fine), 1)
        moved = _next_multiple(start, self.size(start, fine), direction)
        return max(moved, 0.0) if self.low >= 0 else moved
