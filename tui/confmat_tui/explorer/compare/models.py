"""A line for each model, of which two are picked to compare."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from confmat.analysis.comparison import Contender, compared_metrics, contenders
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.fitting import shortened, width_of
from confmat.metrics import Metric
from confmat.text import format_count, visible
from confmat_tui.toolkit.jobs import Later
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.table import Column, TablePanel
from confmat_tui.widgets.values import short_value

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen

ONE_MODEL = (
    "There is one model here, so there is nothing to compare.\n\n"
    "Name several files (confmat old.csv new.csv), or open one with a prediction column for each model "
    "(old_pred, new_pred), or with a column such as model that tells stacked runs apart."
)
Field = tuple[list[Contender], list[Metric], list[list[float | None]]]


def _field(results: Results) -> Field:
    found = contenders(results)
    if len(found) < 2:
        raise InputError(ONE_MODEL)
    found = [
        each if each.results.threshold is None else replace(each, name=f"{each.name} at {each.results.threshold:g}")
        for each in found
    ]
    metrics = compared_metrics([each.results for each in found])
    return found, metrics, [[each.results.measure(metric.id).value for metric in metrics] for each in found]


class ModelsPanel(TablePanel):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__()
        self._explorer = explorer
        self.later: Later[Field] = Later("Counting each model")
        self.first, self.cursor = 0, 1

    @property
    def scopes(self) -> Sequence[str]:
        return ("models", "moving") if self.length() else ()

    @property
    def field(self) -> Field:
        results = self._explorer.session.results
        self.later.get(self.confmat.jobs, results, lambda: _field(results))
        return self.later.value or ([], [], [])

    @property
    def pair(self) -> tuple[int, int]:
        """A, and B: the model under the cursor or, while that is A, its neighbour."""
        first, cursor = (min(place, self.length() - 1) for place in (self.first, self.cursor))
        return first, cursor if cursor != first else (first + 1) % self.length()

    def heading(self) -> Line:
        return [("Models", ""), (" · the cursor picks B" * bool(self.length()), "muted")]

    def empty(self) -> str:
        return str(self.later.error or "…")

    def length(self) -> int:
        return len(self.field[0])

    def columns(self) -> Sequence[Column]:
        found, metrics, _ = self.field
        name = max(5, *(width_of(visible(each.name)) for each in found))
        rows = max(4, *(len(format_count(each.results.n)) for each in found))
        essential = ("accuracy", "f1", "mcc")
        return [
            Column("", 1),
            Column("model", min(name, 18), "left", stretch=name - min(name, 18)),
            Column("rows", rows),
            *(
                Column(metric.short_name, max(6, len(metric.short_name)), need=metric.id not in essential)
                for metric in metrics
            ),
        ]

    def cells(self, row: int) -> Sequence[Line | str]:
        found, _, values = self.field
        best = [
            max((value for value in column if value is not None), default=None) for column in zip(*values, strict=True)
        ]
        letter = dict(zip(self.pair, "AB", strict=True)).get(row, "")
        numbers = [
            [(short_value(value, 6), "good" if value == top else "")]
            for value, top in zip(values[row], best, strict=True)
        ]
        return [
            [(letter, "accent strong")],
            shortened([each.name for each in found], self.widths[1])[row],
            format_count(found[row].results.n),
            *numbers,
        ]

    def do_first(self) -> None:
        self.first = self.cursor

    async def do_open(self) -> None:
        await self._explorer.go_into(self.field[0][self.cursor].results)
