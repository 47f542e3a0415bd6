"""The app: it opens the screens that others ask for, and owns the keys that work everywhere."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual.driver import Driver

from confmat_tui.keys import SCOPES
from confmat_tui.messages import (
    OpenRequest,
    OpenResults,
    PickFile,
    Reload,
    SaveCorrections,
    ShowAdvice,
    ShowLessons,
    Transpose,
)
from confmat_tui.opening import Opener
from confmat_tui.toolkit.app import ToolkitApp
from confmat_tui.unsaved import save_corrections


class ConfmatApp(ToolkitApp):
    CSS_PATH = "app.tcss"
    TITLE = "confmat"
    KEY_TABLE = SCOPES

    def __init__(
        self,
        begin: Callable[[ConfmatApp], object] | None = None,
        theme: str = "dark",
        ascii_only: bool = False,
        driver_class: type[Driver] | None = None,
    ) -> None:
        """`begin` shows the first screen. Without it, that is the start screen."""
        super().__init__(theme, ascii_only, driver_class)
        self.opener = Opener(self)
        self._begin = begin or ConfmatApp.do_home
        self._quit_question: object = None

    async def on_mount(self) -> None:
        await self.attempt(partial(self._begin, self))

    def on_open_request(self, message: OpenRequest) -> None:
        self.opener.open(message.request)

    async def on_open_results(self, message: OpenResults) -> None:
        await self.opener.show(message.request, message.results, editing=message.editing)

    def on_transpose(self, _: Transpose) -> None:
        if self.opener.session is not None:
            self.opener.transpose(self.opener.session)

    def on_reload(self, _: Reload) -> None:
        if self.opener.session is not None:
            self.opener.reload(self.opener.session)

    def on_save_corrections(self, _: SaveCorrections) -> None:
        if self.opener.session is not None:
            save_corrections(self, self.opener.session)

    async def do_quit(self) -> None:
        """Ask first if corrections are unsaved. Ctrl-C on that question quits without them."""
        if self._quit_question is not None and self._quit_question is self.page:
            await super().do_quit()
            return
        before = self.page
        await self.attempt(partial(self.opener.before_leaving, "quit", super().do_quit))
        self._quit_question = None if self.page is before else self.page

    async def on_show_advice(self, _: ShowAdvice) -> None:
        from confmat_tui.lessons.advice import AdviceScreen

        if self.opener.session is not None:
            await self.push_screen(AdviceScreen(self.opener.session))

    def on_pick_file(self, _: PickFile) -> None:
        self.do_open()

    async def on_show_lessons(self, message: ShowLessons) -> None:
        await self.do_learn(message.lesson)

    async def do_home(self) -> None:
        from confmat_tui.screens.start import StartScreen

        if not isinstance(self.screen, StartScreen):
            await self.push_screen(StartScreen())

    def do_open(self) -> None:
        from confmat_tui.screens.files import pick_a_file

        pick_a_file(self.send, Path.cwd())

    async def do_learn(self, lesson: str | None = None) -> None:
        from confmat_tui.lessons import open_lessons
        from confmat_tui.lessons.library import find_lesson

        session = self.opener.session
        await open_lessons(self, session.state.results if session else None, find_lesson(lesson) if lesson else None)
