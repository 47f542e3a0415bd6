"""Rows as CSV, JSON Lines or Parquet."""

from __future__ import annotations

import io
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from confmat.errors import InputError
from confmat.text import listed, write_inert_csv

if TYPE_CHECKING:
    from confmat.analysis.rows import RowSet

ROW_FORMATS = {"csv": (".csv",), "jsonl": (".jsonl", ".ndjson"), "parquet": (".parquet", ".pq")}


def row_format_of(path: str) -> str:
    """The format that a file's name asks for. A name with no ending gets CSV."""
    ending = Path(path).suffix.lower() or ".csv"
    for name, endings in ROW_FORMATS.items():
        if ending in endings:
            return name
    usual = (endings[0] for endings in ROW_FORMATS.values())
    raise InputError(f"Rows are written to a file that ends in {listed(usual, last='or')}.")


def write_rows(rows: RowSet, file: IO[str], format_name: str = "csv", most: int | None = None) -> None:
    """Write the first rows, or all. CSV has the file's own text; the other formats have typed values."""
    if format_name == "csv":
        write_inert_csv(file, _csv_lines(rows, most))
        return
    from confmat.reading.table.sql import literal

    workspace = rows.table.workspace
    path, query = workspace.temporary_path(), rows.query(rows.added_columns | rows.typed_columns, most)
    try:
        kind = "json" if format_name == "jsonl" else "parquet"
        workspace.rows(f"COPY ({query}) TO {literal(str(path))} (FORMAT {kind})")
        if format_name == "jsonl":
            with path.open(encoding="utf-8", newline="") as text:
                shutil.copyfileobj(text, file)
        else:
            with path.open("rb") as data:
                shutil.copyfileobj(data, cast(io.TextIOWrapper, file).buffer)
    finally:
        path.unlink(missing_ok=True)


def _csv_lines(rows: RowSet, most: int | None) -> Iterator[Sequence[object]]:
    yield [*rows.added_columns, *rows.table.columns]
    has_scores = rows.score_name is not None
    for row in rows.first(most):
        scores = (row.of_actual, row.of_predicted) if has_scores else ()
        yield (row.number + 1, row.actual, row.predicted, *scores, *row.values)
