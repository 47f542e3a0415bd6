"""The DuckDB database and the private temporary folder that serve one opened input."""

from __future__ import annotations

import contextlib
import itertools
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

import duckdb

from confmat.errors import InputError
from confmat.reading.table.sql import literal
from confmat.task import current_task
from confmat.text import visible

T = TypeVar("T")

SHARE_OF_MEMORY = 0.6
"""Of DuckDB's own limit, which is 80% of the machine's or the container's. The rest is for NumPy, and for a reload."""
MEMORY_PER_THREAD = 2**29
"""Each thread holds a group of 122,880 rows, which cannot be spilled to disk and may be full of long texts."""

_folders: weakref.WeakSet[_PrivateFolder] = weakref.WeakSet()
_starting: list[Thread] = []
_spare: list[duckdb.DuckDBPyConnection] = []


class QueryError(InputError):
    """DuckDB could not scan or compute something. A reader may know how to say why, or how to go on."""


def remove_temporary_files() -> list[Path]:
    """For a process that is about to end without running its exit handlers. Returns the folders that would not go."""
    folders = list(_folders)
    for folder in folders:
        folder.remove()
    return [folder.path for folder in folders if folder.path.exists()]


def connect_ahead() -> None:
    """DuckDB takes as long to start as a small file takes to read, so a command starts it while it imports the rest."""
    thread = Thread(target=lambda: _spare.append(_connect()), daemon=True)
    _starting.append(thread)
    thread.start()


def _connection() -> duckdb.DuckDBPyConnection:
    try:
        _starting.pop().join()
        return _spare.pop()
    except IndexError:
        return _connect()


def _connect() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "async_threads": 0,  # Four for each core would only wait for a network, which is never used.
        }
    )
    cores, memory = _machine(connection)
    memory = int(memory * SHARE_OF_MEMORY)
    threads = max(1, min(cores, memory // MEMORY_PER_THREAD))
    connection.execute(f"SET memory_limit = '{memory}B'; SET threads = {threads}")
    # DuckDB takes both from the machine, and a time would then fall on different days on different machines.
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'")
    return connection


def _machine(connection: duckdb.DuckDBPyConnection) -> tuple[int, int]:
    """The threads and the bytes of memory that DuckDB would take by itself. It knows of a container's limits."""
    settings = "SELECT current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"
    ((threads, memory),) = connection.execute(settings).fetchall()
    return threads, memory


class _PrivateFolder:
    """A temporary folder that only this user can read, and that goes when its owner does."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="confmat-"))
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
        _folders.add(self)


class Workspace:
    """Its memory, threads and files go at once with the last table that refers to it.

    So nothing that holds a table may be part of a reference cycle: the collector does not see what a workspace costs,
    and may not come by for thousands of reloads.
    """

    def __init__(self) -> None:
        self._serial = itertools.count()
        # Attributes are freed in this order, so the database closes its files first. Windows removes no open file.
        self._connection = _connection()
        self._folder: _PrivateFolder | None = None
        with contextlib.suppress(OSError):  # Most files need none, so a read-only disk is no reason to stop.
            self._folder = _PrivateFolder()
        spill = str(self._folder.path / "spill") if self._folder else ""
        self._connection.execute(f"SET temp_directory = {literal(spill)}")
        self._frames: dict[str, object] = {}
        self._discarded: list[str] = []

    def shrink(self) -> None:
        """Give up the threads and, if it is empty, the folder. For a small table, of which a program may keep many."""
        self._connection.execute("SET threads = 1")
        if self._folder and not any(self._folder.path.glob("*")):
            self._connection.execute("SET temp_directory = ''")
            self._folder = None

    def temporary_path(self) -> Path:
        try:
            self._folder = self._folder or _PrivateFolder()
        except OSError:
            raise InputError(
                "This input needs a temporary file, and no folder can be written. Set TMPDIR to one."
            ) from None
        return self._folder.path / str(next(self._serial))

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._run(sql, lambda cursor: cursor.fetchall())

    def value(self, sql: str) -> Any:
        return self.rows(sql)[0][0]

    def arrays(self, sql: str) -> list[Any]:
        """A NumPy array for each column."""
        return self._run(sql, lambda cursor: list(cursor.fetchnumpy().values()))

    def store(self, select: str) -> str:
        """Keep a query's rows, in order, and return the name of their table."""
        while self._discarded:
            self.rows(f"DROP TABLE {self._discarded.pop()}")
        name = f"stored_{next(self._serial)}"
        self.rows(f"CREATE TABLE {name} AS {select}")
        return name

    def discard(self, stored: str) -> None:
        """Free a stored table when the next is stored. Safe to call from a finalizer."""
        self._discarded.append(stored)

    def register(self, frame: object) -> str:
        """Name a pandas or Arrow table for SQL, without copying it."""
        name = f"frame_{next(self._serial)}"
        self._frames[name] = frame
        return name

    def _run(self, sql: str, fetch: Callable[[duckdb.DuckDBPyConnection], T]) -> T:
        task = current_task()
        # A cursor of its own lets any thread query, and be interrupted alone.
        cursor = self._connection.cursor()
        try:
            for name, frame in list(self._frames.items()):
                if name in sql:
                    cursor.register(name, frame)
            cursor.execute(f"SET enable_progress_bar = {task.watched}; SET enable_progress_bar_print = false")
            with task.following(cursor):
                return fetch(cursor.execute(sql))
        except duckdb.OutOfMemoryException:
            raise InputError("There is not enough memory or temporary disk space (TMPDIR) for this input.") from None
        except (duckdb.Error, UnicodeError) as error:
            task.check()
            # Later lines quote the query and the user's rows.
            raise QueryError(visible(str(error).split("\n")[0].split(" Error: ", 1)[-1])) from None
