"""A grid of cells, and the blocks of counts within it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import groupby

from confmat.reading.crosstab.captions import Candidate
from confmat.reading.table.header import Row, is_blank
from confmat.reading.values import as_count
from confmat.structs import Frozen

_BESIDE_ITS_SHARE = re.compile(r"\s*\([\d.,]+ ?%\)$")


class Grid(Frozen):
    rows: list[list[str]]
    """Without empty rows, empty cells at the ends of rows, empty columns on the left, and Markdown's bold."""
    after_gap: frozenset[int]
    """The places of the rows that came after an empty one."""
    trimmed: frozenset[int]
    """The places of the rows that ended with an empty cell."""

    @classmethod
    def of(cls, given: Iterable[Row]) -> Grid:
        rows: list[list[str]] = []
        after_gap, trimmed = set(), set()
        for row in given:
            if is_blank(row):
                after_gap.add(len(rows))
                continue
            cells = [_without_bold(cell.strip()) for cell in row]
            while not cells[-1]:
                cells.pop()
                trimmed.add(len(rows))
            rows.append(cells)
        indent = min((next(place for place, cell in enumerate(row) if cell) for row in rows), default=0)
        return cls([row[indent:] for row in rows] if indent else rows, frozenset(after_gap), frozenset(trimmed))

    def panels(self) -> list[Grid]:
        """The parts that stand side by side, with an empty column between them. A lone column joins the next part."""
        parts: list[list[int]] = []
        for span in self._filled_columns:
            if parts and len(parts[-1]) == 1:
                parts[-1] += span
            else:
                parts.append(list(span))
        return [self] if len(self._filled_columns) < 2 else [self._columns(part) for part in parts]

    def without_empty_columns(self) -> list[Grid]:
        """The grid as one part. Empty if that is the grid as it stands."""
        spans = self._filled_columns
        return [self._columns([at for span in spans for at in span])] if len(spans) > 1 else []

    @cached_property
    def _filled_columns(self) -> list[list[int]]:
        """The places of each run of columns that are not empty."""
        width = max(map(len, self.rows), default=0)
        runs = groupby(range(width), lambda at: any(at < len(row) and row[at] for row in self.rows))
        return [list(run) for is_filled, run in runs if is_filled]

    def _columns(self, places: Sequence[int]) -> Grid:
        rows: list[Row] = []
        for at, row in enumerate(self.rows):
            if at in self.after_gap:
                rows.append([])
            rows.append([row[place] for place in places if place < len(row)])
        return Grid.of(rows)


class Block(Frozen):
    """Rows of a grid that hold one matrix, or several under one header."""

    start: int
    end: int
    candidates: Sequence[Candidate]
    classes: frozenset[str] = frozenset()
    """Keys of the classes that it names."""
    bare: bool = False
    """It is only a square of numbers, as a few rows of labels may also be."""


@lru_cache(maxsize=4096)
def cell_count(cell: str) -> float | None:
    """The number in a cell of a matrix, where a blank or a dash is 0. None for a word."""
    return 0.0 if cell in ("", "-", ".") else as_count(_BESIDE_ITS_SHARE.sub("", cell))


def are_numbers(cells: Row) -> bool:
    return bool(cells) and all(as_count(cell) is not None for cell in cells)


def are_whole(cells: Row) -> bool:
    return are_numbers(cells) and not any(cell.endswith("%") or (as_count(cell) or 0) % 1 for cell in cells)


def as_line(row: Row) -> str:
    return " ".join(filter(None, row[:40]))


def _without_bold(cell: str) -> str:
    return cell[2:-2] if len(cell) > 4 and cell[:2] == "**" == cell[-2:] else cell
