"""The keys for finding one's way in the matrix, and for going from a cell to its rows."""

from __future__ import annotations

from functools import partial

from confmat.analysis.classes import next_error
from confmat.errors import InputError
from confmat.text import NO_PREDICTION, counted, quoted
from confmat_tui.explorer.matrix.grid import MatrixPanel
from confmat_tui.explorer.matrix.ordering import ask_for_a_class
from confmat_tui.explorer.messages import PushScreen, ShowRows, SwitchView
from confmat_tui.explorer.stateful import Commands
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.messages import AskChoice


class CellCommands(Commands):
    SCOPES = ("cells",)

    def __init__(self, grid: MatrixPanel) -> None:
        super().__init__(grid)
        self._grid = grid

    def do_rows(self) -> None:
        (row, column), answers = self._grid.place, self._grid.other_answers
        if not answers:
            self._show_rows(row, column)
            return
        choices = [
            Choice(self.results.matrix.labels[at], partial(self._show_rows, row, at), value=counted(count, "case"))
            for at, count in answers
        ]
        self.send(AskChoice("Answers that are no class", matching(choices), "Enter shows an answer's rows."))

    def _show_rows(self, row: int | None, column: int | None) -> None:
        from confmat.analysis.rows import RowSet

        matrix = self.results.matrix
        parts = [] if row is None else [f"actual {quoted(matrix.labels[row])}"]
        if column is not None:
            answer = matrix.column_label(column)
            parts.append(NO_PREDICTION if answer is None else f"predicted {quoted(answer)}")
        self.send(ShowRows(", ".join(parts) or "all rows", RowSet.behind(self.results.tabulation, row, column)))

    def do_worst(self) -> None:
        self.send(SwitchView("classes", "confusions", returning=True))

    def do_next_error(self, step: int) -> None:
        found = next_error(self.results.matrix, *self._grid.place_in_reading_order, step)
        if found is None:
            raise InputError("There are no errors.")
        self._grid.go_to(*found)

    def do_find(self) -> None:
        self.send(ask_for_a_class(self.results, self._go_to_class))

    def _go_to_class(self, place: int) -> None:
        if self.results.is_multi_label:
            self.change(self.state.with_positive(self.results.labels[place]))
        else:
            self._grid.go_to(place, place)

    def do_zoom(self) -> None:
        from confmat_tui.explorer.matrix.overview import OverviewScreen

        self.send(PushScreen(partial(OverviewScreen, cursor=lambda: self._grid.place, zoom_in=self._grid.go_to)))
