"""The second view: a line for each class, and the worst confusions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container

from confmat_tui.explorer.classes.confusions import ConfusionsPanel
from confmat_tui.explorer.classes.table import ClassesPanel
from confmat_tui.explorer.matrix.grouping import Grouping
from confmat_tui.explorer.view import View
from confmat_tui.keys import KeyOwner
from confmat_tui.toolkit.page import resize

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen

SIDE_BY_SIDE = 130
_FOLDED = 1


class ClassesView(View):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__(explorer)
        self._class_table, self._confusions = ClassesPanel(explorer), ConfusionsPanel(explorer)
        self._tables = Container(self._class_table, self._confusions)
        self._grouping = Grouping(
            explorer,
            lambda: [self._class_table.label] if self._class_table.active else self._confusions.labels_at_cursor(),
        )

    def compose(self) -> ComposeResult:
        yield self._tables
        yield self.note_panel

    def key_owners(self) -> list[KeyOwner]:
        return [*super().key_owners(), self._grouping]

    def enter(self) -> None:
        self.explorer.set_focus(self._class_table)

    def enter_confusions(self) -> None:
        self._confusions.cursor = 0
        self.explorer.set_focus(self._confusions)

    def arrange_for(self, width: int, height: int) -> None:
        note = 4 if height < 24 else 6
        resize(self.note_panel, height=note, shown=height >= 14)
        beside, room = width >= SIDE_BY_SIDE, height - note * (height >= 14)
        self._tables.set_class(beside, "beside")
        wanted = self._class_table.length() + 7
        # Short of room for both, the table in focus gets all but a hint of the other.
        if wanted + 7 > room:
            wanted = room * 3 // 5 if room > 26 else _FOLDED if self._confusions.active else room - _FOLDED
        resize(self._class_table, width * 3 // 5 if beside else width, room if beside else max(_FOLDED, wanted))
