"""xlsx, xls and ods, through pandas and calamine."""

import warnings
from dataclasses import replace

import pandas as pd

from confmat.errors import InputError, did_you_mean
from confmat.finding import Finding
from confmat.reading import vocabulary
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.crosstab.find import find_matrix
from confmat.reading.formats.archive import damaged_unless_read
from confmat.reading.formats.dialect import HEAD_ROWS
from confmat.reading.formats.grid import read_grid
from confmat.reading.formats.sheet_extent import check_extents
from confmat.reading.table.header import find_start, is_blank
from confmat.reading.table.limits import check_columns, check_whole_size
from confmat.reading.table.source import Source
from confmat.reading.table.table import Table
from confmat.text import listed, quoted

Grid = list[list[str]]


def read(source: Source) -> Table | CountedMatrix:
    check_whole_size(source.size)
    with damaged_unless_read("spreadsheet"), source.path.open("rb") as file:
        check_extents(source.path)
        with pd.ExcelFile(file, "calamine") as book:
            names = [str(name) for name in book.sheet_names]
            wanted = names if source.options.sheet is None else [_named(source.options.sheet, names)]
            sheets = {name: rows for name in wanted if (rows := _cells(book, name))}
    if not sheets:
        raise InputError("It is empty.")
    if len(sheets) == 1:
        return read_grid(source, *sheets.values())
    promise = {name: _promise(source, rows) for name, rows in sheets.items()}
    if not max(promise.values()):
        raise InputError(f"It has the sheets {listed(sheets, 12)}. Choose one with --sheet.")
    name, *others = (name for name in sheets if promise[name] == max(promise.values()))
    result = read_grid(source, sheets[name])
    text = f"This is the sheet {quoted(name)}. --sheet opens {listed(others, last='or')}."
    return replace(result, findings=(Finding("several-sheets", text),)) if others else result


def _promise(source: Source, rows: Grid) -> int:
    """Rows of results come before a counted matrix, and that before a sheet with only one known heading."""
    start = find_start(rows[:HEAD_ROWS], source.options.named_columns)
    try:
        if find_matrix(rows, rows):
            return 2
    except InputError:
        return 0
    return 3 if start.recognised and vocabulary.name_both_sides(rows[start.row]) else int(start.recognised)


def _named(wanted: str, names: list[str]) -> str:
    for name in sorted(names, key=lambda name: name != wanted):
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    raise InputError(f"There is no sheet {quoted(wanted)}.{did_you_mean(wanted, names)} It has {listed(names, 12)}.")


def _cells(book: pd.ExcelFile, sheet: str) -> Grid:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # Left to its defaults, pandas would take the labels "NA" and "None" for missing values.
        frame = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
    check_columns(frame.shape[1])
    rows = [[_text(value) for value in row] for row in frame.to_numpy().tolist()]
    used = [place for place in range(frame.shape[1]) if any(row[place].strip() for row in rows)]
    rows = [[row[place] for place in used] for row in rows]
    return [] if all(map(is_blank, rows)) else rows


def _text(value: object) -> str:
    return "" if value is None or value != value else str(value)
