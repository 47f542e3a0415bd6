"""Slices, models and comparisons as tables, whether just worked out or read from a saved report."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from confmat.analysis.reported import Reported
from confmat.analysis.results import Results
from confmat.metrics import Metric, find_metric
from confmat.report.breakdowns import breakdowns, doubting_what_was_saved
from confmat.report.content import Report, key_metrics
from confmat.report.grid import label_name
from confmat.report.section import AXES, MOST_CLASSES_IN_A_GRID, MOST_ROWS, Section, interval_text
from confmat.text import format_change, format_count, format_count_change, format_value, quoted, visible

Entry = Mapping[str, Any]


def breakdown_sections(report: Report) -> list[Section]:
    results = report.results
    metrics = key_metrics(results.counts_evidence)
    parts, found = breakdowns(report, metrics), []
    with doubting_what_was_saved(report):
        if "slices" in parts:
            found.append(_slices(parts["slices"], metrics, results))
        if "models" in parts:
            found.append(_models(parts["models"], metrics))
        for comparison in parts.get("comparisons", ())[:MOST_ROWS]:
            found += [_changes(comparison), *_differences(comparison["differences"], results.matrix.labels)]
    return found


def _values(summary: Entry, metrics: Sequence[Metric]) -> list[str]:
    return [format_value(summary["metrics"][metric.id]["value"]) for metric in metrics]


def _signed(change: float | None) -> str:
    return "" if change is None else format_change(change)


def _slices(slices: Entry, metrics: Sequence[Metric], results: Results) -> Section:
    lead, *others = metrics
    whole = {metric.id: results.reported(metric.id).entry() for metric in metrics}
    rows = []
    parts: list[Entry] = [*slices["values"], {"value": "(all)", "n": results.n, "metrics": whole}]
    for part in parts:
        first = part["metrics"][lead.id]
        leading = [*_values(part, [lead]), interval_text(Reported.from_entry(lead, first).interval)]
        size, gap = format_count(part["n"]), _signed(first.get("gap"))
        rows.append([visible(part["value"]), size, *leading, gap, *_values(part, others)])
    header = [visible(slices["column"]), "rows", lead.short_name, "95% interval", "gap"]
    notes = []
    if folds := slices.get("folds"):
        from confmat.analysis.slices import fold_sentence

        spreads = {each: (folds[each.id]["mean"], folds[each.id]["sd"]) for each in metrics if each.id in folds}
        notes.append(fold_sentence(spreads, len(slices["values"])))
    title = f"Slices by {quoted(slices['column'])}"
    return Section(title, [*header, *(metric.short_name for metric in others)], rows, notes)


def _models(models: Sequence[Entry], metrics: Sequence[Metric]) -> Section:
    shared = [metric for metric in metrics if all(metric.id in model["metrics"] for model in models)]
    rows = [[visible(model["name"]), format_count(model["n"]), *_values(model, shared)] for model in models]
    return Section("Models", ["model", "rows", *(metric.short_name for metric in shared)], rows)


def _changes(comparison: Entry) -> Section:
    first, second = comparison["first"], comparison["second"]
    rows = [
        [
            find_metric(name).name,
            format_value(each["first"]),
            format_value(each["second"]),
            _signed(each["change"]),
            interval_text((each["low"], each["high"]) if "low" in each else None, signed=True),
        ]
        for name, each in comparison["changes"].items()
    ]
    header = ["metric", visible(first), visible(second), "change", "paired 95% interval"]
    width = len(header) if any(row[-1] for row in rows) else -1
    title = f"From {quoted(first)} to {quoted(second)}"
    return Section(title, header[:width], [row[:width] for row in rows], [visible(comparison["verdict"])])


def _differences(cells: Sequence[Entry], labels: Sequence[str]) -> Iterator[Section]:
    if not cells:
        return
    changes = {
        (cell["actual"], cell["predicted"]): format_count_change(cell["change"])
        for cell in sorted(cells, key=lambda cell: -abs(cell["change"]))
    }
    actual = list(dict.fromkeys([*labels, *(row for row, _ in changes)]))
    predicted = list(dict.fromkeys([*actual, *(column for _, column in changes)]))
    if len(predicted) > MOST_CLASSES_IN_A_GRID:
        rows = [[*map(label_name, cell), change] for cell, change in list(changes.items())[:MOST_ROWS]]
        yield Section("Cells that changed most", ["actual", "predicted", "change"], rows, text_columns=(0, 1))
    else:
        rows = [[visible(row), *(changes.get((row, column), "0") for column in predicted)] for row in actual]
        yield Section("Change in each cell", [AXES, *map(label_name, predicted)], rows, kind="differences")
