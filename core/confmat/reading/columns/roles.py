"""Which column is which: from the options, then from a known layout, then from the clues."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from confmat.errors import InputError, Option
from confmat.reading import vocabulary
from confmat.reading.columns.assignment import (
    Assignment,
    Given,
    clear_leader,
    may_be_any_flag,
    ranked_assignments,
    suggest,
)
from confmat.reading.columns.clues import ACTUAL, PREDICTED, Candidates, Pair
from confmat.reading.columns.layouts import Layout
from confmat.reading.columns.marks import Marks
from confmat.reading.columns.profile import Column
from confmat.reading.columns.score_columns import ScoreColumns, may_be_a_feature
from confmat.reading.columns.unclear import Suggestion
from confmat.reading.columns.weights import find_weight
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.table import Table
from confmat.reading.values import is_fraction, match_key
from confmat.structs import Frozen, field, replace
from confmat.text import listed, quoted

ASKED = "you named it"


class ContinuousTruth(InputError):
    """The truth is a regression's."""


class Model(Frozen):
    name: str
    predicted: str | None
    scores: ScoreColumns | None
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why its columns were chosen, for "actual", "predicted" and "score"."""


class Roles(Frozen):
    actual: str
    models: tuple[Model, ...]
    weight: str | None
    key: str | None
    """The column that identifies a case, if there is one."""
    assumed: bool = False
    """The names do not say which of the two columns is the truth."""
    marks: tuple[Marks, ...] = ()
    layout: Layout | None = None
    suggestions: tuple[Suggestion, ...] = ()
    """This reading, and then the runners-up."""
    is_truth_guessed: bool = False
    """Only its place and its values speak for the truth."""

    @property
    def used(self) -> set[str]:
        scores = (column for model in self.models if model.scores for column in model.scores.columns)
        return set(filter(None, (self.actual, self.weight, self.key, *(m.predicted for m in self.models), *scores)))

    def transposed(self) -> Roles:
        """With the truth and the first model's predictions swapped."""
        predicted = self.models[0].predicted
        if predicted is None:
            raise InputError(
                Option("transpose", True), " swaps the truth and the predictions, and this file has only scores."
            )
        model = Model(self.actual, self.actual, None, dict.fromkeys((ACTUAL, PREDICTED), "you swapped the two"))
        return replace(self, actual=predicted, models=(model,), assumed=False, suggestions=(), is_truth_guessed=False)


def assign_roles(
    table: Table,
    options: ReadOptions,
    known_classes: Sequence[str] = (),
    answers: Collection[str] | None = None,
    layout: Layout | None = None,
) -> Roles:
    """`answers` are the columns that came from a file of predictions alone."""
    columns = {name: Column(table, name) for name in table.columns}
    given = _given(columns, options, layout, known_classes)
    among = _candidates(columns, options, layout, answers, known_classes)
    ranked = ranked_assignments(among, given)
    if ranked and not options.labels and ranked[0].best.strength:
        _refuse_continuous(ranked[0].best)
    leader = clear_leader(table, given, ranked)
    best = leader.best
    if not options.labels:
        _refuse_continuous(best)
    models = _models(leader, _settled_reasons(options, given, layout))
    used = Roles(best.truth.name, models, None, None).used
    ids = [column for column in columns.values() if column.name not in used and column.is_id]
    key = max(ids, key=lambda column: (len(column.distinct), not column.is_index), default=None)
    key_name = key.name if key else None
    weight = find_weight(table, options, list(columns.values()), used)
    is_stated = among.joined or given.truth or given.predicted or best.scores or best.is_named_output
    assumed = not is_stated and not vocabulary.says_truth(best.truth.name)
    marks = tuple(each for each in among.marks if each.column not in used)
    suggestions = tuple(suggest(ranked, first=next(iter(leader.models), best)))
    guessed = not given.truth and may_be_any_flag(best)
    return Roles(best.truth.name, models, weight, key_name, assumed, marks, layout, suggestions, guessed)


def _given(columns: Mapping[str, Column], options: ReadOptions, layout: Layout | None, known: Sequence[str]) -> Given:
    table = next(iter(columns.values())).table
    truth = columns[table.column(options.actual)] if options.actual is not None else None
    predicted = [columns[table.column(name)] for name in options.predicted]
    if truth and truth in predicted:
        raise InputError(f"{quoted(truth.name)} cannot be both the truth and the prediction.")
    if layout and layout.actual and truth is None and columns[layout.actual] not in predicted:
        truth = columns[layout.actual]
    if layout and layout.predicted and not predicted and columns[layout.predicted] is not truth:
        predicted = [columns[layout.predicted]]
    scores = [columns[table.column(name)] for name in options.score if name != NONE or NONE in columns]
    return Given(truth, predicted, scores if options.score else None, known)


def _candidates(
    columns: Mapping[str, Column],
    options: ReadOptions,
    layout: Layout | None,
    answers: Collection[str] | None,
    known: Sequence[str],
) -> Candidates:
    table = next(iter(columns.values())).table
    weights = [table.column(name) for name in (options.weight, options.count) if name and name != NONE]
    free = [each for name, each in columns.items() if name not in weights and not (layout and layout.ignores(name))]
    made_up = all(vocabulary.is_placeholder(name) or vocabulary.names_count(name) for name in columns)
    outputs = [column for column in free if answers is None or column.name in answers]
    return Candidates(
        free, outputs, layout, made_up or not table.has_header, answers is not None, frozenset(map(match_key, known))
    )


def _settled_reasons(options: ReadOptions, given: Given, layout: Layout | None) -> dict[str, str]:
    """The reasons for the roles that were not guessed."""
    by_layout = f"{layout.tool} writes it so" if layout else ""
    reasons = {}
    if given.truth and (stated := given.truth.table.stated) and given.truth.name == stated.actual:
        return dict.fromkeys((ACTUAL, PREDICTED), "the log's format states it")
    if given.truth:
        reasons[ACTUAL] = ASKED if options.actual is not None else by_layout
    if given.predicted:
        reasons[PREDICTED] = ASKED if options.predicted else by_layout
    return reasons


def _refuse_continuous(pair: Pair) -> None:
    truth = pair.truth
    fractions = sum(map(is_fraction, truth.labels))
    if 2 * fractions <= len(truth.labels):
        return
    agreement = sum(one == other for one, other in zip(truth.keys, pair.answer.keys, strict=True)) / len(truth.keys)
    mostly_distinct = 2 * len(truth.labels) > len(truth.filled) and pair.overlap <= 0.75
    if mostly_distinct or (fractions > 100 and agreement < 0.2):
        raise ContinuousTruth(
            f"{quoted(truth.name)} holds continuous values, such as {listed(truth.filled[:3])}, so this looks like a"
            " regression. confmat needs classes: bin the values, or name another column with ",
            Option("actual"),
            ".",
        )


def _models(leader: Assignment, settled: dict[str, str]) -> tuple[Model, ...]:
    """One for each column of predictions, with its scores; in a file of scores alone, one for each score."""
    about_truth = {ACTUAL: leader.best.reason(ACTUAL) or "no other column could be the truth"}
    scores = {
        pair.scores: ASKED if pair.scores.asked else pair.reason(PREDICTED) for pair in leader.scores if pair.scores
    }
    if not (predictions := leader.models):
        plain_first = sorted(scores, key=lambda each: may_be_a_feature(each.stem) and not each.classes)
        return tuple(
            Model(each.stem or "scores", None, each, about_truth | {"score": scores[each]} | settled)
            for each in plain_first
        )
    subjects = frozenset[str]().union(*(pair.answer.parsed.subject for pair in predictions))
    models = []
    for pair in predictions:
        own = _scores_of(pair.answer, subjects, scores)
        reasons = about_truth | {PREDICTED: pair.reason(PREDICTED)} | ({"score": scores[own]} if own else {})
        models.append(Model(pair.answer.name, pair.answer.name, own, reasons | settled))
    return tuple(models)


def _scores_of(labels: Column, subjects: frozenset[str], scores: Collection[ScoreColumns]) -> ScoreColumns | None:
    """The scores with the model's own name, else a column for each class, else a plain "probability"."""
    own = labels.parsed.subject
    ranks = {}
    for each in scores:
        named = vocabulary.parse(each.stem).subject
        is_sure = each.classes or each.asked or vocabulary.names_output(each.stem) or vocabulary.is_nameless(each.stem)
        if is_sure and named.isdisjoint(subjects - own):
            ranks[each] = own.isdisjoint(named), not each.classes, bool(named)
    return min(ranks, key=ranks.__getitem__, default=None)
