"""The causes of errors, as a report shows and saves them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from confmat.records.fields import JsonObject, number, objects, required
from confmat.structs import Frozen, asdict
from confmat.text import plain_count


class CauseRow(Frozen):
    where: str
    rows: float
    errors: float
    expected_errors: float
    extra_errors: float
    text: str

    @classmethod
    def from_json(cls, entry: JsonObject) -> CauseRow:
        rows, *errors = (number(entry[key]) for key in ("rows", "errors", "expected_errors", "extra_errors"))
        if rows <= 0:
            raise ValueError("a cause has no rows")
        return cls(required(entry["where"], str), rows, errors[0], errors[1], errors[2], required(entry["text"], str))

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"rows": plain_count(self.rows), "errors": plain_count(self.errors)}


class CauseTable(Frozen):
    topic: str
    """What was to be explained, such as "errors"."""
    rows: Sequence[CauseRow]
    searched: Sequence[str]
    left_out: dict[str, str]
    """For each column that was not searched, the reason."""
    notes: Sequence[str]

    @classmethod
    def from_json(cls, report: JsonObject) -> CauseTable:
        search = required(report["search"], dict)
        return cls(
            required(search["topic"], str),
            list(map(CauseRow.from_json, objects(report["causes"]))),
            [required(name, str) for name in required(search["columns"], list)],
            {name: required(reason, str) for name, reason in required(search["left_out"], dict).items()},
            [required(note, str) for note in required(search["notes"], list)],
        )

    def to_json(self) -> dict[str, Any]:
        """The two keys that it adds to a report."""
        search = {"topic": self.topic, "columns": self.searched, "left_out": self.left_out, "notes": self.notes}
        return {"causes": [row.to_json() for row in self.rows], "search": search}
