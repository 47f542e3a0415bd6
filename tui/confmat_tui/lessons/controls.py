"""The keys that change a step's results, where a lesson needs them to differ from the explorer's."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.text import counted
from confmat_tui.explorer.matrix.editing import Editing
from confmat_tui.explorer.stateful import Commands, Stateful
from confmat_tui.lessons.edits import curve_of, distinct_thresholds, with_cases_moved
from confmat_tui.lessons.lesson import Goal
from confmat_tui.toolkit.grid import Place


class LessonEditing(Editing):
    """An edit stands for a change to the model, which cannot change the truth. So it moves cases along their row."""

    def __init__(self, owner: Stateful, cursor: Callable[[], Place], goal: Goal | None) -> None:
        super().__init__(owner, cursor)
        self._goal = goal
        self._before_the_number = self.results.matrix

    @property
    def scopes(self) -> Sequence[str]:
        return ("lesson_editing",)

    def with_count(self, cell: tuple[int, int], count: float) -> ConfusionMatrix:
        if self._goal is not None and self._goal.needs_other_totals:
            return super().with_count(cell, count)
        # The first digits of a number must not decide where its cases come from.
        if not self._is_mid_number():
            self._before_the_number = self.results.matrix
        matrix = self._before_the_number
        total = matrix.actual_totals[cell[0]]
        if count <= total:
            return with_cases_moved(matrix, cell, count)
        if self._goal is not None:
            raise InputError(f"This row has {counted(total, 'case')}, and no model can add more.")
        self.owner.tell("That is more than the row held, so cases were added.")
        return matrix.with_count(*cell, count)


class CaseThreshold(Commands):
    """Moves the threshold so that one case crosses it at a time."""

    SCOPES = ("lesson_cases",)

    def do_step(self, direction: int) -> None:
        thresholds = distinct_thresholds(curve_of(self.results))
        now = min(int(np.searchsorted(thresholds, self.results.threshold or 0)), len(thresholds) - 1)
        if not 0 <= now + direction < len(thresholds):
            raise InputError(f"Every case is {'below' if direction > 0 else 'at or above'} the threshold already.")
        moved = self.results.at_threshold(float(thresholds[now + direction]))
        self.change(self.state.showing(moved, self.results))
