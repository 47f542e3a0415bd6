"""A column of labels as whole-number codes: quick to count, and a copy that the caller cannot change."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.reading.table.frames import as_text
from confmat.reading.table.pair_counts import PairCounts
from confmat.reading.values import is_fraction
from confmat.structs import Frozen, replace

_MOST_BINS = 2**20


def library_of(value: object) -> str:
    """Such as "pandas", also for a subclass from elsewhere, and without importing anything."""
    kind: type = type(value)
    return _library_of_type(kind)


@lru_cache
def _library_of_type(kind: type) -> str:
    found = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((name for name in found if name in ("pandas", "pyarrow", "polars", "dask", "pyspark", "duckdb")), "")


class Coded(Frozen):
    codes: Indexes
    texts: Sequence[str]
    """As a file would hold them, with "" for a missing value. Some may repeat, or have no row."""

    @classmethod
    def of(cls, column: Any) -> Coded:
        """From a list, a NumPy or Arrow array, or a pandas Series."""
        if isinstance(column, Coded):
            return column
        library = library_of(column)
        if library == "pandas":
            numeric = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
            return cls.of(column.to_numpy()) if numeric else _of_series(column)
        if library == "pyarrow":
            return _of_arrow(column)
        if isinstance(column, np.ndarray):
            if column.dtype.kind in "biuf" and not np.ma.isMaskedArray(column):
                return _of_numbers(column)
            column = list(column) if column.dtype.kind in "Mm" else column.tolist()
        try:
            places = {value: place for place, value in enumerate(dict.fromkeys(column))}
        except TypeError:  # Lists of labels.
            return cls.of([as_text(value) for value in column])
        if (0 in places or 1 in places) and len(set(map(type, column)) - {str, type(None)}) > 1:
            return cls.of([as_text(value) for value in column])  # To a dict, True and 1 are the same key.
        return cls(np.fromiter(map(places.__getitem__, column), np.int64, len(column)), list(map(as_text, places)))

    def __len__(self) -> int:
        return len(self.codes)

    def values(self) -> list[str]:
        return [self.texts[code] for code in self.codes.tolist()]

    def as_arrow(self) -> Any:
        import pyarrow

        return pyarrow.array(self.texts, pyarrow.large_string()).take(self.codes)


def rows_of(column: Any, rows: slice) -> Any:
    if isinstance(column, Coded):
        return replace(column, codes=column.codes[rows])
    return column.iloc[rows] if library_of(column) == "pandas" else column[rows]


def texts_of(column: Any, rows: slice) -> list[str]:
    """Some of its rows, as a file would hold them."""
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype in (np.float64, np.int64) and not np.ma.isMaskedArray(column):
        return ["" if math.isnan(number) else str(number) for number in np.asarray(column)[rows].tolist()]
    if _is_pandas_text(column):
        return list(map(as_text, column.array[rows].tolist()))
    return Coded.of(rows_of(column, rows)).values()


def _is_pandas_text(column: Any) -> bool:
    return library_of(column) == "pandas" and isinstance(column.dtype, sys.modules["pandas"].StringDtype)


def copied(column: Any) -> Any:
    """The column, safe from changes that the caller makes later."""
    library = library_of(column)
    if library == "pandas":  # From version 3, pandas copies for itself when either side is written to.
        return column.copy(deep=sys.modules["pandas"].__version__.startswith("2."))
    return column if library == "pyarrow" or isinstance(column, Coded) else column.copy()


def is_fractional(column: Any) -> bool:
    """Whether its first rows hold a fraction. That spares a column of scores from being coded."""
    if isinstance(column, Coded) or _is_pandas_text(column):
        return False
    top = rows_of(column, slice(50))
    top = top.to_pylist() if library_of(top) == "pyarrow" else top
    return any(isinstance(value, float | np.floating) and is_fraction(as_text(value)) for value in top)


def _of_numbers(array: Any) -> Coded:
    if array.dtype.kind == "b":
        return Coded(array.astype(np.int64), ["False", "True"])
    low, high = (array.min().item(), array.max().item()) if len(array) else (0, np.inf)
    if high - low < min(len(array), 4096) and abs(high) < 2**53:  # False if either is NaN.
        codes = array.astype(np.int64)
        if array.dtype.kind != "f" or np.array_equal(codes, array):
            codes -= int(low)
            return Coded(codes, [str(type(low)(number)) for number in range(int(low), int(high) + 1)])
    distinct = np.unique(array)
    return Coded(np.searchsorted(distinct, array), [as_text(number) for number in distinct])


def _of_series(series: Any) -> Coded:
    try:
        codes, distinct = (
            (series.cat.codes.to_numpy(), series.cat.categories) if series.dtype == "category" else series.factorize()
        )
    except (TypeError, NotImplementedError):
        return Coded.of(series.tolist())
    return Coded(np.add(codes, 1, dtype=np.int64), ["", *map(as_text, distinct.tolist())])


def _of_arrow(array: Any) -> Coded:
    import pyarrow

    try:
        encoded = pyarrow.chunked_array(array if isinstance(array, pyarrow.ChunkedArray) else [array])
        encoded = encoded.dictionary_encode().unify_dictionaries().combine_chunks()
    except pyarrow.ArrowException:
        return Coded.of(array.to_pylist())
    codes = encoded.indices.cast("int64").fill_null(-1).to_numpy() + 1
    floating = pyarrow.types.is_floating(encoded.dictionary.type)
    distinct = encoded.dictionary.to_numpy(zero_copy_only=False) if floating else encoded.dictionary.to_pylist()
    return Coded(codes, ["", *map(as_text, distinct)])


def count_codes(actual: Coded, predicted: Coded, weights: Floats | None) -> PairCounts:
    """The count of each pair of labels, as the GROUP BY of a file gives it."""
    width = len(predicted.texts)
    places = actual.codes * width
    places += predicted.codes
    if len(actual.texts) * width <= min(_MOST_BINS, 8 * len(places)):
        sizes = np.bincount(places)
        cells = np.flatnonzero(sizes)
        counts = (sizes if weights is None else np.bincount(places, weights))[cells]
    else:
        cells, sizes = np.unique(places, return_counts=True)
        counts = sizes if weights is None else np.bincount(np.searchsorted(cells, places), weights)
    (truths, rows), (answers, columns) = _used(actual, cells // width), _used(predicted, cells % width)
    named = PairCounts.of(truths, answers, [])
    return replace(named, rows=named.rows[rows], columns=named.columns[columns], counts=counts.astype(np.float64))


def _used(column: Coded, codes: Indexes) -> tuple[list[str], Indexes]:
    used = np.bincount(codes) > 0
    return [column.texts[code] for code in np.flatnonzero(used).tolist()], (np.cumsum(used) - 1)[codes]
