"""What each plot of a model's scores shows. The app draws these in characters, and the reports as SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from confmat.matrix import Floats
from confmat.metrics import Outcomes, Scores, find_metric
from confmat.metrics.curves.curve import Curve
from confmat.structs import Frozen, field, replace
from confmat.text import format_value

NamedCurves = Sequence[tuple[str, Curve]]


class Series(NamedTuple):
    name: str
    x: Floats
    y: Floats


class Plot(Frozen):
    title: str
    axes: tuple[str, str]
    series: Sequence[Series]
    reference: tuple[float, float] | None = None
    """The heights, at the left and at the right, of the line for chance or for the ideal."""
    point_metrics: tuple[str, str] | None = None
    """The metrics along the two axes, where one set of decisions is a point in the plot."""
    x_range: tuple[float, float] = (0, 1)
    highest: float = 1
    filled: bool = False
    tenth_counts: Mapping[int, str] = field(default_factory=dict)
    """How many rows are behind the point in each tenth of the horizontal axis."""
    caption: str = ""

    def point(self, outcomes: Outcomes | None) -> tuple[float, float] | None:
        """Where these decisions lie in the plot; None if they have no place in it."""
        if outcomes is None or self.point_metrics is None:
            return None
        x, y = (float(find_metric(name).of_outcomes(outcomes)) for name in self.point_metrics)
        return (x, y) if math.isfinite(x) and math.isfinite(y) else None


def roc_plot(curves: NamedCurves) -> Plot:
    series = [Series(name, *curve.roc()) for name, curve in curves]
    return Plot("ROC curve", ("False positive rate", "Recall"), series, (0, 1), ("fpr", "recall"))


def precision_recall_plot(curves: NamedCurves) -> Plot:
    """Chance is the class's share of the rows, so it is drawn only for a single curve."""
    series = [Series(name, *curve.precision_recall()) for name, curve in curves]
    chance = None
    if len(curves) == 1:
        positives, negatives = curves[0][1].positive.total, curves[0][1].negative.total
        share = positives / (positives + negatives or 1)
        chance = share, share
    return Plot("Precision and recall", ("Recall", "Precision"), series, chance, ("recall", "precision"))


def calibration_plot(name: str, scores: Scores, label: str) -> Plot:
    """One class's probabilities, by tenths. It has no points for scores on another scale."""
    plot = Plot("Calibration", ("Mean score", "Share of the cases"), [Series(name, np.zeros(0), np.zeros(0))], (0, 1))
    if not scores.probabilities:
        return plot
    calibration = scores.calibration(label)
    rows, stated, observed = calibration.tenths
    caption = f"error {format_value(calibration.error)}"
    if scores.has_row_counts:
        caption += f", by chance {format_value(calibration.error_by_chance)}"
    counts = [(min(int(x * 10 + 1e-9), 9), _short_count(size)) for x, size in zip(stated, rows, strict=True)]
    return replace(plot, series=[Series(name, stated, observed)], tenth_counts=dict(counts), caption=caption)


def _short_count(count: float) -> str:
    """In at most four characters, such as 812, 1.2k or 35M."""
    for unit in ("", "k", "M", "G", "T"):
        if count < 999.5:
            return f"{count:.1f}".removesuffix(".0") + unit if count < 9.95 else f"{count:.0f}{unit}"
        count /= 1000
    return "1P"


def threshold_plot(curve: Curve, metrics: Sequence[str], flipped: bool) -> Plot:
    """Each metric against the threshold. With `flipped`, the positive class is the one with the low scores."""
    series = [Series(name, *curve.against_threshold(find_metric(name), flipped)) for name in metrics]
    return Plot("Metrics by threshold", ("Threshold", "Value"), series, x_range=(curve.low, curve.high))


def histogram_plot(curve: Curve, axis: str, names: tuple[str, str], bins: int) -> Plot:
    """The scores of the positive rows and of the negative rows, each as the outline of a histogram."""
    edges, *sides = curve.histogram(bins)
    series = [
        Series(name, np.repeat(edges, 2), np.concatenate([[0], np.repeat(counts, 2), [0]]))
        for name, counts in zip(names, sides, strict=True)
    ]
    tallest = max(float(counts.max()) for counts in sides) or 1.0
    # A multiple of four, so that the axis's quarters are round numbers.
    unit = 4 * max(1.0, 10 ** np.floor(np.log10(tallest / 8)))
    low, high = float(edges[0]), float(edges[-1])
    return Plot(
        "Scores by true class",
        (axis, "Cases"),
        series,
        x_range=(0, 1) if curve.probabilities and high - low > 0.5 else (low, high),
        highest=float(np.ceil(tallest / unit) * unit),
        filled=True,
    )
