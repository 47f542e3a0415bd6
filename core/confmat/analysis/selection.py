"""The rows of a dataset that a filter lets through, with their counts and scores."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from confmat.analysis.filtering import filter_error, filtered_rows
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics import LabelSets
from confmat.positive import default_positive
from confmat.reading.dataset.dataset import Dataset, Rows
from confmat.reading.table.sql import ACTUAL, PREDICTED, WEIGHT
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import QueryError
from confmat.reading.values import natural_order
from confmat.text import quoted

if TYPE_CHECKING:
    from confmat.metrics import Scores

RIGHT, WRONG = "right", "wrong"


@dataclass(frozen=True)
class Confidences:
    """Rows by rising confidence, so that those below a threshold are a prefix."""

    values: Floats
    cells: Indexes
    """Each row's place in the matrix's list of cells."""
    weights: Floats | None


@dataclass(frozen=True, eq=False)
class Selection:
    dataset: Dataset
    matrix: ConfusionMatrix
    skipped: float
    condition: str | None = None
    relation: str | None = None

    @classmethod
    def of(cls, dataset: Dataset, condition: str | None = None) -> Selection:
        whole = cls(dataset, dataset.matrix, dataset.skipped)
        if not condition or not condition.strip():
            return whole
        table = whole.table
        relation = filtered_rows(table, condition)
        try:
            rows, columns, counts = table.workspace.arrays(
                f"SELECT {ACTUAL}, {PREDICTED}, fsum({WEIGHT}) AS n FROM {whole.rows.coded(table, relation)}"
                " GROUP BY ALL HAVING n > 0"
            )
        except QueryError as error:
            raise filter_error(table.columns, error) from None
        known = rows >= 0
        if not known.any():
            raise InputError(f"No row with a true label meets the filter {quoted(condition, 200)}.")
        matrix = dataset.matrix.with_counts(rows[known], columns[known], counts[known])
        return cls(dataset, matrix, float(counts[~known].sum()), condition.strip(), relation)

    @property
    def rows(self) -> Rows:
        if self.dataset.rows is None:
            raise InputError("This is a counted matrix, with no rows behind it. Open the predictions themselves.")
        return self.dataset.rows

    @property
    def table(self) -> Table:
        return self.rows.loaded.materialize()

    def coded(self, table: Table | None = None) -> str:
        return f"(SELECT * FROM {self.rows.coded(table or self.table, self.relation)} WHERE {ACTUAL} >= 0)"

    @cached_property
    def label_sets(self) -> LabelSets | None:
        members = self.dataset.members
        if members is None:
            return None
        labels = sorted({label for labels in members.values() for label in labels}, key=natural_order)
        return LabelSets.from_matrix(self.matrix, members, labels)

    @cached_property
    def score_owners(self) -> tuple[str, ...]:
        """The classes that have a score. A binary task's confidence is turned into one class's score."""
        scoring = self.dataset.rows.scoring if self.dataset.rows else None
        if scoring is None:
            return ()
        return scoring.owners or (default_positive(self.dataset.matrix) or RIGHT,)

    @property
    def has_only_confidence(self) -> bool:
        scoring = self.dataset.rows.scoring if self.dataset.rows else None
        return scoring is not None and not scoring.owners and self.matrix.pair is None

    def score_values(self, table: Table) -> list[str]:
        """SQL over `coded` for each of `score_owners`."""
        scoring = self.rows.scoring
        assert scoring is not None
        values = scoring.values(table)
        if scoring.owners or self.matrix.pair is None:
            return values
        owner, other = (self.matrix.index(label) for label in self._owner_first(self.matrix.pair))
        # Rounded, so that 1 - 0.9 ties with 0.1.
        return [f"CASE {PREDICTED} WHEN {owner} THEN {values[0]} WHEN {other} THEN round(1 - {values[0]}, 15) END"]

    @cached_property
    def scores(self) -> Scores | None:
        if not self.score_owners:
            return None
        from confmat.metrics import Scores

        assert self.rows.scoring is not None
        if self.has_only_confidence:
            values, cells, weights = self.confidences.values, self.confidences.cells, self.confidences.weights
            wrong = (self.matrix.rows != self.matrix.columns).astype(np.int64)[cells]
            return Scores((RIGHT, WRONG), wrong, (RIGHT,), values[:, None], weights, True, confidence=True)
        actual, columns, weights = self._fetch(ACTUAL)
        labels = self.matrix.labels
        if self.matrix.pair is not None and set(self.score_owners) <= set(self.matrix.pair):
            labels, actual = self.matrix.pair, (actual == self.matrix.index(self.matrix.pair[1])).astype(np.int64)
        values = np.column_stack(columns) if len(columns) > 1 else columns[0][:, None]
        return Scores(labels, actual, self.score_owners, values, weights, self.rows.scoring.probabilities)

    @cached_property
    def confidences(self) -> Confidences:
        width = len(self.matrix) + 1
        places, (values,), weights = self._fetch(f"{ACTUAL}::BIGINT * {width} + {PREDICTED}")
        order = np.argsort(values)
        cells = np.searchsorted(self.matrix.rows * width + self.matrix.columns, places)
        return Confidences(values[order], cells[order], None if weights is None else weights[order])

    def _fetch(self, first: str) -> tuple[Indexes, list[Floats], Floats | None]:
        table = self.table if self.relation or self.rows.scored is None else self.rows.scored
        values = self.score_values(table)
        weighted = self.rows.roles.weight is not None
        selected = [f"{value} AS s{place}" for place, value in enumerate(values)]
        complete = f"list_count([{', '.join(f's{place}' for place in range(len(values)))}]) = {len(values)}"
        codes, *columns = table.workspace.arrays(
            f"SELECT * FROM (SELECT {first} AS code, {', '.join(selected + [WEIGHT] * weighted)}"
            f" FROM {self.coded(table)} WHERE {WEIGHT} > 0) WHERE {complete if len(values) > 1 else 's0 IS NOT NULL'}"
        )
        weights = columns.pop() if weighted else None
        return codes.astype(np.int64), columns, weights

    def _owner_first(self, pair: tuple[str, str]) -> tuple[str, str]:
        return pair if pair[0] == self.score_owners[0] else (pair[1], pair[0])
