"""The tests and exact bounds that R's caret prints. SciPy is imported only when one is asked for."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from confmat.matrix import ConfusionMatrix
from confmat.metrics.definitions.matrix_metric import CellMetric, why_not_whole
from confmat.metrics.definitions.metric import ERROR
from confmat.metrics.design import Proportions
from confmat.metrics.evidence import Evidence
from confmat.metrics.outcomes import tally_of
from confmat.structs import replace
from confmat.text import format_count, format_value

_MOST_TRIALS_SUMMED = 10**9
"""Up to here, adding up the binomial terms is far quicker than importing SciPy."""


def _at_least(successes: float, trials: float, chance: float) -> float:
    from scipy.special import betainc

    return float(betainc(successes, trials - successes + 1, chance)) if successes else 1.0


@lru_cache(4096)
def mcnemar_exact(fixed: float, broken: float) -> float:
    """The two-sided p-value for two models being equally accurate, from the rows where just one is right."""
    fewer, trials = round(min(fixed, broken)), round(fixed) + round(broken)
    if trials > _MOST_TRIALS_SUMMED:
        return min(2 * _at_least(trials - fewer, trials, 0.5), 1.0)
    # The chance of each count relative to the middle one. Beyond 40 standard deviations it is too small for a float.
    middle = trials // 2
    counts = np.arange(middle, max(middle - 20 * math.isqrt(trials) - 20, 0), -1)
    chances = np.append(1.0, np.cumprod(counts / (trials - counts + 1)))
    total = 2 * chances.sum() - (trials % 2 == 0)  # An even number of trials has one middle count, and not two.
    return min(float(f"{2 * chances[middle - fewer :].sum() / total:.14g}"), 1.0)


def _exact_bound(upper: bool, matrix: ConfusionMatrix) -> float:
    from scipy.special import betaincinv

    tally = tally_of(matrix)
    if upper:
        return float(betaincinv(tally.correct + 1, tally.errors, 0.975)) if tally.errors else 1.0
    return float(betaincinv(tally.correct, tally.errors + 1, 0.025)) if tally.correct else 0.0


def _correct_of_all(matrix: ConfusionMatrix) -> str:
    return f"{format_count(tally_of(matrix).correct)} or more of {format_count(matrix.n)}"


def _no_information(matrix: ConfusionMatrix) -> float:
    return float(matrix.actual_totals.max() / matrix.n)


def _asymmetry(matrix: ConfusionMatrix) -> tuple[float, int]:
    """Bowker's statistic and the number of confused pairs; for two classes McNemar's, with continuity correction."""
    wrong = (matrix.rows != matrix.columns) & (matrix.columns < len(matrix))
    rows, columns, counts = matrix.rows[wrong], matrix.columns[wrong], matrix.counts[wrong]
    pairs, which = np.unique(np.minimum(rows, columns) * len(matrix) + np.maximum(rows, columns), return_inverse=True)
    gaps = np.abs(np.bincount(which, counts * np.sign(rows - columns)))
    if np.count_nonzero(tally_of(matrix).classes.occurring) == 2:
        gaps = np.maximum(gaps - 1, 0)
    return float((gaps**2 / np.bincount(which, counts)).sum()), len(pairs)


def _symmetry_p(matrix: ConfusionMatrix) -> float:
    from scipy.special import chdtrc

    statistic, pairs = _asymmetry(matrix)
    return float(chdtrc(pairs, statistic)) if pairs else math.nan


def _why_no_symmetry_test(matrix: ConfusionMatrix) -> str | None:
    confused = tally_of(matrix).classes.fp.any()
    return None if confused else "No class was taken for another, so there is no test."


def _accuracy_row_weight(evidence: Evidence) -> float:
    return evidence.matrix.n / evidence.effective_n


def _symmetry_row_weight(evidence: Evidence) -> float:
    matrix, design = evidence.matrix, evidence.design
    assert design is not None
    confused = (matrix.rows != matrix.columns) & (matrix.columns < len(matrix))
    if not confused.any():
        return 1.0
    cells = np.flatnonzero(confused)
    proportion = Proportions(cells, np.zeros_like(cells), (matrix.rows < matrix.columns)[cells], 1)
    rows = design.effective_trials_of(proportion, design.row_weight, design.row_weight, null_share=0.5)
    return float(matrix.counts[cells].sum() / rows[0])


class CountTest(CellMetric, kw_only=True):
    """Depends on the number of rows. Under a design it reads the matrix scaled to the rows that it is worth."""

    row_weight: Callable[[Evidence], float] = _accuracy_row_weight
    """How much weight is worth one independent row."""

    def compute(self, evidence: Evidence) -> float:
        return super().compute(self._scaled(evidence)) if evidence.has_row_counts else math.nan

    def why_undefined(self, evidence: Evidence) -> str:
        return (not evidence.has_row_counts and why_not_whole(evidence.matrix)) or super().why_undefined(evidence)

    def fill_in(self, evidence: Evidence) -> str:
        return super().fill_in(self._scaled(evidence)) if evidence.has_row_counts else self.formula

    def compute_baseline(self, evidence: Evidence) -> float:
        return self.compute(evidence.baseline) if evidence.design is None else math.nan

    def _scaled(self, evidence: Evidence) -> Evidence:
        if evidence.design is None:
            return evidence
        return Evidence(replace(evidence.matrix, counts=evidence.matrix.counts / self.row_weight(evidence)))


_bound = partial(
    CountTest,
    ignores="It does not see any difference between the test cases and those met in use.",
    use_when="Use it when the interval must never cover less than 95%; it is wider than Wilson's.",
    gamed_by="Repeating cases narrows the interval without adding knowledge.",
)
SIGNIFICANCE = (
    _bound(
        id="accuracy_exact_low",
        name="Accuracy, exact lower bound",
        short_name="Acc. low",
        synonyms=("AccuracyLower",),
        formula="the accuracy at which this many correct or more has a chance of 2.5%",
        of_matrix=partial(_exact_bound, False),
        numbers=lambda m: f"the accuracy at which {_correct_of_all(m)} has a chance of 2.5%",
        meaning="The lower end of the exact (Clopper-Pearson) 95% interval for accuracy.",
    ),
    _bound(
        id="accuracy_exact_high",
        name="Accuracy, exact upper bound",
        short_name="Acc. high",
        synonyms=("AccuracyUpper",),
        formula="the accuracy at which this many correct or fewer has a chance of 2.5%",
        of_matrix=partial(_exact_bound, True),
        numbers=lambda m: f"the accuracy at which {_correct_of_all(m).replace('more', 'fewer')} has a chance of 2.5%",
        meaning="The upper end of the exact (Clopper-Pearson) 95% interval for accuracy.",
    ),
    CountTest(
        id="accuracy_p_value",
        name="P-value of accuracy over the no-information rate",
        short_name="p (acc>NIR)",
        formula="P(this many correct or more, at the no-information rate)",
        of_matrix=lambda m: _at_least(tally_of(m).correct, m.n, _no_information(m)),
        numbers=lambda m: f"P({_correct_of_all(m)} correct, at {format_value(_no_information(m))} each)",
        higher_is_better=False,
        meaning="The chance of an accuracy this high from a model no better than always answering the commonest class.",
        ignores="It does not see how large the gain is.",
        use_when="Use it to check that a small sample shows any skill at all.",
        gamed_by="With enough cases, a useless gain gets a tiny p-value.",
    ),
    CountTest(
        id="mcnemar_p_value",
        name="McNemar's p-value",
        short_name="McNemar p",
        synonyms=("McNemar", "Bowker"),
        formula="P(χ² ≥ Σ (a taken for b − b taken for a)² / (both added))",
        of_matrix=_symmetry_p,
        numbers=lambda m: "P(χ² ≥ {:,.3f}) with df = {:,}".format(*_asymmetry(m)),
        obstacle=_why_no_symmetry_test,
        row_weight=_symmetry_row_weight,
        numerator=ERROR,
        denominator=ERROR,
        higher_is_better=None,
        meaning="The chance of errors this lopsided if each confusion were as likely as its reverse.",
        ignores="It does not see the correct cases, or those with no prediction.",
        use_when="Use it to see whether the model leans towards a class.",
        gamed_by="A bad model passes as long as its errors balance.",
    ),
)
