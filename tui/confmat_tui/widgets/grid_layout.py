"""How large a matrix's cells can be in the room that it has."""

from __future__ import annotations

from dataclasses import dataclass

HEADER_LINES = 2
_WIDEST_CELL = 30
_TALLEST_CELL = 11


@dataclass(frozen=True)
class GridLayout:
    label_width: int
    cell_width: int
    cell_height: int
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
        total_width = max(total, len("total")) + 2
        needed = number + 1
        for_labels = width - total_width - columns * max(needed + 1, min(label + 1, 6))
        label_width = max(len("Actual"), min(label + 1, max(for_labels - 1, width // 5), max(12, width // 4))) + 1
        if columns <= 3:  # So few columns must never scroll.
            label_width = max(len("Actual") + 1, min(label_width, width - total_width - columns * max(needed, 5)))
        room = width - label_width - total_width
        cell_width = min(room // columns, _WIDEST_CELL)
        if cell_width < max(needed, min(label + 1, 5)):
            cell_width = max(needed, min(label + 1, 8))
        lines = height - HEADER_LINES - 1
        cell_height = max(1, min(lines // rows, _TALLEST_CELL, cell_width * 2 // 5))
        cell_width = min(cell_width, max(needed + 2, label + 2, 12, cell_height * 4))
        shown_rows, shown_columns = max(1, min(rows, lines // cell_height)), max(1, min(columns, room // cell_width))
        left = max(0, (room - shown_columns * cell_width) // 2)
        top = max(0, (lines - shown_rows * cell_height) // 2)
        return cls(label_width, cell_width, cell_height, total_width, shown_rows, shown_columns, left, top)

    @property
    def row_gap(self) -> int:
        return int(self.cell_height >= 4)

    def column_gap(self, number: int) -> int:
        return 2 if self.row_gap else int(self.cell_width >= max(6, number + 3))
