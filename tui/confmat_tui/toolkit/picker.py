"""A dialog with a list that narrows as you type."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from rich.segment import Segment
from textual.content import Content
from textual.reactive import reactive
from textual.strip import Strip
from textual.style import Style
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from confmat.fitting import cut, padded, width_of
from confmat.text import visible
from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.colours import own_style
from confmat_tui.toolkit.lines import Line, blank_lines, paragraphs
from confmat_tui.toolkit.messages import AskChoice
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.prompt import InputDialog
from confmat_tui.toolkit.scrolling import clamp

TALLEST_LIST = 28
WIDEST_NAME_BESIDE_A_DETAIL = 30
LONG_DETAIL, DETAIL_LINES = 80, 2
# OptionList measures every option that it is given, so a long list is added in batches, as it is scrolled.
BATCH = 100


class ChoiceList(OptionList, can_focus=False):
    """The labels are `Content`, so that no name is read as markup."""

    # By default the whole list is sent to the terminal for each move of the cursor.
    highlighted: reactive[int | None] = reactive(None, repaint=False)

    def __init__(self) -> None:
        super().__init__(compact=True, markup=False)
        self.choices: Sequence[Choice] = ()
        self.least_detail = 2
        """With no more room than this, the details are left out."""
        self._name_width = self._value_width = self._line_width = 0

    def show(self, choices: Sequence[Choice], width: int) -> None:
        """List these choices. The cursor goes to the first, unless only the width has changed."""
        cursor = self.highlighted if choices is self.choices else 0
        if width == self._line_width and (choices is self.choices or choices == self.choices):
            # Setting the options again would send the whole list to the terminal.
            if choices is not self.choices:
                self.choices = choices
                self.move_to(0)
            return
        self.choices, self._line_width = choices, width
        self._measure(choices[: 3 * BATCH])
        self.clear_options()
        if choices:
            self.move_to(cursor or 0)
        else:
            self.add_option(Option(Content.assemble(("  Nothing matches.", self._style("muted"))), disabled=True))

    def on_unmount(self) -> None:
        self.choices = ()  # They refer to the data that they act on.

    def move_to(self, index: int) -> None:
        self._load_past(index)
        self.highlighted = clamp(index, 0, len(self.choices) - 1) if self.choices else None

    def _measure(self, choices: Sequence[Choice]) -> None:
        longest = max((width_of(visible(choice.name[:120])) for choice in choices), default=0)
        self._value_width = max((width_of(choice.value) for choice in choices), default=0)
        room = self._line_width - 3 - (self._value_width + 2 if self._value_width else 0)
        if any(choice.detail for choice in choices):
            room = min(room, WIDEST_NAME_BESIDE_A_DETAIL)
        self._name_width = clamp(longest if len(choices) == len(self.choices) else room, 1, room)

    def _load_past(self, index: int) -> None:
        if index + TALLEST_LIST >= self.option_count:
            self.add_options(map(self._label, self.choices[self.option_count : index + BATCH]))

    def _label(self, choice: Choice) -> Content:
        name = padded(visible(choice.name), self._name_width)
        value = f"  {padded(choice.value, self._value_width, 'right')}" if self._value_width else ""
        room = self._line_width - 3 - self._name_width - len(value)
        detail = cut(f"  {visible(choice.detail[:200])}", room) if choice.detail and room > self.least_detail else ""
        return Content.assemble(f"  {name}", (value, self._style("accent")), (detail, self._style("muted")))

    def _style(self, name: str) -> Style:
        return _content_style(self.app.theme, name)

    def watch_highlighted(self, old: int | None, new: int | None) -> None:  # type: ignore[override]
        super().watch_highlighted(new)
        for index in {old, new}:
            if index is not None:
                self.refresh_line(index)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._load_past(round(new_value) + TALLEST_LIST)

    def render_line(self, y: int) -> Strip:
        # The cursor has a marker, so that it shows without colour too.
        strip = super().render_line(y)
        if self.scroll_offset.y + y != self.highlighted or not strip.cell_length:
            return strip
        marker = Strip([Segment("▶", own_style(self.app.theme, "accent"))], 1)
        under = next(iter(strip)).style
        return Strip.join([marker.apply_style(under) if under else marker, strip.crop(1)])


@cache
def _content_style(theme: str, name: str) -> Style:
    return Style.from_rich_style(own_style(theme, name))


class Picker(InputDialog):
    def __init__(self, request: AskChoice) -> None:
        self._list = ChoiceList()
        super().__init__(request.title, request.question, "", self._list)
        self._search = request.search
        self._typed, self._found = "", request.search("")
        self._has_long_details = any(len(choice.detail) > LONG_DETAIL for choice in self._found[:BATCH])
        if self._has_long_details:
            self._list.least_detail = LONG_DETAIL // 2
        self._most_found = 1
        """The dialog does not shrink as the list narrows, so that the box stays where it is."""

    @property
    def scopes(self) -> Sequence[str]:
        return ("picker", "prompt")

    def arrange_for(self, width: int, height: int) -> None:
        if self._typed != self.input.value:
            self._typed, self._found = self.input.value, self._search(self.input.value)
        self._most_found = max(self._most_found, len(self._found))
        self._list.show(self._found, self.box_width - 3)
        frame_height = self.arrange_frame([*self._whole_detail(), [("─" * (self.box_width - 4), "border")]])
        rows = clamp(self._most_found, 1, min(TALLEST_LIST, height - 2 - frame_height))
        resize(self.frame, self.box_width, frame_height + rows)
        resize(self._list, height=rows)
        position = f"{(self._list.highlighted or 0) + 1:,} of {len(self._found):,} "
        self.frame.remark = [(position, "muted")] if len(self._found) > rows and self.box_width > 56 else ()

    def _whole_detail(self) -> list[Line]:
        """Where details are too long for the list, the one under the cursor gets lines of its own."""
        if not self._has_long_details:
            return []
        at = self._list.highlighted
        lines = paragraphs(self._found[at].detail, self.box_width - 4) if self._found and at is not None else []
        return [*lines, *blank_lines(DETAIL_LINES)][:DETAIL_LINES]

    def do_move(self, step: int) -> None:
        self._list.move_to((self._list.highlighted or 0) + step)

    def do_page(self, step: int) -> None:
        self.do_move(step * max(1, self._list.size.height))

    def on_option_list_option_selected(self) -> None:
        self.press("enter")

    async def do_accept(self) -> None:
        if self._list.highlighted is not None and self._list.choices:
            choice = self._list.choices[self._list.highlighted]
            await self.do_close()
            await self.shell.call(choice.choose)
