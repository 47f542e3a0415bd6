"""Arrays and frames that are already in memory, as tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.table.limits import check_columns
from confmat.reading.table.sql import unique_names
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import Workspace
from confmat.text import quoted


def columns_of(name: str, array: Any) -> dict[str, Any]:
    """One column for a list of labels or one-hot rows; one for each class for an n×k array of scores."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 1:
        return {name: array}
    if array.ndim > 2 or array.dtype.kind not in "biuf":
        raise InputError(
            f"{quoted(name or 'The array')} has the shape {array.shape}, not one label or score list a row."
        )
    check_columns(array.shape[1])
    if not ((array == 0) | (array == 1)).all():
        stem = (
            name if vocabulary.names_score(name) or vocabulary.names_prediction(name) else f"{name}_score".lstrip("_")
        )
        return {f"{stem}_{place}": column for place, column in enumerate(array.T)}
    if (array.sum(axis=1) == 1).all():
        return {name: array.argmax(axis=1)}
    distinct, which = np.unique(array.astype(np.int8), axis=0, return_inverse=True)
    return {name: np.array([str(row.tolist()) for row in distinct])[which.ravel()]}


def table_of_columns(workspace: Workspace, columns: Mapping[str, Any]) -> Table:
    import pyarrow

    arrays = [_arrow(values) for values in columns.values()]
    return Table.of(workspace, workspace.register(pyarrow.table(arrays, names=unique_names(columns))))


def _arrow(values: Any) -> Any:
    import pyarrow

    if isinstance(values, pyarrow.Array | pyarrow.ChunkedArray):
        return values
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if isinstance(values, np.ndarray):
        if values.dtype.kind == "S":
            values = np.char.decode(values, "utf-8", "backslashreplace")
        wider = np.float32 if values.dtype == np.float16 else values.dtype.newbyteorder("=")
        values = np.ascontiguousarray(values, dtype=wider)
    try:
        array = pyarrow.array(values, from_pandas=True)
        if not isinstance(array.type, pyarrow.BaseExtensionType) and not (
            pyarrow.types.is_dictionary(array.type) and isinstance(array.type.value_type, pyarrow.BaseExtensionType)
        ):
            return array
    except (pyarrow.ArrowException, OverflowError, ValueError, TypeError):
        pass
    # Mixed types, such as numbers with an "unsure" among them, are labels all the same.
    return pyarrow.array([as_text(value) for value in values], pyarrow.string())


def as_text(value: Any) -> str:
    """A Python or NumPy value as a file would hold it."""
    if isinstance(value, str):
        return value.encode("utf-8", "backslashreplace").decode()
    if hasattr(value, "__array__") and not isinstance(value, np.generic) and value is not np.ma.masked:
        value = np.asarray(value)[()]  # A tensor, which may hold one number.
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        import json

        return json.dumps([as_text(member) for member in value], ensure_ascii=False)
    missing = value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant") or value != value
    return "" if missing else str(value)
