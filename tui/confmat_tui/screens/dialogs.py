"""Small dialogs: read a note, answer a question, or pick from a list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from confmat.errors import InputError
from confmat.explain.notes import Note
from confmat.fitting import width_of
from confmat.text import visible
from confmat_tui.keys import KeyOwner
from confmat_tui.screens.page import Page, resize
from confmat_tui.widgets.bars import footer_keys, key_hints
from confmat_tui.widgets.lines import Line, line_width, sentence, wrapped
from confmat_tui.widgets.notes import note_lines
from confmat_tui.widgets.panel import Panel
from confmat_tui.widgets.table import Column, TablePanel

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


class _Question(Panel):
    """The frame around a dialog's text box, with the question above the box and any error below."""

    def __init__(self, dialog: Prompt) -> None:
        super().__init__()
        self._dialog = dialog

    @property
    def active(self) -> bool:
        return True

    def above(self, width: int) -> list[Line]:
        return [
            line for part in self._dialog.question.splitlines() for line in wrapped(sentence(part, "muted"), width)
        ][:8]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        error = self._dialog.error
        return [
            *self.above(width),
            [("›", "accent strong")],
            *(wrapped(sentence(error, "warning"), width) if error else ()),
        ]

    def heading(self) -> Line:
        return [(visible(self._dialog.heading), "")]

    def hint(self) -> Line:
        return () if isinstance(self._dialog, Picker) else self._dialog.hints()


class Prompt(Dialog):
    """`accept` may raise InputError, which is shown under the text so that it can be mended."""

    def __init__(
        self, heading: str, question: str, accept: Callable[[str], Any], text: str = "", error: str = ""
    ) -> None:
        super().__init__()
        self.heading, self.question, self.error, self._accept = heading, question, error, accept
        self.input = Input(visible(text), compact=True, select_on_focus=False)
        self.input.cursor_blink = False
        self._frame = _Question(self)

    @property
    def scopes(self) -> Sequence[str]:
        return ("prompt",)

    def compose(self) -> ComposeResult:
        yield Vertical(self._frame, self.input, *self.below())

    def below(self) -> Sequence[Panel]:
        return ()

    def on_mount(self) -> None:
        self.set_focus(self.input)
        # A suggestion is selected, so that typing replaces it. Text that was refused is there to be mended.
        self.input.action_end()
        if not self.error:
            self.input.select_all()

    async def unbound_key(self, name: str, character: str | None) -> None:
        if character:
            self.input.replace(character, *self.input.selection)
        elif (found := self.active_bindings.get(name)) and found.node is self.input:
            await self.app.run_action(found.binding.action, self.input)

    def on_input_changed(self) -> None:
        if self.input.value != (shown := visible(self.input.value)):
            self.input.value = shown  # Pasted control characters.
        self.redraw()

    def arrange_for(self, width: int, height: int) -> None:
        lines = len(self._frame.draw(self.room - 4, height))
        resize(self.query_one(Vertical), self.room)
        resize(self._frame, height=lines + 2)
        resize(self.input, self.room - 6)
        offset = (4, 1 + len(self._frame.above(self.room - 4)))
        if (self.input.styles.offset.x.value, self.input.styles.offset.y.value) != offset:
            self.input.styles.offset = offset

    async def do_accept(self) -> None:
        text = self.input.value
        await self.do_close()
        try:
            await self.confmat.call(lambda: self._accept(text))
        except InputError as error:
            await self.app.push_screen(Prompt(self.heading, self.question, self._accept, text, str(error)))


@dataclass(frozen=True)
class Choice:
    name: str
    choose: Callable[[], Any]
    detail: str = ""
    key: str = ""
    """A key or a value, shown before the detail."""


def matching(choices: Sequence[Choice]) -> Callable[[str], Sequence[Choice]]:
    """Those with every typed word in their name, then those with them in their detail."""

    def search(text: str) -> list[Choice]:
        words = text.casefold().split()
        named = [choice for choice in choices if all(word in choice.name.casefold() for word in words)]
        described = [
            choice for choice in choices if all(word in f"{choice.name} {choice.detail}".casefold() for word in words)
        ]
        return [*named, *(choice for choice in described if choice not in named)]

    return search


class _Choices(TablePanel, can_focus=False):
    has_header = False

    def __init__(self, picker: Picker) -> None:
        super().__init__()
        self._picker = picker

    @property
    def active(self) -> bool:
        return True

    def length(self) -> int:
        return len(self._picker.choices)

    def columns(self) -> Sequence[Column]:
        choices = self._picker.choices[:300]
        name, key, detail = (
            max(width_of(visible(getattr(choice, part)[:120])) for choice in choices)
            for part in ("name", "key", "detail")
        )
        narrow = min(name, 30 if detail else 12)
        return [
            Column("", narrow, "left", stretch=0 if detail else name - narrow),
            Column("", key),
            Column("", min(detail, 1), "left", stretch=detail),
        ]

    def cells(self, row: int) -> Sequence[Line | str]:
        choice = self._picker.choices[row]
        return [visible(choice.name), [(choice.key, "accent")], [(visible(choice.detail), "muted")]]

    def empty(self) -> str:
        return "Nothing matches."

    def hint(self) -> Line:
        place = super().hint()
        return [*place, *self._picker.hints()] if line_width(place) + 40 < self.size.width else self._picker.hints()


class Picker(Prompt):
    """A list that narrows as you type."""

    def __init__(
        self, heading: str, search: Callable[[str], Sequence[Choice]], question: str = "", text: str = ""
    ) -> None:
        super().__init__(heading, question, lambda _: None, text)
        self._search = search
        self._found = text, search(text)
        self._tallest = max(1, len(search("") if text else self._found[1]))
        self._list = _Choices(self)

    @property
    def scopes(self) -> Sequence[str]:
        return ("picker", "prompt")

    @property
    def choices(self) -> Sequence[Choice]:
        if self._found[0] != self.input.value:
            self._found, self._list.cursor = (self.input.value, self._search(self.input.value)), 0
        return self._found[1]

    def below(self) -> Sequence[Panel]:
        return (self._list,)

    def arrange_for(self, width: int, height: int) -> None:
        super().arrange_for(width, height)
        self._tallest = max(self._tallest, len(self.choices))
        room = height - 4 - len(self._frame.draw(self.room - 4, height))
        resize(self._list, height=max(3, min(room, self._tallest + 2, 30)))

    def do_move(self, step: int) -> None:
        self._list.do_move(step)

    def do_page(self, step: int) -> None:
        self._list.do_page(step)

    async def do_accept(self) -> None:
        if self.choices:
            choice = self.choices[self._list.cursor]
            await self.do_close()
            await self.confmat.call(choice.choose)
