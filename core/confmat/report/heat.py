"""The matrix as a heat map. Correct cells are blue; errors are orange, on a scale of their own."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from confmat.fitting import shortened
from confmat.matrix import Floats
from confmat.report.blocks import Blocks
from confmat.report.drawing import (
    BLUE,
    EMPTY,
    FAINT,
    INK,
    MUTED,
    ORANGE,
    PAPER,
    box,
    length,
    letters_in,
    line,
    shade,
    text,
    turned,
)
from confmat.report.grid import Grid
from confmat.structs import Frozen
from confmat.text import format_count, format_percent

MOST_CELLS_ACROSS = 50
"""Beyond this, neighbouring classes share a block."""
_AXIS_TITLE, _LEGEND, _LONGEST_NAME = 34, 62, 150
_TAG_NAMES = {"TP": "true positives", "FN": "false negatives", "FP": "false positives", "TN": "true negatives"}


class Heat(Frozen):
    """Drawn from the origin, within `width` and `height`."""

    grid: Grid
    width: float
    height: float

    def drawn(self) -> str:
        cells = self._drawn_blocks() if self._step > 1 else self._drawn_cells()
        return "\n".join([*self._axes(), *cells, *self._legend()])

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks.of_grid(self.grid, MOST_CELLS_ACROSS)

    @property
    def _step(self) -> int:
        """How many classes there are to a block."""
        return self._blocks.step

    @property
    def _shape(self) -> tuple[int, int]:
        return self._blocks.shape

    @cached_property
    def _font(self) -> float:
        if self._step > 1:
            return 12
        to_fit = _LONGEST_NAME / max(length(name, 1) for name in self.grid.column_names)
        return max(8, min(20, max(13, to_fit), 5 + 110 / max(self._shape), 340 / max(self._shape)))

    def _names(self, names: list[str]) -> dict[int, str]:
        """By place. Where classes share blocks, only some blocks are named, after their first class."""
        places = range(0, len(names), self._step * (5 if self._step > 1 else 1))
        short = shortened([names[at] for at in places], letters_in(_LONGEST_NAME, self._font))
        return {at // self._step: name for at, name in zip(places, short, strict=True)}

    def _room(self, names: list[str]) -> float:
        return max(length(name, self._font) for name in self._names(names).values())

    @cached_property
    def _left(self) -> float:
        return _AXIS_TITLE + self._room(self.grid.row_names) + 12

    @cached_property
    def _slanted(self) -> bool:
        room = min((self.width - self._left) / self._shape[1], 1.6 * (self.height - 130) / self._shape[0])
        return self._room(self.grid.column_names) > room * (4 if self._step > 1 else 0.95)

    @cached_property
    def _top(self) -> float:
        return _AXIS_TITLE + 12 + self._font + (0.72 * self._room(self.grid.column_names) if self._slanted else 0)

    @cached_property
    def _cell(self) -> tuple[float, float]:
        overhang = 0.6 * self._room(self.grid.column_names) if self._slanted else 0
        across = (self.width - self._left - overhang) / self._shape[1]
        down = min((self.height - self._top - _LEGEND) / self._shape[0], across)
        return min(across, max(down * (1.3 if self._step > 1 else 1.6), 110 if self._shape[1] < 6 else 0)), down

    @property
    def bottom(self) -> float:
        return self._top + self._cell[1] * self._shape[0] + _LEGEND

    def _axes(self) -> Iterator[str]:
        (across, down), left, top, font = self._cell, self._left, self._top, self._font
        side, head = (text(0, 0, name, 18, MUTED, "middle", font_weight=600) for name in self.grid.axis_titles)
        yield turned(12, top + down * self._shape[0] / 2, -90, side)
        yield turned(left + across * self._shape[1] / 2, 12, 0, head)
        for at, name in self._names(self.grid.row_names).items():
            yield text(left - 10, top + down * (at + 0.5), name, font, anchor="end")
        for at, name in self._names(self.grid.column_names).items():
            label = text(0, 0, name, font, anchor="start" if self._slanted else "middle")
            yield turned(left + across * (at + 0.5), top - 4 - font * 0.7, -45 if self._slanted else 0, label)

    @property
    def _sums(self) -> dict[str, Floats]:
        """For each hue, the count in each cell or block."""
        return {ORANGE: self._blocks.errors, BLUE: self._blocks.correct}

    def _strengths(self) -> dict[tuple[int, int, str], tuple[float, float]]:
        """By row, column and hue, each non-zero count and its share of that hue's largest."""
        found = {}
        for hue, sums in self._sums.items():
            largest = float(sums.max())
            for row, column in np.argwhere(sums).tolist():
                count = float(sums[row, column])
                found[row, column, hue] = count, count / largest
        return found

    def _drawn_cells(self) -> Iterator[str]:
        grid, (across, down) = self.grid, self._cell
        filled = {(row, column): (hue, *rest) for (row, column, hue), rest in self._strengths().items()}
        longest = max((len(format_count(count)) for _, count, _ in filled.values()), default=1)
        font = min(46, down * (0.25 if grid.tags else 0.42), across * 0.74 / length("0" * longest, 1))
        totals, gap = np.bincount(grid.rows, grid.counts, self._shape[0]), min(2, down / 24)
        for row, column in np.ndindex(self._shape):
            hue, count, strength = filled.get((row, column), (None, 0, 0))
            x, y = self._left + across * column, self._top + down * row
            fill = shade(hue, strength) if hue else EMPTY
            hint = f"{grid.row_names[row][:200]} → {grid.column_names[column][:200]}: {format_count(count)}"
            yield box(x + gap, y + gap, across - 2 * gap, down - 2 * gap, fill, hint if hue else "", rx=gap * 3)
            x, y = x + across / 2, y + down / 2
            ink = PAPER if hue == BLUE and strength > 0.66 else INK if hue else FAINT
            if font >= 7:
                yield text(x, y, format_count(count), font, ink, "middle", font_weight=600 if hue else None)
            if grid.tags:
                small, ink, tag = min(16, down / 8), ink if hue else MUTED, grid.tags.get((row, column), "")
                roomy = across > length("FN · false negatives", small)
                if tag:
                    yield text(x, y - down * 0.27, f"{tag} · {_TAG_NAMES[tag]}" if roomy else tag, small, ink, "middle")
                if totals[row]:
                    share = format_percent(count / float(totals[row])) + (" of the row" if roomy else "")
                    yield text(x, y + down * 0.27, share, small, ink, "middle")

    def _drawn_blocks(self) -> Iterator[str]:
        across, down = self._cell
        yield box(self._left, self._top, across * self._shape[1], down * self._shape[0], EMPTY)
        for (row, column, hue), (_, strength) in self._strengths().items():
            x, y, fill = self._left + across * column, self._top + down * row, shade(hue, strength)
            if hue == ORANGE:
                yield box(x, y, across, down, fill, shape_rendering="crispEdges")
            else:  # A thin line, so that errors between neighbouring classes show beside it.
                yield line(x, y, x + across, y + down, fill, stroke_width=min(3.0, down / 3))

    def _legend(self) -> Iterator[str]:
        y = self.bottom - _LEGEND + 26
        x = min(self._left, self.width - 560)
        for hue, name in ((BLUE, "Correct"), (ORANGE, "Errors")):
            largest = float(self._sums[hue].max())
            yield from (box(x + 12 * step, y - 6, 12, 12, shade(hue, step / 4)) for step in range(5))
            words = f"{name}, up to {format_count(largest)}" if largest else f"{name}: none"
            yield text(x + 68, y, words, 14, MUTED)
            x += 92 + length(words, 14)
        if self._step > 1:
            words = f"{len(self.grid.row_names):,} classes. Each square adds up {self._step:,} by {self._step:,} cells."
            yield text(min(self._left, self.width - 560), y + 24, words, 14, MUTED)
