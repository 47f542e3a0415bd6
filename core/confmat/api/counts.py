"""A matrix that the caller has already counted."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from confmat.api.coding import library_of
from confmat.errors import InputError
from confmat.reading.crosstab.counted import CountedMatrix, from_outcomes, parse_counts, tally_of_grid
from confmat.reading.table.frames import as_text
from confmat.reading.vocabulary import names_prediction, says_truth

_MARGINS = ("All", "Total", "total")


def counted_from(counts: Any) -> CountedMatrix:
    """From tp, fn, fp and tn; or from an array, a crosstab or nested dicts, whose rows are the truth unless named."""
    if isinstance(counts, str):
        return parse_counts(counts)
    if isinstance(counts, Mapping):
        if not any(isinstance(row, Mapping) for row in counts.values()):
            return from_outcomes([(str(name), as_text(count)) for name, count in counts.items()])
        if not all(isinstance(row, Mapping) for row in counts.values()):
            raise InputError("counts= must map each true class to a dict of predicted classes and their counts.")
        answers = list(dict.fromkeys(label for row in counts.values() for label in row))
        return _named(list(counts), answers, [[row.get(label, 0) for label in answers] for row in counts.values()])
    if library_of(counts) == "pandas" and counts.ndim == 2:
        actual, predicted, grid = list(counts.index), list(counts.columns), _grid(counts.fillna(0))
        if actual and actual[-1] in _MARGINS and np.allclose(grid[:-1].sum(axis=0), grid[-1]):
            actual, grid = actual[:-1], grid[:-1]
        if predicted and predicted[-1] in _MARGINS and np.allclose(grid[:, :-1].sum(axis=1), grid[:, -1]):
            predicted, grid = predicted[:-1], grid[:, :-1]
        down, across = (str(axis.name or "") for axis in (counts.index, counts.columns))
        if (names_prediction(down) or says_truth(across)) and not (says_truth(down) or names_prediction(across)):
            return _named(predicted, actual, grid.T)
        return _named(actual, predicted, grid)
    grid = _grid(counts)
    if grid.shape[0] != grid.shape[1]:
        raise InputError(
            f"counts= has the shape {grid.shape}. Without names for its rows and columns it must be square."
        )
    places = tuple(str(place) for place in range(len(grid)))
    return CountedMatrix(tally_of_grid(places, places, grid), places, named=False)


def _named(actual: Sequence[Any], predicted: Sequence[Any], grid: Any) -> CountedMatrix:
    truths, answers = [as_text(label) for label in actual], [as_text(label) for label in predicted]
    return CountedMatrix(tally_of_grid(truths, answers, _grid(grid)), tuple(filter(None, truths)))


def _grid(counts: Any) -> Any:
    try:
        grid = np.asarray(counts, dtype=np.float64)
    except (TypeError, ValueError):
        grid = np.empty(0)
    if grid.ndim != 2 or not grid.size or not np.isfinite(grid).all():
        raise InputError("counts= must be a table of numbers, or a dict of tp, fn, fp and tn.")
    return grid
