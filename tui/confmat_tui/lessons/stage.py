"""The panels beside a step's text, and the keys that act on them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from confmat_tui.explorer.flipping import Flipping
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.threshold.commands import ThresholdCommands
from confmat_tui.explorer.threshold.plots import METRICS, PRECISION_RECALL, ROC, SCORES, PlotData, ScorePlots
from confmat_tui.lessons.attempts import Attempt, CellAttempt, TallyAttempt
from confmat_tui.lessons.controls import CaseThreshold, LessonEditing
from confmat_tui.lessons.panels.asides import Art, Words
from confmat_tui.lessons.panels.base import Heights, StagePanel
from confmat_tui.lessons.panels.cases import CaseLine, CaseList
from confmat_tui.lessons.panels.f1_map import F1Map
from confmat_tui.lessons.panels.grid import LessonGrid
from confmat_tui.lessons.panels.metrics import ClassTable, Gauges, Intervals
from confmat_tui.lessons.panels.plots import CurvePlot, ThresholdPlot
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.panel import Panel


class Stage:
    def __init__(self, screen: Stateful, attempt: Attempt) -> None:
        self._screen, self._attempt = screen, attempt
        step = attempt.step
        self.grid = LessonGrid(attempt.state, step.model.title, attempt)
        self.grid.highlighted = step.light
        self.grid.go_to(*attempt.cursor)
        self._map = F1Map(attempt)
        plots = cache(lambda _positive: ScorePlots(attempt.results))
        self._thresholds = ThresholdCommands(screen, lambda: plots(attempt.results.positive))
        self._controls: dict[str, KeyOwner] = {
            "edit": LessonEditing(screen, lambda: self.grid.place, step.goal),
            "flip": Flipping(screen),
            "threshold": CaseThreshold(screen) if step.model.has_scored_cases else self._thresholds,
        }
        if (goal := step.goal) is not None and "edit" in step.allow:
            # This can take a tenth of a second, so it is worked out while the learner reads.
            screen.jobs.run("goal", Job.start(lambda: goal.needs_other_totals), done=lambda _: None)
        names = [name for name in step.show if name != "words" or step.glossary] or ["matrix"]
        self.panels = {name: self._make_panel(name) for name in names}

    def _make_panel(self, name: str) -> StagePanel:
        attempt, step = self._attempt, self._attempt.step
        if name == "rival" and step.rival is not None:
            return LessonGrid(ViewState(step.rival.results), step.rival.title, attempt)
        makers: dict[str, Callable[[], StagePanel]] = {
            "matrix": lambda: self.grid,
            "metrics": lambda: Gauges(attempt),
            "intervals": lambda: Intervals(attempt),
            "classes": lambda: ClassTable(attempt),
            "map": lambda: self._map,
            "cases": lambda: CaseLine(attempt) if step.model.has_scored_cases else CaseList(attempt),
            "scores": lambda: ThresholdPlot(SCORES, self._plot_data),
            "curves": lambda: ThresholdPlot(METRICS, self._plot_data),
            "roc": lambda: CurvePlot(attempt, ROC, self._plot_data),
            "pr": lambda: CurvePlot(attempt, PRECISION_RECALL, self._plot_data),
            "art": lambda: Art(attempt),
            "words": lambda: Words(attempt),
        }
        return makers[name]()

    def _plot_data(self) -> PlotData:
        return self._thresholds.plot_data(braille=not self._screen.shell.ascii_only)

    @property
    def panel_with_cursor(self) -> Panel | None:
        """The panel that has the arrow keys."""
        attempt = self._attempt
        if attempt.allows("map"):
            return self._map
        return self.grid if attempt.allows("edit") or isinstance(attempt, CellAttempt | TallyAttempt) else None

    def follow_attempt(self) -> None:
        """Bring the grid up to date, and let only the panel with the cursor take the focus."""
        self.grid.state = self._attempt.state
        for panel in (self.grid, self._map):
            panel.can_focus = panel is self.panel_with_cursor

    def remember_the_cursor(self) -> None:
        """So that it is where the learner left it when they come back to this step."""
        row, column = self.grid.place
        if row is not None and column is not None:
            self._attempt.cursor = row, column

    def key_owners(self) -> list[KeyOwner]:
        owners = [owner for control, owner in self._controls.items() if self._attempt.allows(control)]
        panel = self.panel_with_cursor
        return owners if panel is None else [*owners, panel]

    def arrange_for(self, height: int) -> None:
        """Short of room, the last panels go first, except that the one with the cursor stays and asides go early."""
        by_importance = sorted(
            self.panels, key=lambda name: (self.panels[name] is not self.panel_with_cursor, name in ("art", "words"))
        )
        wanted = {name: self.panels[name].heights for name in by_importance}
        while len(wanted) > 1 and sum(each.least for each in wanted.values()) > height:
            wanted.popitem()
        heights = _shared_out(height, wanted)
        for name, panel in self.panels.items():
            resize(panel, height=heights.get(name), shown=name in heights)


def _shared_out(height: int, wanted: dict[str, Heights]) -> dict[str, int]:
    """Each panel gets its least height. The other lines go round one by one, up to a good height and then the most."""
    heights = {name: min(each.least, height) for name, each in wanted.items()}
    spare = height - sum(heights.values())
    for limits in (
        {name: each.good for name, each in wanted.items()},
        {name: each.most for name, each in wanted.items()},
    ):
        while spare > 0 and (short := [name for name in heights if heights[name] < limits[name]][:spare]):
            heights |= {name: heights[name] + 1 for name in short}
            spare -= len(short)
    heights[max(wanted, key=lambda name: wanted[name].most)] += spare
    return heights
