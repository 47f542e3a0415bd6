"""A matrix as it is laid out for a reader: which rows and columns show, and what their cells are called."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from confmat.analysis.results import Results
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.report.section import MOST_CLASSES_IN_A_GRID
from confmat.text import NO_PREDICTION, visible

MOST_LABELS = 16
_MOST_INVENTED_ANSWERS = 4


@dataclass(frozen=True)
class Grid:
    """Sparse, like the matrix. Its names have been through `visible`."""

    row_names: list[str]
    column_names: list[str]
    rows: Indexes
    columns: Indexes
    counts: Floats
    correct: np.ndarray
    tags: Mapping[tuple[int, int], str] = field(default_factory=dict)
    axes: tuple[str, str] = ("Actual", "Predicted")

    @classmethod
    def of(cls, results: Results) -> Grid:
        if results.is_multi_label and results.positive is None:
            return cls._of_labels(results)
        matrix, positive = results.matrix, results.positive
        true, classes = matrix.actual_totals > 0, np.ones(len(matrix), dtype=bool)
        if matrix.pair is not None:
            true[[matrix.index(label) for label in matrix.pair]] = True
        if matrix.pair is not None or np.count_nonzero(true) <= MOST_CLASSES_IN_A_GRID < len(matrix):
            classes = true
        # Answers that are no class get a column and no row; many of them share one column.
        shared = np.count_nonzero(~classes) > _MOST_INVENTED_ANSWERS
        own = np.append(classes | (not shared), False)
        names = [column_name(matrix, at) for at in np.flatnonzero(own).tolist()]
        names += [f"({np.count_nonzero(~classes):,} other answers)"] * int(shared)
        row_of, column_of = np.cumsum(classes) - 1, np.where(own, np.cumsum(own) - 1, len(names) - 1)
        column_of[-1] = len(names)
        names += [NO_PREDICTION] * bool(matrix.unanswered)
        places, which = np.unique(row_of[matrix.rows] * len(names) + column_of[matrix.columns], return_inverse=True)
        tags = {}
        if positive is not None and matrix.negative_of(positive) is not None:
            tags = {
                (int(row_of[row]), int(column_of[column])): tag
                for row in np.flatnonzero(classes).tolist()
                for column in range(len(matrix) + bool(matrix.unanswered))
                if (tag := matrix.outcome(row, column, positive))
            }
        row_names = [visible(matrix.labels[at]) for at in np.flatnonzero(classes).tolist()]
        correct = np.bincount(which, matrix.rows == matrix.columns, len(places)) > 0
        counts = np.bincount(which, matrix.counts, len(places)).astype(np.float64)
        return cls(row_names, names, places // len(names), places % len(names), counts, correct, tags)

    @classmethod
    def _of_labels(cls, results: Results) -> Grid:
        """The four counts of each label, or of those with the most errors."""
        outcomes, labels = results.counts_evidence.tally.classes, results.labels
        shown = np.sort(np.argsort(-(outcomes.fn + outcomes.fp), kind="stable")[:MOST_LABELS])
        counts = np.column_stack([outcomes.tp, outcomes.fn, outcomes.fp, outcomes.tn])[shown]
        rows, columns = np.nonzero(counts)
        axis = "Label" if len(shown) == len(labels) else f"The {len(shown)} of {len(labels):,} labels with most errors"
        names = [visible(labels[at]) for at in shown.tolist()]
        correct = np.isin(columns, (0, 3))
        return cls(
            names, ["TP", "FN", "FP", "TN"], rows, columns, counts[rows, columns], correct, {}, (axis, "Outcome")
        )


def column_name(matrix: ConfusionMatrix, column: int) -> str:
    return label_name(matrix.column_label(column))


def label_name(label: str | None) -> str:
    return NO_PREDICTION if label is None else visible(label)
