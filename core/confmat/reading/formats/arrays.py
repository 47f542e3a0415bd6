"""NumPy's npy and npz, never with pickles."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.counted import Counted, several_matrices_error
from confmat.reading.crosstab import square
from confmat.reading.formats.archive import damaged_unless_read
from confmat.reading.frames import columns_of, table_of_columns
from confmat.reading.limits import check_whole_size
from confmat.reading.source import Source
from confmat.reading.table import Table
from confmat.text import listed


def read(source: Source) -> Table | Counted:
    check_whole_size(source.size)
    arrays = _load(source)
    shaped = {name: array for name, array in arrays.items() if array.ndim}
    if not shaped:
        raise InputError("It holds no array of labels.")
    per_row = source.one_side or any(
        vocabulary.names_prediction(name) or vocabulary.names_score(name) for name in shaped
    )
    if not per_row and (matrix := _matrix(shaped)):
        return matrix
    if list(shaped) == [""]:
        array = shaped[""]
        if array.dtype.names:
            shaped = {name: array[name] for name in array.dtype.names}
        elif array.ndim == 2 and not source.one_side:
            columns = {f"column{place}": column for place, column in enumerate(array.T, 1)}
            return replace(table_of_columns(source.workspace, columns), has_header=False)
    size = max(map(len, shaped.values()))
    uneven = [name for name, array in shaped.items() if len(array) != size and vocabulary.names_role(name)]
    if uneven and sum(vocabulary.names_role(name) for name in shaped) - len(uneven) < 2 and not source.one_side:
        sizes = " and ".join(f"{len(shaped[name]):,}" for name in shaped)
        raise InputError(f"The arrays {listed(shaped)} have {sizes} rows. Each row needs a value from each.")
    columns = {}
    for name, array in shaped.items():
        columns.update(columns_of(name, array) if len(array) == size else {})
    return table_of_columns(source.workspace, columns)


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


def _matrix(arrays: Mapping[str, Any]) -> Counted | None:
    squares = [array for array in arrays.values() if array.ndim > 1 and array.shape[-1] == array.shape[-2] > 1]
    if not squares or squares[0].dtype.kind not in "iuf":
        return None
    if len(squares) > 1 or squares[0].ndim > 2:
        raise several_matrices_error()
    names = [array for array in arrays.values() if array.shape == squares[0].shape[:1]]
    return square(squares[0].astype(str).tolist(), names[0].astype(str).tolist() if names else None)
