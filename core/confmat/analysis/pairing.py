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
    both = (first, second)
    if any(side.dataset.rows is None or side.edit is not None for side in both):
        raise Unpaired("a counted matrix has no rows")
    same_rows = first.selection.table is second.selection.table and first.condition == second.condition
    keys = [side.selection.rows.roles.key for side in both]
    by_id = all(keys) and not same_rows
    one, two = (_side(side, key if by_id else None, labels) for side, key in zip(both, keys, strict=True))
    if by_id and not (np.diff(one.keys).all() and np.diff(two.keys).all()):
        # A repeated id does not say which row is which; the same ids in the same order still do.
        one, two, by_id = _in_file_order(one), _in_file_order(two), False
    if not same_rows and not all(keys) and any(side.selection.rows.roles.weight for side in both):
        raise Unpaired("they are weighted or grouped, and have no id")
    if len(one.keys) != len(two.keys):
        raise Unpaired(f"one has {len(one.keys):,} rows and the other {len(two.keys):,}")
    if not np.array_equal(one.keys, two.keys):
        raise Unpaired("their ids differ" if by_id else "their ids repeat, and come in different orders")
    if not np.array_equal(one.actual, two.actual) or not np.array_equal(one.weights, two.weights):
        raise Unpaired(
            "the same id has different truths or weights" if by_id else "they share no id, and their truths differ"
        )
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
    by = "the same rows" if same_rows else "id" if by_id else "position"
    return Pairing(counts, by, second, two.numbers[is_right & ~was_right], two.numbers[was_right & ~is_right])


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
