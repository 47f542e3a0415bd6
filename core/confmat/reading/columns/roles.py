"""Which column is which, by names and values together, and never by which reading scores best."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.columns.prediction_columns import check_label_is_no_prediction, could_be_swapped, find_predictions
from confmat.reading.columns.profile import Column, names_of
from confmat.reading.columns.score_columns import ScoreColumns, asked_scores, find_scores
from confmat.reading.columns.truth_column import named_truth, truth_by_order
from confmat.reading.columns.unclear import ColumnsUnclear
from confmat.reading.columns.weights import find_weight
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.table import Table
from confmat.reading.values import is_fraction
from confmat.text import listed, quoted


class ContinuousTruth(InputError):
    pass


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

    @property
    def used(self) -> set[str]:
        scores = (column for model in self.models if model.scores for column in model.scores.columns)
        return set(filter(None, (self.actual, self.weight, self.key, *(m.predicted for m in self.models), *scores)))


def assign_roles(
    table: Table, options: ReadOptions, known_classes: Sequence[str], answers: Collection[str] | None = None
) -> Roles:
    """`answers` are the columns that came from a file of predictions alone."""
    columns = {name: Column(table, name) for name in table.columns}
    predicted = [columns[table.column(name)] for name in options.predicted]
    scored = [columns[table.column(name)] for name in options.score if name != NONE or NONE in columns]
    if options.count and options.weight not in (None, NONE):
        raise InputError("Give --weight or --count, not both.")
    asked_weight = options.count or options.weight
    weight = asked_weight and asked_weight != NONE and table.column(asked_weight)
    free = [column for column in columns.values() if column not in predicted + scored and column.name != weight]
    assumed = False
    if options.actual is not None:
        truth = columns[table.column(options.actual)]
    elif _is_unnamed(table):
        truth, assumed = truth_by_order(table, free, predicted)
    else:
        truth = named_truth(table, free, predicted + scored)
    if truth in predicted:
        raise InputError(f"{quoted(truth.name)} cannot be both the truth and the prediction.")
    free = [column for column in free if column is not truth and (answers is None or column.name in answers)]
    only_answers = answers is not None or _is_unnamed(table)

    if options.actual is None and not predicted:
        check_label_is_no_prediction(truth, free)
    if options.score:
        scores = asked_scores(scored, truth, known_classes)
    else:
        scores = find_scores([column for column in (*predicted, *free) if not column.is_id], truth, known_classes)
    if predicted:
        predicted, scores = _as_asked(predicted, scores, truth)
    else:
        holding_scores = {name for score in scores for name in score.columns}
        free = [column for column in free if column.name not in holding_scores]
        predicted = find_predictions(free, truth, scores, only_answers)
        assumed = assumed or (options.actual is None and could_be_swapped(truth, predicted))
    if not options.labels:
        _refuse_continuous(truth, predicted)
    if not predicted and not scores:
        scores = [_lone_score(table, free, truth, only_answers)]

    used = {truth.name, *names_of(predicted), *(name for score in scores for name in score.columns)}
    ids = [column for column in columns.values() if column.name not in used and column.is_id]
    key = max(ids, key=lambda column: (len(set(column.values)), not column.is_index), default=None)
    weight = find_weight(table, asked_weight, list(columns.values()), used)
    return Roles(truth.name, _models(predicted, scores), weight, key.name if key else None, assumed)


def _is_unnamed(table: Table) -> bool:
    return not table.has_header or all(
        vocabulary.is_placeholder(name) or vocabulary.names_count(name) for name in table.columns
    )


def _as_asked(
    asked: Sequence[Column], scores: Sequence[ScoreColumns], truth: Column
) -> tuple[list[Column], list[ScoreColumns]]:
    """--predicted may name scores as well as labels."""
    holding = {name: score for score in scores for name in score.columns}
    own = {
        column: holding.get(column.name) or ScoreColumns.of(column, asked=True)
        for column in asked
        if column.name in holding or (column.fractional and not truth.fractional)
    }
    labels = [column for column in asked if column not in own]
    return labels, list(dict.fromkeys([*own.values(), *(scores if labels else ())]))


def _lone_score(table: Table, free: Sequence[Column], truth: Column, only_answers: bool) -> ScoreColumns:
    rest = [column for column in free if not column.is_id]
    fractional = [column for column in rest if column.fractional]
    if len(fractional) == 1:
        is_all_there_is = len(rest) == 1 and fractional[0].is_share
        if only_answers or is_all_there_is or vocabulary.names_answer(fractional[0].name):
            return ScoreColumns.of(fractional[0])
    raise ColumnsUnclear(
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
    answers_are_its_values = bool(predicted) and predicted[0].overlap(truth) > 0.75
    mostly_distinct = 2 * len(truth.labels) > len(truth.filled) and not answers_are_its_values
    if mostly_distinct or (fractions > 100 and agreement < 0.2):
        raise ContinuousTruth(
            f"{quoted(truth.name)} holds continuous values, such as {listed(truth.filled[:3])}, so this looks like a"
            " regression. confmat needs classes: bin the values, or name another column with --actual."
        )


def _models(predicted: Sequence[Column], scores: Sequence[ScoreColumns]) -> tuple[Model, ...]:
    if not predicted:
        plain_first = sorted(scores, key=lambda score: vocabulary.may_be_a_feature(score.stem) and not score.classes)
        return tuple(Model(score.stem or "scores", None, score) for score in plain_first)
    subjects = {column: vocabulary.subject(column.name) for column in predicted}
    every_subject = frozenset[str]().union(*subjects.values())

    def scores_of(own: frozenset[str]) -> ScoreColumns | None:
        def rank(score: ScoreColumns) -> tuple[bool, bool, bool]:
            """Its own name first, then a column for each class, then a plain "probability"."""
            named = vocabulary.subject(score.stem)
            return own.isdisjoint(named), not score.classes, bool(named)

        fitting = [score for score in scores if vocabulary.subject(score.stem).isdisjoint(every_subject - own)]
        return min(fitting, key=rank, default=None)

    return tuple(Model(column.name, column.name, scores_of(own)) for column, own in subjects.items())
