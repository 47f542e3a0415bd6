"""A table of any length that draws only the rows in view. Textual's DataTable builds every cell first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from confmat.fitting import Align
from confmat.structs import Frozen
from confmat_tui.toolkit.lines import Line, Span, backed, centred_message, fitted, joined, restyled
from confmat_tui.toolkit.scrolling import ScrollingPanel, clamp

Row: TypeAlias = Sequence[Line | str]
"""A cell for each column."""

GAP = 2
_CURSOR_WIDTH = 2
_LEAST_HEIGHT_FOR_A_SUMMARY = 7


class Sorting(NamedTuple):
    key: str
    descending: bool = False

    def order(self, values: ArrayLike | Sequence[float | None]) -> NDArray[np.intp]:
        """The rows' indexes, sorted by these values. Ties keep their order, and None or NaN comes last."""
        numbers = np.asarray(values, dtype=float)
        return np.argsort(-numbers if self.descending else numbers, kind="stable")


class Column(Frozen):
    name: str
    width: int
    align: Align = "right"
    drop_order: int = 0
    """When the table is too wide, the columns with the highest number go first. Those with 0 always stay."""
    stretch: int = 0
    """How much wider it can usefully be."""
    sorting: Sorting | None = None
    """What a click on its heading sorts by. A second click reverses it."""


class TablePanel(ScrollingPanel, can_focus=True):
    """A subclass gives `columns`, `row_count` and `cells`."""

    PADDING = 0
    HAS_HEADER = True

    def __init__(self) -> None:
        super().__init__()
        self.cursor = 0
        self.sorting: Sorting | None = None
        self.widths: list[int] = []
        """Each column's width as it is drawn, or 0 where there is no room for it."""

    def columns(self) -> Sequence[Column]:
        raise NotImplementedError

    def row_count(self) -> int:
        raise NotImplementedError

    def cells(self, row: int) -> Row:
        raise NotImplementedError

    def summary(self) -> Sequence[Row]:
        """Rows that stay at the bottom, such as averages."""
        return ()

    def empty_message(self) -> str:
        return ""

    def sort_by(self, sorting: Sorting | None) -> None:
        self.sorting, self.cursor = sorting, 0

    def legend(self) -> Line:
        """What the table's marks mean, for the bottom of the frame."""
        return ()

    def hint(self) -> Line:
        position = [(f"{self.cursor + 1:,} of {self.total_rows:,}", "muted")] if self.overflows else ()
        return joined(self.legend(), position)

    def draw(self, width: int, height: int) -> Sequence[Line]:
        count = self.row_count()
        if not count:
            self.total_rows = 0
            return centred_message(self.empty_message(), width, height)
        columns, room = self.columns(), width - _CURSOR_WIDTH - 1
        self.widths = self.fit(columns, room)
        summary = self._summary_lines(columns, room)
        if height < min(_LEAST_HEIGHT_FOR_A_SUMMARY, self.HAS_HEADER + count + len(summary)):
            summary = []
        lines: list[Line] = [self._header_line(columns)] if self.HAS_HEADER else []
        self.cursor = clamp(self.cursor, 0, count - 1)
        for row in self.visible_rows(count, max(1, height - len(lines) - len(summary)), self.cursor):
            lines.append(self._with_cursor(row, self._joined(columns, self.cells(row), room)))
        return [*lines, *summary]

    def fit(self, columns: Sequence[Column], room: int) -> list[int]:
        """Each column's width, after dropping those that do not fit and stretching those that can use more."""
        widths = [column.width for column in columns]

        def spare() -> int:
            return room + GAP - sum(width + GAP for width in widths if width)

        first_to_go = sorted(range(len(columns)), key=lambda index: (-columns[index].drop_order, -index))
        for index in first_to_go:
            if spare() < 0 and columns[index].drop_order:
                widths[index] = 0
        # Dropping a wide column can leave room for a narrower one that went before it.
        for index in reversed(first_to_go):
            if not widths[index] and columns[index].width + GAP <= spare():
                widths[index] = columns[index].width
        for index, column in enumerate(columns):
            if widths[index]:
                widths[index] += clamp(spare(), 0, column.stretch)
        return widths

    def _header_line(self, columns: Sequence[Column]) -> Line:
        """The columns' names. The one that the rows are sorted by has an arrow, in the gap after it."""
        line: list[Span] = [(" " * _CURSOR_WIDTH, "")]
        for column, width in zip(columns, self.widths, strict=True):
            if not width:
                continue
            name, style = fitted([(column.name, "")], width, column.align), "muted"
            if self.sorting and self._is_sorted_by(column):
                text = "".join(text for text, _ in name).rstrip()
                name, style = [(text + ("↓" if self.sorting.descending else "↑"), "")], "accent"
            line += restyled(fitted(name, width + GAP), style)
        return _without_trailing_spaces(line)

    def _is_sorted_by(self, column: Column) -> bool:
        return bool(self.sorting and column.sorting and self.sorting.key == column.sorting.key)

    def _joined(self, columns: Sequence[Column], cells: Row, room: int) -> list[Span]:
        line: list[Span] = []
        for column, width, cell in zip(columns, self.widths, cells, strict=True):
            if width:
                if line:
                    line.append((" " * GAP, ""))
                line += fitted([(cell, "")] if isinstance(cell, str) else cell, width, column.align)
        return fitted(line, room)

    def _with_cursor(self, row: int, line: Line) -> Line:
        if row != self.cursor:
            return [("  ", ""), *line]
        if not self.active:
            return [("▶ ", "muted"), *line]
        return [("▶ ", "accent chosen"), *backed(restyled([*line, (" ", "")], "strong"), "chosen")]

    def _summary_lines(self, columns: Sequence[Column], room: int) -> list[Line]:
        lines: list[Line] = [[("  ", ""), *self._joined(columns, cells, room)] for cells in self.summary()]
        return [[(f"  {'─' * room}", "border")], *lines] if lines else []

    def do_move(self, step: int) -> None:
        self.cursor = clamp(self.cursor + step, 0, self.row_count() - 1)

    def do_move_sideways(self, step: int) -> None:
        """Only a table that is wider than its panel moves sideways."""

    def do_page(self, step: int) -> None:
        self.top += step * self.page_size
        self.do_move(step * self.page_size)

    def do_jump(self, step: int) -> None:
        self.do_move(step * self.row_count())

    def scroll_to_row(self, top: int) -> None:
        super().scroll_to_row(top)
        self.cursor = clamp(self.cursor, self.top, self.top + self.page_size - 1)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        row = self.top + y - self.HAS_HEADER
        if self.HAS_HEADER and y == 0 and self.total_rows:
            self._heading_clicked(x)
        elif self.top <= row < min(self.row_count(), self.top + self.page_size):
            self.cursor = row
            if twice:
                self.press("enter")

    def _heading_clicked(self, x: int) -> None:
        right_edge = _CURSOR_WIDTH - 1
        for column, width in zip(self.columns(), self.widths, strict=False):
            right_edge += width + GAP if width else 0
            if x >= right_edge:
                continue
            if self.sorting and self._is_sorted_by(column):
                self.sort_by(Sorting(self.sorting.key, not self.sorting.descending))
            elif column.sorting:
                self.sort_by(column.sorting)
            return


def _without_trailing_spaces(line: list[Span]) -> list[Span]:
    while line and not line[-1][0].strip():
        line.pop()
    return [*line[:-1], (line[-1][0].rstrip(), line[-1][1])] if line else []
