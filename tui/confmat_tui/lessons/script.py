"""The text of a step: what it says, what it asks, the learner's answer, and the verdict."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from confmat.explain.questions import CellQuestion, ChoiceQuestion, NumberQuestion
from confmat.text import visible
from confmat_tui.lessons.progress import LONGEST_ANSWER, Attempt
from confmat_tui.toolkit.lines import Line, Span, sentence, wrapped
from confmat_tui.toolkit.scrolling import ScrollingText

_KEY_TO_PRESS = r"(?<=\b[Pp]ress )(?:\S|Enter|Left|Right)(?=[\s,.:]|$)"
# A no-break space holds a short sum together, so that a line does not end in the middle of a fraction.
_OPERATOR = re.compile(r"(?<=[\w)]) ([/+×]) (?=[\w(])")


def prose(text: str, width: int, style: str = "", terms: Iterable[str] = (), lead: Line = ()) -> list[Line]:
    """New terms, quoted labels and keys to press stand out."""
    words = "|".join(rf"\b{re.escape(term)}(?:e?s)?\b" for term in sorted(terms, key=len, reverse=True) if term)
    pattern = re.compile(f"({_KEY_TO_PRESS})|((?i:{words or '(?!)'}))")
    lines: list[Line] = []
    for paragraph in text.split("\n"):
        spans: list[Span] = [] if lines else [*lead]
        for part, own in sentence(_OPERATOR.sub("\xa0\\1\xa0", paragraph) if width > 30 else paragraph, style):
            looks = (own, "accent strong", "third strong")
            spans += [(piece, looks[at % 3]) for at, piece in enumerate(pattern.split(part)) if piece]
        lines += [[(piece.replace("\xa0", " "), look) for piece, look in line] for line in wrapped(spans, width)]
    return lines


class Script(ScrollingText, can_focus=False):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__("", self._script)
        self.attempt = attempt
        self._verdict: object = ("", attempt.solved)
        self._option_at: dict[int, int] = {}
        self._margin = 0

    @property
    def active(self) -> bool:
        return self.screen.focused is None

    @property
    def scopes(self) -> Sequence[str]:
        question = self.attempt.step.question
        if not self.attempt.asking or isinstance(question, CellQuestion):
            return ()
        return ("lesson_choice",) if isinstance(question, ChoiceQuestion) else ("lesson_number",)

    def heading(self) -> Line:
        return [(visible(self.attempt.step.title), "")] if self.attempt.step.title else ()

    def hint(self) -> Line:
        attempt, question = self.attempt, self.attempt.step.question
        if self.overflows:
            return [("PgUp PgDn: more", "warning")]
        if attempt.solved:
            return [("Enter", "accent strong"), (" goes on", "muted")]
        if isinstance(question, NumberQuestion):
            return [("type a count, then Enter" if question.is_count else "like 0.75 or 3/4, then Enter", "muted")]
        how = "arrows move" if isinstance(question, CellQuestion) else "↑↓ choose"
        return [(f"{how}, Enter checks" if question else "Enter gives a hint", "muted")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        verdict = (self.attempt.mistake, self.attempt.solved)
        if verdict != self._verdict:
            self._verdict, self.top = verdict, len(self._script(width))
        lines = super().draw(width, height)
        self._margin = int(len(lines) < height)
        return [*[()] * self._margin, *lines]

    def _script(self, width: int) -> list[Line]:
        attempt, step = self.attempt, self.attempt.step
        lines = prose(step.say, width, terms=step.words)
        if step.ask:
            lines += [(), *prose(step.ask, width, "accent")]
        self._option_at = {}
        if isinstance(step.question, ChoiceQuestion):
            for at, option in enumerate(step.question.options):
                block = self._option(at, option.text, width)
                self._option_at |= {len(lines) + y: at for y in range(len(block))}
                lines += block
        elif isinstance(step.question, NumberQuestion):
            caret = [(" ", "cursor"), (" " * max(0, 11 - len(attempt.typed)), "chosen")] if attempt.asking else []
            lines.append([("› ", "accent strong"), (attempt.typed, "chosen strong" if caret else "strong"), *caret])
        if attempt.solved and (step.ask or step.then(attempt.state.results)):
            praise = (
                "Here it is. " if attempt.given_up else "✓ Right. " if step.question else "✓ Done. " * bool(step.ask)
            )
            text = step.then(attempt.state.results)
            lines += [(), *prose(text, width, terms=step.words, lead=[(praise, "good strong")])]
        elif attempt.mistake:
            lines += [(), *prose(attempt.mistake, width, "bad", lead=[("× ", "bad strong")])]
        return lines

    def _option(self, at: int, text: str, width: int) -> list[Line]:
        attempt = self.attempt
        here, out = at == attempt.chosen, at in attempt.ruled_out
        if not attempt.asking and not here:
            return []
        style = "chosen strong" if here and attempt.asking else "faint" if out else ""
        number = ("×" if out else str(at + 1), "bad" if out else "muted")
        return wrapped([("▶ " if here else "  ", "accent"), number, (" ", ""), (visible(text), style)], width, 4)

    def do_pick(self, step: int) -> None:
        question = self.attempt.step.question
        assert isinstance(question, ChoiceQuestion)
        self.attempt.chosen = (self.attempt.chosen + step) % len(question.options)

    def do_type_digit(self, character: str) -> None:
        attempt = self.attempt
        if isinstance(question := attempt.step.question, ChoiceQuestion):
            attempt.chosen = min(int(character), len(question.options)) - 1
        else:
            # After a wrong answer, typing starts afresh.
            attempt.typed = ("" if attempt.refused else attempt.typed)[: LONGEST_ANSWER - 1] + character
            attempt.refused = False

    def do_erase(self) -> None:
        self.attempt.typed, self.attempt.refused = self.attempt.typed[:-1], False

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if self.attempt.asking and (at := self._option_at.get(self.top + y - self._margin)) is not None:
            self.attempt.chosen = at
            if twice:
                self.press("enter")
