"""The rows behind a count, with the likeliest wrong labels first, a page at a time."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from confmat.analysis.column_types import column_kind, typed_sql
from confmat.analysis.corrections import PLACE
from confmat.analysis.filtering import sort_keys
from confmat.analysis.label_scores import (
    OF_ACTUAL,
    OF_PREDICTED,
    are_probabilities,
    has_class_scores,
    label_scores,
)
from confmat.analysis.tabulation import Tabulation
from confmat.caching import cached_on_owner
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix, Floats
from confmat.reading.dataset.dataset import Rows
from confmat.reading.table.sql import ACTUAL, PREDICTED, ROW, WEIGHT, identifier, literal, literals, unique_names
from confmat.reading.table.table import Table
from confmat.structs import Frozen, replace

# The columns that a list of rows has beside the file's own. Each can be sorted by.
FILE_ORDER, TRUE_CLASS, ANSWER = "", "§truth at", "§answer at"
_ADDED = (TRUE_CLASS, ANSWER, OF_ACTUAL, OF_PREDICTED)
_TRUTH, _ANSWER, _OF_ACTUAL, _OF_PREDICTED = map(identifier, _ADDED)
_MATRIX_ROW, _MATRIX_COLUMN = '"§matrix row"', '"§matrix column"'
_KEPT = ", ".join([ROW, WEIGHT, *map(identifier, _ADDED)])


class Row(NamedTuple):
    number: int
    """Its place in the file, from 0."""
    actual: str
    predicted: str | None
    """The classes as they are counted, after any threshold, merge or correction."""
    of_actual: float | None
    of_predicted: float | None
    """The scores of those two classes."""
    values: tuple[str, ...]
    """The text of the file's columns."""


@cached_on_owner
def _with_extracted(rows: Rows) -> Table:
    """All rows and columns, and beside the raw answers what was extracted from them, if anything was."""
    table, raw = rows.loaded.materialize(), rows.model.predicted
    if raw is None or rows.loaded.options.extract is None:
        return table
    labels: dict[tuple[str, ...], str] = {(text,): label or "" for text, label in rows.spelling.prediction.items()}
    return table.with_lookup(unique_names([*table.columns, "extracted"])[-1], [raw], labels)


def _share_of(totals: Floats) -> str:
    """SQL for the size of a row's cell, as a share of a total for each column of the matrix."""
    return f"fsum({WEIGHT}) OVER (PARTITION BY {_TRUTH}, {_ANSWER}) / ('{totals.tolist()}'::DOUBLE[])[{_ANSWER} + 1]"


def _whole_numbers(table: Table, columns: Sequence[str]) -> dict[str, str]:
    """SQL for those of some columns of numbers that hold only whole ones, as integers."""
    if not columns:
        return {}
    values = {name: typed_sql(table, name) for name in columns}
    tests = ", ".join(f"bool_and({value} % 1 = 0 AND abs({value}) < {2**53})" for value in values.values())
    (are_whole,) = table.workspace.rows(f"SELECT {tests} FROM {table.sql}")
    return {name: f"({values[name]})::BIGINT" for name, is_whole in zip(columns, are_whole, strict=True) if is_whole}


class Beside(NamedTuple):
    """Another model's answers, to show beside those of the model whose rows are listed."""

    table: Table
    """The listed model's table, with the column."""
    column: str
    own_name: str
    """The listed model's."""


class RowSet(Frozen, eq=False):
    """The rows that meet a condition. Only their order is stored, and their columns are fetched a page at a time."""

    tabulation: Tabulation
    condition: str
    only_errors: bool = False
    sort: str | None = None
    descending: bool = False
    search: str = ""
    source: RowSet | None = None
    """The same rows before they were sorted or searched, so that they are found and scored only once."""
    beside: Beside | None = None

    def __post_init__(self) -> None:
        if self.tabulation.edit is not None:
            raise InputError("Edited counts have no rows behind them. Undo the edit to see the file's rows.")

    @classmethod
    def behind(cls, tabulation: Tabulation, row: int | None, column: int | None, either: bool = False) -> RowSet:
        """The rows of a cell, or of a total where one place is None. With `either`, those of a row or a column."""
        tests = [
            f"{name} = {place}" for name, place in ((_MATRIX_ROW, row), (_MATRIX_COLUMN, column)) if place is not None
        ]
        return cls(tabulation, (" OR " if either else " AND ").join(tests) or "true")

    @classmethod
    def errors(cls, tabulation: Tabulation) -> RowSet:
        """All rows that the model got wrong. In a multi-label file, those whose sets of labels differ."""
        return cls(tabulation, f"{_TRUTH} != {_ANSWER}", only_errors=True)

    def sorted_by(self, column: str | None, descending: bool = False) -> RowSet:
        """The rows sorted by a column of the file or an added one, or by None for the default."""
        return replace(self, sort=column, descending=descending, source=self._unsorted)

    def searched(self, text: str) -> RowSet:
        return replace(self, search=text, source=self._unsorted)

    @property
    def table(self) -> Table:
        """The file's columns, and any extracted answers or other model's answers."""
        return self.beside.table if self.beside else _with_extracted(self.tabulation.selection.rows)

    @cached_property
    def whole_table(self) -> Table:
        """The same as `table`, with the scores of many classes too. It is what an export has."""
        return self.tabulation.selection.rows.loaded.whole(self.table)

    @property
    def ranking(self) -> str | None:
        """What the default order is, in words. None if it is that of the file."""
        if self.tabulation.selection.score_owners:
            return "likeliest wrong labels first"
        return "rarest confusions first" if self.only_errors else None

    @property
    def score_name(self) -> str | None:
        """What `of_actual` and `of_predicted` are: "p" for probabilities, "score", or None if there are none."""
        if not has_class_scores(self.tabulation):
            return None
        return "p" if are_probabilities(self.tabulation) else "score"

    def __len__(self) -> int:
        return self._totals[0]

    @property
    def weight(self) -> float:
        """What the rows add up to in the matrix."""
        return self._totals[1]

    def page(self, start: int, size: int, columns: Sequence[str] | None = None) -> list[Row]:
        """`size` rows from `start` on, with the text of these columns or else of all."""
        table, labels = self.table, (*self._matrix.labels, None)
        in_range = f"FROM {self._order} WHERE rowid >= {start} AND rowid < {start + size}"
        listed = table.workspace.rows(f"SELECT * EXCLUDE ({WEIGHT}) {in_range} ORDER BY rowid")
        if not listed:
            return []
        wanted = ", ".join(str(row[0]) for row in listed)
        selected = ", ".join([ROW, *map(table.text, table.columns if columns is None else columns)])
        found = table.workspace.rows(f"SELECT {selected} FROM {table.sql} WHERE {ROW} IN ({wanted})")
        values = {row[0]: row[1:] for row in found}
        return [
            Row(number, self._matrix.labels[actual], labels[predicted], of_actual, of_predicted, values[number])
            for number, actual, predicted, of_actual, of_predicted in listed
        ]

    # As a table

    @cached_property
    def added_columns(self) -> dict[str, str]:
        """SQL for the columns that go before the file's own in an export, by names that the file does not use."""
        labels = literals(self._matrix.labels)
        added = {PLACE: f"{ROW} + 1", "actual_class": f"({labels})[{_TRUTH} + 1]"}
        added["predicted_class"] = f"({labels})[{_ANSWER} + 1]"
        if name := self.score_name:
            added |= {f"{name}_actual": _OF_ACTUAL, f"{name}_predicted": _OF_PREDICTED}
        names = unique_names([*self.whole_table.columns, *added])[-len(added) :]
        return dict(zip(names, added.values(), strict=True))

    @cached_property
    def typed_columns(self) -> dict[str, str]:
        """SQL for the file's columns. Text that holds numbers, dates or booleans becomes those, unless it is labels."""
        table, selection = self.whole_table, self.tabulation.selection
        roles = selection.rows.roles
        extracted = set(self.table.columns) - set(selection.table.columns)
        labels = {roles.actual, *(model.predicted for model in roles.models), *extracted}
        texts = [name for name in table.columns if table.is_text(name) and name not in labels]
        # The classes' scores are known to be numbers, which saves a query for each of a thousand columns.
        scores = (model.scores for model in roles.models if model.scores and model.scores.classes)
        by_class = {name for each in scores for name in each.columns}
        typed = {name: table.number(name) for name in texts if name in by_class}
        others = [name for name in texts if name not in typed and column_kind(table, name) != "text"]
        typed |= {name: typed_sql(table, name) for name in others}
        typed |= _whole_numbers(table, [name for name in others if column_kind(table, name) == "number"])
        return {name: typed.get(name, identifier(name)) for name in table.columns}

    def query(self, columns: dict[str, str], most: int | None = None) -> str:
        """SQL for the first rows in order, with these named expressions as its columns."""
        selected = ", ".join(f"{sql} AS {identifier(name)}" for name, sql in columns.items())
        wanted = f'SELECT *, rowid AS "§order" FROM {self._order}'
        wanted += "" if most is None else f" WHERE rowid < {int(most)}"
        return f'SELECT {selected} FROM {self.whole_table.sql} JOIN ({wanted}) USING ({ROW}) ORDER BY "§order"'

    def arrays(self, columns: dict[str, str], most: int | None = None) -> list[Any]:
        """The rows' numbers, from 0, and then the values of each named SQL expression."""
        return self.table.workspace.arrays(self.query({"§number": ROW} | columns, most))

    # Finding and ordering

    @property
    def _unsorted(self) -> RowSet:
        return self if self.source is None else self.source

    @property
    def _matrix(self) -> ConfusionMatrix:
        """The matrix that names the rows' classes, which for a multi-label file are whole sets."""
        selection = self.tabulation.selection
        return selection.matrix if selection.label_sets else self.tabulation.matrix

    @cached_property
    def _ranked(self) -> str:
        """The name of a stored table of the rows, in the default order."""
        tabulation, selection = self.tabulation, self.tabulation.selection
        actual, predicted = tabulation.places(selection.table)
        truth, answer = (ACTUAL, PREDICTED) if selection.label_sets else (actual, predicted)
        placed = (
            f"(SELECT * FROM (SELECT *, {truth} AS {_TRUTH}, {answer} AS {_ANSWER}, {actual} AS {_MATRIX_ROW},"
            f" {predicted} AS {_MATRIX_COLUMN} FROM {tabulation.source(selection.table)}) WHERE {self.condition})"
        )
        with label_scores(tabulation, placed, _TRUTH, _ANSWER) as scores:
            scored = (
                f"SELECT {ROW}, {WEIGHT}, {_TRUTH}, {_ANSWER}, {scores.actual} AS {_OF_ACTUAL},"
                f' {scores.predicted} AS {_OF_PREDICTED}, {scores.trust} AS "§trust" FROM {scores.rows}'
            )
            return self._stored(f"SELECT {_KEPT} FROM ({scored}) ORDER BY {', '.join([*self._ranking_keys(), ROW])}")

    def _ranking_keys(self) -> list[str]:
        selection, matrix = self.tabulation.selection, self._matrix
        is_right, trust = f"{_TRUTH} = {_ANSWER}", '"§trust"'
        if selection.has_only_confidence:
            # What the answer left over is shared among the other classes as that answer's errors are.
            errors = matrix.column_totals - np.append(matrix.diagonal, 0)
            trust += f" * if({is_right}, 1, {_share_of(errors)})"
        if selection.score_owners:
            return [is_right, f"{trust} NULLS LAST", f"{_OF_PREDICTED} DESC NULLS LAST"]
        # With no scores, the probability of a label is its share of the rows that got the same answer.
        return (
            [f"{_ANSWER} = {len(matrix)}", _share_of(matrix.column_totals), _TRUTH, _ANSWER] if self.only_errors else []
        )

    @cached_property
    def _order(self) -> str:
        """The name of a stored table of the rows, as they are searched and sorted."""
        table = self.beside.table if self.beside else self.tabulation.selection.table
        ranked = self._unsorted._ranked
        if self.sort is None and not self.search:
            return ranked
        text = f"concat_ws(chr(31), {', '.join(map(table.text, table.columns))})"
        found = f"contains(lower({text}), lower({literal(self.search)}))" if self.search else "true"
        keys = [f"{key} {'DESC' if self.descending else ''} NULLS LAST" for key in self._sort_keys(table)]
        return self._stored(
            f'SELECT {_KEPT} FROM (SELECT *, rowid AS "§rank" FROM {ranked}) JOIN {table.sql} USING ({ROW})'
            f""" WHERE {found} ORDER BY {", ".join([*keys, ROW if keys else '"§rank"'])}"""
        )

    def _sort_keys(self, table: Table) -> list[str]:
        if self.sort is None:
            return []
        if self.sort in table.types:
            return sort_keys(table, self.sort)
        if self.sort == FILE_ORDER:
            return [ROW]
        # The extracted answers are the predictions, and sort as those do.
        return [identifier(self.sort) if self.sort in _ADDED else _ANSWER]

    def _stored(self, select: str) -> str:
        workspace = self.tabulation.selection.table.workspace
        stored = workspace.store(select)
        weakref.finalize(self, workspace.discard, stored)
        return stored

    @cached_property
    def _totals(self) -> tuple[int, float]:
        ((size, weight),) = self.table.workspace.rows(f"SELECT count(*), fsum({WEIGHT}) FROM {self._order}")
        return size, weight or 0.0
