"""xlsx, xls and ods, through pandas and calamine."""

from dataclasses import replace

import pandas as pd

from confmat.errors import InputError, did_you_mean
from confmat.finding import Finding
from confmat.reading.counted import Counted
from confmat.reading.crosstab import find_matrix
from confmat.reading.formats.archive import damaged_unless_read
from confmat.reading.header import filler_condition, find_start, is_blank
from confmat.reading.limits import check_columns, check_whole_size
from confmat.reading.source import Source
from confmat.reading.table import Table
from confmat.text import listed, quoted


def read(source: Source) -> Table | Counted:
    check_whole_size(source.size)
    with damaged_unless_read("spreadsheet"), source.path.open("rb") as file, pd.ExcelFile(file, "calamine") as book:
        names = [str(name) for name in book.sheet_names]
        wanted = names if source.options.sheet is None else [_named(source.options.sheet, names)]
        sheets = {name: rows for name in wanted if (rows := _cells(book, name))}
    if not sheets:
        raise InputError("It is empty.")
    usable = [name for name, rows in sheets.items() if find_start(rows[:300], source.options).recognised]
    if len(sheets) > 1 and not usable:
        raise InputError(f"It has the sheets {listed(sheets, 12)}. Choose one with --sheet.")
    name = (usable or list(sheets))[0]
    result = _content(source, sheets[name])
    if len(usable) > 1:
        text = f"This is the sheet {quoted(name)}. --sheet opens {listed(usable[1:], last='or')}."
        return replace(result, findings=(Finding("several-sheets", text),))
    return result


def _named(wanted: str, names: list[str]) -> str:
    for name in sorted(names, key=lambda name: name != wanted):
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    raise InputError(f"There is no sheet {quoted(wanted)}.{did_you_mean(wanted, names)} It has {listed(names, 12)}.")


def _cells(book: pd.ExcelFile, sheet: str) -> list[list[str]]:
    # Left to its defaults, pandas would take the labels "NA" and "None" for missing values.
    frame = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
    check_columns(frame.shape[1])
    rows = [["" if pd.isna(value) else str(value) for value in row] for row in frame.itertuples(index=False)]
    rows = [row for row in rows if not is_blank(row)]
    used = [place for place in range(frame.shape[1]) if any(row[place].strip() for row in rows)]
    return [[row[place] for place in used] for row in rows]


def _content(source: Source, rows: list[list[str]]) -> Table | Counted:
    if not source.one_side and not source.options.named_columns and (matrix := find_matrix(rows, lambda: rows)):
        return matrix
    start = find_start(rows[:300], source.options)
    header = rows[start.row] if start.has_header else None
    table = Table.of_rows(source.workspace, header or [""] * len(rows[0]), rows[start.row + start.has_header :])
    return replace(table, has_header=start.has_header, filler=filler_condition(table, header))
