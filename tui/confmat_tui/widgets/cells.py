"""A confusion matrix as the content of a grid: what each cell says, and how strong its colour is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from confmat.explain.notes import IN_WORDS, part_in
from confmat.fitting import cut, width_of
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, Metric
from confmat.report.grid import Axes
from confmat.structs import Frozen
from confmat.text import NO_PREDICTION, format_count, format_count_change, format_percent, visible
from confmat_tui.toolkit.colours import heat
from confmat_tui.toolkit.grid import Cell
from confmat_tui.toolkit.grid_layout import TextWidths
from confmat_tui.toolkit.labels import short_labels, widest_label, without_places
from confmat_tui.toolkit.lines import Span

Normalisation = Literal["counts", "% of row", "% of column", "% of all"]
NORMALISATIONS: tuple[Normalisation, ...] = get_args(Normalisation)

PART_MARKS = {"numerator": "▲", "denominator": "▼"}
CHANGED = "*"
_SMALL_MATRIX = 4
"""Up to this many classes, zeros are written out and percentages have a decimal."""
_MOST_NAMED_COLUMNS, _LONGEST_HEADING = 12, 7
"""With more columns than this and longer labels, the classes are numbered, and the numbers head the columns."""
_OTHER_ANSWERS = "(other answers)"


class Cells(Frozen, eq=False):
    """Rows and columns are known by their places in the matrix."""

    evidence: Evidence
    normalisation: Normalisation = "counts"
    highlighted: Metric | None = None
    """The cells that this metric reads are marked, and the rest are dimmed."""
    marked: tuple[str, ...] = ()
    original: ConfusionMatrix | None = None
    """The cells that differ from this matrix are marked."""
    all_rows: bool = False
    """True to show also the rows of classes that have no cases, which an edit may fill."""
    invented: Sequence[str] = ()
    """Answers that are no class. Two or more share one column."""
    error_rate_scale: float | None = None
    """To compare several matrices: colours go by the share of the row, and this share of errors is the strongest."""

    axes = ("Actual", "Predicted")

    @property
    def matrix(self) -> ConfusionMatrix:
        return self.evidence.matrix

    @cached_property
    def _row_cache(self) -> dict[int, Mapping[int, float]]:
        return {}

    @cached_property
    def _shown(self) -> Axes:
        return Axes.of(self.matrix, all_rows=self.all_rows)

    @property
    def rows(self) -> Sequence[int]:
        return self._shown.rows

    @cached_property
    def columns(self) -> Sequence[int]:
        if not self.pooled_columns:
            return self._shown.columns
        return [*(column for column in self._shown.columns if column not in self.pooled_columns), self.shared_column]

    @property
    def extra_columns(self) -> int:
        return int(self.columns[-1] >= len(self.matrix))

    @property
    def shared_column(self) -> int:
        """The number of the column that the invented answers share. The matrix has no such column."""
        return len(self.matrix) + 1

    @cached_property
    def pooled_columns(self) -> frozenset[int]:
        """The matrix's columns that are added up in the shared one."""
        columns = frozenset(self.matrix.indexes[label] for label in self.invented).difference(self.rows)
        return columns if len(columns) > 1 else frozenset()

    def other_answers(self, row: int | None) -> list[tuple[int, float]]:
        """The columns and counts behind a cell of the shared column, or behind its total. The commonest is first."""
        counts = enumerate(self.matrix.column_totals.tolist()) if row is None else self._row(row).items()
        found = [(column, count) for column, count in counts if count and column in self.pooled_columns]
        return sorted(found, key=lambda answer: -answer[1])

    def in_matrix(self, row: int | None, column: int) -> int:
        """The matrix's own column. For the shared one, that of the commonest answer in it."""
        if column != self.shared_column:
            return column
        answers = self.other_answers(row)
        return answers[0][0] if answers else min(self.pooled_columns)

    @cached_property
    def _pooled_total(self) -> float:
        return float(self.matrix.column_totals[list(self.pooled_columns)].sum())

    @cached_property
    def _labels(self) -> tuple[str, ...]:
        """The labels on show, so that a long invented answer in the shared column takes no room from the classes."""
        if not self.pooled_columns:
            return self.matrix.labels
        return without_places(self.matrix.labels, self.pooled_columns)

    @cached_property
    def _numbers(self) -> Mapping[int, int]:
        """Each column's number, where numbers head the columns; or else empty."""
        if len(self.columns) - self.extra_columns <= _MOST_NAMED_COLUMNS:
            return {}
        if widest_label(self._labels) <= _LONGEST_HEADING:
            return {}
        return dict(zip(self.columns, range(1, len(self.columns) + 1), strict=True))

    @cached_property
    def count_widths(self) -> TextWidths:
        """The room that the plain counts need. Sizing a panel by it keeps the panel still when `n` is pressed."""
        matrix = self.matrix
        largest = float(matrix.column_totals.max())
        if matrix.whole:
            number = max(len(self._count_text(largest)), 2)
        else:
            number = max(len(self._count_text(largest // 1 + 0.4)), 4)  # Any cell may have a decimal.
        key = len(str(len(self._numbers))) if self._numbers else 0
        label = widest_label(self._labels) + (key + 1 if key else 0)
        return TextWidths(label, number, len(self._count_text(matrix.n)), key)

    @cached_property
    def widths(self) -> TextWidths:
        label, number, total, key = self.count_widths
        if self.normalisation != "counts":
            number, total = 6 if len(self.matrix) <= _SMALL_MATRIX else 4, 4
        if len(self.matrix) > 2 and (self.highlighted is not None or self.original is not None):
            number += 1  # For a mark.
        return TextWidths(label, number, total, key)

    def row_label(self, row: int, width: int) -> Span:
        label, mark = self.matrix.labels[row], ""
        if label in self.marked:
            mark = "✓"
        elif label == self.evidence.positive and self.matrix.pair is None:
            mark = "+"
        number = f" {self._numbers[row]:>{self.widths.key}}" if self._numbers else ""
        name = short_labels(self._labels, max(1, width - len(mark) - len(number)))[row]
        return mark + name + number, self._label_style(label)

    def column_label(self, column: int, width: int) -> Span:
        label = self.matrix.column_label(column)
        if label is None:
            whole = self.column_name(column, len(_OTHER_ANSWERS) + len(NO_PREDICTION))
            shorter = ("others", "oth", "?") if column == self.shared_column else ("(none)", "none", "–")
            return next((name for name in (whole, *shorter) if len(name) <= width), ""), ""
        name = str(self._numbers[column]) if self._numbers else short_labels(self._labels, width)[column]
        return name, self._label_style(label)

    def column_name(self, column: int, width: int) -> str:
        label = self.matrix.column_label(column)
        if label is None:
            return cut(_OTHER_ANSWERS if column == self.shared_column else NO_PREDICTION, width)
        name = visible(label[: width + 1])
        return name if width_of(name) <= width else short_labels(self._labels, width)[column]

    def _label_style(self, label: str) -> str:
        if label in self.marked:
            return "warning"
        return "accent" if label == self.evidence.positive else ""

    def cell(self, row: int, column: int) -> Cell:
        count, divisor = self._count(row, column), self._divisor(row, column)
        value = count / divisor if count else 0.0
        number = self._value_text(value) if count or len(self.matrix) <= _SMALL_MATRIX else "·"
        if not divisor:
            number = "–"
        if not count and self._positive_among_many in (row, column):
            style = "muted cross"
        else:
            style = heat(row == column, self._strength(row, column, count, value))
        is_changed = self.original is not None and count != self._count_in_original(self.original, row, column)
        column = self.in_matrix(row, column)
        cell = Cell(number, *self._outcome(row, column, bool(count)), style)
        if is_changed:
            cell = self._marked_as_changed(cell)
        if self.highlighted is not None:
            part = part_in(self.highlighted, self.evidence, row, column) if count or cell.tag else None
            cell = self._marked_as_part(cell, part)
        return cell

    def _strength(self, row: int, column: int, count: float, value: float) -> float:
        """How strong the cell's colour is, from 0 to 1."""
        if self.error_rate_scale is None:
            return value / self._largest[row == column]
        rate = count / float(self.matrix.actual_totals[row]) if count else 0.0
        return rate if row == column else rate / (self.error_rate_scale or 1)

    def _count_in_original(self, original: ConfusionMatrix, row: int, column: int) -> float:
        columns = [at for at, _ in self.other_answers(row)] if column == self.shared_column else [column]
        return sum(_count_in(original, self.matrix, row, at) for at in columns)

    def _marked_as_changed(self, cell: Cell) -> Cell:
        if len(self.matrix) == 2 and cell.tag:
            return cell._replace(tag=cell.tag + CHANGED)
        return cell._replace(number=cell.number + CHANGED)

    def _marked_as_part(self, cell: Cell, part: str | None) -> Cell:
        if part is None:
            return cell._replace(style="zero")
        if len(self.matrix) == 2:
            return cell._replace(tag=f"{cell.tag} {PART_MARKS.get(part, '')}".strip(), style=part)
        return cell._replace(number=PART_MARKS.get(part, "") + cell.number, style=part)

    def total(self, row: int | None, column: int | None) -> str:
        count = self._pooled_total if column == self.shared_column else _total_in(self.matrix, row, column)
        if self.normalisation == "counts" or not count:
            return self._count_text(count)
        is_the_whole = {"% of row": row is not None, "% of column": column is not None}.get(self.normalisation)
        return "100%" if is_the_whole else self._value_text(count / self.matrix.n)

    @cached_property
    def _positive_among_many(self) -> int | None:
        """The positive class's place, where its row and column are shaded to show its four outcomes."""
        positive = self.evidence.positive
        return self.matrix.indexes.get(positive) if positive is not None and self.matrix.pair is None else None

    def _outcome(self, row: int, column: int, filled: bool) -> tuple[str, str]:
        """The cell's tag, such as FN, and the same in words."""
        positive = self.evidence.positive
        outcome = None if positive is None else self.matrix.outcome(row, column, positive)
        # Among many classes nearly every cell is a true negative, and saying so would bury the rest.
        if outcome is None or (self.matrix.pair is None and (outcome == "TN" or not filled)):
            return "", ""
        return outcome, IN_WORDS[outcome]

    def _row(self, row: int) -> Mapping[int, float]:
        if row not in self._row_cache:
            self._row_cache[row] = self.matrix.row(row)
        return self._row_cache[row]

    def _count(self, row: int, column: int) -> float:
        if column == self.shared_column:
            return sum(count for _, count in self.other_answers(row))
        return self._row(row).get(column, 0.0)

    def _count_text(self, count: float) -> str:
        """Weighted counts are rounded here, and the note gives them in full."""
        decimals = 1 if count < 100 or len(self.matrix) == 2 else 0
        return format_count(round(count, decimals) if count >= 1 else count)

    def _value_text(self, value: float) -> str:
        if self.normalisation == "counts":
            return self._count_text(value)
        if len(self.matrix) <= _SMALL_MATRIX:
            text, width, tiny, nearly_all = format_percent(value), 6, "<0.01%", ">99.9%"
        else:
            text, width, tiny, nearly_all = format_percent(value, 0), 4, "<.1%", ">99%"
        if len(text) <= width:
            return text
        return tiny if value < 0.5 else nearly_all

    def _divisor(self, row: int, column: int) -> float:
        matrix = self.matrix
        if self.normalisation == "% of row":
            return float(matrix.actual_totals[row])
        if self.normalisation == "% of column":
            return self._pooled_total if column == self.shared_column else float(matrix.column_totals[column])
        return matrix.n if self.normalisation == "% of all" else 1.0

    @cached_property
    def _largest(self) -> Mapping[bool, float]:
        """The largest correct value and the largest error. On one scale, the diagonal would drown the errors."""
        matrix = self.matrix
        if self.normalisation == "% of row":
            values = matrix.counts / matrix.actual_totals[matrix.rows]
        elif self.normalisation == "% of column":
            values = matrix.counts / matrix.column_totals[matrix.columns]
        else:
            values = matrix.counts / (matrix.n if self.normalisation == "% of all" else 1.0)
        correct = matrix.rows == matrix.columns
        return {kind: float(np.max(values, where=correct == kind, initial=0.0)) or 1.0 for kind in (True, False)}


class DifferenceCells(Cells, kw_only=True):
    """This matrix minus `first`, which has the same labels. Blue is a change for the better, orange for the worse."""

    first: ConfusionMatrix

    @cached_property
    def _row_cache(self) -> dict[int, Mapping[int, float]]:
        return {}

    @cached_property
    def _shown(self) -> Axes:
        return Axes.of(self.matrix, self.first)

    @cached_property
    def widths(self) -> TextWidths:
        number = self.count_widths.number + 1  # For the sign.
        return self.count_widths._replace(number=number if self.normalisation == "counts" else 6)

    @cached_property
    def _of_first(self) -> Cells:
        return Cells(Evidence(self.first), self.normalisation)

    def cell(self, row: int, column: int) -> Cell:
        """Under a normalisation, the change is in percentage points."""
        before, after = (
            each._count(row, column) / (each._divisor(row, column) or 1) for each in (self._of_first, self)
        )
        change = after - before
        number = format_count_change(change)
        if self.normalisation != "counts" and change:
            number = ("+" if change > 0 else "-") + self._value_text(abs(change))
        if not change and len(self.matrix) > _SMALL_MATRIX:
            number = "·"
        rows_moved = abs(self._count(row, column) - self.first.count(row, column))
        style = heat((change > 0) == (row == column), min(1.0, rows_moved / self._largest_change))
        return Cell(number, *self._outcome(row, column, bool(change)), style)

    def total(self, row: int | None, column: int | None) -> str:
        return format_count_change(_total_in(self.matrix, row, column) - _total_in(self.first, row, column))

    @cached_property
    def _largest_change(self) -> float:
        return float(np.abs(self.matrix.diagonal - self.first.diagonal).max()) or 1.0


def _total_in(matrix: ConfusionMatrix, row: int | None, column: int | None) -> float:
    if row is not None:
        return float(matrix.actual_totals[row])
    return matrix.n if column is None else float(matrix.column_totals[column])


def _count_in(other: ConfusionMatrix, matrix: ConfusionMatrix, row: int, column: int) -> float:
    """What another matrix has under the labels of this one's cell."""
    answer = matrix.column_label(column)
    other_row = other.indexes.get(matrix.labels[row])
    other_column = len(other) if answer is None else other.indexes.get(answer)
    return 0.0 if other_row is None or other_column is None else other.count(other_row, other_column)
