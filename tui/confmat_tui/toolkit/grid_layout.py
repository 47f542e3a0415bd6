"""How large a grid's cells can be in the room that it has."""

from __future__ import annotations

from typing import NamedTuple

from confmat.structs import Frozen, replace

HEADER_LINES = 2
TOTAL = "total"
FEW_COLUMNS = 3
_WIDEST_CELL = 38
_TALLEST_CELL = 14
_NARROWEST_NAMED_CELL = 4
_PINNED_WIDTH = 7
_NARROWEST_LABELS = 7  # The name of the rows' axis stands above them.


class TextWidths(NamedTuple):
    """The width of the longest text of each kind."""

    label: int
    number: int
    total: int
    key: int = 0
    """The width of the numbers that head the columns in place of long labels; 0 where the labels do."""

    @property
    def heading(self) -> int:
        return self.key or self.label

    @property
    def total_column(self) -> int:
        return max(self.total, len(TOTAL)) + 1


class GridLayout(Frozen):
    label_width: int
    cell_width: int
    cell_height: int
    column_gap: int
    row_gap: int
    total_width: int
    rows: int
    columns: int
    """How many rows and columns are in view."""
    pinned: int
    """How many of the columns in view are the last ones, which stay there as the others scroll."""
    pinned_width: int
    left: int
    top: int
    """The margins that centre the grid."""

    @classmethod
    def fit(cls, width: int, height: int, rows: int, columns: int, text: TextWidths, extras: int = 0) -> GridLayout:
        """The last `extras` columns belong to no row. If the grid scrolls, they stay in view."""
        plain = cls._fit(width, height, rows, columns, text)
        pinned_width = max(text.number + 1, _PINNED_WIDTH)
        if not extras or (plain.columns == columns and plain.cell_width >= _PINNED_WIDTH) or width < 44:
            return plain
        rest = cls._fit(width - extras * pinned_width, height, rows, columns - extras, text)
        return replace(rest, columns=rest.columns + extras, pinned=extras, pinned_width=pinned_width)

    @classmethod
    def _fit(cls, width: int, height: int, rows: int, columns: int, text: TextWidths) -> GridLayout:
        label_width = _label_width(width, columns, text)
        room = width - label_width - text.total_column
        lines = height - HEADER_LINES - 1
        cell_width = _cell_width(width, room, columns, text)
        # A cell stays near to square, and is no wider than its text needs unless it is tall too.
        cell_height = max(1, min(lines // rows, _TALLEST_CELL, (cell_width + 1) * 2 // 5))
        cell_width = min(cell_width, max(text.number + 3, text.heading + 2, 12, cell_height * 4))
        row_gap = 1 if cell_height >= 4 else 0
        if row_gap and cell_width >= text.number + 6 and cell_width != text.heading + 1:
            column_gap = 2
        else:
            column_gap = 1 if columns <= FEW_COLUMNS or cell_width >= max(6, text.number + 2) else 0
        shown_rows = max(1, min(rows, lines // cell_height))
        shown_columns = max(1, min(columns, room // cell_width))
        return cls(
            label_width,
            cell_width,
            cell_height,
            column_gap,
            row_gap,
            text.total_column,
            shown_rows,
            shown_columns,
            pinned=0,
            pinned_width=0,
            left=max(0, (room - shown_columns * cell_width) // 2),
            top=max(0, (lines - shown_rows * cell_height) // 2),
        )


def _label_width(width: int, columns: int, text: TextWidths) -> int:
    if text.key:  # The rows' labels name the columns too, so they get over half of the room.
        return max(_NARROWEST_LABELS, min(text.label + 2, (width - text.total_column) * 11 // 20))
    few = columns <= FEW_COLUMNS
    narrowest_cell = max(text.number + 1, min(text.label + 1, 6 if few else _NARROWEST_NAMED_CELL))
    spare = width - text.total_column - columns * narrowest_cell
    # A few columns must never scroll. Many scroll anyway, and their labels may carry a mark.
    wanted = min(text.label + 1, spare) if few else min(text.label + 2, max(spare, width // 4))
    return max(_NARROWEST_LABELS, min(wanted, max(12, width // 3)))


def _cell_width(width: int, room: int, columns: int, text: TextWidths) -> int:
    """An equal share of the room or, if that is too narrow to read, a width at which the grid scrolls."""
    needed = text.number + 1
    if text.key:
        return max(needed, text.key + 1, min(room // columns, 6))
    margin = 1 if room > columns * (max(needed, text.label) + 2) else 0
    share = min((room - margin) // columns, _WIDEST_CELL)
    readable = needed if columns <= FEW_COLUMNS else max(needed, min(text.label + 1, _NARROWEST_NAMED_CELL))
    if share >= readable:
        return share
    return max(needed, min(text.label + 1, 5 if width < 70 and text.label > 6 else 8))


def natural_width(columns: int, text: TextWidths, tight: bool = False) -> int:
    """The width that shows every label in full or, if `tight`, every column under a short name."""
    gap = 1 if columns <= FEW_COLUMNS else 0
    heading = text.key or (min(text.label, _NARROWEST_NAMED_CELL - 1) if tight else text.label)
    label = min(text.label, 10) if tight and not text.key else text.label
    cell = max(heading, text.number + gap) + 1
    return max(_NARROWEST_LABELS, label + 2 - gap) + columns * cell + text.total_column + gap
