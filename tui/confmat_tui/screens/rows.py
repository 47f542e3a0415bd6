"""The rows behind a count."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from textual.app import ComposeResult

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.analysis.rows import RowSet
from confmat.explain.notes import Note
from confmat.fitting import Align, width_of
from confmat.reading.values import as_number
from confmat.report.rows import write_rows
from confmat.text import counted, format_count, quoted, visible
from confmat_tui.screens.saving import ask_where_to_save, copy
from confmat_tui.toolkit.bars import Footer, TitleBar
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.jobs import Job, Jobs
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.messages import AskChoice, AskText
from confmat_tui.toolkit.page import Page
from confmat_tui.toolkit.scrolling import clamp
from confmat_tui.toolkit.table import GAP, Column, Row, Sorting, TablePanel
from confmat_tui.widgets.header import header_line
from confmat_tui.widgets.notes import show_note

FINDING_ROWS = "rows"
"""The name of the job that fetches them."""
FILE_ORDER = ""
"""What `RowSet.sorted_by` takes for the order of the file."""

PAGE_CELLS = 2_000
MOST_ROWS_TO_COPY = 200
MOST_COLUMNS_IN_VIEW = 60
WIDEST_COLUMN = 28
MOST_CHARACTERS_TO_READ = 200_000


class PagedRows:
    """A set of rows, fetched a page at a time. Making one runs the query, so it is made off the UI thread."""

    def __init__(self, rows: RowSet) -> None:
        self.rows, self.count = rows, len(rows)
        self.columns = ("row", *rows.table.columns)
        self._page_size = clamp(PAGE_CELLS // len(self.columns), 20, 200)
        self._page = lru_cache(20)(
            lambda page: [
                (str(row.number + 1), *row.values) for row in rows.page(page * self._page_size, self._page_size)
            ]
        )
        self.first_page = self._page(0)

    def __getitem__(self, row: int) -> tuple[str, ...]:
        page, at = divmod(row, self._page_size)
        return self._page(page)[at]


def find_rows(jobs: Jobs, rows: RowSet, done: Callable[[PagedRows], object]) -> None:
    jobs.run(FINDING_ROWS, Job.start(partial(PagedRows, rows), "Finding the rows"), done)


class RowsPanel(TablePanel):
    def __init__(self, title: str, paged: PagedRows) -> None:
        super().__init__()
        self._title = title
        self._first_column = 1
        """The first in view after the row's number, which always is."""
        self._show(paged)

    def _show(self, paged: PagedRows) -> None:
        self.paged, self.cursor, rows = paged, 0, paged.rows
        self.sorting = None if rows.sort is None else Sorting(rows.sort, rows.descending)
        self._order = _column_order(paged)
        names, sample = paged.columns, paged.first_page[:50]
        number_width = max(3, len(str(rows.tabulation.selection.table.size)))
        self._columns = [
            Column(names[0], number_width, sorting=Sorting(FILE_ORDER)),
            *(_column(names[at], [_brief(row[at]) for row in sample]) for at in self._order[1:]),
        ]

    def heading(self) -> Line:
        rows, remarks = self.paged.rows, []
        if rows.search:
            remarks.append(f"with {quoted(rows.search)}")
        if rows.weight != len(rows):
            remarks.append(f"weighing {format_count(rows.weight)}")
        if rows.sort is None and rows.ranking:
            remarks.append(rows.ranking)
        elif rows.sort:
            remarks.append(f"by {visible(rows.sort)} {'↓' if rows.descending else '↑'}")
        return [(f"{counted(len(rows), 'row')}: {self._title}", ""), *((f" · {text}", "muted") for text in remarks)]

    def hint(self) -> Line:
        columns_passed = self._first_column - 1 + sum(map(bool, self.widths))
        left = "← " if self._first_column > 1 else ""
        right = " →" if columns_passed < len(self._order) else ""
        if self.row_count() and (left or right):
            return [(f"{left}more columns{right}  ", "warning"), *super().hint()]
        return super().hint()

    def empty_message(self) -> str:
        if self.paged.rows.search:
            return "No row holds that text. / with nothing typed shows them all."
        return "There are no such rows."

    def row_count(self) -> int:
        return self.paged.count

    def _in_view(self) -> list[int]:
        return [0, *range(self._first_column, min(len(self._order), self._first_column + MOST_COLUMNS_IN_VIEW))]

    def columns(self) -> Sequence[Column]:
        return [self._columns[index] for index in self._in_view()]

    def fit(self, columns: Sequence[Column], room: int) -> list[int]:
        """The columns from the left, with the last in view cut short."""
        if sum(column.width + GAP for column in columns) - GAP <= room:
            return super().fit(columns, room)
        widths = []
        for column in columns:
            least = column.width if column.align == "right" else min(4, column.width)  # A number is never cut.
            widths.append(min(column.width, room) if room >= least else 0)
            room -= column.width + GAP
        return widths

    def cells(self, row: int) -> Row:
        values = self.paged[row]
        return [[(visible(_brief(values[self._order[index]])), "" if index else "muted")] for index in self._in_view()]

    def sort_by(self, sorting: Sorting | None) -> None:
        rows = self.paged.rows
        find_rows(self.jobs, rows.sorted_by(*sorting) if sorting else rows.sorted_by(None), self._show)

    def search_for(self, text: str) -> None:
        find_rows(self.jobs, self.paged.rows.searched(text), self._show)

    def do_move_sideways(self, step: int) -> None:
        self._first_column = clamp(self._first_column + step, 1, len(self._order) - 1)


class RowsScreen(Page):
    def __init__(self, results: Results, request: Request, title: str, paged: PagedRows) -> None:
        super().__init__()
        self._results, self._request, self._table = results, request, RowsPanel(title, paged)

    @property
    def scopes(self) -> Sequence[str]:
        return ("rows",)

    @property
    def _rows(self) -> RowSet:
        return self._table.paged.rows

    def compose(self) -> ComposeResult:
        yield TitleBar(partial(header_line, self._results, self._request))
        yield self._table
        yield Footer()

    def on_mount(self) -> None:
        self.set_focus(self._table)

    def do_read(self) -> None:
        if self._table.row_count():
            number, *values = self._table.paged[self._table.cursor]
            lines = tuple(zip(self._rows.table.columns, map(_readable, values), strict=True))
            self.send(show_note(Note(f"Row {int(number):,} of the file's data", lines), spaced=False))

    def do_sort(self) -> None:
        sort_by, choices = self._table.sort_by, []
        if self._rows.tabulation.selection.score_owners:
            choices.append(Choice("(most confident errors first)", partial(sort_by, None)))
        choices.append(Choice("(as in the file)", partial(sort_by, Sorting(FILE_ORDER))))
        for name in self._rows.table.columns:
            choices.append(Choice(name, partial(sort_by, Sorting(name)), "lowest first"))
            choices.append(Choice(name, partial(sort_by, Sorting(name, descending=True)), "highest first"))
        self.send(AskChoice("Sort by", matching(choices)))

    def do_search(self) -> None:
        question = "Keep the rows that hold this text in any column."
        self.send(AskText("Search", question, self._table.search_for, self._rows.search))

    def do_copy(self) -> None:
        rows = self._rows

        def as_csv() -> str:
            text = io.StringIO()
            write_rows(rows, text, most=MOST_ROWS_TO_COPY)
            return text.getvalue()

        copy(self, as_csv, f"Copied {min(len(rows), MOST_ROWS_TO_COPY)} of {len(rows):,}")

    def do_export(self) -> None:
        ask_where_to_save(self, self._results, self._request, "-rows.csv", partial(write_rows, self._rows))

    async def do_close(self) -> None:
        if not self.jobs.cancel(FINDING_ROWS):
            await super().do_close()


def _column_order(paged: PagedRows) -> list[int]:
    """The row's number, then what the count is made of, which the file may have far to the right, then the rest."""
    names, selection = paged.columns, paged.rows.tabulation.selection
    roles = selection.rows.roles
    labels = [roles.actual, *(model.predicted for model in roles.models[:3])]
    leading = [roles.key, *labels, *selection.dataset.columns.values()]

    def rank(index: int) -> int:
        if names[index] not in leading:
            return len(leading)
        values = {row[index] for row in paged.first_page}
        if names[index] in labels and len(values) == 1 and len(values.pop()) > 12:
            # The title names a cell's labels already, so long ones give way to the other columns.
            return len(leading) + 1 + leading.index(names[index])
        return leading.index(names[index])

    return [0, *sorted(range(1, len(names)), key=rank)]


def _column(name: str, values: Sequence[str]) -> Column:
    is_numeric = bool(values) and all(as_number(value) is not None for value in values if value)
    longest = max((width_of(visible(value[:200])) for value in values), default=0)
    width = max(min(width_of(visible(name)), 14), longest + 1 if is_numeric else min(longest, WIDEST_COLUMN))
    align: Align = "right" if is_numeric else "left"
    return Column(visible(name), width, align, stretch=max(0, longest - width), sorting=Sorting(name))


def _brief(value: str) -> str:
    """A long fraction is rounded, because cutting it as text could lose its exponent. Enter shows it whole."""
    number = as_number(value) if 10 < len(value) < 40 and "." in value else None
    return value[:400] if number is None or abs(number) >= 1e5 else f"{number:.5g}"


def _readable(value: str) -> str:
    left = len(value) - MOST_CHARACTERS_TO_READ
    return value if left <= 0 else f"{value[:MOST_CHARACTERS_TO_READ]}\n({left:,} more characters; x exports them)"
