"""Plays a lesson: the text on the left, and the live panels on the right."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Container, Vertical

from confmat.errors import InputError
from confmat.text import visible
from confmat_tui.explorer.messages import ChangeState, Explore
from confmat_tui.explorer.state import Session, ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.lessons.panels import Words
from confmat_tui.lessons.progress import Run, progress_of
from confmat_tui.lessons.script import Script
from confmat_tui.lessons.stage import Stage
from confmat_tui.toolkit.bars import Footer, TitleBar
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.lines import Line, Span, spread
from confmat_tui.toolkit.page import Page, resize

WIDEST, TALLEST = 140, 38
SIDE_BY_SIDE_FROM = 68
MOST_DOTS = 12


class LessonScreen(Page, Stateful):
    DEFAULT_CLASSES = "lesson"

    def __init__(self, run: Run, closed: Callable[[Run], None]) -> None:
        super().__init__()
        self._run, self._on_close = run, closed
        self._set_the_stage()
        self._body = Container(*self._columns)

    def _set_the_stage(self) -> None:
        attempt = self._run.attempt
        self.state = attempt.state
        self.script, self.stage, self._words = Script(attempt), Stage(self, attempt), Words(attempt)
        self._columns = Vertical(self.script, self._words), Vertical(*self.stage.panels.values())

    @property
    def scopes(self) -> Sequence[str]:
        attempt = self._run.attempt
        return ("lesson_solved" if attempt.solved else "lesson_question" if attempt.asking else "lesson_goal", "lesson")

    def key_owners(self) -> list[KeyOwner]:
        return [self, self.script, *self.stage.key_owners(), self.shell]

    def compose(self) -> ComposeResult:
        yield TitleBar(self._where)
        yield self._body
        yield Footer()

    def on_mount(self) -> None:
        self.arrange_for(*self.app.size)

    def on_change_state(self, message: ChangeState) -> None:
        self.stage.hand_down(message.state)

    def _where(self, width: int) -> Line:
        run = self._run
        answered = [each for each in run.attempts.values() if each.solved]
        marks: list[Span] = []
        if run.lesson.length is None:
            marks = [(f"{sum(not each.slipped for each in answered)} of {len(answered)} at the first try · ", "muted")]
            marks *= bool(answered)
        elif run.lesson.length <= MOST_DOTS:
            marks = [self._dot(at) for at in range(run.lesson.length)] + [(" ", "")]
        title = [(visible(run.lesson.title), "strong")]
        return spread(title, [*marks, (f"{run.place} ", "muted")], width)

    def _dot(self, at: int) -> Span:
        attempt = self._run.attempts.get(at)
        return (
            ("◆ ", "accent")
            if at == self._run.at
            else ("● ", "good")
            if attempt and attempt.solved
            else ("· ", "muted")
        )

    def arrange_for(self, width: int, height: int) -> None:
        width, height = min(width, WIDEST), max(1, min(height - 2, TALLEST))
        beside = width >= SIDE_BY_SIDE_FROM
        self._body.set_class(beside, "beside")
        text = min(width // 2, 58) if beside else width
        stage = height if beside else height // 2 if height >= 14 else 0
        words = 12 * (beside and height >= 32 and bool(self._run.attempt.step.glossary))
        words *= "words" not in self.stage.panels
        resize(self._body, width, height)
        resize(self._columns[0], text, height if beside else height - stage)
        resize(self._columns[1], width - text if beside else width, stage, shown=stage > 0)
        resize(self._words, height=words, shown=words > 0)
        self.stage.arrange_for(stage)
        if self.focused is not (steered := self.stage.steered()):
            self.set_focus(steered)

    def _remember_the_cursor(self) -> None:
        row, column = self.stage.grid.place
        if row is not None and column is not None:
            self._run.attempt.cursor = row, column

    async def unbound_key(self, name: str, character: str | None) -> None:
        """A newcomer who is told to press Y may not hold Shift."""
        if self._run.attempt.state.editing and character in ("y", "n", "r", "x"):
            await self.shell.press(character.upper(), character.upper())

    def do_check(self) -> None:
        self._run.attempt.check(self.stage.grid.place)

    def do_give_up(self) -> None:
        self._run.attempt.give_up()
        self.stage.grid.go_to(*self._run.attempt.cursor)

    async def do_turn(self, step: int) -> None:
        run = self._run
        if run.at + step < 0:
            raise InputError("This is the first step. Esc lists the lessons.")
        if run.at + step == run.lesson.length:
            run.finished = True
            await self.do_close()
            return
        self._remember_the_cursor()
        run.at += step
        with self.app.batch_update():
            self.set_focus(None)
            await self._body.remove_children()
            self._set_the_stage()
            await self._body.mount(*self._columns)
            self.arrange_for(*self.app.size)

    def do_scroll_text(self, step: int) -> None:
        self.script.do_move(step * max(1, self.script.size.height - 3))

    async def do_explore(self) -> None:
        self._remember_the_cursor()
        state = self.state
        lent = progress_of(self.app).lent = Session(ViewState(state.results, state.request, state.before))
        self.send(Explore(lent))
        self.shell.status = "L, then Enter, takes you back to where you were."

    async def do_close(self) -> None:
        self._remember_the_cursor()
        await self.app.pop_screen()
        self._on_close(self._run)
