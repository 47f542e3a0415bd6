"""A program in a real pseudo-terminal, with a screen to read. Used by tests and by the benchmark."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

CONFMAT = str(Path(sys.executable).with_name("confmat"))
_ASK_CURSOR = b"\x1b[6n"


class Terminal:
    def __init__(self, command, size=(80, 24), environment=None, cwd=None, bytes_a_second=None):
        """`bytes_a_second` makes a slow link. As over SSH, what is waiting to cross it never blocks the program."""
        self.main, self.side = os.openpty()
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self._set_size(*size)
        self.settings_before = termios.tcgetattr(self.side)
        base = {
            name: value
            for name, value in os.environ.items()
            if name not in ("NO_COLOR", "COLORTERM", "COLUMNS", "LINES")
        }
        self.received, self._shown, self._waiting = bytearray(), 0, bytearray()
        self._rate, self._link_free_at = bytes_a_second, 0.0
        self.started = self.last_byte_at = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=self.side,
            stdout=self.side,
            stderr=self.side,
            cwd=cwd,
            env=base | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | (environment or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.terminate()
            self.exit_status()
        for descriptor in (self.main, self.side):
            if descriptor is not None:
                os.close(descriptor)

    def _set_size(self, width, height):
        fcntl.ioctl(self.main, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def resize(self, width, height):
        self.screen.resize(height, width)
        self._set_size(width, height)

    def send(self, keys):
        os.write(self.main, keys.encode())

    def hang_up(self):
        os.close(self.main)
        self.main = None

    def pump(self, seconds):
        """Take in what arrives within that time, and answer as a terminal does. True if anything did."""
        if select.select([self.main], [], [], min(seconds, 0.002) if self._waiting else seconds)[0]:
            self._waiting += os.read(self.main, 65536)
        now, size = time.perf_counter(), len(self._waiting)
        if self._rate:
            size = 0 if now < self._link_free_at else min(size, 256)
            self._link_free_at = max(self._link_free_at, now - 0.004) + size / self._rate
        start = max(0, len(self.received) - len(_ASK_CURSOR) + 1)
        self.received += self._waiting[:size]
        del self._waiting[:size]
        os.write(self.main, b"\x1b[1;1R" * self.received.count(_ASK_CURSOR, start))
        self.last_byte_at = now if size else self.last_byte_at
        return bool(size or self._waiting)

    def until_quiet(self, seconds=0.3):
        while self.pump(seconds):
            pass

    @property
    def text(self):
        # The emulator does not know the keyboard protocol's sequences, and would print part of them.
        fresh = bytes(self.received[self._shown :]).replace(b"\x1b[<u", b"")
        self._stream.feed(fresh)
        self._shown = len(self.received)
        return "\n".join(self.screen.display)

    def wait_for(self, text, seconds=60):
        deadline = time.monotonic() + seconds
        while text not in self.text:
            assert time.monotonic() < deadline, f"{text!r} never showed:\n{self.text}"
            assert self.pump(0.05) or self.process.poll() is None, f"It ended before {text!r} showed:\n{self.text}"

    def wait_for_bytes(self, data, start=0, seconds=120):
        """Quicker than `wait_for`, for timing."""
        deadline = time.monotonic() + seconds
        while self.received.find(data, start) < 0:
            assert time.monotonic() < deadline, f"{data!r} never came:\n{self.text}"
            self.pump(0.05)

    def exit_status(self, seconds=60):
        deadline = time.monotonic() + seconds
        while self.process.poll() is None:
            if time.monotonic() > deadline:
                self.process.kill()
                raise AssertionError("It did not end.")
            self.pump(0.002) if self.main is not None else time.sleep(0.01)
        if self.main is not None:
            self.until_quiet(0.005)
        return self.process.returncode

    @property
    def restored(self):
        """Whether the shell would find the terminal as it left it."""
        modes = [(b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?1000h", b"?1000l")]
        undone = all(self.received.rfind(on) <= self.received.rfind(off) for on, off in modes)
        return undone and termios.tcgetattr(self.side) == self.settings_before
