"""The panels beside a step's text, and the explorer's commands that act on them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from confmat.explain.questions import CellQuestion
from confmat_tui.explorer.flipping import Flipping
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.threshold.commands import ThresholdCommands
from confmat_tui.explorer.threshold.plots import METRICS, SCORES, PlotPanel, ScorePlots
from confmat_tui.lessons.f1_map import F1Map
from confmat_tui.lessons.grid import LessonGrid
from confmat_tui.lessons.panels import Art, ClassTable, Gauges, Intervals, Words
from confmat_tui.lessons.progress import Attempt
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.panel import Panel


class _Plot(PlotPanel):
    def heading(self) -> Line:
        state = self.data
        value = None if isinstance(state, str) else state.threshold
        return [(self.kind.name, ""), ("" if value is None else f" · threshold {value:g}", "warning")]

    def hint(self) -> Line:
        return [span for span in super().hint() if "√" not in span[0]]


class Stage:
    def __init__(self, owner: Stateful, attempt: Attempt) -> None:
        self._owner, self._attempt = owner, attempt
        step, state = attempt.step, attempt.state
        self._plots_for = cache(lambda _positive: ScorePlots(attempt.state.results))
        self._thresholds = ThresholdCommands(owner, self._plots)
        self.grid = LessonGrid(state, step.exhibit.title, attempt)
        self.grid.highlighted = step.light
        self.grid.go_to(*attempt.cursor)
        self._map = F1Map(state)
        makers: dict[str, Callable[[], Panel]] = {
            "matrix": lambda: self.grid,
            "rival": self._rival,
            "metrics": lambda: Gauges(attempt),
            "intervals": lambda: Intervals(attempt),
            "classes": lambda: ClassTable(attempt),
            "map": lambda: self._map,
            "scores": lambda: _Plot(SCORES),
            "curves": lambda: _Plot(METRICS),
            "art": lambda: Art(step),
            "words": lambda: Words(attempt),
        }
        self.panels = {name: makers[name]() for name in step.show if name != "words" or step.glossary} or {
            "matrix": self.grid
        }

    def _rival(self) -> Panel:
        step = self._attempt.step
        assert step.rival is not None
        return LessonGrid(ViewState(step.rival.results), step.rival.title, self._attempt)

    def _plots(self) -> ScorePlots:
        return self._plots_for(self._attempt.state.results.positive)

    def hand_down(self, state: ViewState) -> None:
        self._attempt.state = self._owner.state = self.grid.state = self._map.state = state
        if isinstance(gauges := self.panels.get("metrics"), Gauges):
            gauges.state = state

    def steered(self) -> Panel | None:
        """The panel that has the arrow keys."""
        attempt = self._attempt
        if attempt.state.editing != attempt.allows("edit"):
            self.hand_down(replace(attempt.state, editing=attempt.allows("edit")))
        self._map.can_focus = attempt.allows("map")
        self.grid.can_focus = attempt.state.editing or (
            isinstance(attempt.step.question, CellQuestion) and not self._map.can_focus
        )
        return self.grid if self.grid.can_focus else self._map if self._map.can_focus else None

    def key_owners(self) -> list[KeyOwner]:
        attempt, steered = self._attempt, self.steered()
        owners: list[KeyOwner] = [self.grid.editing]
        owners += [Flipping(self._owner)] if attempt.allows("flip") else []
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
            if isinstance(panel, _Plot):
                panel.data = self._thresholds.plot_data(braille=not self._owner.shell.ascii_only)
            resize(panel, height=heights.get(name), shown=name in heights)
