"""How the process starts and ends: quickly, with its temporary files gone, and without printing users' rows."""

from __future__ import annotations

import contextlib
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

CRASHED, INTERRUPTED = 70, 130
MOST_SECONDS_TO_TIDY_UP = 10
_REMOVE_WHEN_INPUT_ENDS = """
import shutil, sys, time
sys.stdin.read()
time.sleep(0.5)  # The other files of the process that is ending may close a moment after this pipe.
for folder in sys.argv[1:]:
    shutil.rmtree(folder, ignore_errors=True)
"""
_console_handlers: list[object] = []
"""Kept here, because Windows holds only their addresses."""


def run_to_the_end(run: Callable[[], int]) -> NoReturn:
    """Run the program, and exit with its status or with that of whatever ended it."""
    # Nothing here multiplies large matrices, and starting those threads slows the import of NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    end_on_signals()
    _set_encodings()
    try:
        status = run()
        sys.stdout.flush()
    except SystemExit as request:
        status = request.code if isinstance(request.code, int) else 0
    except BrokenPipeError:
        status = 0
    except KeyboardInterrupt:
        status = INTERRUPTED
    except MemoryError:
        print("confmat: There is not enough memory for this input.", file=sys.stderr)
        status = 2
    except Exception as error:
        with contextlib.suppress(OSError):
            print(crash_message(error), file=sys.stderr)
        status = CRASHED
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
    finish(status)


def end_on_signals() -> None:
    """End at once, without the temporary files, when the terminal closes or the process is told to stop."""
    if sys.platform == "win32":
        _end_when_the_console_closes()
    else:
        for number in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, lambda number, _: finish(128 + number))


def end_in_turn_on_signals(loop: AbstractEventLoop, tidy_up: Callable[[], object]) -> None:
    """Like `end_on_signals`, but first call `tidy_up` as one of the loop's own callbacks.

    A signal handler runs in the middle of other code, which may hold a lock that `tidy_up` needs.
    """

    def end(status: int) -> None:
        try:
            tidy_up()
        finally:
            finish(status)

    if sys.platform != "win32":

        def set_deadline(number: int, _frame: object) -> None:
            # The loop's turn never comes while it waits for a terminal that has stopped taking output.
            signal.signal(signal.SIGALRM, lambda *_: finish(128 + number))
            signal.alarm(MOST_SECONDS_TO_TIDY_UP)

        for number in (signal.SIGHUP, signal.SIGTERM):
            loop.add_signal_handler(number, end, 128 + number)
            signal.signal(number, set_deadline)  # The loop still hears of the signal, through its wake-up pipe.


def _end_when_the_console_closes() -> None:
    """Windows sends no signal for that, or for Ctrl-Break. It calls a handler on a new thread, and then kills."""
    if sys.platform == "win32":
        import ctypes

        def handle(event: int) -> bool:
            if event != signal.CTRL_C_EVENT:
                finish(INTERRUPTED)
            return False

        _console_handlers.append(ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(handle))
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_console_handlers[-1], True)


def _set_encodings() -> None:
    """Redirected text is UTF-8, as in a saved file. Windows would use a code page that lacks most labels' letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_settled = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=stream.encoding if is_settled else "utf-8", errors="backslashreplace")


def crash_message(error: BaseException) -> str:
    """Says where a bug happened, without the error's own text or any variable: either could quote a row."""
    import traceback

    places = [
        f"  {frame.filename}:{frame.lineno} in {frame.name}" for frame in traceback.extract_tb(error.__traceback__)
    ]
    heading = f"confmat hit a bug ({type(error).__name__}). Your files are unchanged. Please report these lines:"
    return "\n".join([heading, *places[-12:]])


def finish(status: int) -> NoReturn:
    """End at once, without waiting for a query that is still running or for Python to free its memory."""
    try:
        if workspace := sys.modules.get("confmat.reading.table.workspace"):
            _remove_after_the_exit(workspace.remove_temporary_files())
    finally:
        os._exit(status)


def _remove_after_the_exit(folders: list[Path]) -> None:
    """Windows removes no file that is open, as under a query that is still running. So a last process outlives this."""
    if folders:
        import subprocess

        ends_with_this_process, _ = os.pipe()
        command = [sys.executable, "-I", "-S", "-c", _REMOVE_WHEN_INPUT_ENDS, *map(str, folders)]
        subprocess.Popen(command, stdin=ends_with_this_process, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
