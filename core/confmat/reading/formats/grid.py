"""Rows of cells that are already in memory: a sheet, or a list of lists."""

from collections.abc import Sequence
from dataclasses import replace

from confmat.errors import InputError
from confmat.reading.crosstab.counted import CountedMatrix, square_of_counts
from confmat.reading.crosstab.find import find_matrix
from confmat.reading.formats.dialect import HEAD_ROWS
from confmat.reading.table.header import Row, filler_condition, find_start
from confmat.reading.table.source import Source
from confmat.reading.table.table import Table


def read_grid(source: Source, rows: Sequence[Row]) -> Table | CountedMatrix:
    """The rows are all of one length."""
    if source.may_be_counted and (matrix := find_matrix(rows, rows)):
        return matrix
    start = find_start(rows[:HEAD_ROWS], source.options.named_columns)
    header = rows[start.row] if start.has_header else None
    table = Table.of_rows(source.workspace, header or [""] * len(rows[0]), rows[start.row + start.has_header :])
    return replace(table, has_header=start.has_header, filler=filler_condition(table, header, source.one_side))


def read_lists(source: Source, rows: Sequence[Row]) -> Table | CountedMatrix:
    """A square of counts, a list for each case, or a list of truths and then one of predictions."""
    if len({len(row) for row in rows}) > 1 or not rows[0]:
        raise InputError("Its lists differ in length, so it is neither a square of counts nor a table.")
    if len(rows) == len(rows[0]) == 1 and rows[0][0].isdecimal() and source.may_be_counted:
        return square_of_counts([[float(rows[0][0])]])
    if len(rows) == 2 < len(rows[0]) and not source.one_side and not find_start(rows).has_header:
        if set(rows[0]).isdisjoint(rows[1]):
            raise InputError("It is not a square of counts, and its two lists share no label.")
        rows = list(zip(*rows, strict=True))
    return read_grid(source, rows)
