"""Which row of one model's results is the same case as which row of another's."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from confmat.analysis.results import Results
from confmat.analysis.rows import Beside, RowSet
from confmat.analysis.tabulation import Tabulation
from confmat.caching import cached_on_owner
from confmat.matrix import Floats, Indexes
from confmat.metrics import Design, Evidence, Scores
from confmat.metrics.uncertainty.paired import PairedCounts
from confmat.reading.dataset.sides import key_sql
from confmat.reading.table.sql import ACTUAL, PREDICTED, ROW, WEIGHT, identifier, literals, unique_names
from confmat.reading.table.table import Table
from confmat.structs import Frozen, asdict, replace
from confmat.text import NO_PREDICTION

BY_SAME_ROWS, BY_ID, BY_POSITION = "the same rows", "id", "position"


class Unpaired(Exception):
    """Its text completes "The rows cannot be paired: …"."""


class _Side(Frozen, eq=False):
    """One model's rows. Each array has an entry for each row."""

    table: Table
    """Where the rows were read, and so what their numbers count."""
    numbers: Indexes
    actual: Indexes
    predicted: Indexes
    """Both are places in the model's own matrix."""
    keys: Indexes | None = None
    weights: Floats | None = None
    squares: Floats | None = None
    """The squared weights. None for plain rows, which have no design."""
    clusters: Indexes | None = None

    @cached_property
    def by_key(self) -> _Side:
        assert self.keys is not None
        order = np.argsort(self.keys)
        arrays = {name: array for name, array in asdict(self).items() if name != "table"}
        return replace(self, **{name: array[order] for name, array in arrays.items() if array is not None})

    @cached_property
    def has_unique_keys(self) -> bool:
        return self.keys is not None and bool(np.diff(np.sort(self.keys)).all())

    def design(self) -> Design | None:
        if self.squares is None:
            return None
        size = len(self.numbers)
        weights = np.ones(size) if self.weights is None else self.weights
        return Design.of_entries(np.arange(size), weights, self.squares, self.clusters, size)


class Pairing(Frozen, eq=False):
    counts: PairedCounts
    by: str
    """What the rows were matched by."""
    models: tuple[Results, Results]
    sides: tuple[_Side, _Side]
    """Their rows, lined up case by case."""

    def rows(self, fixed: bool) -> RowSet:
        """The second model's rows where it fixed the first's error, or broke its right answer."""
        return self._rows_where(self.moved(fixed))[0]

    def side_by_side(self, chosen: np.ndarray, names: tuple[str, str]) -> RowSet:
        """The second model's rows of the chosen cases, with a column for the first model's answers."""
        (rows, stored), first = self._rows_where(chosen), self.models[0]
        table, column = rows.table, first.selection.rows.model.predicted
        if self.by == BY_SAME_ROWS and column == names[0] and not first.groups:
            return replace(rows, beside=Beside(table, column, names[1]))
        column = unique_names([*table.columns, names[0]])[-1]
        labels = literals([*self.counts.labels, NO_PREDICTION])
        answers = f"SELECT number AS {ROW}, ({labels})[answer + 1] AS {identifier(column)} FROM {stored}"
        sql = f"(SELECT * FROM {table.sql} LEFT JOIN ({answers}) USING ({ROW}))"
        wider = replace(table, sql=sql, types={**table.types, column: "VARCHAR"})
        return replace(rows, beside=Beside(wider, column, names[1]))

    def moved(self, fixed: bool) -> np.ndarray:
        """True for each case that the second model fixed, or else for each that it broke."""
        actual, first, second = self._places
        return np.asarray((first != second) & ((second if fixed else first) == actual))

    def moved_through(self, actual: str, predicted: str | None) -> np.ndarray:
        """True for each case that is in this cell under one of the models, and not under the other."""
        labels, (truths, first, second) = self.counts.labels, self._places
        column = len(labels) if predicted is None else labels.index(predicted)
        return np.asarray((truths == labels.index(actual)) & ((first == column) != (second == column)))

    def of_class(self, label: str, by_answer: bool = False) -> np.ndarray:
        """True for each case that is of this class or, with `by_answer`, that the second model took for it."""
        members = (model.dataset.members for model in self.models)
        having = {label}.union(*(each.sets_with(label) for each in members if each))
        has_it = np.array([*(each in having for each in self.counts.labels), False])
        actual, _, second = self._places
        return np.asarray(has_it[actual] | (has_it[second] & by_answer))

    @cached_property
    def _in_whole_tables(self) -> tuple[_Side, _Side]:
        """The same as `sides`, but numbered as in the tables that have every column."""
        if all(side.table is model.selection.table for side, model in zip(self.sides, self.models, strict=True)):
            return self.sides
        first, second = self.models
        return _in_matching_order(first, second, first.selection.table, second.selection.table)[:2]

    @property
    def _places(self) -> tuple[Indexes, Indexes, Indexes]:
        """For each case, its truth and the two answers as places among the shared labels."""
        (one, two), (of_first, of_second) = self._in_whole_tables, _shared_places(self.models, self.counts.labels)
        return of_first[one.actual], of_first[one.predicted], of_second[two.predicted]

    def _rows_where(self, chosen: np.ndarray) -> tuple[RowSet, str]:
        """The second model's rows, and the name of a table of their numbers and the first model's answers."""
        import pyarrow

        second = self.models[1]
        cases = {"number": self._in_whole_tables[1].numbers[chosen], "answer": self._places[1][chosen]}
        name = second.selection.table.workspace.register(pyarrow.table(cases))
        return RowSet(second.tabulation, f"{ROW} IN (SELECT number FROM {name})"), name

    @cached_property
    def scored(self) -> tuple[Evidence, Evidence] | None:
        """Each model's evidence, with scores for just the cases that both have scored, in the same order."""
        if not all(model.has_scores and not model.selection.has_only_confidence for model in self.models):
            return None
        (one, in_one), (two, in_two) = map(_scores_by_case, self.models, self.sides)
        both = (in_one >= 0) & (in_two >= 0)
        # Where they are lined up already, each keeps the curves that it has sorted.
        if not np.array_equal(in_one, in_two):
            one, two = one.taking(in_one[both]), two.taking(in_two[both])
        return replace(self.models[0].counts_evidence, scores=one), replace(self.models[1].counts_evidence, scores=two)


def _scores_by_case(model: Results, side: _Side) -> tuple[Scores, Indexes]:
    """The model's scores, and the place among them of each of its rows; -1 for a row with no score."""
    scored_numbers, scores = model.selection.numbered_scores(side.table)
    first = int(side.numbers.min())
    places = np.full(int(side.numbers.max()) + 1 - first, -1)
    places[scored_numbers - first] = np.arange(len(scored_numbers))
    return scores, places[side.numbers - first]


def pair_rows(first: Results, second: Results, labels: tuple[str, ...]) -> Pairing:
    """Match the rows of two models, whose classes are all in `labels`. Raises `Unpaired` if that cannot be done."""
    _check_may_pair(first, second)
    one, two, by = _in_matching_order(first, second, _smallest_table(first), _smallest_table(second))
    of_first, of_second = _shared_places((first, second), labels)
    actual = _moved(one.actual, of_first)
    _check_same_cases(one, two, by, np.array_equal(actual, _moved(two.actual, of_second)))
    # The cases are the same, so what either input says of their clusters holds for both.
    design = one.design() or two.design()
    answers = _moved(one.predicted, of_first), _moved(two.predicted, of_second)
    weights = np.ones(len(actual)) if design and one.weights is None else one.weights
    return Pairing(PairedCounts.of_rows(labels, actual, *answers, weights, design), by, (first, second), (one, two))


def _shared_places(models: tuple[Results, Results], labels: tuple[str, ...]) -> list[Indexes]:
    """For each model, the place in `labels` of each column of its matrix."""
    place = {label: index for index, label in enumerate(labels)}
    return [np.array([*(place[label] for label in model.whole_matrix.labels), len(labels)]) for model in models]


def _moved(codes: Indexes, places: Indexes) -> Indexes:
    """`places[codes]`, without the work where the models have the same labels."""
    return codes if np.array_equal(places, np.arange(len(places))) else places[codes]


def _check_may_pair(first: Results, second: Results) -> None:
    """Raises `Unpaired` for what shows without the rows."""
    if any(model.dataset.rows is None or model.edit is not None for model in (first, second)):
        raise Unpaired("a counted matrix has no rows")
    if not any(model.selection.rows.roles.weight for model in (first, second)):
        _check_sizes(round(first.selection.matrix.n), round(second.selection.matrix.n))


def _check_sizes(one: int, other: int) -> None:
    if one != other:
        raise Unpaired(f"one has {one:,} rows and the other {other:,}")


def _smallest_table(model: Results) -> Table:
    """The few columns that were counted, if the id is among them. They spare a large file from being copied whole."""
    selection = model.selection
    key = selection.rows.roles.key
    return selection.narrow_table if key is None or key in selection.narrow_table.types else selection.table


def _in_matching_order(first: Results, second: Results, table: Table, other_table: Table) -> tuple[_Side, _Side, str]:
    """Both models' rows of these tables, in an order in which they should match, and what that order goes by."""
    own, other = first.selection, second.selection
    if own.rows.loaded is other.rows.loaded and own.relation == other.relation:
        return _side(first, table, None), _side(second, other_table, None), BY_SAME_ROWS
    roles = own.rows.roles, other.rows.roles
    if not all(each.key for each in roles):
        if any(each.weight for each in roles):
            raise Unpaired("they are weighted or grouped, and have no id")
        return _side(first, table, None), _side(second, other_table, None), BY_POSITION
    one, two = _side(first, table, roles[0].key), _side(second, other_table, roles[1].key)
    if _same(one.keys, two.keys):
        # A repeated id does not say which row is which; the same ids in the same order still do.
        return one, two, BY_ID if one.has_unique_keys else BY_POSITION
    if one.has_unique_keys and two.has_unique_keys:
        return one.by_key, two.by_key, BY_ID
    return one, two, BY_POSITION


def _same(one: np.ndarray | None, other: np.ndarray | None) -> bool:
    """True for equal arrays, where None stands for all ones."""
    if one is None or other is None:
        return all(each is None or bool(np.all(each == 1)) for each in (one, other))
    return np.array_equal(one, other)


def _check_same_cases(one: _Side, two: _Side, by: str, same_truths: bool) -> None:
    _check_sizes(len(one.numbers), len(two.numbers))
    if not _same(one.keys, two.keys):
        raise Unpaired("their ids differ" if by == BY_ID else "their ids repeat, and come in different orders")
    if not same_truths or not _same(one.weights, two.weights):
        raise Unpaired(
            "the same id has different truths or weights"
            if by == BY_ID
            else "they share no id, and their truths differ"
        )


def _side(results: Results, table: Table, key: str | None) -> _Side:
    """The model's rows in the order of the file. They are fetched once, however many models they are paired with."""
    return _fetched_side(results.tabulation, table, key)


@cached_on_owner
def _fetched_side(tabulation: Tabulation, table: Table, key: str | None) -> _Side:
    selection = tabulation.selection
    is_as_read = selection.label_sets is not None or tabulation.matrix is selection.matrix
    if is_as_read and not (key or selection.relation or selection.has_design):
        rows = selection.row_codes(table)  # The scores have these already, and arrays need no query for them.
        return _Side(table, rows.numbers, rows.actual, rows.predicted, weights=rows.weights)
    wanted = {
        "numbers": ROW,
        "actual": ACTUAL,
        "predicted": PREDICTED,
        "keys": key and f"hash({key_sql(table, key)})",
        "weights": selection.rows.roles.weight and WEIGHT,
        "squares": selection.squares_sql if selection.has_design else None,
        "clusters": selection.cluster_sql,
    }
    expressions = {name: sql for name, sql in wanted.items() if sql}
    arrays = table.arrays([*expressions.values()], selection.coded(table) if is_as_read else tabulation.coded(table))
    return _Side(table, **dict(zip(expressions, arrays, strict=True)))
