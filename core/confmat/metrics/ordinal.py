"""Weighted kappa: for classes on a scale, where a near miss is a smaller error."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from confmat.matrix import ConfusionMatrix, Floats
from confmat.metrics.arithmetic import difference, ratio, remembered
from confmat.metrics.matrix_metric import CellMetric
from confmat.metrics.metric import ERROR
from confmat.text import counted, format_value, listed

_LARGEST = 1e100  # Squares of larger labels could overflow.


def _number(label: str) -> float:
    try:
        return value if abs(value := float(label)) < _LARGEST else math.nan
    except ValueError:
        return math.nan


@remembered
def _positions(matrix: ConfusionMatrix) -> Floats:
    """Numbers stand at their values, and text at its place in the given order. NaN for a class that is in neither."""
    absent = matrix.actual_totals + matrix.predicted_totals == 0
    positions = np.array([_number(label) for label in matrix.labels])
    if matrix.ordered and np.isnan(positions[~absent]).any():
        place = {label: float(index) for index, label in enumerate(matrix.ordered)}
        positions = np.array([place.get(label, math.nan) for label in matrix.labels])
    # Measured from a class that occurs, so that large labels which are close together keep their digits.
    origin = np.nan_to_num(positions[matrix.actual_totals.argmax()])
    return np.where(absent, 0.0, positions - origin)


def _obstacle(matrix: ConfusionMatrix) -> str | None:
    unplaced = [matrix.labels[index] for index in np.flatnonzero(np.isnan(_positions(matrix)))]
    if unplaced:
        return f"There is no place on a scale for {listed(unplaced, 3)}. --labels gives the order, lowest first."
    if matrix.unanswered:
        return f"There is no distance from the truth for {counted(matrix.unanswered, 'row')} with no prediction."
    return None


def _distances(power: int, matrix: ConfusionMatrix) -> tuple[float, float]:
    """The mean distance from truth to prediction, and what it would be if they were unrelated."""
    at = _positions(matrix)
    observed = float(matrix.counts @ np.abs(at[matrix.rows] - at[matrix.columns]) ** power / matrix.n)
    actual, predicted = matrix.actual_totals / matrix.n, matrix.predicted_totals / matrix.n
    if power == 2:
        mean, guess = actual @ at, predicted @ at
        return observed, float(actual @ (at - mean) ** 2 + predicted @ (at - guess) ** 2 + (mean - guess) ** 2)
    order = np.argsort(at)
    under = [np.cumsum(shares[order])[:-1] for shares in (actual, predicted)]
    over = [np.cumsum(shares[order][::-1])[::-1][1:] for shares in (actual, predicted)]
    return observed, float(np.diff(at[order]) @ (under[0] * over[1] + under[1] * over[0]))


def _kappa(power: int, matrix: ConfusionMatrix) -> float:
    observed, expected = _distances(power, matrix)
    return float(ratio(difference(expected, observed), expected))


def _numbers(power: int, matrix: ConfusionMatrix) -> str:
    return "1 − {} / {}".format(*map(format_value, _distances(power, matrix)))


_weighted = partial(
    CellMetric,
    obstacle=_obstacle,
    numerator=ERROR,
    low=-1,
    sklearn="nan",
    ignores="It does not see whether the model guesses too high or too low.",
    gamed_by="Testing on rows from the two ends of the scale raises it for the same model.",
)
LINEAR_KAPPA = _weighted(
    id="linear_kappa",
    name="Linear kappa",
    synonyms=("linear weighted kappa",),
    formula="1 − mean distance / mean distance by chance",
    of_matrix=partial(_kappa, 1),
    numbers=partial(_numbers, 1),
    meaning="Kappa for classes on a scale, where an error costs its distance.",
    use_when="Use it for grades or ratings, when two steps off is twice as bad as one.",
)
QUADRATIC_KAPPA = _weighted(
    id="quadratic_kappa",
    name="Quadratic kappa",
    short_name="Quad. kappa",
    synonyms=("QWK", "quadratic weighted kappa"),
    formula="1 − mean distance² / mean distance² by chance",
    of_matrix=partial(_kappa, 2),
    numbers=partial(_numbers, 2),
    meaning="Kappa for classes on a scale, where an error costs the square of its distance.",
    use_when="Use it for grades or ratings, when a far miss is much worse than a near one.",
)
