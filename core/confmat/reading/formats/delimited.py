"""Delimited text. Python settles the dialect from the first lines, and DuckDB scans the rest under it."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from confmat.errors import InputError
from confmat.reading.counted import Counted
from confmat.reading.crosstab import find_matrix
from confmat.reading.header import Row, Start, filler_condition, find_start, is_blank, usual_width
from confmat.reading.limits import MAX_LINE_BYTES, check_columns
from confmat.reading.source import BadRows, MalformedRow, Source
from confmat.reading.sql import literal
from confmat.reading.table import Table
from confmat.text import counted

_SPACES = " "
_WHOLE_LINE = "\x1f"
_RULE = re.compile(r"[\s|+:=-]*(---|===)[\s|+:=-]*")
_HEAD_ROWS = 300

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


@dataclass(frozen=True)
class Record:
    line: int
    lines: int
    cells: list[str] | None
    """None where a quote is left open or is followed by more text."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    quotes: bool = True

    def records(self, lines: Iterable[str]) -> Iterator[Record]:
        if self.separator == _SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        quoting = csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.separator, quoting=quoting, skipinitialspace=self.quotes, strict=True)  # type: ignore[arg-type]
        while True:
            before = reader.line_num
            try:
                cells: list[str] | None = next(reader)
            except StopIteration:
                return
            except csv.Error:
                cells = None
            if cells and self.separator in "| " and _RULE.fullmatch("".join(cells)):
                cells = []  # The rule under the header of a Markdown or SQL table.
            yield Record(before + 1, reader.line_num - before, cells)

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        return (record.cells or [] for record in self.records(lines))


def read(source: Source) -> Table | Counted:
    source = source.as_utf8()
    head = source.head()
    if is_blank(head):
        raise InputError("It is empty.")
    dialect = _choose_dialect(head, source)
    rows = list(islice(dialect.rows(head), _HEAD_ROWS))
    check_columns(0 if source.one_side and len(rows) == 1 else max(map(len, rows)))
    filled = [row for row in rows if not is_blank(row)]
    if source.one_side and len(filled) == 1:
        labels = ([cell] for cell in filled[0] if cell.strip())
        return replace(Table.of_rows(source.workspace, [""], labels), has_header=False)
    per_row = source.one_side or source.options.named_columns
    if not per_row and (matrix := find_matrix(rows, lambda: dialect.rows(source.lines()))):
        return matrix
    start = find_start(rows, source.options)
    header = _header(rows, start)
    names = header or [""] * usual_width(rows)
    if not names:
        BadRows(replace(source.options, skip_bad_rows=False)).add(
            1, "has a quote that is not closed where it should be"
        )
    if source.careful or start.row or dialect.separator == _SPACES or any(len(row) != len(names) for row in rows):
        table = _mended(source, dialect, start, names, rows[: start.row])
    else:
        quote = literal('"' if dialect.quotes else "")
        stated = f"header = {start.has_header}, delim = {literal(dialect.separator)}, quote = {quote}, escape = {quote}"
        table = Table.of_csv(source.workspace, source.path, names, stated)
    return replace(table, has_header=start.has_header, filler=filler_condition(table, header))


def _choose_dialect(head: Sequence[str], source: Source) -> Dialect:
    """The one that finds a header of known names, then the one that gives the most rows of one width."""

    def fit(dialect: Dialect) -> tuple[bool, float]:
        records = [record for record in islice(dialect.records(head), _HEAD_ROWS) if record.cells != []]
        rows = [record.cells or [] for record in records]
        start = find_start(rows, source.options)
        width = usual_width(rows[start.row :])
        if start.recognised and len(rows[start.row]) > 1:
            width = max(width, 2)
        if width < 2 or (dialect.separator == _SPACES and not _spaces_separate(rows, start, source)):
            return False, 0
        # Titles count a little against a dialect: under the wrong one, the header looks like a title.
        even = sum(len(row) == width for row in rows[start.row :]) + 0.9 * start.row
        share = even / len(rows) - 0.001 * any(record.lines > 1 for record in records)
        return start.recognised and len(rows[start.row]) > 1 and dialect.separator != _SPACES, share

    text = "".join(head)
    dialects = [Dialect(separator) for separator in "\t;,|" if separator in text]
    if "\t" in text and '"' in text:
        dialects.append(Dialect("\t", quotes=False))
    fits = {dialect: fit(dialect) for dialect in dialects}
    if max(fits.values(), default=(False, 0)) < (False, 0.6):
        fits[Dialect(_SPACES)] = fit(Dialect(_SPACES))
    best = max(fits, key=lambda dialect: fits[dialect])
    return best if fits[best] > (False, 0.95 if source.one_side else 0) else Dialect(_WHOLE_LINE, '",' not in text)


def _spaces_separate(rows: Sequence[Row], start: Start, source: Source) -> bool:
    """In a list of labels, "tabby cat" is one label, unless the first word is an id."""
    if not source.one_side or len(rows) == 1 or start.recognised:
        return True
    firsts = [row[0] for row in rows if row]
    return len(set(firsts)) == len(firsts) and all(re.search(r"\d", first) for first in firsts[1:])


def _header(rows: Sequence[Row], start: Start) -> Row | None:
    if not start.has_header:
        return None
    header = rows[start.row]
    body = [row for row in rows[start.row + 1 :] if not is_blank(row)]
    if body and all(len(row) == len(header) + 1 for row in body) and any(row[-1].strip() for row in body):
        row_names = {row[0] for row in body}
        if len(row_names) == len(body) and all(name.strip().isdigit() for name in row_names):
            return ["", *header]  # R and a printed DataFrame give their row numbers no heading.
    while len(header) > usual_width(body) > 0 and not header[-1].strip():
        header = header[:-1]
    return header


def _mended(source: Source, dialect: Dialect, start: Start, names: Row, titles: Sequence[Row]) -> Table:
    bad_rows = BadRows(source.options)
    width = len(names)

    def rows() -> Iterator[Row]:
        for record in islice(dialect.records(source.lines()), start.row + start.has_header, None):
            cells = record.cells
            if cells is None:
                bad_rows.add(record.line, "has a quote that is not closed where it should be", record.lines)
            elif titles and cells in titles:
                continue
            elif len(cells) == width:
                yield cells
            elif len(cells) > width and is_blank(cells[width:]):
                yield cells[:width]
            elif not is_blank(cells):
                cause = ". A value that holds the separator needs quotes" if len(cells) > width else ""
                fault = f"has {counted(len(cells), 'field')} where the other rows have {width}{cause}"
                bad_rows.add(record.line, fault, record.lines)

    try:
        table = Table.of_rows(source.workspace, names, rows())
    except MalformedRow as error:
        if dialect == Dialect("\t") and "quote that" in str(error):
            return _mended(source, Dialect("\t", quotes=False), start, names, titles)  # Most TSV has no quoting.
        raise
    return replace(table, findings=bad_rows.findings())
