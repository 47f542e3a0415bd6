"""Repeated cases: rows that share an id, and so are not independent of each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from confmat.finding import Finding
from confmat.reading import vocabulary
from confmat.reading.columns.roles import Roles
from confmat.reading.options import NONE
from confmat.reading.table.sql import identifier
from confmat.reading.table.table import Table
from confmat.reading.vocabulary import Word
from confmat.text import quoted

_FEWEST_IDS = 20
_LEAST_MEAN_SIZE = 1.05
"""Of the cluster that a row is in. A few stray duplicates could not widen an interval visibly."""
_SENTENCE = "sentence"
"""In a table of tokens, the tags of one sentence are not independent."""
_MOST_IDS_TRIED = 4
TOP_ROWS = 50_000
"""Even in a billion shuffled rows, some id comes twice among this many, if ids repeat at all."""


@dataclass(frozen=True)
class _Repeats:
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


def find_cluster(
    table: Table, roles: Roles, asked: str | None, run_columns: Sequence[str], may_be_stacked: bool
) -> str | None:
    """The column whose value the rows of one cluster share: the one asked for, else an id that repeats within a run.

    `may_be_stacked` says that the top of a large file cannot show it, as when one seed's rows follow another's.
    """
    if asked is not None:
        return None if asked == NONE and NONE not in table.types else table.column(asked)
    taken = {*run_columns, *(roles.used - {roles.key})}
    ids = [name for name in table.columns if name not in taken and names_cases(name)]
    sizes = {}
    for name in ids[:_MOST_IDS_TRIED]:
        if _may_repeat(table, name, may_be_stacked):
            repeats = _count_repeats(table, name, roles, run_columns)
            if _is_cluster(name, repeats):
                sizes[name] = repeats.mean_size
    # Where ids nest, such as scans within patients, the outermost gives the honest interval.
    return max(sizes, key=sizes.__getitem__, default=None)


def repeated_cases_finding(column: str) -> Finding:
    return Finding(
        "repeated-cases",
        f"Rows with the same {quoted(column)} are not independent, so intervals and tests treat them as one cluster."
        f" --cluster {NONE} treats each row as a case of its own.",
    )


def names_cases(name: str) -> bool:
    is_bookkeeping = vocabulary.parse(name).has(Word.RUN, Word.STEP, Word.REPEAT, Word.FOLD, Word.SPLIT, Word.POSITION)
    return (vocabulary.names_id(name) or vocabulary.names_owner(name) or name == _SENTENCE) and not is_bookkeeping


def _may_repeat(table: Table, name: str, may_be_stacked: bool) -> bool:
    """A quick look, so that a large file of distinct ids is not scanned a second time."""
    values = table.sample[name]
    if len(set(values)) < len(values):
        return True
    if len(values) == table.size:
        return False
    top = f"(SELECT {identifier(name)} AS id FROM {table.sql} LIMIT {TOP_ROWS})"
    if table.workspace.value(f"SELECT count(DISTINCT id) < count(id) FROM {top}"):
        return True
    if table.size is None and not may_be_stacked:
        return False
    column = identifier(name)
    return bool(table.workspace.value(f"SELECT approx_count_distinct({column}) < 0.8 * count(*) FROM {table.sql}"))


def _count_repeats(table: Table, name: str, roles: Roles, run_columns: Sequence[str]) -> _Repeats:
    truth, prediction = table.text(roles.actual), table.text(roles.models[0].predicted or roles.actual)
    keys = ", ".join(map(identifier, (name, *run_columns)))
    by_id = (
        f"SELECT {identifier(name)} AS id, count(*) AS size, min({truth}) AS truth, max({truth}) AS last_truth,"
        f" min({prediction}) AS prediction, max({prediction}) AS last_prediction"
        f" FROM {table.sql} WHERE {table.text(name)} <> '' GROUP BY {keys}"
    )
    (row,) = table.workspace.rows(
        "SELECT count(DISTINCT id), coalesce(sum(size * size) / sum(size), 0),"
        " count(DISTINCT id) FILTER (truth = last_truth), count(DISTINCT truth),"
        f" count(DISTINCT id) FILTER (prediction = last_prediction), count(DISTINCT prediction) FROM ({by_id})"
    )
    return _Repeats(*row)


def _is_cluster(name: str, repeats: _Repeats) -> bool:
    if repeats.ids < _FEWEST_IDS or repeats.mean_size < _LEAST_MEAN_SIZE or repeats.stands_for_a_label:
        return False
    # A bare "id" or "index" may start again in each fold. It names one case only if its truth stays the same.
    return vocabulary.names_owner(name) or name == _SENTENCE or repeats.ids_with_one_truth >= 0.95 * repeats.ids
