"""The DuckDB database and the private temporary folder that serve one opened input."""

from __future__ import annotations

import contextlib
import itertools
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import RLock, Thread
from typing import TYPE_CHECKING, Any, TypeVar

from confmat.errors import InputError
from confmat.reading.table.score_arrays import ScoreArrays
from confmat.reading.table.sql import literal
from confmat.task import current_task
from confmat.text import visible

if TYPE_CHECKING:
    import duckdb

T = TypeVar("T")
Fetch = Callable[["duckdb.DuckDBPyConnection", str], T]

SHARE_OF_MEMORY = 0.6
"""Of DuckDB's own limit, which is 80% of the machine's or the container's. The rest is for NumPy, and for a reload."""
MEMORY_PER_THREAD = 2**29
"""Each thread holds a group of 122,880 rows, which cannot be spilled to disk and may be full of long texts."""
MOST_WORKSPACES_SERVED = 100
"""Then a shared database gives way to a new one. DuckDB keeps a few kB for each look-up of rows until it closes."""

_folders: weakref.WeakSet[_PrivateFolder] = weakref.WeakSet()
_serial = itertools.count()
_shared: dict[int, _Database] = {}
"""By process id, because a forked process must leave its parent's alone."""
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
    import duckdb  # noqa: F401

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
    import duckdb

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
    # Prefetching would hold a whole column of a row group at once, which for lists of scores is most of the file.
    connection.execute("SET GLOBAL disable_parquet_prefetching = true")
    # DuckDB takes both from the machine, and a time would then fall on different days on different machines.
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'")
    return connection


def _machine(connection: duckdb.DuckDBPyConnection) -> tuple[int, int]:
    """The threads and the bytes of memory that DuckDB would take by itself. It knows of a container's limits."""
    settings = "SELECT current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"
    ((threads, memory),) = connection.execute(settings).fetchall()
    return threads, memory


def _run_only(cursor: duckdb.DuckDBPyConnection, sql: str) -> None:
    cursor.execute(sql)


class _PrivateFolder:
    """A temporary folder that only this user can read, and that goes when its owner does."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="confmat-"))
        self.remove = weakref.finalize(self, _remove_own_folder, self.path, os.getpid())
        _folders.add(self)


def _remove_own_folder(path: Path, maker: int) -> None:
    if os.getpid() == maker:  # A forked process must leave its parent's alone.
        shutil.rmtree(path, ignore_errors=True)


class _Database:
    def __init__(self, spill_folder: Path | None) -> None:
        self.connection = _connection()
        self.discarded: list[str] = []
        self.workspaces_served = 0
        self.spill_to(spill_folder)

    def spill_to(self, folder: Path | None) -> None:
        self.connection.execute(f"SET temp_directory = {literal(str(folder / 'spill') if folder else '')}")

    def drop_discarded(self) -> None:
        with contextlib.suppress(IndexError):  # Another thread may take the last one.
            while True:
                name = self.discarded.pop()
                self.connection.cursor().execute(f"DROP TABLE IF EXISTS {name}")

    def use_one_thread(self) -> None:
        self.connection.execute("SET threads = 1")


def _shared_database() -> _Database:
    """The one that serves the small tables of this process. It has no thread or file of its own."""
    database = _shared.get(os.getpid())
    if database is None or database.workspaces_served >= MOST_WORKSPACES_SERVED:
        database = _Database(None)
        database.use_one_thread()
        _shared[os.getpid()] = database
    database.workspaces_served += 1
    return database


class Workspace:
    """It opens its database with the first query. Its memory, threads and files go with the last table that uses it.

    So nothing that holds a table may be part of a reference cycle: the collector does not see what a workspace costs,
    and may not come by for thousands of reloads.
    """

    def __init__(self) -> None:
        # Attributes are freed in this order, so the database closes its files first. Windows removes no open file.
        self._database: _Database | None = None
        self._folder: _PrivateFolder | None = None
        self._is_small = False
        self.score_arrays = ScoreArrays()
        self._frames: dict[str, object] = {}
        self._promised: dict[str, Callable[[], object]] = {}
        self._stored: set[str] = set()
        self._lock = RLock()

    def shrink(self) -> None:
        """Do without threads and, if it is empty, the folder. For a small table, of which a program may keep many."""
        if self._database is not None and not self._is_small:
            self._database.use_one_thread()
            if self._folder and not any(self._folder.path.glob("*")):
                self._database.spill_to(None)
                self._folder = None
        self._is_small = True

    def temporary_path(self) -> Path:
        try:
            self._folder = self._folder or _PrivateFolder()
        except OSError:
            raise InputError(
                "This input needs a temporary file, and no folder can be written. Set TMPDIR to one."
            ) from None
        return self._folder.path / str(next(_serial))

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._run(sql, lambda cursor, sql: cursor.execute(sql).fetchall())

    def value(self, sql: str) -> Any:
        return self.rows(sql)[0][0]

    def arrays(self, sql: str) -> list[Any]:
        """A NumPy array for each column."""
        return self._run(sql, lambda cursor, sql: list(cursor.execute(sql).fetchnumpy().values()))

    def for_each_batch(self, sql: str, rows: int, use: Callable[[Any], None]) -> None:
        """Hand over a query's result as Arrow batches of this many rows, so that it is never in memory whole."""

        def fetch(cursor: duckdb.DuckDBPyConnection, sql: str) -> None:
            for batch in cursor.sql(sql).to_arrow_reader(rows):
                use(batch)

        self._run(sql, fetch)

    def store(self, select: str) -> str:
        """Keep a query's rows, in order, and return the name of their table."""
        name = f"stored_{next(_serial)}_"
        self.rows(self._creating(name, select))
        return name

    def store_arrays(self, columns: Mapping[str, Any]) -> str:
        """Keep NumPy arrays of numbers as a table, and return its name. The keys are SQL names. NaN becomes NULL."""
        frame = self.register({f"c{place}": array for place, array in enumerate(columns.values())})
        try:
            return self.store(f"SELECT * FROM {frame} AS given({', '.join(columns)})")
        finally:
            del self._frames[frame]

    def store_later(self, make: Callable[[], object]) -> str:
        """The name of a table, which is stored when a query first names it. `make` gives a query or an Arrow table."""
        name = f"stored_{next(_serial)}_"
        self._promised[name] = make
        return name

    def discard(self, stored: str) -> None:
        """Free a stored table when the next is stored. Safe to call from a finalizer."""
        assert self._database is not None
        self._stored.discard(stored)
        self._database.discarded.append(stored)

    def register(self, frame: object) -> str:
        """Name a pandas or Arrow table, or a dict of NumPy arrays, for SQL, without copying it."""
        name = f"frame_{next(_serial)}_"
        self._frames[name] = frame
        return name

    def _opened(self) -> _Database:
        with self._lock:
            if self._database is None and self._is_small:
                self._database = _shared_database()
                weakref.finalize(self, self._database.discarded.extend, self._stored)
            elif self._database is None:
                with contextlib.suppress(OSError):  # Most files need none, so a read-only disk is no reason to stop.
                    self._folder = self._folder or _PrivateFolder()
                self._database = _Database(self._folder.path if self._folder else None)
            return self._database

    def _creating(self, name: str, select: str) -> str:
        """The statement that stores a table, once room has been made for it."""
        self._opened().drop_discarded()
        self._stored.add(name)
        return f"CREATE OR REPLACE TABLE {name} AS {select}"

    def _run(self, sql: str, fetch: Fetch[T]) -> T:
        with self._lock:
            for name in [name for name in self._promised if name in sql]:
                made = self._promised[name]()
                select, frames = (made, {}) if isinstance(made, str) else ("FROM promised", {"promised": made})
                self._execute(self._creating(name, select), _run_only, frames)
                del self._promised[name]
        return self._execute(sql, fetch, self._frames)

    def _execute(self, sql: str, fetch: Fetch[T], frames: dict[str, object]) -> T:
        import duckdb

        task = current_task()
        # A cursor of its own lets any thread query, and be interrupted alone.
        cursor = self._opened().connection.cursor()
        try:
            for name, frame in list(frames.items()):
                if name in sql:
                    cursor.register(name, frame)
            cursor.execute(f"SET enable_progress_bar = {task.watched}; SET enable_progress_bar_print = false")
            with task.following(cursor):
                return fetch(cursor, sql)
        except duckdb.OutOfMemoryException:
            raise InputError("There is not enough memory or temporary disk space (TMPDIR) for this input.") from None
        except (duckdb.Error, UnicodeError) as error:
            task.check()
            # Later lines quote the query and the user's rows.
            raise QueryError(visible(str(error).split("\n")[0].split(" Error: ", 1)[-1])) from None
