"""The metric that ranks some training steps, drawn over them as columns."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.fitting import padded
from confmat.records.models import ModelRow
from confmat.records.trends import spark_spans
from confmat.text import visible
from confmat_tui.explorer.compare.leaderboard import LeaderboardPanel
from confmat_tui.toolkit.lines import Line, Span
from confmat_tui.toolkit.panel import Panel
from confmat_tui.widgets.values import short_value

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_AXIS_WIDTH = 6
BEST, COLLAPSED, CURSOR = "◆", "!", "▲"


class CurvePanel(Panel):
    """Its axis runs from the lowest value to the highest, since steps differ by little. It follows the table."""

    PADDING = 0

    def __init__(self, table: LeaderboardPanel) -> None:
        super().__init__()
        self._table = table
        self._spans: Sequence[range] = ()
        self._column_width = 1

    def heading(self) -> Line:
        standings = self._table.standings
        return () if standings is None else [(standings.board.metric.short_name, ""), (" by step", "muted")]

    def hint(self) -> Line:
        standings = self._table.standings
        legend = [(BEST, "accent"), (" best", "muted")]
        if standings is not None and any(row.collapsed for row in standings.rows):
            legend += [(f" {COLLAPSED}", "bad"), (" collapsed", "muted")]
        return legend

    def draw(self, width: int, height: int) -> Sequence[Line]:
        standings, room = self._table.standings, width - _AXIS_WIDTH
        values = standings.board.values if standings else []
        known = [value for value in values if value is not None]
        if standings is None or not known or room < 1:
            return ()
        low, high, rows = min(known), max(known), max(1, height - 1 - (height > 8))
        self._spans = spark_spans(len(values), min(len(values), room))
        self._column_width = room // len(self._spans)
        # A column that stands for several steps shows the best of them.
        models = [min(standings.rows[span.start : span.stop], key=_rank) for span in self._spans]
        heights = [_eighths(each.metrics[standings.board.metric.id].value, low, high, rows) for each in models]
        lines: list[Line] = []
        for y in range(rows):
            label = {rows - 1: short_value(low, 5), 0: short_value(high, 5)}.get(y, "")
            glyphs = (_EIGHTHS[min(max(each - 8 * (rows - 1 - y), 0), 8)] for each in heights)
            lines.append([(f"{label:>5} ", "muted"), *map(self._column, glyphs, map(_style, models))])
        marks = [self._mark(span, standings.rows) for span in self._spans]
        return [*lines, [(" " * _AXIS_WIDTH, ""), *marks], self._ends(standings.board.names)]

    def _column(self, glyph: str, style: str) -> Span:
        filled = self._column_width - (self._column_width > 2)
        return (glyph * filled).ljust(self._column_width), style

    def _mark(self, span: range, rows: Sequence[ModelRow]) -> Span:
        models, mark, style = rows[span.start : span.stop], "", ""
        if any(each.rank == 1 for each in models):
            mark, style = BEST, "accent"
        elif self._table.current in span:
            mark, style = CURSOR, "strong"
        elif any(each.collapsed for each in models):
            mark, style = COLLAPSED, "bad"
        return padded(mark, self._column_width - (self._column_width > 2), "center").ljust(self._column_width), style

    def _ends(self, names: Sequence[str]) -> Line:
        room = len(self._spans) * self._column_width
        first, last = padded(visible(names[0]), room // 2), padded(visible(names[-1]), room - room // 2, "right")
        return [(" " * _AXIS_WIDTH + first + last, "muted")]

    def clicked(self, x: int, y: int, twice: bool) -> None:
        column = (x - _AXIS_WIDTH) // self._column_width
        if 0 <= column < len(self._spans):
            self._table.go_to(self._spans[column].start)
            self.screen.set_focus(self._table)


def _rank(model: ModelRow) -> float:
    return model.rank or float("inf")


def _eighths(value: float | None, low: float, high: float, rows: int) -> int:
    """A column's height in eighths of a line. The lowest value still shows."""
    if value is None:
        return 0
    return 1 + round((8 * rows - 1) * ((value - low) / (high - low) if high > low else 0.5))


def _style(model: ModelRow) -> str:
    if model.collapsed:
        return "bad"
    return {"best": "accent", "tied": "bar"}.get(model.standing, "faint")
