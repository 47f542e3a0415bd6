"""The plots of one class's scores, each with the current threshold marked."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from confmat.analysis.results import Results
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, Outcomes, find_metric
from confmat.metrics.curves.curve import Curve
from confmat.report.plots import Plot, calibration_plot, precision_recall_plot, roc_plot, threshold_plot
from confmat.structs import Frozen
from confmat.text import format_count, format_value, quoted, visible
from confmat_tui.toolkit.charts import HISTOGRAM_AXIS_WIDTH, Chart, HistogramSide, Point, Trace, histogram_lines
from confmat_tui.toolkit.lines import Line, Span, centred_message, first_that_fits
from confmat_tui.toolkit.panel import Panel


class PlotKind(NamedTuple):
    name: str
    title: str
    x_name: str
    reference: str = ""
    """What its dotted line stands for."""


SCORES = PlotKind("Scores", "Scores by true class", "score")
METRICS = PlotKind("Metrics", "Metrics by threshold", "threshold")
ROC = PlotKind("ROC", "ROC", "false positive rate", "chance")
PRECISION_RECALL = PlotKind("Precision-recall", "Precision-recall", "recall", "chance")
CALIBRATION = PlotKind("Calibration", "Calibration", "score")
PLOTS = (SCORES, METRICS, ROC, PRECISION_RECALL, CALIBRATION)

_METRIC_STYLES = {"precision": "third", "recall": "bad", "f1": "good"}


class ScorePlots:
    """All that does not depend on the threshold. Making one sorts the scores, so it is made off the UI thread."""

    def __init__(self, results: Results) -> None:
        scores = results.selection.scores
        assert scores is not None
        self.owner = results.threshold_owner
        """The class that a high score means."""
        others = [label for label in scores.labels if label != self.owner]
        self.other = others[0] if len(scores.labels) == 2 else f"not {self.owner}"
        self.flipped = results.positive == self.other and not scores.confidence
        """True if the positive class is the one with the low scores."""
        self.curve = positives = scores.curve(self.owner)
        if self.flipped:
            positives = scores.curve(self.other) if scores.has_curve(self.other) else self.curve.mirrored(1)
        self.is_one_of_many = not scores.confidence and (len(scores.labels) > 2 or results.is_multi_label)
        self.own_threshold = _own_threshold(self.curve, results.selection.matrix, self.owner)
        self.plots = {
            METRICS: threshold_plot(self.curve, list(_METRIC_STYLES), self.flipped),
            ROC: roc_plot([("recall", positives)]),
            PRECISION_RECALL: precision_recall_plot([("precision", positives)]),
            CALIBRATION: calibration_plot("true share", scores, self.owner),
        }
        self.charts = {kind: _chart(kind, plot) for kind, plot in self.plots.items()}
        self.areas = (
            {ROC: ("AUC", positives.ranking.auc), PRECISION_RECALL: ("AP", positives.ranking.average_precision)}
            if self.is_one_of_many
            else {}
        )
        """The class's own, since the metrics beside its plots are over all classes until one is positive."""
        self.histogram = cache(self.curve.histogram)

    def class_in(self, kind: PlotKind) -> str:
        """The class that a plot takes as positive."""
        return self.other if self.flipped and kind != CALIBRATION else self.owner


def _series_style(kind: PlotKind, name: str) -> str:
    return _METRIC_STYLES[name] if kind == METRICS else "good"


def _chart(kind: PlotKind, plot: Plot) -> Chart:
    traces = [Trace(series.x, series.y, _series_style(kind, series.name)) for series in plot.series]
    if plot.reference is not None:
        traces.insert(0, Trace(np.array(plot.x_range, float), np.array(plot.reference, float), "faint", dotted=True))
    counts = [plot.tenth_counts.get(tenth, "") for tenth in range(10)]
    return Chart(kind.x_name, traces, plot.x_range, counts, "n  ")


def _own_threshold(curve: Curve, matrix: ConfusionMatrix, owner: str) -> float | None:
    """The roundest threshold that gives the file's own decisions, if any does."""
    if matrix.negative_of(owner) is None:
        return None
    own = Evidence(matrix, owner).outcomes
    candidates = np.array([0.5, 0, *np.arange(1, 20) / 20, *np.arange(1, 100) / 100, *np.arange(1, 1000) / 1000])
    counts = curve.at(candidates)
    same = candidates[(counts.tp == own.tp) & (counts.fp == own.fp)]
    return float(same[0]) if len(same) else None


class PlotData(Frozen):
    """What a plot panel draws."""

    plots: ScorePlots
    threshold: float | None
    outcomes: Outcomes | None
    """At the threshold or, without one, of the file's own decisions."""
    braille: bool
    is_confidence: bool = False


class PlotPanel(Panel):
    ALLOW_SELECT = False

    def __init__(self, kind: PlotKind = SCORES) -> None:
        super().__init__()
        self.kind = kind
        self.data: PlotData | str = ""
        """A message, where there is nothing to plot."""

    def heading(self) -> Line:
        if isinstance(self.data, str):
            return [("Threshold", "")]
        kind, plots = self.kind, self.data.plots
        title, place = (kind.title, ""), (f" · ↑↓ {PLOTS.index(kind) + 1} of {len(PLOTS)}", "muted")
        if kind == SCORES or not plots.is_one_of_many:  # The histogram names its classes itself.
            return [title, place]
        whose = (f" for {quoted(plots.class_in(kind), 20)}", "")
        return first_that_fits(
            self.frame_room, [title, whose, place], [(kind.name, ""), whose, place], [(kind.name, ""), whose]
        )

    def hint(self) -> Line:
        if isinstance(self.data, str):
            return ()
        if self.kind == SCORES:
            return [("right", "good"), (" or ", "muted"), ("wrong", "bad"), (" calls · √ scale", "muted")]
        plot, legend = self.data.plots.plots[self.kind], list[Span]()
        if plot.caption:
            return [(plot.caption, "muted"), (" ··· ideal", "faint")]
        for series in plot.series:
            legend += [("━ ", _series_style(self.kind, series.name)), (f"{series.name.replace('f1', 'F1')} ", "muted")]
        if self.kind.reference:
            legend.append((f"··· {self.kind.reference}", "faint"))
        if point := plot.point(self.data.outcomes):
            legend.append((f" ● {format_value(point[0], 2)}, {format_value(point[1], 2)}", "warning"))
        elif area := self.data.plots.areas.get(self.kind):
            legend.append((f" · its {area[0]} {format_value(area[1])}", "muted"))
        return legend

    def draw(self, width: int, height: int) -> Sequence[Line]:
        data, kind = self.data, self.kind
        if isinstance(data, str):
            return centred_message(data, width, height)
        if kind == SCORES:
            return _histogram(data, width, height)
        if kind == CALIBRATION and not data.plots.curve.probabilities:
            message = "Calibration needs probabilities, and these scores are on another scale."
            return centred_message(message, width, height)
        rule = data.threshold if kind in (METRICS, CALIBRATION) else None
        return data.plots.charts[kind].lines(width, height, data.braille, rule, _points(kind, data))


def _points(kind: PlotKind, data: PlotData) -> list[Point]:
    """Where the current decisions lie in a plot."""
    if kind == METRICS and data.threshold is not None and data.outcomes is not None:
        return [
            Point(data.threshold, float(find_metric(name).of_outcomes(data.outcomes)), style)
            for name, style in _METRIC_STYLES.items()
        ]
    point = data.plots.plots[kind].point(data.outcomes)
    return [Point(*point, "warning")] if point else []


def _histogram(data: PlotData, width: int, height: int) -> list[Line]:
    plots = data.plots
    edges, owners, others = plots.histogram(max(1, width - HISTOGRAM_AXIS_WIDTH))
    tags = _corner_tags(data)
    above = HistogramSide(visible(plots.owner), owners, tags[0], tags[1])
    below = HistogramSide(visible(plots.other), others, tags[2], tags[3])
    return histogram_lines(edges, above, below, data.threshold, height, SCORES.x_name)


def _corner_tags(data: PlotData) -> list[str]:
    """The owner's rows below and above the threshold, and then the other rows', each with its name."""
    if data.threshold is None:
        return [""] * 4
    if data.is_confidence:
        names = ("held", "kept", "held", "kept")
    else:
        names = ("FP", "TN", "TP", "FN") if data.plots.flipped else ("FN", "TP", "TN", "FP")
    counts = data.plots.curve.at(data.threshold)
    sizes = (counts.fn, counts.tp, counts.tn, counts.fp)
    return [f"{name} {format_count(size)}" for name, size in zip(names, sizes, strict=True)]
