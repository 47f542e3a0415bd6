"""Slices as tables, whether just worked out or read from a saved report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from confmat.analysis.results import Results
from confmat.metrics import Metric
from confmat.records.reported import Reported
from confmat.report.content import Report, key_metrics
from confmat.report.section import Section, interval_text
from confmat.text import format_change, format_count, format_value, quoted, visible

if TYPE_CHECKING:
    from confmat.records.slices import SliceTable


def breakdown_sections(report: Report) -> Iterator[Section]:
    results = report.results
    metrics = key_metrics(results.counts_evidence)
    if slices := report.slices(metrics):
        yield _slices(slices, metrics, results)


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
