"""Which column is which: from the options, then from a known layout, then from the clues."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from confmat.errors import InputError, Option
from confmat.reading import vocabulary
from confmat.reading.columns.assignment import Assignment, check_clear_lead, ranked_assignments, suggest
from confmat.reading.columns.candidates import Candidates
from confmat.reading.columns.clues import ACTUAL, FIT, PREDICTED, Pair
from confmat.reading.columns.layouts import Layout
from confmat.reading.columns.marks import Marks
from confmat.reading.columns.profile import Column
from confmat.reading.columns.score_columns import ScoreColumns
from confmat.reading.columns.unclear import Suggestion
from confmat.reading.columns.weights import find_weight
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.table import Table
from confmat.reading.values import is_fraction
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
    among = _candidates(table, options, known_classes, answers, layout)
    ranked = ranked_assignments(among)
    if ranked and not options.labels and (ranked[0].best.truth.strength or not ranked[0].is_guessed):
        _refuse_continuous(ranked[0].best)
    check_clear_lead(among, ranked)
    leader, truth = ranked[0], ranked[0].best.truth.name
    models = tuple(_model(pair, leader, options) for pair in leader.models)
    used = Roles(truth, models, None, None).used
    ids = [column for column in among.columns if column.name not in used and column.is_id]
    key = max(ids, key=lambda column: (len(column.distinct), not column.is_index), default=None)
    weight = find_weight(table, options, among.columns, used)
    marks = tuple(each for each in among.marks.values() if each.column not in used)
    suggestions = tuple(suggest(ranked, first=leader.models[0]))
    assumed, guessed = leader.is_assumed, leader.is_guessed
    return Roles(truth, models, weight, key.name if key else None, assumed, marks, layout, suggestions, guessed)


def _candidates(
    table: Table, options: ReadOptions, known: Sequence[str], answers: Collection[str] | None, layout: Layout | None
) -> Candidates:
    columns = {name: Column(table, name) for name in table.columns}
    scores = [columns[table.column(name)] for name in options.score if name != NONE or NONE in columns]
    weights = [table.column(name) for name in (options.weight, options.count) if name and name != NONE]
    ignored = layout.ignored if layout else ()
    free = [each for name, each in columns.items() if name not in weights and not name.startswith(ignored)]
    outputs = [column for column in free if answers is None or column.name in answers]
    truth, predicted = _settled(table, columns, options, layout)
    return Candidates(
        table,
        columns,
        free,
        outputs,
        truth,
        predicted,
        scores if options.score else None,
        layout,
        answers is not None,
        known,
    )


def _settled(
    table: Table, columns: Mapping[str, Column], options: ReadOptions, layout: Layout | None
) -> tuple[Column | None, list[Column]]:
    """The truth and the predictions that the options name, or else the layout."""
    truth = columns[table.column(options.actual)] if options.actual is not None else None
    predicted = [columns[table.column(name)] for name in options.predicted]
    if truth and truth in predicted:
        raise InputError(f"{quoted(truth.name)} cannot be both the truth and the prediction.")
    if layout and layout.actual and truth is None and columns[layout.actual] not in predicted:
        truth = columns[layout.actual]
    if layout and layout.predicted and not predicted and columns[layout.predicted] is not truth:
        predicted = [columns[layout.predicted]]
    return truth, predicted


def _refuse_continuous(pair: Pair) -> None:
    truth = pair.truth
    fractions = sum(map(is_fraction, truth.labels))
    if 2 * fractions <= len(truth.labels):
        return
    agreement = sum(one == other for one, other in zip(truth.keys, pair.answer.keys, strict=True)) / len(truth.keys)
    mostly_distinct = 2 * len(truth.labels) > sum(map(bool, truth.keys)) and pair.overlap <= 0.75
    if mostly_distinct or (fractions > 100 and agreement < 0.2):
        raise ContinuousTruth(
            f"{quoted(truth.name)} holds continuous values, such as {listed(truth.filled[:3])}, so this looks like a"
            " regression. confmat needs classes: bin the values, or name another column with ",
            Option("actual"),
            ".",
        )


def _model(pair: Pair, leader: Assignment, options: ReadOptions) -> Model:
    """A column of predictions with its scores or, in a file of scores alone, one score."""
    among, stated = leader.among, pair.truth.table.stated
    by_layout = f"{among.layout.tool} writes it so" if among.layout else ""
    reasons = {
        ACTUAL: pair.reason(ACTUAL) or "no other column could be the truth",
        PREDICTED: pair.reason(PREDICTED, FIT),
    }
    if among.truth:
        reasons[ACTUAL] = ASKED if options.actual is not None else by_layout
    if among.predicted:
        reasons[PREDICTED] = ASKED if options.predicted else by_layout
    if stated and pair.truth.name == stated.actual:
        reasons = dict.fromkeys(reasons, "the log's format states it")
    scored = pair if pair.scores else _scores_of(pair, leader)
    if scored and scored.scores:
        reasons["score"] = ASKED if scored.scores.asked else scored.reason(PREDICTED, FIT)
    name = pair.scores.stem or "scores" if pair.scores else pair.answer.name
    return Model(name, None if pair.scores else name, scored.scores if scored else None, reasons)


def _scores_of(model: Pair, leader: Assignment) -> Pair | None:
    """The scores with the model's own name, else a column for each class, else a plain "probability"."""
    own = model.answer.parsed.subject
    models = (pair.answer for pair in leader.labels if pair.answer.is_prediction or pair in leader.models)
    of_others = frozenset[str]().union(*(each.parsed.subject for each in models)) - own
    ranks = {}
    for pair in leader.scores:
        assert pair.scores is not None
        named = vocabulary.parse(pair.scores.stem).subject
        is_sure = pair.scores.classes or pair.scores.asked or pair.answer.is_output or leader.among.unnamed
        if is_sure and named.isdisjoint(of_others):
            ranks[pair] = own.isdisjoint(named), not pair.scores.classes, bool(named)
    return min(ranks, key=ranks.__getitem__, default=None)
