"""The first view: the matrix, its metrics, a note on what is under the cursor, and the findings."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Horizontal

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
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.page import resize

ROOMY_WIDTH, ROOMY_HEIGHT = 110, 28
NARROWEST_METRICS = 23
_LEAST_HEIGHT_ABOVE_THE_NOTE = 12


class MatrixView(View):
    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._grid, self._metrics = MatrixPanel(state), MetricsPanel(state)
        self._findings, self._strip = FindingsPanel(state), FindingsStrip(state)
        self._search = UnaskedSearch()
        self._below = Horizontal(self.note_panel, self._findings)
        self._cell_commands, self._grouping = CellCommands(self._grid), Grouping(self, self._grid.classes_at_cursor)

    def compose(self) -> ComposeResult:
        yield Horizontal(self._grid, self._metrics)
        yield self._below
        yield self._strip

    def key_owners(self) -> list[KeyOwner]:
        if not self._grid.active:
            return super().key_owners()
        return [self._grid.editing, self._cell_commands, self._grid, self._grouping]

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
            return False
        self.enter()
        return True

    def arrange_for(self, width: int, height: int) -> None:
        self._search.request(self.jobs, self.results)
        self._grid.highlighted = self._metric_to_highlight()
        on_metrics = self._metrics.active
        resize(self._metrics, self._metrics_width(width), shown=width >= 60 or on_metrics)
        roomy = width >= ROOMY_WIDTH and height >= ROOMY_HEIGHT
        note, strip = (min(13, max(9, height // 4)), 0) if roomy else self._tight_heights(width, height)
        resize(self._below, height=note, shown=height >= 10)
        resize(self._findings, width * 2 // 5, shown=roomy and (width >= 170 or not on_metrics))
        resize(self._strip, height=strip, shown=strip > 0)

    @property
    def _has_many_classes(self) -> bool:
        return len(self.results.matrix) > 3

    def _metric_to_highlight(self) -> Metric | None:
        metric = self._metrics.current if self._metrics.active else None
        # A metric over all labels is not made of this one label's cells.
        if metric is not None and self.results.is_multi_label and not metric.needs_positive:
            return None
        return metric

    def _metrics_width(self, width: int) -> int:
        many, spare = self._has_many_classes, self._width_beside_the_grid(width)
        least = 34 if many else 38
        if width >= 100:
            least = 44 if width < 150 else 66
        if many and self.state.before is None and NARROWEST_METRICS <= spare < least:
            return spare
        return max(least, min(spare, width * (9 if many else 11) // 20, 84))

    def _width_beside_the_grid(self, width: int) -> int:
        """What the matrix leaves when none of its labels is cut or, in a narrow terminal, none of its columns."""
        cells = self._grid.content()
        spare = width - 2 - natural_width(len(cells.columns), cells.count_widths)
        if self._has_many_classes and spare < NARROWEST_METRICS and width < ROOMY_WIDTH:
            spare = width - 2 - natural_width(len(cells.columns), cells.count_widths, tight=True)
            return min(spare, NARROWEST_METRICS + 10)
        return spare

    def _tight_heights(self, width: int, height: int) -> tuple[int, int]:
        """The heights of the note and of the strip of findings, where there is no room for a panel of findings."""
        many, room = self._has_many_classes, height - _LEAST_HEIGHT_ABOVE_THE_NOTE
        if height < 16:
            strip = 0
        elif self.state.editing:
            strip = 2  # One height, so that the grid does not jump as findings come and go.
        else:
            strip = min(sum(map(len, self._strip.blocks(width - 2))), 2 if many else 3)
        wanted = 8 if height > 26 else 6
        if many and len(self._grid.content().rows) + 11 + strip > height:
            wanted -= 1
        note = max(3, min(room - strip, wanted))
        if self._metrics.active:  # A metric's note is long, and takes the strip's room too.
            return max(note + strip, min(9, room)), 0
        return note, strip
