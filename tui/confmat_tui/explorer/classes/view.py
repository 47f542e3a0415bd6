"""The second view: a line for each class, and the worst confusions."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Container

from confmat_tui.explorer.classes.confusions import ConfusionsPanel
from confmat_tui.explorer.classes.entities import EntitiesPanel
from confmat_tui.explorer.classes.table import ClassesPanel
from confmat_tui.explorer.matrix.grouping import Grouping
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.page import resize

SIDE_BY_SIDE_FROM = 130
_FOLDED = 1
_TABLE_OVERHEAD = 7
"""The lines of a table that are not its rows."""
_ENTITIES_OVERHEAD = 5


class ClassesView(View):
    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._class_table, self._confusions = ClassesPanel(state), ConfusionsPanel(state)
        self._tables = Container(self._class_table, self._confusions)
        self._entities = EntitiesPanel(state)
        self._grouping = Grouping(self, self._classes_at_cursor)

    def compose(self) -> ComposeResult:
        yield self._entities
        yield self._tables
        yield self.note_panel

    def key_owners(self) -> list[KeyOwner]:
        return [*super().key_owners(), self._grouping]

    def enter(self, target: object = None) -> None:
        """The target "confusions" is the worst confusion."""
        if target == "confusions":
            self._confusions.cursor = 0
            self.screen.set_focus(self._confusions)
        else:
            self.screen.set_focus(self._entities if self._entities.row_count() else self._class_table)

    def arrange_for(self, width: int, height: int) -> None:
        note, shows_note = 4 if height < 24 else 6, height >= 14
        resize(self.note_panel, height=note, shown=shows_note)
        room = height - note if shows_note else height
        entities = self._entities_height(room)
        resize(self._entities, height=entities, shown=entities > 0)
        room -= entities
        self._tables.set_class(width >= SIDE_BY_SIDE_FROM, "beside")
        if width >= SIDE_BY_SIDE_FROM:
            resize(self._class_table, width * 3 // 5, room)
        else:
            resize(self._class_table, width, max(_FOLDED, self._stacked_height(room)))

    def _entities_height(self, room: int) -> int:
        """The height of the table of entities, which is 0 unless the rows are tagged tokens."""
        if not self._entities.row_count():
            return 0
        whole = self._entities.row_count() + _ENTITIES_OVERHEAD
        if self._entities.active:
            return max(_FOLDED, min(whole, room - 2 * _FOLDED))
        return whole if whole + 2 * _TABLE_OVERHEAD <= room else _FOLDED

    def _stacked_height(self, room: int) -> int:
        """The height of the table of classes above that of the confusions."""
        whole = self._class_table.row_count() + _TABLE_OVERHEAD
        if whole + _TABLE_OVERHEAD <= room:
            return whole
        if room > 26:
            return room * 3 // 5
        # Short of room for both, the table in focus gets all but the other's title.
        return _FOLDED if self._confusions.active else room - _FOLDED

    def _classes_at_cursor(self) -> list[str]:
        if self._entities.active:
            return []
        return [self._class_table.label] if self._class_table.active else self._confusions.classes_at_cursor()
