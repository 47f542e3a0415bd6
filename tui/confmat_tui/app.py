"""The Textual app: wiring, and the keys that work everywhere."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

from textual import events
from textual.app import App
from textual.driver import Driver

from confmat.errors import InputError
from confmat.explain.notes import Note
from confmat_tui.explorer.state import Session
from confmat_tui.keys import Key, KeyOwner, find_key
from confmat_tui.opening import Opener
from confmat_tui.toolkit.colours import THEMES
from confmat_tui.toolkit.jobs import Jobs
from confmat_tui.toolkit.page import Page
from confmat_tui.toolkit.terminal import PacedDriver


class ConfmatApp(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = ""
    TITLE = "confmat"

    scopes: ClassVar[Sequence[str]] = ("app",)

    def __init__(
        self,
        begin: Callable[[ConfmatApp], object] | None = None,
        theme: str = "dark",
        ascii_only: bool = False,
        driver_class: type[Driver] | None = None,
    ) -> None:
        """`begin` shows the first screen. Without it, that is the start screen."""
        super().__init__(driver_class, ansi_color=theme == "mono" or None)
        self.animation_level = "none"
        for each in THEMES.values():
            self.register_theme(each)
        self.theme = theme
        self.ascii_only = ascii_only
        self.jobs, self.opener = Jobs(self), Opener(self)
        self.session: Session | None = None
        """What the explorer has open."""
        self.message = ""
        """Shown in the footer until the next key."""
        self.last_character: str | None = None
        self.refusal: InputError | None = None
        self._begin = begin or ConfmatApp.do_home

    @property
    def page(self) -> Page | None:
        return self.screen if self.screen_stack and isinstance(self.screen, Page) else None

    async def on_mount(self) -> None:
        await self.attempt(lambda: self._begin(self))

    async def on_event(self, event: events.Event) -> None:
        """Keys are handled here, one at a time, so that those typed ahead reach the screen that they were meant for."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            await self.press(event.key, event.character if event.is_printable else None)
        else:
            await super().on_event(event)

    async def press(self, name: str, character: str | None = None) -> None:
        if name == "ctrl+c":
            await self.do_quit()
        elif page := self.page:
            self.message, self.last_character = "", character or name
            if found := find_key(page.key_owners(), name, character):
                await self.attempt(lambda: self.perform(*found))
            else:
                await self.attempt(lambda: page.unbound_key(name, character))

    def perform(self, owner: KeyOwner, key: Key) -> object:
        action = getattr(owner, f"do_{key.action}")
        return action() if key.argument is None else action(key.argument)

    async def call(self, action: Callable[[], object]) -> None:
        result = action()
        if inspect.isawaitable(result):
            await result

    async def attempt(self, action: Callable[[], object]) -> None:
        """Do something, say so if it is refused, and bring the screen up to date."""
        try:
            await self.call(action)
        except InputError as error:
            await self.say(str(error))
        self.redraw()

    async def say(self, text: str) -> None:
        if len(text) < self.size.width - 1 and self.page and not self.page.has_class("dialog"):
            self.message = text
        else:
            await self.read(Note("Note", (("", text),)))

    def redraw(self) -> None:
        if page := self.page:
            page.redraw()

    async def show(self, page: Page) -> None:
        """In place of all that is on screen."""
        with self.batch_update():
            while len(self.screen_stack) > 2:
                await self.pop_screen()
            await (self.switch_screen(page) if len(self.screen_stack) == 2 else self.push_screen(page))

    async def explore(self, session: Session) -> None:
        from confmat_tui.explorer.screen import ExplorerScreen

        self.jobs.cancel_all()
        self.session = session
        if session.results.is_multi_label and session.results.positive is None:
            session.show(session.results.flipped())  # The 2×2 on show is always one label's.
        await self.show(ExplorerScreen(session))

    async def read(self, note: Note, spaced: bool = True) -> None:
        from confmat_tui.toolkit.dialogs import Reader

        await self.push_screen(Reader.of(note, spaced))

    async def do_home(self) -> None:
        from confmat_tui.screens.start import StartScreen

        if not isinstance(self.screen, StartScreen):
            await self.push_screen(StartScreen())

    async def do_open(self) -> None:
        from confmat_tui.screens.files import file_picker

        await self.push_screen(file_picker(self, Path.cwd()))

    async def do_learn(self) -> None:
        from confmat_tui.lessons import open_lessons

        await open_lessons(self)

    async def do_help(self) -> None:
        from confmat_tui.toolkit.help import help_screen

        await self.push_screen(help_screen(self.page.key_owners() if self.page else ()))

    async def do_palette(self) -> None:
        from confmat_tui.toolkit.help import palette

        await self.push_screen(palette(self, self.page.key_owners() if self.page else ()))

    def do_theme(self) -> None:
        if self.theme == "mono":
            raise InputError("Colours are off, because NO_COLOR is set or the terminal has none.")
        self.theme = {"dark": "light", "light": "ansi"}.get(self.theme, "dark")

    async def do_quit(self) -> None:
        self.jobs.stop()
        self.exit()

    def post_display_hook(self) -> None:
        if isinstance(self._driver, PacedDriver):
            self._driver.frame_sent()

    def restore_terminal(self) -> None:
        """For a process that is being ended by a signal."""
        if self.is_running and isinstance(self._driver, PacedDriver):
            self._driver.stop_application_mode()
            self._driver.close()

    def _fatal_error(self) -> None:
        """Textual would print a traceback with its local variables, which hold the user's rows."""
        self._close_messages_no_wait()

    def panic(self, *renderables: object) -> None:
        self._fatal_error()

    @property
    def crash(self) -> Exception | None:
        return self._exception
