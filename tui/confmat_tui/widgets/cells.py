"""What each cell of a grid says, and how hot it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from confmat.explain.notes import IN_WORDS, part_in
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, Metric
from confmat.text import format_count, format_count_change, format_percent
from confmat_tui.explorer.state import Normalisation
from confmat_tui.toolkit.colours import heat
from confmat_tui.toolkit.labels import widest_label

PART_MARKS = {"numerator": "▲", "denominator": "▼"}
CHANGED = "*"


class Shown(NamedTuple):
    number: str
    tag: str
    words: str
    style: str


@dataclass(frozen=True, eq=False)
class Cells:
    evidence: Evidence
    normalisation: Normalisation = "counts"
    lit: Metric | None = None
    marked: tuple[str, ...] = ()
    original: ConfusionMatrix | None = None
    """The cells that differ from this matrix are marked."""
    all_rows: bool = False
    """Also the rows of classes that have no cases, which an edit may fill."""

    @property
    def matrix(self) -> ConfusionMatrix:
        return self.evidence.matrix

    @cached_property
    def rows(self) -> Sequence[int]:
        """An answer that the model invented has a column, and no row."""
        matrix = self.matrix
        if matrix.pair is not None:
            return sorted(map(matrix.index, matrix.pair))
        if self.all_rows or matrix.ordered or matrix.actual_totals.all() or not matrix.n:
            return range(len(matrix))
        return np.flatnonzero(matrix.actual_totals).tolist()

    @cached_property
    def columns(self) -> int:
        return len(self.matrix) + bool(self.matrix.unanswered)

    @cached_property
    def count_widths(self) -> tuple[int, int, int]:
        """Of the longest label, of the longest count or column total, and of the grand total."""
        matrix = self.matrix
        largest = float(matrix.column_totals.max())
        number = max(len(self._count(largest if matrix.whole else largest // 1 + 0.4)), 2 if matrix.whole else 4)
        return widest_label(matrix.labels), number, len(self._count(matrix.n))

    @cached_property
    def widths(self) -> tuple[int, int, int]:
        """The same, with room for percentages and marks."""
        label, number, total = self.count_widths
        if self.normalisation != "counts":
            number, total = 6 if len(self.matrix) <= 4 else 4, 4
        marked = len(self.matrix) > 2 and (self.lit is not None or self.original is not None)
        return label, number + marked, total

    def cell(self, row: int, column: int) -> Shown:
        matrix = self.matrix
        count = self._row(row).get(column, 0.0)
        value = count / self._divisor(row, column) if count else 0.0
        number = self._text(value) if count or len(matrix) <= 4 else "·"
        if self.normalisation != "counts" and not self._divisor(row, column):
            number = "–"
        tag, words = self._outcome_words(row, column, bool(count))
        style = heat(row == column, value / self._largest[row == column])
        if not count and matrix.pair is None and matrix.indexes.get(self.evidence.positive or "") in (row, column):
            style = "muted cross"
        if self.original is not None and count != self._original_count(row, column):
            tag, number = (f"{tag}{CHANGED}", number) if len(matrix) == 2 and tag else (tag, number + CHANGED)
        if self.lit is not None:
            part = part_in(self.lit, self.evidence, row, column) if count or tag else None
            style, mark = part or "zero", PART_MARKS.get(part or "", "")
            tag, number = (f"{tag} {mark}".strip(), number) if len(matrix) == 2 else (tag, mark + number)
        return Shown(number, tag, words, style)

    def total(self, row: int | None, column: int | None) -> str:
        matrix = self.matrix
        count = matrix.n
        if row is not None or column is not None:
            count = matrix.actual_totals[row] if row is not None else matrix.column_totals[column or 0]
        own_axis = {"% of row": row is not None, "% of column": column is not None}.get(self.normalisation)
        if self.normalisation == "counts" or not count:
            return self._count(count)
        return "100%" if own_axis else self._text(count / matrix.n)

    def label_style(self, place: int) -> str:
        label = self.matrix.column_label(place)
        return "warning" if label in self.marked else "accent" if label == self.evidence.positive is not None else ""

    def label_mark(self, place: int) -> str:
        label = self.matrix.labels[place]
        return (
            "✓" if label in self.marked else "+" if label == self.evidence.positive and self.matrix.pair is None else ""
        )

    def _outcome_words(self, row: int, column: int, filled: bool) -> tuple[str, str]:
        positive = self.evidence.positive
        outcome = None if positive is None else self.matrix.outcome(row, column, positive)
        # Among many classes nearly every cell is a true negative, and saying so would bury the rest.
        if outcome is None or (self.matrix.pair is None and (outcome == "TN" or not filled)):
            return "", ""
        return outcome, IN_WORDS[outcome]

    def _count(self, count: float) -> str:
        """Weighted counts are rounded here, and the note gives them in full."""
        return format_count(round(count, 1 if count < 100 or len(self.matrix) == 2 else 0) if count >= 1 else count)

    def _text(self, value: float) -> str:
        if self.normalisation == "counts":
            return self._count(value)
        if len(self.matrix) <= 4:
            text = format_percent(value)
            return text if len(text) <= 6 else "<0.01%" if value < 0.5 else ">99.9%"
        text = format_percent(value, 0)
        return text if len(text) <= 4 else "<.1%" if value < 0.5 else ">99%"

    def _divisor(self, row: int, column: int) -> float:
        matrix = self.matrix
        if self.normalisation == "% of row":
            return float(matrix.actual_totals[row])
        if self.normalisation == "% of column":
            return float(matrix.column_totals[column])
        return matrix.n if self.normalisation == "% of all" else 1.0

    @cached_property
    def _largest(self) -> Mapping[bool, float]:
        """Errors have a scale of their own, so that a heavy diagonal does not wash them out."""
        matrix = self.matrix
        divisors = {"% of row": matrix.actual_totals[matrix.rows], "% of column": matrix.column_totals[matrix.columns]}
        values = matrix.counts / divisors.get(self.normalisation, matrix.n if self.normalisation == "% of all" else 1.0)
        correct = matrix.rows == matrix.columns
        return {kind: float(np.max(values, where=correct == kind, initial=0.0)) or 1.0 for kind in (True, False)}

    def _original_count(self, row: int, column: int) -> float:
        original = self.original
        assert original is not None
        answer = self.matrix.column_label(column)
        places = (
            original.indexes.get(self.matrix.labels[row]),
            len(original) if answer is None else original.indexes.get(answer),
        )
        return 0.0 if places[0] is None or places[1] is None else original.count(places[0], places[1])

    def _row(self, row: int) -> Mapping[int, float]:
        if row not in self._rows:
            self._rows[row] = self.matrix.row(row)
        return self._rows[row]

    @cached_property
    def _rows(self) -> dict[int, Mapping[int, float]]:
        return {}


@dataclass(frozen=True, eq=False)
class DifferenceCells(Cells):
    """This matrix minus `original`. Blue is a change for the better, and orange for the worse."""

    @cached_property
    def rows(self) -> Sequence[int]:
        assert self.original is not None
        return np.flatnonzero(self.matrix.actual_totals + self.original.actual_totals).tolist() or [0]

    @cached_property
    def columns(self) -> int:
        assert self.original is not None
        return len(self.matrix) + bool(self.matrix.unanswered or self.original.unanswered)

    def cell(self, row: int, column: int) -> Shown:
        change = self._row(row).get(column, 0.0) - self._original_count(row, column)
        style = heat((change > 0) == (row == column), min(1.0, abs(change) / self._largest_change))
        return Shown(
            format_count_change(change) if change or len(self.matrix) <= 4 else "·",
            *self._outcome_words(row, column, bool(change)),
            style,
        )

    def total(self, row: int | None, column: int | None) -> str:
        assert self.original is not None
        after, before = (
            each.actual_totals[row] if row is not None else each.column_totals[column] if column is not None else each.n
            for each in (self.matrix, self.original)
        )
        return format_count_change(after - before)

    @cached_property
    def _largest_change(self) -> float:
        assert self.original is not None
        return float(np.abs(self.matrix.diagonal - self.original.diagonal).max()) or 1.0
