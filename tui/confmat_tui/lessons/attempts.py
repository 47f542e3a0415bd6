"""What the learner has done in one step. Each kind of task has its own kind of attempt."""

from __future__ import annotations

from typing import Literal

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.explain.expressions import MOST_CHARACTERS
from confmat.explain.questions import CellQuestion, ChoiceQuestion, NumberQuestion, Place, calculate
from confmat.matrix import ConfusionMatrix
from confmat.text import format_count, format_value
from confmat_tui.explorer.state import ViewState
from confmat_tui.lessons.lesson import Case, Goal, Step, Tally

Mark = Literal["right", "corrected", "wrong", "peeked", "skipped"]
"""Right is at the first try, and corrected is at a later one. Wrong was tried, and never got right."""
Cursor = tuple[int | None, int | None]
"""A place in the grid, where None stands for the totals."""


class Attempt:
    """A step that has no task, and the base of the others."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.state = ViewState(step.model.results, step.model.request)
        self.cursor: Place = step.cursor or (0, 0)
        self.has_peeked = False
        """True if the answer was shown, or could be read in the explorer."""

    @property
    def results(self) -> Results:
        """The step's results, with the learner's changes."""
        return self.state.results

    @property
    def is_solved(self) -> bool:
        return True

    @property
    def is_asking(self) -> bool:
        """True while a question waits for its answer."""
        return False

    @property
    def is_earned(self) -> bool:
        """True if the step counts towards the lesson's tick."""
        return self.is_solved and not self.has_peeked

    @property
    def mistake(self) -> str:
        """What to tell the learner about the last wrong answer."""
        return ""

    @property
    def has_overshot(self) -> bool:
        """True if the learner has stepped past the goal, so that what the step asks now leads away from it."""
        return False

    @property
    def hidden(self) -> tuple[str, ...]:
        return self.step.hide if self.is_asking else ()

    @property
    def glossary(self) -> dict[str, str]:
        """The terms so far, without those that only the conclusion brings in, which would give the answer away."""
        step = self.step
        withheld = () if self.is_solved else [term for term in step.words if term.casefold() not in step.say.casefold()]
        return {term: meaning for term, meaning in step.glossary.items() if term not in withheld}

    def allows(self, control: str) -> bool:
        """True if a control works now. A question is about the matrix as it was set, so controls wait for it."""
        return control in self.step.allow and not self.is_asking

    def check(self, cursor: Cursor) -> None:
        """Judge the answer as it stands."""

    def notice_changes(self) -> None:
        """Called after anything that the learner does."""


class GoalAttempt(Attempt):
    def __init__(self, step: Step, goal: Goal) -> None:
        super().__init__(step)
        self._goal = goal
        self._wants_hint = False
        self._last_met: Results | None = None

    @property
    def is_solved(self) -> bool:
        """A goal is judged on the live matrix, so that what is said about it stays true."""
        return self._goal.shortfall(self.results) is None

    @property
    def is_earned(self) -> bool:
        return self._last_met is not None

    @property
    def has_overshot(self) -> bool:
        return self._way_back is not None

    @property
    def _way_back(self) -> str | None:
        return None if self._last_met is None else self._goal.way_back(self._last_met, self.results)

    @property
    def mistake(self) -> str:
        if way_back := self._way_back:
            return way_back
        return (self._goal.shortfall(self.results) or "") if self._wants_hint else ""

    def check(self, cursor: Cursor) -> None:
        self._wants_hint = True

    def notice_changes(self) -> None:
        if self.is_solved:
            self._last_met = self.results


class QuestionAttempt(Attempt):
    def __init__(self, step: Step) -> None:
        super().__init__(step)
        self.answers: list[str] = []
        """Each answer that was checked, in words."""
        self.was_shown = False
        self._mistake = ""
        self._is_answered = False

    @property
    def is_solved(self) -> bool:
        return self._is_answered

    @property
    def is_asking(self) -> bool:
        return not self._is_answered

    @property
    def mistake(self) -> str:
        return self._mistake

    @property
    def mark(self) -> Mark:
        if self.has_peeked:
            return "peeked"
        if self._is_answered:
            return "right" if len(self.answers) == 1 else "corrected"
        return "wrong" if self.answers else "skipped"

    def show_answer(self) -> None:
        self._mistake = ""
        self.has_peeked = self.was_shown = self._is_answered = True

    def _judge(self, answer: str, mistake: str | None) -> None:
        self.answers.append(answer)
        self._mistake, self._is_answered = mistake or "", mistake is None


class CellAttempt(QuestionAttempt):
    def __init__(self, step: Step, question: CellQuestion) -> None:
        super().__init__(step)
        self.question = question
        if self.cursor == question.place:
            self.cursor = (1, 1) if self.cursor == (0, 0) else (0, 0)

    def check(self, cursor: Cursor) -> None:
        self._judge(self.question.describe(*cursor), self.question.mistake(*cursor))

    def show_answer(self) -> None:
        super().show_answer()
        self.cursor = self.question.place


class TallyAttempt(QuestionAttempt):
    """The matrix starts empty, and gains each case that the learner puts into the right cell."""

    def __init__(self, step: Step) -> None:
        super().__init__(step)
        self.counted = 0
        """How many of the cases are in the matrix."""
        self._show_counted_cases()

    @property
    def case(self) -> Case:
        """The case that is to be counted next."""
        return self.step.model.cases[self.counted]

    @property
    def question(self) -> CellQuestion:
        evidence = self.step.model.results.counts_evidence
        place = evidence.matrix.index(self.case.actual), evidence.matrix.index(self.case.predicted or "")
        return CellQuestion(evidence, place, names_outcomes=False)

    def check(self, cursor: Cursor) -> None:
        mistake = self.question.mistake(*cursor)
        self._judge(self.question.describe(*cursor), mistake)
        if mistake is None:
            self._count_the_case()

    def show_answer(self) -> None:
        """Count one case for the learner, who goes on with the next."""
        self._mistake, self.has_peeked = "", True
        self._count_the_case()

    def _count_the_case(self) -> None:
        self.cursor = self.question.place
        self.counted += 1
        self._is_answered = self.counted == len(self.step.model.cases)
        self._show_counted_cases()

    def _show_counted_cases(self) -> None:
        model = self.step.model
        cells = [(case.actual, case.predicted, float(case.copies)) for case in model.cases[: self.counted]]
        results = Results.of_matrix(ConfusionMatrix.from_cells(model.results.labels, cells), model.title)
        positive = model.results.positive
        self.state = ViewState(results if positive is None else results.with_positive(positive))


class TypingAttempt(QuestionAttempt):
    """A question whose answer can be typed, so that letters are no keys while it is asked."""

    def __init__(self, step: Step) -> None:
        super().__init__(step)
        self.typed = ""
        self._was_refused = False

    @property
    def starts_afresh(self) -> bool:
        """True if the next character begins an answer: nothing is typed, or what is typed was refused."""
        return self._was_refused or not self.typed

    def type(self, text: str) -> None:
        self.retype(("" if self.starts_afresh else self.typed) + text)

    def retype(self, text: str) -> None:
        """Put the text in place of all that has been typed."""
        self.typed, self._was_refused = text[: MOST_CHARACTERS + 1], False


class NumberAttempt(TypingAttempt):
    def __init__(self, step: Step, question: NumberQuestion) -> None:
        super().__init__(step)
        self.question = question

    def check(self, cursor: Cursor) -> None:
        try:
            mistake = self.question.mistake_in(self.typed)
        except InputError:
            # A calculation that only lacks its end can be finished.
            is_unfinished = self.typed.count("(") > self.typed.count(")") or self.typed.rstrip().endswith((*"+-*/",))
            self._was_refused = not is_unfinished
            raise
        self._judge(self._with_its_value(), mistake)
        self._was_refused = mistake is not None

    def show_answer(self) -> None:
        super().show_answer()
        self.typed = self.question.answer

    def _with_its_value(self) -> str:
        """Such as "3/4 = 0.750", which a teacher can read at once and a spreadsheet does not take for a date."""
        typed, value = self.typed.strip(), calculate(self.typed)
        if "=" in typed or set(typed.lstrip("-")) <= set("0123456789.%"):
            return typed
        return f"{typed} = {format_count(value) if value.is_integer() else format_value(value)}"


class ChoiceAttempt(TypingAttempt):
    def __init__(self, step: Step, question: ChoiceQuestion) -> None:
        super().__init__(step)
        self.question = question
        self.chosen = 0
        self.ruled_out: set[int] = set()

    def choose(self, at: int) -> None:
        self.chosen, self.typed = at, ""

    def retype(self, text: str) -> None:
        super().retype(text)
        if matches := self._matches():
            self.chosen = matches[0]

    def _matches(self) -> list[int]:
        """The choices that begin with what was typed or, if none does, those in which a word does."""
        typed = self.typed.strip().casefold()
        texts = [choice.text.casefold().replace('"', "") for choice in self.question.choices]
        starting = [at for at, text in enumerate(texts) if typed and text.startswith(typed)]
        return starting or [at for at, text in enumerate(texts) if typed and f" {typed}" in text]

    def check(self, cursor: Cursor) -> None:
        if self.typed.strip() and len(matches := self._matches()) != 1:
            self._was_refused = True
            raise InputError(f"{'Several answers say' if matches else 'No answer says'} that. Choose with ↑↓.")
        self.typed = ""
        self._judge(self.question.choices[self.chosen].text, self.question.mistake(self.chosen))
        if self.chosen != self.question.right:
            self.ruled_out.add(self.chosen)

    def show_answer(self) -> None:
        super().show_answer()
        self.chosen = self.question.right


def start_attempt(step: Step) -> Attempt:
    """A fresh attempt of the kind that the step's task needs."""
    match step.question:
        case CellQuestion():
            return CellAttempt(step, step.question)
        case NumberQuestion():
            return NumberAttempt(step, step.question)
        case ChoiceQuestion():
            return ChoiceAttempt(step, step.question)
        case Tally():
            return TallyAttempt(step)
    return Attempt(step) if step.goal is None else GoalAttempt(step, step.goal)
