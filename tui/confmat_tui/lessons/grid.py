"""The explorer's matrix, with the parts that a question asks about left blank."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from confmat.metrics import Evidence
from confmat.text import visible
from confmat_tui.explorer.matrix.grid import MatrixPanel
from confmat_tui.explorer.state import ViewState
from confmat_tui.lessons.progress import Attempt
from confmat_tui.toolkit.grid import Cell
from confmat_tui.toolkit.lines import Line
from confmat_tui.widgets.cells import PART_MARKS, Cells


@dataclass(frozen=True, eq=False)
class VeiledCells(Cells):
    hidden: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()

    def cell(self, row: int, column: int) -> Cell:
        shown, positive = super().cell(row, column), self.evidence.positive
        if positive is not None and self.matrix.outcome(row, column, positive) in self.hidden:
            shown = shown._replace(number="?", style="alert")
        known = shown.tag[:2] in self.tags and "tags" not in self.hidden
        return shown if known else shown._replace(tag="", caption="")

    def total(self, row: int | None, column: int | None) -> str:
        return "?" if "totals" in self.hidden else super().total(row, column)


class LessonGrid(MatrixPanel):
    def __init__(self, state: ViewState, title: str, attempt: Attempt) -> None:
        self._caption, self._attempt = title, attempt
        self._veiled: tuple[object, Cells] | None = None
        super().__init__(state)
        self.can_focus = False

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",) if self.can_focus else ()

    def content(self) -> Cells:
        cells, hidden = super().content(), self._attempt.hidden
        if self._veiled is None or self._veiled[0] != (cells, hidden):
            self._veiled = (cells, hidden), self._veil(cells, hidden)
        return self._veiled[1]

    def _veil(self, cells: Cells, hidden: tuple[str, ...]) -> Cells:
        evidence = cells.evidence
        if "labels" in hidden:
            matrix = evidence.matrix
            masks = {label: f"class {at + 1}" for at, label in enumerate(matrix.labels)}
            pair = (masks[matrix.pair[0]], masks[matrix.pair[1]]) if matrix.pair else None
            evidence = Evidence(replace(matrix, labels=tuple(masks.values()), pair=pair))
        return VeiledCells(
            evidence,
            all_rows=True,
            highlighted=cells.highlighted,
            original=cells.original,
            hidden=hidden,
            tags=self._attempt.step.tags,
        )

    def heading(self) -> Line:
        return [(visible(self._caption), ""), (" · edited" if self.results.edit else "", "warning")]

    def hint(self) -> Line:
        lit, positive = self.highlighted, self.results.positive
        if lit is not None and lit.numerator:
            above, below = PART_MARKS["numerator"], PART_MARKS["denominator"]
            return [(f"{above} divided by {above} + {below}" if lit.id != "f1" else "dark cells are left out", "third")]
        if positive is None or not {"labels", "tags"}.isdisjoint(self._attempt.hidden) or not self._attempt.step.tags:
            return ()
        return [("positive: ", "muted"), (visible(positive), "accent strong")]
