"""F1 as a map over precision and recall. Walking on it changes the counts to match."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from confmat.fitting import padded
from confmat.metrics import find_metric
from confmat.text import format_value
from confmat_tui.explorer.messages import ChangeState
from confmat_tui.lessons.attempts import Attempt
from confmat_tui.lessons.edits import MAP_TENTHS, at_map_square, map_outcomes
from confmat_tui.lessons.panels.base import AttemptPanel, Heights
from confmat_tui.toolkit.colours import HEAT_LEVELS
from confmat_tui.toolkit.lines import Line, Span, blank_lines, fitted
from confmat_tui.toolkit.scrolling import clamp

_SIDE = len(MAP_TENTHS)
_AXIS_WIDTH = 4


class _Layout(NamedTuple):
    square_width: int = 1
    square_height: int = 1
    left: int = 0
    top: int = 0


class F1Map(AttemptPanel):
    PADDING = 0

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt)
        self._fit = _Layout()

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",) if self.can_focus else ()

    @property
    def heights(self) -> Heights:
        return Heights(10, 15, 25)

    @property
    def _square(self) -> tuple[int, int]:
        """The square nearest to the matrix: how far up it is, and how far along."""
        precision, recall = (self.attempt.results.value(name) or 0 for name in ("precision", "recall"))
        return min(int(precision * _SIDE), _SIDE - 1), min(int(recall * _SIDE), _SIDE - 1)

    def heading(self) -> Line:
        return [("The F1 map", "")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        across, down = clamp((width - _AXIS_WIDTH - 1) // _SIDE, 1, 12), clamp((height - 3) // _SIDE, 1, 4)
        left, top = max(0, (width - _AXIS_WIDTH - _SIDE * across) // 2), max(0, (height - 3 - _SIDE * down) // 2)
        self._fit = _Layout(across, down, left, top)
        lines: list[Line] = [[("↑ precision", "italic muted")]]
        for up in reversed(range(_SIDE)):
            for y in range(down):
                has_text = y == (down - 1) // 2
                axis = (padded(f"0.{MAP_TENTHS[up]}" if has_text else "", _AXIS_WIDTH), "muted")
                lines.append([axis, *(self._patch(up, along, has_text) for along in range(_SIDE))])
        ticks = "".join(padded(f"0.{tenth}", across, "center") for tenth in MAP_TENTHS)
        lines.append([(" " * _AXIS_WIDTH + ticks, "muted")])
        lines.append(fitted([("recall →", "italic muted")], _AXIS_WIDTH + _SIDE * across, "right"))
        return [*blank_lines(top), *([(" " * left, ""), *line] for line in lines)]

    def _patch(self, up: int, along: int, has_text: bool) -> Span:
        """One line of one square."""
        value = float(find_metric("f1").of_outcomes(map_outcomes(MAP_TENTHS[up], MAP_TENTHS[along])))
        text, style, width = format_value(value, 2), f"correct{int(value * HEAT_LEVELS)}", self._fit.square_width
        if has_text and (up, along) == self._square:
            text, style = f"▶{text}◀"[:width], "cursor"
        return padded(text if has_text else "", width, "center"), style

    def _go_to(self, up: int, along: int) -> None:
        if self.can_focus:
            precision, recall = (MAP_TENTHS[clamp(at, 0, _SIDE - 1)] for at in (up, along))
            self.send(ChangeState(self.attempt.state.showing(at_map_square(self.attempt.results, precision, recall))))

    def do_move(self, step: int) -> None:
        self._go_to(self._square[0] - step, self._square[1])

    def do_move_sideways(self, step: int) -> None:
        self._go_to(self._square[0], self._square[1] + step)

    def do_jump(self, step: int) -> None:
        self._go_to(_SIDE * step, _SIDE * step)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        fit = self._fit
        self._go_to(
            _SIDE - 1 - (y - fit.top - 1) // fit.square_height, (x - fit.left - _AXIS_WIDTH) // fit.square_width
        )
