"""An interval from what leaving out each row, or meeting a few more, would do to a metric."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import Numbers, ratio
from confmat.metrics.bounds import SURPRISE, Interval, Z
from confmat.metrics.definitions.metric import Metric, computed
from confmat.metrics.design import Design
from confmat.metrics.evidence import Evidence
from confmat.metrics.uncertainty.effective import typical_weights

_MOST_ROWS_FOR_BIAS = 1e8  # Beyond this, rounding error is larger than the bias.


class Spread(NamedTuple):
    """What leaving out each row in turn says about a statistic."""

    variance: float
    bias: float
    design_effect: float = 1.0

    def around(self, value: float, surprises: Floats) -> Interval:
        """The interval, where `surprises` are the moves from meeting a few more rows."""
        margin = Z * math.sqrt(self.variance)
        down, up = (math.hypot(margin, float(moves.max(initial=0.0))) for moves in (-surprises, surprises))
        return value - down - max(self.bias, 0.0), value + up - min(self.bias, 0.0)


def changes(metric: Metric, evidence: Evidence, rows: Indexes, columns: Indexes, added: Numbers) -> Floats | None:
    """How the metric would move with `added` more weight in each cell; not at all where it would be undefined."""
    if np.ndim(added):
        return _changes_by_own_amounts(metric, evidence, rows, columns, added)
    values = metric.with_added_rows(evidence, rows, columns, added)
    if values is None:
        return None
    moves = values - computed(evidence, metric)
    moves[~np.isfinite(moves)] = 0.0
    return moves


def _changes_by_own_amounts(
    metric: Metric, evidence: Evidence, rows: Indexes, columns: Indexes, added: Floats
) -> Floats | None:
    """A metric adds one amount to all cells at once, so amounts within a factor of three share one, and are scaled."""
    moves, sizes = np.zeros(len(rows)), np.abs(added)
    bands = np.floor(np.log(sizes.max(initial=0.0) / sizes) / math.log(3))
    for band in np.unique(bands):
        cells = np.flatnonzero(bands == band)
        least = added[cells[sizes[cells].argmin()]]
        found = changes(metric, evidence, rows[cells], columns[cells], least)
        if found is None:
            return None
        moves[cells] = found * added[cells] / least
    return moves


def possible_truths(evidence: Evidence) -> Indexes:
    """The classes that a new row could belong to, whether or not any has yet."""
    matrix = evidence.counted
    if matrix.pair is None or evidence.label_sets is not None:
        return np.arange(len(matrix))
    return np.array([matrix.index(label) for label in matrix.pair])


def unseen_weights(evidence: Evidence, rows: Indexes, columns: Indexes) -> Numbers:
    """What one more row in each of these cells would weigh."""
    design = evidence.design
    return 1.0 if design is None else typical_weights(design, evidence.counted).of_cells(rows, columns)


def surprises(metric: Metric, evidence: Evidence, true: Indexes, design_effect: float = 1.0) -> tuple[Floats, Floats]:
    """For each of these classes, the move from a few more rows: answered rightly, and as wrongly as is plausible."""
    return _right_and_wrong(metric, evidence, true, lambda *cells: design_effect * unseen_weights(evidence, *cells))


def _right_and_wrong(
    metric: Metric, evidence: Evidence, true: Indexes, row_weights: Callable[[Indexes, Indexes], Numbers]
) -> tuple[Floats, Floats]:
    def moves(rows: Indexes, columns: Indexes) -> Floats:
        found = changes(metric, evidence, rows, columns, SURPRISE * row_weights(rows, columns))
        assert found is not None
        return found

    sign = -1 if metric.higher_is_better is False else 1
    tried = [true, *(metric.plausible_errors(evidence, true) or _harmful_answers(evidence, true, moves, sign))]
    right, *wrong = moves(np.tile(true, len(tried)), np.concatenate(tried)).reshape(len(tried), -1)
    return right, sign * np.min(sign * np.array(wrong), axis=0)


def _harmful_answers(
    evidence: Evidence, true: Indexes, moves: Callable[[Indexes, Indexes], Floats], sign: int
) -> list[Indexes]:
    """Trying every pair of classes would be quadratic, so all get the answers that harm the commonest class most."""
    matrix = evidence.counted
    answers = np.arange(len(matrix))
    if len(answers) == 1 or matrix.unanswered or evidence.label_sets is not None:
        answers = np.append(answers, len(matrix))
    commonest = matrix.actual_totals.argmax()
    worst = answers[np.argsort(sign * moves(np.full_like(answers, commonest), answers), kind="stable")[:2]]
    return [np.full_like(true, answer) for answer in (*worst, commonest)]


def class_reach(metric: Metric, evidence: Evidence) -> Floats:
    """By class: how much it matters to the metric whether a row is answered rightly. Only clusters need to know."""
    design, classes = evidence.design, np.arange(len(evidence.counted))
    if design is None or design.clusters is None:
        return np.ones(len(classes))
    right, wrong = _right_and_wrong(metric, evidence, classes, lambda *_: design.cell_row_weights.min())
    return np.abs(right - wrong)


def left_out(
    metric: Metric, evidence: Evidence, rows: Indexes, columns: Indexes, design: Design | None
) -> Floats | None:
    """How the metric would move without one row of each of these cells, which are those of the design."""
    if design is None:
        return changes(metric, evidence, rows, columns, -1.0)
    # A cell of a saved report can be worth less than one row, and cannot lose more than it has.
    removed = np.minimum(design.cell_row_weights, design.cell_weights)
    moves = changes(metric, evidence, rows, columns, -removed)
    return None if moves is None else moves * design.cell_row_weights / removed


def plain_spread(moves: Floats, rows: Floats) -> Spread:
    """`moves` is the move from dropping one row of each kind, and `rows` is how many there are of that kind."""
    n = float(rows.sum())
    weighted = rows * moves
    drift = float(weighted.sum())
    variance = max(float((weighted * moves).sum()) - drift**2 / n, 0.0) * (n - 1) / n
    return Spread(max(variance, 0.0), drift * (n - 1) / n if n < _MOST_ROWS_FOR_BIAS else 0.0)


def spread_under_design(design: Design, moves: Floats, typical: Floats, reach: Floats) -> Spread:
    """The same where each cell loses a row of its own weight. `typical` is what its rows would be expected to weigh."""
    own = design.cell_row_weights
    independent = plain_spread(moves, design.cell_weights / own)
    influence = design.centred(moves / own)
    # Errors that happen to have fallen on light rows must not narrow the interval.
    lightness = ratio((design.cell_weights * typical) @ influence**2, design.cell_squares @ influence**2)
    effect = design.design_effect(influence, reach)
    return Spread(independent.variance * float(np.fmax(lightness, 1.0)) * effect, independent.bias * effect, effect)


def jackknife(metric: Metric, evidence: Evidence, value: float) -> Interval | None:
    """None for a metric that cannot say quickly what one row does to it."""
    matrix, design = evidence.counted, evidence.design
    without_one = left_out(metric, evidence, matrix.rows, matrix.columns, design)
    if without_one is None:
        return None
    if design is None:
        spread = plain_spread(without_one, matrix.counts)
    else:
        typical = unseen_weights(evidence, matrix.rows, matrix.columns)
        spread = spread_under_design(design, without_one, typical, class_reach(metric, evidence)[matrix.rows])
    moves = surprises(metric, evidence, possible_truths(evidence), spread.design_effect)
    return spread.around(value, np.concatenate(moves))
