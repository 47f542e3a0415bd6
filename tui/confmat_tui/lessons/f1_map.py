"""F1 as a map over precision and recall. Walking on it changes the counts to match."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.explain.questions import place_of
from confmat.fitting import padded
from confmat.metrics import Outcomes, find_metric
from confmat.text import format_value
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.toolkit.colours import HEAT_LEVELS
from confmat_tui.toolkit.lines import Line, Span, fitted
from confmat_tui.toolkit.panel import Panel

TENTHS = (1, 3, 5, 7, 9)
_HITS_PER_TENTH = 315  # Divisible by each of the tenths, so that every count is whole.
_AXIS = 5


def _counts(precision: int, recall: int) -> Outcomes:
    hits = _HITS_PER_TENTH * recall
    return Outcomes(hits, _HITS_PER_TENTH * (10 - recall), hits * (10 - precision) // precision, 0)


class F1Map(Panel, Stateful):
    PADDING = 0

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state, self._cell_size = state, (1, 1, 0, 0)

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",) if self.can_focus else ()

    @property
    def spot(self) -> tuple[int, int]:
        """The square nearest to the matrix: its precision, then its recall."""
        values = [self.results.measure(name).value or 0 for name in ("precision", "recall")]
        return min(int(values[0] * 5), 4), min(int(values[1] * 5), 4)

    def heading(self) -> Line:
        return [("The F1 map", "")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        across, down = max(1, min((width - _AXIS - 1) // 5, 12)), max(1, min((height - 3) // 5, 4))
        left, spot = max(0, (width - _AXIS - 5 * across) // 2), self.spot
        top = max(0, (height - 3 - 5 * down) // 2)
        self._cell_size = across, down, left + _AXIS, top + 1
        lines: list[Line] = [[("↑ precision", "italic muted")]]
        for up in reversed(range(5)):
            for y in range(down):
                written = y == (down - 1) // 2
                axis = (padded(f"0.{TENTHS[up]} " if written else "", _AXIS, "right"), "muted")
                lines.append([axis, *(self._square((up, along), spot, across, written) for along in range(5))])
        lines.append([(" " * _AXIS, ""), *((padded(f"0.{tenth}", across, "center"), "muted") for tenth in TENTHS)])
        lines.append(fitted([("recall →", "italic muted")], _AXIS + 5 * across, "right"))
        return [*[()] * top, *([(" " * left, ""), *line] for line in lines)]

    def _square(self, at: tuple[int, int], spot: tuple[int, int], width: int, written: bool) -> Span:
        value = float(find_metric("f1").of_outcomes(_counts(TENTHS[at[0]], TENTHS[at[1]])))
        text, style = format_value(value, 2), f"correct{int(value * HEAT_LEVELS)}"
        if written and at == spot:
            text, style = f"▶{text}◀", "cursor"
        return padded(text if written else "", width, "center"), style

    def _go_to(self, up: int, along: int) -> None:
        results = self.results
        counts, matrix = _counts(*(TENTHS[max(0, min(at, 4))] for at in (up, along))), results.matrix
        for outcome in ("TP", "FN", "FP"):
            matrix = matrix.with_count(*place_of(results.counts_evidence, outcome), getattr(counts, outcome.lower()))
        self.change(self.state.showing(results.edited(matrix, "set from the F1 map")))

    def do_move(self, step: int) -> None:
        if self.can_focus:
            self._go_to(self.spot[0] - step, self.spot[1])

    def do_move_sideways(self, step: int) -> None:
        self._go_to(self.spot[0], self.spot[1] + step)

    def do_jump(self, step: int) -> None:
        self._go_to(4 * step, 4 * step)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        across, down, left, top = self._cell_size
        if self.can_focus:
            self._go_to(4 - (y - top) // down, (x - left) // across)
