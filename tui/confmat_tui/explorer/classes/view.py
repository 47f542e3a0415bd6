"""The second view: a line for each class, and the worst confusions."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from confmat.matrix import ConfusionMatrix
from confmat.text import quoted
from confmat_tui.explorer.classes.confusions import ConfusionsPanel
from confmat_tui.explorer.classes.entities import EntitiesPanel
from confmat_tui.explorer.classes.table import ClassesPanel
from confmat_tui.explorer.matrix.grouping import Grouping
from confmat_tui.explorer.matrix.metric_choice import is_binary
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.panel import FOLDED
from confmat_tui.widgets.preview import MatrixPreview

SIDE_BY_SIDE_FROM = 130
_TABLE_OVERHEAD = 7
"""The lines of a table that are not its rows."""
_ENTITIES_OVERHEAD, _CONFUSIONS_OVERHEAD = 5, 3
_WHOLE_NOTE = 5
_WIDTH_FOR_OUTCOMES, _HEIGHT_FOR_OUTCOMES = 100, 11


class ClassesView(View):
    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._class_table, self._confusions = ClassesPanel(state), ConfusionsPanel(state)
        self._outcomes = MatrixPreview()
        self._outcomes_are_for: object = None
        self._tables = Container(self._class_table, Horizontal(self._outcomes, self._confusions))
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
        whole = self._class_table.row_count() + _TABLE_OVERHEAD
        confusions = self._confusions.row_count() + _CONFUSIONS_OVERHEAD
        is_short = height < 24 and whole + confusions + _WHOLE_NOTE > height
        note, shows_note = _WHOLE_NOTE - is_short, height >= 14
        resize(self.note_panel, height=note, shown=shows_note)
        room = height - note if shows_note else height
        entities = self._entities_height(room)
        resize(self._entities, height=entities, shown=entities > 0)
        room -= entities
        shows_outcomes = width >= _WIDTH_FOR_OUTCOMES and room - whole >= _HEIGHT_FOR_OUTCOMES
        is_beside = width >= SIDE_BY_SIDE_FROM and not shows_outcomes
        self._tables.set_class(is_beside, "beside")
        if is_beside:
            resize(self._class_table, width * 3 // 5, room)
        else:
            resize(self._class_table, width, max(FOLDED, self._stacked_height(room, confusions)))
        resize(self._outcomes, shown=shows_outcomes)
        if shows_outcomes:
            self._show_outcomes(self._class_table.label)

    def _show_outcomes(self, label: str) -> None:
        """The four counts that a class's precision, recall and F1 are made of."""
        evidence = self.results.counts_evidence
        self._outcomes.title = [(f"{quoted(label)} against the rest", ""), (" · counts", "muted")]
        if self._outcomes_are_for != (self.results.tabulation, label):
            self._outcomes_are_for = self.results.tabulation, label
            counts = evidence.tally.classes.of(evidence.members.index(label))
            cells = [[counts.tp, counts.fn], [counts.fp, counts.tn]]
            matrix = ConfusionMatrix.from_dense([label, f"not {label}"], cells)
            self._outcomes.show(evidence.matrix if is_binary(self.results) else matrix, label)

    def _entities_height(self, room: int) -> int:
        """The height of the table of entities, which is 0 unless the rows are tagged tokens."""
        if not self._entities.row_count():
            return 0
        whole = self._entities.row_count() + _ENTITIES_OVERHEAD
        if self._entities.active:
            return max(FOLDED, min(whole, room - 2 * FOLDED))
        return whole if whole + 2 * _TABLE_OVERHEAD <= room else FOLDED

    def _stacked_height(self, room: int, confusions: int) -> int:
        """The height of the table of classes above that of the confusions."""
        whole = self._class_table.row_count() + _TABLE_OVERHEAD
        if whole + min(confusions, _TABLE_OVERHEAD) <= room:
            return whole
        if room > 26:
            return room * 3 // 5
        # Short of room for both, the table in focus gets all but the other's title.
        return FOLDED if self._confusions.active else room - FOLDED

    def _classes_at_cursor(self) -> list[str]:
        if self._entities.active:
            return []
        return [self._class_table.label] if self._class_table.active else self._confusions.classes_at_cursor()
