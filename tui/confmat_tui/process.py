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
from typing import NoReturn

CRASHED = 70
MOST_SECONDS_TO_CLEAN_UP = 10
_REMOVE_WHEN_INPUT_ENDS = """
import shutil, sys, time
sys.stdin.read()
time.sleep(0.5)  # The other files of the process that is ending may close a moment after this pipe.
for folder in sys.argv[1:]:
    shutil.rmtree(folder, ignore_errors=True)
"""
cleanups: list[Callable[[], object]] = []


def run_to_the_end(run: Callable[[], int]) -> NoReturn:
    """Run the program, and exit with its status or with that of whatever ended it."""
    # Nothing here multiplies large matrices, and starting those threads slows the import of NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    for name in ("SIGHUP", "SIGTERM"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), _end_on_signal)
    _set_encodings()
    try:
        status = run()
        sys.stdout.flush()
    except SystemExit as request:
        status = request.code if isinstance(request.code, int) else 0
    except BrokenPipeError:
        status = 0
    except KeyboardInterrupt:
        status = 130
    except MemoryError:
        print("confmat: There is not enough memory for this input.", file=sys.stderr)
        status = 2
    except Exception as error:
        print(crash_message(error), file=sys.stderr)
        status = CRASHED
    finish(status)


def _end_on_signal(number: int, _frame: object) -> None:
    # The signal may have interrupted code that holds a lock which a clean-up needs. The alarm then ends the process.
    if sys.platform != "win32":
        signal.alarm(MOST_SECONDS_TO_CLEAN_UP)
    finish(128 + number)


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
    if workspace := sys.modules.get("confmat.reading.table.workspace"):
        # First, so that copies of the user's rows go even if a later clean-up hangs.
        cleanups.insert(0, lambda: _remove_after_the_exit(workspace.remove_temporary_files()))
    for cleanup in (*cleanups, sys.stdout.flush, sys.stderr.flush):
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            cleanup()
    os._exit(status)


def _remove_after_the_exit(folders: list[Path]) -> None:
    """Windows removes no file that is open, as under a query that is still running. So a last process outlives this."""
    if folders:
        import subprocess

        ends_with_this_process, _ = os.pipe()
        command = [sys.executable, "-I", "-S", "-c", _REMOVE_WHEN_INPUT_ENDS, *map(str, folders)]
        subprocess.Popen(command, stdin=ends_with_this_process, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
