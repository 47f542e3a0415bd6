"""The base of every screen and dialog."""

from __future__ import annotations

from collections.abc import Iterator

from textual.screen import Screen
from textual.widget import Widget

from confmat_tui.toolkit.keys import KeyOwner
from confmat_tui.toolkit.panel import Panel
from confmat_tui.toolkit.shell import KeyedScreen


class Page(Screen[None], KeyedScreen, inherit_bindings=False):
    def key_owners(self) -> list[KeyOwner]:
        focused = [self.focused] if isinstance(self.focused, Panel) else []
        return [*focused, self, self.shell]

    def arrange_for(self, width: int, height: int) -> None:
        """Set the sizes that depend on the terminal or on what is shown. Called before each redraw."""

    def redraw(self) -> None:
        if self.is_mounted and any(_shown_panels(self)):
            self.arrange_for(*self.app.size)
            for panel in _shown_panels(self):
                panel.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def do_next_panel(self, step: int) -> None:
        if step > 0:
            self.focus_next()
        else:
            self.focus_previous()

    async def do_close(self) -> None:
        await self.app.pop_screen()


def _shown_panels(widget: Widget) -> Iterator[Panel]:
    for child in widget.children:
        if child.display and isinstance(child, Panel):
            yield child
        elif child.display:
            yield from _shown_panels(child)


def resize(widget: Widget, width: int | None = None, height: int | None = None, shown: bool = True) -> None:
    """Set a widget's size, touching only what differs, because any change lays the screen out again."""
    if widget.display != shown:
        widget.display = shown
    for name, size in (("width", width), ("height", height)):
        now = getattr(widget.styles, name)
        if size is not None and (now is None or now.cells != size):
            setattr(widget.styles, name, size)
