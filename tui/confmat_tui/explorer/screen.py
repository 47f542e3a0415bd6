"""The explorer: five views of one session."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module

from textual.app import ComposeResult
from textual.widget import Widget

from confmat.analysis.filtering import cache_column_kinds
from confmat.analysis.results import Results
from confmat.analysis.rows import RowSet
from confmat_tui.explorer.commands import Exploring
from confmat_tui.explorer.file_commands import FileCommands
from confmat_tui.explorer.flipping import Flipping
from confmat_tui.explorer.matrix.view import MatrixView
from confmat_tui.explorer.state import Session
from confmat_tui.explorer.view import View
from confmat_tui.keys import KeyOwner
from confmat_tui.toolkit.bars import Footer, TabBar, TitleBar, what_is_open
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.page import Page, resize

VIEWS = ("Matrix", "Classes", "Threshold", "Slices", "Compare")
MATRIX, CLASSES, THRESHOLD, SLICES, COMPARE = range(len(VIEWS))


class ExplorerScreen(Page):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.matrix_view = MatrixView(self)
        self.current = MATRIX
        self.came_from: int | None = None
        """The view that Esc returns to."""
        self.undo_on_return: Results | None = None
        """What going in opened, such as a slice, which going back closes."""
        self._left_at: dict[int, Widget | None] = {}
        self._views: dict[int, View] = {MATRIX: self.matrix_view}
        self._footer = Footer(self.key_owners)
        self._commands = (Flipping(session), self, Exploring(self), FileCommands(self))

    @property
    def view(self) -> View:
        return self._views[self.current]

    @property
    def scopes(self) -> Sequence[str]:
        return () if self.current in (THRESHOLD, SLICES) else ("panels",)

    def key_owners(self) -> list[KeyOwner]:
        return [*self.view.key_owners(), *self._commands, self.confmat]

    def compose(self) -> ComposeResult:
        yield TitleBar(lambda: what_is_open(self.session, self.app.size.width))
        yield TabBar(self.session, VIEWS, self._tab_style)
        yield self.matrix_view
        yield self._footer

    async def on_mount(self) -> None:
        self.arrange_for(*self.app.size)
        self.view.enter()
        if (rows := self.session.results.dataset.rows) is not None and rows.loaded.table.size is None:
            # Copy a large file's rows now, so that opening or filtering them is quick later.
            self.confmat.jobs.run(
                "keeping",
                Job.start(lambda: cache_column_kinds(rows.loaded.materialize()), delay=0.3),
                lambda _: None,
                lambda _: None,
            )
        if self.session.request.by is not None:
            await self.switch_to(SLICES)

    def arrange_for(self, width: int, height: int) -> None:
        footer = 2 if self.session.editing and width < 150 else 1
        resize(self._footer, height=footer)
        self.view.arrange_for(width, height - 2 - footer)

    async def switch_to(self, place: int, returning: bool = False, refocus: bool = True) -> View:
        """Each view is built when it is first wanted."""
        self.came_from = self.current if returning else None
        self.session.editing, self.session.lit = False, None
        self._left_at[self.current] = self.focused
        with self.app.batch_update():
            if place not in self._views:
                name = VIEWS[place]
                view: View = getattr(import_module(f"confmat_tui.explorer.{name.lower()}.view"), f"{name}View")(self)
                await self.mount(view, before=self._footer)
                self._views[place] = view
            self.current = place
            for at, each in self._views.items():
                resize(each, shown=at == place)
            self.arrange_for(*self.app.size)
            self.view.enter()
            if not refocus:
                self.set_focus(self._left_at[place])
        return self.view

    async def show_cell(self, row: int, column: int) -> None:
        await self.switch_to(MATRIX, returning=True)
        self.matrix_view.grid.go_to(row, column)

    async def go_into(self, results: Results) -> None:
        """Open a slice's or a model's matrix."""
        self.session.change(results)
        self.undo_on_return = results
        await self.switch_to(MATRIX, returning=True)
        self.confmat.message = "Esc goes back."

    def show_rows(self, title: str, rows: RowSet) -> None:
        from confmat_tui.screens.rows import open_rows

        open_rows(self.confmat, self.session, title, rows)

    def _tab_style(self, place: int) -> str:
        results = self.session.results
        supported = {THRESHOLD: bool(results.selection.score_owners), SLICES: results.dataset.rows is not None}
        supported[COMPARE] = results.has_rivals
        return "accent cursor" if place == self.current else "" if supported.get(place, True) else "faint"
