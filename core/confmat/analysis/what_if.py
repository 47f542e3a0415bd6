"""Other models, and other populations, to hold a matrix against."""

import numpy as np

from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix

MOST_CLASSES_TO_GUESS = 1_000


def always(matrix: ConfusionMatrix, label: str) -> ConfusionMatrix:
    """The same truth, always answered with one label."""
    rows = np.arange(len(matrix))
    return matrix.with_counts(rows, np.full_like(rows, matrix.index(label)), matrix.actual_totals)


def guessing(matrix: ConfusionMatrix) -> ConfusionMatrix:
    """The counts to expect from picking each class equally often, without looking."""
    classes = np.array([matrix.index(label) for label in matrix.pair or matrix.labels])
    if len(classes) > MOST_CLASSES_TO_GUESS:
        raise InputError(f"Random guesses fill every cell, so the limit is {MOST_CLASSES_TO_GUESS:,} classes.")
    rows = np.repeat(classes, len(classes))
    return matrix.with_counts(rows, np.tile(classes, len(classes)), matrix.actual_totals[rows] / len(classes))


def prevalence_of(matrix: ConfusionMatrix, positive: str) -> float:
    return float(matrix.actual_totals[matrix.index(positive)] / matrix.n) if matrix.n else 0.0


def with_prevalence(matrix: ConfusionMatrix, positive: str, share: float) -> ConfusionMatrix:
    """As many rows, with this share of them positive. Each class keeps its rates, so recall and specificity stay."""
    now = prevalence_of(matrix, positive)
    if not 0 < now < 1:
        raise InputError("To change the prevalence, the matrix needs both positive and negative rows.")
    scale = np.where(matrix.rows == matrix.index(positive), share / now, (1 - share) / (1 - now))
    return matrix.with_counts(matrix.rows, matrix.columns, matrix.counts * scale)


_PREVALENCES = (
    0.0001,
    0.0002,
    0.0005,
    0.001,
    0.002,
    0.005,
    0.01,
    0.02,
    0.05,
    *(step / 10 for step in range(1, 10)),
    0.95,
    0.99,
)


def next_prevalence(share: float, direction: int) -> float:
    """The next round share, in steps that shrink as positives get rare."""
    further = [step for step in _PREVALENCES[::direction] if (step - share) * direction > 1e-9]
    return further[0] if further else share
