"""What a model's scores mean: whose they are, on what scale, and what they decide."""

from __future__ import annotations

import numpy as np

from confmat.caching import cached_on_owner
from confmat.errors import InputError, MessagePart
from confmat.matrix import Indexes
from confmat.metrics.curves.score_matrix import ScoreMatrix
from confmat.reading.table.sql import ROW, double, joined_by_row
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import Workspace
from confmat.structs import Frozen

DECISION = '"§decision"'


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
    by_class: ScoreMatrix | None = None
    """The scores of the table's rows, where there is one for each class. Logits have become probabilities."""

    def matrix(self, table: Table) -> ScoreMatrix:
        """The scores of each row of a materialized table."""
        if self.by_class is not None:
            return self.by_class
        numbers = table.numbers(self.columns)
        return ScoreMatrix(numbers if self.unit == 1 else numbers / self.unit)

    @property
    def choices(self) -> tuple[str, ...]:
        """The classes that the scores decide among."""
        return self.owners if self.other is None else (*self.owners, self.other)

    def decide(self, table: Table) -> Indexes:
        """Each row's decision as a place in `choices`. A missing score gives -1."""
        if self.by_class is not None:
            return self.by_class.highest
        scores = self.matrix(table).column(0)
        return np.where(np.isnan(scores), -1, scores < (self.cut or 0))

    def value(self, table: Table) -> str:
        """SQL for a single score."""
        number = table.number(self.columns[0])
        return f"if(isfinite({number}), {number}, NULL)" + (f" / {self.unit}" if self.unit != 1 else "")

    def with_decision(self, table: Table, rows: str) -> str:
        """A relation of some of the table's rows, with `decide` as the column DECISION."""
        if self.by_class is not None:
            return joined_by_row(rows, _stored_decisions(self.by_class, table.workspace))
        is_low = f"({self.value(table)} < {double(self.cut or 0)})::INTEGER"
        return f"(SELECT *, coalesce({is_low}, -1) AS {DECISION} FROM {rows})"


@cached_on_owner
def _stored_decisions(scores: ScoreMatrix, workspace: Workspace) -> str:
    return workspace.store_arrays({ROW: np.arange(len(scores)), DECISION: scores.highest})


class ScoreUnclear(InputError):
    """The scores need a class, chosen from `classes`, or a threshold where that is empty."""

    def __init__(self, *parts: MessagePart, classes: tuple[str, ...] = ()) -> None:
        super().__init__(*parts)
        self.classes = classes
