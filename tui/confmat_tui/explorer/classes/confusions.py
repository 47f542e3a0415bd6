"""The worst confusions, by count or by rate."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.analysis.classes import confusions
from confmat.explain.notes import Note, cell_note
from confmat.matrix import Indexes
from confmat.report.grid import column_name
from confmat.text import format_count, format_percent, quoted
from confmat_tui.explorer.messages import SwitchView
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.labels import short_labels, widest_label
from confmat_tui.toolkit.lines import Line, bar
from confmat_tui.toolkit.table import Column, Row, Sorting, TablePanel

BY_ACTUAL, BY_PREDICTED = Sorting("actual"), Sorting("predicted")
BY_COUNT, BY_RATE = Sorting("count", descending=True), Sorting("rate", descending=True)


class ConfusionsPanel(TablePanel, Stateful, Explained):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.sorting = BY_COUNT
        self._cache: tuple[object, Indexes] | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("confusions", "moving")

    def _ranked(self) -> Indexes:
        """For each row, its index among the matrix's non-zero cells."""
        matrix, sorting = self.results.matrix, self.sorting or BY_COUNT
        key = (self.results.tabulation, sorting)
        if self._cache is None or self._cache[0] != key:
            ranked = confusions(matrix, sorting.key == "rate")
            classes = {"actual": matrix.rows, "predicted": matrix.columns}.get(sorting.key)
            if classes is not None:
                ranked = ranked[sorting.order(classes[ranked])]
            elif not sorting.descending:
                ranked = ranked[::-1]
            self._cache = key, ranked
        return self._cache[1]

    def _cell(self, row: int) -> tuple[int, int]:
        matrix, at = self.results.matrix, self._ranked()[min(row, self.row_count() - 1)]
        return int(matrix.rows[at]), int(matrix.columns[at])

    def classes_at_cursor(self) -> list[str]:
        matrix = self.results.matrix
        return [matrix.labels[at] for at in self._cell(self.cursor) if at < len(matrix)] if self.row_count() else []

    def heading(self) -> Line:
        results = self.results
        of_label = f" of {quoted(results.matrix.labels[0], 20)} alone" if results.is_multi_label else ""
        return [(f"Worst confusions{of_label}", ""), (f" · by {(self.sorting or BY_COUNT).key}", "muted")]

    def empty_message(self) -> str:
        return "This label has no errors." if self.results.is_multi_label else "There are no errors."

    def row_count(self) -> int:
        return len(self._ranked())

    def columns(self) -> Sequence[Column]:
        matrix = self.results.matrix
        wanted = max(15 if matrix.unanswered else 9, widest_label(matrix.labels))
        label = min(wanted, max(9, (self.size.width - 32) // 2))
        count = len(format_count(round(matrix.actual_totals.max()))) + (0 if matrix.whole else 3)
        return [
            Column("actual", label, "left", sorting=BY_ACTUAL),
            Column("predicted", label, "left", sorting=BY_PREDICTED),
            Column("cases", max(5, count), sorting=BY_COUNT),
            Column("of class", 8, sorting=BY_RATE),
            Column("", 6, "left", drop_order=1, stretch=14),
        ]

    def cells(self, row: int) -> Row:
        matrix, (actual, answer) = self.results.matrix, self._cell(row)
        names, count = short_labels(matrix.labels, self.widths[0]), matrix.count(actual, answer)
        share = count / matrix.actual_totals[actual]
        predicted = names[answer] if answer < len(names) else column_name(matrix, answer)
        return [
            names[actual],
            [(predicted, "bad")],
            format_count(count),
            format_percent(share),
            bar(share, self.widths[-1], "bad"),
        ]

    def note(self) -> Note | None:
        return cell_note(self.results.counts_evidence, *self._cell(self.cursor)) if self.row_count() else None

    def do_sort(self) -> None:
        self.sort_by(BY_RATE if self.sorting == BY_COUNT else BY_COUNT)

    def do_open(self) -> None:
        if self.row_count():
            self.send(SwitchView("matrix", self._cell(self.cursor), returning=True))
