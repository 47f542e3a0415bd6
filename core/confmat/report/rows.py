"""Rows as CSV, JSON Lines or Parquet."""

from __future__ import annotations

import io
import shutil
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from confmat.errors import InputError
from confmat.reading.table.sql import identifier, literal
from confmat.text import FORMULA_START, SIGNED_NUMBER, listed, write_inert_csv

if TYPE_CHECKING:
    from confmat.analysis.rows import RowSet

ROW_FORMATS = {"csv": (".csv",), "jsonl": (".jsonl", ".ndjson"), "parquet": (".parquet", ".pq")}
_COPY_OPTIONS = {
    "csv": r"FORMAT csv, HEADER false, NEW_LINE '\n'",
    "jsonl": "FORMAT json",
    "parquet": "FORMAT parquet",
}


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
    workspace = rows.table.workspace
    columns = _csv_columns(rows) if format_name == "csv" else rows.added_columns | rows.typed_columns
    path = workspace.temporary_path()
    try:
        workspace.rows(f"COPY ({rows.query(columns, most)}) TO {literal(str(path))} ({_COPY_OPTIONS[format_name]})")
        if format_name == "csv":
            write_inert_csv(file, [columns])
        if format_name == "parquet":
            with path.open("rb") as data:
                shutil.copyfileobj(data, cast(io.TextIOWrapper, file).buffer)
        else:
            with path.open(encoding="utf-8", newline="") as text:
                shutil.copyfileobj(text, file)
    finally:
        path.unlink(missing_ok=True)


def _csv_columns(rows: RowSet) -> dict[str, str]:
    """SQL for each cell's text. The added columns are the row's number, its two classes and any scores."""
    table = rows.whole_table
    number, actual, predicted, *scores = rows.added_columns.values()
    added = zip(rows.added_columns, [number, _inert(actual), _inert(predicted), *scores], strict=True)
    # A number is no formula, and the patterns for a thousand columns would take DuckDB seconds to plan.
    numbers = {name for name in table.columns if table.types[name] in ("FLOAT", "DOUBLE")}
    scoring = rows.tabulation.selection.rows.scoring
    if scoring and scoring.by_class and scoring.by_class.is_complete.all():
        numbers.update(scoring.columns)
    own = {name: identifier(name) if name in numbers else _inert(table.text(name)) for name in table.columns}
    return dict(added) | own


def _inert(text: str) -> str:
    """SQL for `inert_cell` of some text. An empty text becomes NULL, which is written without quotes."""
    is_formula = (
        f"regexp_matches({text}, {literal(FORMULA_START)}) AND NOT regexp_full_match({text}, {literal(SIGNED_NUMBER)})"
    )
    # Most cells start with a letter or a digit, and are spared the patterns.
    return (
        f"CASE WHEN ascii({text}) BETWEEN 48 AND 122 AND ascii({text}) NOT IN (61, 64) THEN {text}"
        f" WHEN {is_formula} THEN '''' || {text} WHEN {text} <> '' THEN {text} END"
    )
