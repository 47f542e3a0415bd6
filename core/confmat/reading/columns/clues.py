"""The clues to which column is the truth and which the prediction. None rewards a high accuracy."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from operator import eq

from confmat.reading import vocabulary
from confmat.reading.columns.candidates import Candidates
from confmat.reading.columns.marks import MARK_WORDS
from confmat.reading.columns.profile import ENOUGH_ROWS, Column
from confmat.reading.columns.score_columns import ScoreColumns, may_be_a_feature
from confmat.reading.vocabulary import Truth, Word
from confmat.structs import Frozen

ACTUAL, PREDICTED, FIT = "actual", "predicted", "fit"
"""What a clue is about: the truth, the answer in itself, or how well the answer's values suit the truth."""
ASKED = "you named it"
SETTLED = 100
"""The weight of a clue that no others can outweigh."""


class Clue(Frozen):
    role: str
    weight: int
    reason: str
    test: Callable[[Pair], object]


class Pair(Frozen, eq=False):
    """One column as the truth, and another as a model's labels or, with `scores`, as the first of its scores."""

    among: Candidates
    truth: Column
    answer: Column
    scores: ScoreColumns | None = None

    @cached_property
    def clues(self) -> list[Clue]:
        return [clue for clue in CLUES if clue.test(self)]

    def weight(self, *roles: str) -> int:
        """The sum of the clues with these roles, or of all."""
        return sum(clue.weight for clue in self.clues if not roles or clue.role in roles)

    def reason(self, *roles: str) -> str:
        clues = [clue for clue in self.clues if clue.role in roles and clue.weight > 0]
        return ", and ".join(clue.reason for clue in clues[: 1 if self.weight(*roles) > SETTLED / 2 else 2])

    @cached_property
    def overlap(self) -> float:
        """The share of the answers that are among the truth's labels."""
        if self.scores:
            return 0
        known = self.among.known_keys
        return 1 if known and self.truth.labels | self.answer.labels <= known else self.answer.overlap(self.truth)

    @property
    def shares_labels(self) -> bool:
        return self.overlap >= 0.5

    @property
    def shares_words(self) -> bool:
        """Whether the shared labels are words. Any feature may share small numbers, or yes and no."""
        return self.shares_labels and not (self.truth.is_flag or self.truth.numbers)

    @property
    def is_prose(self) -> bool:
        """Whether the answers are not the labels, but have them within, as "Answer: spam" has."""
        return not (self.scores or self.shares_labels) and self.answer.quotes(self.truth)

    @property
    def fits(self) -> bool:
        """Whether the truth has the classes that the output is about, and hardly any more."""
        if self.scores:
            return len(self.truth.labels) == (len(self.scores.classes) or 2)
        most = max(2, 3 * len(self.answer.labels) - 4)  # A poor model leaves some out, but a yes and a no are all.
        return self.shares_words or (self.shares_labels and len(self.truth.labels) <= most)

    @cached_property
    def is_named_after(self) -> bool:
        """Whether the answer's name is the truth's with a word for an output, as churn_pred is of true_churn."""
        truth, answer = self.truth, self.answer
        if truth.parsed.has(Word.MODEL) or not answer.may_be_output or (self.scores and not answer.is_prediction):
            return False
        # What is predicted may itself be called "response" or "decision".
        rest = tuple(word for word in answer.parsed.words if word not in Word.PREDICTION.words)
        return truth.task == answer.task != frozenset() or (truth.may_be_output and rest == truth.parsed.words)

    @property
    def is_mentioned(self) -> bool:
        """Whether the output's name has the truth's among other words, or is a score named after it."""
        is_part = frozenset() < self.truth.task <= self.answer.task and not self.truth.parsed.has(Word.MODEL)
        return is_part and self.is_named_output and bool(self.scores or self.overlap) and not self.is_named_after

    @cached_property
    def is_named_output(self) -> bool:
        """Whether the answer is named like a model or its output, or as known models in the file are."""
        answer = self.answer
        is_sibling = not (answer.strength or self.among.family_words.isdisjoint(answer.task - self.truth.task))
        return answer.is_output or answer.is_answer or self.is_named_after or (is_sibling and self.shares_labels)

    @property
    def is_copy(self) -> bool:
        return self.overlap == 1 and len(self.truth.values) >= ENOUGH_ROWS and self.truth.keys == self.answer.keys

    @property
    def is_alone(self) -> bool:
        """Whether nothing else could be the model's output."""
        return [each for each in self.among.cases[:3] if each is not self.truth] == [self.answer]

    @property
    def needs_no_names(self) -> bool:
        """Whether the columns have no other reason to be there than as the truth or an answer."""
        return self.among.unnamed or self.among.joined

    def is_about(self, *kinds: Word) -> bool:
        """Whether the answer's name has such a word that the truth's lacks, unlike actual_time and pred_time."""
        own = (word for word in self.answer.parsed.words if word not in self.truth.parsed.words)
        return self.answer.parsed.has(*kinds) and any(word in kind.words for word in own for kind in kinds)


def _is_hinted(pair: Pair) -> bool:
    """A yes or a no under a name such as manual_review or business_class is more often a feature."""
    truth = pair.truth
    is_feature = truth.strength != Truth.HINTED or (truth.is_flag and "label" not in truth.parsed.words)
    return not (is_feature or truth.is_outcome)


def _is_named_like_a_feature(pair: Pair) -> bool:
    name = pair.truth.parsed
    return not pair.truth.strength and (name.is_only(Word.FEATURE) or name.has(Word.EARLIER))


def _is_known_by_its_classes(pair: Pair) -> bool:
    """Whether a truth with no telling name holds the output's classes, which are more than a yes and a no."""
    truth, answer = pair.truth, pair.answer
    if truth.strength or truth.is_outcome or pair.among.unnamed or truth.is_flag:
        return False
    if pair.scores:
        return not truth.numbers and bool(pair.scores.classes or truth.labels & answer.parsed.subject)
    is_an_answer = pair.is_named_output or not answer.strength or answer in pair.among.decisions
    return is_an_answer and pair.fits and (pair.shares_words or len(truth.labels) > 2)


def _is_unconnected(pair: Pair) -> bool:
    """Whether a weakly named truth lacks the output's classes. A ticket has a class too, and a point has a y."""
    is_weak = pair.truth.strength <= Truth.HINTED or (pair.truth.parsed.words in (("class",), ("y",)) and pair.overlap)
    return bool(is_weak) and not (pair.among.unnamed or pair.is_named_after or pair.fits)


def _is_too_varied(pair: Pair) -> bool:
    """Whether the truth has far more values than the answer, as measurements, row numbers or texts would."""
    truth = pair.truth
    if truth.fractional or pair.scores:
        return truth.fractional and not pair.shares_labels
    is_varied = (truth.unique and bool(truth.numbers)) or 2 * len(truth.labels) > len(truth.values) >= ENOUGH_ROWS
    return is_varied and not pair.shares_words and len(truth.labels) >= 2 * len(pair.answer.labels) > 2


def predicts_another(pair: Pair) -> bool:
    answer = pair.answer
    is_asked = pair.scores and pair.scores.asked
    if is_asked or not (answer.is_prediction and answer.task) or answer.task == pair.truth.task:
        return False
    others = (each for each in pair.among.shortlist if each.task == answer.task and not each.is_output)
    return any(answer.overlap(other) >= 0.5 and not other.mirrors(pair.truth) for other in others)


def _gives_the_marks(pair: Pair) -> bool:
    others = [marks for name, marks in pair.among.marks.items() if name not in (pair.truth.name, pair.answer.name)]
    if not others or not pair.overlap or len(pair.truth.values) < 8:
        return False
    right = [truth == answer for truth, answer in zip(pair.truth.keys, pair.answer.keys, strict=True)]
    return any(all(map(eq, map(marks.says_right, pair.truth.table.sample[marks.column]), right)) for marks in others)


def _truth_is_marks(pair: Pair) -> bool:
    """False where "correct" holds the yes and no that were predicted, or "is_match" is what was predicted."""
    marks = pair.among.marks.get(pair.truth.name)
    if marks is None or pair.is_named_after or pair.is_mentioned:
        return False
    in_words = pair.overlap > 0 and pair.truth.labels <= {"yes", "no", "y", "n"}
    return not in_words and (marks.certain or pair.truth.strength <= Truth.KIND)


def _truth_is_a_decision(pair: Pair) -> bool:
    """A label with nothing but its confidence is let through, to be refused as that once the scores are read."""
    if not pair.scores or pair.truth.says_truth or pair.truth not in pair.among.decisions:
        return False
    return not (pair.is_alone and pair.answer.is_confidence_of(pair.truth))


def _is_bookkeeping(column: Column, pair: Pair) -> bool:
    """Without a header, a column that looks like an id may be a few labels that each occur once."""
    is_labels = pair.among.unnamed and (pair.fits or len(pair.among.columns) == 2)
    is_run = not column.strength and column.parsed.is_only(Word.FOLD, Word.SPLIT, Word.STEP, Word.REPEAT)
    return (column.is_id and not is_labels) or is_run or vocabulary.names_count(column.name)


def _truth_is_an_answer(pair: Pair) -> bool:
    truth = pair.truth
    return truth.may_be_output and not (truth.says_truth or truth.parsed.words[0] == "is" or pair.is_named_after)


def _answer_is_named_truth(pair: Pair) -> bool:
    """False for "target", which is what contests call their predictions."""
    return pair.answer.says_truth and pair.answer.strength != Truth.LABEL and not pair.among.joined


def _may_be_either(pair: Pair) -> bool:
    """Whether a column of labels is named as "label" or "score" are, which a prediction may be too."""
    answer = pair.answer
    is_so_named = answer.is_score or answer.strength > Truth.HINTED
    return is_so_named and not (pair.scores or answer.is_prediction or answer.is_answer)


def _describes_it(pair: Pair) -> bool:
    """True for prediction_time, prediction_id or a model's second choice. pred_idx is a class's number."""
    is_an_id = pair.answer.parsed.has(Word.ID) and pair.answer.unique and pair.overlap < 1
    return is_an_id or pair.is_about(Word.DETAIL, *MARK_WORDS) or pair.answer.parsed.rank > 1


_STATED, _BY_LAYOUT = "the log's format states it", "the tool that wrote the file puts it there"
_Rows = tuple[tuple[int, str, Callable[[Pair], object]], ...]
_FOR_THE_TRUTH: _Rows = (
    (SETTLED, _STATED, lambda p: p.among.table.stated and p.among.table.stated.actual == p.truth.name),
    (SETTLED, ASKED, lambda p: p.among.options.actual is not None),
    (SETTLED, _BY_LAYOUT, lambda p: p.among.layout.actual == p.truth.name and p.among.truth),
    (9, "its name says that it is the truth", lambda p: p.truth.strength == Truth.SAID),
    (7, "its name suggests a true value", lambda p: p.truth.strength == Truth.LIKELY),
    (8, "the prediction is named after it", lambda p: p.is_named_after),
    (6, "it is named like a label", lambda p: p.truth.strength == Truth.LABEL),
    (5, "the model's output is named after it", lambda p: p.is_mentioned),
    (4, "it is named like a category", lambda p: p.truth.strength == Truth.KIND),
    (3, "its name has a word for a label", _is_hinted),
    (3, "it is named like a common outcome", lambda p: p.truth.is_outcome),
    (4, "it agrees with the file's own right-or-wrong column", _gives_the_marks),
    (4, "it comes first", lambda p: p.among.unnamed and (p.scores or p.truth.place < p.answer.place)),
    (3, _BY_LAYOUT, lambda p: p.among.layout.truth_before == p.truth.next_name),
    (3, "it holds the model's classes", _is_known_by_its_classes),
    (-3, "it has one value", lambda p: p.truth.is_constant and not (p.overlap or p.scores)),
    (-4, "it lacks the model's classes", _is_unconnected),
    (-4, "the answer repeats it", lambda p: (p.among.joined or _is_known_by_its_classes(p)) and p.is_copy),
    (-5, "it is named like an answer", _truth_is_an_answer),
    (-6, "it is named like a feature", _is_named_like_a_feature),
    (-6, "it has too many values", _is_too_varied),
    (-6, "it says which predictions were right", _truth_is_marks),
    (-7, "it is of the training rows", lambda p: p.truth.parsed.has(Word.TRAINING)),
    (-8, "it is an id, a count or a fold", lambda p: _is_bookkeeping(p.truth, p)),
    (-12, "the score gives it", _truth_is_a_decision),
)
_FOR_THE_ANSWER: _Rows = (
    (SETTLED, _STATED, lambda p: p.among.table.stated and p.answer.name in p.among.table.stated.predicted),
    (SETTLED, ASKED, lambda p: p.scores.asked if p.scores else p.among.options.predicted),
    (SETTLED, _BY_LAYOUT, lambda p: p.among.layout.predicted == p.answer.name and p.among.predicted),
    (8, "its name says that it is a prediction", lambda p: p.answer.is_prediction),
    (6, "there is a column for each class", lambda p: p.scores and p.scores.classes),
    (5, "it is named like a model or its answer", lambda p: p.is_named_output and not p.answer.is_output),
    (8, "it is named like a score", lambda p: p.scores and p.answer.is_score and not p.answer.is_prediction),
    (2, "it is named like a label or a score", _may_be_either),
    (1, "its name says no more", lambda p: p.answer.parsed.is_only(Word.PREDICTION)),
    (2, "it was parsed out of the answer", lambda p: p.is_about(Word.PARSED)),
    (-2, "it may be a feature", lambda p: p.scores and may_be_a_feature(p.scores.stem) and not p.answer.is_share),
    (-4, "it is of other rows", lambda p: p.truth.parsed.has(Word.HELD_OUT) and p.is_about(Word.HELD_OUT)),
    (-2, "it is the raw answer", lambda p: p.is_about(Word.RAW)),
    (-2, "it is a rounded score", lambda p: not p.scores and p.answer.is_prediction and p.is_about(Word.SCORE)),
    (-4, "it may describe the prediction", _describes_it),
    (-6, "it is a copy of the truth", lambda p: not (p.is_named_output or p.needs_no_names) and p.is_copy),
    (-8, "it predicts another column", predicts_another),
    (-8, "it is an id, a count or a fold", lambda p: _is_bookkeeping(p.answer, p)),
    (-8, "it is named like the truth", _answer_is_named_truth),
)
_FOR_THE_FIT: _Rows = (
    (4, "it holds the truth's labels", lambda p: p.shares_labels),
    (3, "a feature would hardly share those", lambda p: p.shares_words),
    (1, "some of its values are the truth's labels", lambda p: 0 < p.overlap < 0.5),
    (3, "it quotes those labels", lambda p: p.answer.is_answer and p.is_prose),
    (3, "the truth has two classes", lambda p: p.scores and len(p.truth.labels) <= 2),
    (3, "there is no other column", lambda p: p.is_alone and (not p.scores or p.answer.is_share)),
    (8, "nothing else could be the prediction", lambda p: p.needs_no_names and p.is_alone),
    (2, "all its values are labels", lambda p: p.needs_no_names and p.overlap == 1),
    (3, "the score gives it", lambda p: p.overlap and p.answer in p.among.decisions),
    (-2, "it holds none of the truth's labels", lambda p: not (p.scores or p.overlap)),
)
_BY_ROLE = {ACTUAL: _FOR_THE_TRUTH, PREDICTED: _FOR_THE_ANSWER, FIT: _FOR_THE_FIT}
CLUES = tuple(Clue(role, *row) for role, rows in _BY_ROLE.items() for row in rows)
