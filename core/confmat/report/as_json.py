"""The JSON report. Later versions may add keys, and must keep opening this schema."""

from __future__ import annotations

import json
import math
from typing import TYPE_CHECKING, Any

from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, always_reported
from confmat.reading.formats.stored_report import SCHEMA
from confmat.report.content import Report, Reported
from confmat.text import plain_count

if TYPE_CHECKING:
    from confmat.analysis.comparison import Comparison
    from confmat.analysis.slices import Slices


def render(report: Report) -> str:
    """A key on each line, and a line for each cell, class or metric, so that two reports diff well."""
    evaluation = report.evaluation
    parts = {key: _block(value) for key, value in _document(report).items()}
    parts["cells"] = _cells(evaluation.whole_matrix)
    return "{\n" + ",\n".join(f'  "{key}": {text}' for key, text in parts.items()) + "\n}\n"


def _document(report: Report) -> dict[str, Any]:
    evaluation = report.evaluation
    matrix, view = evaluation.matrix, evaluation.view
    document = {
        "schema": SCHEMA,
        "columns": {role: evaluation.dataset.columns.get(role) for role in ("actual", "predicted", "score", "weight")},
        "n": plain_count(evaluation.n),
        "skipped": plain_count(evaluation.selection.skipped),
        "labels": list(evaluation.labels),
        "positive": evaluation.positive,
        "binary": None if evaluation.is_multi_label else matrix.pair,
        "cells": None,
        "metrics": _stored_metrics(report) | {name: _metric(each) for name, each in report.metrics.items()},
        "classes": _classes(report),
        "findings": [{"id": finding.id, "text": finding.text} for finding in evaluation.findings],
    }
    extras = {
        "multi_label": evaluation.is_multi_label or None,
        "order": matrix.ordered or None,
        "edited": view.edit and view.edit.how,
        "where": evaluation.condition,
        "threshold": evaluation.threshold if math.isfinite(evaluation.threshold or 0) else None,
        "merged": dict(view.groups) or None,
        "slices": report.slices and _slices(report.slices),
        "models": [{"name": each.name, **_summary(each.evaluation.evidence)} for each in report.contenders] or None,
        "comparisons": [_comparison(each) for each in report.comparisons] or None,
    }
    kept = {key: value for key, value in _unchanged_report(report).items() if key not in document}
    return document | kept | {key: value for key, value in extras.items() if value is not None}


def _unchanged_report(report: Report) -> dict[str, Any]:
    """The saved report that was opened, while it is seen as it was saved."""
    evaluation = report.evaluation
    stored = evaluation.dataset.stored or {}
    same = evaluation.whole_matrix == evaluation.dataset.matrix and evaluation.positive == stored.get("positive")
    return dict(stored) if same else {}


def _stored_metrics(report: Report) -> dict[str, Any]:
    metrics = _unchanged_report(report).get("metrics")
    return metrics if isinstance(metrics, dict) else {}


def _metric(reported: Reported) -> dict[str, Any]:
    measurement = reported.measurement
    entry: dict[str, Any] = {"value": measurement.value}
    if reported.interval is not None:
        entry["low"], entry["high"] = map(_finite, reported.interval)
    return entry | {
        key: text for key, text in (("undefined", measurement.undefined), ("note", measurement.note)) if text
    }


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _classes(report: Report) -> dict[str, Any]:
    table = report.classes
    columns: dict[str, list[Any]] = {"support": [plain_count(count) for count in table.support.tolist()]}
    for name in ("precision", "recall", "f1"):
        columns[name] = [_finite(value) for value in getattr(table, name).tolist()]
    for name in ("tp", "fn", "fp", "tn") if report.evaluation.is_multi_label else ():
        columns[name] = [plain_count(count) for count in getattr(table.outcomes, name).tolist()]
    return {
        label: dict(zip(columns, row, strict=True)) for label, *row in zip(table.labels, *columns.values(), strict=True)
    }


def _summary(evidence: Evidence) -> dict[str, Any]:
    metrics = {metric.id: _metric(Reported.of(metric, evidence)) for metric in always_reported(evidence)}
    return {"n": plain_count(evidence.matrix.n), "metrics": metrics}


def _slices(slices: Slices) -> dict[str, Any]:
    metrics = always_reported(slices.whole)
    entries = []
    for part in slices.slices:
        summary = _summary(part.evidence)
        for metric in metrics:
            summary["metrics"].get(metric.id, {})["gap"] = part.gap(metric, slices.whole)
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


def _cells(matrix: ConfusionMatrix) -> str:
    # Each label is encoded once: with a thousand classes, the cells are most of the work.
    names = [json.dumps(label) for label in (*matrix.labels, None)]
    starts, middles = (
        [f'    {{"actual": {name}, "predicted": ' for name in names],
        [f'{name}, "count": ' for name in names],
    )
    counts = matrix.counts.astype(int).tolist() if matrix.whole else map(plain_count, matrix.counts.tolist())
    cells = zip(matrix.rows.tolist(), matrix.columns.tolist(), counts, strict=True)
    return "[\n" + ",\n".join([f"{starts[row]}{middles[column]}{count}}}" for row, column, count in cells]) + "\n  ]"


def _block(value: Any) -> str:
    if isinstance(value, dict) and any(isinstance(entry, dict | list) for entry in value.values()):
        return (
            "{\n" + ",\n".join(f"    {json.dumps(key)}: {json.dumps(entry)}" for key, entry in value.items()) + "\n  }"
        )
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(f"    {json.dumps(entry)}" for entry in value) + "\n  ]"
    return json.dumps(value)
