"""Several runs stacked in one table: models, epochs, or train and test splits."""

from __future__ import annotations

from dataclasses import dataclass

from confmat.finding import Finding
from confmat.reading import vocabulary
from confmat.reading.profile import Column
from confmat.reading.roles import Roles
from confmat.reading.sql import identifier
from confmat.reading.table import Table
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


def named_like_runs(table: Table, roles: Roles) -> list[str]:
    names = _spare_columns(table, roles)
    return [name for name in names if vocabulary.names_run(name) or vocabulary.names_split(name)][:4]


def find_runs(table: Table, roles: Roles, varying: tuple[str, ...]) -> Runs | None:
    """`varying` are the columns named like runs that hold more than one value."""
    for column in (*_repeating_the_ids(table, roles), *varying):
        rows = table.workspace.rows(f"SELECT DISTINCT {table.text(column)} FROM {table.sql} LIMIT {MOST_RUNS + 1}")
        values = sorted((value for (value,) in rows if value.strip() and value != column), key=natural_order)
        stages = {word for value in values for word in vocabulary.words(value)} & {
            "train",
            "training",
            "test",
            "testing",
            "val",
            "valid",
            "validation",
            "dev",
        }
        if 1 < len(values) <= MOST_RUNS and (stages or not vocabulary.names_split(column)):
            return Runs(column, tuple(values))
    return None


def _spare_columns(table: Table, roles: Roles) -> list[str]:
    used = {roles.actual, roles.weight, roles.key, *(model.predicted for model in roles.models)}
    used.update(column for model in roles.models if model.scores for column in model.scores.columns)
    return [name for name in table.columns if name not in used]


def _repeating_the_ids(table: Table, roles: Roles) -> list[str]:
    """Columns under whose every value the same cases, with the same truth, come again."""
    if roles.key is None or table.size is None:
        return []
    key, actual = identifier(roles.key), identifier(roles.actual)
    if len(table.sample[roles.key]) == table.size and Column(table, roles.key).unique:
        return []
    cases, labelled = table.workspace.rows(
        f"SELECT count(DISTINCT {key}), count(DISTINCT ({key}, {actual})) FROM {table.sql}"
    )[0]
    if cases > 0.6 * table.size or labelled > 1.02 * cases:
        return []
    found = []
    for name in _spare_columns(table, roles)[:30]:
        if 1 < len(set(table.sample[name])) <= MOST_RUNS:
            column = identifier(name)
            pairs, values = table.workspace.rows(
                f"SELECT count(DISTINCT ({key}, {column})), count(DISTINCT {column}) FROM {table.sql}"
            )[0]
            if pairs >= 0.9 * table.size and pairs >= 0.8 * cases * values:
                found.append(name)
    return sorted(found, key=lambda name: not vocabulary.names_run(name))
