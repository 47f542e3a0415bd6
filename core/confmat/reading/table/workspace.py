"""The DuckDB database and the private temporary folder that serve one opened input."""

from __future__ import annotations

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

MEMORY_BEFORE_SPILLING = "2GB"

_open_workspaces: weakref.WeakSet[Workspace] = weakref.WeakSet()
_starting: list[Thread] = []
_spare: list[duckdb.DuckDBPyConnection] = []


class QueryError(InputError):
    """DuckDB could not scan or compute something. A reader may know how to say why, or how to go on."""


def remove_temporary_files() -> None:
    """For a process that is about to end without running its exit handlers."""
    for workspace in list(_open_workspaces):
        workspace.remove_folder()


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
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": MEMORY_BEFORE_SPILLING,
        }
    )


class Workspace:
    def __init__(self) -> None:
        self._serial = itertools.count()
        self._folder = _private_folder()
        self.remove_folder = weakref.finalize(self, _remove, self._folder)
        self._connection = _connection()
        self._connection.execute(f"SET temp_directory = {literal(str(self._folder / 'spill') if self._folder else '')}")
        # DuckDB takes both from the machine, and a time would then fall on different days on different machines.
        self._connection.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'")
        self._frames: dict[str, object] = {}
        self._discarded: list[str] = []
        _open_workspaces.add(self)

    def temporary_path(self) -> Path:
        if self._folder is None:
            raise InputError("This input needs a temporary file, and no folder can be written. Set TMPDIR to one.")
        return self._folder / str(next(self._serial))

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


def _private_folder() -> Path | None:
    try:
        return Path(tempfile.mkdtemp(prefix="confmat-"))
    except OSError:
        return None  # Most files need none, so a read-only disk is no reason to stop.


def _remove(folder: Path | None) -> None:
    if folder:
        shutil.rmtree(folder, ignore_errors=True)
