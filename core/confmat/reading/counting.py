"""From a table with roles, or a counted matrix, to a Dataset."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.matrix import MAX_COUNT, ConfusionMatrix
from confmat.reading import vocabulary
from confmat.reading.counted import Counted, rates_error
from confmat.reading.dataset import Dataset, Reading, Rows
from confmat.reading.label_sets import spell_sets
from confmat.reading.labels import Spelling, spell
from confmat.reading.limits import MAX_CLASSES, check_classes
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.roles import Model
from confmat.reading.runs import find_runs, named_like_runs
from confmat.reading.scoring import Scoring, read_scoring
from confmat.reading.sql import identifier
from confmat.reading.table import Table
from confmat.reading.tally import BadWeight, Tally, count_pairs
from confmat.reading.values import is_fraction, loose, tidy
from confmat.reading.weights import weight_sql
from confmat.text import counted, listed, quoted

_DECISION = "decision of the scores"
_ABOUT_THE_SOURCE = frozenset(
    {"edited", "several-runs", "malformed-rows", "unmatched-predictions", "assumed-orientation", "missing-scores"}
    | {"merged-spellings", "several-models", "several-sheets", "decided-by-score", "weighted"}
)


class NeedsWholeTable(InputError):
    """The top of a large file was not like the rest. Keep its rows, and read it again."""


def count_model(reading: Reading, model: Model) -> Dataset:
    table, roles, options = reading.table, reading.roles, reading.options
    _check_not_ids(table, [roles.actual, *filter(None, [model.predicted])])
    weight = (roles.weight, weight_sql(table, roles.weight)) if roles.weight else None
    watched = named_like_runs(table, roles)
    scored = _scored_columns(reading, model, watched) if model.scores else None
    try:
        tally = count_pairs(scored or table, roles.actual, model.predicted, weight, watched)
    except BadWeight:
        if table.size is None and table.filler:
            raise NeedsWholeTable from None
        raise
    if table.size is None:
        _check_like_its_top(table, roles.actual, tally)
    weka = {"inst#", "actual", "predicted", "error"} <= {name.lower() for name in table.columns}
    spelling = _spelling(tally, options, reading.names, quoted(roles.actual), weka)
    matrix, skipped = _matrix(spelling, tally)
    if model.predicted and matrix.unanswered == matrix.n:
        raise InputError(f"The column {quoted(model.predicted)} holds no predictions. Name another with --predicted.")
    if weight and vocabulary.names_count(weight[0]) and not matrix.whole and matrix.counts.max() <= 1:
        raise rates_error()

    scoring = None
    if scored and spelling.members is None:
        scoring = read_scoring(scored, model, spelling, matrix, options, reading.names)
    if scored and scoring:
        decision, decided = scoring.decision(scored) if model.predicted is None else ("", scoring.owners)
        spelling = replace(spelling, labels=tuple(dict.fromkeys((*spelling.labels, *decided))))
        if model.predicted is None:
            spelling = replace(spelling, prediction={"": None} | {str(at): label for at, label in enumerate(decided)})
            carried = {name: identifier(name) for name in (roles.actual, roles.weight) if name}
            decisions = count_pairs(scored.selecting(carried | {_DECISION: decision}), roles.actual, _DECISION, weight)
            tally = replace(decisions, varying=tally.varying)
        matrix, skipped = _matrix(spelling, tally)
    elif model.predicted is None:
        raise InputError("A multi-label file needs predicted labels, not scores. Name them with --predicted.")

    runs = find_runs(table, roles, tally.varying)
    findings = [*table.findings, *spelling.findings, *_about_the_columns(reading, model, scoring)]
    findings += [runs.finding] if runs else []
    findings += _missing_scores(scored, scoring) if scored and scoring else []
    score = ", ".join(scoring.columns) if scoring else None
    columns = {"actual": roles.actual, "predicted": model.predicted, "score": score, "weight": roles.weight}
    rows = Rows(reading, model, spelling, scoring, scored if scoring else None, runs)
    return Dataset(reading.name, matrix, skipped, tuple(findings), columns, None, spelling.members, rows)


def count_matrix(name: str, found: Counted, options: ReadOptions, names: Mapping[str, str]) -> Dataset:
    tally = found.tally.transposed() if options.transpose else found.tally
    labels, positive = found.labels, found.positive
    if options.labels and not found.named and set(options.labels) != set(labels):
        if len(set(options.labels)) != len(labels):
            raise InputError(f"--labels must name {len(labels)} different classes, one for each row of the matrix.")
        names = dict(zip(labels, options.labels, strict=True))
    if found.stored is not None:
        options = replace(options, exact_labels=bool(labels))
    if not options.labels:
        own = (label if options.exact_labels else tidy(label) for label in labels)
        missing = set(options.missing)
        options = replace(options, labels=tuple(names.get(label, label) for label in own if label not in missing))
        unordered = True
    else:
        unordered = False
    single = replace(options, multi_label=NONE) if labels else options
    spelling = _spelling(tally, single, names, "The matrix")
    matrix, skipped = _matrix(replace(spelling, ordered=()) if unordered else spelling, tally)
    findings = [*found.findings, *spelling.findings]
    if not found.oriented and not options.transpose:
        findings.append(_assumed("Rows were taken as the truth and columns as the predictions"))
    dataset = Dataset(
        name, matrix, skipped, tuple(findings), {}, positive and names.get(positive, positive), spelling.members
    )
    return dataset if found.stored is None or options.transpose else _as_stored(dataset, found.stored)


def _as_stored(dataset: Dataset, report: Mapping[str, Any]) -> Dataset:
    """What the counts cannot give again is taken from the report."""
    kept = [Finding(finding["id"], finding["text"]) for finding in report.get("findings", ())]
    findings = (*dataset.findings, *(finding for finding in kept if finding.id in _ABOUT_THE_SOURCE))
    given = report.get("columns")
    columns = {role: name for role, name in given.items() if isinstance(name, str)} if isinstance(given, dict) else {}
    matrix = dataset.matrix
    order, pair = (report.get(key) for key in ("order", "binary"))
    if isinstance(order, list) and sorted(map(str, order)) == sorted(matrix.labels) and not matrix.ordered:
        matrix = replace(matrix, ordered=tuple(order))
    if "binary" in report and dataset.members is None:
        known = isinstance(pair, list) and len(pair) == 2 and all(label in matrix.labels for label in pair)
        matrix = replace(matrix, pair=(pair[0], pair[1]) if known and pair else None)
    skipped = float(report.get("skipped", 0))
    return replace(dataset, matrix=matrix, findings=findings, columns=columns, skipped=skipped, stored=report)


def _spelling(tally: Tally, options: ReadOptions, names: Mapping[str, str], what: str, weka: bool = False) -> Spelling:
    if sets := spell_sets(tally, options, names):
        return sets
    # Spellings may yet merge, so this first check only saves time on a hopeless column.
    check_classes(len(tally.actual) // 4, what)
    check_classes(len(tally.predicted) // 4, "The predictions' column")
    spelling = spell(tally, options, names, weka)
    check_classes(len(spelling.labels), what)
    return spelling


def _matrix(spelling: Spelling, tally: Tally) -> tuple[ConfusionMatrix, float]:
    matrix, skipped = spelling.matrix(tally)
    if not matrix.n:
        raise InputError(
            "No row has a true label." if skipped else "There is nothing to count: it is empty, or all counts are 0."
        )
    if matrix.n > MAX_COUNT:
        raise InputError(f"The counts add up to more than the limit of {MAX_COUNT:,}.")
    return matrix, skipped


def _scored_columns(reading: Reading, model: Model, watched: list[str]) -> Table:
    """Scores need several passes, so the few columns involved are read from the file once."""
    table, roles = reading.table, reading.roles
    if table.size is not None or model.scores is None:
        return table
    labels = {name: identifier(name) for name in (roles.actual, model.predicted, roles.weight, *watched) if name}
    scores = {name: table.number(name) for name in model.scores.columns}
    return replace(table, filler=None).selecting(scores | labels).kept


def _check_not_ids(table: Table, columns: list[str]) -> None:
    """Refuse a column of ids from the top of a large file, without counting all of it."""
    for column in columns:
        values = table.sample[column]
        large = table.size is None or table.size > MAX_CLASSES
        if large and len(set(values)) > 0.9 * len(values) and not any(mark in "".join(values) for mark in "[|"):
            top = f"SELECT {identifier(column)} AS value FROM {table.sql} LIMIT {4 * MAX_CLASSES}"
            check_classes(table.workspace.value(f"SELECT count(DISTINCT value) FROM ({top})") - 1, quoted(column))


def _check_like_its_top(table: Table, actual: str, tally: Tally) -> None:
    blanks = [[not value.strip() for value in side] for side in (tally.actual, tally.predicted)]
    blank_rows = bool(
        (np.array(blanks[0], dtype=bool)[tally.rows] & np.array(blanks[1], dtype=bool)[tally.columns]).any()
    )
    header_again = any(loose(value) == loose(actual) for value in tally.actual if len(value) < len(actual) + 5)
    strangers = set(tally.predicted) - set(tally.actual)
    scores = any(map(is_fraction, strangers)) and not any(map(is_fraction, tally.actual))
    one_class_seen = len(set(table.sample[actual])) < 2 < len(table.columns) and len(tally.actual) > 1
    if (
        (table.filler and (blank_rows or header_again))
        or scores
        or (one_class_seen and not vocabulary.says_truth(actual))
    ):
        raise NeedsWholeTable


def _assumed(what: str) -> Finding:
    return Finding(
        "assumed-orientation", f"{what}; the file does not say. If that is wrong, use --transpose (t in the app)."
    )


def _about_the_columns(reading: Reading, model: Model, scoring: Scoring | None) -> Iterator[Finding]:
    roles = reading.roles
    if roles.assumed and model.predicted:
        yield _assumed(f"{quoted(roles.actual)} was taken as the truth and {quoted(model.predicted)} as the prediction")
    if others := [other.name for other in roles.models if other != model]:
        text = f"This is {quoted(model.name)}, one of {len(roles.models)} models in the file, with {listed(others, 3)}."
        yield Finding("several-models", text)
    if scoring and model.predicted is None:
        rule = "the class with the highest score"
        if scoring.cut is not None:
            rule = f"{quoted(scoring.owners[0])} where {quoted(scoring.columns[0])} is {scoring.cut:g} or more"
        yield Finding("decided-by-score", f"The file has scores and no decisions, so the prediction is {rule}.")
    if roles.weight:
        yield Finding("weighted", f"Each row counts as many times as its {quoted(roles.weight)} says.")


def _missing_scores(table: Table, scoring: Scoring) -> Iterator[Finding]:
    scores = f"[{', '.join(scoring.values(table))}]"
    if missing := table.workspace.value(
        f"SELECT count(*) FROM {table.sql} WHERE list_count({scores}) < {len(scoring.columns)}"
    ):
        text = f"In {counted(missing, 'row')} a score is missing or not a number. Score metrics leave those out."
        yield Finding("missing-scores", text)
