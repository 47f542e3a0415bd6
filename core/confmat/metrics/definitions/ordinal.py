"""Weighted kappa: for classes on a scale, where a near miss is a smaller error."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from confmat.caching import cached_on_owner
from confmat.errors import Message, Option
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics.arithmetic import difference, ratio, ratio_or_zero
from confmat.metrics.definitions.matrix_metric import CellMetric
from confmat.metrics.definitions.metric import ERROR
from confmat.metrics.evidence import Evidence
from confmat.text import counted, format_value, listed

_LARGEST = 1e100  # Squares of larger labels could overflow.
_NEARLY = 1.3  # A class a little beyond a distance still counts as at it.


def _number(label: str) -> float:
    try:
        return value if abs(value := float(label)) < _LARGEST else math.nan
    except ValueError:
        return math.nan


@cached_on_owner
def _positions(matrix: ConfusionMatrix) -> Floats:
    """Numbers stand at their values, and text at its place in the given order. NaN for a class that is in neither."""
    absent = matrix.actual_totals + matrix.predicted_totals == 0
    positions = np.array([_number(label) for label in matrix.labels])
    if matrix.ordered and not matrix.is_merged and np.isnan(positions[~absent]).any():
        place = {label: float(index) for index, label in enumerate(matrix.ordered)}
        positions = np.array([place.get(label, math.nan) for label in matrix.labels])
    # Measured from a class that occurs, so that large labels which are close together keep their digits.
    origin = np.nan_to_num(positions[matrix.actual_totals.argmax()])
    return np.where(absent & np.isnan(positions), 0.0, positions - origin)


def _obstacle(matrix: ConfusionMatrix) -> str | None:
    unplaced = [matrix.labels[index] for index in np.flatnonzero(np.isnan(_positions(matrix)))]
    if unplaced:
        text = f"There is no place on a scale for {listed(unplaced, 3)}. "
        return Message(text, Option("labels"), " gives the order, lowest first.")
    if matrix.unanswered:
        return f"There is no distance from the truth for {counted(matrix.unanswered, 'case')} with no prediction."
    return None


def _distances_from(shares: Floats, at: Floats, power: int) -> Floats:
    """The mean distance from each class to a class drawn with these shares."""
    mean = shares @ at
    if power == 2:
        return np.asarray((at - mean) ** 2 + shares @ (at - mean) ** 2)
    order, distances = np.argsort(at), np.empty(len(at))
    distances[order] = at[order] * (2 * np.cumsum(shares[order]) - 1) + mean - 2 * np.cumsum((shares * at)[order])
    return distances


@cached_on_owner
def _distances(matrix: ConfusionMatrix, power: int) -> tuple[float, float]:
    """The mean distance from truth to prediction, and what it would be if they were unrelated."""
    at = _positions(matrix)
    observed = matrix.counts @ np.abs(at[matrix.rows] - at[matrix.columns]) ** power
    expected = matrix.actual_totals @ _distances_from(matrix.predicted_totals / matrix.n, at, power)
    return float(observed / matrix.n), float(expected / matrix.n)


def _kappa(power: int, matrix: ConfusionMatrix) -> float:
    observed, expected = _distances(matrix, power)
    return float(ratio(difference(expected, observed), expected))


def _numbers(power: int, matrix: ConfusionMatrix) -> str:
    return "1 − {} / {}".format(*map(format_value, _distances(matrix, power)))


class WeightedKappa(CellMetric, kw_only=True):
    power: int

    def with_added_rows(self, evidence: Evidence, rows: Indexes, columns: Indexes, added: float) -> Floats | None:
        matrix, n = evidence.matrix, evidence.matrix.n
        if _obstacle(matrix):
            return None
        at = _positions(matrix)
        observed, expected = _distances(matrix, self.power)
        to_answers = _distances_from(matrix.predicted_totals / n, at, self.power)[rows]
        to_truths = np.append(_distances_from(matrix.actual_totals / n, at, self.power), np.nan)[columns]
        own = np.abs(at[rows] - np.append(at, np.nan)[columns]) ** self.power
        by_chance = difference(n * n * expected + added**2 * own, -added * n * (to_answers + to_truths))
        return np.asarray(1 - ratio((n * observed + added * own) * (n + added), by_chance))

    def plausible_errors(self, evidence: Evidence, true: Indexes) -> list[Indexes] | None:
        """Misses from one end of the scale to the other would swamp all else. These go as far as the costly errors
        that were seen, or twice that where a random guess would, and at least to the next class.
        """
        matrix, at = evidence.matrix, _positions(evidence.matrix)
        distances = np.abs(at[matrix.rows] - at[matrix.columns])
        costs = matrix.counts * distances**self.power
        seen = float(ratio_or_zero(costs @ distances, costs.sum()))
        by_chance = _distances(matrix, self.power)[1] ** (1 / self.power)
        furthest = max(seen, min(2 * seen, by_chance)) * _NEARLY
        order = np.argsort(at)
        scale, place = at[order], np.argsort(order)[true]
        below = np.minimum(np.searchsorted(scale, at[true] - furthest), place - 1)
        above = np.maximum(np.searchsorted(scale, at[true] + furthest, "right") - 1, place + 1)
        return [order[np.clip(places, 0, len(order) - 1)] for places in (below, above)]


_weighted = partial(
    WeightedKappa,
    obstacle=_obstacle,
    numerator=ERROR,
    low=-1,
    sklearn="nan",
    ignores="It does not see whether the model guesses too high or too low.",
    gamed_by="Testing on cases from the two ends of the scale raises it for the same model.",
)
LINEAR_KAPPA = _weighted(
    id="linear_kappa",
    name="Linear kappa",
    synonyms=("linear weighted kappa",),
    formula="1 − mean distance / mean distance by chance",
    power=1,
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
    power=2,
    of_matrix=partial(_kappa, 2),
    numbers=partial(_numbers, 2),
    meaning="Kappa for classes on a scale, where an error costs the square of its distance.",
    use_when="Use it for grades or ratings, when a far miss is much worse than a near one.",
)
