"""The rows behind a count, a page at a time."""

from __future__ import annotations

import csv
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import IO, Any

from confmat.analysis.filtering import sort_keys
from confmat.analysis.tabulation import Tabulation
from confmat.errors import InputError
from confmat.reading.dataset.dataset import Rows
from confmat.reading.table.sql import ACTUAL, PREDICTED, ROW, SCORE, WEIGHT, literal, unique_names
from confmat.reading.table.table import Table
from confmat.text import inert_cell

PLACE = "row"
_EXPORT_PAGE = 50_000
_extracted: weakref.WeakKeyDictionary[Rows, Table] = weakref.WeakKeyDictionary()


def _with_extracted(rows: Rows) -> Table:
    """All rows and columns, and beside the raw answers what was extracted from them, if anything was."""
    table, raw = rows.loaded.materialize(), rows.model.predicted
    if raw is None or rows.loaded.options.extract is None:
        return table
    if rows not in _extracted:
        labels: dict[tuple[str, ...], str] = {(text,): label or "" for text, label in rows.spelling.prediction.items()}
        _extracted[rows] = table.with_lookup(unique_names([*table.columns, "extracted"])[-1], [raw], labels)
    return _extracted[rows]


@dataclass(frozen=True, eq=False)
class RowSet:
    """The rows that meet a condition. Only their numbers are stored, and their columns are fetched a page at a time."""

    tabulation: Tabulation
    condition: str
    sort: str | None = None
    descending: bool = False
    search: str = ""

    @classmethod
    def behind(cls, tabulation: Tabulation, row: int | None, column: int | None, either: bool = False) -> RowSet:
        """The rows of a cell, or of a total where one place is None. With `either`, those of a row or a column."""
        if tabulation.edit is not None:
            raise InputError("Edited counts have no rows behind them. Undo the edit to see the file's rows.")
        tests = [f"{name} = {place}" for name, place in ((ACTUAL, row), (PREDICTED, column)) if place is not None]
        return cls(tabulation, (" OR " if either else " AND ").join(tests) or "true")

    def of_class(self, label: str) -> RowSet:
        """Only those of the rows whose true class is `label`."""
        return replace(self, condition=f"({self.condition}) AND {ACTUAL} = {self.tabulation.matrix.index(label)}")

    @property
    def table(self) -> Table:
        """The file's columns, and any extracted answers."""
        return _with_extracted(self.tabulation.selection.rows)

    @property
    def columns(self) -> tuple[str, ...]:
        return PLACE, *self.table.columns

    @property
    def by_confidence(self) -> bool:
        """True if the rows are in the default order, with the most confident errors first."""
        return self.sort is None and bool(self.tabulation.selection.score_owners)

    def sorted_by(self, column: str | None, descending: bool = False) -> RowSet:
        """The rows sorted by a column of the file, by "" for their place in the file, or by None for the default."""
        return replace(self, sort=column, descending=descending)

    def searched(self, text: str) -> RowSet:
        return replace(self, search=text)

    def __len__(self) -> int:
        return self._totals[0]

    @property
    def weight(self) -> float:
        """What the rows add up to in the matrix."""
        return self._totals[1]

    def page(self, start: int, size: int) -> list[tuple[str, ...]]:
        """The text of `size` rows from `start` on, each with its place in the file first."""
        table = self.table
        numbers = table.workspace.rows(
            f"SELECT number FROM {self._order} WHERE rowid >= {start} AND rowid < {start + size} ORDER BY rowid"
        )
        if not numbers:
            return []
        wanted = f"SELECT number FROM {self._order} WHERE rowid >= {start} AND rowid < {start + size}"
        if size <= 1000:
            wanted = ", ".join(str(number) for (number,) in numbers)  # A short list is looked up, with no scan.
        found = table.workspace.rows(
            f"SELECT {ROW}, {', '.join(map(table.text, table.columns))} FROM {table.sql} WHERE {ROW} IN ({wanted})"
        )
        by_number = {number: values for number, *values in found}
        return [(str(number + 1), *by_number[number]) for (number,) in numbers]

    def arrays(self, expressions: Sequence[str], most: int | None = None) -> list[Any]:
        """The rows' numbers, from 0, and then the values of each SQL expression."""
        table = self.table
        selected = ", ".join(f'{sql} AS "§{place}"' for place, sql in enumerate(expressions))
        wanted = f'SELECT number AS {ROW}, rowid AS "§order" FROM {self._order}'
        wanted += "" if most is None else f" WHERE rowid < {int(most)}"
        return table.workspace.arrays(
            f'SELECT {ROW}, {selected} FROM {table.sql} JOIN ({wanted}) USING ({ROW}) ORDER BY "§order"'
        )

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        for start in range(0, len(self), _EXPORT_PAGE):
            yield from self.page(start, _EXPORT_PAGE)

    def write_csv(self, file: IO[str], most: int | None = None) -> None:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(inert_cell, self.columns))
        writer.writerows(map(inert_cell, row) for row in (self if most is None else self.page(0, most)))

    @cached_property
    def _order(self) -> str:
        """The name of a stored table of the rows' numbers and weights, in order."""
        table = self.tabulation.selection.table
        condition = f"({self.condition})"
        if self.search:
            texts = ", ".join(map(table.text, table.columns))
            condition += f" AND contains(lower(concat_ws(chr(31), {texts})), lower({literal(self.search)}))"
        keys = [f"{ROW} {'DESC' if self.descending and not self.sort else ''}"]
        if self.sort:
            # The extracted answers are the predictions, and sort as those do.
            values = sort_keys(table, self.sort) if self.sort in table.types else [PREDICTED]
            keys = [*(f"{value} {'DESC' if self.descending else ''} NULLS LAST" for value in values), *keys]
        elif self.by_confidence:
            keys = [f"{ACTUAL} = {PREDICTED}", f"{SCORE} DESC NULLS LAST", *keys]
        stored = table.workspace.store(
            f"SELECT {ROW} AS number, {WEIGHT} AS weight FROM {self.tabulation.coded()}"
            f" WHERE {condition} ORDER BY {', '.join(keys)}"
        )
        weakref.finalize(self, table.workspace.discard, stored)
        return stored

    @cached_property
    def _totals(self) -> tuple[int, float]:
        size, weight = self.tabulation.selection.table.workspace.rows(
            f"SELECT count(*), fsum(weight) FROM {self._order}"
        )[0]
        return size, weight or 0.0
