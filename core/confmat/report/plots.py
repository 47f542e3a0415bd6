"""The plots of a model's scores, as SVG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from confmat.fitting import shortened
from confmat.matrix import Floats
from confmat.metrics import Curve, Outcomes
from confmat.report.content import Report
from confmat.report.drawing import BLUE, FAINT, INK, MUTED, ORANGE, PAPER, box, element, line, picture, text, turned
from confmat.text import format_count, quoted

WIDTH, HEIGHT = 440, 350
LEFT, RIGHT, TOP, BOTTOM = 64, 420, 40, 270
_COLOURS = (BLUE, ORANGE, "#0b8f72", "#a8509b", "#55606e", "#56b4e9")
_BINS = 30


@dataclass(frozen=True)
class Plot:
    title: str
    axes: tuple[str, str]
    series: Sequence[tuple[str, tuple[Floats, Floats]]]
    reference: tuple[float, float] | None = None
    """The heights of a dashed line at the left and at the right."""
    point: tuple[float, float] | None = None
    x_range: tuple[float, float] = (0, 1)
    highest: float = 1
    filled: bool = False

    def drawn(self) -> str:
        return picture((WIDTH, HEIGHT), self.title, "".join([*self._frame(), *self._marks(), *self._legend()]))

    def _place(self, x: float, y: float) -> tuple[float, float]:
        low, high = self.x_range
        share = (x / 2 - low / 2) / (high / 2 - low / 2 or 1)
        return LEFT + (RIGHT - LEFT) * share, BOTTOM - (BOTTOM - TOP) * y / self.highest

    def _frame(self) -> Iterator[str]:
        yield text(LEFT, 14, self.title, 15, font_weight=600)
        low, high = self.x_range
        for share in (0, 0.25, 0.5, 0.75, 1):
            x, y = LEFT + (RIGHT - LEFT) * share, BOTTOM - (BOTTOM - TOP) * share
            value, height = low * (1 - share) + high * share, self.highest * share
            digits = 3 if high - low > abs(high) / 10 else 6
            yield line(LEFT, y, RIGHT, y)
            yield text(LEFT - 8, y, format_count(height) if height < 1e4 else f"{height:.2g}", 11, MUTED, "end")
            yield text(x, BOTTOM + 14, f"{value:.{digits}g}", 11, MUTED, "middle")
        yield text((LEFT + RIGHT) / 2, BOTTOM + 34, self.axes[0], 12, MUTED, "middle")
        yield turned(10, (TOP + BOTTOM) / 2, -90, text(0, 0, self.axes[1], 12, MUTED, "middle"))

    def _marks(self) -> Iterator[str]:
        if self.reference:
            ends = (*self._place(0, self.reference[0]), *self._place(1, self.reference[1]))
            yield line(*ends, FAINT, stroke_dasharray="5 4", stroke_width=1.5)
        for (_, (xs, ys)), colour in zip(self.series, _COLOURS, strict=False):
            places = list(map(self._place, xs.tolist(), ys.tolist()))
            points, fill = " ".join(f"{x:.1f},{y:.1f}" for x, y in places), colour if self.filled else "none"
            yield element("polyline", points=points, fill=fill, fill_opacity=0.2, stroke=colour, stroke_width=2)
            if len(places) <= 10:
                yield from (element("circle", cx=x, cy=y, r=3, fill=colour) for x, y in places)
        if self.point:
            yield _dot(*self._place(*self.point))

    def _legend(self) -> Iterator[str]:
        names = shortened([name for name, _ in self.series], 14 if len(self.series) > 2 else 22)
        step = 120 if len(names) > 2 else 180
        for at, (name, colour) in enumerate(zip(names, _COLOURS, strict=False)):
            x, y = LEFT + step * (at % 3), BOTTOM + 54 + 17 * (at // 3)
            yield box(x, y - 2, 12, 4, colour) + text(x + 17, y, name, 12)
        if self.point:
            yield _dot(LEFT + step + 6, BOTTOM + 54) + text(LEFT + step + 17, BOTTOM + 54, "the matrix above", 12)


def _dot(x: float, y: float) -> str:
    return element("circle", cx=x, cy=y, r=5, fill=INK, stroke=PAPER, stroke_width=2)


def plots(report: Report) -> list[Plot]:
    results = report.results
    scores, positive = results.evidence.scores, results.positive
    if scores is None or not scores.n:
        return []
    if scores.confidence:
        curve = scores.curve(scores.owners[0])
        found = [_histogram(curve, "Confidence", "right", "wrong"), _calibration([("right answers", curve)])]
    elif positive is not None and scores.has_curve(positive):
        evidence, curves = results.counts_evidence, [(positive, scores.curve(positive))]
        axis, negative = f"Score for {quoted(positive, 30)}", evidence.negative or "the rest"
        found = [_histogram(curves[0][1], axis, positive, negative), _calibration(curves)]
        found += _rankings(curves, evidence.outcomes)
    else:
        table = report.classes
        worst = [table.labels[at] for at in np.argsort(table.f1, kind="stable").tolist()]
        scored = [label for label in worst if label in scores.support and scores.has_curve(label)]
        curves = [(label, scores.uncached_curve(label)) for label in scored[: len(_COLOURS)]]
        found = _rankings(curves, None, f", the {len(curves)} worst classes" if len(scored) > len(curves) else "")
    return [plot for plot in found if any(len(xs) for _, (xs, _) in plot.series)]


def _rankings(curves: Sequence[tuple[str, Curve]], now: Outcomes | None, ending: str = "") -> list[Plot]:
    on_roc = on_precision = chance = None
    if now is not None and now.positives and now.negatives:
        recall, chance = now.tp / now.positives, (now.positives / now.n,) * 2
        on_roc = now.fp / now.negatives, recall
        on_precision = (recall, now.tp / now.predicted_positives) if now.predicted_positives else None
    rocs = [(name, curve.roc()) for name, curve in curves]
    precisions = [(name, curve.precision_recall()) for name, curve in curves]
    return [
        Plot(f"ROC curve{ending}", ("False positive rate", "Recall"), rocs, (0, 1), on_roc),
        Plot(f"Precision and recall{ending}", ("Recall", "Precision"), precisions, chance, on_precision),
    ]


def _calibration(curves: Sequence[tuple[str, Curve]]) -> Plot:
    series = [(name, curve.calibration()) for name, curve in curves]
    return Plot("Calibration", ("Mean score", "Share of the rows"), series, (0, 1))


def _histogram(curve: Curve, axis: str, positive: str, negative: str) -> Plot:
    edges, *sides = curve.histogram(_BINS)
    steps = [(np.repeat(edges, 2), np.concatenate([[0], np.repeat(counts, 2), [0]])) for counts in sides]
    tallest = max(float(counts.max()) for counts in sides) or 1.0
    unit = 4 * max(1.0, 10 ** np.floor(np.log10(tallest / 8)))
    low, high = float(edges[0]), float(edges[-1])
    return Plot(
        "Scores by true class",
        (axis, "Rows"),
        list(zip((positive, negative), steps, strict=True)),
        x_range=(0, 1) if curve.probabilities and high - low > 0.5 else (low, high),
        highest=float(np.ceil(tallest / unit) * unit),
        filled=True,
    )
