"""The same counts for each value of a column."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from confmat.analysis.binning import OTHERS, SIZE, grouping_of
from confmat.analysis.column_types import column_kind, sampled_kind
from confmat.analysis.designs import entries_by_slice
from confmat.analysis.filtering import column_in_condition
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Design, Evidence, LabelSets, Metric, measure
from confmat.reading import vocabulary
from confmat.reading.table.sql import ACTUAL, PREDICTED, WEIGHT, identifier
from confmat.reading.values import natural_order
from confmat.records.reported import Reported
from confmat.records.slices import SliceRow, SliceTable

BLANK = "(blank)"


@dataclass(frozen=True)
class Slice:
    column: str
    name: str
    condition: str
    """The filter that opens it."""
    evidence: Evidence

    @property
    def n(self) -> float:
        return self.evidence.matrix.n

    def gap(self, metric: Metric, whole: Evidence) -> float | None:
        """The slice's value less that of all rows; None where either is undefined."""
        part, everything = measure(metric, self.evidence).value, measure(metric, whole).value
        return None if part is None or everything is None else part - everything

    def row(self, metrics: Sequence[Metric], whole: Evidence, all_intervals: bool = False) -> SliceRow:
        """The slice's line in a table. Only the first metric gets an interval, unless `all_intervals`."""
        reported = {each.id: Reported.of(each, self.evidence, all_intervals or each is metrics[0]) for each in metrics}
        gaps = {metric.id: self.gap(metric, whole) for metric in metrics}
        return SliceRow(self.name, self.condition, self.n, reported, gaps)


@dataclass(frozen=True)
class Slices:
    column: str
    slices: tuple[Slice, ...]
    whole: Evidence

    @property
    def are_folds(self) -> bool:
        return vocabulary.names_fold(self.column) and len(self.slices) > 1

    def spread(self, metric: Metric) -> tuple[float, float] | None:
        """The mean and the standard deviation over the slices where the metric is defined."""
        values = [value for part in self.slices if (value := measure(metric, part.evidence).value) is not None]
        return (statistics.fmean(values), statistics.stdev(values)) if len(values) > 1 else None

    def table(self, metrics: Sequence[Metric], all_intervals: bool = False) -> SliceTable:
        """A row for each slice, as the app and the reports show it."""
        rows = [part.row(metrics, self.whole, all_intervals) for part in self.slices]
        folds = {metric.id: spread for metric in metrics if self.are_folds and (spread := self.spread(metric))}
        return SliceTable(self.column, rows, folds)


def row_of_all(whole: Evidence, metrics: Sequence[Metric], name: str) -> SliceRow:
    """The line for all rows, which stands under the slices. It has no gaps."""
    return SliceRow(
        name, "true", whole.matrix.n, {each.id: Reported.of(each, whole, each is metrics[0]) for each in metrics}
    )


def sliceable_columns(results: Results) -> list[str]:
    """The columns that describe a case, as against those that hold its labels, scores or id. Likeliest first."""
    rows = results.selection.rows
    roles, table = rows.roles, rows.loaded.table
    used = roles.used

    def describes(name: str) -> bool:
        values = table.sample[name]
        distinct = len(set(values))
        measured = distinct > len(values) / 2 and sampled_kind(table, name) in ("number", "time")
        outcome = {"correct", "error", "wrong", "match"} & set(vocabulary.words(name))
        plain = not (
            vocabulary.names_id(name) or vocabulary.is_nameless(name) or vocabulary.names_prediction(name) or outcome
        )
        return (
            name not in used
            and plain
            and (distinct > 1 or table.size is None)
            and (measured or distinct <= max(20, len(values) / 2))
        )

    runs = rows.runs.names if rows.runs else []  # Last, because Compare has them.
    return sorted(filter(describes, table.columns), key=lambda name: (name in runs, not vocabulary.names_fold(name)))


def slice_by(results: Results, column: str) -> Slices:
    if results.edit is not None:
        raise InputError("Edited counts have no rows to slice. Undo the edit first.")
    results = results.across_runs(column)
    tabulation, selection = results.tabulation, results.selection
    table = selection.table
    column = table.column(column)
    # A multi-label file is sliced by whole sets, so that exact match and the averages follow.
    base = selection.matrix if selection.label_sets else tabulation.matrix
    relation = selection.coded() if selection.label_sets else tabulation.coded()
    # One pass over the rows. Values are converted and binned after it, once each.
    counts = table.workspace.store(
        f"SELECT {identifier(column)}, {ACTUAL}, {PREDICTED}, fsum({WEIGHT}) AS {WEIGHT}, count(*) AS {SIZE}"
        f" FROM {relation} GROUP BY ALL"
    )
    grouping = grouping_of(table, column, counts)
    stored = table.workspace.store(
        f'SELECT "§key" AS key, {ACTUAL} AS a, {PREDICTED} AS p, fsum({WEIGHT}) AS n'
        f' FROM (SELECT {grouping.key} AS "§key", {ACTUAL}, {PREDICTED}, {WEIGHT} FROM {counts})'
        " GROUP BY ALL HAVING n > 0"
    )
    table.workspace.discard(counts)
    keys = [key for (key,) in table.workspace.rows(f"SELECT DISTINCT key FROM {stored} ORDER BY key NULLS LAST")]
    places, rows, columns, sizes = table.workspace.arrays(
        f"SELECT dense_rank() OVER (ORDER BY key NULLS LAST) - 1 AS place, a, p, n FROM {stored} ORDER BY place"
    )
    table.workspace.discard(stored)
    entries = cache(partial(entries_by_slice, selection, relation, table, grouping.key))

    def find_design(place: int, matrix: ConfusionMatrix) -> Design | None:
        return entries()[place].design_of(matrix) if selection.has_design else None

    tagged = tabulation.tagged_rows
    entities = None if tagged is None else tagged.count_slices(selection, grouping.key)
    slices, spans = [], pairwise(np.searchsorted(places, np.arange(len(keys) + 1)))
    for place, (key, (start, stop)) in enumerate(zip(keys, spans, strict=True)):
        matrix = base.with_counts(rows[start:stop], columns[start:stop], sizes[start:stop])
        evidence = Evidence(matrix, results.positive, find_design=partial(find_design, place, matrix), is_slice=True)
        if entities is not None:
            evidence = replace(evidence, entities=entities[place])
        if (sets := selection.label_sets) is not None:
            part = LabelSets(sets.labels, matrix, sets.memberships)
            evidence = replace(evidence, matrix=part.matrix_of(tabulation.matrix.labels[0]), label_sets=part)
        name, condition = (BLANK, f"{column_in_condition(column)} IS NULL") if key is None else grouping.describe(key)
        slices.append(Slice(column, name, condition, evidence))
    if column_kind(table, column) == "text":
        slices.sort(key=lambda part: (part.name in (BLANK, OTHERS), natural_order(part.name)))
    return Slices(column, tuple(slices), results.counts_evidence)
