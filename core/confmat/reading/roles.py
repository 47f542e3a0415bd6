"""Which column is which, by names and values together, and never by which reading scores best."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.profile import Column, ColumnsUnclear, names_of
from confmat.reading.score_columns import ScoreColumns, asked_scores, find_scores
from confmat.reading.table import Table
from confmat.reading.values import is_fraction
from confmat.reading.weights import find_weight
from confmat.text import listed, quoted

_ABOUT_A_PREDICTION = frozenset({"correct", "right", "wrong", "error", "ok", "match", "valid", "time", "ms"})


@dataclass(frozen=True)
class Model:
    name: str
    predicted: str | None
    scores: ScoreColumns | None


@dataclass(frozen=True)
class Roles:
    actual: str
    models: tuple[Model, ...]
    weight: str | None
    key: str | None
    """The column that identifies a case, if there is one."""
    assumed: bool = False
    """Nothing but their order says which column is the truth."""


def assign_roles(
    table: Table, options: ReadOptions, known_classes: Sequence[str], answers: Collection[str] | None = None
) -> Roles:
    """`answers` are the columns that came from a file of predictions alone."""
    columns = {name: Column(table, name) for name in table.columns}
    predicted = [columns[table.column(name)] for name in options.predicted]
    scored = [columns[table.column(name)] for name in options.score if name != NONE or NONE in columns]
    weight = options.weight and options.weight != NONE and table.column(options.weight)
    free = [column for column in columns.values() if column not in predicted + scored and column.name != weight]
    assumed = False
    if options.actual is not None:
        truth = columns[table.column(options.actual)]
    elif table.has_header:
        truth = _named_truth(table, free, predicted)
    else:
        truth, assumed = _headerless_truth(table, free, predicted)
    if truth in predicted:
        raise InputError(f"{quoted(truth.name)} cannot be both the truth and the prediction.")
    free = [column for column in free if column is not truth and (answers is None or column.name in answers)]

    if options.score:
        scores = asked_scores(scored, truth, known_classes)
    else:
        scores = find_scores([column for column in (*predicted, *free) if not column.is_id], truth, known_classes)
    holding_scores = {name for score in scores for name in score.columns}
    free = [column for column in free if column.name not in holding_scores]
    if predicted:
        scores.sort(key=lambda score: score.columns[0] not in names_of(predicted))
        predicted = [column for column in predicted if column.name not in holding_scores]
    else:
        predicted = _predictions(table, free, truth, scores, answers is not None)
    if not options.labels:
        _refuse_continuous(truth, predicted)
    if not predicted and not scores:
        scores = _lone_score(table, free, truth, answers is not None)

    used = {truth.name, *names_of(predicted), *holding_scores}
    ids = [column for column in columns.values() if column.is_id and column.name not in used]
    key = max(ids, key=lambda column: (len(set(column.values)), not column.is_index), default=None)
    weight = find_weight(table, options.weight, list(columns.values()), used)
    return Roles(truth.name, _models(predicted, scores), weight, key.name if key else None, assumed)


def _unclear(table: Table, question: str, options: str) -> ColumnsUnclear:
    return ColumnsUnclear(f"{question} Its columns are {listed(table.columns, 20)}. {options}", table)


def _named_truth(table: Table, free: Sequence[Column], asked: Sequence[Column]) -> Column:
    answers = list(asked) or [column for column in free if _names_model_output(column.name)]
    subjects = {vocabulary.subject(column.name) for column in answers} - {frozenset()}
    rest = [column for column in free if column not in answers]

    def strength(column: Column) -> int:
        own = vocabulary.truth_strength(column.name)
        if vocabulary.squashed(column.name) == "correct" and column.is_flag:
            return 0
        return 2 if own < 2 and vocabulary.subject(column.name) in subjects and not column.is_id else own

    def shares_labels(column: Column) -> bool:
        return any(answer.overlap(column) >= 0.5 and not answer.fractional for answer in answers)

    named = [column for column in rest if strength(column)]
    if named:
        best = _best(named, [(shares_labels(column) and strength(column) > 1, strength(column)) for column in named])
        best = _best(best, [(shares_labels(column), not column.fractional) for column in best])
        rivals = [column for column in rest if column not in named and not column.is_id and shares_labels(column)]
        weak = strength(best[0]) < 3 and rivals and not shares_labels(best[0])
        if weak or (strength(best[0]) == 1 and rivals) or not all(column.mirrors(best[0]) for column in best):
            if not answers and len(best) == 2:
                raise _unclear(table, "It is not clear which column is the truth.", _NAME_BOTH)
            raise _unclear(table, f"The truth could be {listed(names_of(best + rivals), last='or')}.", _NAME_TRUTH)
        return best[0]
    if not answers:
        raise _unclear(table, "It is not clear which column is the truth and which the prediction.", _NAME_BOTH)
    unnamed = [column for column in rest if not column.is_id and not vocabulary.names_count(column.name)]
    sharing = [column for column in unnamed if shares_labels(column) or _names_its_classes(column, answers)]
    if len(sharing) == 1 and vocabulary.squashed(sharing[0].name) not in ("correct", "iscorrect"):
        return sharing[0]
    if sharing:
        raise _unclear(
            table, f"The truth could be {listed(names_of(sharing), last='or')}, or in another file.", _NAME_TRUTH
        )
    raise _unclear(table, "It has predictions, but no column that looks like the truth.", _NAME_TRUTH)


_NAME_BOTH = "Name them with --actual and --predicted."
_NAME_TRUTH = "Name it with --actual, or give the file that holds it with --truth."


def _best(columns: Sequence[Column], ranks: Sequence[tuple[int, int]]) -> list[Column]:
    return [column for column, rank in zip(columns, ranks, strict=True) if rank == max(ranks)]


def _names_model_output(name: str) -> bool:
    return vocabulary.names_prediction(name) or vocabulary.names_score(name)


def _names_its_classes(column: Column, answers: Sequence[Column]) -> bool:
    """Whether columns such as `.pred_oak` and `.pred_ash` are named after this column's labels."""
    return len(column.labels) > 1 and column.labels <= {
        word for answer in answers for word in vocabulary.words(answer.name)
    }


def _headerless_truth(table: Table, free: Sequence[Column], asked: Sequence[Column]) -> tuple[Column, bool]:
    labels = [column for column in free if not column.fractional] or list(free)
    if (len(labels) > 2 - len(asked) and labels[0].is_id) or (
        len(labels) == 2 and labels[0].is_id and not labels[1].overlap(labels[0]) and len(free) > 2
    ):
        labels = labels[1:]
    if len(labels) == 3 and labels[2].numbers and labels[2].overlap(labels[0]) < 1 and labels[1].overlap(labels[0]):
        labels = labels[:2]  # The third is a count.
    if not labels or len(labels) + len(asked) > 2:
        raise _unclear(table, "It has no header, and more than two columns could hold the labels.", _NAME_BOTH)
    return labels[0], len(labels) == 2


def _predictions(
    table: Table, free: Sequence[Column], truth: Column, scores: Sequence[ScoreColumns], own_file: bool
) -> list[Column]:
    def is_named(column: Column) -> bool:
        about = not _ABOUT_A_PREDICTION.isdisjoint(vocabulary.words(column.name))
        return vocabulary.names_prediction(column.name) and not about

    named = [column for column in free if is_named(column)]
    best = max((column.overlap(truth) for column in named), default=0)
    if best:
        return [column for column in named if column.overlap(truth) >= best / 2]
    named = [column for column in named if column.filled or not scores]
    rest = [
        column
        for column in free
        if not column.is_id and not vocabulary.names_count(column.name) and not vocabulary.says_truth(column.name)
        if _ABOUT_A_PREDICTION.isdisjoint(vocabulary.words(column.name)) and not vocabulary.names_fold(column.name)
    ]
    sharing = [column for column in rest if column.overlap(truth) >= 0.5 and not column.fractional]
    if named and not (sharing and not named[0].numbers and not truth.is_flag):
        return named[:1]  # The labels may yet meet through --names; if not, counting says so.
    hinted = [
        column
        for column in sharing
        if vocabulary.names_answer(column.name)
        or vocabulary.names_score(column.name)
        or vocabulary.truth_strength(column.name) > 1
    ]
    if hinted:
        return hinted
    if own_file or not table.has_header:
        labelled = [column for column in rest if not column.fractional]
        labelled = sharing or [column for column in labelled if vocabulary.truth_strength(column.name)] or labelled
        if len(labelled) == 1 and (sharing or not scores):
            return labelled
    if scores and (truth.is_flag or truth.numbers or not sharing):
        return []
    # Beside 0 and 1, any yes-or-no feature shares the truth's labels.
    if len(sharing) == 1 and (len(rest) == 1 or not (truth.is_flag or truth.numbers)):
        return sharing
    if sharing:
        question = f"The prediction could be {listed(names_of(sharing), last='or')}."
        raise _unclear(table, question, "Name it with --predicted, once for each model.")
    return []


def _lone_score(table: Table, free: Sequence[Column], truth: Column, own_file: bool) -> list[ScoreColumns]:
    fractional = [column for column in free if column.fractional]
    if len(fractional) == 1 and (own_file or vocabulary.names_answer(fractional[0].name)):
        return [ScoreColumns((fractional[0].name,), stem=fractional[0].name)]
    raise _unclear(
        table,
        f"No column looks like predictions of {quoted(truth.name)}.",
        "Name them with --predicted or --score, or open their file with --truth naming this one.",
    )


def _refuse_continuous(truth: Column, predicted: Sequence[Column]) -> None:
    fractions = sum(map(is_fraction, truth.labels))
    if 2 * fractions <= len(truth.labels):
        return
    pairs = list(zip(truth.keys, predicted[0].keys, strict=True)) if predicted else []
    agreement = sum(actual == answer for actual, answer in pairs) / max(1, len(pairs))
    mostly_distinct = 2 * len(truth.labels) > len(truth.filled) and not (
        predicted and predicted[0].overlap(truth) > 0.75
    )
    if mostly_distinct or (fractions > 100 and agreement < 0.2):
        raise InputError(
            f"{quoted(truth.name)} holds continuous values, such as {listed(truth.filled[:3])}, so this looks like a"
            " regression. confmat needs classes: bin the values, or name another column with --actual."
        )


def _models(predicted: Sequence[Column], scores: Sequence[ScoreColumns]) -> tuple[Model, ...]:
    if not predicted:
        return tuple(Model(score.stem or "scores", None, score) for score in scores)

    def scores_of(column: Column) -> ScoreColumns | None:
        own = vocabulary.subject(column.name)
        others = {word for other in predicted if other is not column for word in vocabulary.subject(other.name)} - own
        fitting = [score for score in scores if others.isdisjoint(vocabulary.subject(score.stem))]
        # Its own name first, then a plain "probability", then a score that may only be a feature.
        return min(
            fitting,
            key=lambda score: (
                own.isdisjoint(vocabulary.subject(score.stem)),
                not score.classes,
                bool(vocabulary.subject(score.stem)),
            ),
            default=None,
        )

    return tuple(Model(column.name, column.name, scores_of(column)) for column in predicted)
