"""The clues to which column is the truth and which the prediction. None rewards a high accuracy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from confmat.reading import vocabulary
from confmat.reading.columns.layouts import Layout
from confmat.reading.columns.marks import MARK_WORDS, Marks, find_marks
from confmat.reading.columns.profile import Column
from confmat.reading.columns.score_columns import ScoreColumns, splits
from confmat.reading.values import class_key
from confmat.reading.vocabulary import Truth, Word
from confmat.structs import Frozen
from confmat.text import visible

ENOUGH_ROWS = 20
"""In fewer rows, two columns may be alike by chance."""


class Candidates(Frozen):
    """The columns that may take a role, and what is known of the table as a whole."""

    columns: Sequence[Column]
    answers: Sequence[Column]
    """Those that may hold a model's output."""
    layout: Layout | None
    unnamed: bool
    """The table has no header, or one that a program made up."""
    joined: bool
    """The answers came from a file of their own."""
    known_labels: frozenset[str]
    """Those that --names and --labels give, through which two columns may meet."""

    @property
    def needs_no_names(self) -> bool:
        """Whether a column has no other reason to be there than as the truth or an answer."""
        return self.unnamed or self.joined

    @cached_property
    def marks(self) -> list[Marks]:
        return find_marks(self.columns)

    @cached_property
    def named_scores(self) -> list[Column]:
        return [each for each in self.answers if vocabulary.names_output(each.name) and each.fractional][:4]

    @cached_property
    def cases(self) -> list[Column]:
        """The answers that are not ids or counts."""
        return [each for each in self.answers if not each.is_id and not vocabulary.names_count(each.name)]

    @cached_property
    def siblings(self) -> dict[Column, str]:
        """Columns that are named and filled like two known models, with the word that their names share.

        Beside small_bert and small_gpt, small_custom is a model too.
        """
        models = [each for each in self.answers if each.parsed.has(Word.MODEL)]
        found = {}
        for column in self.answers if len(models) > 1 else ():
            words = column.parsed.words
            for end in (0, -1) if len(words) > 1 and not column.is_named else ():
                family = [each for each in models if each.parsed.words[end] == words[end]]
                if len(family) > 1 and _is_filled_like(column, family):
                    found[column] = words[end]
        return found


def _is_filled_like(column: Column, others: Sequence[Column]) -> bool:
    return not column.fractional and any(column.overlap(other) >= 0.5 for other in others)


class Pair(Frozen, eq=False):
    """One column as the truth, and another as a model's labels or, with `scores`, as the first of its scores."""

    among: Candidates
    truth: Column
    answer: Column
    scores: ScoreColumns | None = None

    @cached_property
    def clues(self) -> list[Clue]:
        return [clue for clue in CLUES if clue.test(self)]

    def weight(self, role: str | None = None) -> int:
        return sum(clue.weight for clue in self.clues if role in (None, clue.role))

    def reason(self, role: str) -> str:
        return ", and ".join([clue.reason for clue in self.clues if clue.role == role and clue.weight > 0][:2])

    @property
    def summary(self) -> str:
        """The weightiest clue for it, with the name of the column that it is about."""
        clue = max(self.clues, key=lambda clue: (clue.role == ACTUAL and clue.weight > 0, clue.weight))
        return f"{visible((self.truth if clue.role == ACTUAL else self.answer).name)}: {clue.reason}"

    @property
    def strength(self) -> Truth:
        return vocabulary.truth_strength(self.truth.name)

    @cached_property
    def overlap(self) -> float:
        if self.scores:
            return 0
        known = self.among.known_labels
        if known and self.answer.labels and self.truth.labels | self.answer.labels <= known:
            return 1
        return self.answer.overlap(self.truth)

    @property
    def shares_labels(self) -> bool:
        return self.overlap >= 0.5

    @property
    def is_sibling(self) -> bool:
        """Whether the answer's name puts it among known models, by a word that is not just the task's."""
        word = self.among.siblings.get(self.answer, "")
        return word.isalpha() and word in self.answer.parsed.subject - self.truth.parsed.subject

    @property
    def is_named_output(self) -> bool:
        """Whether the answer is named like a model's output. "auto" or "response" must start or end the name."""
        name, words = self.answer.name, self.answer.parsed.words
        is_within = self.answer.parsed.has(Word.ANSWER) and Word.ANSWER.words.isdisjoint((*words[:1], *words[-1:]))
        is_weak = is_within and not self.answer.parsed.has(Word.MODEL) and not _is_whole_answer(self.answer)
        return vocabulary.names_output(name) or (vocabulary.names_answer(name) and not is_weak) or self.is_sibling

    @property
    def is_prose(self) -> bool:
        """Whether it is a model's answers in its own words, from which the labels are yet to be extracted."""
        return (
            _is_named_answer(self)
            and any(" " in value.strip() for value in self.answer.values[:50])
            and self.answer.parsed.has(Word.ANSWER)
        )

    @property
    def is_copy(self) -> bool:
        return len(self.truth.values) >= ENOUGH_ROWS and not self.scores and self.truth.keys == self.answer.keys

    def is_about(self, *kinds: Word) -> bool:
        """Whether the answer's name has such a word that the truth's lacks, unlike actual_time and pred_time."""
        own = set(self.answer.parsed.words) - set(self.truth.parsed.words)
        return self.answer.parsed.has(*kinds) and any(not own.isdisjoint(kind.words) for kind in kinds)


def _subject(column: Column) -> frozenset[str]:
    return column.parsed.subject - Word.MODEL.words - Word.ANSWER.words


def predicts_it(pair: Pair) -> bool:
    if pair.truth.parsed.has(Word.MODEL):
        return False
    is_prediction = vocabulary.names_prediction(pair.answer.name) or (pair.is_named_output and not pair.scores)
    if is_prediction and _subject(pair.truth):
        return _subject(pair.truth) == _subject(pair.answer)
    # What is predicted may be called "response" or "decision".
    rest = tuple(word for word in pair.answer.parsed.words if word not in Word.PREDICTION.words)
    return is_prediction and pair.truth.parsed.has(Word.ANSWER) and rest == pair.truth.parsed.words


def mentions_it(pair: Pair) -> bool:
    is_part = bool(_subject(pair.truth)) and _subject(pair.truth) <= _subject(pair.answer)
    is_output = pair.is_named_output and not pair.truth.parsed.has(Word.MODEL)
    return is_part and is_output and bool(pair.scores or pair.overlap) and not predicts_it(pair)


def predicts_another(pair: Pair) -> bool:
    subject = _subject(pair.answer)
    if not subject or subject == _subject(pair.truth) or not vocabulary.names_prediction(pair.answer.name):
        return False
    others = (
        each for each in pair.among.columns if _subject(each) == subject and not vocabulary.names_output(each.name)
    )
    return any(pair.answer.overlap(other) >= 0.5 and not other.mirrors(pair.truth) for other in others)


def _names_its_classes(pair: Pair) -> bool:
    if pair.scores is None or pair.truth.is_flag or pair.truth.numbers:
        return False
    named = pair.scores.classes or [part for _, part in splits(pair.answer.name)]
    return not {*map(class_key, named)}.isdisjoint(map(class_key, pair.truth.labels))


def gives_the_marks(pair: Pair) -> bool:
    if not pair.overlap or not pair.among.marks or len(pair.truth.values) < 8:
        return False
    right = [truth == answer for truth, answer in zip(pair.truth.keys, pair.answer.keys, strict=True)]
    others = (marks for marks in pair.among.marks if marks.column not in (pair.truth.name, pair.answer.name))
    sample = pair.truth.table.sample
    return any(list(map(marks.says_right, sample[marks.column])) == right for marks in others)


def _is_bookkeeping(column: Column) -> bool:
    name = column.name
    is_weight = vocabulary.names_count(name) or vocabulary.names_sample_weight(name)
    is_run = column.parsed.is_only(Word.FOLD, Word.SPLIT, Word.STEP, Word.REPEAT) and not vocabulary.truth_strength(
        name
    )
    return is_weight or is_run or vocabulary.outcome_name(name) is not None


def _is_id(column: Column, pair: Pair) -> bool:
    """Whether the column is an id. In a small file without a header, one that looks so may hold each label once."""
    if not column.is_id or not pair.among.unnamed:
        return column.is_id
    if pair.scores:
        return len(pair.truth.labels) > max(2, len(pair.scores.classes))
    return len(column.table.columns) > 2 and pair.truth.labels != pair.answer.labels


def _truth_is_marks(pair: Pair) -> bool:
    in_words = pair.truth.labels <= {"yes", "no", "y", "n"} and pair.overlap > 0
    is_marks = any(marks.column == pair.truth.name for marks in pair.among.marks)
    is_subject = pair.strength > Truth.KIND and not pair.truth.parsed.has(Word.RIGHT, Word.WRONG)
    return is_marks and not (in_words or is_subject or predicts_it(pair) or mentions_it(pair))


def _follows_a_score(column: Column, pair: Pair) -> bool:
    """Whether a threshold on a score gives the column. A feature may force the score, so it must follow closely."""
    closely = column is pair.answer and not column.is_named
    return any(column.follows(score, closely) for score in pair.among.named_scores if score is not column)


def _precedes_a_confidence(column: Column, pair: Pair) -> bool:
    """Whether it is a "label" followed by a confidence, which is how pipelines add their answer to a table."""
    after = [score for score in pair.among.named_scores if score.place == column.place + 1 and not score.parsed.subject]
    if not after or column.parsed.words != ("label",):
        return False
    return min(after[0].numbers) >= 1 / max(2, len(column.labels))


def _is_unconnected(pair: Pair) -> bool:
    if pair.strength > Truth.HINTED or pair.among.unnamed or predicts_it(pair) or _names_its_classes(pair):
        return False
    if pair.scores:
        return len(pair.truth.labels) != (len(pair.scores.classes) or 2)
    is_wider = bool(pair.truth.numbers) and len(pair.truth.labels) > 1.5 * len(pair.answer.labels)
    is_list = bool(pair.truth.members) and not pair.answer.members
    return not pair.shares_labels or ((is_wider or is_list) and not pair.strength)


def _is_all_there_is(pair: Pair) -> bool:
    others = [each for each in pair.among.cases[:3] if each is not pair.truth]
    if pair.scores and not (pair.among.needs_no_names or pair.answer.is_share):
        return False
    return others == [pair.answer]


def _is_whole_answer(column: Column) -> bool:
    return column.parsed.is_only(Word.ANSWER, Word.RAW, Word.INPUT)


def _is_named_answer(pair: Pair) -> bool:
    """Whether it is named like a model or an answer. In auto_pay or response_code, the word means something else."""
    name = pair.answer.parsed
    is_whole_name = name.has(Word.MODEL) or not name.has(Word.ANSWER) or _is_whole_answer(pair.answer)
    is_answer = vocabulary.names_answer(pair.answer.name) and not vocabulary.names_prediction(pair.answer.name)
    return (is_answer and (is_whole_name or predicts_it(pair))) or pair.is_sibling


def _has_the_same_numbers(pair: Pair) -> bool:
    """Whether a column of numbers with no telling name holds just the predicted classes, as few features do."""
    return not pair.strength and bool(pair.overlap and pair.truth.numbers) and pair.truth.labels == pair.answer.labels


def _shares_one_label(pair: Pair) -> bool:
    """Whether two nameless columns have only their commonest label in common, as two kinds of tags have "O"."""
    is_one_of_many = pair.among.unnamed and not _is_all_there_is(pair)
    return is_one_of_many and pair.shares_labels and pair.truth.overlap(pair.answer) < 0.5


def is_too_varied(pair: Pair) -> bool:
    """Whether the truth has far more values than the answer and shares none, as the classified texts would."""
    truth, answer = pair.truth, pair.answer
    is_varied = len(truth.values) >= ENOUGH_ROWS and 2 * len(truth.labels) > len(truth.values)
    return is_varied and not (pair.scores or pair.overlap) and len(truth.labels) > 4 * len(answer.labels) > 4


def _is_appended(pair: Pair) -> bool:
    layout = pair.among.layout
    return layout is not None and layout.appends_to_truth and pair.answer.place == pair.truth.place + 1


def _truth_is_an_answer(pair: Pair) -> bool:
    name = pair.truth.name
    is_a_fact = vocabulary.says_truth(name) or pair.truth.parsed.words[:1] == ("is",)
    return vocabulary.names_answer(name) and not (is_a_fact or predicts_it(pair))


def _numbers_the_rows(pair: Pair) -> bool:
    """Whether the truth is a row number, such as SAS's "Obs", whose first values are classes only by chance."""
    truth = pair.truth
    return (
        truth.unique and bool(pair.overlap and truth.numbers) and len(truth.labels) >= 2 * len(pair.answer.labels) > 2
    )


def _is_named_label(pair: Pair) -> bool:
    name = pair.answer.name
    if pair.scores or vocabulary.names_prediction(name) or _is_named_answer(pair):
        return False
    return vocabulary.truth_strength(name) > Truth.HINTED or vocabulary.names_score(name)


def _answer_is_an_id(pair: Pair) -> bool:
    """True for an id such as prediction_id, and False for a class's number such as pred_idx."""
    answer = pair.answer
    return _is_id(answer, pair) or (answer.parsed.has(Word.ID) and answer.unique and pair.overlap < 1)


def _answer_is_named_truth(pair: Pair) -> bool:
    """Whether the answer has a truth's name, other than "target", which contests use for predictions."""
    name = pair.answer.name
    is_said = vocabulary.says_truth(name) and vocabulary.truth_strength(name) != Truth.LABEL
    return is_said and not (pair.scores or pair.among.joined)


class Clue(Frozen):
    role: str
    weight: int
    reason: str
    test: Callable[[Pair], object]


ACTUAL, PREDICTED = "actual", "predicted"

_TRUTH_CLUES: tuple[tuple[int, str, Callable[[Pair], object]], ...] = (
    (9, "its name says that it is the truth", lambda p: p.strength == Truth.SAID),
    (7, "its name suggests a true value", lambda p: p.strength == Truth.LIKELY),
    (8, "the prediction is named after it", predicts_it),
    (6, "it is named like a label", lambda p: p.strength == Truth.LABEL),
    (5, "the model's output is named after it", mentions_it),
    (5, "the scores are named after its classes", _names_its_classes),
    (4, "it is named like a category", lambda p: p.strength == Truth.KIND),
    (3, "its name has a word for a label", lambda p: p.strength == Truth.HINTED),
    (4, "it comes first", lambda p: p.among.unnamed and (p.scores or p.truth.place < p.answer.place)),
    (3, "it stands just before the prediction", _is_appended),
    (2, "it is named like a common outcome", lambda p: p.truth.parsed.is_only(Word.OUTCOME)),
    (2, "it has the same classes as the prediction", _has_the_same_numbers),
    (-3, "a threshold on the score gives it", lambda p: p.strength <= Truth.LABEL and _follows_a_score(p.truth, p)),
    (-3, "it is named like a feature", lambda p: not p.strength and p.truth.parsed.is_only(Word.FEATURE)),
    (
        -3,
        "it has one value",
        lambda p: not (p.overlap or p.scores) and p.truth.is_constant,
    ),
    (-4, "it has many values, and none was predicted", is_too_varied),
    (-4, "both files have it unchanged", lambda p: p.among.joined and p.is_copy),
    (-4, "it is followed by a confidence", lambda p: _precedes_a_confidence(p.truth, p)),
    (-4, "nothing links it to the model's output", _is_unconnected),
    (-5, "it is named like an answer", _truth_is_an_answer),
    (-6, "it holds fractions", lambda p: p.truth.fractional and not p.shares_labels),
    (-6, "it numbers the rows", _numbers_the_rows),
    (-6, "it is the model's input", lambda p: not p.strength and p.truth.parsed.is_only(Word.INPUT)),
    (-8, "it is an id, a count or a fold", lambda p: _is_id(p.truth, p) or _is_bookkeeping(p.truth)),
    (-8, "it says which predictions were right", lambda p: p.strength < Truth.SAID and _truth_is_marks(p)),
    (-4, "it may say which were right", lambda p: p.strength == Truth.SAID and _truth_is_marks(p)),
    (-20, "it is named like a model's output", lambda p: vocabulary.names_output(p.truth.name) or p.truth.parsed.rank),
)
_ANSWER_CLUES: tuple[tuple[int, str, Callable[[Pair], object]], ...] = (
    (8, "its name says that it is a prediction", lambda p: vocabulary.names_prediction(p.answer.name)),
    (5, "it is named like a model or its answer", _is_named_answer),
    (4, "it is named like a score", lambda p: p.scores and vocabulary.names_score(p.answer.name)),
    (6, "there is a column for each class", lambda p: p.scores and p.scores.classes),
    (2, "it is named like a label or a score", _is_named_label),
    (4, "it holds the truth's labels", lambda p: p.shares_labels),
    (1, "some of its values are the truth's labels", lambda p: 0 < p.overlap < 0.5),
    (5, "it agrees with the file's own right-or-wrong column", gives_the_marks),
    (3, "a feature would hardly share those", lambda p: p.shares_labels and not (p.truth.is_flag or p.truth.numbers)),
    (3, "the truth has two classes", lambda p: p.scores and len(p.truth.labels) <= 2),
    (3, "there is no other column", _is_all_there_is),
    (3, "a threshold on the score gives it", lambda p: p.overlap and _follows_a_score(p.answer, p)),
    (3, "it is followed by a confidence", lambda p: p.overlap and _precedes_a_confidence(p.answer, p)),
    (2, "all its values are labels", lambda p: p.among.needs_no_names and p.overlap == 1),
    (5, "nothing else could be the prediction", lambda p: p.among.needs_no_names and _is_all_there_is(p)),
    (1, "it was parsed out of the answer", lambda p: p.is_about(Word.PARSED)),
    (-2, "it holds none of the truth's labels", lambda p: not (p.scores or p.overlap)),
    (-2, "it is the raw answer", lambda p: p.is_about(Word.RAW)),
    (-2, "it is a rounded score", lambda p: not p.scores and p.is_about(Word.PREDICTION) and p.is_about(Word.SCORE)),
    (-4, "it may describe the prediction", lambda p: p.is_about(Word.DETAIL, *MARK_WORDS)),
    (-4, "it lacks most of the truth's labels", _shares_one_label),
    (-4, "it is empty", lambda p: not p.answer.filled),
    (-6, "it is a copy of the truth", lambda p: not (p.is_named_output or p.among.needs_no_names) and p.is_copy),
    (-8, "it predicts another column", predicts_another),
    (-8, "it says which predictions were right", lambda p: p.is_about(Word.RIGHT, Word.WRONG) and p.answer.is_flag),
    (-8, "it is an id, a count or a fold", lambda p: _answer_is_an_id(p) or _is_bookkeeping(p.answer)),
    (-8, "it is named like the truth", _answer_is_named_truth),
    (-8, "it is the model's second choice", lambda p: p.answer.parsed.rank > 1),
)
CLUES = (*(Clue(ACTUAL, *row) for row in _TRUTH_CLUES), *(Clue(PREDICTED, *row) for row in _ANSWER_CLUES))
