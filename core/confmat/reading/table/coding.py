"""Values in memory as a file would write them, and a column of them as whole-number codes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from confmat.matrix import Indexes
from confmat.metrics.arithmetic import as_doubles
from confmat.structs import Frozen

_WIDEST_RANGE = 4096
"""Whole numbers that lie this close together are their own codes, which spares a sort."""


class Coded(Frozen, eq=False):
    codes: Indexes
    texts: Sequence[str]
    """As a file would hold them, with "" for a missing value. Some may repeat, or have no row."""

    @classmethod
    def of(cls, column: Any) -> Coded:
        """From a list, a NumPy or Arrow array, or a pandas Series. An array of 0, 1, 2… is itself the codes."""
        if isinstance(column, Coded):
            return column
        if (numbers := plain_numbers(column)) is not None:
            return _of_numbers(numbers)
        library = library_of(column)
        if library == "pandas":
            return _of_series(column)
        if library == "pyarrow":
            return _of_arrow(column)
        if isinstance(column, np.ndarray):
            column = list(column) if column.dtype.kind in "Mm" else column.tolist()
        return _of_list(column)

    @classmethod
    def blank(cls, size: int) -> Coded:
        return cls(np.zeros(size, np.int64), [""])

    def __len__(self) -> int:
        return len(self.codes)

    def taking(self, rows: Indexes | slice) -> Coded:
        return Coded(self.codes[rows], self.texts)

    def values(self) -> list[str]:
        """Each row's text."""
        return list(map(self.texts.__getitem__, self.codes.tolist()))

    def used(self) -> list[str]:
        """The texts that some row has."""
        return [self.texts[code] for code in np.bincount(self.codes).nonzero()[0].tolist()]


def plain_numbers(column: Any) -> Any:
    """The column as a NumPy array of numbers or booleans, if it is one or wraps one. Otherwise None."""
    kind = getattr(column, "dtype", None)
    if not isinstance(kind, np.dtype) or kind.kind not in "biuf" or type(column).__name__ == "MaskedArray":
        return None
    return column if isinstance(column, np.ndarray) else column.to_numpy()


def number_texts(numbers: Any) -> list[str]:
    """Each of an array's numbers as DuckDB writes it, with "" for NaN."""
    if numbers.dtype.kind != "f":
        return list(map(str, numbers.tolist()))
    texts = list(map(repr, as_doubles(numbers).tolist()))
    return ["" if text == "nan" else text for text in texts] if np.isnan(numbers).any() else texts


def _of_numbers(array: Any) -> Coded:
    if array.dtype.kind == "b":
        return Coded(array.astype(np.int64), ["False", "True"])
    low, high = (array.min().item(), array.max().item()) if len(array) else (0, np.inf)
    if high - low < min(len(array), _WIDEST_RANGE) and abs(high) < 2**24:  # False if either is NaN.
        codes = array.astype(np.int64, copy=False)
        if array.dtype.kind != "f" or np.array_equal(codes, array):
            texts = [str(type(low)(number)) for number in range(int(low), int(high) + 1)]
            return Coded(codes - int(low) if low else codes, texts)
    distinct = np.unique(array)
    return Coded(np.searchsorted(distinct, array), number_texts(distinct))


def _of_list(values: Sequence[Any]) -> Coded:
    try:
        places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    except TypeError:  # Lists of labels.
        return _of_list([as_text(value) for value in values])
    if (0 in places or 1 in places) and len(set(map(type, values)) - {str, type(None)}) > 1:
        return _of_list([as_text(value) for value in values])  # To a dict, True and 1 are the same key.
    return Coded(np.fromiter(map(places.__getitem__, values), np.int64, len(values)), list(map(as_text, places)))


def _of_series(series: Any) -> Coded:
    try:
        codes, distinct = series.array.factorize() if series.dtype != "category" else _categories(series.array)
    except (TypeError, NotImplementedError):
        return Coded.of(series.tolist())
    return Coded(np.add(codes, 1, dtype=np.int64), ["", *map(as_text, distinct.tolist())])


def _categories(categorical: Any) -> tuple[Any, Any]:
    return categorical.codes, categorical.categories


def _of_arrow(array: Any) -> Coded:
    import pyarrow

    try:
        encoded = array.dictionary_encode()
        if isinstance(encoded, pyarrow.ChunkedArray):
            encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.unify_dictionaries().combine_chunks()
    except pyarrow.ArrowException:
        return Coded.of(array.to_pylist())
    indexes = encoded.indices.cast("int64").fill_null(-1) if encoded.null_count else encoded.indices
    codes, distinct = np.add(indexes.to_numpy(), 1, dtype=np.int64), encoded.dictionary
    if pyarrow.types.is_floating(distinct.type):
        return Coded(codes, ["", *number_texts(distinct.to_numpy(zero_copy_only=False))])
    return Coded(codes, ["", *map(as_text, distinct.to_pylist())])


def library_of(value: object) -> str:
    """Such as "pandas", also for a subclass from elsewhere, and without importing anything."""
    kind: type = type(value)
    return _library_of_type(kind)


@lru_cache
def _library_of_type(kind: type) -> str:
    found = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((name for name in found if name in ("pandas", "pyarrow", "polars", "dask", "pyspark", "duckdb")), "")


def as_array(values: Any) -> Any:
    """A NumPy array of a tensor, also of one that needs a gradient, is on a GPU, or holds bfloat16."""
    if hasattr(values, "detach") and hasattr(values, "cpu"):
        values = values.detach().cpu()
        if str(values.dtype).rpartition(".")[2].startswith(("bfloat", "float8")):
            values = values.float()
    array = np.asarray(values)
    return array.astype(np.float32) if array.dtype.type.__name__.startswith(("bfloat", "float8")) else array


def as_text(value: Any) -> str:
    """A Python or NumPy value as a file would hold it."""
    if isinstance(value, str):
        return value.encode("utf-8", "backslashreplace").decode()
    if hasattr(value, "__array__") and not isinstance(value, np.generic) and value is not np.ma.masked:
        value = as_array(value)[()]  # A tensor, which may hold one number.
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        import json

        return json.dumps([as_text(member) for member in value], ensure_ascii=False)
    missing = value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant") or value != value
    return "" if missing else str(value)
