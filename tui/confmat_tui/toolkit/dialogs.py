"""The base of every dialog, and the one that shows text to read."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.screen import ModalScreen

from confmat_tui.toolkit.bars import footer_keys, key_hints
from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.lines import Line, clickable
from confmat_tui.toolkit.messages import ShowText
from confmat_tui.toolkit.page import Page, resize
from confmat_tui.toolkit.scrolling import ScrollingText

WIDEST = 92


class Dialog(ModalScreen[None], Page, inherit_bindings=False):
    """The keys that work everywhere else do not work here, and a click outside closes it."""

    def key_owners(self) -> list[KeyOwner]:
        return [owner for owner in super().key_owners() if owner is not self.shell]

    @property
    def box_width(self) -> int:
        return min(WIDEST, max(10, self.app.size.width - 4))

    def on_click(self) -> None:
        # The dialog's panel keeps the clicks inside it.
        self.press("escape")


class _DialogText(ScrollingText):
    def hint(self) -> Line:
        line = key_hints(footer_keys(self))
        if self.top + self.page_size < self.total_rows:
            line[:0] = clickable([("↓ more ", "warning")], "pagedown")
        if self.text_selection is not None:
            line[:0] = [(f"{self.shell.status} ", "warning")]  # The footer, which would say so, is dimmed.
        return line


class Reader(Dialog):
    def __init__(self, request: ShowText) -> None:
        super().__init__()
        self._text = _DialogText(request.title, request.lines)

    @property
    def scopes(self) -> Sequence[str]:
        return ("reader",)

    def compose(self) -> ComposeResult:
        yield self._text

    def on_mount(self) -> None:
        self.set_focus(self._text)

    def arrange_for(self, width: int, height: int) -> None:
        lines = self._text.lines(self.box_width - 4)
        resize(self._text, self.box_width, max(3, min(height - 2, len(lines) + 2)))
