"""The kinds of metric that read the whole matrix."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from confmat.matrix import ConfusionMatrix
from confmat.metrics.arithmetic import Numbers, remembered
from confmat.metrics.evidence import Evidence
from confmat.metrics.metric import CORRECT, EVERY_CELL, Metric, sklearn_prints
from confmat.metrics.outcomes import Outcomes, Tally
from confmat.text import quoted


def why_no_variety(matrix: ConfusionMatrix) -> str:
    """The reason for a metric that is undefined when the truth or the predictions never vary."""
    if np.count_nonzero(matrix.actual_totals) == 1:
        return f"Every row is {quoted(matrix.labels[matrix.actual_totals.argmax()])}, so it divides by zero."
    if np.count_nonzero(matrix.column_totals) > 1:
        return "The counts are too far apart in size to compute it."
    answer = matrix.column_label(int(matrix.column_totals.argmax()))
    cause = "No row has a prediction" if answer is None else f"Every row was predicted {quoted(answer)}"
    return f"{cause}, so it divides by zero."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WholeMetric(Metric):
    numerator: frozenset[str] = CORRECT
    denominator: frozenset[str] = EVERY_CELL
    sklearn: str = ""
    """What scikit-learn prints when it is undefined."""

    def why_undefined(self, evidence: Evidence) -> str:
        return why_no_variety(evidence.matrix) + (sklearn_prints(self.sklearn) if self.sklearn else "")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TallyMetric(WholeMetric):
    """Needs only each class's outcomes, so it costs O(classes) and takes many matrices at once."""

    of_tally: Callable[[Tally], Numbers]
    numbers: Callable[[Tally], str]
    needs_whole: bool = False

    def compute(self, evidence: Evidence) -> float:
        return np.nan if self.needs_whole and not evidence.matrix.whole else float(self.of_tally(evidence.tally))

    def why_undefined(self, evidence: Evidence) -> str:
        return (self.needs_whole and why_not_whole(evidence.matrix)) or super().why_undefined(evidence)

    def of_outcomes(self, outcomes: Outcomes) -> Numbers:
        plain = Outcomes(outcomes.tp, outcomes.fn, outcomes.fp + outcomes.stray_negatives, outcomes.tn)
        return self.of_tally(Tally.of_two(plain))

    def fill_in(self, evidence: Evidence) -> str:
        return self.numbers(evidence.tally)


def why_not_whole(matrix: ConfusionMatrix) -> str | None:
    return None if matrix.whole else "It depends on the number of rows, which fractional weights do not tell."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CellMetric(WholeMetric):
    """Reads the cells one by one, so its value is kept on the matrix."""

    of_matrix: Callable[[ConfusionMatrix], float]
    numbers: Callable[[ConfusionMatrix], str]
    obstacle: Callable[[ConfusionMatrix], str | None] = lambda _: None
    """The reason why it cannot be computed, if there is one."""

    def compute(self, evidence: Evidence) -> float:
        return _kept_value(evidence.matrix, self)

    def why_undefined(self, evidence: Evidence) -> str:
        return self.obstacle(evidence.matrix) or super().why_undefined(evidence)

    def fill_in(self, evidence: Evidence) -> str:
        return self.formula if np.isnan(self.compute(evidence)) else self.numbers(evidence.matrix)


@remembered
def _kept_value(matrix: ConfusionMatrix, metric: CellMetric) -> float:
    return np.nan if metric.obstacle(matrix) else float(metric.of_matrix(matrix))
