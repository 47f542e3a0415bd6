"""An interval from what leaving out each row, or meeting a few more, would do to a metric."""

from __future__ import annotations

import math

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.bounds import Interval, Z
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.evidence import Evidence

SURPRISE = Z**2
"""How many rows of a kind a sample can miss by bad luck: Wilson's upper bound for a count of zero."""
_MOST_ROWS_FOR_BIAS = 1e8  # Beyond this, rounding error is larger than the bias.


def changes(metric: Metric, evidence: Evidence, rows: Indexes, columns: Indexes, added: float) -> Floats | None:
    """How the metric would move with `added` more rows in each cell; not at all where it would be undefined."""
    values = metric.with_added_rows(evidence, rows, columns, added)
    if values is None:
        return None
    moves = values - metric.compute(evidence)
    moves[~np.isfinite(moves)] = 0.0
    return moves


def possible_truths(evidence: Evidence) -> Indexes:
    """The classes that a new row could belong to, whether or not any has yet."""
    matrix = evidence.counted
    if matrix.pair is None or evidence.label_sets is not None:
        return np.arange(len(matrix))
    return np.array([matrix.index(label) for label in matrix.pair])


def surprises(metric: Metric, evidence: Evidence, true: Indexes) -> tuple[Floats, Floats]:
    """For each of these classes, the move from a few more rows: answered rightly, and as wrongly as can be."""
    matrix = evidence.counted
    answers = np.arange(len(matrix))
    if len(answers) == 1 or matrix.unanswered or evidence.label_sets is not None:
        answers = np.append(answers, len(matrix))

    def moves(rows: Indexes, columns: Indexes) -> Floats:
        found = changes(metric, evidence, rows, columns, SURPRISE)
        assert found is not None
        return found

    # Trying every pair of classes would be quadratic, so find the most harmful answers for the commonest class.
    sign = -1 if metric.higher_is_better is False else 1
    commonest = matrix.actual_totals.argmax()
    worst = answers[np.argsort(sign * moves(np.full_like(answers, commonest), answers), kind="stable")[:2]]
    tried = [true, *(np.full_like(true, answer) for answer in (*worst, commonest))]
    right, *wrong = moves(np.tile(true, len(tried)), np.concatenate(tried)).reshape(len(tried), -1)
    return right, sign * np.min(sign * np.array(wrong), axis=0)


def bounds(value: float, left_out: Floats, counts: Floats, surprise: Floats) -> Interval:
    """`left_out` is the move from dropping one row of each kind, and `surprise` the moves from meeting a few more."""
    n = float(counts.sum())
    weighted = counts * left_out
    drift = float(weighted.sum())
    variance = max(float((weighted * left_out).sum()) - drift**2 / n, 0.0) * (n - 1) / n
    bias = drift * (n - 1) / n if n < _MOST_ROWS_FOR_BIAS else 0.0
    down, up = (math.hypot(Z * math.sqrt(variance), max(float(moves.max()), 0.0)) for moves in (-surprise, surprise))
    return value - down - max(bias, 0.0), value + up - min(bias, 0.0)


def jackknife(metric: Metric, evidence: Evidence, value: float) -> Interval | None:
    matrix = evidence.counted
    left_out = changes(metric, evidence, matrix.rows, matrix.columns, -1.0)
    if left_out is None:
        return None
    return bounds(
        value, left_out, matrix.counts, np.concatenate(surprises(metric, evidence, possible_truths(evidence)))
    )
