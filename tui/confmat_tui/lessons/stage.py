"""The panels beside a step's text, and the explorer's commands that act on them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from confmat.explain.questions import CellQuestion
from confmat_tui.explorer.flipping import Flipping
from confmat_tui.explorer.state import Session
from confmat_tui.explorer.threshold.commands import Thresholds
from confmat_tui.explorer.threshold.plots import PlotPanel, Plots, PlotState
from confmat_tui.keys import KeyOwner
from confmat_tui.lessons.f1_map import F1Map
from confmat_tui.lessons.grid import LessonGrid
from confmat_tui.lessons.panels import Art, ClassTable, Gauges, Intervals, Words
from confmat_tui.lessons.progress import Attempt
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.panel import Panel

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp


class _Plot(PlotPanel):
    def heading(self) -> Line:
        state = self._state()
        value = None if isinstance(state, str) else state.threshold
        return [(self._plot(), ""), ("" if value is None else f" · threshold {value:g}", "warning")]

    def hint(self) -> Line:
        return [span for span in super().hint() if "√" not in span[0]]


class Stage:
    def __init__(self, app: ConfmatApp, attempt: Attempt) -> None:
        self._app, self._attempt = app, attempt
        step, session = attempt.step, attempt.session
        self._plots_for = cache(lambda _positive: Plots.prepare(session.results))
        self._thresholds = Thresholds(lambda: app, session, self._plots)
        self.grid = LessonGrid(session, step.exhibit.title, attempt)
        self.grid.go_to(*attempt.cursor)
        self._map = F1Map(session)
        makers: dict[str, Callable[[], Panel]] = {
            "matrix": lambda: self.grid,
            "rival": self._rival,
            "metrics": lambda: Gauges(attempt),
            "intervals": lambda: Intervals(attempt),
            "classes": lambda: ClassTable(attempt),
            "map": lambda: self._map,
            "scores": lambda: _Plot(self._plot_state, lambda: "Scores"),
            "curves": lambda: _Plot(self._plot_state, lambda: "Metrics"),
            "art": lambda: Art(step),
            "words": lambda: Words(attempt),
        }
        self.panels = {name: makers[name]() for name in step.show if name != "words" or step.glossary} or {
            "matrix": self.grid
        }

    def _rival(self) -> Panel:
        step = self._attempt.step
        assert step.rival is not None
        return LessonGrid(Session(step.rival.results), step.rival.title, self._attempt)

    def _plots(self) -> Plots:
        return self._plots_for(self._attempt.session.results.positive)

    def _plot_state(self) -> PlotState:
        plots, value = self._plots(), self._thresholds.value
        outcomes = None if value is None else plots.curve.at(value, plots.flipped)
        return PlotState(plots, value, outcomes, not self._app.ascii_only)

    def steered(self) -> Panel | None:
        """The panel that has the arrow keys."""
        attempt = self._attempt
        attempt.session.editing = attempt.allows("edit")
        self._map.can_focus = attempt.allows("map")
        self.grid.can_focus = attempt.session.editing or (
            isinstance(attempt.step.question, CellQuestion) and not self._map.can_focus
        )
        return self.grid if self.grid.can_focus else self._map if self._map.can_focus else None

    def key_owners(self) -> list[KeyOwner]:
        attempt, steered = self._attempt, self.steered()
        owners: list[KeyOwner] = [self.grid.editing]
        owners += [Flipping(attempt.session)] if attempt.allows("flip") else []
        owners += [self._thresholds] if attempt.allows("threshold") else []
        return [*owners, *([steered] if steered else ())]

    def _heights(self, name: str) -> tuple[int, int, int]:
        """The least that a panel can do with, what looks good, and the most that it can use."""
        step = self._attempt.step
        classes, metrics = min(len(step.exhibit.results.matrix), 12), len(step.metrics)
        grid, art = (5 + min(classes, 4), 5 + 3 * classes, 5 + 8 * classes), step.art.count("\n") + 3
        ranges = metrics * (2 if step.rival or step.allow else 1)
        return {
            "matrix": grid,
            "rival": grid,
            "metrics": (2 + metrics, 2 + metrics * (1 if "map" in step.show else 2), 3 + 3 * metrics),
            "intervals": (3 + 2 * ranges, 2 + 3 * ranges, 6 + 3 * ranges),
            "classes": (2 + min(classes, 4), 2 + classes, 4 + classes),
            "map": (10, 15, 25),
            "art": (art, art, art + 4),
            "words": (5, 11, 13),
        }.get(name, (11, 13, 24))

    def arrange_for(self, height: int) -> None:
        wants = {name: self._heights(name) for name in self.panels}
        # Short of room, the panel that the learner works in stays.
        steered = self.steered()
        spare = sorted(wants, key=lambda name: (self.panels[name] is not steered, name in ("art", "words")))
        while len(wants) > 1 and sum(want[0] for want in wants.values()) > height:
            del wants[spare.pop()]
        heights = {name: min(want[0], height) for name, want in wants.items()}
        for level in (1, 2):
            for _ in range(height):
                for name, want in wants.items():
                    heights[name] += heights[name] < want[level] and sum(heights.values()) < height
        heights[max(wants, key=lambda name: wants[name][2])] += height - sum(heights.values())
        for name, panel in self.panels.items():
            resize(panel, height=heights.get(name), shown=name in heights)
