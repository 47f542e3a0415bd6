"""A line for each class, with the averages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from confmat.analysis.classes import ClassTable
from confmat.analysis.rows import RowSet
from confmat.explain.notes import Note, class_note
from confmat.matrix import Floats, Indexes
from confmat.report.grid import column_name
from confmat.text import format_count, quoted
from confmat_tui.explorer.matrix.ordering import ask_for_a_class
from confmat_tui.explorer.messages import ShowRows
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.jobs import BackgroundValue
from confmat_tui.toolkit.labels import short_labels, widest_label
from confmat_tui.toolkit.lines import Line, bar
from confmat_tui.toolkit.table import Column, Row, Sorting, TablePanel
from confmat_tui.widgets.values import short_interval, short_value

BY_CLASS, BY_F1, BY_RECALL, BY_PRECISION = map(Sorting, ("class", "F1", "recall", "precision"))
BY_SUPPORT = Sorting("support", descending=True)
_SORTINGS = (BY_CLASS, BY_F1, BY_RECALL, BY_PRECISION, BY_SUPPORT)
MOST_CLASSES_IN_NAME_ORDER = 20
_INTERVAL_WIDTH = 11


class ClassesPanel(TablePanel, Stateful, Explained):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.sorting = BY_F1 if len(self.results.labels) > MOST_CLASSES_IN_NAME_ORDER else None
        self._cache: tuple[object, ClassTable, Indexes] | None = None
        self._intervals_job: BackgroundValue[Mapping[str, tuple[Floats, Floats]]] = BackgroundValue()

    @property
    def scopes(self) -> Sequence[str]:
        return ("classes", "moving")

    def _sorted_table(self) -> tuple[ClassTable, Indexes]:
        """The classes' numbers, and the class on each row."""
        sorting = self.sorting or BY_CLASS
        key = (self.results.whole_matrix, sorting)
        if self._cache is None or self._cache[0] != key:
            table = ClassTable.of(self.results.counts_evidence)
            values = np.arange(len(table.labels)) if sorting.key == "class" else getattr(table, sorting.key.lower())
            self._cache = key, table, sorting.order(values)
        return self._cache[1:]

    @property
    def _place(self) -> int:
        order = self._sorted_table()[1]
        return int(order[min(self.cursor, len(order) - 1)])

    @property
    def label(self) -> str:
        """The class under the cursor."""
        return self._sorted_table()[0].labels[self._place]

    def heading(self) -> Line:
        key, descending = self.sorting or BY_CLASS
        if key == "class":
            order = ""
        elif key == "support":
            order = " · largest first" if descending else " · smallest first"
        else:
            order = f" · {'highest' if descending else 'lowest'} {key} first"
        return [("Labels" if self.results.is_multi_label else "Classes", ""), (order, "muted")]

    def row_count(self) -> int:
        return len(self._sorted_table()[1])

    def columns(self) -> Sequence[Column]:
        results = self.results
        label = max(8, widest_label(results.labels) + 1)
        mistakes = "missed, false" if results.is_multi_label else "mostly taken for"
        return [
            Column("class", min(label, 14), "left", stretch=min(label, 36) - min(label, 14), sorting=BY_CLASS),
            Column("support", max(7, len(format_count(results.n))), sorting=BY_SUPPORT),
            Column("precision", 9, sorting=BY_PRECISION),
            Column("95%", _INTERVAL_WIDTH, drop_order=4),
            Column("recall", 6, sorting=BY_RECALL),
            Column("95%", _INTERVAL_WIDTH, drop_order=2),
            Column("F1", 6, sorting=BY_F1),
            Column("95%", _INTERVAL_WIDTH, drop_order=5),
            Column("", 8, "left", drop_order=3, stretch=4),
            Column(mistakes, max(16, min(label + 5, 22)), "left", drop_order=1, stretch=30),
        ]

    def cells(self, row: int) -> Row:
        table, order = self._sorted_table()
        at = int(order[row])
        intervals = self._intervals(at)
        return [
            self._class_name(table, at),
            format_count(table.support[at]),
            short_value(float(table.precision[at]), 9),
            [(short_interval(intervals.get("precision")), "muted")],
            short_value(float(table.recall[at]), 6),
            [(short_interval(intervals.get("recall")), "muted")],
            short_value(float(table.f1[at]), 6),
            [(short_interval(intervals.get("f1")), "muted")],
            bar(float(np.nan_to_num(table.f1[at])), self.widths[-2]),
            self._mistakes(table, at),
        ]

    def _intervals(self, at: int) -> dict[str, tuple[float, float]]:
        """Those that the class has. With clusters they take a while, and there are none until then."""
        results = self.results
        if results.selection.cluster is None:
            by_metric = results.class_intervals
        else:
            by_metric = self._intervals_job.get(self.jobs, results.tabulation, lambda: results.class_intervals) or {}
        return {name: (float(low[at]), float(high[at])) for name, (low, high) in by_metric.items() if low[at] >= 0}

    def _class_name(self, table: ClassTable, at: int) -> Line:
        name = short_labels(table.labels, self.widths[0] - 1)[at]
        if table.labels[at] in self.state.marked:
            return [(f"✓{name}", "warning")]
        return [(name, "accent" if table.labels[at] == self.results.positive else "")]

    def _mistakes(self, table: ClassTable, at: int) -> Line:
        if self.results.is_multi_label:
            return [(f"{format_count(table.outcomes.fn[at])}, {format_count(table.outcomes.fp[at])}", "bad")]
        answer = int(table.mistake[at])
        if answer < 0:
            return ()
        names = short_labels(table.labels, max(4, self.widths[-1] - 6))
        name = names[answer] if answer < len(names) else column_name(self.results.matrix, answer)
        return [(name, "bad"), (f" ({format_count(table.mistake_count[at])})", "muted")]

    def summary(self) -> Sequence[Row]:
        return [self._averages(kind) for kind in ("macro", "weighted", "micro")]

    def _averages(self, kind: str) -> Row:
        values = [self.results.measure(f"{kind}_{name}").value for name in ("precision", "recall", "f1")]
        precision, recall, f1 = (short_value(value, 6) for value in values)
        return [[(kind, "muted")], "", precision, "", recall, "", f1, "", "", ""]

    def note(self) -> Note:
        return class_note(self.results.counts_evidence, self._place, self._intervals(self._place))

    def do_sort(self) -> None:
        keys = [sorting.key for sorting in _SORTINGS]
        following = _SORTINGS[(keys.index((self.sorting or BY_CLASS).key) + 1) % len(keys)]
        self.sort_by(None if following == BY_CLASS else following)

    def do_make_positive(self) -> None:
        self.change(self.state.with_positive(self.label))

    def do_find(self) -> None:
        self.send(ask_for_a_class(self.results, self._go_to_class))

    def _go_to_class(self, place: int) -> None:
        self.cursor = int(np.flatnonzero(self._sorted_table()[1] == place)[0])

    def do_rows(self) -> None:
        results = self.results.with_positive(self.label) if self.results.is_multi_label else self.results
        place = results.matrix.index(self.label)
        rows = RowSet.behind(results.tabulation, place, place, either=True)
        self.send(ShowRows(f"actual or predicted {quoted(self.label)}", rows))
