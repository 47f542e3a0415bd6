"""The report as one long table with a number on each line, unrounded, ready to filter or pivot."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from confmat.records.causes import CauseRow
from confmat.records.entities import entity_entries
from confmat.records.fields import finite
from confmat.records.models import Change, ClassChange, ComparisonSummary
from confmat.records.reported import Reported
from confmat.records.slices import SliceTable
from confmat.records.trends import TrendTable
from confmat.report.content import Report
from confmat.report.formats.json import class_entries
from confmat.report.header import header_facts
from confmat.report.requirements import notes_on
from confmat.text import NO_PREDICTION, plain_count, visible, write_inert_csv


class Line(NamedTuple):
    """The fields are the file's header."""

    table: str
    row: str | None
    column: str | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    note: str | None = None


def render(report: Report) -> str:
    """The answer to `confmat why` is a table of its own, with a line for each cause."""
    file = io.StringIO()
    lines: Iterable[Sequence[object]]
    if report.why:
        lines = (list(CauseRow.__struct_fields__), *(list(row.to_json().values()) for row in report.why.rows))
    else:
        lines = (Line._fields, *_about(report), *_results(report), *_breakdowns(report))
    write_inert_csv(file, ([visible(cell) if isinstance(cell, str) else cell for cell in line] for line in lines))
    return file.getvalue()


def _about(report: Report) -> Iterator[Line]:
    results = report.results
    yield Line("about", "source", note=" · ".join([results.name, *(fact.text for fact in header_facts(results))]))
    yield Line("about", "matrix", note="Its rows are actual and its columns predicted. Cells of 0 are left out.")
    if results.positive is not None:
        yield Line("about", "positive class", note=results.positive)


def _results(report: Report) -> Iterator[Line]:
    for cell in report.results.whole_matrix.cells() if report.results.counts_evidence.has_cells else ():
        yield Line("matrix", cell.actual, cell.predicted or NO_PREDICTION, cell.size)
    yield from _metrics("metrics", None, report.metrics)
    intervals = report.results.class_intervals
    for place, (label, entry) in enumerate(class_entries(report).items()):
        for name, value in entry.items():
            low, high = (finite(ends[place]) for ends in intervals[name]) if name in intervals else (None, None)
            yield Line("classes", label, name, value, low, high)
    if (entities := report.results.counts_evidence.entities) is not None:
        for kind, entry in entity_entries(entities).items():
            yield from (Line("entities", kind, name, value) for name, value in entry.items())
    for finding in report.findings:
        yield Line("findings", finding.id, note=finding.text)
    for check in report.checks:
        for each in (check, *check.parts):
            yield Line("requirements", check.gate.text, each.name, each.value, note=each.result)
    for note in notes_on(report.checks):
        yield Line("about", "requirements", note=note)


def _metrics(table: str, row: str | None, metrics: Mapping[str, Reported]) -> Iterator[Line]:
    for name, each in metrics.items():
        low, high = each.interval or (None, None)
        yield Line(table, row, name, each.value, low, finite(high), each.remark)


def _breakdowns(report: Report) -> Iterator[Line]:
    if choice := report.threshold_choice:
        yield Line("threshold", "threshold", None, choice.threshold, note=choice.goal)
        for achieved in choice.values:
            yield Line("threshold", achieved.id, "on these cases", achieved.value)
            yield Line("threshold", achieved.id, "cross-validated", achieved.cross_validated)
    if slices := report.slices():
        yield from _slices(slices)
    for model in report.models():
        yield Line("models", model.name, "n", plain_count(model.n))
        yield Line("models", model.name, "rank", model.rank, note=model.standing)
        yield from _metrics("models", model.name, model.metrics)
        for name, spread in model.folds.items():
            yield from (
                Line(f"models' {kind} over folds", model.name, name, value)
                for kind, value in zip(("mean", "sd"), spread, strict=True)
            )
    if ranking := report.ranking:
        yield Line("ranking", "verdict", ranking.metric.id, note=ranking.verdict)
    if report.by_run:
        yield from trend_lines(report.by_run)
    for comparison in filter(None, [*report.comparisons, report.against_baseline]):
        yield from _comparison(comparison)


def _slices(slices: SliceTable) -> Iterator[Line]:
    table = f"slices by {slices.column}"
    for row in slices.rows:
        yield Line(table, row.name, "n", plain_count(row.n))
        yield from _metrics(table, row.name, row.metrics)
    table = f"spread by {slices.column}"
    for name, each in slices.spread.items():
        clear = "beyond chance" if each.beyond_chance else None
        yield Line(table, "lowest", name, each.lowest.value, note=each.lowest.name)
        yield Line(table, "highest", name, each.highest.value, note=each.highest.name)
        for kind, value, bounds in (
            ("difference", each.difference, each.difference_interval),
            ("ratio", each.ratio, each.ratio_interval),
        ):
            low, high = bounds or (None, None)
            yield Line(table, kind, name, value, low, high, clear)
    if slices.by_class:
        yield from trend_lines(slices.by_class)


def trend_lines(trends: TrendTable) -> Iterator[Line]:
    table = f"{trends.metric.id} by {trends.across}"
    for each in trends.classes:
        yield from (Line(table, each.label, *cell) for cell in zip(trends.names, each.values, strict=True))
        if each.drop is not None:
            note = trends.when(each.drop) + (", beyond chance" if each.fell else "")
            yield Line(f"largest drop in {table}", each.label, None, each.drop.change, note=note)


def _change(table: str, label: str | None, metric: str, each: Change | ClassChange) -> Line:
    low, high = each.interval or (None, None)
    return Line(table, label, metric, each.change, low, high, "beyond chance" if each.beyond_chance else None)


def _comparison(comparison: ComparisonSummary) -> Iterator[Line]:
    table = f"change from {comparison.first} to {comparison.second}"
    for each in comparison.changes:
        yield _change(table, None, each.metric.id, each)
    for of_class in comparison.classes:
        yield _change(table, of_class.label, "recall", of_class)
    for name, count in (("fixed", comparison.fixed), ("broken", comparison.broken)):
        yield Line(table, None, name, None if count is None else plain_count(count))
    yield Line(table, None, "mcnemar_p", comparison.mcnemar_p)
    yield Line(table, "verdict", note=comparison.verdict)
    for cell in comparison.differences:
        yield Line(f"matrix {table}", cell.actual, cell.predicted or NO_PREDICTION, plain_count(cell.change))
