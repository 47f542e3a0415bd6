"""What a report holds, whatever its format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from confmat.analysis.classes import ClassTable
from confmat.analysis.results import Results
from confmat.metrics import Evidence, Metric, always_reported, available, find_metric
from confmat.records.reported import Reported

if TYPE_CHECKING:
    from confmat.analysis.comparison import Contender
    from confmat.records.causes import CauseTable
    from confmat.records.models import ComparisonSummary, ModelRow
    from confmat.records.slices import SliceTable
    from confmat.report.gates import Check


@dataclass(frozen=True, eq=False)
class Report:
    results: Results
    extra_metrics: tuple[str, ...] = ()
    by: str | None = None
    checks: tuple[Check, ...] = ()
    why: CauseTable | None = None
    """The answer to `confmat why`. The formats that are read in a terminal or pasted then hold nothing else."""

    @cached_property
    def metrics(self) -> dict[str, Reported]:
        """By id: those of a saved report, the usual ones, and those asked for."""
        asked = [find_metric(name) for name in self.extra_metrics if name.lower() != "all"]
        evidence = self.results.evidence
        everything = available(evidence) if len(asked) < len(self.extra_metrics) else []
        saved = self.results.saved.metrics if self.results.saved else self.results.saved_metrics
        names = (*saved, *(metric.id for metric in (*always_reported(evidence), *asked, *everything)))
        return {name: self.results.reported(name) for name in dict.fromkeys(names)}

    @cached_property
    def classes(self) -> ClassTable:
        return ClassTable.of(self.results.counts_evidence)

    def causes(self, search: bool = False) -> CauseTable | None:
        """The causes that were asked for or saved or else, with `search`, those of all errors. None without rows."""
        results = self.results
        known = self.why or (results.saved.causes if results.saved else None)
        if known or not search or results.dataset.rows is None or results.edit is not None:
            return known
        from confmat.analysis.causes.find import find_causes
        from confmat.report.causes import cause_table

        return cause_table(find_causes(results))

    def slices(self, metrics: Sequence[Metric] = ()) -> SliceTable | None:
        """These metrics for each slice, or else all the usual ones with their intervals. None without slices."""
        results = self.results
        if self.by is None or results.edit is not None:
            return results.saved.slices if results.saved else None
        from confmat.analysis.slices import slice_by

        slices = slice_by(results, self.by)
        return slices.table(metrics or always_reported(slices.whole), all_intervals=not metrics)

    def models(self, metrics: Sequence[Metric] = ()) -> Sequence[ModelRow]:
        """These metrics for each model, or else all the usual ones. Empty where there is only one model."""
        if not self._contenders and self.results.saved:
            return self.results.saved.models
        return [each.row(metrics) for each in self._contenders]

    @cached_property
    def comparisons(self) -> Sequence[ComparisonSummary]:
        """The first model against each other one."""
        if not self._contenders:
            return self.results.saved.comparisons if self.results.saved else ()
        from confmat.analysis.comparison import Comparison

        first, *others = self._contenders
        return [Comparison(first, other).summary() for other in others]

    @cached_property
    def _contenders(self) -> list[Contender]:
        """The models to compare; empty where there is only one."""
        results = self.results
        several = any(finding.id in ("several-models", "several-runs") for finding in results.findings)
        if results.edit is not None or not (results.rivals or several):
            return []
        from confmat.analysis.comparison import contenders

        found = contenders(results)
        return found if len(found) > 1 else []


def key_metrics(evidence: Evidence) -> list[Metric]:
    """The few metrics that stand in a table of slices or of models."""
    if evidence.label_sets is not None:
        names = ["accuracy", "micro_f1", "macro_f1"]
    elif evidence.entities is not None:
        names = ["entity_f1", "entity_precision", "entity_recall", "accuracy"]
    elif evidence.positive is not None:
        names = ["accuracy", "precision", "recall", "f1", "mcc"]
    else:
        names = ["accuracy", "balanced_accuracy", "macro_f1", "mcc"]
    return [find_metric(name) for name in names]
