"""Several models, and what changed between two of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from confmat.metrics import Metric, find_metric
from confmat.records.fields import (
    JsonObject,
    finite,
    interval_keys,
    interval_of,
    number,
    objects,
    optional,
    required,
    without_none,
)
from confmat.records.reported import Reported, known_metrics, metrics_from_json
from confmat.structs import Frozen, field
from confmat.text import plain_count


class ModelRow(Frozen):
    name: str
    n: float
    metrics: Mapping[str, Reported]
    threshold: float | None = None
    """None where the model's own decisions are counted."""
    rank: int | None = None
    """From 1. None if it has no value to rank by."""
    tied_with_best: bool | None = None
    """True for the best too. None where there is no test."""
    collapsed: Sequence[str] = ()
    """The classes that it has lost, and that another model or an earlier step had."""
    folds: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """By metric, the mean and the standard deviation over its folds."""

    @property
    def standing(self) -> str:
        """The word for it in a leaderboard: "best", "tied" or none."""
        if self.rank == 1:
            return "best"
        return "tied" if self.tied_with_best else ""

    @classmethod
    def from_json(cls, entry: JsonObject) -> ModelRow:
        folds = known_metrics(entry.get("folds", {}))
        return cls(
            name=required(entry["name"], str),
            n=number(entry["n"]),
            metrics=metrics_from_json(entry["metrics"]),
            threshold=finite(entry.get("threshold")),
            rank=optional(entry.get("rank"), int),
            tied_with_best=optional(entry.get("tied_with_best"), bool),
            collapsed=tuple(required(label, str) for label in required(entry.get("collapsed", []), list)),
            folds={metric.id: (number(each["mean"]), number(each["sd"])) for metric, each in folds},
        )

    def to_json(self) -> dict[str, Any]:
        always = {"name": self.name, "n": plain_count(self.n), "rank": self.rank, "tied_with_best": self.tied_with_best}
        folds = {name: {"mean": mean, "sd": sd} for name, (mean, sd) in self.folds.items()}
        sometimes = {"threshold": self.threshold, "collapsed": list(self.collapsed) or None, "folds": folds or None}
        return (
            always
            | without_none(sometimes)
            | {"metrics": {name: each.to_json() for name, each in self.metrics.items()}}
        )


class Ranking(Frozen):
    metric: Metric
    kind: str
    """What the runs are: "model", "step" or "split"."""
    verdict: str
    folds: str | None = None
    """The column of the models' folds."""

    @property
    def ordered(self) -> bool:
        return self.kind == "step"

    @property
    def is_shown_by_rank(self) -> bool:
        """False for steps and splits, which have an order of their own."""
        return self.kind == "model"

    @classmethod
    def from_json(cls, entry: JsonObject) -> Ranking:
        metric, verdict = find_metric(required(entry["metric"], str)), required(entry["verdict"], str)
        return cls(metric, required(entry["kind"], str), verdict, optional(entry.get("folds"), str))

    def to_json(self) -> dict[str, Any]:
        entry = {"metric": self.metric.id, "kind": self.kind, "verdict": self.verdict, "folds": self.folds}
        return without_none(entry)


class Change(Frozen):
    """One metric's value for the first model and for the second."""

    metric: Metric
    first: float | None
    second: float | None
    interval: tuple[float, float] | None
    """The 95% interval of `change`."""
    beyond_chance: bool = False
    """Whether the change stands, after allowing for all the others that were looked at."""

    @property
    def change(self) -> float | None:
        return None if self.first is None or self.second is None else self.second - self.first

    @property
    def is_better(self) -> bool:
        """True if the second model has the better value."""
        return bool(self.change) and ((self.change or 0) > 0) == (self.metric.higher_is_better is not False)

    @classmethod
    def from_json(cls, metric: Metric, entry: JsonObject) -> Change:
        first, second = finite(entry["first"]), finite(entry["second"])
        return cls(metric, first, second, interval_of(entry), bool(entry.get("beyond_chance")))

    def to_json(self) -> dict[str, Any]:
        return _change_keys(self)


class ClassChange(NamedTuple):
    """One class's recall under the first model and under the second."""

    label: str
    first: float
    second: float
    interval: tuple[float, float] | None
    beyond_chance: bool = False

    @property
    def change(self) -> float:
        return self.second - self.first

    @property
    def is_better(self) -> bool:
        return self.second > self.first

    @classmethod
    def from_json(cls, entry: JsonObject) -> ClassChange:
        label, first, second = required(entry["label"], str), number(entry["first"]), number(entry["second"])
        return cls(label, first, second, interval_of(entry), bool(entry.get("beyond_chance")))

    def to_json(self) -> dict[str, Any]:
        return {"label": self.label, **_change_keys(self)}


def _change_keys(each: Change | ClassChange) -> dict[str, Any]:
    keys = {"first": each.first, "second": each.second, "change": each.change, **interval_keys(each.interval)}
    return keys | {"beyond_chance": True} if each.beyond_chance else keys


def notable_classes(classes: Sequence[ClassChange], most: int) -> list[ClassChange]:
    """Up to `most` of the classes that changed, in their own order: those beyond chance, then the largest drops."""
    changed = [each for each in classes if each.change]
    kept = {each.label for each in sorted(changed, key=lambda each: not each.beyond_chance)[:most]}
    return [each for each in changed if each.label in kept]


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


class ComparisonSummary(Frozen):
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
    classes: Sequence[ClassChange] = ()
    """The largest drop first."""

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
            classes=list(map(ClassChange.from_json, objects(entry.get("classes", [])))),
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
            "classes": [each.to_json() for each in self.classes],
            "differences": [cell.to_json() for cell in self.differences],
            "verdict": self.verdict,
        }
