"""SQLite and DuckDB files. They are opened read-only, and nothing is written beside them."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing

from confmat.errors import InputError
from confmat.reading.formats.sheets import likeliest_sheets, named_sheet, rank_by_header, sheet_findings
from confmat.reading.table.coding import as_text
from confmat.reading.table.source import Source, logs_beside
from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import QueryError
from confmat.structs import replace
from confmat.task import current_task
from confmat.text import visible

_STEPS_BETWEEN_CHECKS = 100_000


def read(source: Source) -> Table:
    return _read_sqlite(source) if source.start.startswith(b"SQLite") else _read_duckdb(source)


def _chosen(source: Source, names: Sequence[str], columns_of: Callable[[str], list[str]]) -> list[str]:
    """The table to open, and then the others that look as likely."""
    if source.options.sheet is not None:
        return [named_sheet(source.options.sheet, names, "table")]
    ranks = {name: rank_by_header([columns_of(name)], source.options.named_columns) for name in names}
    return likeliest_sheets(ranks, "table")


def _read_sqlite(source: Source) -> Table:
    task = current_task()
    try:
        with closing(sqlite3.connect(_sqlite_address(source), uri=True)) as database:
            database.text_factory = lambda data: data.decode("utf-8", "backslashreplace")
            database.set_progress_handler(lambda: task.cancelled, _STEPS_BETWEEN_CHECKS)
            listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            names = [name for (name,) in database.execute(listing)]
            name, *others = _chosen(source, names, lambda name: _sqlite_columns(database, name))
            cursor = database.execute(f"SELECT * FROM {identifier(name)}")
            columns = [column for column, *_ in cursor.description]
            table = Table.of_rows(source.workspace, columns, map(_sqlite_row, cursor))
    except sqlite3.Error as error:
        task.check()
        raise InputError(f"It is a SQLite file that cannot be read ({visible(str(error))}).") from None
    return replace(table, findings=sheet_findings(name, others, "table"))


def _sqlite_address(source: Source) -> str:
    """Even read-only, SQLite makes files beside a database, unless it is told that the database cannot change.

    It then ignores the log of recent changes, so a database that has one is copied first, with its log.
    """
    path = source.path.resolve()
    logs = logs_beside(path)
    if not logs:
        return f"{path.as_uri()}?immutable=1"
    copy = source.workspace.temporary_path()
    for file in (path, *logs):
        shutil.copyfile(file, f"{copy}{file.name.removeprefix(path.name)}")
    return copy.as_uri()


def _sqlite_columns(database: sqlite3.Connection, table: str) -> list[str]:
    try:
        return [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])]
    except sqlite3.OperationalError:
        return []  # A view of a table that is gone, or one that needs an extension.


def _sqlite_row(values: Sequence[object]) -> Sequence[object]:
    return list(map(as_text, values)) if bytes in map(type, values) else values


def _read_duckdb(source: Source) -> Table:
    """Tables only, since a view may read other files. The rows are copied, so that the file is not left locked."""
    workspace = source.workspace
    try:
        workspace.rows(f"ATTACH {literal(str(source.path.absolute()))} AS given (TYPE duckdb, READ_ONLY)")
    except QueryError as error:
        if "lock" in str(error).lower().split():
            raise InputError("Another program has this DuckDB file open for writing. Close it there first.") from None
        raise InputError(f"It is a DuckDB file that cannot be read ({error}).") from None
    try:
        listing = "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = 'given' ORDER BY table_oid"
        tables = {
            name if schema == "main" else f"{schema}.{name}": f"given.{identifier(schema)}.{identifier(name)}"
            for schema, name in workspace.rows(listing)
        }
        name, *others = _chosen(source, list(tables), lambda name: list(Table.of(workspace, tables[name]).columns))
        table = Table.of(workspace, workspace.store(f"SELECT * FROM {tables[name]}"))
    finally:
        workspace.rows("DETACH given")
    return replace(table, findings=sheet_findings(name, others, "table"))
