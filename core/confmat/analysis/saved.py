"""What a saved JSON report knows that its counts cannot give back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from confmat.analysis.reported import Reported
from confmat.errors import InputError
from confmat.finding import Finding
from confmat.metrics import find_metric
from confmat.text import visible


@dataclass(frozen=True, eq=False)
class Saved:
    document: Mapping[str, Any]

    @property
    def positive(self) -> str | None:
        return self.document.get("positive") or None

    @cached_property
    def metrics(self) -> dict[str, Reported]:
        """Those that this version knows."""
        entries, found = self.document.get("metrics"), {}
        for name, entry in entries.items() if isinstance(entries, dict) else ():
            try:
                metric = find_metric(name)
            except InputError:
                continue
            if isinstance(entry, dict):
                found[metric.id] = Reported.from_entry(metric, entry)
        return found

    @property
    def findings(self) -> tuple[Finding, ...] | None:
        if "findings" not in self.document:
            return None
        return tuple(Finding(str(each["id"]), visible(str(each["text"]))) for each in self.document["findings"])
