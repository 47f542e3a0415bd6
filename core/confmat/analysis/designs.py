"""From rows with sampling weights or clusters to the `Design` of the matrix on show."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from confmat.analysis.selection import Selection
from confmat.analysis.tabulation import Tabulation
from confmat.caching import cached_on_owner
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics import Design
from confmat.reading.table.sql import ACTUAL, PREDICTED, WEIGHT
from confmat.reading.table.table import Table
from confmat.structs import replace


class Entries(NamedTuple):
    """The sums of the weights and of their squares, for each cell or for each cluster's part of a cell."""

    rows: Indexes
    columns: Indexes
    weights: Floats
    squares: Floats
    clusters: Indexes | None = None

    def design_of(self, matrix: ConfusionMatrix) -> Design:
        cells = matrix.cells_at(self.rows.astype(np.int64), self.columns.astype(np.int64))
        return Design.of_entries(cells, self.weights, self.squares, self.clusters, len(matrix.counts))


def entries_by_slice(selection: Selection, relation: str, table: Table, key: str = "0") -> list[Entries]:
    """The entries of a coded relation, for each value of the SQL `key` in rising order, with NULL last."""
    squares = selection.squares_sql
    cluster = f', {selection.cluster_sql} AS "§cluster"' if selection.cluster else ""
    places, *arrays = table.workspace.arrays(
        'SELECT dense_rank() OVER (ORDER BY "§key" NULLS LAST) - 1 AS place, * EXCLUDE ("§key") FROM ('
        f' SELECT {key} AS "§key", {ACTUAL}, {PREDICTED}, fsum({WEIGHT}) AS "§sum", fsum({squares}) AS "§squares"'
        f" {cluster} FROM {relation} WHERE {WEIGHT} > 0 GROUP BY ALL"
        ") ORDER BY place"
    )
    starts = np.searchsorted(places, np.arange(places[-1] + 2))
    return [Entries(*(array[start:stop] for array in arrays)) for start, stop in pairwise(starts)]


@cached_on_owner
def design_of(tabulation: Tabulation) -> Design | None:
    """That of the matrix on show or, for a multi-label file, of the matrix of whole sets. None for plain rows."""
    selection = tabulation.selection
    if tabulation.edit is not None:
        unedited = replace(tabulation, edit=None, threshold=None)
        design = design_of(unedited)
        source = selection.matrix if selection.label_sets else unedited.matrix
        return design and _with_row_weights(tabulation.matrix, _row_weights(source, design), design.row_weight)
    if tabulation.threshold is not None and selection.has_design:
        return entries_by_slice(selection, tabulation.coded(), selection.table)[0].design_of(tabulation.matrix)
    design, base, shown = _of_selection(selection), selection.matrix, tabulation.matrix
    if design is None or selection.label_sets is not None or shown is base:
        return design
    places = np.array([*(shown.indexes[tabulation.groups.get(label, label)] for label in base.labels), len(shown)])
    return design.regrouped(shown.cells_at(places[base.rows], places[base.columns]), len(shown.counts))


@cached_on_owner
def _of_selection(selection: Selection) -> Design | None:
    if row_weights := selection.dataset.row_weights:
        return _with_row_weights(selection.matrix, row_weights, max(row_weights.values()))
    if not selection.has_design:
        return None
    table = selection.narrow_table
    return entries_by_slice(selection, selection.coded(table), table)[0].design_of(selection.matrix)


def _row_weights(matrix: ConfusionMatrix, design: Design) -> dict[tuple[str, str | None], float]:
    """By the labels of a cell, how much of its weight is worth one independent row."""
    weights = (matrix.counts / design.cautious_rows()).tolist()
    return {(cell.actual, cell.predicted): weight for cell, weight in zip(matrix.cells(), weights, strict=True)}


def _with_row_weights(
    matrix: ConfusionMatrix, row_weights: Mapping[tuple[str, str | None], float], otherwise: float
) -> Design:
    """A design for counts that have no rows behind them."""
    weights = np.array([row_weights.get((cell.actual, cell.predicted), otherwise) for cell in matrix.cells()])
    return Design(np.arange(len(weights)), matrix.counts, matrix.counts * weights, None, len(weights))
