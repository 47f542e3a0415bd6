"""The sixth view: the causes of errors, and under them the matrix and the story of the one at the cursor."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal

from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View
from confmat_tui.explorer.why.causes import CausesPanel, place_of
from confmat_tui.toolkit.keys import Key
from confmat_tui.toolkit.page import resize
from confmat_tui.widgets.preview import MatrixPreview

_LEAST_NOTE_HEIGHT, _LEAST_NOTE_WIDTH = 6, 38
_LEAST_MATRIX_HEIGHT = 11


class WhyView(View):
    TAB_MOVES_THE_FOCUS = False

    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._list, self._matrix = CausesPanel(state), MatrixPreview([("Where it holds", ""), (" · counts", "muted")])
        self._below = Horizontal(self._matrix, self.note_panel)

    def compose(self) -> ComposeResult:
        yield self._list
        yield self._below

    def enter(self, target: object = None) -> None:
        """The target is the true and the predicted class of a cell, which the narrower questions are then about."""
        if isinstance(target, tuple):
            self._list.cell = target
        self._list.searching.retry()
        self.screen.set_focus(self._list)

    def is_in_the_footer(self, key: Key) -> bool:
        return super().is_in_the_footer(key) and (key.action != "open" or self._list.current() is not None)

    def arrange_for(self, width: int, height: int) -> None:
        cause = self._list.current()
        self._matrix.show(cause.matrix if cause else None, self.results.positive)
        if cause is not None:
            self._matrix.go_to(*(place_of(cause, cause.matrix) or (0, 0)))
        below = max(_LEAST_NOTE_HEIGHT, height - max(self._list.height_wanted(width), height // 3))
        resize(self._below, height=below, shown=cause is not None and height >= 14)
        needed = self._matrix.width_needed
        fits = below >= _LEAST_MATRIX_HEIGHT and needed <= width - _LEAST_NOTE_WIDTH
        resize(self._matrix, max(needed, width * 2 // 5), shown=fits)
