"""Several models, and what changed between two of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from confmat.metrics import Metric
from confmat.records.fields import JsonObject, finite, interval_keys, interval_of, number, objects, optional, required
from confmat.records.reported import Reported, known_metrics, metrics_from_json
from confmat.text import plain_count


@dataclass(frozen=True)
class ModelRow:
    name: str
    n: float
    metrics: Mapping[str, Reported]

    @classmethod
    def from_json(cls, entry: JsonObject) -> ModelRow:
        return cls(required(entry["name"], str), number(entry["n"]), metrics_from_json(entry["metrics"]))

    def to_json(self) -> dict[str, Any]:
        metrics = {name: each.to_json() for name, each in self.metrics.items()}
        return {"name": self.name, "n": plain_count(self.n), "metrics": metrics}


@dataclass(frozen=True)
class Change:
    """One metric's value for the first model and for the second."""

    metric: Metric
    first: float | None
    second: float | None
    interval: tuple[float, float] | None
    """The 95% interval of `change`."""

    @property
    def change(self) -> float | None:
        return None if self.first is None or self.second is None else self.second - self.first

    @classmethod
    def from_json(cls, metric: Metric, entry: JsonObject) -> Change:
        return cls(metric, finite(entry["first"]), finite(entry["second"]), interval_of(entry))

    def to_json(self) -> dict[str, Any]:
        return {"first": self.first, "second": self.second, "change": self.change, **interval_keys(self.interval)}


class CellChange(NamedTuple):
    actual: str
    predicted: str | None
    """None where the rows have no prediction."""
    change: float

    @classmethod
    def from_json(cls, entry: JsonObject) -> CellChange:
        return cls(required(entry["actual"], str), optional(entry["predicted"], str), number(entry["change"]))

    def to_json(self) -> dict[str, Any]:
        return {"actual": self.actual, "predicted": self.predicted, "change": plain_count(self.change)}


@dataclass(frozen=True)
class ComparisonSummary:
    first: str
    second: str
    paired_by: str | None
    """None where the rows cannot be paired, and then so are `fixed`, `broken` and `mcnemar_p`."""
    fixed: float | None
    broken: float | None
    mcnemar_p: float | None
    changes: Sequence[Change]
    differences: Sequence[CellChange]
    verdict: str

    @classmethod
    def from_json(cls, entry: JsonObject) -> ComparisonSummary:
        return cls(
            first=required(entry["first"], str),
            second=required(entry["second"], str),
            paired_by=optional(entry.get("paired_by"), str),
            fixed=finite(entry["fixed"]),
            broken=finite(entry["broken"]),
            mcnemar_p=finite(entry["mcnemar_p"]),
            changes=[Change.from_json(metric, each) for metric, each in known_metrics(entry["changes"])],
            differences=list(map(CellChange.from_json, objects(entry["differences"]))),
            verdict=required(entry["verdict"], str),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "first": self.first,
            "second": self.second,
            "paired_by": self.paired_by,
            "fixed": None if self.fixed is None else plain_count(self.fixed),
            "broken": None if self.broken is None else plain_count(self.broken),
            "mcnemar_p": self.mcnemar_p,
            "changes": {each.metric.id: each.to_json() for each in self.changes},
            "differences": [cell.to_json() for cell in self.differences],
            "verdict": self.verdict,
        }
