"""The sandbox: other counts in place of the file's, which is never changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from confmat.analysis import what_if
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.prevalence import next_prevalence, prevalence_of, with_prevalence
from confmat.structs import replace
from confmat.text import format_percent, quoted
from confmat_tui.explorer.stateful import Commands, Stateful
from confmat_tui.toolkit.grid import Place

BY_HAND = "edited by hand"


class Editing(Commands):
    def __init__(self, owner: Stateful, cursor: Callable[[], Place]) -> None:
        super().__init__(owner)
        self._cursor = cursor
        self._last_typed: tuple[Results, tuple[int, int]] | None = None
        """Where the last digit left things. Another digit there continues the number."""
        self._unedited: tuple[object, Results] | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("editing",) if self.state.editing else ()

    def start(self) -> None:
        self._last_typed = None
        self.change(replace(self.state, editing=True, normalisation="counts"))

    def original(self) -> ConfusionMatrix | None:
        """The counts before any edit; None if the matrix began blank."""
        matrix = self._without_edits().matrix
        return matrix if matrix.n else None

    def with_count(self, cell: tuple[int, int], count: float) -> ConfusionMatrix:
        """The matrix after a count has been typed or nudged."""
        return self.results.matrix.with_count(*cell, count)

    def do_finish(self) -> None:
        self.change(replace(self.state, editing=False))

    def do_type_digit(self, digit: str) -> None:
        so_far = int(self._count()) if self._is_mid_number() else 0
        self._type(so_far * 10 + int(digit))

    def do_erase(self) -> None:
        self._type(self._count() // 10)

    def do_nudge(self, step: int) -> None:
        self._show(self.with_count(self._cell(), max(0, self._count() + step)), BY_HAND)

    def do_always_positive(self) -> None:
        self._always_answer(self._positive())

    def do_always_negative(self) -> None:
        matrix, positive = self.results.matrix, self._positive()
        others = (label for label in matrix.labels if label != positive)
        commonest = max(others, key=lambda label: matrix.actual_totals[matrix.index(label)], default=None)
        if commonest is None:
            raise InputError("There is only one class.")
        self._always_answer(matrix.negative_of(positive) or commonest)

    def do_guess(self) -> None:
        self._show(what_if.guessing(self.results.matrix), "replaced by what random guessing would average")

    def do_prevalence(self, step: int) -> None:
        matrix, positive = self.results.matrix, self._positive()
        share = next_prevalence(prevalence_of(matrix, positive), step)
        how = f"rescaled so that {format_percent(share, 2)} of cases are {quoted(positive)}, at the same error rates"
        self._show(with_prevalence(matrix, positive, share), how)

    def do_undo(self) -> None:
        self.change(self.state.undone())

    def do_reset(self) -> None:
        if self.results.edit is not None:
            self.change(self.state.showing(self._without_edits(), undoable=True))

    def _always_answer(self, label: str) -> None:
        self._show(what_if.always(self.results.matrix, label), f"replaced by always answering {quoted(label)}")

    def _positive(self) -> str:
        if self.results.positive is None:
            raise InputError("This needs a positive class. Space takes the cursor's.")
        return self.results.positive

    def _cell(self) -> tuple[int, int]:
        row, column = self._cursor()
        if row is None or column is None:
            raise InputError("Totals follow from the cells. Move to a cell to edit it.")
        return row, column

    def _count(self) -> float:
        return self.results.matrix.count(*self._cell())

    def _is_mid_number(self) -> bool:
        return self._last_typed == (self.results, self._cell())

    def _type(self, count: float) -> None:
        """All the digits of one number are a single step to undo."""
        cell = self._cell()
        self._show(self.with_count(cell, count), BY_HAND, undoable=not self._is_mid_number())
        self._last_typed = self.results, cell

    def _show(self, matrix: ConfusionMatrix, how: str, undoable: bool = True) -> None:
        unedited = self._without_edits()
        self.change(self.state.showing(self.results.edited(matrix, how), unedited if unedited.n else None, undoable))

    def _without_edits(self) -> Results:
        results, tabulation = self.results, self.results.tabulation
        key = (
            results.selection,
            results.corrections,
            tabulation.threshold,
            results.groups,
            results.order,
            tabulation.label,
            results.positive,
        )
        if self._unedited is None or self._unedited[0] != key:
            self._unedited = key, results if results.edit is None else results.unedited()
        return self._unedited[1]
