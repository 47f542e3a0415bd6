"""The end of a set of practice questions: the score, and the mark of each question."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical

from confmat.fitting import padded
from confmat_tui.lessons.attempts import Mark
from confmat_tui.lessons.run import Run
from confmat_tui.lessons.score import MARK_WORDS, Score
from confmat_tui.screens.saving import ask_where_to_save
from confmat_tui.toolkit.bars import Footer, TitleBar
from confmat_tui.toolkit.lines import Line, bar, paragraphs, wrapped
from confmat_tui.toolkit.page import Page, resize
from confmat_tui.toolkit.scrolling import ScrollingText

WIDEST = 64
_SIGNS: dict[Mark, tuple[str, str]] = {
    "right": ("✓", "good"),
    "corrected": ("×", "warning"),
    "wrong": ("×", "bad"),
    "peeked": ("?", "warning"),
    "skipped": ("·", "muted"),
}


class ScoreScreen(Page):
    DEFAULT_CLASSES = "lesson"

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self._score = run, Score.of(run)
        self._text = ScrollingText("Your score", self._lines)

    @property
    def scopes(self) -> Sequence[str]:
        return ("score",)

    def compose(self) -> ComposeResult:
        yield TitleBar(lambda _width: [(self._run.lesson.title, "strong")])
        yield Vertical(self._text)
        yield Footer()

    def on_mount(self) -> None:
        self.set_focus(self._text)

    def arrange_for(self, width: int, height: int) -> None:
        width = min(width, WIDEST)
        resize(self.query_one(Vertical), width, max(1, min(height - 2, len(self._lines(width - 4)) + 2)))

    def _lines(self, width: int) -> list[Line]:
        score = self._score
        points = f"{score.points} of {len(score.questions)}  "
        lines: list[Line] = [
            [(points, "accent strong"), *bar(score.points / len(score.questions), max(0, width - len(points)), "good")],
            *paragraphs(f"{score.breakdown}.", width),
            *paragraphs("Only a right answer at the first try earns a point.", width, "muted"),
            (),
        ]
        for each in score.questions:
            sign, style = _SIGNS[each.mark]
            name = f"{each.index + 1:>3}  {padded(self._run.lesson.step(each.index).title, 18)}"
            lines += wrapped([(name, ""), (f"{sign} {MARK_WORDS[each.mark]}", style)], width, 5)
        return lines

    def do_save(self) -> None:
        name = self._run.answers_file or f"practice-{self._score.practice.seed}.csv"
        ask_where_to_save(self, name, self._run.inputs, self._score.write_csv)
