"""The explorer: it shows one view at a time, and does what the views ask for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from confmat.analysis.column_types import cache_column_kinds
from confmat.analysis.correcting import with_corrections
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.structs import replace
from confmat_tui.explorer.commands import ExplorerCommands
from confmat_tui.explorer.file_commands import FileCommands
from confmat_tui.explorer.flipping import Flipping
from confmat_tui.explorer.matrix.grid import MatrixPanel
from confmat_tui.explorer.messages import DrillDown, PushScreen, ShowRows, SwitchView
from confmat_tui.explorer.state import Session
from confmat_tui.explorer.stateful import CHANGING, SessionScreen
from confmat_tui.explorer.tabs import TabBar
from confmat_tui.explorer.view import View
from confmat_tui.explorer.views import VIEWS
from confmat_tui.toolkit.bars import Footer, TitleBar
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.page import resize
from confmat_tui.widgets.notes import show_note

_WIDTH_FOR_ALL_EDITING_KEYS = 150


class ExplorerScreen(SessionScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tabs, self._footer = TabBar(self.state), Footer(lambda key: self.view.is_in_the_footer(key))
        self._views = {VIEWS[0].name: VIEWS[0].build(self.state)}
        """Each view is built when it is first wanted."""
        self._last_focus: dict[str, Widget | None] = {}
        self._came_from: str | None = None
        """The view that Esc returns to."""
        self._drill_down: tuple[Results, Results] | None = None
        """The slice or the model that Esc closes on its way back, and the results that it was opened from."""
        self._commands = (Flipping(self), self, ExplorerCommands(self), FileCommands(self))

    @property
    def view(self) -> View:
        return self._views[self._tabs.current]

    @property
    def scopes(self) -> Sequence[str]:
        return ("panels", "views") if self.view.TAB_MOVES_THE_FOCUS else ("views",)

    def key_owners(self) -> list[KeyOwner]:
        return [*self.view.key_owners(), *self._commands, self.shell]

    def compose(self) -> ComposeResult:
        yield TitleBar(self.header)
        yield self._tabs
        yield self.view
        yield self._footer

    async def on_mount(self) -> None:
        self.arrange_for(*self.app.size)
        self.view.enter()
        self._copy_rows_in_the_background()
        if self.state.request.by:
            await self.do_view("slices")
        elif self.state.request.best is not None:
            await self.do_view("threshold")
        elif self.state.request.rank is not None:
            await self.do_view("compare")

    def _copy_rows_in_the_background(self) -> None:
        """A large file is counted where it lies, and a small one in Python. Copying its rows makes filters quick."""
        rows = self.results.dataset.rows
        if rows is not None and (rows.loaded.table.size is None or rows.loaded.table.held):
            job = Job.start(lambda: cache_column_kinds(rows.loaded.materialize()), delay=0.3)
            self.jobs.run("copying rows", job, done=lambda _: None, failed=lambda _: None)

    def arrange_for(self, width: int, height: int) -> None:
        footer = 2 if self.state.editing and width < _WIDTH_FOR_ALL_EDITING_KEYS else 1
        resize(self._footer, height=footer)
        self.view.arrange_for(width, height - 2 - footer)

    def watch_focused(self, widget: Widget | None) -> None:
        if widget is not None and not isinstance(widget, MatrixPanel):
            self._stop_editing()

    def _stop_editing(self) -> None:
        if self.state.editing:
            self.change(replace(self.state, editing=False))

    async def on_switch_view(self, message: SwitchView) -> None:
        name, current = message.name, self._tabs.current
        self._came_from = current if message.returning else None
        self._last_focus[current] = self.focused
        self._stop_editing()
        with self.app.batch_update():
            if name not in self._views:
                view = next(entry for entry in VIEWS if entry.name == name).build(self.state)
                await self.mount(view, before=self._footer)
                self._views[name] = view
            self._tabs.current = name
            for other, view in self._views.items():
                resize(view, shown=other == name)
            self.arrange_for(*self.app.size)
            self.view.enter(message.target)

    async def on_drill_down(self, message: DrillDown) -> None:
        if message.results.corrections != self.results.corrections:  # A view shows its last results until it has new.
            raise InputError("The corrections are still being counted here. Press Enter again in a moment.")
        self._drill_down = message.results, self.results
        self.change(self.state.changed_to(message.results))
        await self.on_switch_view(SwitchView("matrix", message.cell, returning=True))
        self.tell("Esc goes back.")

    def on_show_rows(self, message: ShowRows) -> None:
        from confmat_tui.explorer.rows.paging import find_rows
        from confmat_tui.explorer.rows.screen import RowsScreen

        if CHANGING in self.jobs:  # These rows are of counts that are about to be replaced.
            raise InputError("The counts were still changing. Press Enter again for their rows.")
        make = partial(RowsScreen, self.session, message.title)
        find_rows(self.jobs, message.rows, lambda paged: self.app.push_screen(make(paged)))

    async def on_push_screen(self, message: PushScreen) -> None:
        await self.app.push_screen(message.make(self.session))

    async def do_view(self, name: str) -> None:
        await self.on_switch_view(SwitchView(name, self.view.target_in(name)))

    def do_note(self) -> None:
        if note := self.view.note():
            self.send(show_note(note))

    async def do_back(self) -> None:
        if self.jobs.cancel_all(labelled_only=True):
            self.tell("Stopped.")
        elif self._came_from is not None:
            await self._return_to(self._came_from)
        elif not self.view.back():
            await self.back_out()

    async def back_out(self) -> None:
        """What Esc does when there is no view or panel to go back to: hide the old values and the marks."""
        if self.state.history and self.state.before is None:
            self.tell("Press u to undo the last filter, threshold, merge or edit.")
        self.change(replace(self.state, before=None, marked=(), reloaded=False))

    def _close_the_drill_down(self) -> None:
        """Return to the whole, unless the part has been changed since. Labels corrected in it stay corrected."""
        if self._drill_down is None:
            return
        (part, whole), now, self._drill_down = self._drill_down, self.results, None
        if part is now and self.state.history:
            self.change(replace(self.state.undone(), before=None))
        elif part.corrections != now.corrections and (part.dataset, part.condition) == (now.dataset, now.condition):
            self.recount(
                lambda: with_corrections(whole, now.corrections.carried(now.dataset, whole.dataset)),
                "Counting the corrections",
                lambda results: self.change(self.state.showing(results, whole, undoable=True)),
            )

    async def _return_to(self, name: str) -> None:
        self._close_the_drill_down()
        with self.app.batch_update():
            await self.on_switch_view(SwitchView(name))
            self.set_focus(self._last_focus[name])
