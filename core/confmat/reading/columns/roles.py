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
from confmat.reading.options import ReadOptions
from confmat.reading.table.table import Table
from confmat.reading.values import is_fraction
from confmat.structs import Frozen, field, replace
from confmat.text import listed, quoted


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
    score_sets: tuple[ScoreColumns, ...] = ()
    """Every set of scores by class that was found, such as logits that no model uses beside its probabilities."""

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
    among = Candidates(table, options, known_classes, answers, layout or Layout("", ()))
    ranked = ranked_assignments(among)
    if ranked and not options.labels and (ranked[0].best.truth.strength or not ranked[0].is_guessed):
        _refuse_continuous(ranked[0].best)
    check_clear_lead(among, ranked)
    leader, truth = ranked[0], ranked[0].best.truth.name
    models = tuple(_model(pair, leader) for pair in leader.models)
    used = Roles(truth, models, None, None).used
    key = _key([column for column in among.columns if column.name not in used and column.is_id])
    weight = find_weight(table, options, among.columns, used)
    marks = tuple(each for each in among.marks.values() if each.column not in used)
    suggestions = tuple(suggest(ranked, first=leader.models[0]))
    assumed, guessed = leader.is_assumed, leader.is_guessed
    sets = tuple(pair.scores for pair in leader.scores if pair.scores and pair.scores.classes)
    return Roles(truth, models, weight, key, assumed, marks, layout, suggestions, guessed, sets)


def _key(ids: Sequence[Column]) -> str | None:
    return max(ids, key=lambda column: (len(column.distinct), not column.is_index)).name if ids else None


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


def _model(pair: Pair, leader: Assignment) -> Model:
    """A column of predictions with its scores or, in a file of scores alone, one score."""
    scored = pair if pair.scores else _scores_of(pair, leader)
    reasons = {ACTUAL: pair.reason(ACTUAL) or "no other column could be the truth"}
    reasons |= {role: each.reason(PREDICTED, FIT) for role, each in ((PREDICTED, pair), ("score", scored)) if each}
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
