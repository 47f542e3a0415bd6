"""A saved JSON report. This is the only code that reads one, and it must keep reading schema 1."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.metrics.entities import Entities
from confmat.records import SCHEMA
from confmat.records.causes import CauseTable
from confmat.records.entities import entities_from_json
from confmat.records.fields import DAMAGE, JsonObject, interval_of, number, objects, optional, required
from confmat.records.models import ComparisonSummary, ModelRow, Ranking
from confmat.records.provenance import Provenance
from confmat.records.reported import Reported, metrics_from_json
from confmat.records.slices import SliceTable
from confmat.records.thresholds import ThresholdChoice
from confmat.records.trends import TrendTable
from confmat.structs import Frozen
from confmat.text import visible


class SavedCells(Frozen, eq=False):
    """The non-zero cells, as three lists of the same length. No prediction is the empty string."""

    actual: list[str]
    predicted: list[str]
    counts: list[float]

    @classmethod
    def from_json(cls, cells: Sequence[JsonObject]) -> SavedCells:
        actual = [cell["actual"] for cell in cells]
        predicted = [cell["predicted"] or "" for cell in cells]
        counts = [float(cell["count"]) for cell in cells]
        # There may be a million cells, so only the distinct labels are checked.
        for label in {*actual, *predicted}:
            required(label, str)
        if not all(count >= 0 for count in counts):
            raise ValueError("a count is negative")
        return cls(actual, predicted, counts)


class SavedReport(Frozen, eq=False):
    labels: tuple[str, ...]
    multi_label: bool
    skipped: float
    columns: Mapping[str, str]
    """The column that had each role."""
    reasons: Mapping[str, str]
    positive: str | None
    positive_guessed: bool
    binary: tuple[str, ...] | None
    """The two classes of a binary task; empty for any other task, and None where the report does not say."""
    order: tuple[str, ...]
    provenance: Provenance
    metrics: Mapping[str, Reported]
    findings: tuple[Finding, ...] | None
    """None where the report has no such key, as against having found nothing."""
    slices: SliceTable | None
    threshold_choice: ThresholdChoice | None
    models: Sequence[ModelRow]
    ranking: Ranking | None
    by_run: TrendTable | None
    comparisons: Sequence[ComparisonSummary]
    entities: Entities | None
    causes: CauseTable | None
    row_weights: Mapping[tuple[str, str | None], float]
    """By the labels of a cell, how much of its count is worth one independent row. Empty for plain rows."""
    class_intervals: JsonObject
    """Each class's `intervals`, by label. They are kept only where there were clusters, which the cells cannot keep."""

    def class_interval(self, label: str, metric: str) -> tuple[float, float] | None:
        ends = _object(self.class_intervals.get(label)).get(metric)
        return interval_of(dict(zip(("low", "high"), ends, strict=False))) if isinstance(ends, list) else None


def read_saved_report(report: JsonObject) -> tuple[SavedCells, SavedReport]:
    """The counts, and all that the counts cannot give back."""
    if report["schema"] != SCHEMA:
        raise InputError(f"It is a report of another schema than {SCHEMA}, from a newer confmat. Upgrade to open it.")
    try:
        slices = SliceTable.from_json(required(report["slices"], dict)) if report.get("slices") else None
        chosen = report.get("threshold_choice")
        choice = ThresholdChoice.from_json(required(chosen, dict)) if chosen else None
        models = list(map(ModelRow.from_json, objects(report.get("models") or [])))
        comparisons = list(map(ComparisonSummary.from_json, objects(report.get("comparisons") or [])))
        ranking = Ranking.from_json(required(report["ranking"], dict)) if report.get("ranking") else None
        by_run = TrendTable.from_json(required(report["by_run"], dict)) if report.get("by_run") else None
        causes = CauseTable.from_json(report) if "causes" in report else None
    except DAMAGE:
        raise InputError("Its slices, comparisons or causes are damaged. Save the report again.") from None
    try:
        return SavedCells.from_json(report["cells"]), SavedReport(
            labels=tuple(required(label, str) for label in report["labels"]),
            multi_label=bool(report.get("multi_label")),
            skipped=number(report.get("skipped", 0)),
            columns=_texts(report.get("columns")),
            reasons=_texts(_object(report.get("columns")).get("reasons")),
            positive=optional(report.get("positive") or None, str),
            positive_guessed=bool(report.get("positive_guessed")),
            binary=_labels(report["binary"]) if "binary" in report else None,
            order=_labels(report.get("order")),
            provenance=Provenance.from_json(report),
            metrics=metrics_from_json(_object(report.get("metrics"))),
            findings=_findings(report["findings"]) if "findings" in report else None,
            slices=slices,
            threshold_choice=choice,
            models=models,
            ranking=ranking,
            by_run=by_run,
            comparisons=comparisons,
            entities=entities_from_json(report["entities"]) if report.get("entities") else None,
            causes=causes,
            row_weights=_row_weights(report["cells"]),
            class_intervals=_class_intervals(report),
        )
    except DAMAGE:
        raise InputError("It looks like a confmat report, but its labels or cells are damaged.") from None


def _row_weights(cells: Sequence[JsonObject]) -> dict[tuple[str, str | None], float]:
    if not cells or "effective_rows" not in cells[0]:
        return {}
    weights = {
        (cell["actual"], cell["predicted"] or None): number(cell["count"]) / max(number(cell["effective_rows"]), 1e-9)
        for cell in cells
    }
    return {labels: weight for labels, weight in weights.items() if weight > 0}


def _class_intervals(report: JsonObject) -> JsonObject:
    if not _object(report.get("columns")).get("cluster"):
        return {}
    return {label: _object(entry).get("intervals") for label, entry in _object(report.get("classes")).items()}


def _object(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def _texts(value: object) -> dict[str, str]:
    return {key: text for key, text in _object(value).items() if isinstance(text, str)}


def _labels(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()


def _findings(entries: object) -> tuple[Finding, ...]:
    return tuple(Finding(required(each["id"], str), visible(required(each["text"], str))) for each in objects(entries))
