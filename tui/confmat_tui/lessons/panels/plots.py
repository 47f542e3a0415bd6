"""The plots of a step's scores."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from confmat.metrics import find_metric
from confmat.text import format_value
from confmat_tui.explorer.threshold.plots import ROC, SCORES, PlotData, PlotKind, PlotPanel
from confmat_tui.lessons.attempts import Attempt
from confmat_tui.lessons.edits import distinct_thresholds
from confmat_tui.lessons.panels.base import PLOT_HEIGHTS, AttemptPanel, Heights, StagePanel
from confmat_tui.toolkit.charts import Chart, Floats, Point, Trace
from confmat_tui.toolkit.lines import Line

_MOST_MARKED_POINTS = 20


class ThresholdPlot(PlotPanel, StagePanel):
    """The explorer's histogram, or its metrics by threshold."""

    def __init__(self, kind: PlotKind, data: Callable[[], PlotData]) -> None:
        super().__init__(kind)
        self._data = data

    @property
    def heights(self) -> Heights:
        return PLOT_HEIGHTS

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self.data = self._data()
        return super().draw(width, height)

    def heading(self) -> Line:
        threshold = self._data().threshold
        return [(self.kind.name, ""), ("" if threshold is None else f" · threshold {threshold:g}", "warning")]

    def hint(self) -> Line:
        if self.kind == SCORES:
            return [("cases: ", "muted"), ("right", "good"), (", ", "muted"), ("wrong", "bad")]
        return [(text.replace("━ ", "━"), style) for text, style in super().hint()]


class CurvePlot(AttemptPanel):
    """The ROC curve or the precision-recall curve: whole, or with `trace` as far as the threshold has come down."""

    def __init__(self, attempt: Attempt, kind: PlotKind, data: Callable[[], PlotData]) -> None:
        super().__init__(attempt)
        self._kind, self._data = kind, data
        self._whole_chart = cache(lambda _positive: self._make_whole_chart())

    @property
    def heights(self) -> Heights:
        return PLOT_HEIGHTS

    def heading(self) -> Line:
        title, y_name = ("ROC curve", "recall") if self._kind == ROC else ("PR curve", "precision")
        return [(title, ""), (f" · ↑ {y_name}", "italic muted")]

    def hint(self) -> Line:
        point = self._current_point()
        if point is None or "values" in self.attempt.hidden:
            return ()
        return [(f"● across {format_value(point.x, 2)}, up {format_value(point.y, 2)}", "warning")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        if self.attempt.step.trace:
            x, y = self._points_passed()
            chart = Chart(self._kind.x_name, [Trace(x, y, "good")])
            marks = [Point(*point, "good") for point in zip(x, y, strict=True)] if len(x) <= _MOST_MARKED_POINTS else []
        else:
            chart, marks = self._whole_chart(self.attempt.results.positive), []
        current = self._current_point()
        return chart.lines(width, height, self._data().braille, None, [*marks, current] if current else marks)

    def _current_point(self) -> Point | None:
        data = self._data()
        point = data.plots.plots[self._kind].point(data.outcomes)
        return Point(*point, "warning") if point else None

    def _points_passed(self) -> tuple[Floats, Floats]:
        """A point for each threshold from the highest down to the current one."""
        data = self._data()
        curve, axes = data.plots.curve, data.plots.plots[self._kind].point_metrics
        assert axes is not None
        thresholds = distinct_thresholds(curve)
        passed = thresholds[thresholds >= (data.threshold if data.threshold is not None else -np.inf)]
        x, y = (find_metric(name).of_outcomes(curve.at(passed[::-1], data.plots.flipped)) for name in axes)
        is_defined = np.isfinite(x) & np.isfinite(y)
        return x[is_defined], y[is_defined]

    def _make_whole_chart(self) -> Chart:
        """The explorer's chart or, in a step about the AUC, the curve over its shaded area."""
        plots = self._data().plots
        if self._kind != ROC or all(metric.id != "roc_auc" for metric in self.attempt.step.metrics):
            return plots.charts[self._kind]
        series = plots.plots[ROC].series[0]
        return Chart(ROC.x_name, [Trace(series.x, series.y, "good", shaded=True)])
