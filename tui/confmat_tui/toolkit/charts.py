"""Line charts in Braille dots or half blocks, and a two-sided histogram."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from confmat.structs import Frozen, field
from confmat.text import format_count
from confmat_tui.toolkit.lines import Line, Span, fitted, line_width, merged, spread

Floats = NDArray[np.float64]
Raster = list[list[Span]]
"""Rows of characters, each with its style."""

# The bit that each dot of a character sets, by the dot's row and column.
_BRAILLE_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_HALF_BLOCK_BITS = np.array([[1], [2]])
_AXIS_WIDTH = 4
HISTOGRAM_AXIS_WIDTH = 5


class Trace(NamedTuple):
    """One line of a chart."""

    x: Floats
    y: Floats
    style: str
    dotted: bool = False
    shaded: bool = False
    """True to shade the area beneath it."""


class Point(NamedTuple):
    x: float
    y: float
    style: str


class Chart(Frozen, eq=False):
    """The vertical axis runs from 0 to 1. Later traces are drawn over earlier ones."""

    x_name: str
    traces: Sequence[Trace]
    x_range: tuple[float, float] = (0, 1)
    bin_labels: Sequence[str] = ()
    """A text for each of some equal parts of the horizontal axis, written above the chart after `bin_name`."""
    bin_name: str = ""
    _rasters: dict[tuple[int, int, bool], Raster] = field(default_factory=dict)

    def lines(self, width: int, height: int, braille: bool, rule: float | None, points: Sequence[Point]) -> list[Line]:
        """The chart with a vertical rule and marked points. The traces are drawn once, so moving the marks is cheap."""
        width = width - _AXIS_WIDTH
        above = self._bin_lines(width) if height > 7 else []
        height -= 2 + len(above)
        if width < 4 or height < 2:
            return []
        key = (width, height, braille)
        if key not in self._rasters:
            self._rasters[key] = self._raster(*key)
        rows = [list(row) for row in self._rasters[key]]
        if rule is not None:
            _draw_rule(rows, _position(rule, self.x_range, width))
        for x, y, style in points:
            if np.isfinite(x) and np.isfinite(y):
                # The mark goes where a trace through this point is drawn.
                dots_down = len(_BRAILLE_BITS if braille else _HALF_BLOCK_BITS)
                row = rows[round((1 - min(max(y, 0), 1)) * (height * dots_down - 1)) // dots_down]
                row[_position(x, self.x_range, width)] = ("●", f"{style} strong")
        return [
            *above,
            *([*_y_axis(y, height), *merged(row)] for y, row in enumerate(rows)),
            [(" " * (_AXIS_WIDTH - 1) + "└" + "─" * width, "faint")],
            [(" " * _AXIS_WIDTH, ""), *_x_labels(self.x_range, self.x_name, width)],
        ]

    def _bin_lines(self, width: int) -> list[Line]:
        """The labels on one line or, where they would touch, in turn on two."""
        if not any(self.bin_labels):
            return []
        step, widest = width / len(self.bin_labels), max(map(len, self.bin_labels))
        texts = [""] * (1 if widest < int(step) else 2)
        for place, label in enumerate(self.bin_labels):
            start = min(round((place + 0.5) * step - len(label) / 2), width - len(label))
            texts[place % len(texts)] = texts[place % len(texts)].ljust(start) + label
        names = [self.bin_name, ""]
        return [[(f"{name:>{_AXIS_WIDTH}}{text}", "muted")] for name, text in zip(names, texts, strict=False)]

    def _raster(self, width: int, height: int, braille: bool) -> Raster:
        rows: Raster = [[(" ", "")] * width for _ in range(height)]
        for trace in self.traces:
            if not len(trace.x):
                continue
            dots = self._dots(trace, width, height, _BRAILLE_BITS if braille else _HALF_BLOCK_BITS)
            if trace.shaded:
                for row, column in np.argwhere(np.maximum.accumulate(dots)).tolist():
                    rows[row][column] = ("░", trace.style)
            for row, column in np.argwhere(dots).tolist():
                if braille:
                    glyph = chr(0x2800 + dots[row, column])
                else:
                    glyph = "·" if trace.dotted else " ▀▄█"[dots[row, column]]
                rows[row][column] = (glyph, trace.style)
        return rows

    def _dots(self, trace: Trace, width: int, height: int, bits: NDArray[np.int_]) -> NDArray[np.int_]:
        """For each character, the bits of the dots that the trace passes through."""
        (down, across), (low, high) = bits.shape, self.x_range
        x = np.clip((trace.x - low) / (high - low or 1), 0, 1) * (width * across - 1)
        y = (1 - np.clip(trace.y, 0, 1)) * (height * down - 1)
        # Points are placed at even steps along the line, so that a steep part has no gaps.
        distance = np.append(0, np.cumsum(np.maximum(np.abs(np.diff(x)), np.abs(np.diff(y)))))
        steps = np.linspace(0, distance[-1], int(distance[-1] * (0.4 if trace.dotted else 2)) + 2)
        xs, ys = (np.rint(np.interp(steps, distance, each)).astype(int) for each in (x, y))
        dots = np.zeros((height, width), dtype=int)
        np.bitwise_or.at(dots, (ys // down, xs // across), bits[ys % down, xs % across])
        return dots


class HistogramSide(NamedTuple):
    name: str
    counts: Floats
    low_tag: str
    high_tag: str
    """What is written at its two ends."""


def histogram_lines(
    edges: Floats, above: HistogramSide, below: HistogramSide, cut: float | None, height: int, x_name: str
) -> list[Line]:
    """Two histograms back to back, a column for each bin, each with a square-root scale of its own beside it.

    The side above belongs at or beyond the cut, and the side below short of it. Bins on the wrong side look "bad".
    """
    width, half, limits = len(edges) - 1, (height - 4) // 2, (edges[0], edges[-1])
    if half < 1:
        return []
    upper, lower = (_bars(side.counts, _misplaced(edges, cut, side is above), half) for side in (above, below))
    lower = [[("▀" if glyph == "▄" else glyph, style) for glyph, style in row] for row in lower]
    axis = [("─", "faint")] * width
    if cut is not None:
        column = _position(cut, limits, width)
        _draw_rule([*upper, *lower], column)
        axis[column] = ("●", "warning strong")
    tag_width = max(map(len, (above.low_tag, above.high_tag, below.low_tag, below.high_tag)))
    lines = [
        _caption(above, ("bad", "good"), tag_width, width),
        *map(merged, [*reversed(upper), axis, *lower]),
        _caption(below, ("good", "bad"), tag_width, width),
        _x_labels(limits, x_name, width),
    ]
    scale = ["", *reversed(_scale(above.counts, half)), "0┼", *_scale(below.counts, half), "", ""]
    return [[(tick.rjust(HISTOGRAM_AXIS_WIDTH), "muted"), *line] for tick, line in zip(scale, lines, strict=True)]


def _scale(counts: Floats, height: int) -> list[str]:
    """For each row from the axis outwards, the count of a bar that just fills it. Tall scales label every other row."""
    ticks = []
    for row in range(1, height + 1):
        count = float(counts.max()) * (row / height) ** 2
        is_labelled = row == height or (count >= 1 and (height <= 4 or (height - row) % 2 == 0))
        ticks.append(f"{_short_count(count)}┤" if is_labelled else "│")
    return ticks


def _short_count(count: float) -> str:
    """The count in at most four characters, such as 7, 850 or 1.2k."""
    for suffix in ("", "k", "M", "G"):
        if count < 999.5:
            return (f"{count:.0f}" if count >= 10 or (count >= 1 and not suffix) else f"{round(count, 1):g}") + suffix
        count /= 1000
    return ">1T"


def _misplaced(edges: Floats, cut: float | None, belongs_high: bool) -> list[bool]:
    """For each bin, whether it lies on the wrong side of the cut."""
    middles = (edges[:-1] + edges[1:]) / 2
    return [cut is not None and (middle >= cut) != belongs_high for middle in middles.tolist()]


def _bars(counts: Floats, misplaced: Sequence[bool], height: int) -> Raster:
    """The rows of a histogram, from the axis outwards."""
    halves = np.ceil(np.sqrt(counts / (counts.max() or 1)) * height * 2).astype(int).tolist()

    def patch(halves_left: int, is_misplaced: bool) -> Span:
        if halves_left <= 0:
            return " ", ""
        return "█" if halves_left > 1 else "▄", "bad" if is_misplaced else "bar"

    return [
        [patch(size - 2 * row, wrong) for size, wrong in zip(halves, misplaced, strict=True)] for row in range(height)
    ]


def _caption(side: HistogramSide, tag_styles: tuple[str, str], tag_width: int, width: int) -> Line:
    name = [(side.name, "strong"), (f" ({format_count(side.counts.sum())})", "muted")]
    room = max(0, width - 2 * tag_width)
    return [
        *fitted([(side.low_tag, tag_styles[0])], tag_width),
        *fitted(name if line_width(name) <= room - 2 else name[:1], room, "center"),
        *fitted([(side.high_tag, tag_styles[1])], tag_width, "right"),
    ]


def _draw_rule(rows: Raster, column: int) -> None:
    for row in rows:
        if row[column][0] == " ":
            row[column] = ("┊", "warning")


def _position(value: float, limits: tuple[float, float], size: int) -> int:
    """Which of `size` characters a value falls in."""
    share = (value - limits[0]) / (limits[1] - limits[0] or 1)
    return min(size - 1, int(min(max(share, 0), 1) * size))


def _y_axis(y: int, height: int) -> Line:
    ticks = {0: "1", height - 1: "0"}
    if height % 2:
        ticks[height // 2] = "0.5"
    return [(ticks.get(y, "").rjust(_AXIS_WIDTH - 1), "muted"), ("┤" if y in ticks else "│", "faint")]


def _x_labels(limits: tuple[float, float], name: str, width: int) -> Line:
    digits = max(2, 2 - int(np.floor(np.log10(limits[1] - limits[0] or 1))))
    low, high = (f"{round(limit, digits):.10g}" for limit in limits)
    middle = fitted([(name, "italic muted")], max(0, width - len(low) - len(high)), "center")
    return spread([(low, "muted"), *middle], [(high, "muted")], width)
