"""A metric with all that is shown beside it, and its entry in the JSON report."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from confmat.metrics import Evidence, Measurement, Metric, baseline, interval, measure
from confmat.text import visible


@dataclass(frozen=True)
class Reported:
    measurement: Measurement
    interval: tuple[float, float] | None = None
    baseline: float | None = None
    positive: str | None = None
    """The positive class, where the value depends on it."""

    @classmethod
    def of(cls, metric: Metric, evidence: Evidence) -> Reported:
        positive = evidence.positive if metric.depends_on_positive(evidence) else None
        return cls(measure(metric, evidence), interval(metric, evidence), baseline(metric, evidence), positive)

    @classmethod
    def from_entry(cls, metric: Metric, entry: Mapping[str, Any]) -> Reported:
        value, low, high, lazy = (finite(entry.get(key)) for key in ("value", "low", "high", "baseline"))
        undefined, note = (visible(str(entry[key])) if entry.get(key) else None for key in ("undefined", "note"))
        reason = (undefined or "The saved report has no value for it.") if value is None else None
        bounds = None if low is None or high is None else (low, high)
        positive = str(entry["class"]) if "class" in entry else None
        return cls(Measurement(metric, value, reason, note), bounds, lazy, positive)

    def entry(self) -> dict[str, Any]:
        low, high = self.interval or (None, None)
        optional = {
            "low": low,
            "high": high,
            "baseline": self.baseline,
            "class": self.positive,
            "undefined": self.measurement.undefined,
            "note": self.measurement.note,
        }
        return {"value": self.measurement.value} | {key: value for key, value in optional.items() if value is not None}


def finite(number: object) -> float | None:
    return float(number) if isinstance(number, int | float) and abs(number) < 1e308 and math.isfinite(number) else None
