"""Questions about a matrix. Each works out its own answer, and names the mistake that a wrong one shows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from confmat.explain.mistakes import amount, count_mistake, is_count, metric_mistake
from confmat.explain.notes import OUTCOME_NAMES
from confmat.matrix import Outcome
from confmat.metrics import Evidence
from confmat.text import format_count, format_value, quoted


def place_of(evidence: Evidence, outcome: Outcome) -> tuple[int, int]:
    """The row and the column of an outcome in a binary task."""
    assert evidence.positive is not None and evidence.negative is not None
    yes, no = evidence.matrix.index(evidence.positive), evidence.matrix.index(evidence.negative)
    return {"TP": (yes, yes), "FN": (yes, no), "FP": (no, yes), "TN": (no, no)}[outcome]


@dataclass(frozen=True)
class CellQuestion:
    evidence: Evidence
    place: tuple[int, int]
    named: bool = True
    """The learner has met the names of the four outcomes."""
    unlabelled: bool = False
    """The classes are hidden, so the row has to be found from its sum."""

    def mistake(self, row: int | None, column: int | None) -> str | None:
        if (row, column) == self.place:
            return None
        matrix, positive = self.evidence.matrix, self.evidence.positive
        if row is None or column is None:
            return "That is a total. Move to one of the cells inside the grid."
        truth, answer = (quoted(matrix.labels[at], 24) for at in self.place)
        if self.unlabelled:
            size = format_count(matrix.actual_totals[row])
            if row != self.place[0]:
                return f"This row adds up to {size}, so it cannot be the {truth} row."
            was = "right" if row == column else "wrong"
            return f"Yes, this row adds up to {size}, so it is {truth}. But in this cell the model was {was}."
        here = f"truth {quoted(matrix.labels[row], 24)}, answer {quoted(matrix.column_label(column) or 'none', 24)}"
        outcome = matrix.outcome(row, column, positive) if self.named and positive is not None else None
        said = f"Those are {OUTCOME_NAMES[outcome].lower()}: {here}." if outcome else f"That cell is {here}."
        if (column, row) == self.place:
            return f"{said} You swapped the two: the row is the truth."
        if row == self.place[0]:
            return f"{said} The row is right, but you want the answer {answer}."
        if column == self.place[1]:
            return f"{said} The column is right, but you want the truth {truth}."
        return f"{said} You want truth {truth}, answer {answer}."


@dataclass(frozen=True)
class NumberQuestion:
    evidence: Evidence
    name: str
    """A count, such as "fn" or "positives", or a metric that is defined for this evidence."""

    @property
    def value(self) -> float:
        value = amount(self.evidence, self.name)
        assert value is not None
        return value

    @property
    def is_count(self) -> bool:
        return is_count(self.name)

    @property
    def answer(self) -> str:
        return format_count(self.value) if self.is_count else format_value(self.value)

    def mistake(self, typed: float) -> str | None:
        return (count_mistake if self.is_count else metric_mistake)(self.evidence, self.name, typed)


@dataclass(frozen=True)
class Option:
    text: str
    why_not: str | None = None
    """None for the right one."""


@dataclass(frozen=True)
class ChoiceQuestion:
    options: tuple[Option, ...]

    @property
    def right(self) -> int:
        return [option.why_not for option in self.options].index(None)

    def mistake(self, chosen: int) -> str | None:
        return self.options[chosen].why_not


Question: TypeAlias = CellQuestion | NumberQuestion | ChoiceQuestion
