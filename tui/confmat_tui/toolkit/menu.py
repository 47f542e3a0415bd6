"""A fixed list of choices, in a panel of its own."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.text import visible
from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.table import Column, Row, TablePanel


class Menu(TablePanel):
    HAS_HEADER = False

    def __init__(self, title: str, choices: Sequence[Choice]) -> None:
        super().__init__()
        self._title, self.choices = title, choices

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving", "menu")

    def heading(self) -> Line:
        return [(self._title, "")]

    def row_count(self) -> int:
        return len(self.choices)

    def columns(self) -> Sequence[Column]:
        longest = max(len(choice.name) for choice in self.choices)
        return [Column("", longest, "left"), Column("", 10, "left", stretch=80)]

    def cells(self, row: int) -> Row:
        return [visible(self.choices[row].name), [(visible(self.choices[row].detail), "muted")]]

    def do_choose(self) -> object:
        return self.choices[self.cursor].choose()
