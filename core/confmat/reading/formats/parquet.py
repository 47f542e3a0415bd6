"""Parquet, scanned in place."""

from collections.abc import Iterator
from typing import Any

import duckdb

from confmat.errors import InputError
from confmat.reading.table.source import Source
from confmat.reading.table.sql import file_literal, identifier, unique_names
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import QueryError


def read(source: Source) -> Table:
    try:
        table = Table.of(source.workspace, f"read_parquet({file_literal(source.path)}, hive_partitioning = false)")
    except QueryError:
        raise InputError("It is a damaged or incomplete Parquet file.") from None
    return flattened(table)


def flattened(table: Table) -> Table:
    """With each field of a struct as a column of its own, named as nested JSON fields are."""
    if not any(_is_struct(kind) for kind in table.types.values()):
        return table

    def fields(name: str, sql: str, kind: Any) -> Iterator[tuple[str, str]]:
        if _is_struct(str(kind)):
            for child, child_kind in duckdb.sqltype(str(kind)).children:
                yield from fields(f"{name}.{child}", f"({sql}).{identifier(child)}", child_kind)
        else:
            yield name, sql

    found = [field for name, kind in table.types.items() for field in fields(name, identifier(name), kind)]
    return table.selecting(dict(zip(unique_names(name for name, _ in found), (sql for _, sql in found), strict=True)))


def _is_struct(kind: str) -> bool:
    return kind.startswith("STRUCT(") and kind.endswith(")")
