"""What every widget can count on from the app: keys in order, messages, jobs and a status line."""

from __future__ import annotations

import contextlib
import inspect
import os
import signal
import sys
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, cast

from textual import events
from textual.app import SuspendNotSupported
from textual.dom import DOMNode
from textual.driver import Driver
from textual.message import Message
from textual.screen import Screen

from confmat.errors import InputError
from confmat_tui.textual_compat import BaseApp, drop_own_attributes
from confmat_tui.toolkit.colours import THEMES
from confmat_tui.toolkit.jobs import Jobs
from confmat_tui.toolkit.keys import BoundKey, KeyOwner, Scope, active_keys, find_key
from confmat_tui.toolkit.lines import paragraphs
from confmat_tui.toolkit.messages import ShowText


class Node(DOMNode):
    """A widget or a screen. It owns keys, and reaches what is above it only by sending messages."""

    @property
    def shell(self) -> Shell:
        return cast(Shell, self.app)

    @property
    def jobs(self) -> Jobs:
        return self.shell.jobs

    @property
    def scopes(self) -> Sequence[str]:
        """The parts of the table of keys that apply while the focus is here."""
        return ()

    def send(self, message: Message) -> None:
        """Like `post_message`, but the message is handled before the next key is."""
        self.shell.send(message, self)

    def tell(self, status: str) -> None:
        """Show a line in the footer until the next key."""
        self.shell.status = status

    def press(self, key: str) -> None:
        """Do what a key does, as when its label is clicked."""
        self.app.call_later(self.shell.press, key)

    def on_unmount(self) -> None:
        if not any(node in self.app.screen_stack for node in self.ancestors_with_self):
            self.shell.closed_nodes.append(self)


class KeyedScreen(Node):
    """What the shell asks of the screen on top."""

    def key_owners(self) -> list[KeyOwner]:
        """Whose keys work now, nearest the focus first."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Bring all that is shown up to date."""
        raise NotImplementedError

    def takes_as_text(self, character: str) -> bool:
        """True if a typed character goes to `unbound_key` for now, even if it is in one of the scopes."""
        return False

    async def unbound_key(self, name: str, character: str | None) -> None:
        """Called for a key that is in none of the scopes."""

    def paste(self, text: str) -> None:
        """Called with pasted text."""


class Shell(BaseApp):
    """Runs one action at a time, shows a refusal if there is one, and then redraws."""

    ENABLE_COMMAND_PALETTE = False  # The palette is made from the table of keys.
    AUTO_FOCUS = ""
    KEY_TABLE: ClassVar[Mapping[str, Scope]] = {}

    scopes: ClassVar[Sequence[str]] = ("app",)

    def __init__(self, theme: str, ascii_only: bool, driver_class: type[Driver] | None) -> None:
        super().__init__(driver_class, ansi_color=theme == "mono" or None)
        self.animation_level = "none"
        for each in THEMES.values():
            self.register_theme(each)
        self.theme = theme
        self.ascii_only = ascii_only
        self.jobs = Jobs(self, self.attempt)
        self.status = ""
        """Shown in the footer until the next key."""
        self.closed_nodes: list[DOMNode] = []
        """The screens that have closed, and their widgets, until they have let go of their data."""
        self._actions_under_way = 0
        self._unfinished_handlers: deque[Awaitable[object]] = deque()

    @property
    def page(self) -> KeyedScreen | None:
        return self.screen if self.screen_stack and isinstance(self.screen, KeyedScreen) else None

    def active_keys(self, page: KeyedScreen | None = None) -> list[BoundKey]:
        """The keys that work on a screen, by default the one on top."""
        page = page or self.page
        return list(active_keys(self.KEY_TABLE, page.key_owners())) if page else []

    async def handle_input(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Key):
            await self.press(event.key, event.character if event.is_printable else None)
        elif page := self.page:
            await self.attempt(partial(page.paste, event.text))

    async def press(self, name: str, character: str | None = None) -> None:
        if name == "ctrl+c":
            await self.do_quit()
        elif name == "ctrl+z" and sys.platform != "win32":
            with contextlib.suppress(SuspendNotSupported), self.suspend():
                _stop_until_in_the_foreground()
        elif page := self.page:
            self.status = ""
            self.jobs.key_was_pressed()
            if self.screen.selections:
                self.screen.clear_selection()
            is_text = character is not None and page.takes_as_text(character)
            if not is_text and (found := find_key(self.KEY_TABLE, page.key_owners(), name, character)):
                await self.attempt(partial(found.perform, character or name))
            else:
                await self.attempt(partial(page.unbound_key, name, character))

    def send(self, message: Message, sender: DOMNode | None = None) -> None:
        """Call the nearest `on_<message>` at or above the sender. If it is asynchronous, `call` waits for it."""
        sender = sender or self
        for node in sender.ancestors_with_self:
            if handler := getattr(node, message.handler_name, None):
                result = handler(message)
                if inspect.isawaitable(result):
                    self._unfinished_handlers.append(result)
                return
        if sender.is_attached:  # A job can end after the screen that began it has closed.
            raise LookupError(f"Nothing handles {type(message).__name__}.")

    async def call(self, action: Callable[[], object]) -> None:
        """Run an action, and wait for it and for the messages that it sends."""
        try:
            result = action()
            if inspect.isawaitable(result):
                await result
        finally:
            while self._unfinished_handlers:
                await self._unfinished_handlers.popleft()

    async def attempt(self, action: Callable[[], object]) -> None:
        """Run an action, say so if it is refused, and bring the screen up to date."""
        self._actions_under_way += 1
        try:
            await self.call(action)
        except InputError as error:
            await self.call(partial(self.say, str(error)))
        finally:
            self._actions_under_way -= 1
        # An action or a job can outlive the screen that began it, and still need what that holds.
        if self.closed_nodes and not self._actions_under_way and not self.jobs.are_running:
            drop_own_attributes(self.closed_nodes)
            self.closed_nodes.clear()
        self.redraw()

    def say(self, text: str) -> None:
        """Show a sentence in the footer or, if it would not be seen whole there, in a dialog."""
        if len(text) < self.size.width - 1 and self.page and not self.screen.is_modal:
            self.status = text
        else:
            self.send(ShowText("Note", partial(paragraphs, text)))

    def redraw(self) -> None:
        if page := self.page:
            page.redraw()

    async def replace_screens(self, screen: Screen[Any]) -> None:
        """Show a screen in place of all that are open."""
        with self.batch_update():
            while self.has_screen_beneath:
                await self.pop_screen()
            await (self.switch_screen(screen) if len(self.screen_stack) == 2 else self.push_screen(screen))

    @property
    def has_screen_beneath(self) -> bool:
        """True if closing the top screen returns to another. The lowest in the stack is Textual's blank one."""
        return len(self.screen_stack) > 2

    async def do_quit(self) -> None:
        self.jobs.shut_down()
        self.exit()


def _stop_until_in_the_foreground() -> None:
    """Stop the whole job, as a terminal does on Ctrl-Z. Where no shell could resume it, the system lets it go on.

    Textual's own action stops this process alone and in any case, which hangs under `uv run` or `ssh -t`.
    """
    if sys.platform != "win32":
        import termios

        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        with contextlib.suppress(termios.error):
            termios.tcdrain(0)  # After `bg`, this stops the job again.
        signal.signal(signal.SIGTSTP, handler)
