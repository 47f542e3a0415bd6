"""How large a matrix's cells can be in the room that it has."""

from __future__ import annotations

from dataclasses import dataclass

HEADER_LINES = 2
_WIDEST_CELL = 38
_TALLEST_CELL = 14
_NARROWEST_NAMED = 4
_NARROWEST_LABELS = len("Actual ")


@dataclass(frozen=True)
class GridLayout:
    label_width: int
    cell_width: int
    cell_height: int
    column_gap: int
    row_gap: int
    total_width: int
    rows: int
    columns: int
    """How many are in view."""
    left: int
    top: int
    """The margins that centre the grid."""

    @classmethod
    def fit(cls, width: int, height: int, rows: int, columns: int, label: int, number: int, total: int) -> GridLayout:
        """`label`, `number` and `total` are the widths of the longest of each."""
        few = columns <= 3
        total_width = max(total, len("total")) + 1
        needed = number + 1
        spare = width - total_width - columns * max(needed, min(label + 1, 6 if few else _NARROWEST_NAMED))
        # Among many classes a label may carry a mark, and the grid scrolls anyway. A few columns must never scroll.
        label_width = min(label + 1, spare) if few else min(label + 2, max(spare, width // 4))
        label_width = max(_NARROWEST_LABELS, min(label_width, max(12, width // 3)))
        room = width - label_width - total_width
        cell_width = min((room - (room > columns * (max(needed, label) + 2))) // columns, _WIDEST_CELL)
        if cell_width < (needed if few else max(needed, min(label + 1, _NARROWEST_NAMED))):
            cell_width = max(needed, min(label + 1, 5 if width < 70 and label > 6 else 8))
        lines = height - HEADER_LINES - 1
        cell_height = max(1, min(lines // rows, _TALLEST_CELL, (cell_width + 1) * 2 // 5))
        cell_width = min(cell_width, max(needed + 2, label + 2, 12, cell_height * 4))
        row_gap = int(cell_height >= 4)
        column_gap = 2 if row_gap and cell_width >= number + 6 else int(few or cell_width >= max(6, number + 2))
        shown_rows, shown_columns = max(1, min(rows, lines // cell_height)), max(1, min(columns, room // cell_width))
        left = max(0, (room - shown_columns * cell_width) // 2)
        top = max(0, (lines - shown_rows * cell_height) // 2)
        return cls(
            label_width, cell_width, cell_height, column_gap, row_gap, total_width, shown_rows, shown_columns, left, top
        )


def natural_width(columns: int, label: int, number: int, total: int, tight: bool = False) -> int:
    """Room for every label in full or, if `tight`, for every column under a short name."""
    few = columns <= 3
    cell = max(min(label, _NARROWEST_NAMED - 1) if tight else label, number + few) + 1
    label = min(label, 10) if tight else label
    return max(_NARROWEST_LABELS, label + 2 - few) + columns * cell + max(total, len("total")) + 1 + few
