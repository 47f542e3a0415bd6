"""Finding one's way in a matrix, and going from a cell to its rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from confmat.analysis.classes import ORDERS, find_classes, next_error
from confmat.analysis.results import Results
from confmat.analysis.rows import RowSet
from confmat.errors import InputError
from confmat.text import NO_PREDICTION, counted, quoted
from confmat_tui.explorer.matrix.grid import MatrixPanel
from confmat_tui.opening import prepared
from confmat_tui.toolkit.jobs import Job

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp
    from confmat_tui.explorer.screen import ExplorerScreen
    from confmat_tui.explorer.state import Session

MOST_MATCHES = 500


class CellCommands:
    def __init__(self, explorer: ExplorerScreen, grid: MatrixPanel) -> None:
        self._explorer, self._grid, self._session = explorer, grid, explorer.session

    @property
    def scopes(self) -> Sequence[str]:
        return ("cells", "many") if len(self._session.results.labels) > 6 else ("cells",)

    def do_rows(self) -> None:
        results, (row, column) = self._session.results, self._grid.place
        matrix = results.matrix
        parts = [] if row is None else [f"actual {quoted(matrix.labels[row])}"]
        if column is not None:
            answer = matrix.column_label(column)
            parts.append(NO_PREDICTION if answer is None else f"predicted {quoted(answer)}")
        self._explorer.show_rows(", ".join(parts) or "all rows", RowSet.behind(results.view, row, column))

    async def do_worst(self) -> None:
        from confmat_tui.explorer.classes.view import ClassesView
        from confmat_tui.explorer.screen import CLASSES

        view = await self._explorer.switch_to(CLASSES, returning=True)
        assert isinstance(view, ClassesView)
        view.enter_confusions()

    def do_next_error(self, step: int) -> None:
        matrix, (row, column) = self._session.results.matrix, self._grid.place
        found = next_error(
            matrix, len(matrix) if row is None else row, len(matrix) + 1 if column is None else column, step
        )
        if found is None:
            raise InputError("There are no errors.")
        self._grid.go_to(*found)

    async def do_find(self) -> None:
        def go(place: int) -> None:
            results = self._session.results
            if results.is_multi_label:
                self._session.make_positive(results.labels[place])
            else:
                self._grid.go_to(place, place)

        await find_class(self._explorer.confmat, self._session.results, go)

    def do_order(self) -> None:
        reorder(self._explorer.confmat, self._session)

    async def do_zoom(self) -> None:
        from confmat_tui.explorer.matrix.overview import OverviewScreen

        await self._explorer.app.push_screen(OverviewScreen(self._session, self._grid))


def reorder(app: ConfmatApp, session: Session) -> None:
    results = session.results
    if results.view.edit is not None or results.is_multi_label:
        raise InputError(
            "These counts keep their order." + " Undo the edit to sort them." * (not results.is_multi_label)
        )
    order = ORDERS[(ORDERS.index(results.view.order) + 1) % len(ORDERS)]
    app.jobs.run("changing", Job.start(lambda: prepared(results.ordered(order)), "Ordering the classes"), session.show)


async def find_class(app: ConfmatApp, results: Results, go: Callable[[int], object]) -> None:
    from confmat_tui.toolkit.picker import Choice, Picker

    labels, sizes = results.labels, results.counts_evidence.tally.classes.positives

    def search(text: str) -> list[Choice]:
        found = find_classes(labels, text)[:MOST_MATCHES]
        return [Choice(labels[at], partial(go, at), key=counted(sizes[at], "row")) for at in found]

    await app.push_screen(Picker("Find a class", search))
