"""The fourth view: the same metrics for each value of a column."""

from __future__ import annotations

from textual.app import ComposeResult

from confmat_tui.explorer.slices.table import SlicesPanel
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View
from confmat_tui.toolkit.page import resize


class SlicesView(View):
    TAB_MOVES_THE_FOCUS = False

    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._table = SlicesPanel(state)

    def compose(self) -> ComposeResult:
        yield self._table
        yield self.note_panel

    def enter(self, target: object = None) -> None:
        self._table.listing.retry()
        self.screen.set_focus(self._table)

    def arrange_for(self, width: int, height: int) -> None:
        resize(self.note_panel, height=6 if width < 120 else 5, shown=height >= 14 and self._table.row_count() > 0)
