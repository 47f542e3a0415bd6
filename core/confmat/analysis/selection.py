"""The rows of a dataset that a filter lets through, with their counts and scores."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics import Design, LabelSets, Outcomes, Scores
from confmat.metrics.curves.score_matrix import ScoreMatrix
from confmat.metrics.curves.scores import RIGHT, WRONG
from confmat.positive import default_positive
from confmat.reading.dataset.dataset import Dataset, Rows
from confmat.reading.dataset.findings import findings_in_run
from confmat.reading.dataset.narrow import narrow_copy
from confmat.reading.dataset.runs import POOLED, Run, Runs
from confmat.reading.table.sql import ACTUAL, PREDICTED, ROW, WEIGHT, identifier
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import QueryError
from confmat.structs import Frozen, field, replace
from confmat.text import quoted

_MOST_ROWS_UNFOLDED = 100_000
_CLUSTER_GROUPS = 2**14
"""A larger table's clusters are dealt by their hash into this many groups, which bounds the work. The variance among
random groups of clusters estimates that among the clusters themselves, here to about 1%."""


class RowCodes(NamedTuple):
    """Rows in the order of their table, with their labels as places in the selection's matrix."""

    numbers: Indexes
    actual: Indexes
    predicted: Indexes
    weights: Floats | None
    clusters: Indexes | None

    def where(self, kept: np.ndarray) -> RowCodes:
        if kept.all():
            return self
        weights, clusters = (None if each is None else each[kept] for each in (self.weights, self.clusters))
        return RowCodes(self.numbers[kept], self.actual[kept], self.predicted[kept], weights, clusters)


class Confidences(NamedTuple):
    """Rows by rising confidence, so that those below a threshold are a prefix."""

    values: Floats
    cells: Indexes
    """Each row's place in the matrix's list of cells."""
    weights: Floats | None
    design: Design | None


class Selection(Frozen, eq=False):
    dataset: Dataset
    matrix: ConfusionMatrix
    skipped: float
    condition: str | None = None
    relation: str | None = None
    run: Run = POOLED
    """The run that was chosen. `shown_run` is what the condition leaves of that choice."""
    relabelled: Mapping[int, str] = field(default_factory=dict)
    """The true class of some rows, by their numbers, in place of the one that the file gives."""

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        condition: str | None = None,
        run: Run | None = None,
        relabelled: Mapping[int, str] | None = None,
    ) -> Selection:
        """The rows of a run that meet a condition. Without `run`, it is the run on which the dataset opens."""
        condition = (condition or "").strip() or None
        if run is None:
            run = dataset.rows.opening_run if dataset.rows else POOLED
        whole = cls(dataset, dataset.matrix, dataset.skipped, condition, run=run, relabelled=relabelled or {})
        if condition is None and not run.values and not relabelled:
            return whole
        from confmat.analysis.filtering import filter_error

        table = whole.table
        relation = whole._meeting(condition) if condition else table.sql
        if whole.shown_run.values:
            relation = f"(SELECT * FROM {relation} WHERE {whole.shown_run.condition(table)})"
        try:
            rows, columns, counts = table.workspace.arrays(
                f"SELECT {ACTUAL}, {PREDICTED}, fsum({WEIGHT}) AS n FROM {whole.labelled(table, relation)}"
                " GROUP BY ALL HAVING n > 0"
            )
        except QueryError as error:
            raise filter_error(table.columns, error) from None
        known = rows >= 0
        if not known.any():
            raise InputError(
                f"No row with a true label meets the filter {quoted(condition or '', 200)}{whole._in_run}."
            )
        matrix = dataset.matrix.with_counts(rows[known], columns[known], counts[known])
        return replace(whole, matrix=matrix, skipped=float(counts[~known].sum()), relation=relation)

    def _meeting(self, condition: str) -> str:
        """A relation of the table's rows that meet a condition, which may name scores that were set aside."""
        from confmat.analysis.filtering import filtered_rows, mentioned_columns

        loaded = self.rows.loaded
        table = loaded.with_scores(self.table, mentioned_columns(loaded.outline, condition))
        relation = filtered_rows(table, condition)
        added = table.columns[len(self.table.columns) :]
        return f"(SELECT * EXCLUDE ({', '.join(map(identifier, added))}) FROM {relation})" if added else relation

    @property
    def runs(self) -> Runs | None:
        return self.dataset.rows.runs if self.dataset.rows else None

    @cached_property
    def reading_findings(self) -> list[Finding]:
        """What was found while the file was read, with its numbers for the run on show."""
        return findings_in_run(self.dataset, self.shown_run)

    def filter_names(self, column: str) -> bool:
        """Whether the condition mentions the column, other than in quoted text."""
        words = re.sub(r"'[^']*'", "", self.condition or "")
        return re.search(rf"(?i)(?<!\w){re.escape(column)}(?!\w)", words) is not None

    @property
    def filtered_run_columns(self) -> list[str]:
        """The columns of runs that the condition names, and so chooses among for itself."""
        return list(filter(self.filter_names, self.runs.names)) if self.runs else []

    @property
    def pooled_column(self) -> str | None:
        """A column that may tell runs apart, whose rows are counted together. None if the condition names it."""
        column = self.dataset.rows.pooled_column if self.dataset.rows else None
        return None if column is None or self.filter_names(column) else column

    @property
    def shown_run(self) -> Run:
        return self.run.without(self.filtered_run_columns)

    @property
    def _in_run(self) -> str:
        return f" in the run {quoted(self.shown_run.name)}" if self.shown_run.values else ""

    @property
    def rows(self) -> Rows:
        if self.dataset.rows is None:
            raise InputError("This is a counted matrix, with no rows behind it. Open the predictions themselves.")
        return self.dataset.rows

    @property
    def table(self) -> Table:
        return self.rows.loaded.materialize()

    def labelled(self, table: Table, source: str | None = None) -> str:
        """The same as `Rows.coded`, with the corrected labels. Every count and score is read through it."""
        coded = self.rows.coded(table, source)
        if not self.relabelled:
            return coded
        codes = [self.dataset.matrix.index(label) for label in self.relabelled.values()]
        new = f'SELECT unnest({list(self.relabelled)}) AS {ROW}, unnest({codes}::INTEGER[]) AS "§new"'
        return (
            f'(SELECT * EXCLUDE ("§new") REPLACE (coalesce("§new", {ACTUAL}) AS {ACTUAL})'
            f" FROM {coded} LEFT JOIN ({new}) USING ({ROW}))"
        )

    def coded(self, table: Table | None = None) -> str:
        return f"(SELECT * FROM {self.labelled(table or self.table, self.relation)} WHERE {ACTUAL} >= 0)"

    def row_codes(self, table: Table) -> RowCodes:
        """The rows of `coded` as arrays. It takes no query where the table is in memory and all of it is selected."""
        cluster = self.cluster_sql
        numbers, clusters = np.arange(table.size or 0), None
        if self.relation or cluster:
            numbers, clusters = table.arrays([ROW, cluster or "0"], self.relation)
        chosen = numbers if self.relation else slice(None)
        actual, predicted = self.rows.codes(table, chosen)
        for number, label in self.relabelled.items():
            place = np.searchsorted(numbers, number)
            if place < len(numbers) and numbers[place] == number:
                actual[place] = self.dataset.matrix.index(label)
        weights = self.rows.loaded.weights(table)
        weights = None if weights is None else weights[chosen]
        return RowCodes(numbers, actual, predicted, weights, clusters if cluster else None).where(actual >= 0)

    @property
    def narrow_table(self) -> Table:
        """The smallest table at hand that has these rows' labels, scores, weights and clusters."""
        if self.relation:
            return self.table
        narrow = narrow_copy(self.rows.loaded)
        return narrow if self.cluster is None or self.cluster in narrow.types else self.table

    @property
    def cluster(self) -> str | None:
        """The dataset's column of clusters or, where runs over the same cases are pooled, the id of those cases."""
        runs = self.runs
        if self.dataset.cluster or runs is None or self.rows.loaded.options.cluster is not None:
            return self.dataset.cluster
        is_pooled = any(each.kind != "split" and each.name not in self.run.values for each in runs.columns)
        return runs.key if is_pooled else None

    @property
    def has_design(self) -> bool:
        """True if there are rows, and they have sampling weights or come in clusters."""
        return self.dataset.rows is not None and (self.dataset.sampling_weights or self.cluster is not None)

    @property
    def cluster_sql(self) -> str | None:
        """SQL over `coded` for a number that the rows of one cluster share. None without clusters."""
        if self.cluster is None:
            return None
        table = self.narrow_table
        name = f"nullif(trim({table.text(self.cluster)}), '')"
        number = f"if({name} IS NULL, hash({ROW}), hash({name}))"
        return f"({number} % {2**62 if (table.size or 0) <= _MOST_ROWS_UNFOLDED else _CLUSTER_GROUPS})::BIGINT"

    @property
    def squares_sql(self) -> str:
        """SQL over `coded` for the sum of the squared weights that a row stands for. A counted row weighs 1."""
        if not self.dataset.sampling_weights:
            return WEIGHT
        column = self.rows.loaded.options.squared_weights
        return f"{WEIGHT} * {WEIGHT}" if column is None else f"{identifier(column)}::DOUBLE"

    def row_design(self, weights: Floats | None, clusters: Indexes | None) -> Design | None:
        """The design of some of these rows, given their WEIGHT and their `cluster_sql`."""
        return Design.of_rows(weights, self.dataset.sampling_weights, clusters)

    @cached_property
    def label_sets(self) -> LabelSets | None:
        members = self.dataset.members
        if members is None:
            return None
        if counts := self.dataset.label_counts:
            outcomes = Outcomes(*np.array(list(counts.values()), dtype=np.float64).T)
            return replace(LabelSets.from_matrix(self.matrix, members), label_counts=outcomes)
        return LabelSets.from_matrix(self.matrix, members)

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

    @property
    def score_matrix(self) -> ScoreMatrix | None:
        """The scores of all the table's rows, by their numbers, where there is one for each class."""
        scoring = self.dataset.rows.scoring if self.dataset.rows else None
        return scoring.by_class if scoring else None

    def single_score(self, table: Table) -> str:
        """SQL over `coded` for the score, where there is only one."""
        scoring = self.rows.scoring
        assert scoring is not None
        value = scoring.value(table)
        if scoring.owners or self.matrix.pair is None:
            return value
        owner, other = (self.matrix.index(label) for label in self._owner_first(self.matrix.pair))
        # Rounded, so that 1 - 0.9 ties with 0.1.
        return f"CASE {PREDICTED} WHEN {owner} THEN {value} WHEN {other} THEN round(1 - {value}, 15) END"

    @cached_property
    def scores(self) -> Scores | None:
        if not self.score_owners:
            return None
        if self.has_only_confidence:
            sure = self.confidences
            wrong = (self.matrix.rows != self.matrix.columns).astype(np.int64)[sure.cells]
            return Scores((RIGHT, WRONG), wrong, (RIGHT,), sure.values[:, None], sure.weights, True, True, sure.design)
        return self._own_scores[1]

    @cached_property
    def _own_scores(self) -> tuple[Indexes, Scores]:
        return self._class_scores(self.narrow_table)

    def numbered_scores(self, table: Table) -> tuple[Indexes, Scores]:
        """The classes' scores with each row's number in `table`, by which two models' scores can be lined up."""
        # The sizes differ only if the file has empty rows.
        return self._own_scores if self.narrow_table.size == table.size else self._class_scores(table)

    def _class_scores(self, table: Table) -> tuple[Indexes, Scores]:
        assert self.rows.scoring is not None
        rows, values = self._scored_rows(table)
        labels, pair, owners = self.matrix.labels, self.matrix.pair, self.score_owners
        design, probabilities = self.row_design(rows.weights, rows.clusters), self.rows.scoring.probabilities
        scores = Scores(labels, rows.actual, owners, values, rows.weights, probabilities, False, design, rows.predicted)
        if pair is not None and set(owners) <= set(pair):
            is_second = rows.actual == self.matrix.index(pair[1])
            scores = replace(scores, labels=pair, actual=is_second.astype(np.int64), predicted=None)
        return rows.numbers, scores

    @cached_property
    def confidences(self) -> Confidences:
        rows, scores = self._scored_rows(self.narrow_table)
        values = scores.column(0)
        order, design = np.argsort(values), self.row_design(rows.weights, rows.clusters)
        cells = self.matrix.cells_at(rows.actual[order], rows.predicted[order])
        weights = None if rows.weights is None else rows.weights[order]
        return Confidences(values[order], cells, weights, design and design.taking(order))

    def _scored_rows(self, table: Table) -> tuple[RowCodes, ScoreMatrix]:
        """The rows that weigh something and have all their scores, and their scores for `score_owners`."""
        scoring, rows = self.rows.scoring, self.row_codes(table)
        assert scoring is not None
        scores = scoring.matrix(table)
        kept = scores.is_complete[rows.numbers]
        if rows.weights is not None:
            kept &= rows.weights > 0
        if scoring.owners or self.matrix.pair is None:
            rows = rows.where(kept)
            return rows, scores.taking(rows.numbers)
        owner, other = (self.matrix.index(label) for label in self._owner_first(self.matrix.pair))
        rows = rows.where(kept & ((rows.predicted == owner) | (rows.predicted == other)))
        values = scores.column(0)[rows.numbers]
        mirrored = np.floor((1 - values) * 1e15 + 0.5) / 1e15  # Rounded as in SQL.
        return rows, ScoreMatrix(np.where(rows.predicted == owner, values, mirrored)[:, None])

    def _owner_first(self, pair: tuple[str, str]) -> tuple[str, str]:
        return pair if pair[0] == self.score_owners[0] else (pair[1], pair[0])
