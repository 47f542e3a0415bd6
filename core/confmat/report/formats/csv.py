"""The report as one long table with a number on each line, unrounded, ready to filter or pivot."""

import csv
import io
from collections.abc import Iterator, Mapping
from typing import Any

from confmat.report.breakdowns import doubting_what_was_saved
from confmat.report.content import Report, description
from confmat.report.formats.json import document
from confmat.text import NO_PREDICTION, inert_cell, visible

HEADER = ("table", "row", "column", "value", "low", "high", "note")
Line = tuple[Any, ...]


def render(report: Report) -> str:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    whole = document(report)
    with doubting_what_was_saved(report):
        for line in (HEADER, *_lines(report, whole), *_breakdowns(whole)):
            cells = [inert_cell(visible(cell)) if isinstance(cell, str) else cell for cell in line]
            writer.writerow(cells + [None] * (len(HEADER) - len(cells)))
    return file.getvalue()


def _remark(table: str, row: str, text: str) -> Line:
    return table, row, None, None, None, None, text


def _metrics(table: str, row: str | None, metrics: Mapping[str, Any]) -> Iterator[Line]:
    for name, entry in metrics.items():
        note = entry.get("undefined") or entry.get("note")
        yield table, row, name, entry["value"], entry.get("low"), entry.get("high"), note


def _lines(report: Report, whole: Mapping[str, Any]) -> Iterator[Line]:
    results = report.results
    yield _remark("about", "source", " · ".join([results.name, *description(results)]))
    yield _remark("about", "matrix", "Its rows are actual and its columns predicted. Cells of 0 are left out.")
    if results.positive is not None:
        yield _remark("about", "positive class", results.positive)
    for cell in results.whole_matrix.cells():
        yield "matrix", cell.actual, cell.predicted or NO_PREDICTION, cell.size
    yield from _metrics("metrics", None, whole["metrics"])
    for label, entry in whole["classes"].items():
        yield from (("classes", label, name, value) for name, value in entry.items())
    yield from (_remark("findings", finding["id"], finding["text"]) for finding in whole["findings"])
    for check in report.checks:
        yield "requirements", check.gate.text, None, check.value, None, None, "passed" if check.passed else "FAILED"


def _breakdowns(whole: Mapping[str, Any]) -> Iterator[Line]:
    slices = whole.get("slices")
    parts = [(f"slices by {slices['column']}", part["value"], part) for part in slices["values"]] if slices else []
    for table, row, part in (*parts, *(("models", model["name"], model) for model in whole.get("models", ()))):
        yield table, row, "n", part["n"]
        yield from _metrics(table, row, part["metrics"])
    for comparison in whole.get("comparisons", ()):
        table = f"change from {comparison['first']} to {comparison['second']}"
        for name, each in comparison["changes"].items():
            yield table, None, name, each["change"], each.get("low"), each.get("high")
        yield from ((table, None, name, comparison[name]) for name in ("fixed", "broken", "mcnemar_p"))
        yield _remark(table, "verdict", comparison["verdict"])
        for cell in comparison["differences"]:
            yield f"matrix {table}", cell["actual"], cell["predicted"] or NO_PREDICTION, cell["change"]
