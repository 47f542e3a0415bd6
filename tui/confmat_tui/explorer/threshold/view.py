"""The third view: move the threshold, and see the matrix, the metrics and the curves follow."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from confmat.explain.notes import Note, threshold_note
from confmat_tui.explorer.matrix.grid import MatrixPanel
from confmat_tui.explorer.matrix.metrics import MetricsPanel
from confmat_tui.explorer.threshold.commands import Thresholds
from confmat_tui.explorer.threshold.plots import PLOTS, PlotPanel, Plots, PlotState
from confmat_tui.explorer.view import View
from confmat_tui.keys import KeyOwner
from confmat_tui.toolkit.jobs import Later
from confmat_tui.toolkit.page import resize

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen

NO_SCORES = (
    "A threshold needs scores, and there are none.\n\n"
    "Add a column such as score or probability, or one for each class (prob_cat, prob_dog). "
    "If it is there under another name, press c, or use --score."
)
_OF_A_CLASS = (
    "precision recall f1 specificity accuracy mcc roc_auc average_precision brier log_loss calibration_error".split()
)
_OF_CONFIDENCE = "accuracy macro_precision macro_recall calibration_error".split()


class ThresholdView(View):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__(explorer)
        self._later: Later[Plots] = Later("Sorting the scores")
        self._thresholds = Thresholds(lambda: explorer.confmat, self.session, self._plots)
        self._first_plot, self._braille = 0, not explorer.confmat.ascii_only
        self._grid, self._metrics = MatrixPanel(self.session), MetricsPanel(self.session)
        self._grid.can_focus = self._metrics.can_focus = False
        self._left = Vertical(self._grid, self._metrics)
        self._panels = [PlotPanel(self._state, partial(self._plot_name, place)) for place in range(4)]
        self._upper, self._lower = Horizontal(*self._panels[::2]), Horizontal(*self._panels[1::2])

    @property
    def scopes(self) -> Sequence[str]:
        return ("plots",) if self._plots() else ()

    def compose(self) -> ComposeResult:
        yield Horizontal(self._left, Vertical(self._upper, self._lower))
        yield self.note_panel

    def key_owners(self) -> list[KeyOwner]:
        return [self._thresholds, self]

    def enter(self) -> None:
        self._later.retry()
        self.explorer.set_focus(None)

    def arrange_for(self, width: int, height: int) -> None:
        results = self.session.results
        scored, note = bool(results.selection.score_owners), 4 if height < 24 else 5
        self._metrics.only = _OF_CONFIDENCE if results.selection.has_only_confidence else _OF_A_CLASS
        resize(self.note_panel, height=note, shown=scored and height >= 14)
        resize(self._left, max(36, min(62, width * 9 // 25)), shown=scored and width >= 60)
        resize(self._grid, height=max(5 + min(3, len(self._grid.cells().rows)), (height - note) * 2 // 5))
        resize(self._lower, shown=scored and height >= 30)
        for panel in self._panels[2:]:
            resize(panel, shown=scored and width >= 140)

    def note(self) -> Note | None:
        plots, thresholds = self._plots(), self._thresholds
        if plots is None:
            return None
        results, tuned = self.session.results, thresholds.tuned
        goal = tuned[1] if tuned and tuned[0] is results else None
        confidence = results.selection.has_only_confidence
        return threshold_note(plots.curve, plots.owner, thresholds.value, results.threshold is None, confidence, goal)

    def do_plot(self, step: int) -> None:
        self._first_plot = (self._first_plot + step) % len(PLOTS)

    def do_braille(self) -> None:
        self._braille = not self._braille

    def _plot_name(self, place: int) -> str:
        skipped = place // 2 * (not self._lower.display)
        return PLOTS[(self._first_plot + place - skipped) % len(PLOTS)]

    def _plots(self) -> Plots | None:
        results = self.session.results
        if not results.selection.score_owners:
            return None
        owner = results.threshold_owner
        key = (results.selection, owner, results.positive in (None, owner))
        return self._later.get(self.explorer.confmat.jobs, key, lambda: Plots.prepare(results))

    def _state(self) -> PlotState | str:
        results, plots = self.session.results, self._plots()
        if plots is None:
            return NO_SCORES if not results.selection.score_owners else str(self._later.error or "Sorting the scores…")
        value = self._thresholds.value
        outcomes = plots.curve.at(value, plots.flipped) if value is not None else None
        if value is None and results.positive in (plots.owner, plots.other) and results.has_scores:
            outcomes = results.counts_evidence.outcomes
        return PlotState(plots, value, outcomes, self._braille, results.selection.has_only_confidence)
