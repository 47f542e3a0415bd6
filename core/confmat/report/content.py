"""What a report holds, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from confmat.analysis.classes import ClassTable
from confmat.evaluation import Evaluation
from confmat.metrics import Evidence, Measurement, Metric, always_reported, available, find_metric, interval, measure
from confmat.text import counted, quoted, visible

if TYPE_CHECKING:
    from confmat.analysis.comparison import Comparison, Contender
    from confmat.analysis.slices import Slices


@dataclass(frozen=True)
class Reported:
    measurement: Measurement
    interval: tuple[float, float] | None

    @classmethod
    def of(cls, metric: Metric, evidence: Evidence) -> Reported:
        measurement = measure(metric, evidence)
        return cls(measurement, None if measurement.value is None else interval(metric, evidence))


@dataclass(frozen=True, eq=False)
class Report:
    evaluation: Evaluation
    extra_metrics: tuple[str, ...] = ()
    by: str | None = None

    @cached_property
    def metrics(self) -> dict[str, Reported]:
        asked = [find_metric(name) for name in self.extra_metrics if name.lower() != "all"]
        evidence = self.evaluation.evidence
        everything = available(evidence) if len(asked) < len(self.extra_metrics) else []
        return {
            metric.id: Reported.of(metric, evidence) for metric in (*always_reported(evidence), *asked, *everything)
        }

    @cached_property
    def classes(self) -> ClassTable:
        return ClassTable.of(self.evaluation.counts_evidence)

    @cached_property
    def slices(self) -> Slices | None:
        if self.by is None:
            return None
        from confmat.analysis.slices import slice_by

        return slice_by(self.evaluation, self.by)

    @cached_property
    def contenders(self) -> list[Contender]:
        """The models to compare; empty where there is only one."""
        rows = self.evaluation.dataset.rows
        stacked = rows is not None and rows.runs is not None and not self.evaluation.picks_a_run
        if not (self.evaluation.rivals or stacked or (rows and len(rows.reading.roles.models) > 1)):
            return []
        from confmat.analysis.comparison import contenders

        found = contenders(self.evaluation)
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


def description(evaluation: Evaluation) -> list[str]:
    """Short phrases that say what was counted, and how. Every header shows them."""
    view, columns = evaluation.view, evaluation.dataset.columns
    phrases = ["EDITED"] if view.edit else []
    phrases.append(counted(evaluation.n, "row"))
    if evaluation.condition:
        phrases.append(f"where {visible(evaluation.condition)}")
    if view.threshold:
        phrases.append(
            f"threshold {view.threshold.value:.10g}"
            + (f" on {quoted(view.threshold.owner)}" if view.is_one_against_rest else "")
        )
    if view.groups:
        phrases.append("classes merged")
    shown = {role: name for role, name in columns.items() if name and not (role == "score" and ", " in name)}
    phrases += [f"{role}: {visible(name)}" for role, name in shown.items()]
    if columns.get("score") and "score" not in shown:
        phrases.append("scores: by class")
    return phrases
