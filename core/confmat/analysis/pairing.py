"""Which row of one model's results is the same case as which row of another's."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from confmat.analysis.results import Results
from confmat.analysis.rows import RowSet
from confmat.matrix import Floats, Indexes
from confmat.metrics import Design, Evidence, PairedCounts, Scores
from confmat.reading.dataset.sides import key_sql
from confmat.reading.table.sql import ACTUAL, PREDICTED, ROW, WEIGHT

BY_SAME_ROWS, BY_ID, BY_POSITION = "the same rows", "id", "position"


class Unpaired(Exception):
    """Its text completes "The rows cannot be paired: …"."""


class _Side(NamedTuple):
    """One model's rows. Each array has an entry for each row."""

    numbers: Indexes
    keys: Indexes
    actual: Indexes
    predicted: Indexes
    weights: Floats
    squares: Floats | None = None
    """The squared weights. None for plain rows, which have no design."""
    clusters: Indexes | None = None

    def in_file_order(self) -> _Side:
        order = np.argsort(self.numbers)
        arrays: list[Any] = [None if array is None else array[order] for array in self]
        return _Side(*arrays)

    def design(self) -> Design | None:
        if self.squares is None:
            return None
        size = len(self.weights)
        return Design.of_entries(np.arange(size), self.weights, self.squares, self.clusters, size)


@dataclass(frozen=True, eq=False)
class Pairing:
    counts: PairedCounts
    by: str
    """What the rows were matched by."""
    models: tuple[Results, Results]
    numbers: tuple[Indexes, Indexes]
    """For each case, its row's number under each model."""
    gains: np.ndarray
    """For each case: 1 if the second model fixed it, −1 if it broke it, and otherwise 0."""

    def rows(self, fixed: bool) -> RowSet:
        """The second model's rows where it fixed the first's error, or broke its right answer."""
        import pyarrow

        second = self.models[1]
        numbers = pyarrow.table({"number": self.numbers[1][self.gains == (1 if fixed else -1)]})
        name = second.selection.table.workspace.register(numbers)
        return RowSet(second.tabulation, f"{ROW} IN (SELECT number FROM {name})")

    @cached_property
    def scored(self) -> tuple[Evidence, Evidence] | None:
        """Each model's evidence, with scores for just the cases that both have scored, in the same order."""
        if not all(model.has_scores and not model.selection.has_only_confidence for model in self.models):
            return None
        (one, in_one), (two, in_two) = map(_scores_by_case, self.models, self.numbers)
        both = (in_one >= 0) & (in_two >= 0)
        return (
            replace(self.models[0].counts_evidence, scores=one.taking(in_one[both])),
            replace(self.models[1].counts_evidence, scores=two.taking(in_two[both])),
        )


def _scores_by_case(model: Results, numbers: Indexes) -> tuple[Scores, Indexes]:
    """The model's scores, and the place among them of each of these rows; -1 for a row with no score."""
    scored_numbers, scores = model.selection.numbered_scores()
    places = np.full(int(numbers.max()) + 1, -1)
    places[scored_numbers] = np.arange(len(scored_numbers))
    return scores, places[numbers]


def pair_rows(first: Results, second: Results, labels: tuple[str, ...]) -> Pairing:
    """Match the rows of two models, whose classes are all in `labels`. Raises `Unpaired` if that cannot be done."""
    one, two, by = _in_matching_order(first, second, labels)
    _check_same_cases(one, two, by)
    # The cases are the same, so what either input says of their clusters holds for both.
    design = one.design() or two.design()
    counts = PairedCounts.of_rows(labels, one.actual, one.predicted, two.predicted, one.weights, design)
    gains = (two.predicted == two.actual).astype(np.int8) - (one.predicted == one.actual)
    return Pairing(counts, by, (first, second), (one.numbers, two.numbers), gains)


def _in_matching_order(first: Results, second: Results, labels: tuple[str, ...]) -> tuple[_Side, _Side, str]:
    """Both models' rows in an order in which they should match, and what that order goes by."""
    if any(side.dataset.rows is None or side.edit is not None for side in (first, second)):
        raise Unpaired("a counted matrix has no rows")
    if first.selection.table is second.selection.table and first.selection.relation == second.selection.relation:
        return _side(first, None, labels), _side(second, None, labels), BY_SAME_ROWS
    roles = first.selection.rows.roles, second.selection.rows.roles
    if not all(each.key for each in roles):
        if any(each.weight for each in roles):
            raise Unpaired("they are weighted or grouped, and have no id")
        return _side(first, None, labels), _side(second, None, labels), BY_POSITION
    one, two = _side(first, roles[0].key, labels), _side(second, roles[1].key, labels)
    if np.diff(one.keys).all() and np.diff(two.keys).all():
        return one, two, BY_ID
    # A repeated id does not say which row is which; the same ids in the same order still do.
    return one.in_file_order(), two.in_file_order(), BY_POSITION


def _check_same_cases(one: _Side, two: _Side, by: str) -> None:
    if len(one.keys) != len(two.keys):
        raise Unpaired(f"one has {len(one.keys):,} rows and the other {len(two.keys):,}")
    if not np.array_equal(one.keys, two.keys):
        raise Unpaired("their ids differ" if by == BY_ID else "their ids repeat, and come in different orders")
    if not np.array_equal(one.actual, two.actual) or not np.array_equal(one.weights, two.weights):
        raise Unpaired(
            "the same id has different truths or weights"
            if by == BY_ID
            else "they share no id, and their truths differ"
        )


def _side(results: Results, key: str | None, labels: tuple[str, ...]) -> _Side:
    """The model's rows in the order of `key` or else of the file, with their labels as places in `labels`."""
    selection, table = results.selection, results.selection.table
    relation = selection.coded() if selection.label_sets else results.tabulation.coded()
    identity = f"hash({key_sql(table, key)})" if key else "0"
    design = filter(None, [selection.squares_sql, selection.cluster_sql] if selection.has_design else [])
    more = "".join(f', {sql} AS "§{place}"' for place, sql in enumerate(design))
    numbers, keys, actual, predicted, *rest = table.workspace.arrays(
        f'SELECT {ROW}, {identity} AS "§key", {ACTUAL}, {PREDICTED}, {WEIGHT}{more}'
        f' FROM {relation} ORDER BY "§key", {ROW}'
    )
    place = {label: index for index, label in enumerate(labels)}
    shared = np.array([*(place[label] for label in results.whole_matrix.labels), len(labels)])
    return _Side(numbers, keys, shared[actual], shared[predicted], *rest)
