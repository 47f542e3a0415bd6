"""A grid with a cursor, which draws only what is in view and keeps its headers and totals."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.fitting import padded, width_of
from confmat.text import NO_PREDICTION, visible
from confmat_tui.toolkit.grid_layout import HEADER_LINES, GridLayout
from confmat_tui.toolkit.labels import short_labels
from confmat_tui.toolkit.lines import Line, Span, fitted, line_width
from confmat_tui.toolkit.panel import Panel, centred_message
from confmat_tui.widgets.cells import Cells

Place = tuple[int | None, int | None]
"""A row and a column of the matrix. None is the totals."""


class GridPanel(Panel, can_focus=True):
    PADDING = 0

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.row = self.column = 0
        self._top = self._left = 0
        self._layout: GridLayout | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",)

    def cells(self) -> Cells | None:
        raise NotImplementedError

    @property
    def place(self) -> Place:
        cells = self.cells()
        assert cells is not None
        row = cells.rows[self.row] if self.row < len(cells.rows) else None
        return row, self.column if self.column < cells.columns else None

    def go_to(self, row: int, column: int) -> None:
        """A jump out of view puts the cell in the middle."""
        cells, layout = self.cells(), self._layout
        assert cells is not None
        self.row, self.column = cells.rows.index(row) if row in cells.rows else 0, column
        if layout and not self._top <= self.row < self._top + layout.rows:
            self._top = self.row - layout.rows // 2
        if layout and not self._left <= column < self._left + layout.columns:
            self._left = column - layout.columns // 2

    def hint(self) -> Line:
        cells, layout = self.cells(), self._layout
        if cells is None or layout is None or (layout.rows >= len(cells.rows) and layout.columns >= cells.columns):
            return ()
        axes = (("row", self.row, layout.rows, len(cells.rows)), ("column", self.column, layout.columns, cells.columns))
        places = [f"{name} {min(at + 1, size):,} of {size:,}" for name, at, shown, size in axes if shown < size]
        return [(" · ".join(places if self.size.width > 50 else places[:1]), "muted")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        cells = self.cells()
        if cells is None:
            return centred_message("…", width, height)
        count = len(cells.rows)
        layout = self._layout = GridLayout.fit(width, height, count, cells.columns, *cells.widths)
        self.row, self.column = min(self.row, count), min(self.column, cells.columns)
        self._top = _scrolled(self._top, self.row, layout.rows, count)
        self._left = _scrolled(self._left, self.column, layout.columns, cells.columns)
        columns = range(self._left, self._left + layout.columns)
        lines = self._headers(cells, layout, columns)
        for at in range(self._top, self._top + layout.rows):
            lines += self._row(cells, layout, at, columns)
        below = "↓" if self._top + layout.rows < count else " "
        totals = [(padded(f"{below}total ", layout.label_width, "right"), "muted")]
        for column in columns:
            totals += self._total(cells.total(None, column), layout.cell_width, (count, column), layout)
        lines.append([*totals, *self._total(cells.total(None, None), layout.total_width, (count, cells.columns))])
        return [*[()] * layout.top, *([(" " * layout.left, ""), *line] for line in lines)]

    def _headers(self, cells: Cells, layout: GridLayout, columns: range) -> list[Line]:
        gap, span = layout.column_gap, layout.cell_width * layout.columns
        room = layout.cell_width - max(gap, 1)
        names = short_labels(cells.matrix.labels, room)
        more = "←" if columns.start else " ", "→" if columns.stop < cells.columns else " "
        # The cursor's column is named in full where its heading is cut.
        whole = visible(cells.matrix.column_label(self.column) or "") if self.can_focus else ""
        named: Line = ()
        if width_of(whole[:200]) > room and span > 16:
            named = [(f"{short_labels(cells.matrix.labels, span - 11)[self.column]} ", "strong")]
        name = [(more[0], "muted"), (" Predicted ", "italic muted"), *named, (more[1], "muted")]
        axis = fitted(name, max(line_width(name), span - gap), "center")
        header = [(padded(f"Actual{'↑' if self._top else ' '}", layout.label_width, "right"), "italic muted")]
        for column in columns:
            label = names[column] if column < len(names) else NO_PREDICTION if room >= len(NO_PREDICTION) else "(none)"
            style = cells.label_style(column) + (" strong" if column == self.column and self.active else "")
            header.append((_aligned(label, layout.cell_width, gap), style))
        return [
            [(" " * layout.label_width, ""), *axis],
            [*header, (padded("total", layout.total_width, "right"), "muted")],
        ]

    def _row(self, cells: Cells, layout: GridLayout, at: int, columns: range) -> list[Line]:
        row, gap = cells.rows[at], layout.column_gap
        filled = layout.cell_height - layout.row_gap
        texts = 1 if filled < 2 else 2 if filled < 5 or layout.cell_width < 22 else 3
        middle, room = (filled - texts + (filled == 3)) // 2, layout.cell_width - gap
        lines: list[list[Span]] = [[(" " * layout.label_width, "")] for _ in range(filled)]
        mark = cells.label_mark(row)
        name = mark + short_labels(cells.matrix.labels, layout.label_width - 1 - len(mark))[row]
        style = cells.label_style(row) + (" strong" if at == self.row and self.active else "")
        lines[middle] = [(padded(f"{name} ", layout.label_width, "right"), style)]
        for column in columns:
            number, tag, words, style = cells.cell(row, column)
            if texts == 1 and tag and room >= cells.widths[1] + 3 + len(tag):
                number = f"{tag} {number.rjust(cells.widths[1])}"
            for y, line in enumerate(lines):
                if y == middle:
                    line += self._number(number, room, style, (at, column), centred=bool(gap))
                else:
                    text = (tag, words)[y - middle - 1] if middle < y < middle + texts else ""
                    line.append((padded(text, room, "center"), style))
                if gap:
                    line.append((" " * gap, ""))
        lines[middle] += self._total(cells.total(row, None), layout.total_width, (at, cells.columns))
        return [*lines, *[()] * layout.row_gap]

    def _number(self, text: str, room: int, style: str, at: tuple[int, int], centred: bool) -> list[Span]:
        """The cursor is reverse video and a marker, so that it shows without colour too."""
        if at != (self.row, self.column) or not self.can_focus:
            return [
                (
                    padded(text, room, "center" if centred else "right"),
                    f"{style} strong" if centred and style not in ("zero", "muted") else style,
                )
            ]
        look = "cursor" if self.active else style
        if not centred:
            return [("▶" + padded(text, room - 1, "right"), look)]
        pad = " " if room >= width_of(text) + 4 else ""
        return fitted(
            [(f"▶{pad}{text}{pad}◀" if room >= width_of(text) + 2 else f"▶{text}", look)], room, "center", style
        )

    def _total(self, text: str, width: int, at: tuple[int, int], layout: GridLayout | None = None) -> list[Span]:
        """Of a column, given the layout, or else of a row."""
        gap = layout.column_gap if layout else 0
        return [*self._number(text, width - gap, "muted", at, centred=bool(layout and gap)), (" " * gap, "")]

    def do_move(self, step: int) -> None:
        if cells := self.cells():
            self.row = max(0, min(self.row + step, len(cells.rows)))

    def do_move_sideways(self, step: int) -> None:
        if cells := self.cells():
            self.column = max(0, min(self.column + step, cells.columns))

    def do_page(self, step: int) -> None:
        """Down the diagonal, where the counts are."""
        if (cells := self.cells()) and self._layout:
            distance = step * self._layout.rows
            self._top, self._left = self._top + distance, self._left + distance
            self.row = max(0, min(self.row + distance, len(cells.rows) - 1))
            self.column = max(0, min(self.column + distance, cells.columns - 1))

    def do_jump(self, step: int) -> None:
        if cells := self.cells():
            self.row = self.column = 0 if step < 0 else len(cells.rows) - 1

    def clicked(self, x: int, y: int, twice: bool) -> None:
        cells, layout = self.cells(), self._layout
        if cells is None or layout is None:
            return
        across = (x - layout.left - layout.label_width) // layout.cell_width
        down = (y - layout.top - HEADER_LINES) // layout.cell_height
        if across >= 0 and down >= 0:
            self.column = self._left + across if across < layout.columns else cells.columns
            self.row = self._top + down if down < layout.rows else len(cells.rows)
            if twice:
                self.app.call_later(self.confmat.press, "enter")


def _scrolled(first: int, cursor: int, shown: int, count: int) -> int:
    """The totals are always in view, so a cursor on them scrolls nothing."""
    if cursor < count:
        first = max(min(first, cursor), cursor - shown + 1)
    return max(0, min(first, count - shown))


def _aligned(name: str, width: int, gap: int) -> str:
    return padded(name, width - gap, "center" if gap else "right") + " " * gap
