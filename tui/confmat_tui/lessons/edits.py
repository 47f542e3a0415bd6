"""The changes that a learner can make to a step's results."""

from __future__ import annotations

import numpy as np

from confmat.analysis.results import Results
from confmat.explain.questions import Place, place_of
from confmat.matrix import ConfusionMatrix, Floats
from confmat.metrics import Outcomes
from confmat.metrics.curves.curve import Curve

MAP_TENTHS = (1, 3, 5, 7, 9)
"""The precisions, and the recalls, of the F1 map's squares."""
_HITS_PER_TENTH = 315  # Each of the tenths divides it, so that every count is whole.


def with_cases_moved(matrix: ConfusionMatrix, place: Place, count: float) -> ConfusionMatrix:
    """The matrix with a new count in one cell, and the difference made up along its row, whose total stays.

    An error trades cases with the row's right answers first. A right answer trades with the largest error first.
    """
    row, column = place
    counts = matrix.row(row)
    answers = [matrix.index(label) for label in matrix.pair or matrix.labels]
    others = sorted({*counts, *answers} - {column}, key=lambda other: (other != row, -counts.get(other, 0), other))
    needed = count - counts.get(column, 0)
    for other in others:
        taken = min(needed, counts.get(other, 0))
        if taken:
            matrix = matrix.with_count(row, other, counts.get(other, 0) - taken)
        needed -= taken
    return matrix.with_count(row, column, count)


def map_outcomes(precision_tenths: int, recall_tenths: int) -> Outcomes:
    """Whole counts that have exactly this precision and this recall."""
    hits = _HITS_PER_TENTH * recall_tenths
    misses = _HITS_PER_TENTH * (10 - recall_tenths)
    return Outcomes(hits, misses, hits * (10 - precision_tenths) // precision_tenths, 0)


def at_map_square(results: Results, precision_tenths: int, recall_tenths: int) -> Results:
    """The results with the hits, misses and false alarms of a square of the F1 map."""
    outcomes, matrix = map_outcomes(precision_tenths, recall_tenths), results.matrix
    for outcome in ("TP", "FN", "FP"):
        matrix = matrix.with_count(*place_of(results.counts_evidence, outcome), getattr(outcomes, outcome.lower()))
    return results.edited(matrix, "set from the F1 map")


def curve_of(results: Results) -> Curve:
    """The scores that the threshold is compared with."""
    scores = results.selection.scores
    assert scores is not None
    return scores.curve(results.threshold_owner)


def distinct_thresholds(curve: Curve) -> Floats:
    """One threshold for each matrix that the scores can give, rising. The last is above every score."""
    scores = np.unique(np.concatenate([curve.positive.values, curve.negative.values]))
    above_all = 1.0 if curve.probabilities and curve.high < 1 else curve.step(curve.high, 1)
    return np.append(scores[np.isfinite(scores)], above_all)
