"""Slices, models and comparisons as tables, whether just worked out or read from a saved report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from confmat.analysis.results import Results
from confmat.metrics import Metric
from confmat.records.reported import Reported
from confmat.report.content import Report, key_metrics
from confmat.report.grid import label_name
from confmat.report.section import AXES, MOST_CLASSES_IN_A_GRID, MOST_ROWS, Section, interval_text
from confmat.text import format_change, format_count, format_count_change, format_value, quoted, visible

if TYPE_CHECKING:
    from confmat.records.models import CellChange, ComparisonSummary, ModelRow
    from confmat.records.slices import SliceTable


def breakdown_sections(report: Report) -> Iterator[Section]:
    results = report.results
    metrics = key_metrics(results.counts_evidence)
    if slices := report.slices(metrics):
        yield _slices(slices, metrics, results)
    if models := report.models(metrics):
        yield _models(models, metrics)
    for comparison in report.comparisons[:MOST_ROWS]:
        yield _changes(comparison)
        yield from _differences(comparison.differences, results.matrix.labels)


def _values(reported: Mapping[str, Reported], metrics: Sequence[Metric]) -> list[str]:
    """Blank for a metric that a saved report lacks."""
    return [format_value(reported[metric.id].value) if metric.id in reported else "" for metric in metrics]


def _signed(change: float | None) -> str:
    return "" if change is None else format_change(change)


def _slices(slices: SliceTable, metrics: Sequence[Metric], results: Results) -> Section:
    from confmat.analysis.slices import row_of_all

    lead, *others = metrics
    rows = [
        [
            visible(row.name),
            format_count(row.n),
            *_values(row.metrics, [lead]),
            interval_text(row.metrics[lead.id].interval) if lead.id in row.metrics else "",
            _signed(row.gaps.get(lead.id)),
            *_values(row.metrics, others),
        ]
        for row in (*slices.rows, row_of_all(results.counts_evidence, metrics, "(all)"))
    ]
    header = [visible(slices.column), "rows", lead.short_name, "95% interval", "gap"]
    header += [metric.short_name for metric in others]
    notes = [slices.fold_summary(metrics)] if slices.folds else []
    return Section(f"Slices by {quoted(slices.column)}", header, rows, notes)


def _models(models: Sequence[ModelRow], metrics: Sequence[Metric]) -> Section:
    shared = [metric for metric in metrics if all(metric.id in model.metrics for model in models)]
    rows = [[visible(model.name), format_count(model.n), *_values(model.metrics, shared)] for model in models]
    return Section("Models", ["model", "rows", *(metric.short_name for metric in shared)], rows)


def _changes(comparison: ComparisonSummary) -> Section:
    header = ["metric", visible(comparison.first), visible(comparison.second), "change", "paired 95% interval"]
    rows = [
        [
            each.metric.name,
            format_value(each.first),
            format_value(each.second),
            _signed(each.change),
            interval_text(each.interval, signed=True),
        ]
        for each in comparison.changes
    ]
    if not any(each.interval for each in comparison.changes):
        header, rows = header[:-1], [row[:-1] for row in rows]
    title = f"From {quoted(comparison.first)} to {quoted(comparison.second)}"
    return Section(title, header if rows else (), rows, [visible(comparison.verdict)])


def _differences(cells: Sequence[CellChange], labels: Sequence[str]) -> Iterator[Section]:
    if not cells:
        return
    changes = {
        (cell.actual, cell.predicted): format_count_change(cell.change)
        for cell in sorted(cells, key=lambda cell: -abs(cell.change))
    }
    actual = list(dict.fromkeys([*labels, *(row for row, _ in changes)]))
    predicted = list(dict.fromkeys([*actual, *(column for _, column in changes)]))
    if len(predicted) > MOST_CLASSES_IN_A_GRID:
        rows = [[*map(label_name, cell), change] for cell, change in list(changes.items())[:MOST_ROWS]]
        yield Section("Cells that changed most", ["actual", "predicted", "change"], rows, text_columns=(0, 1))
    else:
        rows = [[visible(row), *(changes.get((row, column), "0") for column in predicted)] for row in actual]
        yield Section("Change in each cell", [AXES, *map(label_name, predicted)], rows, kind="differences")
