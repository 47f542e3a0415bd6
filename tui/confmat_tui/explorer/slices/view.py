"""The fourth view: the same metrics for each value of a column."""

from __future__ import annotations

from functools import partial

from textual.app import ComposeResult

from confmat_tui.explorer.slices.commands import SliceCommands
from confmat_tui.explorer.slices.differences import ClassesPanel, SpreadPanel
from confmat_tui.explorer.slices.listing import Listing, list_slices
from confmat_tui.explorer.slices.matrices import SliceMatrices
from confmat_tui.explorer.slices.table import SlicesPanel
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View
from confmat_tui.toolkit.jobs import BackgroundValue
from confmat_tui.toolkit.keys import Key, KeyOwner
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.table import TablePanel

_FRAME = 3
"""A table's two borders and its header."""
_LEAST_TABLE, _LEAST_NOTE, _USUAL_NOTE, _MOST_NOTE = 9, 4, 6, 8
_FEWEST_ROWS, _FEW_ROWS, _SUMMARY = 2, 4, 2
_NEED_SLICES = ("column", "lead", "cross", "open", "sort", "next_panel")


class SlicesView(View):
    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._counted: BackgroundValue[Listing] = BackgroundValue("Slicing")
        self._commands = SliceCommands(self, self._listing)
        self._table, self._spread, self._by_class = SlicesPanel(state), SpreadPanel(), ClassesPanel(state)
        self._matrices = SliceMatrices()

    def compose(self) -> ComposeResult:
        yield from (self._table, self._matrices, self._spread, self._by_class, self.note_panel)

    def key_owners(self) -> list[KeyOwner]:
        return [self._commands, *super().key_owners()]

    def is_in_the_footer(self, key: Key) -> bool:
        """Until there are slices, choosing a column is all that can be done here."""
        if self._table.listing is None:
            return super().is_in_the_footer(key) and key.action not in _NEED_SLICES
        return super().is_in_the_footer(key) and key.action != "choose"

    def enter(self, target: object = None) -> None:
        self._counted.retry()
        self.screen.set_focus(self._table)
        self._commands.start()

    def _listing(self) -> Listing | None:
        """The last listing stays on show while the next is counted."""
        asked = self.results, self.state.request.by, self.state.added
        self._counted.get(self.jobs, asked, partial(list_slices, *asked))
        return self._counted.latest

    def arrange_for(self, width: int, height: int) -> None:
        listing = self._spread.listing = self._by_class.listing = self._listing()
        self._table.show(listing)
        self._table.status = str(self._counted.error or "…")
        self._by_class.show(listing.classes if listing else None)
        has_note = height >= 14 and listing is not None
        room = height - (_LEAST_NOTE if has_note else 0)
        needed = self._table.row_count() + _FRAME + _SUMMARY
        heights = self._lower_heights(listing, room, needed) if listing else {}
        for panel in (self._spread, self._by_class):
            resize(panel, height=heights.get(panel, 0), shown=panel in heights)
            if panel not in heights and self.focused_panel is panel:
                self.screen.set_focus(self._table)
        # The lines that the tables leave are for the note, and then for the matrices.
        spare = max(room - needed - sum(heights.values()), 0) + _LEAST_NOTE
        has_matrices = self._matrices.follow(self._table, width, spare - _USUAL_NOTE)
        resize(self._matrices, height=max(1, spare - _USUAL_NOTE), shown=has_matrices)
        resize(self.note_panel, height=_USUAL_NOTE if has_matrices else min(spare, _MOST_NOTE), shown=has_note)

    def _lower_heights(self, listing: Listing, room: int, needed: int) -> dict[TablePanel, int]:
        """The panels under the slices that fit. Each shows a few rows, and more as the slices leave room for them."""
        panels: list[TablePanel] = [self._spread] if listing.spreads else []
        classes = listing.classes
        if classes is not None and len(classes.classes) > 2:
            panels.insert(0 if self.results.positive is None else len(panels), self._by_class)
        elif classes is not None and classes.ordered:
            panels.append(self._by_class)
        # The slices show whole if that leaves a little for one panel. Otherwise they keep half of the room.
        left = room - (needed if room - needed >= _FRAME + _FEWEST_ROWS else min(needed, max(room // 2, _LEAST_TABLE)))
        heights: dict[TablePanel, int] = {}
        for panel in panels:
            if left >= _FRAME + min(panel.row_count(), _FEWEST_ROWS):
                heights[panel] = min(left, _FRAME + min(panel.row_count(), _FEW_ROWS))
                left -= heights[panel]
        left = max(left - 1, 0)  # For the note.
        for panel in sorted(heights, key=lambda each: each is self._by_class):
            more = min(left, _FRAME + panel.row_count() - heights[panel])
            heights[panel] += more
            left -= more
        return heights
