"""What a model's scores mean: whose they are, on what scale, and what they decide."""

from __future__ import annotations

import numpy as np

from confmat.errors import InputError, MessagePart
from confmat.matrix import Floats, Indexes
from confmat.reading.table.sql import double, identifier
from confmat.reading.table.table import Table
from confmat.structs import Frozen, replace

_ALL = slice(None)


class Scoring(Frozen):
    columns: tuple[str, ...]
    owners: tuple[str, ...]
    """The class that each column is high for. Empty for a confidence, which belongs to the predicted class."""
    probabilities: bool
    other: str | None = None
    """What a single score decides when it is low."""
    cut: float | None = None
    """Where a single score turns, for a file with no predictions of its own."""
    unit: float = 1
    """100 for a confidence in percent."""
    logits: bool = False
    """There is a logit for each class, and the probabilities are their softmax."""

    def matrix(self, table: Table) -> Floats:
        """A row of scores for each row of a materialized table, with NaN for a missing one."""
        numbers = table.numbers(self.columns)
        return numbers if self.unit == 1 else numbers / self.unit

    def decide(self, table: Table, rows: Indexes | slice = _ALL) -> tuple[Indexes, tuple[str, ...]]:
        """Each row's decision as a place among some labels, and those labels. A missing score gives -1."""
        scores = self.matrix(table)[rows]
        if self.cut is not None and self.other is not None:
            places, labels = scores[:, 0] < self.cut, (self.owners[0], self.other)
            return np.where(np.isnan(scores[:, 0]), -1, places), labels
        return np.where(np.isnan(scores).any(axis=1), -1, scores.argmax(axis=1)), self.owners

    def values(self, table: Table) -> list[str]:
        return [score_sql(table, column) + (f" / {self.unit}" if self.unit != 1 else "") for column in self.columns]

    def as_list(self, table: Table) -> str:
        """SQL for a list of `values`. Written out one by one, a thousand of them take DuckDB seconds to plan."""
        kinds = {table.types[column] for column in self.columns}
        if len(kinds) > 1:
            return f"[{', '.join(self.values(table))}]"
        (value,) = replace(self, columns=("§cell",)).values(replace(table, types={"§cell": kinds.pop()}))
        return f'list_transform([{", ".join(map(identifier, self.columns))}], lambda "§cell": {value})'

    def decision(self, table: Table) -> tuple[str, tuple[str, ...]]:
        """SQL for a place among some labels, and those labels. A missing score decides nothing."""
        if self.cut is not None and self.other is not None:
            return f"({self.values(table)[0]} < {double(self.cut)})::INTEGER", (self.owners[0], self.other)
        highest = f"if(list_count(s) = {len(self.columns)}, list_position(s, list_max(s)) - 1, NULL)"
        return f"list_transform([{self.as_list(table)}], lambda s: {highest})[1]", self.owners


def score_sql(table: Table, column: str) -> str:
    number = table.number(column)
    return f"if(isfinite({number}), {number}, NULL)"


class ScoreUnclear(InputError):
    """The scores need a class, chosen from `classes`, or a threshold where that is empty."""

    def __init__(self, *parts: MessagePart, classes: tuple[str, ...] = ()) -> None:
        super().__init__(*parts)
        self.classes = classes
