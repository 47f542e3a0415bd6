"""How the counts on show differ from the input's own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from confmat.records.fields import JsonObject, finite, without_none
from confmat.structs import Frozen, asdict, replace


class Provenance(Frozen):
    """Each field is a key of the JSON report, and None where it does not apply."""

    edited: str | None = None
    """Completes "These counts were …"."""
    where: str | None = None
    threshold: float | None = None
    threshold_class: str | None = None
    """Whose score the threshold is on, where several classes have one."""
    merged: Mapping[str, str] | None = None
    run: str | None = None
    """The run on show, where the input holds several; "all" if they are pooled."""

    def over(self, earlier: Provenance) -> Provenance:
        """These changes together with those that a saved report already carried."""
        return replace(earlier, **self.to_json())

    @classmethod
    def from_json(cls, report: JsonObject) -> Provenance:
        def text(key: str) -> str | None:
            return None if report.get(key) is None else str(report[key])

        merged = report.get("merged")
        groups = {label: str(group) for label, group in merged.items()} if isinstance(merged, dict) else None
        threshold = finite(report.get("threshold"))
        return cls(text("edited"), text("where"), threshold, text("threshold_class"), groups, text("run"))

    def to_json(self) -> dict[str, Any]:
        return without_none(asdict(self))
