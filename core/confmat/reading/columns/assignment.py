"""The best truth with its predictions, by the weight of the clues, or a question where none clearly leads."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property

from confmat.errors import MessagePart, Option
from confmat.reading import vocabulary
from confmat.reading.columns.clues import (
    ACTUAL,
    PREDICTED,
    Candidates,
    Pair,
    gives_the_marks,
    is_too_varied,
    mentions_it,
    predicts_another,
    predicts_it,
)
from confmat.reading.columns.profile import Column, names_of
from confmat.reading.columns.score_columns import ScoreColumns, asked_scores, find_scores
from confmat.reading.columns.unclear import ColumnsUnclear, Suggestion
from confmat.reading.table.table import Table
from confmat.reading.vocabulary import Truth, Word
from confmat.structs import Frozen
from confmat.text import listed, quoted

# These are sums of the weights in clues.py.
CLEAR_LEAD = 2
ENOUGH_FOR_AN_ANSWER = 6
_RULED_OUT = -8

_MOST_TRUTHS = 8
_MOST_COLUMNS_WEIGHED_FULLY = 50
_MOST_NAMELESS_ANSWERS = 12
_MOST_SUGGESTIONS = 4

Doubt = tuple[str, Sequence[MessagePart]]
"""What is unclear, and the way out."""
_NAME_BOTH = ("Name them with ", Option("actual"), " and ", Option("predicted"), ".")
_NAME_TRUTH = ("Name it with ", Option("actual"), ", or give the file that holds it with ", Option("truth"), ".")
_NAME_ANSWER = ("Name it with ", Option("predicted"), ", or open its file with ", Option("truth"), " naming this one.")


class Given(Frozen):
    """The roles that options or a known layout have settled."""

    truth: Column | None
    predicted: Sequence[Column]
    scores: Sequence[Column] | None
    known_classes: Sequence[str]


class Assignment(Frozen):
    """One truth, with each column weighed as its prediction."""

    labels: Sequence[Pair]
    """The best first. The user's, where they named any."""
    scores: Sequence[Pair]
    asked: bool

    @cached_property
    def answer(self) -> Pair | None:
        """The file's own predictions come before its scores. None if no column is likely to be either."""
        labels = [pair for pair in self.labels[:1] if self.asked or _is_likely(pair)]
        prose = [pair for pair in self.labels if pair.is_prose]
        empty = [
            pair for pair in self.labels if vocabulary.names_prediction(pair.answer.name) and not pair.answer.filled
        ]
        return next(iter([*labels, *prose, *self.scores, *empty]), None)

    @property
    def best(self) -> Pair:
        return self.answer or max((*self.labels[:1], *self.scores[:1]), key=Pair.weight)

    @property
    def weight(self) -> int:
        """By whichever of the predictions and the scores says more for this truth."""
        return max(pair.weight() for pair in (self.best, *self.scores[:1]))

    @property
    def models(self) -> list[Pair]:
        """The columns of predicted labels: the best and those named as it is, mostly in the file's order."""
        best = self.best
        if best.scores or self.asked:
            return list(self.labels) if self.asked else []
        found = (pair for pair in self.labels if pair is best or _is_another_model(pair, best))
        return sorted(found, key=_model_order)


def _is_likely(pair: Pair) -> bool:
    return pair.weight(PREDICTED) >= ENOUGH_FOR_AN_ANSWER


def _model_order(pair: Pair) -> tuple[int, ...]:
    """Those that the file itself treats as its answer come first, and the rest keep their order, however good."""
    by_name = (predicts_it(pair), mentions_it(pair))
    signs = (*by_name, not _holds_sentences(pair), gives_the_marks(pair), pair.is_about(Word.PARSED))
    return *(not sign for sign in signs), pair.answer.place


def _holds_sentences(pair: Pair) -> bool:
    """Whether most answers are not the truth's labels, and some are several words longer than any of those."""
    answer, truth = (max((key.count(" ") for key in each.labels), default=0) for each in (pair.answer, pair.truth))
    return not pair.shares_labels and answer > truth + 2


def _is_another_model(pair: Pair, best: Pair) -> bool:
    alike = vocabulary.names_prediction(pair.answer.name) == vocabulary.names_prediction(best.answer.name)
    doubts = [clue for clue in pair.clues if clue.role == PREDICTED and clue.weight < 0 and clue not in best.clues]
    is_likely = pair.overlap > 0 and _is_likely(pair) and not doubts
    is_named = best.is_named_output and pair.is_named_output and alike
    return is_named and (is_likely or _differ_only_in_model(pair.answer, best.answer))


def _differ_only_in_model(one: Column, other: Column) -> bool:
    """True for svm_pred and knn_pred with values of one kind. In a few rows, a poor model may name no true class."""
    difference = set(one.parsed.words) ^ set(other.parsed.words)
    are_models = one.parsed.has(Word.MODEL) and other.parsed.has(Word.MODEL) and difference <= Word.MODEL.words
    is_same_kind = bool(one.filled) and bool(one.numbers) == bool(other.numbers)
    # Alone, "model" or "dt" may head anything.
    return are_models and is_same_kind and vocabulary.names_prediction(one.name)


def ranked_assignments(among: Candidates, given: Given) -> list[Assignment]:
    """One for each column that could be the truth, the best first."""
    labels = [column for column in among.columns if _could_hold_labels(column, among)]
    truths = [given.truth] if given.truth else _likely_truths(among, given, labels)
    found = (_assignment(among, given, truth, set(labels)) for truth in truths)
    return sorted((each for each in found if each.labels or each.scores), key=lambda each: -each.weight)


def _could_hold_labels(column: Column, among: Candidates) -> bool:
    """False for the features and free text that no name speaks for, which a wide table then need not profile."""
    if column.is_named:
        return True
    return len(among.columns) <= 3 or (
        len(column.distinct) <= max(100, 0.8 * len(column.values)) and not column.fractional
    )


def _likely_truths(among: Candidates, given: Given, labels: Sequence[Column]) -> list[Column]:
    """The few columns that do best as the truth, when each is weighed against the best-named answers."""
    asked = [*given.predicted, *(given.scores or ())]
    taken = {*asked, *(among.answers if among.joined else ())}
    truths = [column for column in labels if column not in taken and not vocabulary.names_score(column.name)]
    if len(truths) <= 1 or len(among.columns) <= _MOST_TRUTHS:
        return truths
    answers = asked[:2] or _best_named_answers(among)
    is_wide = len(among.columns) > _MOST_COLUMNS_WEIGHED_FULLY
    if is_wide:
        truths = _worth_weighing(truths, answers)

    def weight(truth: Column) -> int:
        pairs = (
            Pair(among, truth, each, ScoreColumns.of(each) if each.fractional else None)
            for each in answers
            if each is not truth
        )
        return max((pair.weight() for pair in pairs), default=0)

    weights = {truth: weight(truth) for truth in truths}
    leaders = sorted(truths, key=weights.__getitem__, reverse=True)[:_MOST_TRUTHS]
    return [truth for truth in leaders if not is_wide or weights[truth] > weights[leaders[0]] - 2 * CLEAR_LEAD]


def _worth_weighing(truths: Sequence[Column], answers: Sequence[Column]) -> list[Column]:
    """All the truths, or only those with telling names where a well-named one holds the predictions."""
    labels = (each for each in truths if vocabulary.says_truth(each.name) or each.parsed.words == ("label",))
    if not any(answer.overlap(label) >= 0.5 for label in labels for answer in answers if answer is not label):
        return list(truths)
    subjects = frozenset[str]().union(*(answer.parsed.subject for answer in answers))
    return [each for each in truths if each.is_named or not subjects.isdisjoint(each.parsed.subject)]


def _best_named_answers(among: Candidates) -> list[Column]:
    named = [column for column in among.cases if column.is_named]
    return sorted(named, key=_answer_name_order)[:3] or among.cases[:2]


def _answer_name_order(column: Column) -> list[bool]:
    tests = (vocabulary.names_prediction, vocabulary.names_output, vocabulary.names_answer, vocabulary.truth_strength)
    return [not test(column.name) for test in tests]


def _assignment(among: Candidates, given: Given, truth: Column, labelled: Collection[Column]) -> Assignment:
    answers = [column for column in among.answers if column is not truth and column not in (given.scores or ())]
    if given.scores is not None:
        scores = asked_scores(given.scores, truth, given.known_classes)
    else:
        scores = find_scores([column for column in answers if not column.is_id], truth, given.known_classes)
    if given.predicted:
        return _as_asked(among, given, truth, scores)
    holding = {name for score in scores for name in score.columns}
    answers = [column for column in answers if column.name not in holding]
    labels = [Pair(among, truth, each) for each in _likely_labels(among, answers, truth, labelled)]
    scored = _scored_pairs(among, given, truth, scores)
    if not scored and given.scores is None:
        scored = _scores_under_any_name(among, truth, answers)
    return Assignment(sorted(labels, key=Pair.weight, reverse=True), scored, asked=False)


def _likely_labels(
    among: Candidates, answers: Sequence[Column], truth: Column, labelled: Collection[Column]
) -> list[Column]:
    """In the file's order. Of those that no name speaks for, a few are enough to show that it is a toss-up."""
    found = [column for column in answers if column in labelled and not _is_score(column, truth)]
    if any(vocabulary.names_prediction(column.name) and column.overlap(truth) >= 0.5 for column in found):
        return [column for column in found if column.is_named or len(found) <= _MOST_NAMELESS_ANSWERS]
    nameless = sorted((column for column in found if not column.is_named), key=lambda column: -column.overlap(truth))
    left_out = set(nameless[_MOST_NAMELESS_ANSWERS:]).difference(among.siblings)
    return [column for column in found if column not in left_out]


def _as_asked(among: Candidates, given: Given, truth: Column, scores: Sequence[ScoreColumns]) -> Assignment:
    """The assignment that --predicted gives. It may name scores as well as labels."""
    holding = {name: score for score in scores for name in score.columns}
    numeric = [each for each in given.predicted if each.name in holding or _is_score(each, truth)]
    labels = [Pair(among, truth, each) for each in given.predicted if each not in numeric]
    own = [holding.get(each.name) or ScoreColumns.of(each, asked=True) for each in numeric]
    scores = list(dict.fromkeys([*own, *(scores if labels else ())]))
    return Assignment(labels, _scored_pairs(among, given, truth, scores), asked=True)


def _scored_pairs(among: Candidates, given: Given, truth: Column, scores: Sequence[ScoreColumns]) -> list[Pair]:
    by_name = {column.name: column for column in (*among.columns, *given.predicted, *(given.scores or ()))}
    pairs = (Pair(among, truth, by_name[score.columns[0]], score) for score in scores)
    return [pair for pair in pairs if (pair.scores and pair.scores.asked) or not predicts_another(pair)]


def _scores_under_any_name(among: Candidates, truth: Column, answers: Sequence[Column]) -> list[Pair]:
    few = [each for each in answers if len(among.cases) <= 2 or vocabulary.names_answer(each.name)]
    pairs = (Pair(among, truth, each, ScoreColumns.of(each)) for each in few if _is_score(each, truth))
    return list(filter(_is_likely, pairs))


def _is_score(column: Column, truth: Column) -> bool:
    return column.fractional and not truth.fractional


def clear_leader(table: Table, given: Given, ranked: Sequence[Assignment]) -> Assignment:
    """The first of the assignments. Raises ColumnsUnclear unless it is likely in itself, and well ahead."""
    if doubt := _doubt_about_the_truth(table, given, ranked) or _doubt_about_the_answer(given, ranked):
        raise ColumnsUnclear(table, *doubt, suggest(ranked))
    return ranked[0]


def _doubt_about_the_truth(table: Table, given: Given, ranked: Sequence[Assignment]) -> Doubt | None:
    if len(table.columns) == 1:
        return "It has only one column.", ["Name the file of true labels with ", Option("truth"), "."]
    if given.truth:
        return None
    if not ranked or not _has_likely_truth(ranked[0]):
        if given.predicted or any(map(vocabulary.names_output, table.columns)):
            return "It has predictions, but no column that is surely the truth.", _NAME_TRUTH
        return "It is not clear which column is the truth and which the prediction.", _NAME_BOTH
    truth, rivals = ranked[0].best.truth, _rival_truths(ranked[0], ranked[1:])
    if any(_is_namesake(rival, truth) for rival in rivals):
        return f"Two columns are called {quoted(truth.name)}.", _NAME_BOTH
    return (f"The truth could be {listed(names_of([truth, *rivals]), last='or')}.", _NAME_TRUTH) if rivals else None


def _doubt_about_the_answer(given: Given, ranked: Sequence[Assignment]) -> Doubt | None:
    if not ranked or ranked[0].answer is None:
        truth = given.truth or ranked[0].best.truth
        return f"No column is surely a prediction of {quoted(truth.name)}.", _NAME_ANSWER
    if rivals := _rival_answers(ranked[0]):
        cause = f"The prediction could be {listed(names_of([ranked[0].best.answer, *rivals]), last='or')}."
        return cause, ["Name it with ", Option("predicted"), ", once for each model."]
    return None


def _is_namesake(column: Column, other: Column) -> bool:
    return column.name.lower() == f"{other.name}_2".lower()


def _has_likely_truth(leader: Assignment) -> bool:
    best = leader.best
    if best.scores and not vocabulary.says_truth(best.truth.name) and best.truth.follows(best.answer, closely=True):
        return False  # A file of decisions with their scores, which would be right in every row.
    if best.weight(ACTUAL) > CLEAR_LEAD:
        return True
    if may_be_any_flag(best) and not _stands_like_a_truth(best):
        return False
    if best.among.joined:
        return leader.answer is not None
    # Only its values speak for it, so the answer needs a name, and the truth must be no copy of it.
    is_named = best.is_named_output or bool(leader.scores)
    return best.weight(ACTUAL) >= 0 and leader.answer is not None and (leader.asked or is_named) and not best.is_copy


def may_be_any_flag(pair: Pair) -> bool:
    """Whether all that speaks for the truth is its being yes or no, as any such feature would be."""
    truth = pair.truth
    has_more = pair.weight(ACTUAL) > CLEAR_LEAD or truth.parsed.is_only(Word.OUTCOME) or gives_the_marks(pair)
    return truth.is_flag and not (has_more or pair.strength or pair.among.needs_no_names)


def _stands_like_a_truth(pair: Pair) -> bool:
    """Whether it comes just before a model's output, and is not named as has_garden is."""
    truth = pair.truth
    after = truth.table.columns[truth.place + 1 : truth.place + 2]
    is_last = any(name == pair.answer.name or vocabulary.names_output(name) for name in after)
    return is_last and not truth.parsed.has(Word.POSSESSION)


def _rival_truths(leader: Assignment, others: Sequence[Assignment]) -> list[Column]:
    best, rivals = leader.best, []
    for other in others:
        truth = other.best.truth
        is_close = other.weight > leader.weight - CLEAR_LEAD or _is_namesake(truth, best.truth)
        is_rival = (is_close and other.best.weight(ACTUAL) >= 0) or _casts_doubt(other.best, best)
        if is_rival and (truth is best.answer or not truth.mirrors(best.truth)):
            rivals.append(truth)
    return rivals


def _casts_doubt(other: Pair, best: Pair) -> bool:
    """Whether a truth that is well behind still has something for it that the leader lacks."""
    if other.truth is best.answer or is_too_varied(other):
        return False
    if _is_a_task(best) and _is_a_task(other) and other.strength >= best.strength:
        return True
    if best.weight(ACTUAL) <= CLEAR_LEAD:  # No name speaks for the leader.
        return other.strength >= Truth.LABEL or (other.truth.parsed.has(Word.ANSWER) and other.shares_labels)
    # A ticket has a class too, and there may be more of those than were predicted.
    has_the_classes = other.answer is best.answer and other.truth.labels == best.answer.labels != best.truth.labels
    return best.truth.parsed.words in (("class",), ("category",)) and has_the_classes and len(best.answer.labels) > 1


def _is_a_task(pair: Pair) -> bool:
    """Whether the two are classes under one name, as true_topic and predicted_topic are. A file may hold several."""
    return predicts_it(pair) and pair.shares_labels and not pair.truth.fractional


def _rival_answers(leader: Assignment) -> list[Column]:
    best, models = leader.best, leader.models
    if best.scores or leader.asked:
        return []
    close = (pair for pair in leader.labels if pair not in models and pair.weight() > best.weight() - CLEAR_LEAD)
    is_parsed = best.is_about(Word.PARSED)
    return [pair.answer for pair in close if not is_parsed and not pair.answer.mirrors(best.answer)]


def suggest(ranked: Sequence[Assignment], first: Pair | None = None) -> list[Suggestion]:
    """The likeliest pairs of columns that can be counted against each other."""
    pairs = [pair for each in ranked for pair in each.labels[:_MOST_SUGGESTIONS]]
    pairs += [each.best for each in ranked if each.best.scores]
    usable = [
        pair for pair in pairs if pair.weight() > 0 and pair.weight(ACTUAL) > _RULED_OUT and _can_be_counted(pair)
    ]
    usable.sort(key=lambda pair: (pair is not first, -pair.weight(), abs(pair.answer.place - pair.truth.place)))
    found = []
    for pair in usable[:_MOST_SUGGESTIONS]:
        actual = Option("actual", pair.truth.name.removesuffix(vocabulary.OF_THE_TRUTHS_FILE))
        predicted = Option("predicted", pair.answer.name)
        has_one_truth = pair.among.joined and len(ranked) == 1
        found.append(Suggestion((predicted,) if has_one_truth else (actual, predicted), pair.summary))
    return found


def _can_be_counted(pair: Pair) -> bool:
    if pair.scores is None:
        return pair.overlap > 0 and not pair.truth.fractional
    return len(pair.truth.labels) == (len(pair.scores.classes) or 2)
