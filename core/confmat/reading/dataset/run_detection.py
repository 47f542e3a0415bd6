"""Finds the columns that tell runs apart. A name alone never makes runs: a car has a model, and an app a version."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from confmat.caching import cached_on_owner
from confmat.reading import vocabulary
from confmat.reading.columns.roles import Roles
from confmat.reading.columns.weights import weight_sql
from confmat.reading.dataset.run_layout import (
    are_alike_in_size,
    holds_names,
    laid_out_as_runs,
    stray_values,
    usual_values,
)
from confmat.reading.dataset.run_truths import are_in_one_order, truths_of_runs, value_key, value_key_sql
from confmat.reading.dataset.runs import (
    BLANK,
    Run,
    RunColumn,
    RunKind,
    Runs,
    kind_of_names,
    run_column,
)
from confmat.reading.stages import TRAINING, stage_of
from confmat.reading.table.pair_counts import PairCounts
from confmat.reading.table.sql import ROW, WEIGHT, identifier, literal, literals
from confmat.reading.table.table import Table
from confmat.reading.vocabulary import Word
from confmat.structs import Frozen, replace

_MOST_VALUES = 10_000
_MOST_COLUMNS = 4
_MOST_COLUMNS_SEARCHED = 30
_MOST_UNNAMED_SPLITS = 12
_FEWEST_ROWS_OF_AN_UNNAMED_RUN = 20
_ROWS_OF_SAMPLED_IDS = 10_000
_LEAST_SHARE_OF_SAME_CASES = 0.9
_TRUTHS_FOR_EACH_GAP = 30
_SETTINGS = frozenset(
    "prompt template config configuration setting strategy temperature shots mtry alpha lambda threshold".split()
)
_FLAGS_OF_SPLITS = frozenset({"holdout", "heldout"})
_MAY_BE_SPLITS = frozenset("split partition partind train training test".split())
"""Names of columns whose values, such as 0 and 1, do not say which rows were held out, or whether any were."""
_TRUTH, _SIZE = '"§truth"', '"§size"'


def watched_columns(table: Table, roles: Roles) -> list[str]:
    """Columns that may tell runs apart, if counting finds more than one value in them."""
    spare = _spare_columns(table, roles)
    likely = [name for name in spare if _is_likely(table, name)]
    naming = [name for name in spare[:_MOST_COLUMNS_SEARCHED] if holds_names(table, roles, name)]
    stacked = laid_out_as_runs(table, naming)
    return list(dict.fromkeys([*likely, *stacked[:_MOST_COLUMNS]]))[:8]


def starts_and_ends_in_different_runs(table: Table) -> bool:
    """Whether the two ends of a large file suggest runs. It is then quicker to copy it than to scan it first."""
    changed = (name for name, last in table.last_row.items() if last not in table.sample[name])
    return any(len(set(table.sample[name])) == 1 and _is_likely(table, name) for name in changed)


def _is_likely(table: Table, name: str) -> bool:
    return _is_named_like_runs(name) or _may_be_splits(table, name) or vocabulary.squashed(name) in _MAY_BE_SPLITS


def _may_be_splits(table: Table, name: str) -> bool:
    return _holds_stages(table, name) or _is_named_like_splits(name)


def _holds_stages(table: Table, name: str) -> bool:
    sample = () if table.is_number(name) else table.sample[name]
    return 0 < len(set(sample)) <= _MOST_UNNAMED_SPLITS and all(map(stage_of, usual_values(sample)))


def _may_divide_evenly(tally: PairCounts, no_truth: Sequence[str]) -> bool:
    """Whether the rows of each true class could be shared equally among two runs or more."""
    sizes = Counter[str]()
    for truth, size in tally.actual_sizes().items():
        sizes[value_key(truth)] += 0 if truth in no_truth else round(size)
    return math.gcd(*sizes.values()) > 1


def id_columns(table: Table, roles: Roles) -> list[str]:
    """The columns that may name the cases, or those whom the cases belong to."""
    named = (name for name in table.columns if vocabulary.names_cases(name))
    labels = roles.used - {roles.key}
    names = dict.fromkeys([*filter(None, [roles.key]), *named])
    return [name for name in names if name not in labels and not vocabulary.names_run(name)][:4]


def find_runs(
    table: Table, roles: Roles, tally: PairCounts, no_truth: Sequence[str], materialize: Callable[[], Table]
) -> Runs | None:
    """`no_truth` are the ways in which the table writes a missing truth. Such rows belong to no run."""
    candidates = _candidates(table, roles, tally)
    if not tally.repeating and not roles.weight and not _may_divide_evenly(tally, no_truth):
        candidates = [name for name in candidates if _may_be_splits(table, name)]
    if not candidates:
        return None
    summary = _Summary.of(table, roles, candidates, tally, no_truth, materialize)
    splits = [column for name in tally.varying if (column := summary.as_splits(name))][:1]
    judged = summary
    for split in splits:  # Models and steps are judged among the rows that will be shown.
        candidates.remove(split.name)
        judged = summary.within(split.name, split.opening(split.values))
    names, key = judged.runs_over_the_same_cases(candidates)
    kinds: dict[str, RunKind] = {split.name: "split" for split in splits}
    kinds |= sorted(((name, summary.kind(name) or "model") for name in names), key=lambda pair: pair[1])
    return summary.runs(kinds, key) if kinds else None


def pooled_column(table: Table, roles: Roles, tally: PairCounts, runs: Runs | None) -> str | None:
    """A column that may well tell runs apart, though its values do not show that beyond doubt."""
    taken = runs.names if runs else []
    for name in tally.varying:
        sample = table.sample[name]
        if name in taken or any(_go_together(sample, table.sample[other]) for other in taken):
            continue
        if vocabulary.squashed(name) in _MAY_BE_SPLITS and _has_a_few_labelled_parts(table, roles, name):
            return name
        if not _kind_of(name, list(usual_values(sample))):
            continue
        if _is_named_like_runs(name):
            has_ids_again = bool(tally.repeating) and not _are_people(tally.repeating)
            if has_ids_again or laid_out_as_runs(table, [name]):
                return name
        elif table.size is not None and are_alike_in_size(sample) and _may_repeat_cases(table, roles, tally, name):
            return name
    return None


def _has_a_few_labelled_parts(table: Table, roles: Roles, name: str) -> bool:
    """Whether the rows with a truth are in two or three parts. More are folds."""
    rows = zip(table.sample[name], table.sample[roles.actual], strict=True)
    parts = usual_values([value_key(value) for value, truth in rows if truth])
    return 1 < len(parts) <= 3


def _may_repeat_cases(table: Table, roles: Roles, tally: PairCounts, name: str) -> bool:
    """Whether each value starts with the same truths. The same counts say too little: a study may be designed so."""
    if _are_people(tally.repeating) or not holds_names(table, roles, name):
        return False
    truths = truths_of_runs(table, roles, [name], f"{table.text(roles.actual)} <> ''")
    if len(truths) < 2 or truths[-1].size < _FEWEST_ROWS_OF_AN_UNNAMED_RUN:
        return False
    return are_in_one_order(truths, truths[-1].size // _TRUTHS_FOR_EACH_GAP)


def _kind_of(name: str, values: Sequence[str]) -> RunKind | None:
    """None for a column of folds, seeds or repeats."""
    parsed = vocabulary.parse(name)
    if parsed.has(Word.FOLD, Word.REPEAT):
        return None
    if parsed.has(Word.STEP):
        return "step"
    kind = kind_of_names(values)
    return "model" if kind == "split" else kind


def _are_people(ids: Sequence[str]) -> bool:
    return any(vocabulary.parse(name).has(Word.PERSON) for name in ids)


def _go_together(values: Sequence[str], others: Sequence[str]) -> bool:
    """Whether each of the `others` comes with only one of the `values`."""
    return len(set(zip(values, others, strict=True))) == len(set(others))


def _spare_columns(table: Table, roles: Roles) -> list[str]:
    used = roles.used
    # Such as model_id, or a column "sample" of train and test.
    if roles.key and (vocabulary.names_run(roles.key) or _holds_stages(table, roles.key)):
        used.remove(roles.key)
    # In an evaluation tool's log, the nested fields describe the case.
    return [name for name in table.columns if name not in used and not (table.stated and "." in name)]


def _is_named_like_runs(name: str) -> bool:
    words = set(vocabulary.words(name)) - {"name", "id", "type", "n", "num"}
    return vocabulary.names_run(name) or (bool(words) and words <= _SETTINGS | Word.RUN.words)


def _is_named_like_splits(name: str) -> bool:
    words = vocabulary.words(name)
    is_flag = (stage_of(name) > 0 and words[0] in ("is", "in")) or vocabulary.squashed(name) in _FLAGS_OF_SPLITS
    return is_flag or vocabulary.parse(name).has(Word.SPLIT) or name == "source_file"


def _candidates(table: Table, roles: Roles, tally: PairCounts) -> list[str]:
    """The watched columns that vary. Where ids repeat, also any that hold a few words, unless the ids are people's."""
    if _are_people(tally.repeating):
        return [name for name in tally.varying if _is_likely(table, name)]
    spare = _spare_columns(table, roles)[:_MOST_COLUMNS_SEARCHED] if tally.repeating else []
    unnamed = [name for name in spare if name not in tally.repeating and holds_names(table, roles, name)]
    return list(dict.fromkeys([*tally.varying, *unnamed]))


def _tidied(text: str) -> str:
    return text.strip(" ") or BLANK


def _key(name: str) -> str:
    """SQL over a summary for a column's folded value."""
    return value_key_sql(identifier(name))


def _keys(names: Sequence[str]) -> str:
    return f"[{', '.join(map(_key, names))}]"


def _is_sampled_sql(table: Table, name: str, step: int) -> str:
    """SQL for the rows of one id in `step`, and of twenty ids in any case, since there may be few."""
    value, known = table.text(name), literals(list(dict.fromkeys(table.sample[name]))[:400])
    # Those with the lowest hashes, so that most rows are ruled out by one comparison.
    hashes = [each for (each,) in table.workspace.rows(f"SELECT hash(unnest({known})) ORDER BY 1 LIMIT 20")]
    is_known = f"if(hash({value}) <= {hashes[-1]}, list_contains({hashes}::UBIGINT[], hash({value})), false)"
    return f"hash({value}) % {step} = 0 OR {is_known}"


class _Summary(Frozen):
    """The rows counted by truth, candidate columns and a sample of the ids, so that one scan answers everything."""

    table: Table
    roles: Roles
    sql: str
    columns: Sequence[str]
    tally: PairCounts
    materialize: Callable[[], Table]

    @classmethod
    def of(
        cls,
        table: Table,
        roles: Roles,
        names: Sequence[str],
        tally: PairCounts,
        no_truth: Sequence[str],
        materialize: Callable[[], Table],
    ) -> _Summary:
        step = max(1, int(table.size or tally.counts.sum()) // _ROWS_OF_SAMPLED_IDS)
        keys = [f"{table.text(name)} AS {identifier(name)}" for name in names]
        for name in tally.repeating:
            value, is_sampled = table.text(name), _is_sampled_sql(table, name, step)
            keys.append(f"if({is_sampled}, nullif({value}, ''), NULL) AS {identifier(name)}")
        weight = weight_sql(table, roles.weight) if roles.weight else "1"
        stored = table.workspace.store(
            f"SELECT * FROM (SELECT {table.text(roles.actual)} AS {_TRUTH}, {', '.join(keys)},"
            f" count(*) AS {_SIZE}, sum({weight}) AS {WEIGHT} FROM {table.sql} GROUP BY ALL)"
            f" WHERE NOT list_contains({literals(no_truth)}, {_TRUTH})"
        )
        return cls(table, roles, stored, tuple(names), tally, materialize)

    def within(self, name: str, value: str) -> _Summary:
        written = "" if value == BLANK else value
        return replace(self, sql=f"(SELECT * FROM {self.sql} WHERE {_key(name)} = {value_key_sql(literal(written))})")

    @cached_on_owner
    def sizes(self, name: str) -> dict[str, float]:
        """The number of rows of each of the column's values, under one of its spellings."""
        rows = self.table.workspace.rows(
            f"SELECT min({identifier(name)}), sum({WEIGHT}) FROM {self.sql} GROUP BY {_key(name)}"
            f" ORDER BY ALL LIMIT {_MOST_VALUES + 1}"
        )
        return {_tidied(value): size or 0 for value, size in rows}

    def as_splits(self, name: str) -> RunColumn | None:
        """Splits need two stages among the values. Under a name such as "type", every value must be a stage."""
        is_named, values = _is_named_like_splits(name), self.sizes(name)
        stages = {stage_of(value, name if is_named else "") for value in values if value != BLANK}
        if all(stage_of(value) for value in values.keys() - {BLANK, *stray_values(values)}) and not is_named:
            stages.discard(0)
        if is_named:
            are_splits = len(stages - {0}) > 1 or (len(stages) > 1 and "split" in vocabulary.words(name))
        else:
            are_splits = len(stages) > 1 and 0 not in stages and TRAINING in stages
        if not are_splits or len(values) > (_MOST_VALUES if is_named else _MOST_UNNAMED_SPLITS):
            return None
        # The names of cases, such as train_017.jpg, may also say where they came from.
        rows = self.table.workspace.value(f"SELECT sum({_SIZE}) FROM {self.sql}")
        are_cases = len(values) > len(stages) and 2 * len(values) > rows
        return None if are_cases else run_column(name, "split", list(values))

    def kind(self, name: str) -> RunKind | None:
        sizes = self.sizes(name)
        return _kind_of(name, list(sizes.keys() - stray_values(sizes)))

    def runs_over_the_same_cases(self, candidates: Sequence[str]) -> tuple[list[str], str | None]:
        """The most columns under whose every combination the same cases come again, and the id that shows it."""
        kinds = {name: self.kind(name) for name in candidates if 1 < len(self.sizes(name)) <= _MOST_VALUES}
        repeats = [name for name, kind in kinds.items() if kind is None and not vocabulary.names_fold(name)]
        likely = [name for name, kind in kinds.items() if kind and (_is_named_like_runs(name) or self._key_of([name]))]
        for size in range(min(len(likely), _MOST_COLUMNS), 0, -1):
            for names in combinations(likely[:_MOST_COLUMNS], size):
                key = self._key_of(names)
                if key or (all(map(_is_named_like_runs, names)) and self._share_truths([*names, *repeats])):
                    return self._without_redundant(names), key
        unnamed = (name for name, kind in kinds.items() if kind and name not in likely)
        return [name for name in unnamed if self._repeat_one_test_set(name, repeats)][:1], None

    def _repeat_one_test_set(self, name: str, repeats: Sequence[str]) -> bool:
        """Whether each value of a column of any name has the same truths in the same order, beyond all chance."""
        if repeats or name not in self.tally.varying or not holds_names(self.table, self.roles, name):
            return False
        return self._share_counts([name], _FEWEST_ROWS_OF_AN_UNNAMED_RUN) and self._share_order([name])

    def _key_of(self, names: Sequence[str]) -> str | None:
        """The id by which these columns' runs hold the same cases, if any."""
        return next((key for key in self.tally.repeating if self._share_ids(names, key)), None)

    def _share_ids(self, names: Sequence[str], key: str) -> bool:
        """Whether nearly every case of each run is also, with the same truth, a case of the largest run."""
        runs, shared, ids, labelled, typical_size = self.table.workspace.rows(f"""
            WITH cases AS MATERIALIZED (
                SELECT DISTINCT {_keys(names)} AS run, {identifier(key)} AS id, {value_key_sql(_TRUTH)} AS truth
                FROM {self.sql} WHERE {identifier(key)} IS NOT NULL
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
        if runs < 2 or shared < _LEAST_SHARE_OF_SAME_CASES or labelled > 1.02 * ids + 1 or typical_size < 0.5:
            return False
        return all(map(_is_named_like_runs, names)) or self._tell_rows_apart(names, key)

    def _tell_rows_apart(self, names: Sequence[str], key: str) -> bool:
        """Whether it takes these columns, beside the id and any seed, to tell the rows apart, and they are enough."""
        named = [name for name in self.tally.varying if name in self.columns and name not in names]
        without, within = (", ".join(map(identifier, [key, *named, *more])) for more in ((), names))
        ((before, after),) = self.table.workspace.rows(
            f"SELECT count(DISTINCT ({without})) / sum({_SIZE}), count(DISTINCT ({within})) / sum({_SIZE})"
            f" FROM {self.sql} WHERE {identifier(key)} IS NOT NULL"
        )
        return bool(before < 0.9 <= after)

    def _share_truths(self, names: Sequence[str]) -> bool:
        """Whether each run has the same count of each true class. Where the ids differ, also the same order."""
        if not self._share_counts(names, fewest_rows=2):
            return False
        has_ids = any(vocabulary.parse(name).has(Word.ID) for name in id_columns(self.table, self.roles))
        return not has_ids or "source_file" in names or self._share_order(names)

    def _share_counts(self, names: Sequence[str], fewest_rows: int) -> bool:
        """Whether each run has the same count of each true class, or would have with the rows of the strays."""
        workspace, run = self.table.workspace, f"{_keys(names)}::VARCHAR"
        sizes = dict(workspace.rows(f"SELECT {run}, sum({WEIGHT}) AS n FROM {self.sql} GROUP BY ALL HAVING n > 0"))
        strays = stray_values(sizes)
        runs = len(sizes) - len(strays)
        if runs < 2 or sum(sizes.values()) / runs < fewest_rows:
            return False
        counts = (
            f"SELECT {run} AS run, {value_key_sql(_TRUTH)} AS truth, sum({WEIGHT}) AS n FROM {self.sql} GROUP BY ALL"
        )
        shares = workspace.rows(f"SELECT sum(n) / {runs}, max(n) FROM ({counts}) GROUP BY truth HAVING sum(n) > 0")
        return all(most <= share + 1e-6 and (not strays or share % 1 == 0) for share, most in shares)

    def _share_order(self, names: Sequence[str]) -> bool:
        """Whether each run has the same sequence of truths, but for the rows of the strays."""
        table = self.materialize()
        has_truth = f"{table.text(self.roles.actual)} IN (SELECT {_TRUTH} FROM {self.sql})"
        runs = truths_of_runs(table, self.roles, names, has_truth)
        return are_in_one_order(runs, gaps=sum(len(stray_values(self.sizes(name))) for name in names))

    def _without_redundant(self, names: Sequence[str]) -> list[str]:
        """Of two columns that tell the same runs apart, such as epoch and step, the first."""
        kept: list[str] = []
        runs = 1
        for name in names:
            more = self.table.workspace.value(f"SELECT count(DISTINCT {_keys([*kept, name])}) FROM {self.sql}")
            if more > runs:
                kept, runs = [*kept, name], more
        return kept

    def runs(self, kinds: Mapping[str, RunKind], key: str | None) -> Runs:
        """The runs that these columns make, in natural order."""
        spellings = {name: self._spellings(name) for name in kinds}
        value_of = {name: {raw: value for value, raws in spellings[name].items() for raw in raws} for name in kinds}
        written = self.table.workspace.rows(f"SELECT DISTINCT {', '.join(map(identifier, kinds))} FROM {self.sql}")
        found = {tuple(value_of[name][raw] for name, raw in zip(kinds, row, strict=True)) for row in written}
        columns = [self._column(name, kind, list(spellings[name])) for name, kind in kinds.items()]
        places = [{value: place for place, value in enumerate(column.values)} for column in columns]
        in_order = sorted(found, key=lambda row: [each[value] for each, value in zip(places, row, strict=True)])
        return Runs(tuple(columns), tuple(Run(dict(zip(kinds, row, strict=True)), spellings) for row in in_order), key)

    def _column(self, name: str, kind: RunKind, values: Sequence[str]) -> RunColumn:
        strays = set(map(value_key, stray_values(self.sizes(name))))
        return run_column(name, kind, values, [value for value in values if value_key(value) in strays])

    def _spellings(self, name: str) -> dict[str, list[str]]:
        """Each value in the order of the file, with all the ways in which it is written."""
        table = self.materialize()
        rows = table.workspace.rows(
            f"SELECT {table.text(name)} AS value FROM {table.sql} GROUP BY ALL"
            f" HAVING value IN (SELECT {identifier(name)} FROM {self.sql}) ORDER BY min({ROW})"
        )
        by_key: dict[str, list[str]] = {}
        for (raw,) in rows:
            by_key.setdefault(value_key(raw), []).append(raw)
        return {_tidied(raws[0]): raws for raws in by_key.values()}
