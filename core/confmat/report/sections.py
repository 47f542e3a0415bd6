"""A report as titled tables of finished text, for the formats that people read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from confmat.analysis.classes import confusions
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, baseline, measure
from confmat.report.content import Report, Reported, key_metrics
from confmat.text import NO_PREDICTION, format_change, format_count, format_percent, format_value, quoted, visible

if TYPE_CHECKING:
    from confmat.analysis.comparison import Comparison
    from confmat.analysis.slices import Slices

MOST_CLASSES_IN_A_GRID = 12
MOST_ROWS = 10
MOST_CLASSES_LISTED = 25


@dataclass(frozen=True)
class Section:
    """All its text has been through `visible`, and is still to be escaped for the format."""

    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()
    text_columns: tuple[int, ...] = (0,)
    """The columns of words. The others are numbers, set to the right."""
    is_matrix: bool = False


def sections(report: Report) -> Iterator[Section]:
    """The matrix first or, where it is too large to read, the worst of it."""
    evaluation = report.evaluation
    matrix, findings = evaluation.matrix, [finding.text for finding in evaluation.findings]
    if evaluation.is_multi_label:
        yield _labels(report)
    elif len(matrix) <= MOST_CLASSES_IN_A_GRID:
        yield _matrix(matrix, evaluation.positive)
    else:
        yield _classes(report)
        yield _confusions(matrix)
    if findings:
        yield Section("Findings", notes=findings)
    yield from _metrics(report)
    if 2 < len(matrix) <= MOST_CLASSES_IN_A_GRID:
        yield _classes(report)
    if report.slices:
        yield _slices(report.slices)
    if report.contenders:
        metrics = key_metrics(report.contenders[0].evaluation.counts_evidence)
        rows = [
            [
                visible(each.name),
                format_count(each.evaluation.n),
                *(format_value(each.evaluation.measure(metric.id).value) for metric in metrics),
            ]
            for each in report.contenders
        ]
        yield Section("Models", ["model", "rows", *(metric.short_name for metric in metrics)], rows)
    for comparison in report.comparisons[:MOST_ROWS]:
        yield from _comparison(comparison)


def column_name(matrix: ConfusionMatrix, column: int) -> str:
    label = matrix.column_label(column)
    return NO_PREDICTION if label is None else visible(label)


def interval_text(bounds: tuple[float, float] | None, signed: bool = False) -> str:
    return " to ".join(map(format_change if signed else format_value, bounds or ()))


def _matrix(matrix: ConfusionMatrix, positive: str | None) -> Section:
    columns = range(len(matrix) + bool(matrix.unanswered))
    tagged = positive is not None and matrix.negative_of(positive) is not None
    classes = [row for row, label in enumerate(matrix.labels) if matrix.pair is None or label in matrix.pair]

    def cell(row: int, column: int) -> str:
        tag = matrix.outcome(row, column, positive) if tagged and positive is not None else None
        return f"{tag or ''} {format_count(matrix.count(row, column))}".lstrip()

    rows = [
        [column_name(matrix, row), *(cell(row, column) for column in columns), format_count(matrix.actual_totals[row])]
        for row in classes
    ]
    rows.append(["total", *(format_count(matrix.column_totals[column]) for column in columns), format_count(matrix.n)])
    header = ["actual \\ predicted", *(column_name(matrix, column) for column in columns), "total"]
    return Section("Confusion matrix", header, rows, is_matrix=True)


def _classes(report: Report) -> Section:
    table, matrix = report.classes, report.evaluation.matrix
    many = len(matrix) > MOST_CLASSES_IN_A_GRID
    places = np.lexsort((-table.support, table.f1, table.support == 0)).tolist() if many else list(range(len(matrix)))
    shown = places[:MOST_ROWS] if len(places) > MOST_CLASSES_LISTED else places
    rows = [
        [
            visible(table.labels[at]),
            format_count(table.support[at]),
            *(format_value(values[at]) for values in (table.precision, table.recall, table.f1)),
            f"{column_name(matrix, int(table.mistake[at]))} ({format_count(table.mistake_count[at])})"
            if table.mistake[at] >= 0
            else "",
        ]
        for at in shown
    ]
    title = f"Worst classes by F1, {len(shown)} of {len(places):,}" if many else "Classes"
    return Section(
        title, ["class", "support", "precision", "recall", "F1", "mostly taken for"], rows, text_columns=(0, 5)
    )


def _labels(report: Report) -> Section:
    table = report.classes
    many = len(table.labels) > MOST_CLASSES_LISTED
    shown = np.argsort(table.f1, kind="stable")[:MOST_CLASSES_LISTED].tolist() if many else range(len(table.labels))
    counts = (table.outcomes.tp, table.outcomes.fn, table.outcomes.fp, table.outcomes.tn)
    rows = [
        [
            visible(table.labels[at]),
            *(format_count(each[at]) for each in counts),
            *(format_value(each[at]) for each in (table.precision, table.recall, table.f1)),
        ]
        for at in shown
    ]
    title = f"Worst labels by F1, {len(rows)} of {len(table.labels):,}" if many else "Labels, each against its absence"
    return Section(title, ["label", "TP", "FN", "FP", "TN", "precision", "recall", "F1"], rows)


def _confusions(matrix: ConfusionMatrix) -> Section:
    worst = confusions(matrix)[:MOST_ROWS]
    cells = zip(matrix.rows[worst].tolist(), matrix.columns[worst].tolist(), matrix.counts[worst].tolist(), strict=True)
    rows = [
        [
            column_name(matrix, row),
            column_name(matrix, column),
            format_count(count),
            format_percent(count / matrix.actual_totals[row]),
        ]
        for row, column, count in cells
    ]
    header = ["actual", "predicted", "rows", "of the class"]
    return Section("Worst confusions", header if rows else (), rows, () if rows else ["There are no errors."], (0, 1))


def _metrics(report: Report) -> Iterator[Section]:
    evidence = report.evaluation.evidence
    dependent = [each for each in report.metrics.values() if each.measurement.metric.depends_on_positive(evidence)]
    others = [each for each in report.metrics.values() if each not in dependent]
    if dependent and evidence.positive is not None:
        yield _metric_table(f"Metrics with {quoted(evidence.positive)} as the positive class", dependent, evidence)
    else:
        others += dependent
    yield _metric_table(
        "Metrics that are the same either way"
        if evidence.negative and not evidence.label_sets
        else "Metrics over all classes",
        others,
        evidence,
    )


def _metric_table(title: str, reported: Sequence[Reported], evidence: Evidence) -> Section:
    rows, notes = [], dict[str, list[str]]()
    for each in reported:
        metric, lazy = each.measurement.metric, baseline(each.measurement.metric, evidence)
        rows.append(
            [
                metric.name,
                format_value(each.measurement.value),
                interval_text(each.interval),
                "–" if lazy is None else format_value(lazy),
            ]
        )
        if remark := each.measurement.undefined or each.measurement.note:
            notes.setdefault(remark, []).append(metric.name)
    remarks = [f"{', '.join(names)}: {remark}" for remark, names in notes.items()]
    return Section(title, ["metric", "value", "95% interval", "baseline"], rows, remarks)


def _slices(slices: Slices) -> Section:
    lead, *others = key_metrics(slices.whole)

    def row(name: str, evidence: Evidence, gap: float | None) -> list[str]:
        first = Reported.of(lead, evidence)
        values = [
            format_value(first.measurement.value),
            interval_text(first.interval),
            "" if gap is None else format_change(gap),
        ]
        return [
            name,
            format_count(evidence.matrix.n),
            *values,
            *(format_value(measure(metric, evidence).value) for metric in others),
        ]

    rows = [row(visible(part.name), part.evidence, part.gap(lead, slices.whole)) for part in slices.slices]
    header = [
        visible(slices.column),
        "rows",
        lead.short_name,
        "95% interval",
        "gap",
        *(metric.short_name for metric in others),
    ]
    notes = [slices.fold_summary([lead, *others])] if slices.are_folds else []
    return Section(f"Slices by {quoted(slices.column)}", header, [*rows, row("(all)", slices.whole, None)], notes)


def _comparison(comparison: Comparison) -> Iterator[Section]:
    first, second = comparison.first.name, comparison.second.name
    rows = [
        [
            each.metric.name,
            format_value(each.first),
            format_value(each.second),
            "" if each.change is None else format_change(each.change),
            interval_text(each.interval, signed=True),
        ]
        for each in comparison.changes
    ]
    header = ["metric", visible(first), visible(second), "change", "paired 95% interval"]
    yield Section(f"From {quoted(first)} to {quoted(second)}", header, rows, [comparison.verdict])
    matrix = comparison.matrices[0]
    largest = sorted(comparison.differences.items(), key=lambda entry: -abs(entry[1]))[:MOST_ROWS]
    moved = [
        [column_name(matrix, row), column_name(matrix, column), f"{'+' if change > 0 else ''}{format_count(change)}"]
        for (row, column), change in largest
    ]
    if moved:
        yield Section("Cells that changed most", ["actual", "predicted", "change"], moved, text_columns=(0, 1))
