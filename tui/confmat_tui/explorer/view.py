"""The base of the explorer's views."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.containers import Vertical

from confmat.explain.notes import Note
from confmat_tui.keys import KeyOwner
from confmat_tui.toolkit.panel import Panel
from confmat_tui.widgets.notes import NotePanel

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen


class View(Vertical):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__()
        self.explorer, self.session = explorer, explorer.session
        self.note_panel = NotePanel(self.note)

    @property
    def panel(self) -> Panel | None:
        focused = self.explorer.focused
        return focused if isinstance(focused, Panel) and self in focused.ancestors else None

    def key_owners(self) -> list[KeyOwner]:
        return [self.panel] if self.panel else []

    def note(self) -> Note | None:
        return self.panel.note() if self.panel else None

    def enter(self) -> None:
        """Take the focus."""
        raise NotImplementedError

    def arrange_for(self, width: int, height: int) -> None:
        raise NotImplementedError

    def back(self) -> bool:
        """Handle Esc, if this view has somewhere to go back to."""
        return False
