"""Wilson's interval carried over to any metric of a 2×2 table.

A table is three proportions: prevalence, recall and the false positive rate. The interval is the metric's range over
the tables whose three z-scores have squares that add up to 1.96².
"""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np

from confmat.caching import cached_on_owner
from confmat.matrix import Floats
from confmat.metrics.arithmetic import ratio_or_zero
from confmat.metrics.bounds import Interval, Z, wilson_bound
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.definitions.rates import DETECTION_PREVALENCE, FOR, FPR, PRECISION, PREVALENCE, RECALL
from confmat.metrics.evidence import Evidence
from confmat.metrics.outcomes import Outcomes
from confmat.metrics.uncertainty.effective import effective_trials, positive_outcomes_by_cell, typical_weights

_STEPS = 8
"""Of the grid from the middle of a cube's face to its edge."""


@cache
def _directions() -> Floats:
    """Points on a sphere. Flipping the positive class maps them onto themselves, so it changes no interval."""
    grid = np.mgrid[(slice(-_STEPS, _STEPS + 1),) * 3].reshape(3, -1)
    faces = grid[:, np.abs(grid).max(axis=0) == _STEPS]
    directions: Floats = faces / np.sqrt((faces**2).sum(axis=0))
    return directions


def _split(rows: Floats | float, first: float, second: float, trials: float, z: Floats) -> tuple[Floats, Floats]:
    """Share out `rows` in a proportion `z` standard errors from `first` to `second`, which are worth `trials` rows."""
    if not trials:
        return rows * (1 + z / Z) / 2, rows * (1 - z / Z) / 2
    scale = trials / (first + second)
    return rows * wilson_bound(first * scale, trials, z), rows * wilson_bound(second * scale, trials, -z)


def _tables(seen: Outcomes, trials: list[float], z: Floats) -> Outcomes:
    """The tables at these z-scores of prevalence, recall and the false positive rate."""
    positives, negatives = _split(seen.n, seen.positives, seen.negatives, trials[0], z[0])
    tp, fn = _split(positives, seen.tp, seen.fn, trials[1], z[1])
    return Outcomes(tp, fn, *_split(negatives, seen.fp, seen.tn, trials[2], z[2]))


@lru_cache(maxsize=4)
def _plain_tables(seen: Outcomes) -> Outcomes:
    return _tables(seen, [seen.n, seen.positives, seen.negatives], Z * _directions())


def _transposed(table: Outcomes) -> Outcomes:
    return Outcomes(table.tp, table.fp, table.fn, table.tn)


@cached_on_owner
def _tables_under_design(evidence: Evidence) -> Outcomes:
    """Each proportion has its own effective number of rows, and the three may move together."""
    design = evidence.design
    assert design is not None
    # Rows that were sampled by the model's answer are split by that answer first.
    by_answer = evidence.label_sets is None and typical_weights(design, evidence.matrix).follow_answers
    rates = (DETECTION_PREVALENCE, PRECISION, FOR) if by_answer else (PREVALENCE, RECALL, FPR)
    by_cell, influences = positive_outcomes_by_cell(evidence), []
    for rate in rates:
        is_hit, is_trial = rate.parts(by_cell)
        influences.append(is_hit - is_trial * ratio_or_zero(*rate.parts(evidence.outcomes)))
    values, vectors = np.linalg.eigh(design.correlations(np.array(influences)))
    z = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T @ (Z * _directions())
    trials = [effective_trials(rate, evidence) for rate in rates]
    if by_answer:
        return _transposed(_tables(_transposed(evidence.outcomes), trials, np.clip(z, -Z, Z)))
    return _tables(evidence.outcomes, trials, np.clip(z, -Z, Z))


def score_region(metric: Metric, evidence: Evidence) -> Interval:
    """For the positive class's 2×2 table, which must have no strays."""
    tables = _plain_tables(evidence.outcomes) if evidence.design is None else _tables_under_design(evidence)
    values = metric.of_outcomes(tables)
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
