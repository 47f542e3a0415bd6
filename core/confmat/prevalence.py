"""What a matrix would be if one class were more or less common."""

import numpy as np

from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix

_RARE_SHARES = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05)
_ROUND_SHARES = (*_RARE_SHARES, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def prevalence_of(matrix: ConfusionMatrix, positive: str) -> float:
    """The share of the rows whose true class is `positive`."""
    return float(matrix.actual_totals[matrix.index(positive)] / matrix.n) if matrix.n else 0.0


def with_prevalence(matrix: ConfusionMatrix, positive: str, share: float) -> ConfusionMatrix:
    """As many rows, with this share of them positive. Each class keeps its rates, so recall and specificity stay."""
    now = prevalence_of(matrix, positive)
    if not 0 < now < 1:
        raise InputError("To change the prevalence, the matrix needs both positive and negative cases.")
    scale = np.where(matrix.rows == matrix.index(positive), share / now, (1 - share) / (1 - now))
    return matrix.with_counts(matrix.rows, matrix.columns, matrix.counts * scale)


def next_prevalence(share: float, direction: int) -> float:
    """The next round share, in steps that shrink as positives get rare."""
    further = [step for step in _ROUND_SHARES[::direction] if (step - share) * direction > 1e-9]
    return further[0] if further else share
