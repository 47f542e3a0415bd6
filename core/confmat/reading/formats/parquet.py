"""Parquet, scanned in place."""

from confmat.errors import InputError
from confmat.reading.table.source import Source
from confmat.reading.table.sql import file_literal
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import QueryError


def read(source: Source) -> Table:
    try:
        return Table.of(source.workspace, f"read_parquet({file_literal(source.path)}, hive_partitioning = false)")
    except QueryError:
        raise InputError("It is a damaged or incomplete Parquet file.") from None
