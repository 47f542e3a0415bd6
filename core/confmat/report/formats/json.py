"""The JSON report. Later versions may add keys, and must keep opening this schema."""

import json
import math
from collections.abc import Iterable
from typing import Any

from confmat.analysis.provenance import positive_is_a_guess, provenance_of
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Design
from confmat.records import SCHEMA
from confmat.records.entities import entity_entries
from confmat.records.fields import finite
from confmat.report.content import Report
from confmat.report.requirements import Check
from confmat.text import plain_count


def render(report: Report) -> str:
    """A key on each line, and a line for each cell, class or metric, so that two reports diff well."""
    parts = {key: _block(value) for key, value in document(report).items()}
    results = report.results
    # Of a matrix for each label, there are only the counts under "classes".
    parts["cells"] = (
        _cells(results.whole_matrix, results.counts_evidence.design) if results.counts_evidence.has_cells else "[]"
    )
    return "{\n" + ",\n".join(f"  {json.dumps(key)}: {text}" for key, text in parts.items()) + "\n}\n"


def document(report: Report) -> dict[str, Any]:
    """All but the cells, which may be a million and are written straight from the matrix."""
    results = report.results
    matrix, entities = results.matrix, results.counts_evidence.entities
    always = {
        "schema": SCHEMA,
        "columns": {
            **{
                role: results.dataset.columns.get(role)
                for role in ("actual", "predicted", "score", "weight", "cluster")
            },
            "reasons": dict(results.dataset.reasons),
        },
        "n": plain_count(results.n),
        "skipped": plain_count(results.selection.skipped),
        "labels": list(results.labels),
        "positive": results.positive,
        "binary": None if results.is_multi_label else matrix.pair,
        "cells": None,
        "metrics": {name: each.to_json() for name, each in report.metrics.items()},
        "classes": _classes(report),
        "findings": [{"id": finding.id, "text": finding.text} for finding in report.findings],
    }
    optional = {
        "positive_guessed": positive_is_a_guess(results),
        "multi_label": results.is_multi_label,
        "entities": entities and entity_entries(entities),
        "order": matrix.ordered,
        "requirements": [_requirement(check) for check in report.checks],
    }
    present = {key: value for key, value in optional.items() if value}
    return always | present | provenance_of(results).to_json() | _breakdowns(report)


def _requirement(check: Check) -> dict[str, Any]:
    entry = {"test": check.gate.text, **_outcome(check)}
    if check.parts:
        entry["each"] = [{"name": part.name, **_outcome(part), "rows": finite(part.rows)} for part in check.parts]
    return entry | {"note": " ".join(check.notes)} if check.notes else entry


def _outcome(check: Check) -> dict[str, Any]:
    """JSON has no infinity, so an unbounded value or limit is null."""
    return {"passed": check.passed, "value": finite(check.value), "limit": finite(check.limit)}


def _breakdowns(report: Report) -> dict[str, Any]:
    slices = report.slices()
    parts = {
        "threshold_choice": report.threshold_choice and report.threshold_choice.to_json(),
        "slices": slices.to_json() if slices else None,
        "models": [row.to_json() for row in report.models()],
        "ranking": report.ranking and report.ranking.to_json(),
        "by_run": report.by_run and report.by_run.to_json(),
        "comparisons": [each.to_json() for each in report.comparisons],
        "against_baseline": report.against_baseline and report.against_baseline.to_json(),
    }
    causes = report.causes()
    return {key: value for key, value in parts.items() if value} | (causes.to_json() if causes else {})


def _classes(report: Report) -> dict[str, Any]:
    entries = class_entries(report)
    for entry in entries.values():
        entry["intervals"] = {}
    for name, (lows, highs) in report.results.class_intervals.items():
        for entry, low, high in zip(entries.values(), lows.tolist(), highs.tolist(), strict=True):
            entry["intervals"][name] = None if math.isnan(low) else [low, high]
    return entries


def class_entries(report: Report) -> dict[str, Any]:
    """By label, the class's numbers under their JSON keys."""
    table = report.classes
    columns: dict[str, list[Any]] = {"support": [plain_count(count) for count in table.support.tolist()]}
    for name in ("precision", "recall", "f1"):
        columns[name] = [finite(value) for value in getattr(table, name).tolist()]
    for name in ("tp", "fn", "fp", "tn") if report.results.is_multi_label else ():
        columns[name] = [plain_count(count) for count in getattr(table.outcomes, name).tolist()]
    return {
        label: dict(zip(columns, row, strict=True)) for label, *row in zip(table.labels, *columns.values(), strict=True)
    }


def _cells(matrix: ConfusionMatrix, design: Design | None) -> str:
    # Each label is encoded once: with a thousand classes, the cells are most of the work.
    names = [json.dumps(label) for label in (*matrix.labels, None)]
    starts, middles = (
        [f'    {{"actual": {name}, "predicted": ' for name in names],
        [f'{name}, "count": ' for name in names],
    )
    counts: Iterable[object] = (
        matrix.counts.astype(int).tolist() if matrix.whole else map(plain_count, matrix.counts.tolist())
    )
    if design is not None:
        effective = design.cautious_rows().tolist()
        counts = [f'{count}, "effective_rows": {rows:.12g}' for count, rows in zip(counts, effective, strict=True)]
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
