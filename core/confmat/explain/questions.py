"""Questions about a matrix. Each works out its own answer, and explains the mistake that a wrong answer shows."""

from __future__ import annotations

import math
import re
import unicodedata
from abc import abstractmethod
from typing import TypeAlias

from confmat.errors import InputError
from confmat.explain.expressions import parse
from confmat.explain.mistakes import agrees, count_mistake, is_count, metric_mistake, value_of
from confmat.explain.notes import OUTCOME_NAMES
from confmat.matrix import Outcome
from confmat.metrics import Evidence
from confmat.structs import Frozen
from confmat.text import NO_PREDICTION, format_count, format_value, quoted

Place: TypeAlias = tuple[int, int]
"""A row and a column of a matrix."""

_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_NUMBER_WORDS = {word: float(value) for value, word in enumerate(_SMALL_NUMBERS)} | {"none": 0.0, "half": 0.5}
_WORD = re.compile(r"(?i)[a-wyz]|x[x_]")
"""Any letter but a lone x, which is a sign for times."""


def place_of(evidence: Evidence, outcome: Outcome) -> Place:
    """The cell that holds an outcome in a binary task."""
    assert evidence.positive is not None and evidence.negative is not None
    yes, no = evidence.matrix.index(evidence.positive), evidence.matrix.index(evidence.negative)
    return {"TP": (yes, yes), "FN": (yes, no), "FP": (no, yes), "TN": (no, no)}[outcome]


class CellQuestion(Frozen):
    """Asks the learner to point at a cell."""

    evidence: Evidence
    place: Place
    names_outcomes: bool = True
    """True if the learner has met the names of the four outcomes."""
    hides_labels: bool = False
    """True if the classes are hidden, so that the row has to be found from its sum."""

    @property
    def answer(self) -> str:
        return self.describe(*self.place)

    def describe(self, row: int | None, column: int | None) -> str:
        """A cell in words. None stands for the totals."""
        if row is None or column is None:
            return "a total"
        actual, predicted = self._labels(row, column)
        return f"actual {actual}, predicted {predicted}"

    def mistake(self, row: int | None, column: int | None) -> str | None:
        """What is wrong with this cell as the answer. None if it is right."""
        if (row, column) == self.place:
            return None
        if row is None or column is None:
            return "That is a total. Move to one of the cells inside the grid."
        if self.hides_labels:
            return self._mistake_without_labels(row, column)
        return f"{self._contents(row, column)} {self._direction(row, column)}"

    def _labels(self, row: int, column: int) -> tuple[str, str]:
        matrix = self.evidence.matrix
        return quoted(matrix.labels[row], 24), quoted(matrix.column_label(column) or NO_PREDICTION, 24)

    def _contents(self, row: int, column: int) -> str:
        positive = self.evidence.positive
        if self.names_outcomes and positive is not None:
            outcome = self.evidence.matrix.outcome(row, column, positive)
            if outcome is not None:
                return f"Those are the {OUTCOME_NAMES[outcome].lower()}."
        actual, predicted = self._labels(row, column)
        return f"Here the truth was {actual} and the answer was {predicted}."

    def _direction(self, row: int, column: int) -> str:
        actual, predicted = self._labels(*self.place)
        if (column, row) == self.place:
            return "You swapped the two: the row is the truth, and the column is the answer."
        if row == self.place[0]:
            return f"The row is right, but you need the column for the answer {predicted}."
        if column == self.place[1]:
            return f"The column is right, but you need the row where the truth is {actual}."
        return f"You need the row {actual} and the column {predicted}."

    def _mistake_without_labels(self, row: int, column: int) -> str:
        size, actual = format_count(self.evidence.matrix.actual_totals[row]), self._labels(*self.place)[0]
        if row != self.place[0]:
            return f"This row adds up to {size}, so it cannot be the {actual} row."
        verdict = "right" if row == column else "wrong"
        return f"Yes, this row adds up to {size}, so it is the {actual} row. But in this cell the model was {verdict}."


def calculate(typed: str) -> float:
    """The value of what a learner typed: a number or a calculation. Of "30/40 = 0.75", the last part counts."""
    last_part = typed.rstrip("= ").rpartition("=")[2]
    if not last_part.strip():
        raise InputError("Type a number or a calculation first.")
    if (word := last_part.strip(" .").casefold()) in _NUMBER_WORDS:
        return _NUMBER_WORDS[word]
    # A question about costs writes sums of money, and so may its answer.
    last_part = "".join(each for each in last_part if unicodedata.category(each) != "Sc")
    if _WORD.search(last_part):
        raise InputError("Type it in digits, not words.")
    value = parse(last_part).value()
    if value is None:
        raise InputError("That divides by zero, so it has no value.")
    return value


class NumberQuestion(Frozen):
    """Asks the learner to type a number."""

    @property
    @abstractmethod
    def value(self) -> float: ...

    @property
    @abstractmethod
    def is_count(self) -> bool: ...

    @abstractmethod
    def mistake(self, typed: float) -> str | None:
        """What is wrong with this number as the answer. None if it is right."""

    @property
    def answer(self) -> str:
        return format_count(self.value) if self.is_count else format_value(self.value)

    def mistake_in(self, typed: str) -> str | None:
        """Like `mistake`, for the text that was typed. Raises InputError if that is no number or calculation."""
        mistake = self.mistake(calculate(typed))
        if mistake is not None and self._only_lacks_brackets(typed):
            return "You have the right numbers, but dividing comes before adding. Use brackets, as in 1/(1+2)."
        return mistake

    def _only_lacks_brackets(self, typed: str) -> bool:
        top, _, bottom = typed.partition("/")
        try:
            return self.mistake(calculate(f"({top})/({bottom})")) is None
        except InputError:
            return False


class NamedNumberQuestion(NumberQuestion):
    """Asks for a count, such as "fn" or "positives", or for a metric that is defined for this evidence."""

    evidence: Evidence
    name: str

    @property
    def value(self) -> float:
        value = value_of(self.evidence, self.name)
        assert value is not None
        return value

    @property
    def is_count(self) -> bool:
        return is_count(self.name)

    def mistake(self, typed: float) -> str | None:
        return (count_mistake if self.is_count else metric_mistake)(self.evidence, self.name, typed)


class ComputedNumberQuestion(NumberQuestion):
    """Asks for the result of a teacher's own formula."""

    result: float
    hint: str

    @property
    def value(self) -> float:
        return self.result

    @property
    def is_count(self) -> bool:
        return math.isclose(self.result, round(self.result), abs_tol=1e-9)

    def mistake(self, typed: float) -> str | None:
        if agrees(typed, self.result):
            return None
        if not self.is_count and abs(typed - self.result) < 0.05:
            return "That is close. Give two decimals, or type the calculation itself."
        return f"That is too {'high' if typed > self.result else 'low'}. {self.hint}"


class Choice(Frozen):
    text: str
    why_wrong: str | None = None
    """None for the right choice."""


class ChoiceQuestion(Frozen):
    """Asks the learner to pick one of several answers."""

    choices: tuple[Choice, ...]

    @property
    def right(self) -> int:
        """The position of the right choice."""
        return [choice.why_wrong for choice in self.choices].index(None)

    @property
    def answer(self) -> str:
        return self.choices[self.right].text

    def mistake(self, chosen: int) -> str | None:
        """What is wrong with the choice at this position. None if it is right."""
        return self.choices[chosen].why_wrong


Question: TypeAlias = CellQuestion | NumberQuestion | ChoiceQuestion
