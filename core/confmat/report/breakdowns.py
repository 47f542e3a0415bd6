"""Slices, models and comparisons as the JSON report holds them, so that a saved report can show them again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from confmat.analysis.reported import Reported
from confmat.errors import InputError
from confmat.metrics import Evidence, Metric, always_reported
from confmat.report.content import Report
from confmat.text import plain_count, visible

if TYPE_CHECKING:
    from confmat.analysis.comparison import Comparison
    from confmat.analysis.slices import Slices


def breakdowns(report: Report, only: Sequence[Metric] = ()) -> dict[str, Any]:
    """With `only`, the other metrics of each slice and model are left out, which saves working out their intervals."""
    models = [
        {"name": each.name, **_summary(each.results.evidence, only, each.results.saved_metrics)}
        for each in report.contenders
    ]
    own = {
        "slices": report.slices and slices_entry(report.slices, only),
        "models": models,
        "comparisons": [_comparison(each) for each in report.comparisons],
    }
    saved = report.results.saved.document if report.results.saved else {}
    return {key: entry for key, value in own.items() if (entry := value or saved.get(key))}


@contextmanager
def doubting_what_was_saved(report: Report) -> Iterator[None]:
    """Around code that reads `breakdowns`: a saved report's may have any shape."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        if report.results.saved is None:
            raise
        name = visible(report.results.name)
        raise InputError(f"{name}: Its slices or comparisons are damaged. Save the report again.") from None


def _summary(evidence: Evidence, only: Sequence[Metric], saved: dict[str, Reported]) -> dict[str, Any]:
    metrics = {metric.id: Reported.of(metric, evidence) for metric in only or always_reported(evidence)} | saved
    return {"n": plain_count(evidence.matrix.n), "metrics": {name: each.entry() for name, each in metrics.items()}}


def slices_entry(slices: Slices, only: Sequence[Metric] = ()) -> dict[str, Any]:
    metrics = only or always_reported(slices.whole)
    entries = []
    for part in slices.slices:
        summary = _summary(part.evidence, metrics, {})
        for metric in metrics:
            summary["metrics"][metric.id]["gap"] = part.gap(metric, slices.whole)
        entries.append({"value": part.name, "where": part.condition, **summary})
    spreads = {metric.id: slices.spread(metric) for metric in metrics} if slices.are_folds else {}
    folds = {name: {"mean": spread[0], "sd": spread[1]} for name, spread in spreads.items() if spread}
    return {"column": slices.column, "values": entries} | ({"folds": folds} if folds else {})


def _comparison(comparison: Comparison) -> dict[str, Any]:
    pairing, matrix = comparison.pairing, comparison.matrices[0]
    return {
        "first": comparison.first.name,
        "second": comparison.second.name,
        "paired_by": pairing and pairing.by,
        "fixed": pairing and plain_count(pairing.counts.fixed),
        "broken": pairing and plain_count(pairing.counts.broken),
        "mcnemar_p": comparison.p_value,
        "changes": {
            each.metric.id: {"first": each.first, "second": each.second, "change": each.change}
            | dict(zip(("low", "high"), each.interval or (), strict=False))
            for each in comparison.changes
        },
        "differences": [
            {"actual": matrix.labels[row], "predicted": matrix.column_label(column), "change": plain_count(change)}
            for (row, column), change in comparison.differences.items()
        ],
        "verdict": comparison.verdict,
    }
