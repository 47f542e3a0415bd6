"""What a report holds, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from confmat.analysis.classes import ClassTable
from confmat.analysis.reported import Reported, finite
from confmat.analysis.results import Results
from confmat.metrics import Evidence, Metric, always_reported, available, find_metric
from confmat.text import counted, quoted, visible

if TYPE_CHECKING:
    from confmat.analysis.comparison import Comparison, Contender
    from confmat.analysis.slices import Slices
    from confmat.report.gates import Check


@dataclass(frozen=True, eq=False)
class Report:
    results: Results
    extra_metrics: tuple[str, ...] = ()
    by: str | None = None
    checks: tuple[Check, ...] = ()

    @cached_property
    def metrics(self) -> dict[str, Reported]:
        asked = [find_metric(name) for name in self.extra_metrics if name.lower() != "all"]
        evidence = self.results.evidence
        everything = available(evidence) if len(asked) < len(self.extra_metrics) else []
        saved = self.results.saved.metrics if self.results.saved else self.results.saved_metrics
        names = (*saved, *(metric.id for metric in (*always_reported(evidence), *asked, *everything)))
        return {name: self.results.reported(name) for name in dict.fromkeys(names)}

    @cached_property
    def classes(self) -> ClassTable:
        return ClassTable.of(self.results.counts_evidence)

    @cached_property
    def slices(self) -> Slices | None:
        if self.by is None or self.results.view.edit is not None:
            return None
        from confmat.analysis.slices import slice_by

        return slice_by(self.results, self.by)

    @cached_property
    def contenders(self) -> list[Contender]:
        """The models to compare; empty where there is only one."""
        results = self.results
        several = any(finding.id in ("several-models", "several-runs") for finding in results.findings)
        if results.view.edit is not None or not (results.rivals or several):
            return []
        from confmat.analysis.comparison import contenders

        found = contenders(self.results)
        return found if len(found) > 1 else []

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """The first model against each other one."""
        if not self.contenders:
            return []
        from confmat.analysis.comparison import Comparison

        return [Comparison(self.contenders[0], other) for other in self.contenders[1:]]


def key_metrics(evidence: Evidence) -> list[Metric]:
    """The few metrics that stand in a table of slices or of models."""
    names = (
        "accuracy precision recall f1 mcc"
        if evidence.positive is not None
        else "accuracy balanced_accuracy macro_f1 mcc"
    )
    return [find_metric(name) for name in ("accuracy micro_f1 macro_f1" if evidence.label_sets else names).split()]


def provenance(results: Results) -> dict[str, Any]:
    """How the counts differ from the file's own, under the JSON report's keys. A saved report's marks stay on it."""
    view, stored = results.view, results.dataset.stored or {}
    several = view.threshold is not None and len(results.selection.score_owners) > 1
    own = {
        "edited": view.edit and view.edit.how,
        "where": results.condition,
        "threshold": finite(results.threshold),
        "threshold_class": view.threshold.owner if view.threshold and several else None,
        "merged": dict(view.groups) or None,
    }
    marks = {key: stored.get(key) if value is None else value for key, value in own.items()}
    return {key: value for key, value in marks.items() if value is not None}


def description(results: Results) -> list[str]:
    """Short phrases that say what was counted, and how. Every header shows them."""
    marks, columns = provenance(results), dict(results.dataset.columns)
    weight = columns.pop("weight", None)
    phrases = ["EDITED"] if "edited" in marks else []
    phrases.append(counted(results.n, "row") + (f", weighted by {visible(weight)}" if weight else ""))
    if "where" in marks:
        phrases.append(f"where {visible(str(marks['where']))}")
    if (threshold := finite(marks.get("threshold"))) is not None:
        owner = f" on {quoted(str(marks['threshold_class']))}" if "threshold_class" in marks else ""
        phrases.append(f"threshold {threshold:.10g}{owner}")
    if "merged" in marks:
        phrases.append("classes merged")
    for role, name in columns.items():
        if name:
            phrases.append("scores: by class" if role == "score" and ", " in name else f"{role}: {visible(name)}")
    return phrases
