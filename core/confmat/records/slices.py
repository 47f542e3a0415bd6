"""The metrics for each value of a column."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from confmat.metrics import Interval, Metric
from confmat.records.fields import JsonObject, finite, number, objects, optional, required
from confmat.records.reported import Reported, known_metrics, metrics_from_json
from confmat.records.trends import TrendTable
from confmat.structs import Frozen, field
from confmat.text import format_value, plain_count


class SliceRow(Frozen):
    name: str
    condition: str
    """The filter that opens the slice."""
    n: float
    metrics: Mapping[str, Reported]
    gaps: Mapping[str, float | None] = field(default_factory=dict)
    """By metric, the slice's value less that of all rows."""
    apart: frozenset[str] = frozenset()
    """The metrics in which it differs from the other slices beyond chance, allowing for their number."""

    @classmethod
    def from_json(cls, entry: JsonObject) -> SliceRow:
        known = list(known_metrics(entry["metrics"]))
        gaps = {metric.id: finite(each.get("gap")) for metric, each in known}
        apart = frozenset(metric.id for metric, each in known if each.get("beyond_chance"))
        name, condition = required(entry["value"], str), required(entry["where"], str)
        return cls(name, condition, number(entry["n"]), metrics_from_json(entry["metrics"]), gaps, apart)

    def to_json(self) -> dict[str, Any]:
        metrics = {
            name: each.to_json() | {"gap": self.gaps.get(name), "beyond_chance": name in self.apart}
            for name, each in self.metrics.items()
        }
        return {"value": self.name, "where": self.condition, "n": plain_count(self.n), "metrics": metrics}


class Extreme(NamedTuple):
    name: str
    """The slice."""
    value: float


class Spread(Frozen):
    """How far one metric differs between the slices where it is defined."""

    metric: Metric
    lowest: Extreme
    highest: Extreme
    difference_interval: Interval | None
    ratio_interval: Interval | None
    beyond_chance: bool
    """Whether any slice differs from the rest beyond chance."""

    @property
    def difference(self) -> float:
        return self.highest.value - self.lowest.value

    @property
    def ratio(self) -> float | None:
        """The lowest over the highest. None where a value is negative, or all are 0."""
        return self.lowest.value / self.highest.value if self.lowest.value >= 0 < self.highest.value else None

    @classmethod
    def from_json(cls, metric: Metric, entry: JsonObject) -> Spread:
        def extreme(key: str) -> Extreme:
            return Extreme(required(entry[key], str), number(entry[f"{key}_value"]))

        def bounds(key: str) -> Interval | None:
            ends = optional(entry[f"{key}_interval"], list)
            return None if ends is None else (number(ends[0]), number(ends[1]))

        extremes = extreme("lowest"), extreme("highest")
        return cls(metric, *extremes, bounds("difference"), bounds("ratio"), bool(entry["beyond_chance"]))

    def to_json(self) -> dict[str, Any]:
        return {
            "difference": self.difference,
            "difference_interval": self.difference_interval,
            "ratio": self.ratio,
            "ratio_interval": self.ratio_interval,
            "lowest": self.lowest.name,
            "lowest_value": self.lowest.value,
            "highest": self.highest.name,
            "highest_value": self.highest.value,
            "beyond_chance": self.beyond_chance,
        }


class SliceTable(Frozen):
    column: str
    rows: Sequence[SliceRow]
    folds: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """By metric, the mean and the standard deviation, where the slices are the folds of a cross-validation."""
    spread: Mapping[str, Spread] = field(default_factory=dict)
    """For each metric that two or more slices have a value of."""
    by_class: TrendTable | None = None
    """Each class's recall in each slice."""
    shown: Sequence[str] = ()
    """The ids of the few metrics that the text report shows, so that a saved one shows the same."""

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
        spread = {metric.id: Spread.from_json(metric, each) for metric, each in known_metrics(entry.get("spread", {}))}
        by_class = TrendTable.from_json(required(entry["by_class"], dict)) if entry.get("by_class") else None
        shown = [required(name, str) for name in required(entry.get("shown", []), list)]
        rows = list(map(SliceRow.from_json, objects(entry["values"])))
        return cls(required(entry["column"], str), rows, folds, spread, by_class, shown)

    def to_json(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"column": self.column, "values": [row.to_json() for row in self.rows]}
        if self.folds:
            entry["folds"] = {name: {"mean": mean, "sd": sd} for name, (mean, sd) in self.folds.items()}
        entry["spread"] = {name: each.to_json() for name, each in self.spread.items()}
        if self.shown:
            entry["shown"] = list(self.shown)
        if self.by_class:
            entry["by_class"] = self.by_class.to_json()
        return entry
