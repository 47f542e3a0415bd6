"""The screen of rows: their table, the detail of the one at the cursor, and the keys to review their labels."""

from __future__ import annotations

import io
from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult

from confmat.analysis.rows import FILE_ORDER, RowSet
from confmat.report.rows import write_rows
from confmat_tui.explorer.rows.detail import DetailPanel
from confmat_tui.explorer.rows.paging import FINDING_ROWS, PagedRows
from confmat_tui.explorer.rows.review import Review, ReviewBar
from confmat_tui.explorer.rows.table import RowsPanel
from confmat_tui.explorer.state import Session
from confmat_tui.explorer.stateful import SessionScreen
from confmat_tui.messages import SaveCorrections
from confmat_tui.screens.saving import ask_where_to_save, copy, name_after
from confmat_tui.toolkit.bars import Footer, TitleBar
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.messages import AskChoice, AskText
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.table import Sorting

MOST_ROWS_TO_COPY = 200
_HEIGHT_FOR_BOTH = 34
_LEAST_DETAIL_HEIGHT, _SHARE_FOR_TEXT, _SHARE_FOR_A_PICTURE = 13, 0.28, 0.45


class RowsScreen(SessionScreen):
    """The list stays as it was opened while its labels are corrected, so that no row moves under the cursor."""

    def __init__(self, session: Session, title: str, paged: PagedRows) -> None:
        super().__init__(session)
        self._table = RowsPanel(self.state, title, paged)
        self._detail = DetailPanel(self.state, self._table)
        self._review = Review(self, self._table)
        self._is_reading = False
        """True while the detail has the whole screen."""

    @property
    def scopes(self) -> Sequence[str]:
        return ("row",) if self._is_reading else ("rows",)

    def key_owners(self) -> list[KeyOwner]:
        return [self._review, self, self._detail if self._is_reading else self._table, self.shell]

    @property
    def _rows(self) -> RowSet:
        return self._table.paged.rows

    def compose(self) -> ComposeResult:
        yield TitleBar(self.header)
        yield self._table
        yield self._detail
        yield ReviewBar(self.session)
        yield Footer()

    def on_mount(self) -> None:
        self.session.rows_are_open = True
        self._show_detail(False)

    def on_unmount(self) -> None:
        self.session.rows_are_open = False

    def arrange_for(self, width: int, height: int) -> None:
        resize(self._table, shown=not self._is_reading)
        if self._is_reading:
            resize(self._detail, height=max(1, height - 3))
        else:
            has_room = height >= _HEIGHT_FOR_BOTH and self._table.row_count() > 0
            share = _SHARE_FOR_A_PICTURE if self._detail.has_shown_a_picture else _SHARE_FOR_TEXT
            resize(self._detail, height=max(_LEAST_DETAIL_HEIGHT, round(height * share)), shown=has_room)

    def _show_detail(self, is_reading: bool) -> None:
        self._is_reading = self._detail.can_focus = is_reading
        self.arrange_for(*self.app.size)
        self.set_focus(self._detail if is_reading else self._table)

    def do_read(self) -> None:
        self._show_detail(not self._is_reading and self._table.row_count() > 0)

    def do_next_row(self, step: int) -> None:
        self._table.do_move(step)

    def do_sort(self) -> None:
        sort_by, choices = self._table.sort_by, []
        if ranking := self._rows.ranking:
            choices.append(Choice(f"({ranking})", partial(sort_by, None)))
        choices.append(Choice("(as in the file)", partial(sort_by, Sorting(FILE_ORDER))))
        for key, name in self._table.sort_keys.items():
            choices.append(Choice(name, partial(sort_by, Sorting(key)), "lowest first"))
            choices.append(Choice(name, partial(sort_by, Sorting(key, descending=True)), "highest first"))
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
        self._review.in_turn(self._ask_what_to_save)

    def _ask_what_to_save(self) -> None:
        write = partial(write_rows, self._rows)
        save_rows = partial(ask_where_to_save, self, name_after(self.results, "-rows.csv"), self.state.inputs, write)
        if not (corrections := self.results.corrections):
            save_rows()
            return
        choices = [
            Choice("The corrections", partial(self.send, SaveCorrections()), corrections.summary),
            Choice("These rows", save_rows, "as they were when this list was opened"),
        ]
        self.send(AskChoice("Save as CSV", matching(choices)))

    def do_close(self) -> None:  # type: ignore[override]
        if not self.jobs.cancel(FINDING_ROWS):
            self._review.in_turn(self._leave)

    def _leave(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()
