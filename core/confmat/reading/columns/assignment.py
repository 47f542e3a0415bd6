"""The best truth with its predictions, by the weight of the clues, or a question where none clearly leads."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, filterfalse

from confmat.errors import Option
from confmat.reading import vocabulary
from confmat.reading.columns.candidates import MOST_WEIGHED, Candidates
from confmat.reading.columns.clues import ACTUAL, ASKED, FIT, PREDICTED, Pair, predicts_another
from confmat.reading.columns.profile import Column, names_of
from confmat.reading.columns.score_columns import ScoreColumns, asked_scores, find_scores
from confmat.reading.columns.unclear import ColumnsUnclear, Suggestion
from confmat.reading.vocabulary import Truth, Word
from confmat.structs import Frozen
from confmat.text import listed, quoted, visible

# These are sums of the weights in clues.py.
CLEAR_LEAD = 2
ENOUGH_FOR_A_TRUTH = 3
ENOUGH_FOR_AN_ANSWER = 6

_MOST_SUGGESTIONS = 4
_NAME_BOTH = ("Name them with ", Option("actual"), " and ", Option("predicted"), ".")
_NAME_TRUTH = ("Name it with ", Option("actual"), ", or give the file that holds it with ", Option("truth"), ".")
_NAME_ANSWER = ("Name it with ", Option("predicted"), ", or open its file with ", Option("truth"), " naming this one.")
_NAME_MODELS = ("Name it with ", Option("predicted"), ", once for each model.")


class Assignment(Frozen, eq=False):
    """One truth, with each column weighed as its prediction or its score."""

    among: Candidates
    labels: Sequence[Pair]
    scores: Sequence[Pair]

    @cached_property
    def likely(self) -> list[Pair]:
        """The pairs that could be counted without asking."""
        return [*filter(_is_likely, self.labels), *self.scores]

    @cached_property
    def best(self) -> Pair:
        """The file's own predictions come before its scores, unless they are blank."""
        pairs = self.likely or self.labels
        return max(pairs, key=lambda p: (bool(p.answer.numbers or p.answer.filled), not p.scores, p.weight()))

    @cached_property
    def weight(self) -> int:
        """By whichever of the predictions and the scores says more for this truth."""
        return max(pair.weight() for pair in (self.best, *self.scores[:1]))

    @cached_property
    def models(self) -> list[Pair]:
        """The best and its like. Those that the file says most for come first, however well each does."""
        if self.among.predicted:
            return list(self.labels or self.scores)
        if self.best.scores:
            return [pair for pair in self.scores if not _has_further_doubts(pair, self.best)]
        found = (pair for pair in self.labels if pair is self.best or _is_another_model(pair, self.best))
        return sorted(found, key=lambda pair: -pair.weight(ACTUAL, PREDICTED))

    @property
    def is_guessed(self) -> bool:
        """Whether no more speaks for the truth than would for any yes-or-no feature."""
        return not self.among.joined and self.best.weight(ACTUAL) < ENOUGH_FOR_A_TRUTH

    @property
    def is_assumed(self) -> bool:
        """Whether the names leave open which of the two columns is the truth."""
        among, best = self.among, self.best
        is_given = among.joined or among.truth or among.predicted
        is_said = best.truth.says_truth and best.truth.strength >= min(best.answer.strength, Truth.KIND)
        return not (is_given or best.scores or best.is_named_output or is_said)


def _is_likely(pair: Pair) -> bool:
    return pair.weight(PREDICTED, FIT) >= ENOUGH_FOR_AN_ANSWER


def _has_further_doubts(pair: Pair, best: Pair) -> bool:
    return any(clue.role == PREDICTED and clue.weight < 0 and clue not in best.clues for clue in pair.clues)


def _is_another_model(pair: Pair, best: Pair) -> bool:
    answer, first = pair.answer, best.answer
    if not best.is_named_output or _has_further_doubts(pair, best):
        return False
    if not pair.is_named_output:
        # Models stand together: after bert_pred, a column of such labels is a model with a name of its own.
        follows_a_model = answer.place > first.place and bool(first.parsed.subject - pair.truth.task)
        return follows_a_model and (pair.shares_words or (pair.overlap > 0 and answer.strength == Truth.HINTED))
    if answer.parsed.has(Word.MODEL) and answer.is_prediction and answer.filled and not pair.is_prose:
        return bool(answer.numbers) == bool(first.numbers)  # A poor one may name no true class.
    is_alike = answer.is_prediction == first.is_prediction or (answer.parsed.has(Word.MODEL) and answer.strength > 0)
    return is_alike and _is_likely(pair) and pair.overlap > 0 and pair.shares_labels >= best.shares_labels


def ranked_assignments(among: Candidates) -> list[Assignment]:
    """One for each column that could be the truth, the best first."""
    taken = {*among.predicted, *(among.answers if among.joined else ())}
    tasks = {frozenset[str](), *(each.task for each in among.answers if each.is_output)}
    truths = [each for each in among.shortlist if not (each in taken or each.is_output)]
    truths.sort(key=lambda each: (each.task not in tasks, -each.strength))
    found = (_assignment(among, truth) for truth in ([among.truth] if among.truth else truths[:MOST_WEIGHED]))
    found = (each for each in found if each.labels or each.scores)
    return sorted(found, key=lambda each: (-each.weight, each.best.truth.place))


def _assignment(among: Candidates, truth: Column) -> Assignment:
    if among.options.score:
        scores = asked_scores(among.scores, truth, among.known_classes)
    else:
        scores = find_scores([each for each in among.cases if each is not truth], truth, among.known_classes)
    holding = {name: score for score in scores for name in score.columns}
    answers = among.predicted or filter((set(among.answers) - {truth}).__contains__, among.shortlist)
    labels = [each for each in answers if each.name not in holding and (truth.fractional or not each.fractional)]
    if among.predicted:  # It may name scores as well as labels.
        named = (
            holding.get(each.name) or ScoreColumns.of(each, True) for each in among.predicted if each not in labels
        )
        scores = list(dict.fromkeys([*named, *(scores if labels else ())]))
    scored = (Pair(among, truth, among.by_name[each.columns[0]], each) for each in scores)
    return Assignment(among, [Pair(among, truth, each) for each in labels], list(filterfalse(predicts_another, scored)))


def check_clear_lead(among: Candidates, ranked: Sequence[Assignment]) -> None:
    """Raises ColumnsUnclear unless the first of the assignments is likely in itself, and well ahead."""

    def question(cause: str, way_out: Sequence[str | Option]) -> ColumnsUnclear:
        return ColumnsUnclear(among.table, cause, way_out, suggest(ranked))

    if len(among.by_name) == 1:
        raise question("It has only one column.", ["Name the file of true labels with ", Option("truth"), "."])
    if not (among.truth or (ranked and _has_likely_truth(ranked[0]))):
        if among.predicted or any(each.is_output for each in among.answers):
            raise question("It has predictions, but no column that is surely the truth.", _NAME_TRUTH)
        raise question("It is not clear which column is the truth and which the prediction.", _NAME_BOTH)
    truth = among.truth or ranked[0].best.truth
    rivals = [other.best.truth for other in ranked[1:] if _is_a_rival(other, ranked[0])]
    if any(_is_namesake(each, truth) for each in rivals):
        raise question(f"Two columns are called {quoted(truth.name)}.", _NAME_BOTH)
    if rivals:
        raise question(f"The truth could be {listed(names_of([truth, *rivals]), last='or')}.", _NAME_TRUTH)
    if not ranked or not ranked[0].likely:
        raise question(f"No column is surely a prediction of {quoted(truth.name)}.", _NAME_ANSWER)
    if len(rivals := _close_answers(ranked[0])) > 1:
        raise question(f"The prediction could be {listed(names_of(rivals), last='or')}.", _NAME_MODELS)


def _has_likely_truth(leader: Assignment) -> bool:
    best = leader.best
    if best.weight(ACTUAL) < 0 or _is_about_something_else(leader):
        return False
    if leader.is_assumed:  # A weak name must at least agree with the order of the columns.
        return not leader.is_guessed and (not leader.likely or best.truth.place < best.answer.place)
    return not leader.is_guessed or (bool(leader.among.predicted) and best.is_alone) or _stands_like_a_truth(best)


def _is_about_something_else(leader: Assignment) -> bool:
    """Whether a flag has neither its name nor its values in common with any model, as clicked and conversion_prob.

    This is no clue, because how the values go together may raise a question, but must never choose a truth.
    """
    truth, answer = leader.best.truth, leader.best.answer
    differ = truth.task and answer.task and truth.task.isdisjoint(answer.task)
    is_sure = leader.among.joined or not {"actual", "true"}.isdisjoint(truth.parsed.words)
    return bool(differ) and not is_sure and all(truth.is_unrelated_to(pair.answer) for pair in leader.models)


def _stands_like_a_truth(pair: Pair) -> bool:
    """Whether it comes just before a model's output, which goes with it too closely for a mere feature.

    A model that is always wrong passes as well as one that is always right, and any that fails is asked about.
    """
    truth = pair.truth
    is_last = truth.next_name == pair.answer.name or vocabulary.names_output(truth.next_name)
    has_features = any(each is not truth and not each.may_be_output for each in pair.among.cases)
    return (
        is_last
        and len(truth.labels) == 2
        and not pair.is_copy
        and truth.goes_with(pair.answer, 0.5 if has_features else 0)
    )


def _is_a_rival(other: Assignment, leader: Assignment) -> bool:
    """Whether another truth is close behind, is better named, or has a prediction of its own."""
    rival, best = other.best, leader.best
    is_reversed = rival.truth is best.answer
    if rival.shares_words and rival.truth.parsed.has(Word.ANSWER) and best.weight(ACTUAL) == ENOUGH_FOR_A_TRUTH:
        return not is_reversed  # In a training set, "output" or "response" is the truth.
    if rival.weight(ACTUAL) < 0 or (rival.truth.mirrors(best.truth) and not is_reversed):
        return False
    if other.weight > leader.weight - CLEAR_LEAD or _is_namesake(rival.truth, best.truth):
        return True
    is_a_task = all(each.is_named_after and each.shares_labels for each in (rival, best))
    return not is_reversed and rival.weight(ACTUAL) >= best.weight(ACTUAL) + (-CLEAR_LEAD if is_a_task else CLEAR_LEAD)


def _is_namesake(column: Column, other: Column) -> bool:
    return column.name.lower() == f"{other.name}_2".lower()


def _close_answers(leader: Assignment) -> list[Column]:
    """The best prediction, and the columns that come close to it and are no other model."""
    best = leader.best
    close = (pair for pair in leader.labels if not best.scores and pair.weight() > best.weight() - CLEAR_LEAD)
    others = (pair.answer for pair in close if pair not in leader.models)
    # A flag such as is_generated is named like an answer, but the model's own would go with its plain score.
    plain = (pair.answer for pair in leader.scores[:1] if _can_be_counted(pair) and not pair.answer.task)
    apart = [
        each
        for each in plain
        if not (best.answer.is_output or leader.among.predicted) and best.answer.is_unrelated_to(each)
    ]
    return [best.answer, *apart, *(each for each in others if not each.mirrors(best.answer))]


def _can_be_counted(pair: Pair) -> bool:
    if pair.scores:
        return pair.fits and bool(pair.scores.classes or not pair.answer.is_confidence_of(pair.truth))
    return pair.overlap > 0 and not pair.truth.fractional


def suggest(ranked: Sequence[Assignment], first: Pair | None = None) -> list[Suggestion]:
    """The likeliest pairs of columns that can be counted against each other."""
    scores = (each.scores[:1] for each in ranked if each.best.scores or not each.best.answer.is_output)
    pairs = chain(*(each.labels for each in ranked), *scores)
    usable = [pair for pair in pairs if pair.weight() > 0 and _can_be_counted(pair)]
    usable.sort(key=lambda pair: (pair is not first, -pair.weight(), abs(pair.answer.place - pair.truth.place)))
    found = []
    for pair in usable[:_MOST_SUGGESTIONS]:
        actual = Option("actual", pair.truth.name.removesuffix(vocabulary.OF_THE_TRUTHS_FILE))
        predicted = Option("predicted", pair.answer.name)
        # That the user named one side says nothing for the other, so any other clue comes first.
        clue = min((clue for clue in pair.clues if clue.weight > 0), key=lambda clue: clue.reason == ASKED)
        about = pair.truth if clue.role == ACTUAL else pair.answer
        answers = ("score", pair.scores.columns) if pair.scores else (PREDICTED, (pair.answer.name,))
        columns = (ACTUAL, (pair.truth.name,)), answers
        options = (predicted,) if pair.among.joined and len(ranked) == 1 else (actual, predicted)
        found.append(Suggestion(options, f"{visible(about.name)}: {clue.reason}", columns))
    return found
