"""Finds the columns that tell runs apart. A name alone never makes runs: a car has a model, and an app a version."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

from confmat.reading import vocabulary
from confmat.reading.columns.roles import Roles
from confmat.reading.columns.weights import weight_sql
from confmat.reading.dataset.runs import (
    BLANK,
    POOLED,
    TRAINING,
    Run,
    RunColumn,
    RunKind,
    Runs,
    kind_of_names,
    run_column,
    run_sql,
    stage_of,
)
from confmat.reading.table.sql import ROW, identifier, literals
from confmat.reading.table.table import Table
from confmat.reading.values import as_number
from confmat.reading.vocabulary import Word

_MOST_VALUES = 10_000
_MOST_COLUMNS = 4
_MOST_UNNAMED_VALUES = 200
_LEAST_SHARE_OF_SAME_CASES = 0.9
_SETTINGS = frozenset(
    "prompt template config configuration setting strategy temperature shots mtry alpha lambda threshold".split()
)


def watched_columns(table: Table, roles: Roles) -> list[str]:
    """Columns that may tell runs apart, if counting finds more than one value in them."""
    names = _spare_columns(table, roles)
    watched = [name for name in names if may_hold_runs(name, table.sample[name])]
    if roles.key and table.size is None:  # At the top of a stack of runs, the run does not change.
        watched += [name for name in names if name not in watched and len(set(table.sample[name])) == 1]
    return watched[:8]


def may_hold_runs(name: str, sample: Sequence[str]) -> bool:
    return _is_named_like_runs(name) or _is_named_like_splits(name) or all(map(stage_of, sample[:50]))


def find_runs(
    table: Table, roles: Roles, varying: Sequence[str], no_truth: Sequence[str], materialize: Callable[[], Table]
) -> Runs | None:
    """`varying` are the watched columns that hold several values, and `no_truth` the ways that a truth is missing."""
    named = [name for name in varying if may_hold_runs(name, table.sample[name])]
    if not named and not _key_repeats(table, roles.key, bool(varying)):
        return None
    search = _Search(materialize(), roles, tuple(no_truth))
    splits = [column for name in named if (column := search.as_splits(name))][:1]
    if splits:  # Models and steps are judged among the rows that will be shown.
        opening = Run({splits[0].name: splits[0].opening(splits[0].values)})
        within = _Search(search.table, roles, search.no_truth, opening)
    else:
        within = search
    names, key = within.runs_over_the_same_cases([name for name in named if name not in _names(splits)])
    others = [run_column(name, search.kind(name) or "model", search.values(name)) for name in names]
    columns = (*splits, *sorted(others, key=lambda column: column.kind))
    return Runs(columns, search.combinations(columns), key) if columns else None


def _names(columns: Sequence[RunColumn]) -> list[str]:
    return [column.name for column in columns]


def _spare_columns(table: Table, roles: Roles) -> list[str]:
    used = roles.used
    if roles.key and vocabulary.names_run(roles.key):  # Such as model_id.
        used.remove(roles.key)
    # In an evaluation tool's log, the nested fields describe the case.
    return [name for name in table.columns if name not in used and not (table.stated and "." in name)]


def _is_named_like_runs(name: str) -> bool:
    words = set(vocabulary.words(name)) - {"name", "id", "type", "n", "num"}
    return vocabulary.names_run(name) or (bool(words) and words <= _SETTINGS | Word.RUN.words)


def _is_named_like_splits(name: str) -> bool:
    words = vocabulary.words(name)
    is_flag = len(words) > 1 and words[0] in ("is", "in") and stage_of(name) > 0
    return is_flag or vocabulary.parse(name).has(Word.SPLIT) or name == "source_file"


def _key_repeats(table: Table, key: str | None, may_be_stacked: bool) -> bool:
    """Whether most ids come again. The top of a large file is trusted unless another column changes further down."""
    if key is None:
        return False
    values = table.sample[key]
    if len(values) == table.size:
        return len(set(values)) < 0.7 * len(values)
    if table.size is None and not may_be_stacked and len(set(values)) == len(values):
        return False
    column = identifier(key)
    return bool(
        table.workspace.value(f"SELECT approx_count_distinct({column}) < 0.8 * count({column}) FROM {table.sql}")
    )


@dataclass(frozen=True)
class _Search:
    """Questions about the rows of a materialized table that have a truth."""

    table: Table
    roles: Roles
    no_truth: tuple[str, ...]
    within: Run = POOLED

    @cached_property
    def _rows(self) -> str:
        has_truth = f"NOT list_contains({literals(self.no_truth)}, {self._truth})"
        return f"(SELECT * FROM {self.table.sql} WHERE {has_truth} AND {self.within.condition(self.table)})"

    @property
    def _truth(self) -> str:
        return self.table.text(self.roles.actual)

    def _group(self, names: Sequence[str]) -> str:
        return f"[{', '.join(f'lower({run_sql(self.table, name)})' for name in names)}]"

    def values(self, name: str) -> list[str]:
        """The column's values in the order of the file, with one spelling for all letter cases."""
        value = run_sql(self.table, name)
        rows = self.table.workspace.rows(
            f"SELECT arg_min({value}, {ROW}) FROM {self._rows} GROUP BY lower({value})"
            f" ORDER BY min({ROW}) LIMIT {_MOST_VALUES + 1}"
        )
        return [value for (value,) in rows]

    def combinations(self, columns: Sequence[RunColumn]) -> tuple[Run, ...]:
        """The runs that have rows, in natural order."""
        places = ", ".join(
            f"list_position(list_transform({literals(column.values)}, lambda v: lower(v)),"
            f" lower({run_sql(self.table, column.name)})) - 1"
            for column in columns
        )
        found = self.table.workspace.rows(f"SELECT DISTINCT {places} FROM {self._rows} ORDER BY ALL")
        return tuple(Run({each.name: each.values[at] for each, at in zip(columns, row, strict=True)}) for row in found)

    def as_splits(self, name: str) -> RunColumn | None:
        """Splits need two stages among the values. Under a name such as "type", every value must be a stage."""
        is_named = _is_named_like_splits(name)
        if not is_named and not any(map(stage_of, set(self.table.sample[name]))):
            return None
        values = self.values(name)
        stages = {stage_of(value, name if is_named else "") for value in values if value != BLANK}
        if not is_named:
            are_splits = len(stages) > 1 and 0 not in stages and TRAINING in stages
        else:
            are_splits = len(stages - {0}) > 1 or (stages == {0, TRAINING} and "split" in vocabulary.words(name))
        return run_column(name, "split", values) if are_splits and len(values) <= _MOST_VALUES else None

    def kind(self, name: str) -> RunKind | None:
        """None for a column of folds, seeds or repeats."""
        parsed = vocabulary.parse(name)
        if parsed.has(Word.FOLD, Word.REPEAT):
            return None
        if parsed.has(Word.STEP):
            return "step"
        kind = kind_of_names(self.values(name))
        return "model" if kind == "split" else kind

    def runs_over_the_same_cases(self, named: Sequence[str]) -> tuple[list[str], str | None]:
        """The most columns under whose every combination the same cases come again, and the id that shows it."""
        named = [name for name in named if _is_named_like_runs(name) or self._ids]
        candidates = [
            name for name in (*named, *self._unnamed_candidates(named)) if 1 < len(self.values(name)) <= _MOST_VALUES
        ]
        repeats = [name for name in candidates if self.kind(name) is None and not vocabulary.names_fold(name)]
        candidates = [name for name in candidates if self.kind(name)][:_MOST_COLUMNS]
        for size in range(len(candidates), 0, -1):
            for names in combinations(candidates, size):
                key = next((each for each in self._ids if self._share_ids(names, each)), None)
                if key or (all(map(_is_named_like_runs, names)) and self._share_truths([*names, *repeats])):
                    return self._without_redundant(names), key
        return [], None

    @cached_property
    def _ids(self) -> list[str]:
        """The columns that may name the cases."""
        names = dict.fromkeys([*filter(None, [self.roles.key]), *filter(vocabulary.names_id, self.table.columns)])
        used = self.roles.used - {self.roles.key}
        return [name for name in names if name not in used and not vocabulary.names_run(name)][:3]

    def _unnamed_candidates(self, named: Sequence[str]) -> list[str]:
        """Under any name, a few words may name runs. Numbers more often count one person's scans or visits."""
        if not self._ids or vocabulary.parse(self._ids[0]).has(Word.PERSON):
            return []
        if not any(_key_repeats(self.table, name, may_be_stacked=True) for name in self._ids):
            return []
        found = []
        for name in _spare_columns(self.table, self.roles)[:30]:
            values = set(self.table.sample[name]) - {""}
            is_words = len(values) <= _MOST_UNNAMED_VALUES and all(as_number(value) is None for value in values)
            is_other = name in named or name in self.within.values or name in self._ids
            if is_words and not is_other and any(self._share_ids([name], key) for key in self._ids):
                found.append(name)
        return found

    def _share_ids(self, names: Sequence[str], key: str) -> bool:
        """Whether nearly every case of each run is also, with the same truth, a case of the largest run."""
        runs, shared, ids, labelled, typical_size = self.table.workspace.rows(f"""
            WITH cases AS MATERIALIZED (
                SELECT DISTINCT {self._group(names)} AS run, {identifier(key)} AS id, {self._truth} AS truth
                FROM {self._rows} WHERE {self.table.text(key)} <> ''
            ),
            sizes AS (SELECT run, count(*) AS size FROM cases GROUP BY run),
            largest AS (SELECT id, truth, 1 AS known FROM cases WHERE run = (SELECT arg_max(run, size) FROM sizes)),
            shares AS (
                SELECT count(known) / count(*) AS share FROM cases LEFT JOIN largest USING (id, truth) GROUP BY run
            )
            SELECT (SELECT count(*) FROM sizes), (SELECT min(share) FROM shares), count(DISTINCT id),
                count(DISTINCT (id, truth)), (SELECT median(size) / max(size) FROM sizes)
            FROM cases
        """)[0]
        if runs < 2 or shared < _LEAST_SHARE_OF_SAME_CASES or labelled > 1.02 * ids or typical_size < 0.5:
            return False
        return self._ids_tell_rows_apart(names, key)

    def _ids_tell_rows_apart(self, names: Sequence[str], key: str) -> bool:
        """False for an id such as a store's, which has many rows in every value of any feature."""
        if all(map(_is_named_like_runs, names)):
            return True
        others = [name for name in self.table.columns if _is_named_like_runs(name) or name in self._ids]
        keys = ", ".join(map(identifier, dict.fromkeys([*names, key, *others])))
        return bool(self.table.workspace.value(f"SELECT count(DISTINCT ({keys})) >= 0.9 * count(*) FROM {self._rows}"))

    def _share_truths(self, names: Sequence[str]) -> bool:
        """Whether each run has the same count of each true class. Where the ids differ, also the same order."""
        weight = weight_sql(self.table, self.roles.weight) if self.roles.weight else "1"
        counts = f"SELECT {self._group(names)} AS run, {self._truth} AS truth, round(sum({weight}), 6) AS n"
        runs, profiles, size = self.table.workspace.rows(
            "SELECT count(*), count(DISTINCT profile), min(size) FROM (SELECT sum(n) AS size,"
            " list((truth, n) ORDER BY truth) AS profile"
            f" FROM ({counts} FROM {self._rows} GROUP BY ALL HAVING n > 0) GROUP BY run)"
        )[0]
        if runs < 2 or profiles > 1 or size < 2:
            return False
        has_ids = any(vocabulary.parse(name).has(Word.ID) and not vocabulary.is_nameless(name) for name in self._ids)
        return not has_ids or "source_file" in names or self._share_order(names)

    def _share_order(self, names: Sequence[str]) -> bool:
        """A log may give each row an id of its own. The same unsorted sequence of truths is then no chance."""
        orders = self.table.workspace.rows(
            f"SELECT DISTINCT list({self._truth} ORDER BY {ROW})[:500] FROM {self._rows}"
            f" GROUP BY {self._group(names)} LIMIT 2"
        )
        truths = orders[0][0]
        classes = len(set(truths))
        is_periodic = truths[classes:] == truths[:-classes]
        return len(orders) == 1 and not is_periodic and sum(a != b for a, b in pairwise(truths)) > 2 * classes

    def _without_redundant(self, names: Sequence[str]) -> list[str]:
        """Of two columns that tell the same runs apart, such as epoch and step, the first."""
        kept: list[str] = []
        runs = 1
        for name in names:
            more = self.table.workspace.value(f"SELECT count(DISTINCT {self._group([*kept, name])}) FROM {self._rows}")
            if more > runs:
                kept, runs = [*kept, name], more
        return kept
