"""The explorer's matrix, with the parts that a question asks about left blank."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.metrics import Evidence
from confmat.structs import replace
from confmat.text import visible
from confmat_tui.explorer.matrix.grid import MatrixPanel
from confmat_tui.explorer.state import ViewState
from confmat_tui.lessons.attempts import Attempt
from confmat_tui.lessons.panels.base import Heights, StagePanel
from confmat_tui.toolkit.grid import Cell
from confmat_tui.toolkit.grid_layout import natural_width
from confmat_tui.toolkit.lines import Line
from confmat_tui.widgets.cells import PART_MARKS, Cells


class _LessonCells(Cells):
    hidden: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    """Those of TP, FN, FP and TN that the learner has met."""

    def cell(self, row: int, column: int) -> Cell:
        cell, positive = super().cell(row, column), self.evidence.positive
        if positive is not None and self.matrix.outcome(row, column, positive) in self.hidden:
            cell = cell._replace(number="?", style="alert")
        is_tagged = cell.tag[:2] in self.tags and "tags" not in self.hidden
        return cell if is_tagged else cell._replace(tag="", caption="")

    def total(self, row: int | None, column: int | None) -> str:
        return "?" if "totals" in self.hidden else super().total(row, column)


class LessonGrid(MatrixPanel, StagePanel):
    def __init__(self, state: ViewState, title: str, attempt: Attempt) -> None:
        self._caption, self._attempt = title, attempt
        self._lesson_cells: tuple[object, Cells] | None = None
        super().__init__(state)
        self.can_focus = False

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",) if self.can_focus else ()

    @property
    def heights(self) -> Heights:
        classes = min(len(self.results.matrix), 12)
        return Heights(5 + min(classes, 4), 5 + 3 * classes, 5 + 8 * classes)

    @property
    def least_width(self) -> int:
        """The width, frame included, that shows every count."""
        return natural_width(len(self.results.matrix), self.content().count_widths, tight=True)

    def content(self) -> Cells:
        cells, hidden = super().content(), self._attempt.hidden
        if self._lesson_cells is None or self._lesson_cells[0] != (cells, hidden):
            evidence = _without_labels(cells.evidence) if "labels" in hidden else cells.evidence
            shown = _LessonCells(
                evidence,
                all_rows=True,
                highlighted=cells.highlighted,
                original=cells.original,
                hidden=hidden,
                tags=self._attempt.step.tags,
            )
            self._lesson_cells = (cells, hidden), shown
        return self._lesson_cells[1]

    def heading(self) -> Line:
        return [(visible(self._caption), ""), (" · edited" if self.results.edit else "", "warning")]

    def hint(self) -> Line:
        metric, positive = self.highlighted, self.results.positive
        if metric is not None and metric.id == "f1":
            return [("faint cells are left out", "third")]
        if metric is not None and metric.numerator:
            above, below = PART_MARKS["numerator"], PART_MARKS["denominator"]
            return [(f"{above} divided by ({above} + {below})", "third")]
        shows_tags = self._attempt.step.tags and {"labels", "tags"}.isdisjoint(self._attempt.hidden)
        return [("positive: ", "muted"), (visible(positive), "accent strong")] if positive and shows_tags else ()


def _without_labels(evidence: Evidence) -> Evidence:
    matrix = evidence.matrix
    numbers = {label: f"class {number}" for number, label in enumerate(matrix.labels, 1)}
    pair = (numbers[matrix.pair[0]], numbers[matrix.pair[1]]) if matrix.pair else None
    return Evidence(replace(matrix, labels=tuple(numbers.values()), pair=pair))
