"""Dialogs with a box to type in, and the one that asks for a line of text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Input

from confmat.errors import InputError
from confmat.text import visible
from confmat_tui.toolkit.bars import footer_keys, key_hints
from confmat_tui.toolkit.dialogs import Dialog
from confmat_tui.toolkit.lines import Line, paragraphs
from confmat_tui.toolkit.messages import AskText
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.panel import Panel

MOST_QUESTION_LINES = 8


class DialogFrame(Panel):
    """The frame and the fixed text of a dialog. Textual's controls are its children, and are drawn over it."""

    def __init__(self, title: str, *controls: Widget) -> None:
        super().__init__(*controls)
        self._title = title
        self.body: Sequence[Line] = ()
        self.remark: Line = ()
        """Shown before the keys, in the bottom of the frame."""

    @property
    def active(self) -> bool:
        return True

    def draw(self, width: int, height: int) -> Sequence[Line]:
        return self.body

    def heading(self) -> Line:
        return [(visible(self._title), "")]

    def hint(self) -> Line:
        return [*self.remark, *key_hints(footer_keys(self))]


class InputDialog(Dialog):
    """A question above a text box, with room below it for a message and for more controls."""

    def __init__(self, title: str, question: str, text: str = "", *below: Widget) -> None:
        super().__init__()
        self._question = question
        self.input = Input(visible(text), compact=True, select_on_focus=False)
        self.input.cursor_blink = False  # Each blink would be sent to the terminal.
        self.frame = DialogFrame(title, self.input, *below)

    @property
    def scopes(self) -> Sequence[str]:
        return ("prompt",)

    def compose(self) -> ComposeResult:
        yield self.frame

    def on_mount(self) -> None:
        self.set_focus(self.input)
        self.place_cursor()
        self.arrange_for(*self.app.size)

    def place_cursor(self) -> None:
        self.input.action_end()

    async def unbound_key(self, name: str, character: str | None) -> None:
        # The box gets its keys from here, and not through its queue, so that they stay in order with Enter.
        if character:
            self.input.replace(character, *self.input.selection)
        elif (found := self.active_bindings.get(name)) and found.node is self.input:
            await self.app.run_action(found.binding.action, self.input)

    def paste(self, text: str) -> None:
        self.input.replace(visible(" ".join(text.strip("\r\n").splitlines())), *self.input.selection)

    def on_input_changed(self) -> None:
        if self.input.value != (shown := visible(self.input.value)):
            self.input.value = shown  # Ctrl-V pastes what the app last copied, which may hold control characters.
        self.redraw()

    def arrange_frame(self, under_the_box: Sequence[Line]) -> int:
        """Lay out the question, the box and the lines under it. Returns their height, with the frame's."""
        question = paragraphs(self._question, self.box_width - 4, "muted") if self._question else []
        question = question[:MOST_QUESTION_LINES]
        self.frame.body = [*question, [("›", "accent strong")], *under_the_box]
        margin = (1 + len(question), 2, len(under_the_box), 4)
        if self.input.styles.margin != margin:
            self.input.styles.margin = margin
        return len(self.frame.body) + 2


class Prompt(InputDialog):
    def __init__(self, request: AskText) -> None:
        super().__init__(request.title, request.question, request.text)
        self._request = request

    def place_cursor(self) -> None:
        # A suggestion is selected, so that typing replaces it. Text that was refused is there to be mended.
        super().place_cursor()
        if not self._request.error:
            self.input.select_all()

    def arrange_for(self, width: int, height: int) -> None:
        error = paragraphs(self._request.error, self.box_width - 4, "warning") if self._request.error else []
        resize(self.frame, self.box_width, self.arrange_frame(error))

    async def do_accept(self) -> None:
        text = self.input.value
        await self.do_close()
        try:
            await self.shell.call(partial(self._request.accept, text))
        except InputError as error:
            await self.app.push_screen(Prompt(replace(self._request, text=text, error=str(error))))
