"""The table of classes across runs, groups or periods, for Compare and for Slices."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.explain.notes import Note
from confmat.explain.trends import trend_sentence
from confmat.fitting import shortened, width_of
from confmat.records.trends import ClassTrend, TrendTable, spark_spans, sparkline
from confmat.text import visible
from confmat_tui.toolkit.labels import short_labels, widest_label
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.table import GAP, Column, Row, TablePanel
from confmat_tui.widgets.notes import plain_note
from confmat_tui.widgets.values import short_value

BEYOND_CHANCE = "*"
CHANCE_LEGEND: Line = [(f"{BEYOND_CHANCE} beyond chance", "muted")]
_WIDEST_BAR = 3
_NAME_WIDTH, _LEAST_SPARKLINE, _DROP_WIDTH, _WHEN_WIDTH, _VALUE_WIDTH = 14, 10, 13, 16, 5


class TrendsPanel(TablePanel):
    """A subclass gives its `scopes`, and what Enter does with `current`."""

    def __init__(self) -> None:
        super().__init__()
        self.table: TrendTable | None = None
        self.status = ""
        """Shown while there is no table."""
        self._longest = (0, 0)
        """The widths of the longest label, and of the longest phrase for where a class drops."""
        self.labels: tuple[str, ...] = ()

    def show(self, table: TrendTable | None) -> None:
        if table is self.table:
            return
        self.table, self.labels = table, tuple(each.label for each in table.classes) if table else ()
        if table is not None and table.classes:
            whens = {table.when(each.drop) for each in table.classes if each.drop}
            self._longest = widest_label(self.labels), widest_label(tuple(whens))

    @property
    def current(self) -> ClassTrend | None:
        classes = self.table.classes if self.table else ()
        return classes[min(self.cursor, len(classes) - 1)] if classes else None

    def heading(self) -> Line:
        if self.table is None:
            return [("Each class", "")]
        title = f"{self.table.metric.name} of each class by {visible(self.table.across)}"
        return [(title, ""), (" · largest drop first", "muted")]

    def legend(self) -> Line:
        if self.table is None or not self.table.classes:
            return ()
        return CHANCE_LEGEND if self.table.classes[0].fell else [("no drop is beyond chance", "muted")]

    def empty_message(self) -> str:
        return self.status

    def row_count(self) -> int:
        return len(self.table.classes) if self.table else 0

    def columns(self) -> Sequence[Column]:
        """With a column for each run or slice too, where all of them fit."""
        assert self.table is not None
        names = [visible(name) for name in self.table.names]
        label, when = (max(5, width) for width in self._longest)
        spark = min(len(names), _LEAST_SPARKLINE)
        columns = [
            Column("class", min(label, _NAME_WIDTH), "left", stretch=max(0, min(label, 32) - _NAME_WIDTH)),
            Column("", spark, "left", stretch=len(names) - spark),
            Column("largest drop ", _DROP_WIDTH),
            Column("where", min(when, _WHEN_WIDTH), "left", drop_order=1, stretch=max(0, when - _WHEN_WIDTH)),
        ]
        room = self.size.width - 5 - sum(each.width + each.stretch + GAP for each in columns)
        each = room // len(names) - GAP
        if each < _VALUE_WIDTH:
            return [columns[0], self._widened(columns[1], room), *columns[2:]]
        return [*columns, *(Column(name, max(_VALUE_WIDTH, width_of(name))) for name in shortened(names, each))]

    def _widened(self, sparkline: Column, spare: int) -> Column:
        """With as many characters for each bar as there is room for, and the first and the last name above it."""
        assert self.table is not None
        names = self.table.names
        if spare < 0:
            return sparkline
        width = len(names) * min(1 + spare // len(names), _WIDEST_BAR)
        first, last = visible(names[0]), visible(names[-1])
        gap = width - width_of(first) - width_of(last)
        return Column(f"{first}{' ' * gap}{last}" if gap > 1 else "", width, "left")

    def cells(self, row: int) -> Row:
        assert self.table is not None
        trend = self.table.classes[row]
        drop, style = trend.drop, "bad strong" if trend.fell else "muted"
        low = range(drop.start, drop.stop) if drop and trend.fell else range(0)
        spans = spark_spans(len(trend.values), self.widths[1])
        bars = [
            (bar, "bad" if span.start < low.stop and low.start < span.stop else "bar")
            for bar, span in zip(sparkline(trend.values, self.widths[1]), spans, strict=True)
        ]
        cells: list[Line | str] = [short_labels(self.labels, self.widths[0])[row], bars, "", ""]
        if drop is not None:
            cells[2] = [(drop.from_to + (BEYOND_CHANCE if trend.fell else " "), style)]
            cells[3] = [(visible(self.table.when(drop)), "" if trend.fell else "muted")]
        for place, value in enumerate(trend.values[: len(self.widths) - len(cells)]):
            cells.append([("·" if value is None else short_value(value, _VALUE_WIDTH), "bad" if place in low else "")])
        return cells

    def note(self) -> Note | None:
        trend = self.current
        if self.table is None or trend is None:
            return None
        return plain_note(visible(trend.label), trend_sentence(self.table, trend))
