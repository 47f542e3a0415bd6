"""The worst confusions, by count or by rate."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from confmat.analysis.classes import confusions
from confmat.explain.notes import Note, cell_note
from confmat.matrix import Indexes
from confmat.report.grid import column_name
from confmat.text import format_count, format_percent
from confmat_tui.toolkit.labels import short_labels, widest_label
from confmat_tui.toolkit.lines import Line, bar
from confmat_tui.toolkit.table import Column, TablePanel

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen


class ConfusionsPanel(TablePanel):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__()
        self._explorer, self._session = explorer, explorer.session
        self._by_rate = False
        self._ranked: tuple[object, Indexes] | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("confusions", "moving")

    @property
    def _places(self) -> Indexes:
        key = (self._session.results.view, self._by_rate)
        if self._ranked is None or self._ranked[0] != key:
            self._ranked = key, confusions(self._session.results.matrix, self._by_rate)
        return self._ranked[1]

    def _cell(self, row: int) -> tuple[int, int]:
        matrix, at = self._session.results.matrix, self._places[min(row, self.length() - 1)]
        return int(matrix.rows[at]), int(matrix.columns[at])

    def labels_at_cursor(self) -> list[str]:
        matrix = self._session.results.matrix
        return [matrix.labels[at] for at in self._cell(self.cursor) if at < len(matrix)] if self.length() else []

    def heading(self) -> Line:
        return [("Worst confusions", ""), (f" · by {'rate' if self._by_rate else 'count'}", "muted")]

    def empty(self) -> str:
        return "There are no errors."

    def length(self) -> int:
        return len(self._places)

    def columns(self) -> Sequence[Column]:
        matrix = self._session.results.matrix
        label = min(
            max(9 + 6 * bool(matrix.unanswered), widest_label(matrix.labels)), max(9, (self.size.width - 32) // 2)
        )
        count = max(4, len(format_count(round(matrix.actual_totals.max()))) + 3 * (not matrix.whole))
        return [
            Column("actual", label, "left"),
            Column("predicted", label, "left"),
            Column("rows", count),
            Column("of class", 8),
            Column("", 6, "left", 1, 14),
        ]

    def cells(self, row: int) -> Sequence[Line | str]:
        matrix, (actual, answer) = self._session.results.matrix, self._cell(row)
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
        return cell_note(self._session.results.counts_evidence, *self._cell(self.cursor)) if self.length() else None

    def do_sort(self) -> None:
        self._by_rate, self.cursor = not self._by_rate, 0

    async def do_open(self) -> None:
        if self.length():
            await self._explorer.show_cell(*self._cell(self.cursor))
