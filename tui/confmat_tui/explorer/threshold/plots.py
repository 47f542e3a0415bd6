"""The plots of one class's scores, each with the current threshold marked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from confmat.analysis.results import Results
from confmat.matrix import ConfusionMatrix, Floats
from confmat.metrics import Curve, Evidence, Outcomes, find_metric
from confmat.text import format_count, format_value, visible
from confmat_tui.toolkit.charts import Chart, Series, histogram_lines
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.panel import Panel, centred_message

PLOTS = ("Scores", "Metrics", "ROC", "Precision-recall", "Calibration")
_TRACED = {"precision": "third", "recall": "bad", "f1": "good"}


@dataclass(frozen=True, eq=False)
class Plots:
    """All that does not depend on the threshold. `prepare` works it out, off the UI thread."""

    curve: Curve
    judged: Curve
    """The positive class's curve: the same, or mirrored after a flip."""
    owner: str
    other: str
    flipped: bool
    own_threshold: float | None
    """A round threshold that gives the file's own decisions, if there is one."""

    @classmethod
    def prepare(cls, results: Results) -> Plots:
        scores, owner = results.selection.scores, results.threshold_owner
        assert scores is not None
        other = scores.labels[scores.labels[0] == owner] if len(scores.labels) == 2 else f"not {owner}"
        flipped = results.positive == other and not scores.confidence
        curve = scores.curve(owner)
        judged = scores.curve(other) if flipped and scores.has_curve(other) else curve.mirrored(1) if flipped else curve
        plots = cls(curve, judged, owner, other, flipped, _own_threshold(curve, results.selection.matrix, owner))
        _ = plots.charts
        return plots

    @cached_property
    def charts(self) -> dict[str, Chart]:
        curve, judged = self.curve, self.judged
        ends, share = np.array([0.0, 1.0]), judged.positive.total / (judged.positive.total + judged.negative.total or 1)
        diagonal = Series("", "faint", ends, ends)
        traced = [
            Series(name, style, *curve.against_threshold(find_metric(name), self.flipped))
            for name, style in _TRACED.items()
        ]
        return {
            "Metrics": Chart("threshold", traced, (curve.low, curve.high)),
            "ROC": Chart("false positive rate", [diagonal, Series("recall", "good", *judged.roc())]),
            "Precision-recall": Chart(
                "recall",
                [Series("", "faint", ends, np.full(2, share)), Series("precision", "good", *judged.precision_recall())],
            ),
            "Calibration": Chart("score", [diagonal, Series("true share", "good", *curve.calibration())]),
        }

    def histogram(self, bins: int) -> tuple[Floats, Floats, Floats]:
        if bins not in self._histograms:
            self._histograms[bins] = self.curve.histogram(bins)
        return self._histograms[bins]

    @cached_property
    def _histograms(self) -> dict[int, tuple[Floats, Floats, Floats]]:
        return {}


def _own_threshold(curve: Curve, matrix: ConfusionMatrix, owner: str) -> float | None:
    if matrix.negative_of(owner) is None:
        return None
    own = Evidence(matrix, owner).outcomes
    candidates = np.array([0.5, 0, *np.arange(1, 20) / 20, *np.arange(1, 100) / 100, *np.arange(1, 1000) / 1000])
    counts = curve.at(candidates)
    same = candidates[(counts.tp == own.tp) & (counts.fp == own.fp)]
    return float(same[0]) if len(same) else None


@dataclass(frozen=True)
class PlotState:
    plots: Plots
    threshold: float | None
    outcomes: Outcomes | None
    """At the threshold or, without one, of the file's own decisions."""
    braille: bool
    confidence: bool = False


class PlotPanel(Panel):
    def __init__(self, state: Callable[[], PlotState | str], name: Callable[[], str]) -> None:
        """`state` gives a message where there is nothing to plot."""
        super().__init__()
        self._state, self._plot = state, name
        self._legend: Line = ()

    def heading(self) -> Line:
        name = self._plot()
        title = {"Scores": "Scores by true class", "Metrics": "Metrics by threshold"}.get(name, name)
        return [(title, ""), (f" · ↑↓ {PLOTS.index(name) + 1} of {len(PLOTS)}", "muted")] if self._legend else ()

    def hint(self) -> Line:
        return self._legend

    def draw(self, width: int, height: int) -> Sequence[Line]:
        state, name = self._state(), self._plot()
        self._legend = ()
        if isinstance(state, str):
            return centred_message(state, width, height)
        if name == "Scores":
            self._legend = [("right", "good"), (" or ", "muted"), ("wrong", "bad"), (" calls · √ scale", "muted")]
            return _histogram(state, width, height)
        chart = state.plots.charts[name]
        self._legend = [
            span
            for series in chart.series
            if series.name
            for span in (("━ ", series.style), (f"{series.name} ", "muted"))
        ]
        self._legend += [("··· " + {"Calibration": "ideal"}.get(name, "chance"), "faint")] if name != "Metrics" else []
        if name == "Calibration" and not state.plots.curve.probabilities:
            return centred_message(
                "Calibration needs probabilities, and these scores are on another scale.", width, height
            )
        points = _points(name, state)
        if name in ("ROC", "Precision-recall") and points:
            self._legend += [(f" ● {format_value(points[0][0], 2)}, {format_value(points[0][1], 2)}", "warning")]
        return chart.lines(
            width, height, state.braille, state.threshold if name in ("Metrics", "Calibration") else None, points
        )


def _points(name: str, state: PlotState) -> list[tuple[float, float, str]]:
    def value(metric: str) -> float:
        return float(find_metric(metric).of_outcomes(state.outcomes)) if state.outcomes else np.nan

    if name == "Metrics":
        return (
            []
            if state.threshold is None
            else [(state.threshold, value(metric), style) for metric, style in _TRACED.items()]
        )
    axes = {"ROC": ("fpr", "recall"), "Precision-recall": ("recall", "precision")}.get(name)
    return [(value(axes[0]), value(axes[1]), "warning")] if axes and state.outcomes else []


def _histogram(state: PlotState, width: int, height: int) -> list[Line]:
    plots = state.plots
    edges, above, below = plots.histogram(width)
    tags = [""] * 4
    if state.threshold is not None:
        counts = plots.curve.at(state.threshold)
        names = ("FP", "TN", "TP", "FN") if plots.flipped else ("FN", "TP", "TN", "FP")
        names = ("held", "kept", "held", "kept") if state.confidence else names
        tags = [
            f"{name} {format_count(count)}"
            for name, count in zip(names, (counts.fn, counts.tp, counts.tn, counts.fp), strict=True)
        ]
    sides = [(visible(plots.owner), above), (visible(plots.other), below)]
    return histogram_lines(edges, sides, state.threshold, tags, height, "score")
