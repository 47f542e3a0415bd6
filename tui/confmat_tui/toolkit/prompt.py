"""A dialog that asks for a line of text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from confmat.errors import InputError
from confmat.text import visible
from confmat_tui.toolkit.dialogs import Dialog
from confmat_tui.toolkit.lines import Line, sentence, wrapped
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.panel import Panel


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
        return () if self._dialog.below() else self._dialog.hints()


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
