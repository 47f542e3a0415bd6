"""The base of every dialog, and the one that shows text to read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from textual.app import ComposeResult

from confmat.explain.notes import Note
from confmat.text import visible
from confmat_tui.keys import KeyOwner
from confmat_tui.toolkit.bars import footer_keys, key_hints
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.page import Page, resize
from confmat_tui.toolkit.panel import Panel
from confmat_tui.widgets.notes import note_lines

WIDEST = 92


class Dialog(Page):
    DEFAULT_CLASSES = "dialog"

    def key_owners(self) -> list[KeyOwner]:
        return super().key_owners()[:-1]

    def hints(self) -> Line:
        return key_hints(footer_keys(self.key_owners()))

    @property
    def room(self) -> int:
        return min(WIDEST, max(10, self.app.size.width - 4))


class ScrollingText(Panel, can_focus=True):
    def __init__(self, title: str, lines: Callable[[int], Sequence[Line]]) -> None:
        super().__init__()
        self._title, self.lines = title, lines
        self._top, self._page, self._length = 0, 1, 0

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",)

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines = self.lines(width)
        self._page, self._length = height, len(lines)
        self._top = max(0, min(self._top, len(lines) - height))
        return lines[self._top : self._top + height]

    def heading(self) -> Line:
        return [(visible(self._title), "")]

    def hint(self) -> Line:
        more = [("↓ more ", "warning")] if self._top + self._page < self._length else []
        return [*more, *(self.screen.hints() if isinstance(self.screen, Dialog) else ())]

    def do_move(self, step: int) -> None:
        self._top = max(0, self._top + step)

    def do_page(self, step: int) -> None:
        self.do_move(step * self._page)

    do_move_sideways = do_page

    def do_jump(self, step: int) -> None:
        self.do_move(step * self._length)


class Reader(Dialog):
    def __init__(self, title: str, lines: Callable[[int], Sequence[Line]]) -> None:
        super().__init__()
        self._text = ScrollingText(title, lines)

    @classmethod
    def of(cls, note: Note, spaced: bool) -> Reader:
        return cls(note.title, cache(lambda width: note_lines(note, width, spaced)))

    @property
    def scopes(self) -> Sequence[str]:
        return ("reader",)

    def compose(self) -> ComposeResult:
        yield self._text

    def on_mount(self) -> None:
        self.set_focus(self._text)

    def arrange_for(self, width: int, height: int) -> None:
        resize(self._text, self.room, max(3, min(height - 2, len(self._text.lines(self.room - 4)) + 2)))
