"""Several runs stacked in one table: models, epochs, or train and test splits."""

from __future__ import annotations

from dataclasses import dataclass

from confmat.finding import Finding
from confmat.reading import vocabulary
from confmat.reading.columns.profile import Column
from confmat.reading.columns.roles import Roles
from confmat.reading.table.sql import identifier
from confmat.reading.table.table import Table
from confmat.reading.values import natural_order
from confmat.text import listed, quoted

MOST_RUNS = 200


@dataclass(frozen=True)
class Runs:
    column: str
    values: tuple[str, ...]

    @property
    def finding(self) -> Finding:
        text = (
            f"These counts pool {len(self.values)} runs: {quoted(self.column)} is {listed(self.values, 4, 'or')}."
            f" See each alone under Slices, or with --by {quoted(self.column)}."
        )
        return Finding("several-runs", text)


def watched_columns(table: Table, roles: Roles) -> list[str]:
    """Columns that may tell runs apart, if they turn out to hold more than one value."""
    names = _spare_columns(table, roles)
    watched = [name for name in names if _is_named_like_runs(name)]
    if roles.key and table.size is None:  # At the top of a stack of runs, the run does not change.
        watched += [name for name in names if name not in watched and len(set(table.sample[name])) == 1]
    return watched[:6]


def find_runs(table: Table, roles: Roles, varying: tuple[str, ...]) -> Runs | None:
    """`varying` are those of the watched columns that hold more than one value."""
    named = [name for name in varying if _is_named_like_runs(name)]
    could_repeat = table.size is not None or (
        not named and roles.key and (varying or not Column(table, roles.key).unique)
    )
    for column in (*(_repeating_the_ids(table, roles) if could_repeat else ()), *named):
        rows = table.workspace.rows(f"SELECT DISTINCT {table.text(column)} FROM {table.sql} LIMIT {MOST_RUNS + 1}")
        values = sorted((value for (value,) in rows if value.strip() and value != column), key=natural_order)
        is_a_feature = vocabulary.parse(column).has(vocabulary.Word.SPLIT) and "test" not in "".join(values)
        if 1 < len(values) <= MOST_RUNS and not is_a_feature:
            return Runs(column, tuple(values))
    return None


def _is_named_like_runs(name: str) -> bool:
    return vocabulary.names_run(name) or vocabulary.parse(name).has(vocabulary.Word.SPLIT) or name == "is_train"


def _spare_columns(table: Table, roles: Roles) -> list[str]:
    used = roles.used
    return [name for name in table.columns if name not in used]


def _repeating_the_ids(table: Table, roles: Roles) -> list[str]:
    """Columns under whose every value the same cases, with the same truth, come again."""
    if roles.key is None or (len(table.sample[roles.key]) == table.size and Column(table, roles.key).unique):
        return []
    key, actual = identifier(roles.key), identifier(roles.actual)
    if (table.size or 0) > 10_000 and table.workspace.value(
        f"SELECT approx_count_distinct({key}) > 0.9 * count({key}) FROM {table.sql}"
    ):
        return []
    size, cases, labelled = table.workspace.rows(
        f"SELECT count({key}), count(DISTINCT {key}), count(DISTINCT ({key}, {actual})) FROM {table.sql}"
    )[0]
    if cases > 0.6 * size or labelled > 1.02 * cases:
        return []
    found = []
    for name in _spare_columns(table, roles)[:30]:
        if len(set(table.sample[name])) <= MOST_RUNS:
            column = identifier(name)
            pairs, values = table.workspace.rows(
                f"SELECT count(DISTINCT ({key}, {column})), count(DISTINCT {column}) FROM {table.sql}"
            )[0]
            if pairs >= 0.9 * size and pairs >= 0.8 * cases * values:
                found.append(name)
    return sorted(found, key=lambda name: not vocabulary.names_run(name))
