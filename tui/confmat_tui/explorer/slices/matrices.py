"""The slices' own matrices, side by side."""

from __future__ import annotations

from textual.containers import Horizontal

from confmat.text import counted, visible
from confmat_tui.explorer.slices.table import SlicesPanel
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.scrolling import clamp, scrolled
from confmat_tui.widgets.preview import MatrixPreview

_MOST_MATRICES, _LEAST_WIDTH = 6, 26
_AROUND_THE_CELLS = 5
"""The lines of a grid's frame, headings and totals."""


class SliceMatrices(Horizontal):
    """As many as fit, in the table's order. The one at the table's cursor is always among them.

    Their colours share one scale, so that the same colour means the same rate in each.
    """

    def __init__(self) -> None:
        self._previews = [MatrixPreview() for _ in range(_MOST_MATRICES)]
        super().__init__(*self._previews)
        self._first = 0

    def follow(self, table: SlicesPanel, width: int, height: int) -> bool:
        """Show the matrices around the table's cursor. Returns False if not even one fits whole in this room."""
        listing, order = table.listing, table.order
        if listing is None or not order or table.results.is_multi_label:
            return False
        cursor, positive = min(table.cursor, len(order) - 1), table.results.positive
        if height < _AROUND_THE_CELLS + len(listing.matrices[order[cursor]]):
            return False
        self._previews[0].show(table.results.matrix)  # No slice has larger counts, or more classes.
        needed = max(_LEAST_WIDTH, self._previews[0].width_needed)
        count = clamp(width // needed, 0, min(len(order), _MOST_MATRICES))
        self._first = scrolled(self._first, count, len(order), cursor)
        for row, preview in enumerate(self._previews, self._first):
            resize(preview, shown=row < self._first + count)
            if preview.display:
                entry, style = listing.table.rows[order[row]], "accent strong" if row == cursor else ""
                preview.title = [(visible(entry.name), style), (f" · {counted(entry.n, 'case')}", "muted")]
                preview.show(listing.matrices[order[row]], positive, listing.largest_error_rate)
        return count > 0
