"""One model's results as they were read: the counts and, where there are any, the rows behind them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from confmat.finding import Finding
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics.arithmetic import cached_on_owner
from confmat.reading.columns.roles import Model, Roles
from confmat.reading.columns.weights import weight_sql
from confmat.reading.dataset.runs import POOLED, Run, Runs
from confmat.reading.dataset.scoring import Scoring
from confmat.reading.labels.spellings import NOT_A_LABEL, Spelling
from confmat.reading.options import ReadOptions
from confmat.reading.table.coding import Coded
from confmat.reading.table.sql import ACTUAL, PREDICTED, WEIGHT, literals
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import Workspace
from confmat.structs import Frozen, field

_MOST_CHARACTERS_IN_SQL = 2**20

if TYPE_CHECKING:
    from confmat.records.saved import SavedReport


class LoadedTable(Frozen, eq=False):
    """A table with its roles, from which each model's Dataset is counted."""

    name: str
    table: Table
    roles: Roles
    options: ReadOptions
    names: Mapping[str, str]
    check_unchanged: Callable[[], None] = lambda: None
    _lock: Lock = field(default_factory=Lock)
    _materialized: list[Table] = field(default_factory=list)

    @property
    def is_materialized(self) -> bool:
        return self.table.size is not None or bool(self._materialized)

    @property
    def weight(self) -> tuple[str, str] | None:
        """The column of weights and the SQL for its value."""
        column = self.roles.weight
        return (column, weight_sql(self.table, column)) if column else None

    @cached_on_owner
    def weights(self, table: Table) -> Floats | None:
        """The weights in a materialized table of these rows. Only a row with no truth may lack one, and gets 0."""
        if self.weight is None:
            return None
        column, sql = self.weight
        weights = table.arrays([f"coalesce({sql}, 0)"])[0] if table.is_text(column) else table.numbers((column,))[:, 0]
        return np.where(np.isfinite(weights) & (weights > 0), weights, 0.0)

    def materialize(self) -> Table:
        """All rows and columns. A large file is first counted in place, and copied only when its rows are wanted."""
        with self._lock:
            if not self._materialized:
                if self.table.size is None:
                    self.check_unchanged()
                table = self.table.materialize()
                if table is not self.table:
                    self.check_unchanged()
                self._materialized.append(table)
            return self._materialized[0]


class Rows(Frozen, eq=False):
    loaded: LoadedTable
    model: Model
    spelling: Spelling
    scoring: Scoring | None = None
    scored: Table | None = None
    """The few columns that the scores need, already materialized."""
    runs: Runs | None = None
    opening_run: Run = POOLED
    """The run to show first. The dataset's own matrix counts the rows of every run."""

    @property
    def roles(self) -> Roles:
        return self.loaded.roles

    @property
    def is_one_of_several(self) -> bool:
        return len(self.roles.models) > 1

    def codes(self, table: Table, rows: Indexes | slice) -> tuple[Indexes, Indexes]:
        """The ACTUAL and the PREDICTED of `coded`, for these rows of a materialized table."""
        spelling, truths = self.spelling, table.coded(self.roles.actual).taking(rows)
        if self.model.predicted is not None:
            answers = table.coded(self.model.predicted).taking(rows)
        else:
            assert self.scoring is not None
            answers = Coded(self.scoring.decide(table, rows)[0] + 1, list(spelling.prediction))
        return (
            spelling.codes(spelling.truth, truths.texts, NOT_A_LABEL)[truths.codes],
            spelling.codes(spelling.prediction, answers.texts, len(spelling.labels))[answers.codes],
        )

    def coded(self, table: Table, source: str | None = None) -> str:
        """A relation of the table's rows with ACTUAL and PREDICTED as places among the labels, and WEIGHT."""
        roles = self.loaded.roles
        if self.model.predicted is not None:
            answer = table.text(self.model.predicted)
        else:
            assert self.scoring is not None
            answer = f"coalesce({self.scoring.decision(table)[0]}::VARCHAR, '')"
        weight = weight_sql(self.loaded.table, roles.weight) if roles.weight else "1"
        truths, answers = self._code_tables
        return (
            f"(SELECT given.*, t.code AS {ACTUAL}, p.code AS {PREDICTED} FROM"
            f' (SELECT *, {table.text(roles.actual)} AS "§truth", {answer} AS "§answer", {weight}::DOUBLE AS {WEIGHT}'
            f" FROM {source or table.sql}) AS given"
            f' JOIN {truths} AS t ON t.written = "§truth" JOIN {answers} AS p ON p.written = "§answer")'
        )

    @cached_property
    def _code_tables(self) -> list[str]:
        spelling, workspace = self.spelling, self.loaded.table.workspace
        return [
            _code_table(workspace, list(side), spelling.codes(side, side, missing).tolist())
            for side, missing in ((spelling.truth, NOT_A_LABEL), (spelling.prediction, len(spelling.labels)))
        ]


def _code_table(workspace: Workspace, values: list[str], codes: list[int]) -> str:
    """The name of a stored table with each written value and its place among the labels."""
    if sum(map(len, values)) < _MOST_CHARACTERS_IN_SQL:
        return workspace.store(f"SELECT unnest({literals(values)}) AS written, unnest({codes}::INTEGER[]) AS code")
    # Answers in prose can fill many megabytes, and DuckDB takes thirty times their size to parse them as SQL.
    table = Table.of_rows(workspace, ["written", "code"], zip(values, map(str, codes), strict=True))
    return workspace.store(f"SELECT {table.text('written')} AS written, code::INTEGER AS code FROM {table.sql}")


class Dataset(Frozen, eq=False):
    name: str
    matrix: ConfusionMatrix
    skipped: float = 0
    findings: tuple[Finding, ...] = ()
    columns: Mapping[str, str | None] = field(default_factory=dict)
    """Which column was the actual, predicted, score, weight and cluster."""
    positive: str | None = None
    """The positive class, where the source names one."""
    members: Mapping[str, frozenset[str]] | None = None
    rows: Rows | None = None
    saved: SavedReport | None = None
    """The JSON report that this came from."""
    row_weights: Mapping[tuple[str, str | None], float] = field(default_factory=dict)
    """By the labels of a cell, how much of its count is worth one independent row, where a saved report says so."""
    sampling_weights: bool = False
    """True if the rows have weights that add no certainty. False if they have none, or weights that count rows."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why each of `columns` was chosen."""
    run: str | None = None
    """The caption of this matrix, where a file holds several. Runs among rows are in `rows`."""
    captions: tuple[str, ...] = ()
    """Those of all the matrices, where a file holds several."""
    label_counts: Mapping[str, tuple[float, float, float, float]] = field(default_factory=dict)
    """TP, FN, FP and TN by label, where the source has only those. `matrix` then gives only the number of rows."""
    open_matrix: Callable[[str], Dataset] | None = None
    """Gives the dataset of one of the `captions`, or of "all" added up."""

    @property
    def cluster(self) -> str | None:
        """The column whose value the rows of one cluster share. A row with a blank there is a cluster of its own."""
        return self.columns.get("cluster")
