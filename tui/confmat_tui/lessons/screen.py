"""Plays a lesson: the text on the left, and the live panels on the right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.message import Message

from confmat.errors import InputError
from confmat.fitting import width_of
from confmat.text import visible
from confmat_tui.explorer.messages import ChangeState
from confmat_tui.explorer.state import Session, ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.lessons.attempts import ChoiceAttempt, NumberAttempt, QuestionAttempt, TallyAttempt, TypingAttempt
from confmat_tui.lessons.learner import learner_of
from confmat_tui.lessons.panels.asides import Words
from confmat_tui.lessons.panels.grid import LessonGrid
from confmat_tui.lessons.panels.script import Script
from confmat_tui.lessons.run import Run
from confmat_tui.lessons.score import Score
from confmat_tui.lessons.stage import Stage
from confmat_tui.toolkit.bars import Footer, TitleBar
from confmat_tui.toolkit.keys import BoundKey, KeyOwner, find_key
from confmat_tui.toolkit.lines import Line, Span, line_width, spread
from confmat_tui.toolkit.page import Page, resize

WIDEST, TALLEST = 140, 38
NARROWEST_TEXT, WIDEST_TEXT = 30, 58
SIDE_BY_SIDE_FROM_WIDTH = 60
STACKED_FROM_HEIGHT = 14
WORDS_UNDER_THE_TEXT_FROM_HEIGHT, WORDS_HEIGHT = 32, 12


@dataclass
class LeftLesson(Message):
    run: Run


class LessonScreen(Page, Stateful):
    DEFAULT_CLASSES = "lesson"

    def __init__(self, run: Run, menu: Page) -> None:
        """The `menu` is told when the learner leaves."""
        super().__init__()
        self._run, self._menu = run, menu
        self._build_step()
        self._body = Container(*self._columns)

    def _build_step(self) -> None:
        attempt = self._run.attempt
        self.state = attempt.state
        self._script, self._stage, self._words = Script(attempt), Stage(self, attempt), Words(attempt)
        self._columns = Vertical(self._script, self._words), Vertical(*self._stage.panels.values())

    @property
    def scopes(self) -> Sequence[str]:
        attempt = self._run.attempt
        if attempt.is_solved:
            return ("lesson_solved", "lesson")
        return ("lesson_question" if attempt.is_asking else "lesson_goal", "lesson")

    def key_owners(self) -> list[KeyOwner]:
        return [self, self._script, *self._stage.key_owners(), self.shell]

    def compose(self) -> ComposeResult:
        yield TitleBar(self._title_line)
        yield self._body
        yield Footer()

    def on_mount(self) -> None:
        self.arrange_for(*self.app.size)

    def on_change_state(self, message: ChangeState) -> None:
        self.state = self._run.attempt.state = message.state

    def redraw(self) -> None:
        """Every action ends here, so this is also where what it earned is noted and kept."""
        self._stage.remember_the_cursor()
        self._run.attempt.notice_changes()
        if trouble := learner_of(self.shell).keep(self._run):
            self.tell(trouble)
        super().redraw()

    # The title

    def _title_line(self, width: int) -> Line:
        run = self._run
        title, place = visible(run.lesson.title), (f"{run.place} ", "muted")
        marks: list[Span] = []
        if run.lesson.length is not None and run.lesson.length <= width // 2:
            marks = [*map(self._step_mark, range(run.lesson.length)), (" ", "")]
        elif run.lesson.practice and (score := Score.of(run)).questions:
            marks = [(f"score {score.points} of {len(score.questions)} · ", "muted")]
        if width_of(title) + line_width([*marks, place]) >= width:
            marks = []
        return spread([(title, "strong")], [*marks, place], width)

    def _step_mark(self, at: int) -> Span:
        run = self._run
        if at == run.at:
            return "◆ ", "accent"
        was_read = at < run.at and not run.lesson.step(at).has_task
        return ("● ", "good") if was_read or run.has_earned(at) else ("· ", "muted")

    # The layout

    def arrange_for(self, width: int, height: int) -> None:
        self.state = self._run.attempt.state
        self._stage.follow_attempt()
        width, height = min(width, WIDEST), max(1, min(height - 2, TALLEST))
        is_side_by_side = width >= SIDE_BY_SIDE_FROM_WIDTH
        self._body.set_class(is_side_by_side, "beside")
        resize(self._body, width, height)
        if is_side_by_side:
            text_width, stage_height = self._text_width(width), height
            resize(self._columns[0], text_width, height)
            resize(self._columns[1], width - text_width, height)
        else:
            stage_height = height // 2 if height >= STACKED_FROM_HEIGHT else 0
            resize(self._columns[0], width, height - stage_height)
            resize(self._columns[1], width, stage_height, shown=stage_height > 0)
        has_words = bool(self._run.attempt.step.glossary) and "words" not in self._stage.panels
        has_room = is_side_by_side and height >= WORDS_UNDER_THE_TEXT_FROM_HEIGHT
        resize(self._words, height=WORDS_HEIGHT, shown=has_words and has_room)
        self._stage.arrange_for(stage_height)
        if self.focused is not self._stage.panel_with_cursor:
            self.set_focus(self._stage.panel_with_cursor)

    def _text_width(self, width: int) -> int:
        """Half of the width, or a little less if the matrix would otherwise lose a column."""
        half = min(width // 2, WIDEST_TEXT)
        grids = [panel for panel in self._stage.panels.values() if isinstance(panel, LessonGrid)]
        return min(half, max(NARROWEST_TEXT, width - max((grid.least_width for grid in grids), default=0)))

    # The keys

    def takes_as_text(self, character: str) -> bool:
        """While an answer can be typed, a letter may be part of a word, such as the s of "six"."""
        attempt = self._run.attempt
        if not (isinstance(attempt, TypingAttempt) and attempt.is_asking):
            return False
        if not attempt.starts_afresh:
            return character.isalpha() or isinstance(attempt, ChoiceAttempt)
        # Few answers begin with these, and e costs nothing where the step itself says to press it.
        at_once = ("b" if isinstance(attempt, NumberAttempt) else "jk") + ("e" if attempt.step.explore else "")
        return character.isalpha() and character not in at_once

    def _key_that_waits(self) -> BoundKey | None:
        """The key whose letter is all that has been typed as the answer. Enter then does what it would have done."""
        attempt = self._run.attempt
        if isinstance(attempt, TypingAttempt) and len(attempt.typed) == 1 and attempt.typed.isalpha():
            found = find_key(self.shell.KEY_TABLE, self.key_owners(), attempt.typed, attempt.typed)
            return None if found is None or found.key.types else found
        return None

    async def unbound_key(self, name: str, character: str | None) -> None:
        if character and self._script.is_typing:
            # To drop a character would leave another calculation than the one that was meant.
            self._script.do_type(character)
            if waiting := self._key_that_waits():
                self.tell(f"Now press Enter: {waiting.key.help}.")
        elif character in ("y", "n", "r", "x") and self._run.attempt.allows("edit"):
            # A newcomer who is told to press Y may not hold Shift.
            await self.shell.press(character.upper(), character.upper())

    def paste(self, text: str) -> None:
        if self._script.is_typing:
            self._script.do_type(" ".join(text.split()))

    async def do_check(self) -> None:
        if waiting := self._key_that_waits():
            self._script.do_clear()
            await self.shell.call(waiting.perform)
        else:
            self._run.attempt.check(self._stage.grid.place)

    def do_show_answer(self) -> None:
        attempt = self._run.attempt
        assert isinstance(attempt, QuestionAttempt)
        attempt.show_answer()
        self._stage.grid.go_to(*attempt.cursor)

    async def do_turn(self, step: int) -> None:
        run = self._run
        if run.at + step < 0:
            raise InputError("This is the first step. Esc lists the lessons.")
        if run.at + step == run.lesson.length:
            run.is_finished = True
            await self.do_close()
            return
        run.at += step
        with self.app.batch_update():
            self.set_focus(None)
            await self._body.remove_children()
            self._build_step()
            await self._body.mount(*self._columns)
            self.arrange_for(*self.app.size)

    def do_scroll_text(self, step: int) -> None:
        self._script.do_move(step * max(1, self._script.page_size - 1))

    async def do_explore(self) -> None:
        from confmat_tui.lessons.exploring import LessonExplorer

        attempt, task = self._run.attempt, self._run.attempt.step.explore
        if isinstance(attempt, TallyAttempt) and attempt.is_asking:
            raise InputError("Count all the cases first.")
        gives_it_away = attempt.hidden or (attempt.is_asking and self._run.lesson.practice)
        if gives_it_away and not task:
            attempt.has_peeked, task = True, "The answer is here, so this counts as a peek."
        state = attempt.state
        session = Session(ViewState(state.results, state.request, state.before))
        await self.app.push_screen(LessonExplorer(session, task or "Look around. The lesson stays as you left it."))

    async def do_close(self) -> None:
        await self.app.pop_screen()
        self._menu.send(LeftLesson(self._run))
