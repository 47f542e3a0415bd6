"""The table of rows."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.analysis.corrections import Correction
from confmat.analysis.label_scores import OF_ACTUAL
from confmat.analysis.rows import ANSWER, TRUE_CLASS, Row
from confmat.text import counted, format_count, quoted, visible
from confmat_tui.explorer.rows.fields import Field, fields_of, number_field
from confmat_tui.explorer.rows.paging import PagedRows, find_rows
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.toolkit.lines import Line, line_width, restyled
from confmat_tui.toolkit.scrolling import clamp
from confmat_tui.toolkit.table import GAP, Column, Sorting, TablePanel

MOST_COLUMNS_IN_VIEW = 60
_SHARE_FOR_TEXT = 0.7
"""Of the width after the classes, what text takes where the other columns would want more than the rest."""
_NARROW, _NARROW_CLASS = 100, 10


class RowsPanel(TablePanel, Stateful):
    def __init__(self, state: ViewState, title: str, paged: PagedRows) -> None:
        super().__init__()
        self.state, self._title = state, title
        self._first_column = 0
        """The first in view after the row's number, which always is."""
        self._number, self._fields = number_field(paged), fields_of(paged)
        self._show(paged)

    def _show(self, paged: PagedRows) -> None:
        self.paged, self.cursor, rows = paged, 0, paged.rows
        self.sorting = None if rows.sort is None else Sorting(rows.sort, rows.descending)
        if paged.count:
            self._fields = fields_of(paged)
            self.do_move_sideways(0)

    @property
    def current(self) -> Row | None:
        return self.paged[clamp(self.cursor, 0, self.paged.count - 1)] if self.paged.count else None

    @property
    def is_of_the_open_file(self) -> bool:
        """False for the rows of a file that is only compared with, or that has been reloaded since."""
        own = self.results.dataset.rows
        return own is not None and own.loaded is self.paged.rows.tabulation.selection.rows.loaded

    def correction_of(self, row: Row) -> Correction | None:
        return self.results.corrections.by_row.get(row.number) if self.is_of_the_open_file else None

    @property
    def sort_keys(self) -> dict[str, str]:
        """What the rows can be sorted by, with its heading: the columns on show, and then the file's others."""
        keys = {field.column.sorting.key: field.column.name for field in self._fields if field.column.sorting}
        return keys | {name: name for name in self.paged.rows.table.columns if name not in {*keys, *keys.values()}}

    def heading(self) -> Line:
        return self._heading_and_overflow()[0]

    def _heading_and_overflow(self) -> tuple[Line, Line]:
        """The title with its remarks and, if they do not all fit, the last one for the bottom of the frame."""
        rows, remarks = self.paged.rows, []
        if rows.search:
            remarks.append(f"with {quoted(rows.search)}")
        if rows.weight != len(rows):
            remarks.append(f"weighing {format_count(rows.weight)}")
        if rows.sort is None and rows.ranking:
            remarks.append(rows.ranking)
        elif rows.sort:
            remarks.append(f"by {visible(self.sort_keys.get(rows.sort, rows.sort))} {'↓' if rows.descending else '↑'}")
        title = counted(len(rows), "error") if rows.only_errors else f"{counted(len(rows), 'row')}: {self._title}"
        heading = [(title, ""), *((f" · {text}", "muted") for text in remarks)]
        if remarks and line_width(heading) > self.frame_room:
            return heading[:-1], [(f"{remarks[-1]}  ", "muted")]
        return heading, ()

    def hint(self) -> Line:
        columns_passed = self._first_column + sum(map(bool, self.widths)) - 1
        left = "← " if self._first_column else ""
        right = " →" if columns_passed < len(self._fields) else ""
        hint = super().hint()
        if self.row_count() and (left or right):
            hint = [(f"{left}more columns{right}  ", "warning"), *hint]
        longer = [*self._heading_and_overflow()[1], *hint]
        return longer if line_width(longer) <= self.frame_room else hint

    def empty_message(self) -> str:
        if self.paged.rows.search:
            return "No row holds that text. / with nothing typed shows them all."
        return "The model got no case wrong." if self.paged.rows.only_errors else "There are no such rows."

    def row_count(self) -> int:
        return self.paged.count

    def _in_view(self) -> list[Field]:
        return [self._number, *self._fields[self._first_column : self._first_column + MOST_COLUMNS_IN_VIEW]]

    def columns(self) -> Sequence[Column]:
        return [field.column for field in self._in_view()]

    def fit(self, columns: Sequence[Column], room: int) -> list[int]:
        """The columns from the left, with text as wide as it can be and the last in view cut short."""
        widths = []
        for column, width in zip(columns, _with_text_widened(columns, room), strict=True):
            least = width if column.align == "right" else min(4, width)  # A number is never cut.
            widths.append(min(width, room) if room >= least else 0)
            room -= width + GAP
        return widths

    def cells(self, row: int) -> Sequence[Line]:
        listed = self.paged[row]
        correction = self.correction_of(listed)
        return [_reviewed(field, listed, correction) for field in self._in_view()]

    def sort_by(self, sorting: Sorting | None) -> None:
        rows = self.paged.rows
        find_rows(self.jobs, rows.sorted_by(*sorting) if sorting else rows.sorted_by(None), self._show)

    def search_for(self, text: str) -> None:
        find_rows(self.jobs, self.paged.rows.searched(text), self._show)

    def do_move_sideways(self, step: int) -> None:
        self._first_column = clamp(self._first_column + step, 0, len(self._fields) - 1)


def _reviewed(field: Field, row: Row, correction: Correction | None) -> Line:
    """A cell, as it is after what has been decided about the row's label."""
    key = field.column.sorting and field.column.sorting.key
    if correction is not None and key == TRUE_CLASS:
        if correction.new == correction.old:
            return [("✓ ", "good strong"), *field.cell(row)]
        return [("→ ", "warning strong"), (visible(correction.new), "warning")]
    is_relabelled = correction is not None and correction.new not in (correction.old, row.actual)
    # That score is the old label's.
    return restyled(field.cell(row), "faint") if is_relabelled and key == OF_ACTUAL else field.cell(row)


def _with_text_widened(columns: Sequence[Column], room: int) -> list[int]:
    """The columns' widths, with the room for text shared among those that can use it."""
    widths = [column.width for column in columns]
    texts = [at for at, column in enumerate(columns) if column.stretch]
    if not texts:
        return widths
    if room < _NARROW:  # Long class names give way, so that some of the text shows.
        for at, column in enumerate(columns):
            if column.sorting and column.sorting.key in (TRUE_CLASS, ANSWER):
                widths[at] = min(widths[at], _NARROW_CLASS)
    after_the_classes = room - sum(width + GAP for width in widths[: texts[0]])
    for_text = int(after_the_classes * _SHARE_FOR_TEXT) - sum(widths[at] + GAP for at in texts)
    spare = max(0, for_text, room + GAP - sum(width + GAP for width in widths))
    for done, at in enumerate(sorted(texts, key=lambda at: columns[at].stretch)):
        more = min(columns[at].stretch, spare // (len(texts) - done))
        widths[at] += more
        spare -= more
    return widths
