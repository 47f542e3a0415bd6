"""The sixth view: the causes of errors, and under them the matrix and the story of the one at the cursor."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal

from confmat.explain.causes import Cause
from confmat.metrics import Evidence
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View
from confmat_tui.explorer.why.causes import CausesPanel, place_of
from confmat_tui.toolkit.grid import GridPanel
from confmat_tui.toolkit.grid_layout import natural_width
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.page import resize
from confmat_tui.widgets.cells import Cells

_LEAST_NOTE_HEIGHT, _LEAST_NOTE_WIDTH = 6, 38
_LEAST_MATRIX_HEIGHT = 11


class CauseMatrix(GridPanel, can_focus=False):
    """The counts of the rows that meet a cause's conditions. It is only looked at; Enter opens the real one."""

    def __init__(self) -> None:
        super().__init__()
        self._cause: Cause | None = None
        self._cells: Cells | None = None

    def show(self, cause: Cause | None, positive: str | None) -> None:
        if cause is self._cause:
            return
        self._cause, self._cells = cause, None
        if cause is not None:
            self._cells = Cells(Evidence(cause.matrix, positive if positive in cause.matrix.indexes else None))
            self.go_to(*(place_of(cause, cause.matrix) or (0, 0)))

    def content(self) -> Cells | None:
        return self._cells

    def heading(self) -> Line:
        return [("Where it holds", ""), (" · counts", "muted")]

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if twice:
            self.press("enter")


class WhyView(View):
    TAB_MOVES_THE_FOCUS = False

    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._list, self._matrix = CausesPanel(state), CauseMatrix()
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

    def arrange_for(self, width: int, height: int) -> None:
        cause = self._list.current()
        self._matrix.show(cause, self.results.positive)
        below = max(_LEAST_NOTE_HEIGHT, height - max(self._list.height_wanted(width), height // 3))
        resize(self._below, height=below, shown=cause is not None and height >= 14)
        cells = self._matrix.content()
        needed = natural_width(len(cells.columns), cells.count_widths) + 2 if cells else width
        fits = below >= _LEAST_MATRIX_HEIGHT and needed <= width - _LEAST_NOTE_WIDTH
        resize(self._matrix, max(needed, width * 2 // 5), shown=fits)
