"""A matrix that is only looked at."""

from __future__ import annotations

from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence
from confmat_tui.toolkit.grid import GridPanel
from confmat_tui.toolkit.grid_layout import natural_width
from confmat_tui.toolkit.lines import Line, first_that_fits
from confmat_tui.widgets.cells import Cells


class MatrixPreview(GridPanel, can_focus=False):
    def __init__(self, title: Line = ()) -> None:
        super().__init__()
        self.title = title
        self.status = ""
        """Shown while there is no matrix."""
        self._cells: Cells | None = None

    def show(
        self, matrix: ConfusionMatrix | None, positive: str | None = None, error_rate_scale: float | None = None
    ) -> None:
        if matrix is None:
            self._cells = None
            return
        positive = positive if positive in matrix.indexes else None
        if self._cells is None or self._cells.matrix is not matrix or self._cells.evidence.positive != positive:
            self._cells = Cells(Evidence(matrix, positive), error_rate_scale=error_rate_scale)

    @property
    def width_needed(self) -> int:
        """The width, frame included, that shows every column under its whole name."""
        return natural_width(len(self._cells.columns), self._cells.count_widths) + 2 if self._cells else 0

    def content(self) -> Cells | None:
        return self._cells

    def heading(self) -> Line:
        return first_that_fits(self.frame_room, self.title, self.title[:1])

    def empty_message(self) -> str:
        return self.status

    def clicked(self, x: int, y: int, twice: bool) -> None:
        """It has no cursor to move."""
