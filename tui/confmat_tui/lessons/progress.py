"""Where the learner is: in a step, in a lesson, and in the course. It lasts until the app is closed."""

from __future__ import annotations

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from confmat.errors import InputError
from confmat.explain.questions import CellQuestion, ChoiceQuestion, NumberQuestion
from confmat.reading.values import as_count, as_number
from confmat_tui.explorer.state import Session, ViewState
from confmat_tui.lessons.library import Entry
from confmat_tui.lessons.steps import Lesson, Step
from confmat_tui.toolkit.grid import Place

LONGEST_ANSWER = 24


class Attempt:
    """One step, as the learner has left it."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.state = ViewState(step.exhibit.results, step.exhibit.request)
        self.typed, self.chosen = "", 0
        self.ruled_out: set[int] = set()
        self.cursor = step.cursor or (0, 0)
        if isinstance(step.question, CellQuestion) and step.question.place == self.cursor:
            self.cursor = (1, 1) if self.cursor == (0, 0) else (0, 0)
        self._mistake = ""
        self.refused = False
        """What is typed is the answer that was just marked wrong."""
        self.slipped = self.given_up = self._answered = False

    @property
    def solved(self) -> bool:
        """A goal is judged on the live matrix, so that what is said about it stays true."""
        if self.step.goal is not None:
            return self.step.goal(self.state.results) is None
        return self._answered or self.step.question is None

    @property
    def mistake(self) -> str:
        """Once asked for, the hint for a goal follows the matrix."""
        goal = self.step.goal
        return (goal(self.state.results) or "") if goal and self._mistake else self._mistake

    @property
    def asking(self) -> bool:
        return self.step.question is not None and not self._answered

    @property
    def hidden(self) -> tuple[str, ...]:
        return self.step.hide if self.asking else ()

    @property
    def glossary(self) -> dict[str, str]:
        """A term that only the step's conclusion brings in would give the answer away."""
        step = self.step
        early = {term for term in step.words if not self.solved and term.casefold() not in step.say.casefold()}
        return {term: meaning for term, meaning in step.glossary.items() if term not in early}

    def allows(self, control: str) -> bool:
        """A question is about the matrix as it was set, so the controls wait for the answer."""
        return control in self.step.allow and not self.asking

    def check(self, place: Place) -> None:
        question, goal = self.step.question, self.step.goal
        if isinstance(question, CellQuestion):
            mistake = question.mistake(*place)
        elif isinstance(question, NumberQuestion):
            mistake = question.mistake(_number(self.typed, question.is_count))
        elif isinstance(question, ChoiceQuestion):
            mistake = question.mistake(self.chosen)
            self.ruled_out |= {self.chosen} - {question.right}
        else:
            mistake = goal(self.state.results) if goal else None
        if mistake is None:
            self._mistake, self._answered = "", True
        else:
            self.refuse(mistake)

    def refuse(self, mistake: str) -> None:
        self._mistake, self.refused, self.slipped = mistake, True, True

    def give_up(self) -> None:
        question = self.step.question
        if isinstance(question, CellQuestion):
            self.cursor = question.place
        elif isinstance(question, NumberQuestion):
            self.typed = question.answer
        elif isinstance(question, ChoiceQuestion):
            self.chosen = question.right
        self._mistake, self.slipped, self.given_up, self._answered = "", True, True, True


def _number(text: str, is_count: bool) -> float:
    top, slash, bottom = text.partition("/")
    above = (as_count if is_count or slash else as_number)(top)
    below = as_count(bottom) if slash else 1
    if above is None or not below:
        raise InputError("Type a count, such as 12." if is_count else "Type a number, such as 0.75, 75% or 3/4.")
    return above / below


@dataclass(eq=False)
class Run:
    lesson: Lesson
    entry: Entry | None = None
    at: int = 0
    finished: bool = False
    attempts: dict[int, Attempt] = field(default_factory=dict)

    @property
    def attempt(self) -> Attempt:
        if self.at not in self.attempts:
            self.attempts[self.at] = Attempt(self.lesson.step(self.at))
        return self.attempts[self.at]

    @property
    def place(self) -> str:
        length = self.lesson.length
        return f"question {self.at + 1}" if length is None else f"step {self.at + 1} of {length}"


@dataclass
class Progress:
    runs: dict[Entry, Run] = field(default_factory=dict)
    done: set[Entry] = field(default_factory=set)
    latest: Run | None = None
    own: Session | None = None
    """The learner's file, which exploring a lesson's matrix must not lose."""
    lent: Session | None = None
    """The session that a lesson last gave to the explorer."""


_progress: WeakKeyDictionary[object, Progress] = WeakKeyDictionary()


def progress_of(app: object) -> Progress:
    return _progress.setdefault(app, Progress())
