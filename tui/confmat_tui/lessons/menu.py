"""The list of lessons, with practice and the way back to where the learner was."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.explain.practice import Practice
from confmat.fitting import cut
from confmat.text import counted, visible
from confmat_tui.lessons.learner import learner_of
from confmat_tui.lessons.lesson import Lesson
from confmat_tui.lessons.library import ABOUT_PRACTICE, course, find_lesson, is_built_in
from confmat_tui.lessons.practice import USUAL_LENGTH, new_seed, practice_lesson
from confmat_tui.lessons.run import Run
from confmat_tui.lessons.score_screen import ScoreScreen
from confmat_tui.lessons.screen import LeftLesson, LessonScreen
from confmat_tui.screens.start import Logo
from confmat_tui.toolkit.bars import Footer
from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.menu import Menu
from confmat_tui.toolkit.messages import AskText
from confmat_tui.toolkit.page import Page, resize

_INDENT = " " * 5


class LessonMenu(Page):
    DEFAULT_CLASSES = "centred"

    def __init__(self, own: Results | None) -> None:
        """`own` is the learner's file, which practice can ask about."""
        super().__init__()
        self._learner, self._own = learner_of(self.app), own
        self._logo, self._menu = Logo(), Menu("Learn", [])
        self.list_afresh()

    @property
    def scopes(self) -> Sequence[str]:
        return ("returning",) if self.shell.has_screen_beneath else ()

    def compose(self) -> ComposeResult:
        yield Vertical(self._logo, self._menu)
        yield Footer()

    def on_mount(self) -> None:
        self.set_focus(self._menu)

    def arrange_for(self, width: int, height: int) -> None:
        rows = len(self._menu.choices) + 2
        resize(self.query_one(Vertical), min(width, 80))
        resize(self._logo, height=2, shown=height >= rows + 3)
        resize(self._menu, height=min(height - 1, rows))

    def list_afresh(self, after: Run | None = None) -> None:
        """Make the list again. The cursor goes to Resume or else to the next lesson to take, `after` one if given."""
        resume, progress = list(self._resume()), self._learner.progress
        self._menu.choices = [*resume, *self._lessons(), *self._practice()]
        names = [entry.name for entry in course()]
        start = names.index(after.lesson.key) if after is not None and after.lesson.key in names else 0
        to_take = [at for at in range(start, len(names)) if not progress.of(names[at]).done]
        self._menu.cursor = 0 if resume else next(iter(to_take), len(names))

    def _resume(self) -> Iterator[Choice]:
        run, progress = self._learner.latest, self._learner.progress
        if run is not None and not run.is_finished:
            yield Choice(f"{_INDENT}Resume", partial(self.play, run), f"{run.lesson.title}, {run.place}")
        elif progress.latest is not None and (record := progress.of(progress.latest)).is_under_way:
            detail = f"{record.title}, step {record.step + 1}"
            yield Choice(f"{_INDENT}Resume", partial(self._take_by_name, progress.latest), detail)
        elif run is not None and run.lesson.practice is None and not is_built_in(run.lesson):
            yield Choice(f"{_INDENT}Again", partial(self.take, run.lesson), run.lesson.title)

    def _lessons(self) -> Iterator[Choice]:
        for entry in course():
            record = self._learner.progress.of(entry.name)
            mark = "✓" if record.done else "·" if record.is_under_way else " "
            yield Choice(
                f"{mark}{entry.number:>2}  {entry.title}", partial(self._take_by_name, entry.name), entry.summary
            )

    def _practice(self) -> Iterator[Choice]:
        yield Choice(
            f"{_INDENT}Practice", lambda: self.play(Run(practice_lesson(Practice(new_seed())))), ABOUT_PRACTICE
        )
        yield Choice(f"{_INDENT}Quiz by seed…", self._ask_for_a_seed, f"{USUAL_LENGTH} questions, with a score")
        if (own := self._own) is not None:
            name = cut(visible(own.name), 24)
            yield Choice(f"{_INDENT}Practice on your file", partial(self._practise_on, own), f"Ask about {name}")

    async def _practise_on(self, own: Results) -> None:
        lesson = practice_lesson(Practice(new_seed(), own=own.counts_evidence), title=own.name)
        await self.play(Run(lesson, inputs=own.inputs))

    def _ask_for_a_seed(self) -> None:
        async def start(text: str) -> None:
            if not text.strip().isdecimal() or len(text) > 18:
                raise InputError("Type a whole number, such as 42.")
            await self.play(
                Run(practice_lesson(Practice(int(text)), USUAL_LENGTH), inputs=self._own.inputs if self._own else ())
            )

        self.send(AskText("Seed", "Everyone who types the same number gets the same questions.", start))

    async def _take_by_name(self, name: str) -> None:
        await self.take(find_lesson(name))

    async def take(self, lesson: Lesson) -> None:
        """Play a lesson from where the learner last was in it."""
        run = self._learner.run_of(lesson)
        if run.at > 0 and not run.attempts:
            self.tell("This is where you left off. Press b to go back.")
        await self.play(run)

    async def play(self, run: Run) -> None:
        await self.app.push_screen(LessonScreen(run, self))

    async def on_left_lesson(self, message: LeftLesson) -> None:
        run = message.run
        trouble = self._learner.keep(run)
        self.list_afresh(after=run)
        if run.is_finished and run.lesson.practice:
            await self.app.push_screen(ScoreScreen(run))
        elif run.is_finished:
            self.tell(_ending(run))
        if trouble:
            self.shell.say(trouble)


def _ending(run: Run) -> str:
    if not run.open_steps:
        return "Lesson done. Enter starts what comes next." if is_built_in(run.lesson) else "Lesson done."
    return f"{counted(len(run.open_steps), 'answer')} peeked at or skipped. Enter tries again."
