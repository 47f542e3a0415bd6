"""The list of lessons, with practice and the way back to where the learner was."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical

from confmat.errors import InputError
from confmat.fitting import cut
from confmat.text import counted, visible
from confmat_tui.explorer.messages import Explore
from confmat_tui.explorer.state import Session
from confmat_tui.lessons.library import ABOUT_PRACTICE, Entry, entries
from confmat_tui.lessons.practice import practice
from confmat_tui.lessons.progress import Run, progress_of
from confmat_tui.lessons.screen import LessonScreen
from confmat_tui.screens.start import Logo
from confmat_tui.toolkit.bars import Footer
from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.menu import Menu
from confmat_tui.toolkit.messages import AskText
from confmat_tui.toolkit.page import Page, resize


class LessonMenu(Page):
    DEFAULT_CLASSES = "centred"

    def __init__(self, session: Session | None) -> None:
        super().__init__()
        self._progress, self._session = progress_of(self.app), session
        if session is not self._progress.lent:
            self._progress.own = session
        self._logo, self._menu = Logo(), Menu("Learn", self._choices())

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
        resize(self._logo, height=5, shown=height >= rows + 6)
        resize(self._menu, height=min(height - 1, rows))

    def _choices(self) -> list[Choice]:
        progress, choices = self._progress, []
        if (run := progress.latest) and not (run.finished and run.entry):
            verb, detail = (
                ("Again", run.lesson.title) if run.finished else ("Resume", f"{run.lesson.title}, {run.place}")
            )
            choices.append(Choice(f"     {verb}", partial(self.play, Run(run.lesson) if run.finished else run), detail))
        for entry in entries():
            mark = "✓" if entry in progress.done else " "
            choices.append(Choice(f"{mark}{entry.number:>2}  {entry.title}", partial(self._take, entry), entry.summary))
        choices += [
            Choice("     Practice", lambda: self.play(Run(practice())), ABOUT_PRACTICE),
            Choice("     Practice by seed…", self._ask_for_a_seed, "The same questions for a whole class"),
        ]
        if (own := progress.own) is not None:
            name = cut(visible(own.state.results.name), 24)
            on_own = Choice(
                "     Practice on your file",
                lambda: self.play(Run(practice(own=own.state.results))),
                f"Ask about {name}",
            )
            back = (
                [Choice("     Back to your file", partial(self.send, Explore(own)), name)]
                if self._session is not own
                else []
            )
            choices += [on_own, *back]
        return choices

    async def _take(self, entry: Entry) -> None:
        run = self._progress.runs.get(entry)
        await self.play(run if run and not run.finished else Run(entry.read(), entry))

    def _ask_for_a_seed(self) -> None:
        async def start(text: str) -> None:
            if not text.strip().isdecimal() or len(text) > 18:
                raise InputError("Type a whole number, such as 42.")
            await self.play(Run(practice(int(text))))

        self.send(AskText("Seed", "Everyone who types the same number gets the same questions.", start))

    async def play(self, run: Run) -> None:
        self._progress.latest = run
        if run.entry is not None:
            self._progress.runs[run.entry] = run
        await self.app.push_screen(LessonScreen(run, self.came_back_from))

    def came_back_from(self, run: Run) -> None:
        """With the cursor on what comes next."""
        skipped = sum(not attempt.solved for attempt in run.attempts.values())
        if run.finished and run.entry and not skipped:
            self._progress.done.add(run.entry)
        self._menu.choices = self._choices()
        self._menu.cursor = run.entry.number if run.finished and run.entry else 0
        if run.finished:
            ended = f"That is the end, with {counted(skipped, 'step')} skipped." if skipped else "Lesson done."
            self.shell.status = ended + " Enter starts what comes next." * bool(run.entry)
