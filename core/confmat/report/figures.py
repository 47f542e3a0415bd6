"""The plots of a model's scores, drawn as SVG."""

from collections.abc import Iterator

import numpy as np

from confmat.analysis.results import Results
from confmat.fitting import shortened
from confmat.metrics import Scores
from confmat.report.content import Report
from confmat.report.drawing import BLUE, FAINT, INK, MUTED, ORANGE, PAPER, box, element, line, picture, text, turned
from confmat.report.plots import Plot, calibration_plot, histogram_plot, precision_recall_plot, roc_plot
from confmat.structs import Frozen, replace
from confmat.text import format_count, format_value, quoted

WIDTH, HEIGHT = 440, 350
LEFT, RIGHT, TOP, BOTTOM = 64, 420, 40, 270
_COLOURS = (BLUE, ORANGE, "#0b8f72", "#a8509b", "#55606e", "#56b4e9")
_BINS = 30


class Figure(Frozen):
    plot: Plot
    point: tuple[float, float] | None = None
    """Where the report's matrix lies in the plot."""

    def drawn(self) -> str:
        return picture((WIDTH, HEIGHT), self.plot.title, "".join([*self._frame(), *self._marks(), *self._legend()]))

    def _place(self, x: float, y: float) -> tuple[float, float]:
        low, high = self.plot.x_range
        share = (x / 2 - low / 2) / (high / 2 - low / 2 or 1)
        return LEFT + (RIGHT - LEFT) * share, BOTTOM - (BOTTOM - TOP) * y / self.plot.highest

    def _frame(self) -> Iterator[str]:
        yield text(LEFT, 14, self.plot.title, 15, font_weight=600)
        low, high = self.plot.x_range
        for share in (0, 0.25, 0.5, 0.75, 1):
            x, y = LEFT + (RIGHT - LEFT) * share, BOTTOM - (BOTTOM - TOP) * share
            value, height = low * (1 - share) + high * share, self.plot.highest * share
            digits = 3 if high - low > abs(high) / 10 else 6
            yield line(LEFT, y, RIGHT, y)
            yield text(LEFT - 8, y, format_count(height) if height < 1e4 else f"{height:.2g}", 11, MUTED, "end")
            yield text(x, BOTTOM + 14, f"{value:.{digits}g}", 11, MUTED, "middle")
        for tenth, count in self.plot.tenth_counts.items():
            yield text(LEFT + (RIGHT - LEFT) * (tenth + 0.5) / 10, TOP - 8, count, 10, MUTED, "middle")
        if self.plot.tenth_counts:
            yield text(RIGHT, 14, "cases in each tenth", 10, MUTED, "end")
        yield text((LEFT + RIGHT) / 2, BOTTOM + 34, self.plot.axes[0], 12, MUTED, "middle")
        yield turned(10, (TOP + BOTTOM) / 2, -90, text(0, 0, self.plot.axes[1], 12, MUTED, "middle"))

    def _marks(self) -> Iterator[str]:
        if self.plot.reference:
            ends = (*self._place(0, self.plot.reference[0]), *self._place(1, self.plot.reference[1]))
            yield line(*ends, FAINT, stroke_dasharray="5 4", stroke_width=1.5)
        for (_, xs, ys), colour in zip(self.plot.series, _COLOURS, strict=False):
            places = list(map(self._place, xs.tolist(), ys.tolist()))
            points, fill = " ".join(f"{x:.1f},{y:.1f}" for x, y in places), colour if self.plot.filled else "none"
            yield element("polyline", points=points, fill=fill, fill_opacity=0.2, stroke=colour, stroke_width=2)
            if len(places) <= 10:
                yield from (element("circle", cx=x, cy=y, r=3, fill=colour) for x, y in places)
        if self.point:
            yield _dot(*self._place(*self.point))

    def _legend(self) -> Iterator[str]:
        names = shortened([series.name for series in self.plot.series], 14 if len(self.plot.series) > 2 else 22)
        step = 120 if len(names) > 2 else 180
        for at, (name, colour) in enumerate(zip(names, _COLOURS, strict=False)):
            x, y = LEFT + step * (at % 3), BOTTOM + 54 + 17 * (at // 3)
            yield box(x, y - 2, 12, 4, colour) + text(x + 17, y, name, 12)
        if self.plot.caption:
            yield text(LEFT, BOTTOM + 71, self.plot.caption, 10, MUTED)
        if self.point:
            yield _dot(LEFT + step + 6, BOTTOM + 54) + text(LEFT + step + 17, BOTTOM + 54, "the matrix above", 12)


def _dot(x: float, y: float) -> str:
    return element("circle", cx=x, cy=y, r=5, fill=INK, stroke=PAPER, stroke_width=2)


def figures(report: Report) -> list[Figure]:
    """The plots that suit the report's scores; none where it has no scores."""
    results = report.results
    scores, positive = results.evidence.scores, results.positive
    if scores is None or not scores.n:
        return []
    outcomes = None
    if scores.confidence:
        curve = scores.curve(scores.owners[0])
        plots = [
            histogram_plot(curve, "Confidence", ("right", "wrong"), _BINS),
            _calibration("right answers", scores, scores.owners[0], results),
        ]
    elif positive is not None and scores.has_curve(positive):
        curve, outcomes = scores.curve(positive), results.counts_evidence.outcomes
        names = positive, results.counts_evidence.negative or "the rest"
        plots = [
            histogram_plot(curve, f"Score for {quoted(positive, 30)}", names, _BINS),
            _calibration(positive, scores, positive, results),
            roc_plot([(positive, curve)]),
            precision_recall_plot([(positive, curve)]),
        ]
    else:
        plots = _of_the_worst_classes(report, scores)
        if scores.probabilities and len(scores.owners) > 1 and positive is None:
            top = scores.top_answer
            plots.insert(0, _calibration("right top answers", top, top.owners[0], results))
    return [Figure(plot, plot.point(outcomes)) for plot in plots if any(len(series.x) for series in plot.series)]


def _calibration(name: str, scores: Scores, label: str, results: Results) -> Plot:
    plot = calibration_plot(name, scores, label)
    metrics = {"slope": "calibration_slope", "observed over expected": "observed_over_expected"}
    values = (f"{word} {format_value(value, 2)}" for word, each in metrics.items() if (value := results.value(each)))
    return replace(plot, caption=" · ".join([plot.caption, *values]))


def _of_the_worst_classes(report: Report, scores: Scores) -> list[Plot]:
    table = report.classes
    worst = [table.labels[at] for at in np.argsort(table.f1, kind="stable").tolist()]
    scored = [label for label in worst if label in scores.support and scores.has_curve(label)]
    curves = [(label, scores.curve(label)) for label in scored[: len(_COLOURS)]]
    ending = f", the {len(curves)} worst classes" if len(scored) > len(curves) else ""
    return [replace(plot, title=plot.title + ending) for plot in (roc_plot(curves), precision_recall_plot(curves))]
