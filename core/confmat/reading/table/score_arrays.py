"""An n×k array of scores as one column of a table, which holds only each row's place in the array.

The column's SQL type names the array, so it is still known after any join or filter.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from confmat.matrix import Indexes
from confmat.reading.table.limits import check_columns
from confmat.reading.table.sql import identifier
from confmat.structs import Frozen

MOST_SCORES_AS_COLUMNS = 20
"""A few scores are best had as ordinary columns. A thousand columns would slow every query."""
_ROWS_COPIED_AT_ONCE = 64
_TYPE = re.compile(r'UNION\("(§[\d,]+ scores \d+)" BIGINT\)')


class ScoreArray(Frozen, eq=False):
    values: np.ndarray
    """As `empty_scores` makes them."""
    classes: tuple[str, ...]

    @classmethod
    def copy_of(cls, values: np.ndarray, classes: Sequence[str] = ()) -> ScoreArray:
        """Without `classes`, the columns are numbered from 0."""
        copy = empty_scores(len(values), values.shape[1], values.dtype.kind == "f" and values.itemsize <= 4)
        for start in range(0, len(values), _ROWS_COPIED_AT_ONCE):  # Several times quicker than all at once.
            copy[start : start + _ROWS_COPIED_AT_ONCE] = values[start : start + _ROWS_COPIED_AT_ONCE]
        if (mask := getattr(values, "mask", None)) is not None:
            copy[mask] = np.nan
        return cls(copy, tuple(classes) or numbered(values.shape[1]))

    def __len__(self) -> int:
        return len(self.values)

    def rows(self, places: Indexes) -> np.ndarray:
        """The scores at these places, with NaN for a place of -1. The whole array in its own order is not copied."""
        if np.array_equal(places, np.arange(len(self))):
            return self.values
        found = self.values.T.take(places, axis=1).T
        found[places < 0] = np.nan
        return found


def stays_whole(name: str, width: int, named: Sequence[str]) -> bool:
    """Whether a list of scores stays one column. It is spread if it is short, or if probs_3 or the like is named."""
    check_columns(width)
    place = re.compile(rf"(?i){re.escape(name)}_\d+")
    return width > MOST_SCORES_AS_COLUMNS and not any(map(place.fullmatch, named))


def numbered(width: int) -> tuple[str, ...]:
    return tuple(map(str, range(width)))


def empty_scores(rows: int, width: int, is_float32: bool) -> np.ndarray:
    """Column-major, because the metrics sort one class's scores at a time."""
    return np.empty((rows, width), np.float32 if is_float32 else np.float64, order="F")


class ArrayType(NamedTuple):
    """A union with one member, whose tag is the only text that a type in DuckDB can carry."""

    tag: str

    @classmethod
    def of(cls, sql_type: str) -> ArrayType | None:
        """None for any other type of column."""
        found = _TYPE.fullmatch(sql_type)
        return cls(found[1]) if found else None

    @property
    def sql(self) -> str:
        return f"UNION({identifier(self.tag)} BIGINT)"

    @property
    def text(self) -> str:
        """What stands for a row's scores where the column is shown."""
        return self.tag[1:].rpartition(" ")[0]

    def place_sql(self, column: str) -> str:
        return f"union_extract({identifier(column)}, '{self.tag}')"


class ScoreArrays(dict[ArrayType, ScoreArray]):
    """The arrays of one workspace."""

    def add(self, array: ScoreArray) -> ArrayType:
        """The type of a column that holds places in the array."""
        kind = ArrayType(f"§{len(array.classes):,} scores {len(self)}")
        self[kind] = array
        return kind
