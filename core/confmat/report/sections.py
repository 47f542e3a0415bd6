"""A report as titled tables of finished text, for the formats that people read."""

from collections.abc import Iterator, Sequence

import numpy as np

from confmat.analysis.classes import confusions
from confmat.analysis.results import Results
from confmat.explain.notes import baseline_sentence, in_sentence
from confmat.matrix import ConfusionMatrix
from confmat.metrics.definitions.entity_metrics import ENTITY_METRICS
from confmat.metrics.entities import Entities
from confmat.records.entities import entity_entries
from confmat.records.reported import Reported
from confmat.report.content import Report
from confmat.report.grid import Grid, column_name
from confmat.report.model_sections import MOST_MODELS_IN_PAIRS, pair_sections, ranking_sections
from confmat.report.section import AXES, MOST_CLASSES_IN_A_GRID, MOST_ROWS, Section, interval_text, short_interval
from confmat.structs import replace
from confmat.text import format_count, format_percent, format_value, quoted, visible

MOST_CLASSES_LISTED = 25


def opening_sections(report: Report, ranking_last: bool = False) -> list[Section]:
    """What a reader came for, and so goes before the matrix: the verdict on a baseline, many runs or slices."""
    found: list[Section] = []
    if report.baseline is not None:
        from confmat.report.gate_sections import baseline_sections, requirements_section

        found += baseline_sections(report)
        if report.checks:
            found.append(requirements_section(report.checks, explained=True))
    ranking = [] if ranking_last else ranking_sections(report)
    if _has_many_models(ranking):
        found += [ranking[-1], *ranking[:-1]]
    slices = [] if ranking_last else _of_the_slices(report)
    return [*found, *sorted(slices, key=lambda section: section.kind != "verdict")]


def _has_many_models(ranking: Sequence[Section]) -> bool:
    return len(ranking) > 1 and len(ranking[0].rows) > MOST_MODELS_IN_PAIRS


def sections(report: Report, search: bool = False, ranking_last: bool = False) -> Iterator[Section]:
    """All that follows the opening sections. `search` looks for causes of errors.

    `ranking_last` is for a terminal, where the end of a long report is what stays on the screen.
    """
    yield from _of_the_model(report, search)
    if ranking_last:
        yield from _of_the_slices(report)
    ranking = ranking_sections(report)
    if ranking_last or not _has_many_models(ranking):
        yield from ranking
    if ranking:
        yield from pair_sections(report, len(ranking[0].rows))


def _of_the_model(report: Report, search: bool) -> Iterator[Section]:
    """The matrix first or, where it is too large to read, the worst of it."""
    results = report.results
    grid = Grid.of(results)
    many = len(grid.row_names) > MOST_CLASSES_IN_A_GRID
    if results.is_multi_label:
        yield _labels(report)
    elif many:
        yield _classes(report, many)
        yield worst_confusions(results.matrix)
    else:
        yield _matrix(grid)
    if choice := report.threshold_choice:
        from confmat.report.threshold_section import threshold_section

        yield threshold_section(choice)
    if report.checks and report.baseline is None:
        from confmat.report.gate_sections import requirements_section

        yield requirements_section(report.checks, explained=False)
    # The sections of the slices give theirs.
    findings = [each for each in report.findings if each.id != "unequal-slices" or report.shown_slices is None]
    if findings:
        yield Section("Findings", notes=[visible(each.text) for each in findings], kind="findings")
    if causes := report.causes(search):
        from confmat.report.causes import cause_section

        yield cause_section(causes)
    yield from _metrics(report)
    if len(grid.row_names) > 2 and not many and not results.is_multi_label:
        yield _classes(report, many)


def _of_the_slices(report: Report) -> list[Section]:
    """The tables, and last the verdict on them if there is one."""
    if report.shown_slices is None:
        return []
    from confmat.report.breakdown_sections import breakdown_sections

    return list(breakdown_sections(report))


def _matrix(grid: Grid) -> Section:
    counts = np.zeros((len(grid.row_names), len(grid.column_names)))
    counts[grid.rows, grid.columns] = grid.counts
    rows = [
        [
            name,
            *(f"{grid.tags.get((row, at), '')} {format_count(count)}".lstrip() for at, count in enumerate(counts[row])),
            format_count(counts[row].sum()),
        ]
        for row, name in enumerate(grid.row_names)
    ]
    rows.append(["total", *map(format_count, counts.sum(axis=0)), format_count(counts.sum())])
    return Section("Confusion matrix", [AXES, *grid.column_names, "total"], rows, kind="matrix")


def _classes(report: Report, many: bool) -> Section:
    table, matrix = report.classes, report.results.matrix
    places = np.lexsort((-table.support, table.f1, table.support == 0)).tolist() if many else list(range(len(matrix)))
    if not many and len(places) > MOST_CLASSES_IN_A_GRID:
        places = [at for at in places if table.support[at]]  # The rest are answers that the model invented.
    shown = places[:MOST_ROWS] if len(places) > MOST_CLASSES_LISTED else places
    rate_names, rates = _class_rates(report, shown)
    rows = [
        [
            visible(table.labels[at]),
            format_count(table.support[at]),
            *rates[at],
            f"{column_name(matrix, int(table.mistake[at]))} ({format_count(table.mistake_count[at])})"
            if table.mistake[at] >= 0
            else "",
        ]
        for at in shown
    ]
    title = f"Worst classes by F1, {len(shown)} of {len(places):,}" if many else "Classes"
    header = ["class", "support", *rate_names, "mostly taken for"]
    return Section(title, header, rows, text_columns=(0, len(header) - 1))


def _class_rates(report: Report, shown: Sequence[int]) -> tuple[list[str], dict[int, list[str]]]:
    """The headings for precision, recall and F1, each with its interval, and the cells of each class on show."""
    header, columns = [], []
    for name, (low, high) in report.results.class_intervals.items():
        header.append("F1" if name == "f1" else name)
        columns.append([format_value(value) for value in getattr(report.classes, name)[shown]])
        if report.results.counts_evidence.has_row_counts:
            header.append("95%")
            columns.append([short_interval((low[place], high[place])) for place in shown])
    return header, {place: list(cells) for place, cells in zip(shown, zip(*columns, strict=True), strict=True)}


def _labels(report: Report) -> Section:
    table = report.classes
    many = len(table.labels) > MOST_CLASSES_LISTED
    shown = np.argsort(table.f1, kind="stable")[:MOST_CLASSES_LISTED].tolist() if many else range(len(table.labels))
    rate_names, rates = _class_rates(report, list(shown))
    counts = (table.outcomes.tp, table.outcomes.fn, table.outcomes.fp, table.outcomes.tn)
    rows = [
        [
            visible(table.labels[at]),
            *(format_count(each[at]) for each in counts),
            *rates[at],
        ]
        for at in shown
    ]
    title = f"Worst labels by F1, {len(rows)} of {len(table.labels):,}" if many else "Labels, each against its absence"
    return Section(title, ["label", "TP", "FN", "FP", "TN", *rate_names], rows)


def worst_confusions(matrix: ConfusionMatrix) -> Section:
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
    header = ["actual", "predicted", "cases", "of the class"]
    return Section("Worst confusions", header if rows else (), rows, () if rows else ["There are no errors."], (0, 1))


def _metrics(report: Report) -> Iterator[Section]:
    results = report.results
    of_entities = []
    if (entities := results.counts_evidence.entities) is not None:
        of_entities = [report.metrics[metric.id] for metric in ENTITY_METRICS]
        yield _metric_table("Metrics of whole entities", of_entities)
        yield _entity_types(entities)
    dependent = [each for each in report.metrics.values() if each.positive is not None]
    if dependent:
        yield _metric_table(f"Metrics with {quoted(results.positive or '')} as the positive class", dependent)
    either_way = results.counts_evidence.negative and not results.is_multi_label
    title = "Metrics of single tokens" if of_entities else "Metrics over all classes"
    others = _metric_table(
        "Metrics that are the same whichever class is positive" if either_way else title,
        [each for each in _worth_a_line(report) if each.positive is None and each not in of_entities],
    )
    yield replace(others, notes=[*others.notes, *_without_a_model(results, list(report.metrics.values()))])


def _worth_a_line(report: Report) -> list[Reported]:
    """The report's metrics, less those that no mere confidence can give, unless they were asked for."""
    metrics = list(report.metrics.values())
    if not report.results.selection.has_only_confidence:
        return metrics
    return [
        each
        for each in metrics
        if each.value is not None or not each.metric.needs_scores or each.metric in report.asked_metrics
    ]


def _entity_types(entities: Entities) -> Section:
    entries = sorted(entity_entries(entities).items(), key=lambda entry: entry[1]["f1"])
    counts, rates = ("support", "predicted", "found"), ("precision", "recall", "f1")
    rows = [
        [visible(name), *(format_count(entry[key]) for key in counts), *(format_value(entry[key]) for key in rates)]
        for name, entry in entries[:MOST_CLASSES_LISTED]
    ]
    title = "Entities by type, lowest F1 first"
    if len(rows) < len(entries):
        title += f", {len(rows)} of {len(entries):,}"
    note = "An entity is found only if its type and both its ends are right."
    return Section(title, ["type", *counts, "precision", "recall", "F1"], rows, [note])


def _without_a_model(results: Results, reported: Sequence[Reported]) -> list[str]:
    """What the laziest answers would get, to hold the values against."""
    lazy = {each.metric: each.baseline for each in reported if each.baseline is not None}

    def values(*names: str) -> str:
        found = (metric for metric in lazy if metric.id in names)
        return ", ".join(f"{in_sentence(metric)} {format_value(lazy[metric])}" for metric in found)

    sentences = [baseline_sentence(results.counts_evidence)]
    if results.is_multi_label:
        sentences.append(
            f"Always answering the commonest labels gets {values('accuracy', 'hamming_loss', 'micro_f1')}."
        )
    if of_scores := values("average_precision", "brier", "log_loss"):
        sentences.append(f"Scoring every case by the classes' shares gets {of_scores}.")
    return [sentence for sentence in sentences if sentence]


def _metric_table(title: str, reported: Sequence[Reported]) -> Section:
    rows, notes = [], dict[str, list[str]]()
    for each in reported:
        rows.append([each.metric.name, format_value(each.value), interval_text(each.interval)])
        if remark := each.remark:
            notes.setdefault(remark, []).append(each.metric.name)
    remarks = [text if text.startswith(names[0]) else f"{', '.join(names)}: {text}" for text, names in notes.items()]
    return Section(title, ["metric", "value", "95% interval"], rows, remarks)
