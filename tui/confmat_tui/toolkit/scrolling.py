"""Panels that show a part of something longer, with a scrollbar in their right border."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from rich.segment import Segment
from rich.style import Style
from textual.scrollbar import ScrollBar, ScrollTo
from textual.strip import Strip

from confmat.text import visible
from confmat_tui.toolkit.colours import style_of
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.panel import Panel


class BorderScrollBar(ScrollBar):
    """Textual's scrollbar, drawn as a part of the frame so that it takes no room."""

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._thumb = range(0)
        self._track_style = ""

    def show(self, top: int, page_size: int, total: int, height: int, track_style: str) -> None:
        """Repaint only if the thumb has moved by a whole line."""
        length = max(1, min(height - 1, round(height * page_size / total)))
        start = round((height - length) * top / (total - page_size))
        if self.window_size != height:
            self.styles.height = height
        self.set_reactive(ScrollBar.window_virtual_size, total)
        self.set_reactive(ScrollBar.window_size, height)
        self.set_reactive(ScrollBar.position, top)
        if (range(start, start + length), track_style) != (self._thumb, self._track_style):
            self._thumb, self._track_style = range(start, start + length), track_style
            self.refresh()

    def render_line(self, y: int) -> Strip:
        if y in self._thumb:
            glyph, style, action = "█", "accent" if self._track_style == "accent" else "muted", "grab"
        else:
            glyph, style, action = "│", self._track_style, "scroll_up" if y < self._thumb.start else "scroll_down"
        return Strip([Segment(glyph, style_of(self.app.theme, style) + Style(meta={"@mouse.down": action}))], 1)


class ScrollingPanel(Panel):
    """Its `draw` calls `visible_rows`, and draws only those."""

    def __init__(self) -> None:
        self._scrollbar = BorderScrollBar()
        super().__init__(self._scrollbar)
        self.top = 0
        """The first row in view."""
        self.page_size = 1
        self.total_rows = 0

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",)

    @property
    def overflows(self) -> bool:
        return self.total_rows > self.page_size

    def visible_rows(self, total: int, page_size: int, cursor: int | None = None) -> range:
        """The rows in view, after scrolling as little as is needed to show the cursor."""
        self.total_rows, self.page_size = total, page_size
        self.top = scrolled(self.top, page_size, total, cursor)
        return range(self.top, min(total, self.top + page_size))

    def scroll_to_row(self, top: int) -> None:
        """Called by the scrollbar. A panel with a cursor also brings that into view."""
        self.top = scrolled(top, self.page_size, self.total_rows)

    def all_lines(self) -> list[Line]:
        lines = super().all_lines()
        needed = self.overflows and self.size.height > 3
        if self._scrollbar.display != needed:
            self._scrollbar.display = needed
        if needed:
            self._scrollbar.show(self.top, self.page_size, self.total_rows, self.size.height - 2, self.frame_style)
        return lines

    def on_scroll_to(self, message: ScrollTo) -> None:
        self.act(partial(self.scroll_to_row, round(message.y or 0)))

    def on_scroll_up(self) -> None:
        self.act(lambda: self.scroll_to_row(self.top - self.page_size))

    def on_scroll_down(self) -> None:
        self.act(lambda: self.scroll_to_row(self.top + self.page_size))


class ScrollingText(ScrollingPanel, can_focus=True):
    def __init__(self, title: str, lines: Callable[[int], Sequence[Line]]) -> None:
        """`lines` gives the text, wrapped to a width."""
        super().__init__()
        self._title, self.lines = title, lines

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines = self.lines(width)
        return [lines[row] for row in self.visible_rows(len(lines), height)]

    def heading(self) -> Line:
        return [(visible(self._title), "")]

    def do_move(self, step: int) -> None:
        self.top = max(0, self.top + step)

    def do_page(self, step: int) -> None:
        self.do_move(step * self.page_size)

    def do_move_sideways(self, step: int) -> None:
        self.do_page(step)

    def do_jump(self, step: int) -> None:
        self.do_move(step * self.total_rows)


def scrolled(first: int, shown: int, total: int, cursor: int | None = None) -> int:
    """The first row or column in view, moved as little as is needed to stay in range and to show the cursor."""
    if cursor is not None:
        first = clamp(first, cursor - shown + 1, cursor)
    return clamp(first, 0, total - shown)


def clamp(value: int, low: int, high: int) -> int:
    """The nearest value from `low` to `high`. If they cross, as for an empty list, `low` wins."""
    return max(low, min(value, high))
