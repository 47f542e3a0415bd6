"""Which metric? Three questions, and advice that follows the answers as they change."""

from __future__ import annotations

from collections.abc import Sequence
from typing import get_args

from textual.app import ComposeResult
from textual.containers import Vertical

from confmat.explain.advice import Advice, Costlier, Needs, Pick, advise, weakest_class
from confmat.fitting import cut, padded
from confmat.text import counted, format_count, format_percent, format_value, quoted, visible
from confmat_tui.explorer.state import Session
from confmat_tui.toolkit.bars import Footer, TitleBar
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.lines import Line, Span, blank_lines, fitted, line_width, sentence, wrapped
from confmat_tui.toolkit.page import Page, resize
from confmat_tui.toolkit.panel import Panel
from confmat_tui.toolkit.scrolling import ScrollingText

QUESTIONS = ("Does one class matter most?", "Which error costs more?", "Will the class balance change?")
_QUESTION_WIDTH = max(map(len, QUESTIONS)) + 2
_NAME_WIDTH = 18
WIDEST = 110


class _Questions(Panel):
    def __init__(self, page: AdviceScreen) -> None:
        super().__init__()
        self._advisor = page

    @property
    def active(self) -> bool:
        return True

    def heading(self) -> Line:
        return [("What do you need?", "")]

    def _row(self, at: int, width: int) -> list[Span]:
        """A question with its answers or, short of room, with only the chosen one."""
        page, here = self._advisor, at == self._advisor.asking
        chosen_style = "badge strong" if here else "chosen strong"
        answers = [
            (f"[{text}]", chosen_style) if place == page.answers[at] else (f" {text} ", "muted")
            for place, text in enumerate(page.options(at))
        ]
        if line_width(answers) + _QUESTION_WIDTH + 2 > width:
            answers = [answers[page.answers[at]]]
        asked = padded(QUESTIONS[at], max(0, min(_QUESTION_WIDTH, width - 2 - line_width(answers))))
        return [("▶ " if here else "  ", "accent"), (asked, "strong" if here else ""), *answers]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        about = wrapped([("  ", ""), *sentence(self._advisor.about(), "muted")], width, 2)
        return [*(self._row(at, width) for at in range(len(QUESTIONS))), *blank_lines(1 if height > 5 else 0), *about]

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if 0 <= y < len(QUESTIONS):
            row = self._row(y, self.size.width - 4)
            self._advisor.asking = y
            if len(row) > 3 and x >= line_width(row[:2]):
                self._advisor.answers[y] = sum(x >= line_width(row[:end]) for end in range(3, len(row)))


class _Picks(ScrollingText, can_focus=False):
    """The metrics that fit the answers, or those that would mislead."""

    def __init__(self, page: AdviceScreen, fitting: bool) -> None:
        super().__init__("Use these" if fitting else "These would mislead", self._advice_lines)
        self._advisor, self._fitting = page, fitting

    @property
    def _picks(self) -> Sequence[Pick]:
        return self._advisor.advice.fitting if self._fitting else self._advisor.advice.misleading

    def _advice_lines(self, width: int) -> list[Line]:
        gap = blank_lines(1 if self.app.size.height >= 32 else 0)
        lines = [line for pick in self._picks for line in (*gap, *_pick_lines(pick, self._fitting, width))]
        return [*lines, *gap] if lines else [*gap, [("None stands out, as the classes are of like size.", "muted")]]

    def heading(self) -> Line:
        named = self._fitting and any(pick.metric.needs_positive for pick in self._picks)
        positive = cut(visible(self._advisor.results.positive or ""), 24)
        return [*super().heading(), (f" · positive: {positive}" if named else "", "muted")]

    def hint(self) -> Line:
        if self.overflows:
            return [("PgUp PgDn: more", "warning")]
        tunable = self._fitting and self._advisor.needs.costlier != "neither" and self._advisor.results.has_scores
        return [("view 3 can fit the threshold to your costs", "muted")] if tunable else ()


class AdviceScreen(Page):
    DEFAULT_CLASSES = "lesson"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.results = session, session.state.results
        self.asking = 0
        """The question that has the cursor."""
        self.answers = [1 if self.results.positive is None else 0, 2, 0]
        """For each question, the position of its answer among the `options`."""
        if self.results.positive is None and self.results.n:
            self.results = self.results.with_positive(weakest_class(self.results.counts_evidence))
        self.advice = self._advised()
        self._questions = _Questions(self)
        self._picks = _Picks(self, fitting=True), _Picks(self, fitting=False)

    @property
    def scopes(self) -> Sequence[str]:
        return ("advice", "flipping", "returning")

    def key_owners(self) -> list[KeyOwner]:
        return [self, self.shell]

    def compose(self) -> ComposeResult:
        name = visible(self.results.name)
        yield TitleBar(lambda _: [("Which metric?", "strong"), (" · ", "faint"), (name, "muted")])
        yield Vertical(self._questions, *self._picks)
        yield Footer()

    @property
    def needs(self) -> Needs:
        return Needs(self.answers[0] == 0, get_args(Costlier)[self.answers[1]], self.answers[2] == 1)

    def _advised(self) -> Advice:
        return advise(self.results.counts_evidence, self.needs)

    def options(self, question: int) -> tuple[str, ...]:
        label = cut(visible(self.results.positive or ""), 18)
        options = (f"yes: {label}", "no, all alike"), ("a miss", "a false alarm", "neither"), ("no", "yes, or unsure")
        return options[question]

    def about(self) -> str:
        """What the question under the cursor means for this file."""
        counts, label = self.results.counts_evidence.outcomes, quoted(self.results.positive or "", 24)
        misses, alarms = format_count(counts.fn), format_count(counts.fp)
        return (
            f"Say yes if the point of the model is to find {label}. If it is another class, press p.",
            f"A miss is a {label} that is overlooked: there are {misses}. A false alarm is something else that is"
            f" called {label}: there are {alarms}.",
            f"Here {label} is {format_percent(counts.positives / counts.n)} of {counted(counts.n, 'case')}."
            " Say yes if it may be rarer or commoner where the model is used.",
        )[self.asking]

    def arrange_for(self, width: int, height: int) -> None:
        self.advice, width = self._advised(), min(width, WIDEST)
        asked = min(height - 2, 8 if height >= 26 else 7)
        room, wanted = max(0, height - 2 - asked), [len(panel.lines(width - 4)) + 2 for panel in self._picks]
        # Halves, where both fit in them, so that the frames stay put while the answers change.
        whole = min(room, max(sum(wanted), 20))
        first = max(min(wanted[0], whole - min(wanted[1], whole // 2)), min(whole // 2, whole - wanted[1]))
        resize(self.query_one(Vertical), width, max(1, asked + whole))
        resize(self._questions, height=max(1, asked))
        for panel, size in zip(self._picks, (first, whole - first), strict=True):
            resize(panel, height=size, shown=size > 0)

    def do_ask(self, step: int) -> None:
        self.asking = (self.asking + step) % len(QUESTIONS)

    def do_answer(self, step: int) -> None:
        self.answers[self.asking] = (self.answers[self.asking] + step) % len(self.options(self.asking))

    def do_flip(self, step: int) -> None:
        self.results = self.results.flipped(step)

    def do_scroll_text(self, step: int) -> None:
        for panel in self._picks:
            panel.do_page(step)

    async def do_pin(self) -> None:
        metric, state, shell = self.advice.fitting[0].metric, self._session.state, self.shell
        if metric.needs_positive:
            state = state.showing(state.results.with_positive(self.results.positive))  # --watch may have reloaded them.
        self._session.change(state.with_metric(metric))
        await self.do_close()
        shell.status = f"{metric.name} is among the metrics on show."


def _pick_lines(pick: Pick, fitting: bool, width: int) -> list[Line]:
    mark, style = ("✓ ", "good") if fitting else ("! ", "bad")
    name = pick.metric.name if len(pick.metric.name) < _NAME_WIDTH else pick.metric.short_name
    value = padded(format_value(pick.value).replace("undefined", "undef."), 8)
    head = [(mark, style), (padded(name, _NAME_WIDTH), f"{style} strong"), (value, "strong")]
    indent = line_width(head)
    if width < indent + 30:
        return [head, *wrapped([("  ", ""), *sentence(pick.why)], width, 2)]
    return [
        [*fitted(() if at else head, indent), *line]
        for at, line in enumerate(wrapped(sentence(pick.why), width - indent))
    ]
