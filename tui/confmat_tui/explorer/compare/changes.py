"""What changed from model A to model B: in the metrics, in the rows, and in each cell."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.analysis.comparison import Comparison
from confmat.errors import InputError
from confmat.explain.notes import Note
from confmat.metrics import Evidence
from confmat.records.models import Change
from confmat.text import NO_PREDICTION, format_change, format_count, quoted
from confmat_tui.explorer.messages import ShowRows
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.grid import GridPanel
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.table import Column, Row, TablePanel
from confmat_tui.widgets.cells import DifferenceCells
from confmat_tui.widgets.notes import plain_note
from confmat_tui.widgets.values import short_value

_ROW_OF_BROKEN = 1


class ChangesPanel(TablePanel):
    """The fixed and the broken rows, if the rows can be paired, and then each metric."""

    def __init__(self) -> None:
        super().__init__()
        self.comparison: Comparison | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("changes", "moving")

    def _rows(self) -> list[Row]:
        if self.comparison is None:
            return []
        rows: list[Row] = []
        if pairing := self.comparison.pairing:
            rows.append(["Rows fixed", "", "", [(format_count(pairing.counts.fixed), "good")], ""])
            rows.append(["Rows broken", "", "", [(format_count(pairing.counts.broken), "bad")], ""])
        return [*rows, *map(_change_row, self.comparison.changes)]

    def heading(self) -> Line:
        if self.comparison is None:
            return [("From A to B", "")]
        pairing = self.comparison.pairing
        return [("From A to B", ""), (f" · paired by {pairing.by}" if pairing else " · unpaired", "muted")]

    def row_count(self) -> int:
        return len(self._rows())

    def columns(self) -> Sequence[Column]:
        return [
            Column("", 12, "left"),
            Column("A", 6, drop_order=2),
            Column("B", 6, drop_order=2),
            Column("change", 9),
            Column("95% interval", 17, drop_order=1),
        ]

    def cells(self, row: int) -> Row:
        return self._rows()[row]

    def do_rows(self) -> None:
        comparison = self.comparison
        if comparison is None or comparison.pairing is None:
            raise InputError("The rows cannot be paired, so none are known to be fixed or broken.")
        fixed = self.cursor != _ROW_OF_BROKEN
        title = f"{'fixed' if fixed else 'broken'} by {quoted(comparison.second.name)}"
        self.send(ShowRows(title, comparison.pairing.rows(fixed)))


def _change_row(change: Change) -> Row:
    size, bounds = change.change, change.interval
    is_clear = bounds is not None and not bounds[0] <= 0 <= bounds[1]
    style = ""
    if size:
        style = ("good" if size > 0 else "bad") + (" strong" if is_clear else "")
    return [
        change.metric.short_name,
        short_value(change.first, 6),
        short_value(change.second, 6),
        [("" if size is None else format_change(size), style)],
        [(" to ".join(f"{bound:+.3f}" for bound in bounds or ()), "" if is_clear else "muted")],
    ]


class DifferencePanel(GridPanel, Explained):
    def __init__(self) -> None:
        super().__init__()
        self._comparison: Comparison | None = None
        self._cells: DifferenceCells | None = None

    def show(self, comparison: Comparison | None) -> None:
        if comparison is self._comparison:
            return
        self._comparison, self._cells = comparison, None
        if comparison is not None:
            first, second = comparison.matrices
            self._cells = DifferenceCells(Evidence(second, comparison.first.results.positive), first=first)

    def content(self) -> DifferenceCells | None:
        return self._cells

    def heading(self) -> Line:
        return [("B minus A", "")]

    def hint(self) -> Line:
        return [("better", "good"), (" · ", "faint"), ("worse", "bad")]

    def note(self) -> Note | None:
        comparison = self._comparison
        if comparison is None:
            return None
        row, column = self.place
        if row is None or column is None:
            return None
        first, second = comparison.matrices
        actual, predicted = quoted(first.labels[row], 200), quoted(first.column_label(column) or NO_PREDICTION, 200)
        return plain_note(
            "One cell",
            f"Actual {actual}, predicted {predicted}:"
            f" {format_count(first.count(row, column))} with {quoted(comparison.first.name)},"
            f" and {format_count(second.count(row, column))} with {quoted(comparison.second.name)}.",
        )
