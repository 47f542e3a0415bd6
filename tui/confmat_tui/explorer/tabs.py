"""The explorer's second line: a tab for each view, and the positive class."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.fitting import cut, width_of
from confmat.text import visible
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.views import VIEWS, ViewEntry
from confmat_tui.toolkit.bars import Bar
from confmat_tui.toolkit.lines import Line, Span, clickable, line_width, spread

_SHORTEST_LABEL = 11


class TabBar(Bar, Stateful):
    ALLOW_SELECT = False

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.current = VIEWS[0].name

    def draw(self, width: int, height: int) -> Sequence[Line]:
        """Short of room, the tabs close up, and then only the current one keeps its name."""
        wanted = line_width(self._positive_class(0))
        for gap, named in ((" ", True), ("", True), ("", False)):
            tabs = [span for number, entry in enumerate(VIEWS, 1) for span in self._tab(number, entry, gap, named)]
            if line_width(tabs) + wanted + (not gap) <= width:
                break
        return [spread(tabs, self._positive_class(width - line_width(tabs)), width)]

    def _tab(self, number: int, entry: ViewEntry, gap: str, named: bool) -> list[Span]:
        if entry.name == self.current:
            number_style = style = "accent cursor"
            caption = f"{entry.caption} "
        else:
            number_style, style = "faint", "" if entry.is_supported(self.results) else "faint"
            caption = entry.caption + gap if named else ""
        return clickable([(f" {number} ", number_style), (caption, style)], str(number))

    def _positive_class(self, room: int) -> Line:
        positive = self.results.positive
        label, style = ("press p", "muted") if positive is None else (visible(positive), "accent strong")
        label = cut(label, max(_SHORTEST_LABEL, room - 12))
        words = "Positive class: " if width_of(label) + 18 <= room else "Positive: "
        return clickable([(words, "muted"), (label, style), (" ", "")], "p")
