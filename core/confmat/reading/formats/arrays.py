"""NumPy's npy and npz, never with pickles."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.crosstab.counted import CountedMatrix, several_matrices_error, square_of_counts
from confmat.reading.formats.archive import damaged_unless_read
from confmat.reading.formats.columns import per_row_names
from confmat.reading.table.frames import columns_of, table_of_columns
from confmat.reading.table.limits import check_columns, check_whole_size
from confmat.reading.table.source import Source
from confmat.reading.table.table import Table
from confmat.text import listed


def read(source: Source) -> Table | CountedMatrix:
    check_whole_size(source.size)
    arrays = {name: array for name, array in _load(source).items() if array.ndim and array.size}
    if not arrays:
        raise InputError("It is empty: it holds no array of labels.")
    if not source.one_side and not any(map(vocabulary.names_output, arrays)) and (matrix := _matrix(arrays)):
        return matrix
    if list(arrays) == [""] and arrays[""].dtype.names:
        arrays = {name: arrays[""][name] for name in arrays[""].dtype.names}
    elif list(arrays) == [""] and arrays[""].ndim == 2 and not source.one_side:
        # A row for each case, or the truths above the predictions.
        sides = arrays[""] if len(arrays[""]) == 2 else arrays[""].T
        check_columns(len(sides))
        arrays = {f"column{place}": side for place, side in enumerate(sides, 1)}
        return replace(table_of_columns(source.workspace, arrays), has_header=False)
    columns: dict[str, Any] = {}
    for name in per_row_names({name: len(array) for name, array in arrays.items()}, source.one_side):
        is_features = arrays[name].ndim > 1 and len(arrays) > 2 and not _could_have_a_role(name, source)
        columns |= {} if is_features else columns_of(name, arrays[name])
    if not columns:
        raise InputError(f"None of the arrays {listed(arrays)} holds one label a row.")
    return table_of_columns(source.workspace, columns)


def _could_have_a_role(name: str, source: Source) -> bool:
    return vocabulary.names_role(name) or vocabulary.names_answer(name) or name in source.options.named_columns


def _load(source: Source) -> dict[str, Any]:
    with damaged_unless_read("NumPy"), source.path.open("rb") as file:
        try:
            loaded = np.load(file, allow_pickle=False)
            return {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise InputError(
                "It holds a pickle, which can run code when opened. Save the labels with array.astype(str)."
            ) from None


def _matrix(arrays: Mapping[str, Any]) -> CountedMatrix | None:
    squares = [array for array in arrays.values() if array.ndim > 1 and array.shape[-1] == array.shape[-2] > 1]
    if not squares or squares[0].dtype.kind not in "iuf":
        return None
    check_columns(squares[0].shape[-1])
    if len(squares) > 1 or squares[0].ndim > 2:
        raise several_matrices_error()
    names = [array for array in arrays.values() if array.shape == squares[0].shape[:1]]
    return square_of_counts(squares[0], names[0].astype(str).tolist() if names else None)
