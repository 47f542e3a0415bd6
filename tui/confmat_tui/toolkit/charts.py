"""Line charts in Braille dots or half blocks, and a two-sided histogram."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from confmat.matrix import Floats
from confmat.text import format_count
from confmat_tui.toolkit.lines import Line, Span, fitted, spread

Cell = Span
_BRAILLE_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_HALF_BITS = np.array([[1], [2]])
_AXIS = 4


@dataclass(frozen=True)
class Series:
    name: str
    style: str
    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Chart:
    """The vertical axis runs from 0 to 1."""

    x_name: str
    series: Sequence[Series]
    x_range: tuple[float, float] = (0, 1)
    _rasters: dict[tuple[int, int, bool], list[list[Cell]]] = field(default_factory=dict)

    def lines(
        self, width: int, height: int, braille: bool, rule: float | None, points: Sequence[tuple[float, float, str]]
    ) -> list[Line]:
        """With a vertical rule, and marked points. The curves are drawn once, so moving the marks is cheap."""
        width, height = width - _AXIS, height - 2
        if width < 4 or height < 2:
            return []
        key = (width, height, braille)
        if key not in self._rasters:
            self._rasters[key] = self._raster(*key)
        rows = [list(row) for row in self._rasters[key]]
        if rule is not None:
            column = _place(rule, self.x_range, width)
            for row in rows:
                row[column] = ("┊", "warning") if row[column][0] == " " else row[column]
        for x, y, style in points:
            if np.isfinite(x) and np.isfinite(y):
                rows[height - 1 - _place(y, (0, 1), height)][_place(x, self.x_range, width)] = ("●", f"{style} strong")
        ticks = {height // 2: "0.5", 0: "1", height - 1: "0"} if height % 2 else {0: "1", height - 1: "0"}
        body: list[Line] = [
            [(ticks.get(y, "").rjust(_AXIS - 1), "muted"), ("┤" if y in ticks else "│", "faint"), *_joined(row)]
            for y, row in enumerate(rows)
        ]
        return [
            *body,
            [(" " * (_AXIS - 1) + "└" + "─" * width, "faint")],
            [(" " * _AXIS, ""), *_x_labels(self.x_range, self.x_name, width)],
        ]

    def _raster(self, width: int, height: int, braille: bool) -> list[list[Cell]]:
        bits = _BRAILLE_BITS if braille else _HALF_BITS
        down, across = bits.shape
        rows: list[list[Cell]] = [[(" ", "")] * width for _ in range(height)]
        for series in (each for each in self.series if len(each.x)):
            low, high = self.x_range
            x = np.clip((series.x - low) / (high - low or 1), 0, 1) * (width * across - 1)
            y = (1 - np.clip(series.y, 0, 1)) * (height * down - 1)
            travelled = np.append(0, np.cumsum(np.maximum(np.abs(np.diff(x)), np.abs(np.diff(y)))))
            steps = np.linspace(0, travelled[-1], int(travelled[-1] * (2 if series.name else 0.4)) + 2)
            x, y = (np.rint(np.interp(steps, travelled, each)).astype(int) for each in (x, y))
            dots = np.zeros((height, width), dtype=int)
            np.bitwise_or.at(dots, (y // down, x // across), bits[y % down, x % across])
            for row, column in np.argwhere(dots).tolist():
                glyph = (
                    chr(0x2800 + dots[row, column]) if braille else " ▀▄█"[dots[row, column]] if series.name else "·"
                )
                rows[row][column] = (glyph, series.style)
        return rows


def histogram_lines(
    edges: Floats,
    sides: Sequence[tuple[str, Floats]],
    threshold: float | None,
    tags: Sequence[str],
    height: int,
    x_name: str,
) -> list[Line]:
    """One class above the axis and the other below, each on its own scale, coloured by the decision.

    `tags` name the four corners: above and low, above and high, below and low, below and high.
    """
    width, half = len(edges) - 1, (height - 4) // 2
    if half < 1:
        return []
    rule = None if threshold is None else _place(threshold, (edges[0], edges[-1]), width)
    high = np.ones(width, dtype=bool) if threshold is None else (edges[:-1] + edges[1:]) / 2 >= threshold
    blocks: list[list[Line]] = []
    for below, (name, counts) in enumerate(sides):
        sizes = np.ceil(np.sqrt(counts / (counts.max() or 1)) * half * 2).astype(int).tolist()
        styles = ["bar" if threshold is None or is_high != below else "bad" for is_high in high.tolist()]
        rows = [
            [
                ("█", style) if size >= 2 * level + 2 else ("▄▀"[below], style) if size > 2 * level else (" ", "")
                for size, style in zip(sizes, styles, strict=True)
            ]
            for level in range(half)
        ]
        for row in rows if rule is not None else ():
            row[rule or 0] = ("┊", "warning") if row[rule or 0][0] == " " else row[rule or 0]
        corners = [[(tags[2 * below + side], "good" if side != below else "bad")] for side in (0, 1)]
        middle = fitted(
            [(name, "strong"), (f" ({format_count(counts.sum())})", "muted")],
            max(0, width - 2 * max(map(len, tags))),
            "center",
        )
        room = max(map(len, tags))
        blocks.append([*map(_joined, rows), [*fitted(corners[0], room), *middle, *fitted(corners[1], room, "right")]])
    axis = (
        [("─" * width, "faint")]
        if rule is None
        else [("─" * rule, "faint"), ("●", "warning strong"), ("─" * (width - rule - 1), "faint")]
    )
    return [*blocks[0][::-1], axis, *blocks[1], _x_labels((edges[0], edges[-1]), x_name, width)]


def _place(value: float, limits: tuple[float, float], cells: int) -> int:
    share = (value - limits[0]) / (limits[1] - limits[0] or 1)
    return min(cells - 1, int(min(max(share, 0), 1) * cells))


def _joined(cells: Sequence[Cell]) -> Line:
    return [("".join(glyph for glyph, _ in run), style) for style, run in groupby(cells, key=lambda cell: cell[1])]


def _x_labels(limits: tuple[float, float], name: str, width: int) -> Line:
    digits = max(2, 2 - int(np.floor(np.log10(limits[1] - limits[0] or 1))))
    low, high = (f"{round(limit, digits):.10g}" for limit in limits)
    return spread(
        [(low, "muted"), *fitted([(name, "italic muted")], max(0, width - len(low) - len(high)), "center")],
        [(high, "muted")],
        width,
    )
