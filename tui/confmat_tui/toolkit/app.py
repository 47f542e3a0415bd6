"""An app that can open the toolkit's dialogs. They are imported on first use, to keep the first frame quick."""

from __future__ import annotations

from functools import partial

from confmat.errors import InputError
from confmat_tui.toolkit.choices import matching
from confmat_tui.toolkit.help import help_lines, palette_choices
from confmat_tui.toolkit.messages import AskChoice, AskText, ShowText
from confmat_tui.toolkit.shell import Shell

_NEXT_THEME = {"dark": "light", "light": "ansi", "ansi": "dark"}


class ToolkitApp(Shell):
    async def on_show_text(self, message: ShowText) -> None:
        from confmat_tui.toolkit.dialogs import Reader

        await self.push_screen(Reader(message))

    async def on_ask_text(self, message: AskText) -> None:
        from confmat_tui.toolkit.prompt import Prompt

        await self.push_screen(Prompt(message))

    async def on_ask_choice(self, message: AskChoice) -> None:
        from confmat_tui.toolkit.picker import Picker

        await self.push_screen(Picker(message))

    def on_text_selected(self) -> None:
        # Ctrl-C quits, so text is copied as soon as it is selected, as tmux does.
        if text := self.screen.get_selected_text():
            self.copy_to_clipboard(text)
            self.status = "Copied the selected text."
            self.redraw()

    async def do_help(self) -> None:
        await self.on_show_text(ShowText("Keys", partial(help_lines, self.active_keys())))

    async def do_palette(self) -> None:
        await self.on_ask_choice(AskChoice("Commands", matching(palette_choices(self.active_keys()))))

    def do_theme(self) -> None:
        if self.theme not in _NEXT_THEME:
            raise InputError("Colours are off, because NO_COLOR is set or the terminal has none.")
        self.theme = _NEXT_THEME[self.theme]
