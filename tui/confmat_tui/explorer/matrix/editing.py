"""The sandbox: other counts in place of the file's, which is never changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from confmat.analysis import what_if
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.text import format_percent, quoted
from confmat_tui.explorer.state import Session

if TYPE_CHECKING:
    from confmat_tui.explorer.matrix.grid import MatrixPanel

BY_HAND = "edited by hand"


class Editing:
    def __init__(self, session: Session, grid: MatrixPanel) -> None:
        self._session, self._grid = session, grid
        self._typed: tuple[Results, tuple[int, int]] | None = None
        """Where the last digit left things. Another digit there continues the number."""
        self._unedited: tuple[object, Results] | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("editing",) if self._session.editing else ()

    def start(self) -> None:
        self._session.editing, self._session.normalisation, self._typed = True, "counts", None

    def original(self) -> ConfusionMatrix | None:
        """The counts before any edit, unless the matrix began blank."""
        matrix = self._without_edits().matrix
        return matrix if matrix.n else None

    def do_finish(self) -> None:
        self._session.editing = False

    def do_type_digit(self) -> None:
        digit = int(self._grid.confmat.last_character or 0)
        continuing = self._typed == (self._session.results, self._cell())
        self._type(int(self._count()) * 10 * continuing + digit, continuing)

    def do_erase(self) -> None:
        self._type(self._count() // 10, self._typed == (self._session.results, self._cell()))

    def do_nudge(self, step: int) -> None:
        self._show(self._session.results.matrix.with_count(*self._cell(), max(0, self._count() + step)), BY_HAND)

    def do_always_positive(self) -> None:
        self._always(self._positive())

    def do_always_negative(self) -> None:
        matrix, positive = self._session.results.matrix, self._positive()
        others = (label for label in matrix.labels if label != positive)
        commonest = max(others, key=lambda label: matrix.actual_totals[matrix.index(label)], default=None)
        if commonest is None:
            raise InputError("There is only one class.")
        self._always(matrix.negative_of(positive) or commonest)

    def do_guess(self) -> None:
        self._show(what_if.guessing(self._session.results.matrix), "replaced by what random guessing would average")

    def do_prevalence(self, step: int) -> None:
        matrix, positive = self._session.results.matrix, self._positive()
        share = what_if.next_prevalence(what_if.prevalence_of(matrix, positive), step)
        how = f"rescaled so that {format_percent(share, 2)} of rows are {quoted(positive)}, at the same error rates"
        self._show(what_if.with_prevalence(matrix, positive, share), how)

    def do_undo(self) -> None:
        if not self._session.undo():
            raise InputError("There is nothing to undo.")

    def do_reset(self) -> None:
        if self._session.results.view.edit is not None:
            self._session.show(self._without_edits(), undoable=True)

    def _always(self, label: str) -> None:
        self._show(what_if.always(self._session.results.matrix, label), f"replaced by always answering {quoted(label)}")

    def _positive(self) -> str:
        if self._session.results.positive is None:
            raise InputError("This needs a positive class. Space takes the cursor's.")
        return self._session.results.positive

    def _cell(self) -> tuple[int, int]:
        row, column = self._grid.place
        if row is None or column is None:
            raise InputError("Totals follow from the cells. Move to a cell to edit it.")
        return row, column

    def _count(self) -> float:
        return self._session.results.matrix.count(*self._cell())

    def _type(self, count: float, continuing: bool) -> None:
        cell = self._cell()
        self._show(self._session.results.matrix.with_count(*cell, count), BY_HAND, undoable=not continuing)
        self._typed = self._session.results, cell

    def _show(self, matrix: ConfusionMatrix, how: str, undoable: bool = True) -> None:
        against = self._without_edits()
        self._session.show(self._session.results.edited(matrix, how), against if against.n else None, undoable)

    def _without_edits(self) -> Results:
        results = self._session.results
        view = results.view
        key = (view.selection, view.threshold, view.groups, view.order, view.label, results.positive)
        if self._unedited is None or self._unedited[0] != key:
            self._unedited = key, results if view.edit is None else results.unedited()
        return self._unedited[1]
