"""A line for each model, of which two are picked to compare."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from confmat.analysis.comparison import compared_metrics
from confmat.analysis.contenders import Contender, Lineup, contenders
from confmat.analysis.leaderboard import Leaderboard
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.fitting import shortened, width_of
from confmat.metrics import Metric, find_metric
from confmat.records.models import ModelRow
from confmat.text import format_count, visible
from confmat_tui.explorer.messages import DrillDown
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.table import Column, Row, Sorting, TablePanel
from confmat_tui.widgets.values import short_value

ONE_MODEL = (
    "There is one model here, so there is nothing to compare.\n\n"
    "Name several files (confmat old.csv new.csv), or open one with a prediction column for each model "
    "(old_pred, new_pred), or with a column such as model that tells stacked runs apart."
)
AS_GIVEN, BY_SIZE = Sorting("model"), Sorting("size", descending=True)
_ALWAYS_SHOWN = ("accuracy", "f1", "mcc")
_WIDEST_NAME = 18


@dataclass(frozen=True, eq=False)
class Models:
    contenders: Sequence[Contender] = ()
    metrics: Sequence[Metric] = ()
    rows: Sequence[ModelRow] = ()
    partly_scored: bool = False
    """Some model has rows with no score, so the models' score metrics may be of different rows."""

    @classmethod
    def of(cls, results: Results) -> Models:
        found = [_named_with_its_threshold(each) for each in contenders(results)]
        if len(found) < 2:
            raise InputError(ONE_MODEL)
        metrics = compared_metrics([each.results for each in found])
        partly_scored = any(metric.needs_scores for metric in metrics) and any(map(_lacks_some_scores, found))
        return cls(found, metrics, Leaderboard.of(Lineup(found)).rows(metrics), partly_scored)

    def values(self, metric: str) -> list[float | None]:
        return [row.metrics[metric].value for row in self.rows]

    def best(self, metric: str) -> float | None:
        """The highest value, where the models' values can be ranked."""
        if self.partly_scored and find_metric(metric).needs_scores:
            return None
        return max((value for value in self.values(metric) if value is not None), default=None)


def _lacks_some_scores(model: Contender) -> bool:
    scores = model.results.evidence.scores
    return scores is not None and not math.isclose(scores.n, model.results.n)


def _named_with_its_threshold(model: Contender) -> Contender:
    threshold = model.results.threshold
    return model if threshold is None else replace(model, name=f"{model.name} at {threshold:g}")


class ModelsPanel(TablePanel):
    def __init__(self) -> None:
        super().__init__()
        self.models = Models()
        self.status = ""
        """Shown while there are no models."""
        self.cursor = 1
        self._first = 0
        """Which of the models is A."""

    @property
    def scopes(self) -> Sequence[str]:
        return ("models", "moving") if self.row_count() else ()

    def _order(self) -> list[int]:
        """The model on each row."""
        models, sorting = self.models, self.sorting or AS_GIVEN
        values: Sequence[float | None] = range(len(models.rows))
        if sorting.key == BY_SIZE.key:
            values = [row.n for row in models.rows]
        elif any(metric.id == sorting.key for metric in models.metrics):
            values = models.values(sorting.key)
        return list(map(int, sorting.order(values)))

    def _pair(self) -> tuple[int, int]:
        """A, and B: the model under the cursor or, while that is A, the one on the next row."""
        order = self._order()
        first, row = min(self._first, len(order) - 1), min(self.cursor, len(order) - 1)
        return first, order[row] if order[row] != first else order[(row + 1) % len(order)]

    def picked(self) -> tuple[Contender, Contender] | None:
        """The two models to compare."""
        if not self.row_count():
            return None
        first, second = self._pair()
        return self.models.contenders[first], self.models.contenders[second]

    def heading(self) -> Line:
        return [("Models", ""), (" · the cursor picks B" if self.row_count() else "", "muted")]

    def hint(self) -> Line:
        return [("scores are missing for some rows", "warning")] if self.models.partly_scored else super().hint()

    def empty_message(self) -> str:
        return self.status

    def row_count(self) -> int:
        return len(self.models.rows)

    def columns(self) -> Sequence[Column]:
        rows = self.models.rows
        longest = max(5, *(width_of(visible(row.name)) for row in rows))
        name_width = min(longest, _WIDEST_NAME)
        columns = [
            Column("", 1),
            Column("model", name_width, "left", stretch=longest - name_width, sorting=AS_GIVEN),
            Column("rows", max(4, *(len(format_count(row.n)) for row in rows)), sorting=BY_SIZE),
        ]
        for metric in self.models.metrics:
            name, drop_order = metric.short_name, 0 if metric.id in _ALWAYS_SHOWN else 1
            best_first = Sorting(metric.id, descending=metric.higher_is_better is not False)
            columns.append(Column(name, max(6, len(name)), drop_order=drop_order, sorting=best_first))
        return columns

    def cells(self, row: int) -> Row:
        models, at = self.models, self._order()[row]
        letter = dict(zip(self._pair(), "AB", strict=True)).get(at, "")
        name = shortened([each.name for each in models.rows], self.widths[1])[at]
        cells: list[Line | str] = [[(letter, "accent strong")], name, format_count(models.rows[at].n)]
        for metric in models.metrics:
            value = models.rows[at].metrics[metric.id].value
            cells.append(
                [(short_value(value, 6), "good" if value is not None and value == models.best(metric.id) else "")]
            )
        return cells

    def do_first(self) -> None:
        self._first = self._order()[self.cursor]

    def do_open(self) -> None:
        self.send(DrillDown(self.models.contenders[self._order()[self.cursor]].results))
