"""The link to the terminal: frames wait while it is behind."""

from __future__ import annotations

import contextlib
import sys
import time
from collections import deque
from typing import TYPE_CHECKING, Any

from textual import events
from textual.message import Message

from confmat_tui.toolkit.wire import TO_ASCII, terse

if sys.platform == "win32":
    from textual.drivers.windows_driver import WindowsDriver as TerminalDriver
else:
    from textual.drivers.linux_driver import LinuxDriver as TerminalDriver

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp

WHERE_IS_THE_CURSOR = "\x1b[6n"
ASK_EVERY_BYTES = 1_000
MOST_BYTES_IN_FLIGHT = 4_000
PATIENCE_SECONDS = 2.0


class PacedDriver(TerminalDriver):
    """Writes to SSH never block, so a held key would queue up seconds of frames on a slow link.

    A terminal answers a question about its cursor only once it has drawn all that came before. So ask after a frame,
    and skip frames while too many bytes are unanswered.
    """

    _app: ConfmatApp

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._unasked = ASK_EVERY_BYTES
        self._in_flight: deque[int] = deque()
        self._answers = False
        self._hold: contextlib.ExitStack | None = None

    def write(self, data: str) -> None:
        data = terse(data)
        self._unasked += len(data)
        super().write(data.translate(TO_ASCII) if self._app.ascii_only else data)

    def frame_sent(self) -> None:
        # A terminal that does not answer is asked once, and never waited for.
        if self._unasked >= ASK_EVERY_BYTES and (self._answers or not self._in_flight) and not self.exit_event.is_set():
            self._in_flight.append(self._unasked)
            super().write(WHERE_IS_THE_CURSOR)
            self._unasked = 0
            if self._answers and self._hold is None and sum(self._in_flight.copy()) > MOST_BYTES_IN_FLIGHT:
                self._hold = hold = contextlib.ExitStack()
                hold.enter_context(self._app.batch_update())
                self._loop.call_later(PATIENCE_SECONDS, self._give_up, hold)

    def process_message(self, message: Message) -> None:
        if not isinstance(message, events.CursorPosition):
            super().process_message(message)
        elif self._in_flight:
            self._in_flight.popleft()
            self._answers = True
            self._loop.call_soon_threadsafe(self._resume)

    def disable_input(self) -> None:
        """An answer that came after the exit would be typed into the shell."""
        deadline = time.monotonic() + (PATIENCE_SECONDS if self._answers else 0)
        while self._in_flight and time.monotonic() < deadline and not self.exit_event.is_set():
            time.sleep(0.002)
        super().disable_input()

    def _resume(self) -> None:
        if self._hold is not None and sum(self._in_flight.copy()) <= MOST_BYTES_IN_FLIGHT:
            hold, self._hold = self._hold, None
            hold.close()
            if page := self._app.page:
                page.check_idle()

    def _give_up(self, hold: contextlib.ExitStack) -> None:
        if self._hold is hold:
            self._in_flight.clear()
            self._answers = False
            self._resume()
