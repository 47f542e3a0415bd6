"""A dialog with a list that narrows as you type."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from confmat.fitting import width_of
from confmat.text import visible
from confmat_tui.toolkit.lines import Line, line_width
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.panel import Panel
from confmat_tui.toolkit.prompt import Prompt
from confmat_tui.toolkit.table import Column, TablePanel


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
