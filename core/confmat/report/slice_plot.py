"""Each slice's metrics with their 95% intervals, drawn as SVG."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from confmat.fitting import shortened
from confmat.metrics import Metric
from confmat.records.slices import SliceRow
from confmat.report.content import Report
from confmat.report.drawing import BLUE, EMPTY, FAINT, INK, MUTED, ORANGE, box, element, length, line, picture, text
from confmat.text import format_value, visible

WIDTH, TOP, ROW_HEIGHT, GUTTER = 1000, 34, 26, 36
MOST_PANELS, MOST_SLICES = 4, 40


def slice_plot(report: Report) -> str:
    """A panel for each of the first few metrics that have intervals. Empty for one slice, or for too many."""
    table = report.shown_slices
    if table is None or not 1 < len(table.rows) <= MOST_SLICES:
        return ""
    spreads = (table.spread.get(metric.id) for metric in report.slice_metrics)
    metrics = [each.metric for each in spreads if each and each.difference_interval][:MOST_PANELS]
    if not metrics:
        return ""
    names = shortened([visible(row.name) for row in table.rows], 30)
    left, bottom = max(length(name, 13) for name in names) + 24, TOP + ROW_HEIGHT * len(names)
    width = (WIDTH - left) / len(metrics)
    parts = [box(0, TOP + ROW_HEIGHT * at, WIDTH, ROW_HEIGHT, EMPTY) for at in range(0, len(names), 2)]
    parts += [text(8, _height_of(at), name, 13) for at, name in enumerate(names)]
    for place, metric in enumerate(metrics):
        overall = report.sliced_results.value(metric.id)
        parts += _panel(metric, table.rows, overall, left + place * width, width - GUTTER)
    legend = "Lines are 95% intervals, and the dashes mark all cases. An orange diamond differs beyond chance."
    parts.append(text(0, bottom + 44, legend, 13, MUTED))
    return picture((WIDTH, bottom + 56), f"Metrics by {visible(table.column)}", "".join(parts))


def _height_of(row: int) -> float:
    return TOP + ROW_HEIGHT * (row + 0.5)


def _panel(metric: Metric, rows: Sequence[SliceRow], overall: float | None, left: float, width: float) -> Iterator[str]:
    cells = [row.metrics[metric.id] for row in rows]
    numbers = [each for cell in cells for each in (cell.value, *(cell.interval or ())) if each is not None]
    low, high = _axis([each for each in numbers if math.isfinite(each)])
    bottom = TOP + ROW_HEIGHT * len(rows)

    def x(value: float) -> float:
        return left + width * (min(max(value, low), high) - low) / (high - low)

    yield text(left + width / 2, 14, metric.name, 14, INK, "middle", font_weight=700)
    for tick in (low, (low + high) / 2, high):
        yield line(x(tick), TOP, x(tick), bottom) + text(x(tick), bottom + 14, f"{tick:.3g}", 12, MUTED, "middle")
    if overall is not None:
        yield line(x(overall), TOP, x(overall), bottom, MUTED, stroke_dasharray="3 3")
    for at, (row, cell) in enumerate(zip(rows, cells, strict=True)):
        y, is_apart = _height_of(at), metric.id in row.apart
        if cell.interval is not None:
            yield line(x(cell.interval[0]), y, x(cell.interval[1]), y, ORANGE if is_apart else FAINT, stroke_width=3)
        if cell.value is not None:
            yield _mark(x(cell.value), y, is_apart, format_value(cell.value))


def _axis(numbers: Sequence[float]) -> tuple[float, float]:
    """From 0, so that a small gap looks small, to a round number past the highest."""
    low, high = min(0.0, math.floor(min(numbers) * 10) / 10), max(numbers)
    step = 10.0 ** math.floor(math.log10(high - low)) if high > low else 1.0
    return low, max(math.ceil(high / step - 1e-9) * step, low + step)


def _mark(x: float, y: float, is_apart: bool, value: str) -> str:
    hint = element("title", value)
    if is_apart:
        return element("path", hint, d=f"M{x - 7:.1f} {y:.1f}l7 -7l7 7l-7 7z", fill=ORANGE, stroke=INK)
    return element("circle", hint, cx=x, cy=y, r=4.5, fill=BLUE)
