"""Every use of Textual's internals, each with its reason.

tests/tui/test_textual_compat.py fails when Textual changes one of them, and when another module uses one.
"""

from __future__ import annotations

import contextlib
import sys
from asyncio import AbstractEventLoop
from collections.abc import Iterable
from typing import IO, Any, cast

from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.message import Message
from textual.screen import Screen

# Textual takes a `driver_class`, but does not document the drivers that it comes with.
if sys.platform == "win32":
    from textual.drivers.windows_driver import WindowsDriver as PlatformDriver
else:
    from textual.drivers.linux_driver import LinuxDriver as PlatformDriver


class _Output:
    """A terminal's stream that drops what is written once the terminal has closed."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with contextlib.suppress(OSError):
            self._stream.flush()


class TerminalDriver(PlatformDriver):
    """The platform's driver, with hooks for pacing frames. Textual itself sends frames as fast as it makes them."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # An error would end the thread that writes, and the app would then wait for ever for room in its queue.
        self._file = cast(Any, _Output(cast(IO[str], self._file)))

    @property
    def app(self) -> App[Any]:
        return self._app

    @property
    def loop(self) -> AbstractEventLoop:
        """The app's event loop. Input is read on another thread, which must hand its work over."""
        return self._loop

    @property
    def is_closing(self) -> bool:
        """True once the thread that reads input has been told to stop."""
        return self.exit_event.is_set()

    def frame_sent(self) -> None:
        """Called after each frame has been written."""

    def cursor_reported(self) -> None:
        """Called on the input thread when the terminal says where its cursor is."""

    def input_closing(self) -> None:
        """Called at exit, while input is still being read."""

    def process_message(self, message: Message) -> None:
        # Textual keeps these reports for its inline mode, and no handler of the app ever sees them.
        if isinstance(message, events.CursorPosition):
            self.cursor_reported()
        else:
            super().process_message(message)

    def disable_input(self) -> None:
        self.input_closing()
        super().disable_input()


class BaseApp(App[None], inherit_bindings=False):
    """An app that tells its driver of each frame, and keeps a crash for the caller to report."""

    @property
    def crash(self) -> Exception | None:
        """The exception that ended the app. `run` neither raises nor returns it."""
        return self._exception

    def _fatal_error(self) -> None:
        # Textual would print a traceback with its local variables, which hold the user's rows.
        self._close_messages_no_wait()

    def panic(self, *renderables: object) -> None:
        # An exception that can draw itself takes this way out, and could quote a row too.
        self._fatal_error()

    def post_display_hook(self) -> None:
        # Only this hook knows where a frame ends, and the driver is not exposed.
        if isinstance(self._driver, TerminalDriver):
            self._driver.frame_sent()

    def restore_terminal(self) -> None:
        """Leave the alternate screen at once. After a signal there is no time for Textual's own way out."""
        if self.is_running and isinstance(self._driver, TerminalDriver):
            self._driver.stop_application_mode()
            self._driver.close()

    def resume_painting(self) -> None:
        """Paint what changed during a batch of updates. Textual would wait for the screen's next message."""
        if self.screen_stack:
            self.screen.check_idle()

    async def on_event(self, event: events.Event) -> None:
        # Textual passes a key to the focus through several queues, so one that is typed ahead can miss the dialog
        # that the key before it opens. Here each is dealt with in full before the next is read.
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self.handle_input(event)
        else:
            await super().on_event(event)

    async def handle_input(self, event: events.Key | events.Paste) -> None:
        """Deal with a key or pasted text, in place of Textual's bindings."""
        raise NotImplementedError


def drop_own_attributes(closed: Iterable[DOMNode]) -> None:
    """Take from closed widgets and screens every attribute that is not Textual's.

    Textual's widgets refer to themselves, so only the collector frees one. It counts objects and not their size, and
    would leave a file's rows and scores in memory for hundreds of reloads.
    """
    textuals = vars(Screen()).keys()
    for node in closed:
        for name in vars(node).keys() - textuals:
            delattr(node, name)
