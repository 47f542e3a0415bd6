"""The first view: the matrix, its metrics, a note on what is under the cursor, and the findings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal

from confmat_tui.explorer.matrix.commands import CellCommands
from confmat_tui.explorer.matrix.grid import MatrixPanel
from confmat_tui.explorer.matrix.grouping import Grouping
from confmat_tui.explorer.matrix.metrics import MetricsPanel
from confmat_tui.explorer.view import View
from confmat_tui.keys import KeyOwner
from confmat_tui.toolkit.grid_layout import natural_width
from confmat_tui.toolkit.page import resize
from confmat_tui.widgets.notes import FindingsPanel, FindingsStrip

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen

ROOMY_WIDTH, ROOMY_HEIGHT = 110, 28
NARROWEST_METRICS = 23


class MatrixView(View):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__(explorer)
        self.grid = MatrixPanel(self.session)
        self.metrics = MetricsPanel(self.session)
        self._findings, self._strip = FindingsPanel(self.session), FindingsStrip(self.session)
        self._below = Horizontal(self.note_panel, self._findings)
        self._commands = CellCommands(explorer, self.grid), Grouping(explorer, self._classes_at_cursor)

    def compose(self) -> ComposeResult:
        yield Horizontal(self.grid, self.metrics)
        yield self._below
        yield self._strip

    def key_owners(self) -> list[KeyOwner]:
        if self.panel is not self.grid:
            return super().key_owners()
        return [self.grid.editing, self._commands[0], self.grid, self._commands[1]]

    def enter(self) -> None:
        self.explorer.set_focus(self.grid)

    def back(self) -> bool:
        if self.panel is self.grid:
            return False
        self.enter()
        return True

    def arrange_for(self, width: int, height: int) -> None:
        session, on_metrics = self.session, self.panel is self.metrics
        current, sets = self.metrics.current, session.results.is_multi_label
        # A metric over all labels is not made of this one label's cells.
        session.lit = current if on_metrics and current and (current.needs_positive or not sets) else None
        session.editing &= not on_metrics
        many = len(session.results.matrix) > 3
        cells = self.grid.cells()
        spare = width - 2 - natural_width(cells.columns, *cells.count_widths)
        if many and spare < NARROWEST_METRICS and width < ROOMY_WIDTH:
            spare = width - 2 - natural_width(cells.columns, *cells.count_widths, tight=True)
            spare = min(spare, NARROWEST_METRICS + 10)
        resize(
            self.metrics,
            _metrics_width(width, many, spare, session.before is not None),
            shown=width >= 60 or on_metrics,
        )
        roomy = width >= ROOMY_WIDTH and height >= ROOMY_HEIGHT
        findings = min(3, sum(map(len, self._strip.blocks(width - 2))))
        if roomy:
            note, findings = min(13, max(9, height // 4)), 0
        else:
            # While editing, the strip keeps one height, so that the grid does not jump as findings come and go.
            findings = 0 if height < 16 else 2 if session.editing else min(findings, 3 - many)
            crowded = len(cells.rows) + 11 + findings > height
            note = max(3, min(height - 12 - findings, 6 + (height > 26) * 2 - (many and crowded)))
            note, findings = (max(note + findings, min(9, height - 12)), 0) if on_metrics else (note, findings)
        resize(self._below, height=note, shown=height >= 10)
        resize(self._findings, width * 2 // 5, shown=roomy and (width >= 170 or not on_metrics))
        resize(self._strip, height=findings, shown=findings > 0)

    def _classes_at_cursor(self) -> list[str]:
        matrix = self.session.results.matrix
        return list(dict.fromkeys(matrix.labels[at] for at in self.grid.place if at is not None and at < len(matrix)))


def _metrics_width(width: int, many_classes: bool, spare: int, comparing: bool) -> int:
    """`spare` is what the matrix leaves when none of it is cut."""
    least = 34 if width < 100 else 44 if width < 150 else 66
    if many_classes and not comparing and NARROWEST_METRICS <= spare < least:
        return spare
    return max(
        least + (4 if width < 100 and not many_classes else 0),
        min(spare, width * (9 if many_classes else 11) // 20, 84),
    )
