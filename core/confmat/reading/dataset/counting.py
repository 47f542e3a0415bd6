"""From a table with roles, or a counted matrix, to a Dataset."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.matrix import MAX_COUNT, ConfusionMatrix
from confmat.reading import vocabulary
from confmat.reading.columns.roles import Model
from confmat.reading.columns.weights import weight_sql
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.dataset.checks import (
    check_are_counts,
    check_like_its_top,
    check_no_other_header,
    check_no_summary_row,
    check_not_ids,
)
from confmat.reading.dataset.clusters import find_cluster, repeated_cases_finding
from confmat.reading.dataset.dataset import Dataset, LoadedTable, Rows
from confmat.reading.dataset.runs import find_runs, watched_columns
from confmat.reading.dataset.score_meaning import read_scoring
from confmat.reading.dataset.scoring import Scoring
from confmat.reading.labels.answers import may_be_extracted
from confmat.reading.labels.sets import settle_sets
from confmat.reading.labels.spellings import Spelling, settle_labels
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.limits import check_classes
from confmat.reading.table.pair_counts import PairCounts, count_pairs
from confmat.reading.table.sql import identifier
from confmat.reading.table.table import Table
from confmat.reading.values import normalize
from confmat.text import counted, listed, quoted

if TYPE_CHECKING:
    from confmat.records.saved import SavedReport

_FEW_SCORES = 20
_DECISION = "decision of the scores"
_ABOUT_THE_SOURCE = frozenset(
    {"edited", "several-runs", "malformed-rows", "unmatched-predictions", "assumed-orientation", "missing-scores"}
    | {"merged-spellings", "several-models", "several-sheets", "decided-by-score", "weighted", "repeated-cases"}
    | {"extracted-answers", "prose-answers"}
)


def count_model(loaded: LoadedTable, model: Model) -> Dataset:
    table, roles = loaded.table, loaded.roles
    check_not_ids(table, [roles.actual])
    if model.predicted and not may_be_extracted(table.sample[model.predicted], loaded.options):
        check_not_ids(table, [model.predicted])
    weight = (roles.weight, weight_sql(table, roles.weight)) if roles.weight else None
    watched = watched_columns(table, roles)
    scored = _scored_columns(loaded, model, watched) if model.scores else None
    tally = count_pairs(scored or table, roles.actual, model.predicted, weight, watched)
    if table.size is None:
        check_like_its_top(table, roles, tally)
    check_no_other_header(table, roles, tally)
    check_no_summary_row(tally, loaded.options.missing)
    weka = roles.layout is not None and roles.layout.numbers_labels
    spelling = _spelling(tally, loaded.options, loaded.names, quoted(roles.actual), weka)
    matrix, skipped = _matrix(spelling, tally)
    if model.predicted and matrix.unanswered == matrix.n:
        raise InputError(f"The column {quoted(model.predicted)} holds no predictions. Name another with --predicted.")
    if roles.weight and vocabulary.names_count(roles.weight):
        check_are_counts(matrix)

    scoring = None
    if scored and spelling.members is None:
        scoring = read_scoring(scored, model, spelling, matrix, loaded.options, loaded.names)
    if scored and scoring:
        spelling = replace(spelling, labels=tuple(dict.fromkeys((*spelling.labels, *scoring.owners))))
        if model.predicted is None:
            spelling, decisions = _decided(scored, scoring, spelling, roles.actual, weight)
            tally = replace(decisions, varying=tally.varying)
        matrix, skipped = _matrix(spelling, tally)
    elif model.predicted is None:
        raise InputError("A multi-label file needs predicted labels, not scores. Name them with --predicted.")

    runs = find_runs(table, roles, tally.varying)
    findings = [*table.findings, *spelling.findings, *_about_the_columns(loaded, model, scoring)]
    findings += [runs.finding] if runs else []
    findings += _missing_scores(scored, scoring) if scored and scoring else []
    score = ", ".join(scoring.columns) if scoring else None
    columns = {"actual": roles.actual, "predicted": model.predicted, "score": score, "weight": roles.weight}
    cluster = find_cluster(table, roles, loaded.options.cluster, [runs.column] if runs else [])
    findings += [repeated_cases_finding(cluster)] if cluster else []
    columns["cluster"] = cluster
    sampling = roles.weight is not None and not _weights_count_rows(loaded, model, matrix)
    rows = Rows(loaded, model, spelling, scoring, scored if scoring else None, runs)
    return Dataset(
        loaded.name, matrix, skipped, tuple(findings), columns, None, spelling.members, rows, sampling_weights=sampling
    )


def _weights_count_rows(loaded: LoadedTable, model: Model, matrix: ConfusionMatrix) -> bool:
    """True if the weights are named as counts, or are whole numbers with one row for each pair of labels."""
    table, roles = loaded.table, loaded.roles
    if loaded.options.count is not None or vocabulary.names_count(roles.weight or ""):
        return True
    if loaded.options.weight is None and not vocabulary.names_sample_weight(roles.weight or ""):
        return True  # It was found in the output of a GROUP BY.
    if model.predicted is None or not matrix.whole:
        return False
    pairs = list(zip(table.sample[roles.actual], table.sample[model.predicted], strict=True))
    if len(set(pairs)) < len(pairs):
        return False
    keys = f"{identifier(roles.actual)}, {identifier(model.predicted)}"
    return not table.workspace.rows(f"SELECT 1 FROM {table.sql} GROUP BY {keys} HAVING count(*) > 1 LIMIT 1")


def _decided(
    scored: Table, scoring: Scoring, spelling: Spelling, actual: str, weight: tuple[str, str] | None
) -> tuple[Spelling, PairCounts]:
    """Counted again, with the scores' decisions as the predictions."""
    decision, decided = scoring.decision(scored)
    labels = tuple(dict.fromkeys((*spelling.labels, *decided)))
    prediction = {"": None} | {str(place): label for place, label in enumerate(decided)}
    carried = {name: identifier(name) for name in (actual, weight and weight[0]) if name}
    tally = count_pairs(scored.selecting(carried | {_DECISION: decision}), actual, _DECISION, weight)
    return replace(spelling, labels=labels, prediction=prediction), tally


def count_matrix(name: str, found: CountedMatrix, options: ReadOptions, names: Mapping[str, str]) -> Dataset:
    tally = found.tally.transposed() if options.transpose else found.tally
    labels, positive = found.labels, found.positive
    if options.labels and not found.named and set(options.labels) != set(labels):
        if len(set(options.labels)) != len(labels):
            raise InputError(f"--labels must name {len(labels)} different classes, one for each row of the matrix.")
        names = dict(zip(labels, options.labels, strict=True))
    if found.saved is not None:
        options = replace(options, exact_labels=bool(labels))
    own = (label if options.exact_labels else normalize(label) for label in labels if label not in options.missing)
    in_order = options.labels or tuple(names.get(label, label) for label in own)
    given = replace(options, labels=in_order, multi_label=NONE if labels else options.multi_label)
    spelling = _spelling(tally, given, names, "The matrix")
    # The file's own order is kept for show, but only --labels makes it a scale.
    matrix, skipped = _matrix(spelling if options.labels else replace(spelling, ordered=()), tally)
    findings = [*found.findings, *spelling.findings]
    if not found.oriented and not options.transpose:
        findings.append(_assumed("Rows were taken as the truth and columns as the predictions"))
    dataset = Dataset(
        name, matrix, skipped, tuple(findings), {}, positive and names.get(positive, positive), spelling.members
    )
    return dataset if found.saved is None or options.transpose else _as_saved(dataset, found.saved)


def _as_saved(dataset: Dataset, saved: SavedReport) -> Dataset:
    """The dataset with what its counts cannot give again, taken from the report."""
    findings = (*dataset.findings, *(finding for finding in saved.findings or () if finding.id in _ABOUT_THE_SOURCE))
    matrix = dataset.matrix
    if sorted(saved.order) == sorted(matrix.labels) and not matrix.ordered:
        matrix = replace(matrix, ordered=saved.order)
    if saved.binary is not None and dataset.members is None:
        known = len(saved.binary) == 2 and set(saved.binary) <= set(matrix.labels)
        matrix = replace(matrix, pair=(saved.binary[0], saved.binary[1]) if known else None)
    return replace(dataset, matrix=matrix, findings=findings, columns=saved.columns, skipped=saved.skipped, saved=saved)


def _spelling(
    tally: PairCounts, options: ReadOptions, names: Mapping[str, str], what: str, weka: bool = False
) -> Spelling:
    if sets := settle_sets(tally, options, names):
        return sets
    # Spellings may yet merge, so this first check only saves time on a hopeless column.
    check_classes(len(tally.actual) // 4, what)
    if not may_be_extracted(tally.predicted, options):
        check_classes(len(tally.predicted) // 4, "The predictions' column")
    spelling = settle_labels(tally, options, names, weka)
    check_classes(len(spelling.labels), what)
    return spelling


def _matrix(spelling: Spelling, tally: PairCounts) -> tuple[ConfusionMatrix, float]:
    matrix, skipped = spelling.matrix(tally)
    if not matrix.n:
        raise InputError(
            "No row has a true label." if skipped else "There is nothing to count: it is empty, or all counts are 0."
        )
    if matrix.n > MAX_COUNT:
        raise InputError(f"The counts add up to more than the limit of {MAX_COUNT:,}.")
    return matrix, skipped


def _scored_columns(loaded: LoadedTable, model: Model, watched: list[str]) -> Table:
    """Scores need several passes, so the columns involved are read and turned to numbers once."""
    table, roles = loaded.table, loaded.roles
    if model.scores is None or (table.size is not None and len(model.scores.columns) <= _FEW_SCORES):
        return table
    labels = {name: identifier(name) for name in (roles.actual, model.predicted, roles.weight, *watched) if name}
    scores = {name: table.number(name) for name in model.scores.columns}
    return replace(table, filler=None).selecting(scores | labels).materialize()


def weighted_finding(column: str) -> Finding:
    return Finding("weighted", f"Each row counts as many times as its {quoted(column)} says.")


def _assumed(what: str) -> Finding:
    return Finding(
        "assumed-orientation", f"{what}; the file does not say. If that is wrong, use --transpose (t in the app)."
    )


def _about_the_columns(loaded: LoadedTable, model: Model, scoring: Scoring | None) -> Iterator[Finding]:
    roles = loaded.roles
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
        yield weighted_finding(roles.weight)


def _missing_scores(table: Table, scoring: Scoring) -> Iterator[Finding]:
    scores = f"[{', '.join(scoring.values(table))}]"
    if missing := table.workspace.value(
        f"SELECT count(*) FROM {table.sql} WHERE list_count({scores}) < {len(scoring.columns)}"
    ):
        text = f"In {counted(missing, 'row')} a score is missing or not a number. Score metrics leave those out."
        yield Finding("missing-scores", text)
