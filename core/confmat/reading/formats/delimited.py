"""Delimited text. Python settles the dialect from the first lines, and DuckDB scans the rest under it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.crosstab.captions import is_caption, oriented_by
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.crosstab.find import find_matrix
from confmat.reading.crosstab.labelled import MOST_TITLE_ROWS
from confmat.reading.formats.aligned import aligned_rows, unwrapped
from confmat.reading.formats.dialect import HEAD_ROWS, SPACES, WHOLE_LINE, Dialect, Record, dialects_of
from confmat.reading.table.header import Row, Start, filler_condition, find_start, is_blank, usual_width
from confmat.reading.table.limits import check_columns
from confmat.reading.table.source import BadRows, MalformedRow, Source
from confmat.reading.table.sql import literal
from confmat.reading.table.table import Table
from confmat.text import counted

_OPEN_QUOTE = "has a quote that is not closed where it should be"
_ELLIPSIS = re.compile(r"(?m)^\s*\.{2,3}(\s+\.\.\.)+\s*$|^only showing top \d+ row")


def read(source: Source) -> Table | CountedMatrix:
    source = source.as_utf8()
    head = source.head()
    if is_blank(head):
        raise InputError("It is empty.")
    dialect, *others = dialects_of(head, source)
    unfinished = source.options.watch or not source.is_all(head)
    records = list(islice(dialect.records(head, unfinished), HEAD_ROWS))
    rows = [record.cells or [] for record in records]
    filled = [row for row in rows if not is_blank(row)]
    if not filled:
        raise MalformedRow(f"Line 1 {_OPEN_QUOTE}.") if '"' in "".join(head) else InputError("It is empty.")
    start = find_start(rows, source.options.named_columns)
    if source.one_side and len(filled) == 1 and not (start.recognised and len(set(filled[0])) == len(filled[0])):
        return Table.of_labels(source.workspace, [cell for cell in filled[0] if cell.strip()])
    check_columns(max(map(len, rows)))
    if source.may_be_counted and (matrix := _matrix(source, head, dialect, others, rows[start.row])):
        return matrix
    if dialect == Dialect(WHOLE_LINE) and _is_quoted_whole(head, filled[0][0]):
        return read(source.rewritten(f"{row[0]}\n" for row in dialect.rows(source.lines()) if row))
    if dialect.separator in "| " and _ELLIPSIS.search("".join(head)):
        raise InputError('It is a printed table that leaves rows out ("..."). Save all of it, as CSV or Parquet.')
    if source.headless:
        start = Start(0, False)
    header = _header(rows, start)
    names = header or [""] * usual_width(rows)
    if _duckdb_can_scan(source, dialect, records, start, len(names)):
        quote = literal('"' if dialect.quotes else "")
        stated = f"header = {start.has_header}, delim = {literal(dialect.separator)}, quote = {quote}, escape = {quote}"
        table = Table.of_csv(source.workspace, source.without(head[: records[start.row].line - 1]).path, names, stated)
    else:
        table = _mended(source, dialect, start, names, rows[: start.row])
    filler = filler_condition(table, header, source.one_side)
    return replace(table, has_header=start.has_header, filler=filler, separator=dialect.separator)


def _matrix(
    source: Source, head: Sequence[str], best: Dialect, others: Sequence[Dialect], first: Row
) -> CountedMatrix | None:
    """A small matrix among lines of prose can lose the vote on the separator, so the others are tried too."""
    is_short = len(head) < HEAD_ROWS and source.is_all(head)
    captions = list(filter(is_caption, head if is_short else head[:MOST_TITLE_ROWS]))
    if vocabulary.name_both_sides(first) and not captions:
        others = ()
    top = [line for line in (unwrapped(head) if is_short else head) if line not in captions]
    splitters: list[Callable[[Iterable[str]], Iterator[Row]]] = [dialect.rows for dialect in (best, *others)]
    for split in [*splitters, aligned_rows] if Dialect(SPACES) in (best, *others) else splitters:
        whole = top if is_short else (line for line in source.lines() if line not in captions)
        if matrix := find_matrix(split(top), split(whole)):
            return oriented_by(matrix, captions)
    return None


def _is_quoted_whole(head: Sequence[str], first: str) -> bool:
    """A spreadsheet that opened CSV under the wrong separator saves each line as one quoted cell."""
    return head[0].startswith('"') and vocabulary.name_both_sides(re.split("[,;\t]", first))


def _header(rows: Sequence[Row], start: Start) -> Row | None:
    if not start.has_header:
        return None
    header = rows[start.row]
    body = [row for row in rows[start.row + 1 :] if not is_blank(row)]
    width = usual_width(body)
    if header[0] == "#" and len(header) == width + 1:
        return header[1:]  # As numpy.savetxt writes it.
    if body and all(len(row) == len(header) + 1 for row in body) and _are_row_names(body):
        return ["", *header]  # R and a printed DataFrame give theirs no heading.
    while len(header) > width > 0 and not header[-1].strip():
        header = header[:-1]
    return header


def _are_row_names(body: Sequence[Row]) -> bool:
    firsts = {row[0] for row in body}
    if len(firsts) < len(body) or not any(row[-1].strip() for row in body):
        return False
    return all(name.strip().isdigit() for name in firsts) or (
        len(body) > 2 and firsts.isdisjoint(cell for row in body for cell in row[1:])
    )


def _duckdb_can_scan(source: Source, dialect: Dialect, records: Sequence[Record], start: Start, width: int) -> bool:
    """DuckDB gets only what it reads as `_mended` does. Whatever else it meets further down, it fails on."""
    if source.careful or dialect.separator == SPACES or dialect.padded:
        return False
    # A title could come again further down, where DuckDB would take it for a row.
    titles_stand_out = all(len(record.cells or ()) != width for record in records[: start.row])
    table = [record.cells for record in records[start.row :] if record.cells != []]
    return titles_stand_out and all(cells is not None and len(cells) == width for cells in table)


def _mended(source: Source, dialect: Dialect, start: Start, names: Row, titles: Sequence[Row]) -> Table:
    bad_rows = BadRows(source.options)
    width = len(names)
    titles = [title for title in titles if not is_blank(title)]

    def rows() -> Iterator[Row]:
        for record in islice(dialect.records(source.lines(), source.options.watch), start.row + start.has_header, None):
            cells = record.cells
            if cells is None:
                if dialect.separator == "\t":
                    raise _Unquoted
                bad_rows.add(record.line, _OPEN_QUOTE)
            elif titles and cells in titles:
                continue
            elif len(cells) == width or (len(cells) > width and is_blank(cells[width:])):
                yield cells[:width]
            elif not is_blank(cells):
                cause = ". A value that holds the separator needs quotes" if len(cells) > width else ""
                fault = f"has {counted(len(cells), 'field')} where the table has {width}{cause}"
                bad_rows.add(record.line, fault, record.lines)
            elif width == 1:
                yield [""]  # In a list of labels, an empty line is a missing one.

    try:
        table = Table.of_rows(source.workspace, names, rows())
    except _Unquoted:
        return _mended(source, Dialect("\t", quotes=False), start, names, titles)
    return replace(table, findings=bad_rows.findings())


class _Unquoted(Exception):
    """A quote in TSV is no fault: most TSV has no quoting."""
