"""Recognises a counted matrix in a grid of cells, as people and programs lay one out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, islice

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.crosstab.axes import Axis
from confmat.reading.crosstab.counted import (
    CountedMatrix,
    from_outcomes,
    rates_error,
    several_matrices_error,
    square_of_counts,
)
from confmat.reading.crosstab.labelled import MOST_TITLE_ROWS, Grid, find_labelled
from confmat.reading.table.header import Row, is_blank
from confmat.reading.table.limits import MAX_COLUMNS
from confmat.reading.values import are_indexes, as_count

_HEAD_ROWS = 300
_MOST_ROWS_OF_METRICS = 40
_FEWEST_NUMBERED_ROWS = 4
_TITLE_WORDS = frozenset("confusion matrix result results test validation model".split())
_NAMED_CELL = re.compile(
    r"(?i)\b(tp|fn|fp|tn|(?:true|false)[ _-]?(?:posi|nega)tives?)\b(?: ?\(\w\w\))?[\s:=]+([\d.,]*\d%?)( \d)?"
)


def find_matrix(head: Iterable[Row], whole: Iterable[Row]) -> CountedMatrix | None:
    """The matrix that a grid holds, or None for an ordinary table, which its `head` is enough to show."""
    rows = list(islice(head, _HEAD_ROWS))
    top = _trimmed(rows)
    if cells := _named_cells(top):
        return cells
    if _is_squares(rows):
        raise several_matrices_error()
    if find_labelled(top) is None and _bare_start(top) is None:
        return None
    grid = _trimmed(islice(whole, 4 * MAX_COLUMNS))
    labelled = find_labelled(grid)
    return labelled.counted() if labelled else _bare(grid)


def square(rows: Sequence[Row], labels: Sequence[str] | None = None) -> CountedMatrix:
    if not rows or any(len(row) != len(rows) or not _is_numbers(row) for row in rows):
        raise InputError("It is not a square of counts, with one row and one column for each class.")
    if any(cell.endswith("%") for row in rows for cell in row):
        raise rates_error()
    return square_of_counts([[as_count(cell) or 0.0 for cell in row] for row in rows], labels)


def _trimmed(rows: Iterable[Row]) -> Grid:
    """Without empty rows, empty margins and Markdown's bold."""
    grid = [[_plain(cell.strip()) for cell in row] for row in rows if not is_blank(row)]
    for row in grid:
        while not row[-1]:
            row.pop()
    indent = min((next(place for place, cell in enumerate(row) if cell) for row in grid), default=0)
    return [row[indent:] for row in grid]


def _plain(cell: str) -> str:
    return cell[2:-2] if len(cell) > 4 and cell[:2] == "**" == cell[-2:] else cell


def _named_cells(grid: Grid) -> CountedMatrix | None:
    """TP, FN, FP and TN as a header over one row, or each before its count."""
    if any(vocabulary.name_both_sides(row[:100]) for row in grid[:MOST_TITLE_ROWS]):
        return None
    for place, row in enumerate(grid[:MOST_TITLE_ROWS]):
        below = grid[place + 1 :]
        pairs = [pair for pair in zip(row[:100], *below[:1], strict=False) if vocabulary.outcome_name(pair[0])]
        if below and len(pairs) == 4 and all(as_count(count) is not None for _, count in pairs):
            if any(len(other) in (len(row), len(below[0])) for other in below[1:]):
                raise several_matrices_error()
            return from_outcomes(pairs)
    if len(grid) > _MOST_ROWS_OF_METRICS:
        return None
    found = _NAMED_CELL.findall("\n".join(" ".join(row[:20]) for row in grid))
    if len({vocabulary.outcome_name(name) for name, *_ in found}) < 4:
        return None
    if len(found) > 4 or any(more for *_, more in found):
        raise several_matrices_error()
    return from_outcomes([(name, count) for name, count, _ in found])


def _is_numbers(cells: Row) -> bool:
    return len(cells) > 1 and all(as_count(cell) is not None for cell in cells)


def _is_squares(rows: Sequence[Row]) -> bool:
    """Squares of numbers with empty lines between them, and with more different values than labels would have."""
    blocks = [list(block) for blank, block in groupby(rows, is_blank) if not blank]
    squares = all(len(row) == len(block) and _is_numbers(row) for block in blocks for row in block)
    return len(blocks) > 1 and squares and len({cell for row in rows for cell in row}) > len(blocks[0]) + 2


def _bare_start(grid: Grid) -> int | None:
    """Where rows of counts begin, if they are no more than a square and a row of names."""
    start = next((place for place, row in enumerate(grid[:MOST_TITLE_ROWS]) if _is_numbers(row[-2:])), None)
    if start is None or any(_heads_a_table(row) for row in grid[:start]):
        return None
    width, body = len(grid[start]), grid[start:]
    fits = len(body) <= width + 1 and all(len(row) == width and _is_numbers(row[width > 2 : 100]) for row in body)
    return start if fits else None


def _heads_a_table(row: Row) -> bool:
    named = len(row) > 1 and any(map(vocabulary.names_role, row[:100]))
    return named and not Axis.readings(row)[-1].named


def _bare(grid: Grid) -> CountedMatrix | None:
    """A square of numbers, perhaps with class names above it or beside it."""
    start = _bare_start(grid)
    if start is None:
        return None
    body, size = grid[start:], len(grid[start])
    if start == 0 and len(body) == size - 1 and all(as_count(row[0]) is None for row in body):
        names, counts = [row[0] for row in body], [row[1:] for row in body]
        looks_counted = len(set(names)) == len(names) and any(cell not in ("0", "1") for row in counts for cell in row)
        return square(counts, names) if looks_counted else None
    places = [str(place) for place in range(size)]
    if len(body) == size + 1 and body[0] == places and any(cell not in places for row in body for cell in row):
        body = body[1:]  # pandas' default column names
    if len(body) != size or not all(map(_is_numbers, body)):
        return None
    above = grid[start - 1] if start else []
    is_title = not _TITLE_WORDS.isdisjoint(vocabulary.words(" ".join(above))) or " ".join(above).endswith(":")
    if len(set(above)) != size or is_title:
        return square(body)
    across = Axis.readings(above)[-1]
    if size >= _FEWEST_NUMBERED_ROWS and are_indexes([row[0] for row in body]):
        return None  # A table that happens to be square.
    if not across.named:
        return square(body, above)
    found = square(body, across.labels)
    rows_are_truth = vocabulary.names_prediction(across.affix)
    return replace(found, tally=found.tally if rows_are_truth else found.tally.transposed(), oriented=True)
