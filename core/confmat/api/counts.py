"""Matrices that the caller has already counted."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from confmat.errors import InputError
from confmat.reading.crosstab.axes import Axis, matched, rows_are_truth
from confmat.reading.crosstab.captions import Candidate, counted_and_captioned
from confmat.reading.crosstab.counted import CountedMatrix, bundled, from_outcomes, parse_counts
from confmat.reading.crosstab.margins import from_crosstab
from confmat.reading.crosstab.squares import squares_of_array
from confmat.reading.table.coding import as_array, as_text, library_of
from confmat.reading.vocabulary import outcome_name
from confmat.structs import replace


def counted_from(counts: Any) -> CountedMatrix:
    """The matrices that counts= holds. Their rows are the truth, unless the names of the axes say otherwise."""
    return bundled([matrix.with_axes(True) for matrix in counted_and_captioned(_candidates(counts, ""))])


def _candidates(counts: Any, name: str) -> list[Candidate]:
    if isinstance(counts, str):
        return [Candidate(partial(parse_counts, counts), [name])]
    if isinstance(counts, Mapping):
        if counts and all(map(_is_matrix, counts.values())):
            return [each for key, matrix in counts.items() for each in _candidates(matrix, as_text(key))]
        return [Candidate(partial(_of_mapping, counts), [name])]
    if library_of(counts) == "pandas" and counts.ndim == 2:
        return [Candidate(partial(_of_frame, counts), [name])]
    array = _numbers(counts)
    if array.shape[-1] != array.shape[-2]:
        raise InputError(
            f"counts= has the shape {array.shape}. Without names for its rows and columns it must be square."
        )
    return squares_of_array(array, name)


def _is_matrix(value: Any) -> bool:
    """As against one count, or one class's row of counts."""
    if isinstance(value, Mapping):
        return bool(value) and all(outcome_name(str(key)) or isinstance(row, Mapping) for key, row in value.items())
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 1


def _of_mapping(counts: Mapping[Any, Any]) -> CountedMatrix:
    if not any(isinstance(row, Mapping) for row in counts.values()):
        return from_outcomes([(str(name), as_text(count)) for name, count in counts.items()])
    if not all(isinstance(row, Mapping) for row in counts.values()):
        raise InputError("counts= must map each true class to a dict of predicted classes and their counts.")
    answers = list(dict.fromkeys(label for row in counts.values() for label in row))
    return _of_crosstab(list(counts), answers, [[row.get(label, 0) for label in answers] for row in counts.values()])


def _of_frame(frame: Any) -> CountedMatrix:
    down_name, across_name = (str(axis.name or "") for axis in (frame.index, frame.columns))
    return _of_crosstab(list(frame.index), list(frame.columns), frame.fillna(0), down_name, across_name)


def _of_crosstab(
    rows: Sequence[Any], columns: Sequence[Any], values: Any, down_name: str = "", across_name: str = ""
) -> CountedMatrix:
    written = tuple(map(as_text, rows)), tuple(map(as_text, columns))
    down, across = matched(*written) or map(Axis, written)
    matrix = from_crosstab(down.labels, across.labels, _numbers(values))
    matrix = matrix.with_axes(rows_are_truth(f"{down.affix} {down_name}", f"{across.affix} {across_name}"))
    # An answer that is no true class stays an invented one.
    return replace(matrix, labels=tuple(filter(None, matrix.tally.actual)))


def _numbers(counts: Any) -> Any:
    try:
        array = np.asarray(as_array(counts), dtype=np.float64)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim not in (2, 3) or not array.size or not np.isfinite(array).all():
        raise InputError("counts= must be a table of numbers, or a dict of tp, fn, fp and tn.")
    return array
