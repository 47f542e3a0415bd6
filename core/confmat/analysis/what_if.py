"""Trivial models to hold a matrix against."""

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
