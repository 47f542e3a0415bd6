"""A matrix as it is laid out for a reader, in the app and in the reports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from confmat.analysis.results import Results
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.report.section import MOST_CLASSES_IN_A_GRID
from confmat.structs import Frozen, field
from confmat.text import NO_PREDICTION, visible

MOST_LABELS = 16
_MOST_ANSWERS_APART = 4


class Axes(NamedTuple):
    """Which of a matrix's rows and columns show, and in what order.

    The classes come first on both axes, so that the correct cells lie on the diagonal. An answer that is never true
    gets a column after them, and no row. The column of rows with no prediction comes last.
    """

    rows: Sequence[int]
    columns: Sequence[int]

    @classmethod
    def of(cls, matrix: ConfusionMatrix, *others: ConfusionMatrix, all_rows: bool = False) -> Axes:
        """Axes that also fit `others`, which have the same labels. `all_rows` keeps the classes with no cases."""
        is_class = np.logical_or.reduce([_classes_of(each, all_rows) for each in (matrix, *others)])
        rows = np.flatnonzero(is_class).tolist()
        columns = [*rows, *np.flatnonzero(~is_class).tolist()]
        if any(each.unanswered for each in (matrix, *others)):
            columns.append(len(matrix))
        return cls(rows, columns)


def _classes_of(matrix: ConfusionMatrix, all_rows: bool) -> np.ndarray:
    """True for each label that gets a row."""
    is_class = matrix.actual_totals > 0
    if matrix.pair is not None:
        is_class[[matrix.index(label) for label in matrix.pair]] = True
    elif all_rows or not matrix.n:
        is_class[:] = True
    else:
        is_class[[matrix.indexes[label] for label in matrix.ordered if label in matrix.indexes]] = True
    return is_class


class Grid(Frozen):
    """A printed grid. It is sparse, like the matrix, and its names have been through `visible`."""

    row_names: list[str]
    column_names: list[str]
    rows: Indexes
    columns: Indexes
    counts: Floats
    correct: np.ndarray
    tags: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """TP, FN, FP or TN, by row and column, for a binary task."""
    axis_titles: tuple[str, str] = ("Actual", "Predicted")

    @classmethod
    def of(cls, results: Results) -> Grid:
        if results.is_multi_label and results.positive is None:
            return cls._of_labels(results)
        matrix, positive = results.matrix, results.positive
        axes = Axes.of(matrix)
        names, column_of = _printed_columns(matrix, axes)
        # The classes have the same places on both axes.
        places, which = np.unique(column_of[matrix.rows] * len(names) + column_of[matrix.columns], return_inverse=True)
        tags = {}
        if positive is not None and matrix.negative_of(positive) is not None:
            tags = {
                (int(column_of[row]), int(column_of[column])): tag
                for row in axes.rows
                for column in axes.columns
                if (tag := matrix.outcome(row, column, positive))
            }
        correct = np.bincount(which, matrix.rows == matrix.columns, len(places)) > 0
        counts = np.bincount(which, matrix.counts, len(places)).astype(np.float64)
        return cls(names[: len(axes.rows)], names, places // len(names), places % len(names), counts, correct, tags)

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


def _printed_columns(matrix: ConfusionMatrix, axes: Axes) -> tuple[list[str], Indexes]:
    """The columns' names, and the place among them of each of the matrix's columns.

    A page cannot scroll as the app does, so many answers that are never true share one column.
    """
    classes, answers = len(axes.rows), list(axes.columns[len(axes.rows) : len(matrix)])
    crowded = matrix.pair is not None or len(matrix) > MOST_CLASSES_IN_A_GRID
    pooled = crowded and len(answers) > _MOST_ANSWERS_APART
    apart = list(axes.columns[: classes if pooled else len(matrix)])
    names = [column_name(matrix, column) for column in apart]
    column_of = np.full(len(matrix) + 1, len(apart))
    column_of[apart] = np.arange(len(apart))
    if pooled:
        names.append(f"({len(answers):,} other answers)")
    column_of[-1] = len(names)
    if matrix.unanswered:
        names.append(NO_PREDICTION)
    return names, column_of


def column_name(matrix: ConfusionMatrix, column: int) -> str:
    return label_name(matrix.column_label(column))


def label_name(label: str | None) -> str:
    return NO_PREDICTION if label is None else visible(label)
