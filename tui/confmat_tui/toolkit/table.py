"""A table of any length that draws only the rows in view."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from confmat.fitting import Align
from confmat_tui.toolkit.lines import Line, Span, fitted, restyled
from confmat_tui.toolkit.panel import Panel, centred_message


@dataclass(frozen=True)
class Column:
    name: str
    width: int
    align: Align = "right"
    need: int = 0
    """When the table is too wide, the columns with the highest number go first."""
    stretch: int = 0
    """How much wider it can usefully be."""


class TablePanel(Panel, can_focus=True):
    PADDING = 0
    has_header = True

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.cursor = 0
        self.top = 0
        self._page = 1
        self.widths: list[int] = []
        """Each column's width as it is drawn, or 0 where there is no room for it."""

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",)

    def columns(self) -> Sequence[Column]:
        raise NotImplementedError

    def length(self) -> int:
        raise NotImplementedError

    def cells(self, row: int) -> Sequence[Line | str]:
        raise NotImplementedError

    def summary(self) -> Sequence[Sequence[Line | str]]:
        """Rows that stay at the bottom, such as averages."""
        return ()

    def empty(self) -> str:
        return ""

    def hint(self) -> Line:
        return [(f"{self.cursor + 1:,} of {self.length():,}", "muted")] if self.length() > self._page else ()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        length = self.length()
        if not length:
            return centred_message(self.empty(), width, height)
        columns = self.columns()
        self.widths = self.fit(columns, width - 3)
        summary = self.summary() if height >= 7 else ()
        self._page = max(1, height - self.has_header - len(summary) - bool(summary))
        self.cursor = min(max(self.cursor, 0), length - 1)
        self.top = max(0, min(self.top, self.cursor, length - self._page), self.cursor - self._page + 1)

        def joined(cells: Sequence[Line | str]) -> list[Span]:
            line: list[Span] = []
            for column, room, cell in zip(columns, self.widths, cells, strict=True):
                if room:
                    line += [("  ", "")] if line else []
                    line += fitted([(cell, "")] if isinstance(cell, str) else cell, room, column.align)
            return fitted(line, width - 3)

        lines: list[Line] = [
            [("  ", ""), *restyled(joined([column.name for column in columns]), "muted")]
        ] * self.has_header
        for row in range(self.top, min(length, self.top + self._page)):
            line = [*joined(self.cells(row)), (" ", "")]
            marker = ("▶ ", "accent chosen" if self.shows_cursor else "muted") if row == self.cursor else ("  ", "")
            lit = row == self.cursor and self.shows_cursor
            lines.append([marker, *([(text, f"chosen {style} strong") for text, style in line] if lit else line)])
        if summary:
            lines += [[(f"  {'─' * (width - 3)}", "border")], *([("  ", ""), *joined(cells)] for cells in summary)]
        return lines

    @property
    def shows_cursor(self) -> bool:
        return self.active

    def fit(self, columns: Sequence[Column], room: int) -> list[int]:
        widths = [column.width for column in columns]

        def spare() -> int:
            return room + 2 - sum(width + 2 for width in widths if width)

        for place in sorted(range(len(columns)), key=lambda place: (-columns[place].need, -place)):
            if spare() < 0 and columns[place].need:
                widths[place] = 0
        for place, column in enumerate(columns):
            widths[place] += max(0, min(column.stretch, spare())) if widths[place] else 0
        return widths

    def do_move(self, step: int) -> None:
        self.cursor = max(0, min(self.cursor + step, self.length() - 1))

    def do_move_sideways(self, step: int) -> None:
        """Only a table that is wider than its panel moves sideways."""

    def do_page(self, step: int) -> None:
        self.top += step * self._page
        self.do_move(step * self._page)

    def do_jump(self, step: int) -> None:
        self.do_move(step * self.length())

    def clicked(self, x: int, y: int, twice: bool) -> None:
        row = self.top + y - self.has_header
        if self.top <= row < min(self.length(), self.top + self._page):
            self.cursor = row
            if twice:
                self.app.call_later(self.confmat.press, "enter")
