"""The rows behind a count."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from confmat.analysis.rows import RowSet
from confmat.explain.notes import Note
from confmat.fitting import width_of
from confmat.reading.values import as_number
from confmat.text import counted, format_count, quoted, visible
from confmat_tui.explorer.file_commands import ask_where_to_save, copy
from confmat_tui.explorer.state import Session
from confmat_tui.toolkit.bars import Footer, TitleBar, what_is_open
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.page import Page
from confmat_tui.toolkit.picker import Choice, Picker, matching
from confmat_tui.toolkit.prompt import Prompt
from confmat_tui.toolkit.table import Column, TablePanel

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp

PAGE_CELLS = 2_000
MOST_ROWS_TO_COPY = 200
WIDEST_COLUMN = 28
MOST_CHARACTERS_TO_READ = 200_000


@dataclass(frozen=True)
class _Fetched:
    rows: RowSet
    first_page: list[tuple[str, ...]]

    @classmethod
    def of(cls, rows: RowSet) -> _Fetched:
        len(rows)
        return cls(rows, rows.page(0, _page_size(rows)))


def _page_size(rows: RowSet) -> int:
    return max(20, min(200, PAGE_CELLS // len(rows.columns)))


def open_rows(app: ConfmatApp, session: Session, title: str, rows: RowSet) -> None:
    job = Job.start(lambda: _Fetched.of(rows), "Finding the rows")
    app.jobs.run("rows", job, lambda fetched: app.push_screen(RowsScreen(session, title, fetched)))


class RowsPanel(TablePanel):
    def __init__(self, session: Session, title: str, fetched: _Fetched) -> None:
        super().__init__()
        self._session, self._title = session, title
        self._first_column = 1
        self._take(fetched)

    def _take(self, fetched: _Fetched) -> None:
        self.rows, self.cursor, self._page_size = fetched.rows, 0, _page_size(fetched.rows)
        self._fetch = lru_cache(20)(
            lambda page: self.rows.page(page * self._page_size, self._page_size) if page else fetched.first_page
        )
        names, selection = self.rows.columns, self.rows.view.selection
        roles = selection.rows.roles
        answers = [roles.actual, *(model.predicted for model in roles.models[:3])]
        leading = [roles.key, *answers, *selection.dataset.columns.values()]
        # The title names a cell's labels already, so long ones give way to the other columns.
        repeated = {
            at
            for at, name in enumerate(names)
            if name in answers
            and len({row[at] for row in fetched.first_page}) == 1
            and len(fetched.first_page[0][at]) > 12
        }
        # What the count is made of comes first, because the file may have it far to the right.
        self._order = [
            0,
            *sorted(
                range(1, len(names)),
                key=lambda at: (at in repeated, leading.index(names[at]) if names[at] in leading else len(leading)),
            ),
        ]
        self._columns = [
            self._column(names[at], [_brief(row[at]) for row in fetched.first_page[:50]]) for at in self._order
        ]
        self._columns[0] = Column(names[0], max(3, len(str(selection.table.size))))

    @staticmethod
    def _column(name: str, values: Sequence[str]) -> Column:
        numeric = bool(values) and all(as_number(value) is not None for value in values if value)
        longest = max([width_of(visible(value[:200])) for value in values] or [0])
        width = max(min(width_of(visible(name)), 14), longest + 1 if numeric else min(longest, WIDEST_COLUMN))
        return Column(
            visible(name), width, "right" if numeric and longest <= width else "left", stretch=max(0, longest - width)
        )

    @property
    def scopes(self) -> Sequence[str]:
        return ("rows", "moving")

    def heading(self) -> Line:
        rows = self.rows
        how = (
            " · most confident errors first"
            if rows.by_confidence
            else f" · by {visible(rows.sort)}{' ↓' if rows.descending else ' ↑'}"
            if rows.sort
            else ""
        )
        weight = f" · weighing {format_count(rows.weight)}" if rows.weight != len(rows) else ""
        found = f" · with {quoted(rows.search)}" if rows.search else ""
        return [(f"{counted(len(rows), 'row')}: {self._title}", ""), (found + weight + how, "muted")]

    def hint(self) -> Line:
        hidden = self._first_column > 1, sum(map(bool, self.widths)) + self._first_column - 1 < len(self._order)
        more = f"{'← ' * hidden[0]}more columns{' →' * hidden[1]}  " if any(hidden) and self.length() else ""
        return [(more, "warning"), *super().hint()] if more else super().hint()

    def empty(self) -> str:
        return (
            "No row holds that text. / with nothing typed shows them all."
            if self.rows.search
            else "There are no such rows."
        )

    def length(self) -> int:
        return len(self.rows)

    def _shown(self) -> list[int]:
        return [0, *range(self._first_column, min(len(self._order), self._first_column + 60))]

    def columns(self) -> Sequence[Column]:
        return [self._columns[place] for place in self._shown()]

    def fit(self, columns: Sequence[Column], room: int) -> list[int]:
        """From the left, with the last column in view cut short."""
        if sum(column.width + 2 for column in columns) - 2 <= room:
            return super().fit(columns, room)
        widths = []
        for column in columns:
            # A number is shown whole or not at all.
            widths.append(
                min(column.width, room)
                if room >= (column.width if column.align == "right" else min(4, column.width))
                else 0
            )
            room -= column.width + 2
        return widths

    def _row(self, row: int) -> tuple[str, ...]:
        page, at = divmod(row, self._page_size)
        return self._fetch(page)[at]

    def cells(self, row: int) -> Sequence[Line | str]:
        values = self._row(row)
        return [[(visible(_brief(values[self._order[place]])), "" if place else "muted")] for place in self._shown()]

    def do_move_sideways(self, step: int) -> None:
        self._first_column = max(1, min(self._first_column + step, len(self._order) - 1))

    async def do_read(self) -> None:
        if self.length():
            number, *values = self._row(self.cursor)
            lines = tuple((name, _readable(value)) for name, value in zip(self.rows.columns[1:], values, strict=True))
            await self.confmat.read(Note(f"Row {int(number):,} of the file's data", lines), spaced=False)

    def _show(self, rows: RowSet) -> None:
        self.confmat.jobs.run("rows", Job.start(lambda: _Fetched.of(rows), "Finding the rows"), self._take)

    async def do_sort(self) -> None:
        rows = self.rows
        choices = [Choice("(most confident errors first)", partial(self._show, rows.sorted_by(None)))] * bool(
            rows.view.selection.score_owners
        )
        choices.append(Choice("(as in the file)", partial(self._show, rows.sorted_by(""))))
        choices += [
            Choice(
                name,
                partial(self._show, rows.sorted_by(name, descending)),
                "highest first" if descending else "lowest first",
            )
            for name in rows.columns[1:]
            for descending in (False, True)
        ]
        await self.app.push_screen(Picker("Sort by", matching(choices)))

    async def do_search(self) -> None:
        question = "Keep the rows that hold this text in any column."
        await self.app.push_screen(
            Prompt("Search", question, lambda text: self._show(self.rows.searched(text)), self.rows.search)
        )

    def do_copy(self) -> None:
        def as_csv() -> str:
            text = io.StringIO()
            self.rows.write_csv(text, MOST_ROWS_TO_COPY)
            return text.getvalue()

        copy(self.confmat, as_csv, f"Copied {min(len(self.rows), MOST_ROWS_TO_COPY)} of {len(self.rows):,}")

    async def do_export(self) -> None:
        await ask_where_to_save(self.confmat, self._session, "-rows.csv", self.rows.write_csv)

    async def do_close(self) -> None:
        if not self.confmat.jobs.cancel("rows"):
            await self.app.pop_screen()


def _brief(value: str) -> str:
    """A long fraction is rounded, because cutting it as text could lose its exponent. Enter shows it whole."""
    number = as_number(value) if 10 < len(value) < 40 and "." in value else None
    return value[:400] if number is None or abs(number) >= 1e5 else f"{number:.5g}"


def _readable(value: str) -> str:
    left = len(value) - MOST_CHARACTERS_TO_READ
    return value if left <= 0 else f"{value[:MOST_CHARACTERS_TO_READ]}\n({left:,} more characters; x exports them)"


class RowsScreen(Page):
    def __init__(self, session: Session, title: str, fetched: _Fetched) -> None:
        super().__init__()
        self._session, self.table = session, RowsPanel(session, title, fetched)

    def compose(self) -> ComposeResult:
        yield TitleBar(lambda: what_is_open(self._session, self.app.size.width))
        yield self.table
        yield Footer(self.key_owners)

    def on_mount(self) -> None:
        self.set_focus(self.table)
