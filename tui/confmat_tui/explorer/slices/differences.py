"""The panels under the slices: how far each metric differs between them, and each class in each of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from confmat.analysis.results import Results
from confmat.explain.notes import Note
from confmat.explain.slices import spread_sentence
from confmat.fitting import width_of
from confmat.records.slices import Extreme, Spread
from confmat.text import quoted, visible
from confmat_tui.explorer.messages import DrillDown
from confmat_tui.explorer.slices.listing import Listing
from confmat_tui.explorer.slices.table import compact_interval
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.table import Column, Row, TablePanel
from confmat_tui.widgets.notes import plain_note
from confmat_tui.widgets.trends import BEYOND_CHANCE, TrendsPanel
from confmat_tui.widgets.values import short_value


class SpreadPanel(TablePanel, Explained):
    def __init__(self) -> None:
        super().__init__()
        self.listing: Listing | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",)

    @property
    def _spreads(self) -> Sequence[Spread]:
        return self.listing.spreads if self.listing else ()

    def heading(self) -> Line:
        return [("Largest differences", ""), (" · the lowest slice against the highest", "muted")]

    def row_count(self) -> int:
        return len(self._spreads)

    def columns(self) -> Sequence[Column]:
        def names(title: str, ends: Sequence[Extreme]) -> Column:
            longest = min(max(width_of(visible(end.name[:80])) for end in ends), 32)
            return Column(title, 8, "left", drop_order=1, stretch=max(0, min(longest, share) - 8))

        spreads = self._spreads
        metric = max(6, *(len(each.metric.short_name) for each in spreads))
        interval = max(9, *(len(compact_interval(each.difference_interval)) for each in spreads))
        share = (self.size.width - metric - interval - 41) // 2
        return [
            Column("metric", metric, "left"),
            names("lowest", [each.lowest for each in spreads]),
            names("highest", [each.highest for each in spreads]),
            Column("difference", 10),
            Column("95%", interval),
            Column("ratio", 5),
            Column("95%", 9),
        ]

    def cells(self, row: int) -> Row:
        spread = self._spreads[row]
        mark, style = (BEYOND_CHANCE, "warning strong") if spread.beyond_chance else (" ", "")
        return [
            spread.metric.short_name,
            visible(spread.lowest.name),
            visible(spread.highest.name),
            [(short_value(spread.difference) + mark, style)],
            [(compact_interval(spread.difference_interval), "muted")],
            [("" if spread.ratio is None else short_value(spread.ratio, 5), style)],
            [(compact_interval(spread.ratio_interval), "muted")],
        ]

    def note(self) -> Note | None:
        if not self._spreads:
            return None
        spread = self._spreads[min(self.cursor, len(self._spreads) - 1)]
        allowance = "The intervals allow for the number of slices, since the ends of many differ even by chance."
        return plain_note(spread.metric.name, spread_sentence(spread), allowance)


class ClassesPanel(TrendsPanel, Stateful, Explained):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.listing: Listing | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("classes by slice", "moving")

    def do_open(self) -> None:
        """Open the matrix of the slices where the class drops."""
        trend = self.current
        if self.listing is None or self.table is None or trend is None or trend.drop is None:
            return
        names = set(self.table.names[trend.drop.start : trend.drop.stop])
        conditions = [row.condition for row in self.listing.table.rows if row.name in names]
        condition = conditions[0] if len(conditions) == 1 else " OR ".join(f"({each})" for each in conditions)
        self.recount(
            partial(self.results.narrowed, condition),
            f"Opening {quoted(trend.label)}",
            lambda results: self.send(DrillDown(results, _cell_of(results, trend.label))),
        )


def _cell_of(results: Results, label: str) -> tuple[int, int] | None:
    """The class's commonest error."""
    matrix = results.matrix
    row = matrix.indexes.get(label)
    errors = np.flatnonzero((matrix.rows == row) & (matrix.columns != row))
    if row is None or not len(errors):
        return None
    return row, int(matrix.columns[errors[matrix.counts[errors].argmax()]])
