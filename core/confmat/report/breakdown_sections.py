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
from confmat.text import format_change, format_count, format_count_change, format_value, listed, quoted, visible

if TYPE_CHECKING:
    from confmat.records.models import CellChange, Change, ClassChange, ComparisonSummary, ModelRow
    from confmat.records.slices import SliceTable


def breakdown_sections(report: Report) -> Iterator[Section]:
    results = report.results
    metrics = key_metrics(results.counts_evidence)
    if slices := report.slices(metrics):
        yield _slices(slices, metrics, results)
    if models := report.models(metrics):
        yield _models(models, metrics)
    for comparison in report.comparisons[:MOST_ROWS]:
        yield from _comparison(comparison)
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
    own = [model.name for model in models if model.threshold is None]
    notes = (
        [f"The threshold does not apply to {listed(own)}, for want of scores."] if 0 < len(own) < len(models) else []
    )
    return Section("Models", ["model", "rows", *(metric.short_name for metric in shared)], rows, notes)


def _comparison(comparison: ComparisonSummary) -> Iterator[Section]:
    """The verdict first, and then the numbers behind it."""
    from confmat.records.models import notable_classes

    yield Section(
        f"From {quoted(comparison.first)} to {quoted(comparison.second)}", notes=[visible(comparison.verdict)]
    )
    if comparison.changes:
        named = [(each.metric.name, each) for each in comparison.changes]
        yield _changes("Change in each metric", "metric", named, comparison)
    # The two classes of a binary task are already there, as recall and specificity.
    if len(comparison.classes) > 2 and (shown := notable_classes(comparison.classes, MOST_ROWS)):
        title = f"Change in recall, {len(shown)} of {len(comparison.classes):,} classes"
        yield _changes(title, "class", [(visible(each.label), each) for each in shown], comparison)


def _changes(
    title: str, kind: str, named: Sequence[tuple[str, Change | ClassChange]], comparison: ComparisonSummary
) -> Section:
    """The last two columns are left out where they would be empty."""
    header = [kind, visible(comparison.first), visible(comparison.second), "change", "95% interval", "beyond chance"]
    rows = [
        [
            name,
            format_value(each.first),
            format_value(each.second),
            _signed(each.change),
            interval_text(each.interval, signed=True),
            ("better" if each.is_better else "worse") if each.beyond_chance else "",
        ]
        for name, each in named
    ]
    width = max(at for row in rows for at, cell in enumerate(row) if cell) + 1
    return Section(title, header[:width], [row[:width] for row in rows], kind="changes")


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
