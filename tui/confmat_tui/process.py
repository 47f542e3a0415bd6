"""How the process starts and ends: quickly, with its temporary files gone, and without printing users' rows."""

from __future__ import annotations

import contextlib
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

CRASHED = 70
cleanups: list[Callable[[], object]] = []


def run_to_the_end(run: Callable[[], int]) -> NoReturn:
    """Run the program, and exit with its status or with that of whatever ended it."""
    # Nothing here multiplies large matrices, and starting those threads slows the import of NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    for name in ("SIGHUP", "SIGTERM"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: finish(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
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
        cleanups.append(workspace.remove_temporary_files)
    for cleanup in (*cleanups, sys.stdout.flush, sys.stderr.flush):
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            cleanup()
    os._exit(status)
