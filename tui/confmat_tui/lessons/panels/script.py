"""The text of a step: what it says, what it asks, the learner's answer, and the verdict."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from confmat.errors import InputError
from confmat.explain.questions import calculate
from confmat.text import format_count, format_value, quoted, visible
from confmat_tui.lessons.attempts import (
    Attempt,
    CellAttempt,
    ChoiceAttempt,
    NumberAttempt,
    QuestionAttempt,
    TallyAttempt,
    TypingAttempt,
)
from confmat_tui.toolkit.lines import NO_BREAK, Line, Span, blank_lines, clickable, sentence, wrapped
from confmat_tui.toolkit.scrolling import ScrollingPanel

_KEY_TO_PRESS = r"(?<=\b[Pp]ress )(?:\S|Enter|Esc|Left|Right)(?=[\s,.:]|$)"
_OPERATOR = re.compile(r"(?<=[\w)]) ([/+×]) (?=[\w(])")
_NARROWEST_TO_KEEP_SUMS_WHOLE = 26
_ANSWER_FIELD_WIDTH = 12


def prose(text: str, width: int, style: str = "", terms: Iterable[str] = (), lead: Line = ()) -> list[Line]:
    """Wrapped text, in which new terms, quoted labels and keys to press stand out. `lead` begins its first line."""
    words = "|".join(rf"\b{re.escape(term)}(?:e?s)?\b" for term in sorted(terms, key=len, reverse=True) if term)
    pattern = re.compile(f"({_KEY_TO_PRESS})|((?i:{words or '(?!)'}))")
    lines: list[Line] = []
    for paragraph in text.split("\n"):
        if width >= _NARROWEST_TO_KEEP_SUMS_WHOLE:  # So that no line ends in the middle of a fraction.
            paragraph = _OPERATOR.sub(rf"{NO_BREAK}\1{NO_BREAK}", paragraph)
        spans: list[Span] = [] if lines else [*lead]
        for part, own in sentence(paragraph, style):
            styles = (own, "accent strong", "third strong")
            spans += [(piece, styles[at % 3]) for at, piece in enumerate(pattern.split(part)) if piece]
        lines += wrapped(spans, width)
    return lines


class Parts(NamedTuple):
    """The three parts of a step's text, as lines. The last two may be empty."""

    say: list[Line]
    task: list[Line]
    verdict: list[Line]


def parts_of(attempt: Attempt, width: int) -> Parts:
    step = attempt.step
    task = prose(step.ask, width, "accent") if step.ask and not attempt.has_overshot else []
    return Parts(
        prose(step.say, width, terms=step.words), task + _answer_lines(attempt, width), _verdict(attempt, width)
    )


def _answer_lines(attempt: Attempt, width: int) -> list[Line]:
    if isinstance(attempt, ChoiceAttempt):
        return [line for at in range(len(attempt.question.choices)) for line in _choice_lines(attempt, at, width)]
    if isinstance(attempt, NumberAttempt):
        return _typed_lines(attempt, width)
    if isinstance(attempt, TallyAttempt) and attempt.is_asking:
        case = attempt.case
        facts = f"The truth is {quoted(case.actual, 24)}, and the answer is {quoted(case.predicted or '', 24)}."
        name = visible(case.name) or f"Case {attempt.counted + 1}"
        return prose(facts, width, lead=[("▶ ", "accent"), (f"{name}. ", "strong")])
    return []


def _choice_lines(attempt: ChoiceAttempt, at: int, width: int) -> list[Line]:
    """Once the question is answered, only the right choice stays."""
    is_chosen, text = at == attempt.chosen, visible(attempt.question.choices[at].text)
    if not attempt.is_asking:
        return wrapped([("▶ ", "accent"), (text, "strong")], width, 2) if is_chosen else []
    number, style = (str(at + 1), "muted"), ""
    if at in attempt.ruled_out:
        number, style = ("×", "bad"), "faint"
    spans = [("▶" if is_chosen else " ", "accent"), number, (" ", ""), (text, "chosen strong" if is_chosen else style)]
    return wrapped(spans, width, 3)


def _typed_lines(attempt: NumberAttempt, width: int) -> list[Line]:
    typed = visible(attempt.typed)
    spans = [
        ("› ", "accent strong"),
        (typed.replace(" ", NO_BREAK), "chosen strong" if attempt.is_asking else "strong"),
    ]
    if attempt.is_asking:
        spans += [(NO_BREAK, "cursor"), (NO_BREAK * (_ANSWER_FIELD_WIDTH - 1 - len(typed)), "chosen")]
    return wrapped([*spans, (_result_of(attempt.typed), "muted")], width, 2)


def _result_of(typed: str) -> str:
    """What a calculation comes to, shown while it is typed. Empty for a plain number or an unfinished calculation."""
    if "=" in typed or not re.search(r".[-+*x×/÷(]", typed):
        return ""
    try:
        value = calculate(typed)
    except InputError:
        return ""
    return f" = {format_count(value) if value.is_integer() and abs(value) < 1e12 else format_value(value)}"


def _verdict(attempt: Attempt, width: int) -> list[Line]:
    step = attempt.step
    if not attempt.is_solved:
        return prose(attempt.mistake, width, "bad", lead=[("× ", "bad strong")]) if attempt.mistake else []
    lead: Line = ()
    if isinstance(attempt, QuestionAttempt) and attempt.was_shown:
        lead = [("That is the answer. ", "warning strong")]
    elif step.has_task:
        is_one_question = isinstance(attempt, QuestionAttempt) and not isinstance(attempt, TallyAttempt)
        lead = [("✓ Right. " if is_one_question else "✓ Done. ", "good strong")]
    conclusion = step.then(attempt.results)
    return prose(conclusion, width, terms=step.words, lead=lead) if lead or conclusion else []


class Script(ScrollingPanel):
    """Short of room, it first gives up its blank lines, and then scrolls to the question or to the verdict."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self.attempt = attempt
        self._scrolled_for: object = None
        self._choice_at_line: dict[int, int] = {}

    @property
    def active(self) -> bool:
        return self.screen.focused is None

    @property
    def scopes(self) -> Sequence[str]:
        if isinstance(self.attempt, ChoiceAttempt) and self.attempt.is_asking:
            return ("lesson_choice", "lesson_typing")
        return ("lesson_number", "lesson_typing") if self.is_typing else ()

    @property
    def is_typing(self) -> bool:
        return isinstance(self.attempt, TypingAttempt) and self.attempt.is_asking

    def heading(self) -> Line:
        return [(visible(self.attempt.step.title), "")] if self.attempt.step.title else ()

    def hint(self) -> Line:
        attempt = self.attempt
        if isinstance(attempt, ChoiceAttempt) and attempt.is_asking and attempt.typed:
            return [("› ", "accent strong"), (visible(attempt.typed[-_ANSWER_FIELD_WIDTH * 2 :]), "strong")]
        if self.top + self.page_size < self.total_rows:
            return clickable([("PgDn", "accent strong"), (" shows more", "warning")], "pagedown")
        if attempt.is_solved:
            return clickable([("Enter", "accent strong"), (" goes on", "muted")], "enter")
        if self.top > 0:
            return clickable([("PgUp", "accent strong"), (" shows the start", "warning")], "pageup")
        if isinstance(attempt, NumberAttempt):
            return [("like 12 or 5+7" if attempt.question.is_count else "like 0.25 or 1/(1+3)", "muted")]
        if isinstance(attempt, CellAttempt | TallyAttempt):
            return [("move, then press Enter", "muted")]
        return [("↑↓ choose, then Enter" if isinstance(attempt, ChoiceAttempt) else "Enter gives a hint", "muted")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        say, task, verdict = parts_of(self.attempt, width)
        gaps = sum(map(bool, (task, verdict)))
        spare = height - len(say) - len(task) - len(verdict) - gaps
        if spare < 0 and not verdict:
            say = [line for line in say if line] if spare < -gaps else say
        else:
            say = [*blank_lines(min(1, spare)), *say, *blank_lines(1 if task else 0)]
        lines = [*say, *task, *blank_lines(1 if verdict else 0), *verdict]
        scrolled_for = (len(task), verdict, width, height)
        if scrolled_for != self._scrolled_for:
            # As far down as there is text, but never past the start of what is new.
            self._scrolled_for, self.top = scrolled_for, len(lines) - len(verdict) if verdict else len(say)
        self._find_choices(len(say) + len(task), width)
        return [lines[row] for row in self.visible_rows(len(lines), height)]

    def _find_choices(self, end: int, width: int) -> None:
        """Note which choice each line belongs to, for the mouse. The last choice ends at line `end`."""
        attempt, self._choice_at_line = self.attempt, {}
        if isinstance(attempt, ChoiceAttempt) and attempt.is_asking:
            count = len(attempt.question.choices)
            owners = list(chain.from_iterable([at] * len(_choice_lines(attempt, at, width)) for at in range(count)))
            self._choice_at_line = dict(enumerate(owners, end - len(owners)))

    def do_move(self, step: int) -> None:
        self.top = max(0, self.top + step)

    def do_pick(self, step: int) -> None:
        assert isinstance(self.attempt, ChoiceAttempt)
        self.attempt.choose((self.attempt.chosen + step) % len(self.attempt.question.choices))

    def do_pick_by_number(self, digit: str) -> None:
        assert isinstance(self.attempt, ChoiceAttempt)
        self.attempt.choose(min(int(digit), len(self.attempt.question.choices)) - 1)

    def do_type(self, text: str) -> None:
        assert isinstance(self.attempt, TypingAttempt)
        self.attempt.type(text)

    def do_erase(self) -> None:
        assert isinstance(self.attempt, TypingAttempt)
        self.attempt.retype(self.attempt.typed[:-1])

    def do_clear(self) -> None:
        assert isinstance(self.attempt, TypingAttempt)
        self.attempt.retype("")

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if isinstance(self.attempt, ChoiceAttempt) and self.top + y in self._choice_at_line:
            self.attempt.choose(self._choice_at_line[self.top + y])
            if twice:
                self.press("enter")
