"""A threshold that was chosen for a goal, with what it achieves on these rows and on rows held out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from confmat.records.fields import JsonObject, finite, number, objects, required
from confmat.structs import Frozen, asdict


class Achieved(Frozen):
    id: str
    """A metric's id, or "alerts", "cost", "coverage" or "kept_accuracy"."""
    name: str
    is_total: bool
    """True for a count or a cost over all the rows."""
    value: float | None
    cross_validated: float | None
    """The value when each fold is decided by a threshold that was chosen on the other folds."""


class ThresholdChoice(Frozen):
    goal: str
    """Such as "the best recall with precision ≥ 0.8"."""
    threshold: float
    values: Sequence[Achieved]
    """What was sought, then what was limited, and then the usual rates."""
    missed_limits: Sequence[str] = ()
    """The limits that the cross-validated values do not meet."""

    @property
    def is_cross_validated(self) -> bool:
        return any(each.cross_validated is not None for each in self.values)

    @classmethod
    def from_json(cls, entry: JsonObject) -> ThresholdChoice:
        values = [
            Achieved(
                required(each["id"], str),
                required(each["name"], str),
                bool(each["is_total"]),
                finite(each["value"]),
                finite(each["cross_validated"]),
            )
            for each in objects(entry["values"])
        ]
        missed = [required(each, str) for each in required(entry["missed_limits"], list)]
        return cls(required(entry["goal"], str), number(entry["threshold"]), values, missed)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"values": [asdict(each) for each in self.values]}
