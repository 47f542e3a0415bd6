"""The base of every panel: it draws whole lines, and repaints only those that changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from confmat_tui.toolkit.colours import style_of
from confmat_tui.toolkit.lines import (
    AROUND_A_TITLE,
    Line,
    blank_lines,
    fitted,
    framed,
    key_at,
    merged,
    restyled_between,
)
from confmat_tui.toolkit.shell import Node

FOLDED = 1
"""A panel of this height shows only its title."""


class Panel(Widget, Node):
    """A subclass gives `draw`, and perhaps `heading`, `hint` and `clicked`."""

    FRAMED: ClassVar[bool] = True
    PADDING: ClassVar[int] = 1

    def __init__(self, *children: Widget) -> None:
        super().__init__(*children)
        self._lines: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_for: tuple[Size, str] | None = None
        self._selection: Selection | None = None

    @property
    def active(self) -> bool:
        """True if the keys act on this panel, which its frame shows."""
        return self.screen.focused is self

    def draw(self, width: int, height: int) -> Sequence[Line]:
        """The lines inside the frame. They may be fewer or shorter than the room."""
        raise NotImplementedError

    def heading(self) -> Line:
        """The text in the top of the frame."""
        return ()

    def hint(self) -> Line:
        """The text in the bottom of the frame."""
        return ()

    def clicked(self, x: int, y: int, twice: bool) -> None:
        """Called for a click, with its place among the lines that `draw` gave."""

    def do_move(self, step: int) -> None:
        """Move up or down, by key or by the mouse wheel."""

    def act(self, action: Callable[[], object]) -> None:
        """Run an action for the mouse in turn with the keys, and then redraw."""
        self.app.call_later(self.shell.attempt, lambda: action() if self.is_attached else None)

    # Drawing

    def redraw(self) -> None:
        if not self.size.area or self._drawn_for != (self.size, self.app.theme):
            self._drawn_for = None
            return  # Textual is about to ask for all of it.
        lines = self.all_lines()
        for y, (old, new) in enumerate(zip(self._lines, lines, strict=True)):
            if old != new:
                self._strips.pop(y, None)
                self.refresh(Region(0, y, self.size.width, 1))
        self._lines = lines

    def all_lines(self) -> list[Line]:
        """Lines that fill the panel exactly, frame included."""
        width, height = self.size
        inner_width, inner_height = width - 2 * self._inset, height - 2 * self.FRAMED
        if self.FRAMED and height == FOLDED and self.can_focus:
            return [fitted([(" Tab ", "accent strong"), *self.heading()], width)]
        if min(inner_width, inner_height) < 1:
            return [fitted((), width)] * height
        body = self.draw(inner_width, inner_height)
        if not self.FRAMED:
            margin = (" " * self.PADDING, "")
            return [fitted([margin, *line], width) for line in (*body[:height], *blank_lines(height - len(body)))]
        title_style = "accent strong" if self.active else "strong"
        title = [(text, style or title_style) for text, style in self.heading()]
        return framed(body, width, height, title, self.hint(), self.frame_style, self.PADDING)

    @property
    def frame_room(self) -> int:
        """The width that a heading or a hint has."""
        return self.size.width - AROUND_A_TITLE

    @property
    def frame_style(self) -> str:
        return "accent" if self.active else "border"

    @property
    def _inset(self) -> int:
        return self.FRAMED + self.PADDING

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_for != (self.size, self.app.theme):
            self._drawn_for, self._strips = (self.size, self.app.theme), {}
            self._lines = self.all_lines()
        return [self._strip_at(y).crop(crop.x, crop.right) for y in crop.line_range]

    def _strip_at(self, y: int) -> Strip:
        if y not in self._strips:
            line = self._lines[y] if y < len(self._lines) else fitted((), self.size.width)
            if selected := self._selected_span(y, self._selection):
                line = restyled_between(line, *selected, "selected")
            theme = self.app.theme
            segments = [Segment(text, style_of(theme, style)) for text, style in merged(line)]
            self._strips[y] = Strip(segments, self.size.width)
        return self._strips[y]

    # Selecting text

    def render_line(self, y: int) -> Strip:
        # Frames come from `render_lines`. Textual calls this to find the character under the mouse.
        return self._strip_at(y).apply_offsets(0, y)

    def selection_updated(self, selection: Selection | None) -> None:
        self._selection, self._strips = selection, {}
        self.refresh()

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        spans = {y: span for y in range(len(self._lines)) if (span := self._selected_span(y, selection))}
        lines = [self._text_at(y)[start:end].rstrip() for y, (start, end) in spans.items()]
        return "\n".join(lines).strip("\n"), "\n"

    def _selected_span(self, y: int, selection: Selection | None) -> tuple[int, int] | None:
        """The selected characters of a line, leaving out the frame."""
        span = selection.get_span(y) if selection else None
        if span is None or not self.FRAMED <= y < len(self._lines) - self.FRAMED:
            return None
        last = len(self._text_at(y)) - self._inset
        start, end = max(span[0], self._inset), last if span[1] < 0 else min(span[1], last)
        return (start, end) if start < end else None

    def _text_at(self, y: int) -> str:
        return "".join(text for text, _ in self._lines[y])

    # The mouse and the focus

    def on_click(self, event: events.Click) -> None:
        event.stop()
        event.prevent_default()  # Textual would select all the text at a double click, which here means Enter.
        if self.text_selection is not None or not 0 <= event.y < len(self._lines):
            return
        if key := key_at(self._lines[event.y], event.x):
            self.press(key)
        else:
            self.act(partial(self.clicked, event.x - self._inset, event.y - self.FRAMED, event.chain > 1))

    def on_mouse_scroll_down(self) -> None:
        self.act(partial(self.do_move, 1))

    def on_mouse_scroll_up(self) -> None:
        self.act(partial(self.do_move, -1))

    def watch_has_focus(self, _has_focus: bool) -> None:
        # The frame shows the focus, so Textual need not restyle anything.
        self.shell.redraw()
