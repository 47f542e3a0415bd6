"""Which row of one model's results is the same case as which row of another's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from confmat.analysis.results import Results
from confmat.analysis.rows import RowSet
from confmat.matrix import Floats, Indexes
from confmat.metrics import PairedCounts
from confmat.reading.dataset.sides import key_sql
from confmat.reading.table.sql import ACTUAL, PREDICTED, ROW, WEIGHT

BY_SAME_ROWS, BY_ID, BY_POSITION = "the same rows", "id", "position"


class Unpaired(Exception):
    """Its text completes "The rows cannot be paired: …"."""


@dataclass(frozen=True)
class _Side:
    numbers: Indexes
    keys: Indexes
    actual: Indexes
    predicted: Indexes
    weights: Floats


@dataclass(frozen=True)
class Pairing:
    counts: PairedCounts
    by: str
    second: Results
    fixed_numbers: Indexes
    broken_numbers: Indexes

    def rows(self, fixed: bool) -> RowSet:
        """The second model's rows where it fixed the first's error, or broke its right answer."""
        import pyarrow

        numbers = pyarrow.table({"number": self.fixed_numbers if fixed else self.broken_numbers})
        name = self.second.selection.table.workspace.register(numbers)
        return RowSet(self.second.tabulation, f"{ROW} IN (SELECT number FROM {name})")


def pair_rows(first: Results, second: Results, labels: tuple[str, ...]) -> Pairing:
    """Match the rows of two models, whose classes are all in `labels`. Raises `Unpaired` if that cannot be done."""
    one, two, by = _in_matching_order(first, second, labels)
    _check_same_cases(one, two, by)
    width = len(labels) + 1
    triples, which = np.unique((one.actual * width + one.predicted) * width + two.predicted, return_inverse=True)
    counts = PairedCounts(
        labels,
        triples // width**2,
        triples // width % width,
        triples % width,
        np.bincount(which, one.weights).astype(float),
    )
    was_right, is_right = one.predicted == one.actual, two.predicted == two.actual
    return Pairing(counts, by, second, two.numbers[is_right & ~was_right], two.numbers[was_right & ~is_right])


def _in_matching_order(first: Results, second: Results, labels: tuple[str, ...]) -> tuple[_Side, _Side, str]:
    """Both models' rows in an order in which they should match, and what that order goes by."""
    if any(side.dataset.rows is None or side.edit is not None for side in (first, second)):
        raise Unpaired("a counted matrix has no rows")
    if first.selection.table is second.selection.table and first.condition == second.condition:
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
    return _in_file_order(one), _in_file_order(two), BY_POSITION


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


def _in_file_order(side: _Side) -> _Side:
    order = np.argsort(side.numbers)
    return _Side(*(array[order] for array in vars(side).values()))


def _side(results: Results, key: str | None, labels: tuple[str, ...]) -> _Side:
    selection, table = results.selection, results.selection.table
    relation = selection.coded() if selection.label_sets else results.tabulation.coded()
    identity = f"hash({key_sql(table, key)})" if key else "0"
    numbers, keys, actual, predicted, weights = table.workspace.arrays(
        f'SELECT {ROW}, {identity} AS "§key", {ACTUAL}, {PREDICTED}, {WEIGHT} FROM {relation} ORDER BY "§key", {ROW}'
    )
    place = {label: index for index, label in enumerate(labels)}
    shared = np.array([*(place[label] for label in results.whole_matrix.labels), len(labels)])
    return _Side(numbers, keys, shared[actual], shared[predicted], weights)
