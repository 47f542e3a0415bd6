"""Repeated cases: rows that share an id, and so are not independent of each other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from confmat.errors import Message, Option
from confmat.finding import Finding
from confmat.reading import vocabulary
from confmat.reading.columns.roles import Roles
from confmat.reading.dataset.runs import Run
from confmat.reading.options import NONE
from confmat.reading.table.sql import identifier
from confmat.reading.table.table import Table
from confmat.text import quoted

_FEWEST_IDS = 20
_LEAST_MEAN_SIZE = 1.05
"""Of the cluster that a row is in. A few stray duplicates could not widen an interval visibly."""


class _Repeats(NamedTuple):
    ids: int
    mean_size: float
    ids_with_one_truth: int
    true_classes: int
    ids_with_one_prediction: int
    predicted_classes: int

    @property
    def stands_for_a_label(self) -> bool:
        return (
            self.ids == self.ids_with_one_truth == self.true_classes
            or self.ids == self.ids_with_one_prediction == self.predicted_classes
        )


def find_cluster(table: Table, roles: Roles, asked: str | None, repeating: Sequence[str], run: Run) -> str | None:
    """The column asked for, else one of the `repeating` ids, if it repeats within the run and makes clusters."""
    if asked is not None:
        return None if asked == NONE and NONE not in table.types else table.column(asked)
    sizes = {}
    for name in filter(vocabulary.names_cases, repeating):
        repeats = _count_repeats(table, name, roles, run)
        if _is_cluster(name, repeats):
            sizes[name] = repeats.mean_size
    # Where ids nest, such as scans within patients, the outermost gives the honest interval.
    return max(sizes, key=sizes.__getitem__, default=None)


def repeated_cases_finding(column: str) -> Finding:
    text = f"Rows with the same {quoted(column)} are not independent, so intervals and tests treat them as one cluster."
    way_out = Option("cluster", NONE), " treats each row as a case of its own."
    return Finding("repeated-cases", Message(text, " ", *way_out))


def _count_repeats(table: Table, name: str, roles: Roles, run: Run) -> _Repeats:
    # Hashes, because they are far quicker to group than text.
    labels = (roles.actual, roles.models[0].predicted or roles.actual)
    truth, prediction = (f"hash({identifier(column)})" for column in labels)
    by_id = (
        f"SELECT count(*) AS size, min({truth}) AS truth, max({truth}) AS last_truth,"
        f" min({prediction}) AS prediction, max({prediction}) AS last_prediction"
        f" FROM {table.sql} WHERE {table.text(name)} <> '' AND {run.condition(table)} GROUP BY hash({identifier(name)})"
    )
    (row,) = table.workspace.rows(
        "SELECT count(*), coalesce(sum(size * size) / sum(size), 0), count(*) FILTER (truth = last_truth),"
        " count(DISTINCT truth), count(*) FILTER (prediction = last_prediction), count(DISTINCT prediction)"
        f" FROM ({by_id})"
    )
    return _Repeats(*row)


def _is_cluster(name: str, repeats: _Repeats) -> bool:
    if repeats.ids < _FEWEST_IDS or repeats.mean_size < _LEAST_MEAN_SIZE or repeats.stands_for_a_label:
        return False
    # A bare "id" or "index" may start again in each fold. It names one case only if its truth stays the same.
    return vocabulary.names_owner(name) or repeats.ids_with_one_truth >= 0.95 * repeats.ids
