"""The base of every panel: it draws whole lines, and repaints only those that changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, cast

from rich.segment import Segment
from textual import events
from textual.dom import DOMNode
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from confmat_tui.toolkit.colours import style_of
from confmat_tui.toolkit.lines import Line, fitted, framed, sentence, wrapped

if TYPE_CHECKING:
    from confmat.explain.notes import Note
    from confmat_tui.app import ConfmatApp


class KeyNode(DOMNode):
    """A panel or a screen."""

    @property
    def confmat(self) -> ConfmatApp:
        return cast("ConfmatApp", self.app)

    @property
    def scopes(self) -> Sequence[str]:
        """The parts of the table of keys that apply while the focus is here."""
        return ()


class Panel(Widget, KeyNode):
    ALLOW_SELECT = False
    FRAMED: ClassVar[bool] = True
    PADDING: ClassVar[int] = 1

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_for: tuple[Size, str] | None = None

    @property
    def active(self) -> bool:
        return self.screen.focused is self

    def draw(self, width: int, height: int) -> Sequence[Line]:
        """The lines inside the frame. They may be fewer or shorter than the room."""
        raise NotImplementedError

    def heading(self) -> Line:
        return ()

    def hint(self) -> Line:
        """Shown in the bottom of the frame."""
        return ()

    def note(self) -> Note | None:
        """What to say about the thing under the cursor."""
        return None

    def clicked(self, x: int, y: int, twice: bool) -> None:
        """At a place inside the frame."""

    def do_move(self, step: int) -> None:
        """Up or down, by key or by the mouse wheel."""

    def redraw(self) -> None:
        if not self.size.area or self._drawn_for != (self.size, self.confmat.theme):
            self._drawn_for = None
            return  # Textual is about to ask for all of it.
        lines = self._drawn()
        for y, (old, new) in enumerate(zip(self._lines, lines, strict=True)):
            if old != new:
                self._strips.pop(y, None)
                self.refresh(Region(0, y, self.size.width, 1))
        self._lines = lines

    def render_lines(self, crop: Region) -> list[Strip]:
        theme = self.confmat.theme
        if self._drawn_for != (self.size, theme):
            self._drawn_for, self._strips = (self.size, theme), {}
            self._lines = self._drawn()
        for y in crop.line_range:
            if y not in self._strips:
                line = self._lines[y] if y < len(self._lines) else fitted((), self.size.width)
                segments = [Segment(text, style_of(theme, style)) for text, style in line if text]
                self._strips[y] = Strip(Segment.simplify(segments), self.size.width)
        return [self._strips[y].crop(crop.x, crop.right) for y in crop.line_range]

    def on_click(self, event: events.Click) -> None:
        inset = self.FRAMED + self.PADDING
        self.app.call_later(
            self.confmat.attempt, lambda: self.clicked(event.x - inset, event.y - self.FRAMED, event.chain > 1)
        )

    def on_mouse_scroll_down(self) -> None:
        self.do_move(1)
        self.confmat.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.do_move(-1)
        self.confmat.redraw()

    def watch_has_focus(self, _has_focus: bool) -> None:
        """The frame shows the focus, so Textual need not restyle anything."""
        self.confmat.redraw()

    def _drawn(self) -> list[Line]:
        width, height = self.size
        inner = width - 2 * (self.FRAMED + self.PADDING), height - 2 * self.FRAMED
        if self.FRAMED and height == 1 and self.can_focus:
            folded = [(" Tab ", "accent strong"), *self.heading()]
            return [fitted(folded, width)]
        if min(inner) < 1:
            return [fitted((), width)] * height
        body = self.draw(*inner)
        if not self.FRAMED:
            margin = [(" " * self.PADDING, "")]
            return [fitted([*margin, *line], width) for line in (*body[:height], *[()] * (height - len(body)))]
        title = [(text, style or ("accent strong" if self.active else "strong")) for text, style in self.heading()]
        return framed(body, width, height, title, self.hint(), "accent" if self.active else "border", self.PADDING)


def centred_message(text: str, width: int, height: int) -> list[Line]:
    """For a panel with nothing to show, which says what would give it something."""
    lines = [line for part in text.split("\n") for line in wrapped(sentence(part, "muted"), min(width, 66))]
    return [*[()] * max(0, (height - len(lines)) // 2), *(fitted(line, width, "center") for line in lines)]
