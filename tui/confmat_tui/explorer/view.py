"""The base of the explorer's views."""

from __future__ import annotations

from typing import ClassVar

from textual.containers import Vertical

from confmat.explain.notes import Note
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.toolkit.keys import Key, KeyOwner
from confmat_tui.toolkit.panel import Panel
from confmat_tui.widgets.notes import NotePanel


class Explained:
    """For a panel that has something to say about the thing under its cursor."""

    def note(self) -> Note | None:
        raise NotImplementedError


class View(Vertical, Stateful):
    """One of the numbered tabs. A subclass gives `compose`, `enter` and `arrange_for`."""

    TAB_MOVES_THE_FOCUS: ClassVar[bool] = True

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.note_panel = NotePanel(self.note)

    @property
    def focused_panel(self) -> Panel | None:
        focused = self.screen.focused
        return focused if isinstance(focused, Panel) and self in focused.ancestors else None

    def key_owners(self) -> list[KeyOwner]:
        panel = self.focused_panel
        return [panel] if panel else []

    def is_in_the_footer(self, key: Key) -> bool:
        """Whether a key that works now, and has a label, is worth its room. The first view offers the teaching."""
        return key.action not in ("advise", "learn")

    def note(self) -> Note | None:
        panel = self.focused_panel
        return panel.note() if isinstance(panel, Explained) else None

    def enter(self, target: object = None) -> None:
        """Take the focus, and put the cursor on the target if there is one."""
        raise NotImplementedError

    def target_in(self, view: str) -> object:
        """What another view is to begin on, when the user goes there from this one by its key."""
        return None

    def arrange_for(self, width: int, height: int) -> None:
        """Give the panels their data and their sizes. Called before each redraw."""
        raise NotImplementedError

    def back(self) -> bool:
        """Handle Esc, and return whether this view had somewhere to go back to."""
        return False
