"""A line for each class, with the averages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from confmat.analysis.classes import ClassTable
from confmat.analysis.rows import RowSet
from confmat.explain.notes import Note, class_note
from confmat.matrix import Indexes
from confmat.report.grid import column_name
from confmat.text import format_count, quoted
from confmat_tui.explorer.matrix.commands import find_class
from confmat_tui.toolkit.labels import short_labels, widest_label
from confmat_tui.toolkit.lines import Line, bar
from confmat_tui.toolkit.table import Column, TablePanel
from confmat_tui.widgets.values import short_value

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen

_SORTS = ("class", "F1", "recall", "precision", "support")


class ClassesPanel(TablePanel):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__()
        self._explorer, self._session = explorer, explorer.session
        self._sort = "F1" if len(self._session.results.labels) > 20 else "class"
        self._sorted: tuple[object, ClassTable, Indexes] | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("classes", "moving")

    @property
    def _table(self) -> tuple[ClassTable, Indexes]:
        results = self._session.results
        key = (results.whole_matrix, self._sort)
        if self._sorted is None or self._sorted[0] != key:
            table = ClassTable.of(results.counts_evidence)
            by = {"class": np.zeros(len(table.labels)), "support": -table.support}.get(self._sort)
            self._sorted = (
                key,
                table,
                np.argsort(getattr(table, self._sort.lower()) if by is None else by, kind="stable"),
            )
        return self._sorted[1:]

    @property
    def place(self) -> int:
        order = self._table[1]
        return int(order[min(self.cursor, len(order) - 1)])

    @property
    def label(self) -> str:
        return self._table[0].labels[self.place]

    def heading(self) -> Line:
        how = {"class": "", "support": " · largest first"}.get(self._sort, f" · lowest {self._sort} first")
        return [("Labels" if self._session.results.is_multi_label else "Classes", ""), (how, "muted")]

    def length(self) -> int:
        return len(self._table[1])

    def columns(self) -> Sequence[Column]:
        results = self._session.results
        label = max(8, widest_label(results.labels) + 1)
        return [
            Column("class", min(label, 14), "left", stretch=min(label, 36) - min(label, 14)),
            Column("support", max(7, len(format_count(results.n)))),
            Column("precision", 9),
            Column("recall", 6),
            Column("F1", 6),
            Column("", 8, "left", need=2, stretch=4),
            Column(
                "missed, false" if results.is_multi_label else "mostly taken for",
                max(16, min(label + 5, 22)),
                "left",
                need=1,
                stretch=30,
            ),
        ]

    def cells(self, row: int) -> Sequence[Line | str]:
        (table, order), results = self._table, self._session.results
        at = int(order[row])
        label, mistake = table.labels[at], int(table.mistake[at])
        name: Line = [
            (short_labels(table.labels, self.widths[0] - 1)[at], "accent" if label == results.positive else "")
        ]
        if label in self._session.marked:
            name = [(f"✓{name[0][0]}", "warning")]
        wrong: Line = ()
        if results.is_multi_label:
            wrong = [(f"{format_count(table.outcomes.fn[at])}, {format_count(table.outcomes.fp[at])}", "bad")]
        elif mistake >= 0:
            size = f" ({format_count(table.mistake_count[at])})"
            names = short_labels(table.labels, max(4, self.widths[-1] - 6))
            wrong = [
                (names[mistake] if mistake < len(names) else column_name(results.matrix, mistake), "bad"),
                (size, "muted"),
            ]
        values = [
            short_value(float(each[at]), width)
            for each, width in ((table.precision, 9), (table.recall, 6), (table.f1, 6))
        ]
        return [
            name,
            format_count(table.support[at]),
            *values,
            bar(float(np.nan_to_num(table.f1[at])), self.widths[5]),
            wrong,
        ]

    def summary(self) -> Sequence[Sequence[Line | str]]:
        results = self._session.results
        return [
            [
                [(kind, "muted")],
                "",
                *(short_value(results.measure(f"{kind}_{name}").value, 6) for name in ("precision", "recall", "f1")),
                "",
                "",
            ]
            for kind in ("macro", "weighted", "micro")
        ]

    def note(self) -> Note:
        return class_note(self._session.results.counts_evidence, self.place)

    def do_sort(self) -> None:
        self._sort, self.cursor = _SORTS[(_SORTS.index(self._sort) + 1) % len(_SORTS)], 0

    def do_make_positive(self) -> None:
        self._session.make_positive(self.label)

    async def do_find(self) -> None:
        def go(place: int) -> None:
            self.cursor = int(np.flatnonzero(self._table[1] == place)[0])

        await find_class(self.confmat, self._session.results, go)

    def do_rows(self) -> None:
        results = self._session.results
        results = results.with_positive(self.label) if results.is_multi_label else results
        place = results.matrix.index(self.label)
        self._explorer.show_rows(
            f"actual or predicted {quoted(self.label)}", RowSet.behind(results.view, place, place, either=True)
        )
