"""The first view: the matrix, its metrics, a note on what is under the cursor, and the findings."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from confmat.analysis.classes import confusions
from confmat.metrics import Metric
from confmat_tui.explorer.matrix.cause_cache import UnaskedSearch
from confmat_tui.explorer.matrix.commands import CellCommands
from confmat_tui.explorer.matrix.findings import FindingsPanel, FindingsStrip
from confmat_tui.explorer.matrix.grid import MatrixPanel
from confmat_tui.explorer.matrix.grouping import Grouping
from confmat_tui.explorer.matrix.metrics import MetricsPanel
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View
from confmat_tui.toolkit.grid_layout import natural_width
from confmat_tui.toolkit.keys import Key, KeyOwner
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.scrolling import clamp

ROOMY_WIDTH, ROOMY_HEIGHT = 110, 28
_LEAST_HEIGHT_ABOVE_THE_NOTE = 12
_GRID_MARGINS = 5
"""The lines of the grid's frame, headings and totals."""
_MOST_CLASSES_TO_SCAN_BY_EYE = 6
_LEFT_TO_HELP = ("errors", "catalogue", "filter", "export")


class MatrixView(View):
    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._grid, self._metrics = MatrixPanel(state), MetricsPanel(state)
        self._findings, self._strip = FindingsPanel(state), FindingsStrip(state)
        self._search = UnaskedSearch()
        self._beside = Vertical(self._metrics, self._findings)
        self._cell_commands, self._grouping = CellCommands(self._grid), Grouping(self, self._grid.classes_at_cursor)
        matrix = state.results.matrix
        if matrix.pair is None and len(worst := confusions(matrix)):
            self._grid.point_at(int(matrix.rows[worst[0]]), int(matrix.columns[worst[0]]))

    def compose(self) -> ComposeResult:
        yield Horizontal(self._grid, self._beside)
        yield self.note_panel
        yield self._strip

    def key_owners(self) -> list[KeyOwner]:
        if not self._grid.active:
            return super().key_owners()
        return [self._grid.editing, self._cell_commands, self._grid, self._grouping]

    def is_in_the_footer(self, key: Key) -> bool:
        """Only what a newcomer needs for this file. Help and the palette have the rest."""
        results = self.results
        if self.state.editing:
            return key.action not in (*_LEFT_TO_HELP, "advise", "learn", "rows", "worst", "find", "zoom", "normalise")
        has_rows = results.dataset.rows is not None and results.edit is None
        is_large = len(results.labels) > _MOST_CLASSES_TO_SCAN_BY_EYE
        wanted = {
            "flip": results.positive is not None,
            "rows": has_rows,
            "edit": not has_rows or self.app.size.width >= ROOMY_WIDTH,
            "normalise": self._has_many_classes and (not is_large or self.app.size.width >= ROOMY_WIDTH),
            "next_panel": self._metrics.active or self.app.size.width >= ROOMY_WIDTH,
            **dict.fromkeys(("worst", "find", "zoom"), is_large),
        }
        return wanted.get(key.action, key.action not in _LEFT_TO_HELP)

    def enter(self, target: object = None) -> None:
        """The target is a metric, or a row and a column of the matrix."""
        if isinstance(target, Metric):
            self._metrics.current = target
        elif isinstance(target, tuple):
            self._grid.go_to(*target)
        self.screen.set_focus(self._metrics if isinstance(target, Metric) else self._grid)

    def target_in(self, view: str) -> object:
        """The Why view offers to explain the cell at the cursor, if that is one of errors."""
        matrix, (row, column) = self.results.matrix, self._grid.place
        if view != "why" or row is None or column is None or row == column:
            return None
        return matrix.labels[row], matrix.column_label(column)

    def back(self) -> bool:
        if self._grid.active:
            return self._grid.pool_answers()
        self.enter()
        return True

    def arrange_for(self, width: int, height: int) -> None:
        self._search.request(self.jobs, self.results)
        self._grid.highlighted = self._metric_to_highlight()
        on_metrics, beside = self._metrics.active, self._width_beside_the_grid(width)
        roomy = width >= ROOMY_WIDTH and height >= ROOMY_HEIGHT
        note, strip = (10 if on_metrics else 7, 0) if roomy else self._tight_heights(width, height)
        column = height - strip - (note if height >= 10 else 0)
        resize(self._beside, beside, shown=width >= 60 or on_metrics)
        resize(self._metrics, height=self._metrics_height(beside, column) if roomy else column)
        resize(self._findings, shown=roomy)
        resize(self.note_panel, height=note, shown=height >= 10)
        resize(self._strip, height=strip, shown=strip > 0)
        self.note_panel.aside = self._strip.key_for_the_rest(width, strip) if not roomy and not on_metrics else ()

    @property
    def _has_many_classes(self) -> bool:
        return len(self.results.matrix) > 3

    def _metric_to_highlight(self) -> Metric | None:
        metric = self._metrics.current if self._metrics.active else None
        # A metric over all labels is not made of this one label's cells.
        if metric is not None and self.results.is_multi_label and not metric.needs_positive:
            return None
        return metric

    def _width_beside_the_grid(self, width: int) -> int:
        """The width of the metrics. They take a steady share, or less where the grid needs the room."""
        share = min(width * 11 // 20, 44) if width < ROOMY_WIDTH else min(width * 9 // 20, 72)
        cells = self._grid.content()
        spare = width - 2 - natural_width(len(cells.columns), cells.count_widths)
        needed, is_pair = self._metrics.least_width, self.results.matrix.pair is not None
        if not is_pair and width < ROOMY_WIDTH and spare < needed:
            spare = min(width - 2 - natural_width(len(cells.columns), cells.count_widths, tight=True), needed + 4)
        least = 42 if width >= ROOMY_WIDTH else min(38, width // 2) if is_pair else 22
        return min(max(min(spare, share), least, needed), max(share, 38))

    def _metrics_height(self, width: int, column: int) -> int:
        """The findings below get their room first, and a few lines for those that arrive later."""
        findings = 10 if self.state.editing else self._findings.height_for_the_counts(width) + 3
        return self._metrics.height_within(width, column - min(max(findings, 6), column * 3 // 5))

    def _tight_heights(self, width: int, height: int) -> tuple[int, int]:
        """The heights of the note and of the strip of findings, where there is no room for a panel of findings."""
        room = height - _LEAST_HEIGHT_ABOVE_THE_NOTE
        if height < 12:
            strip = 0
        elif self.state.editing:
            strip = clamp(room - 4, 1, 3)  # One height, so that the grid does not jump as findings come and go.
        else:
            strip = self._strip.height_within(width, 2 if self._has_many_classes else 3, max(2, room - 4))
        wanted = 7 if height > 26 else 5
        # A matrix that nearly fits is worth a shorter note.
        if height - strip - len(self._grid.content().rows) - _GRID_MARGINS == wanted - 1:
            wanted -= 1
        note = max(4 if height >= 14 else 3, min(room - strip, wanted))
        if self._metrics.active:  # A metric's note is long, and takes the strip's room too.
            return max(note + strip, min(9, room)), 0
        return note, strip
