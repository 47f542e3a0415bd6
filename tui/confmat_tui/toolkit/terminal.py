"""The link to the terminal: frames wait while it is behind."""

from __future__ import annotations

import contextlib
import os
import time
from collections import deque
from typing import Any, cast

from confmat_tui.textual_compat import TerminalDriver
from confmat_tui.toolkit.shell import Shell
from confmat_tui.toolkit.wire import TO_ASCII, shorten_styles

WHERE_IS_THE_CURSOR = "\x1b[6n"
ASK_EVERY_BYTES = 1_000
MOST_BYTES_IN_FLIGHT = 4_000
ANSWER_TIMEOUT_SECONDS = 2.0
LAST_ANSWER_TIMEOUT_SECONDS = 5.0


class PacedDriver(TerminalDriver):
    """Writes to SSH never block, so a held key would queue up seconds of frames on a slow link.

    A terminal answers a question about its cursor only once it has drawn all that came before. So ask after a frame,
    and skip frames while too many bytes are unanswered.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._shell = cast(Shell, self.app)
        self._bytes_since_asking = ASK_EVERY_BYTES
        self._in_flight: deque[int] = deque()
        """For each unanswered question, the bytes that were sent before it."""
        self._terminal_answers = False
        self._pause: contextlib.ExitStack | None = None
        self._questions = self._answers = 0
        """All that there have been, with those that pacing has given up on."""
        self._first_asked_at = 0.0

    def write(self, data: str) -> None:
        data = shorten_styles(data)
        self._bytes_since_asking += len(data)
        super().write(data.translate(TO_ASCII) if self._shell.ascii_only else data)

    def frame_sent(self) -> None:
        if self._bytes_since_asking < ASK_EVERY_BYTES or self.is_closing:
            return
        if self._in_flight and not self._terminal_answers:
            return  # A terminal that does not answer is asked once, and never waited for.
        self._in_flight.append(self._bytes_since_asking)
        self._ask()
        self._bytes_since_asking = 0
        if self._terminal_answers and self._pause is None and self._is_behind():
            self._pause = pause = contextlib.ExitStack()
            pause.enter_context(self.app.batch_update())
            self.loop.call_later(ANSWER_TIMEOUT_SECONDS, self._give_up, pause)

    def cursor_reported(self) -> None:
        self._answers += 1
        if self._in_flight:
            self._in_flight.popleft()
            self._terminal_answers = True
            self.loop.call_soon_threadsafe(self._resume)

    def input_closing(self) -> None:
        """Wait for the answers that are on their way, or they would be typed into the user's shell."""
        # Before the first answer, only time tells a slow link from a terminal that never answers.
        deadline = (time.monotonic() if self._answers else self._first_asked_at) + LAST_ANSWER_TIMEOUT_SECONDS
        # A terminal that has closed is no longer one, and will never answer.
        while self._answers < self._questions and time.monotonic() < deadline and not self.is_closing and os.isatty(0):
            time.sleep(0.002)
        self._questions = self._answers

    def _ask(self) -> None:
        self._first_asked_at = self._first_asked_at or time.monotonic()
        self._questions += 1
        super().write(WHERE_IS_THE_CURSOR)

    def _is_behind(self) -> bool:
        # The input thread changes the queue, so a copy is summed.
        return sum(self._in_flight.copy()) > MOST_BYTES_IN_FLIGHT

    def _resume(self) -> None:
        if self._pause is not None and not self._is_behind():
            pause, self._pause = self._pause, None
            pause.close()
            self._shell.resume_painting()

    def _give_up(self, pause: contextlib.ExitStack) -> None:
        if self._pause is pause:
            self._in_flight.clear()
            self._terminal_answers = False
            self._resume()
