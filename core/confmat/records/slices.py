"""The metrics for each value of a column."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from confmat.metrics import Metric
from confmat.records.fields import JsonObject, finite, number, objects, required
from confmat.records.reported import Reported, known_metrics, metrics_from_json
from confmat.text import format_value, plain_count


@dataclass(frozen=True)
class SliceRow:
    name: str
    condition: str
    """The filter that opens the slice."""
    n: float
    metrics: Mapping[str, Reported]
    gaps: Mapping[str, float | None] = field(default_factory=dict)
    """By metric, the slice's value less that of all rows."""

    def gap_is_clear(self, metric: Metric) -> bool:
        """True if the value for all rows lies outside the slice's interval."""
        reported, gap = self.metrics[metric.id], self.gaps.get(metric.id)
        if reported.value is None or reported.interval is None or gap is None:
            return False
        return not reported.interval[0] <= reported.value - gap <= reported.interval[1]

    @classmethod
    def from_json(cls, entry: JsonObject) -> SliceRow:
        gaps = {metric.id: finite(each.get("gap")) for metric, each in known_metrics(entry["metrics"])}
        name, condition = required(entry["value"], str), required(entry["where"], str)
        return cls(name, condition, number(entry["n"]), metrics_from_json(entry["metrics"]), gaps)

    def to_json(self) -> dict[str, Any]:
        metrics = {name: each.to_json() | {"gap": self.gaps.get(name)} for name, each in self.metrics.items()}
        return {"value": self.name, "where": self.condition, "n": plain_count(self.n), "metrics": metrics}


@dataclass(frozen=True)
class SliceTable:
    column: str
    rows: Sequence[SliceRow]
    folds: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """By metric, the mean and the standard deviation, where the slices are the folds of a cross-validation."""

    def fold_summary(self, metrics: Sequence[Metric]) -> str:
        """A sentence on how these metrics vary between the folds; empty where the slices are no folds."""
        parts = [
            f"{metric.short_name} {' ± '.join(map(format_value, self.folds[metric.id]))}"
            for metric in metrics
            if metric.id in self.folds
        ]
        return f"Mean ± standard deviation over {len(self.rows)} folds: {', '.join(parts)}." if parts else ""

    @classmethod
    def from_json(cls, entry: JsonObject) -> SliceTable:
        folds = {
            metric.id: (number(each["mean"]), number(each["sd"]))
            for metric, each in known_metrics(entry.get("folds", {}))
        }
        return cls(required(entry["column"], str), list(map(SliceRow.from_json, objects(entry["values"]))), folds)

    def to_json(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"column": self.column, "values": [row.to_json() for row in self.rows]}
        if self.folds:
            entry["folds"] = {name: {"mean": mean, "sd": sd} for name, (mean, sd) in self.folds.items()}
        return entry
