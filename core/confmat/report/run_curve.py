"""The metric that ranks some training steps, drawn over them as SVG."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from confmat.fitting import shortened
from confmat.report.content import Report
from confmat.report.drawing import BLUE, FAINT, INK, MUTED, ORANGE, PAPER, element, length, line, picture, text
from confmat.text import format_value

if TYPE_CHECKING:
    from confmat.records.models import ModelRow

WIDTH, HEIGHT = 1000, 270
LEFT, RIGHT, TOP, BOTTOM = 60, 950, 50, 230
_LEGEND = {"best": (BLUE, BLUE, 7), "tied": (PAPER, BLUE, 5), "a class collapsed": (ORANGE, ORANGE, 5)}
"""Each mark's fill, outline and radius."""


def run_curve(report: Report) -> str:
    """Empty unless the models are steps, with values to draw."""
    ranking = report.ranking
    if ranking is None or not ranking.ordered:
        return ""
    metric, models = ranking.metric, report.models([ranking.metric])
    values = {at: each.metrics[metric.id].value for at, each in enumerate(models) if metric.id in each.metrics}
    known = {at: value for at, value in values.items() if value is not None}
    if len(known) < 2:
        return ""
    low, high = min(known.values()), max(known.values())
    xs = [LEFT + 20 + (RIGHT - LEFT - 40) * at / (len(models) - 1) for at in range(len(models))]
    ys = {
        at: BOTTOM - (BOTTOM - TOP) * ((value - low) / (high - low) if high > low else 0.5)
        for at, value in known.items()
    }
    points = " ".join(f"{xs[at]:.1f},{y:.1f}" for at, y in ys.items())
    title = f"{metric.name} at each step"
    parts = [
        text(0, 12, title, 17, font_weight=700),
        *_axes(low, high, xs, [model.name for model in models]),
        element("polyline", points=points, fill="none", stroke=FAINT, stroke_width=2),
        *(_mark(xs[at], y, _kind(models[at])) for at, y in ys.items()),
        *_legend({_kind(model) for model in models}),
    ]
    return picture((WIDTH, HEIGHT), title, "".join(parts))


def _kind(model: ModelRow) -> str:
    return "a class collapsed" if model.collapsed else model.standing


def _mark(x: float, y: float, kind: str) -> str:
    fill, outline, radius = _LEGEND.get(kind, (MUTED, MUTED, 2.5))
    return element("circle", cx=x, cy=y, r=radius, fill=fill, stroke=outline, stroke_width=2)


def _axes(low: float, high: float, xs: Sequence[float], names: Sequence[str]) -> Iterator[str]:
    for share in (0, 0.5, 1):
        y = BOTTOM - (BOTTOM - TOP) * share
        yield line(LEFT, y, RIGHT, y) + text(LEFT - 8, y, format_value(low + (high - low) * share), 12, MUTED, "end")
    short = shortened(names, 16)
    stride = math.ceil((max(length(name, 12) for name in short) + 12) / (xs[1] - xs[0]))
    for x, name in zip(xs[::stride], short[::stride], strict=True):
        yield text(x, BOTTOM + 22, name, 12, MUTED, "middle")


def _legend(kinds: set[str]) -> Iterator[str]:
    x = float(RIGHT)
    for kind in reversed([each for each in _LEGEND if each in kinds]):
        x -= length(kind, 13) + 30
        yield _mark(x + 8, 12, kind) + text(x + 21, 12, kind, 13, INK)
