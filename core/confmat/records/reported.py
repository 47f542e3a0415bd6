"""A metric's value with all that is shown beside it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from confmat.errors import InputError
from confmat.metrics import Evidence, Measurement, Metric, baseline, find_metric, interval, measure
from confmat.records.fields import JsonObject, finite, interval_keys, interval_of, required, without_none
from confmat.structs import Frozen
from confmat.text import visible


class Reported(Frozen):
    measurement: Measurement
    interval: tuple[float, float] | None = None
    baseline: float | None = None
    positive: str | None = None
    """The positive class, where the value depends on it."""

    @classmethod
    def of(cls, metric: Metric, evidence: Evidence, with_interval: bool = True) -> Reported:
        """The interval is the slow part, so a caller that will not show it yet can leave it out."""
        positive = evidence.positive if metric.depends_on_positive(evidence) else None
        bounds = interval(metric, evidence) if with_interval else None
        return cls(measure(metric, evidence), bounds, baseline(metric, evidence), positive)

    @property
    def metric(self) -> Metric:
        return self.measurement.metric

    @property
    def value(self) -> float | None:
        return self.measurement.value

    @property
    def remark(self) -> str | None:
        """Why the value is undefined, or else its note."""
        return self.measurement.undefined or self.measurement.note

    @classmethod
    def from_json(cls, metric: Metric, entry: JsonObject) -> Reported:
        value, reason = finite(entry.get("value")), None
        if value is None:
            reason = visible(str(entry.get("undefined") or "The saved report has no value for it."))
        note = visible(str(entry["note"])) if entry.get("note") else None
        positive = str(entry["class"]) if "class" in entry else None
        measurement = Measurement(metric, value, reason, note)
        return cls(measurement, interval_of(entry), finite(entry.get("baseline")), positive)

    def to_json(self) -> dict[str, Any]:
        beside = {
            "baseline": self.baseline,
            "class": self.positive,
            "undefined": self.measurement.undefined,
            "note": self.measurement.note,
        }
        return {"value": self.value, **interval_keys(self.interval), **without_none(beside)}


def known_metrics(entries: object) -> Iterator[tuple[Metric, JsonObject]]:
    """Each entry of a JSON object keyed by metric. Metrics from a later version are left out."""
    for name, entry in required(entries, dict).items():
        try:
            metric = find_metric(name)
        except InputError:
            continue
        if isinstance(entry, dict):
            yield metric, entry


def metrics_from_json(entries: object) -> dict[str, Reported]:
    return {metric.id: Reported.from_json(metric, entry) for metric, entry in known_metrics(entries)}
