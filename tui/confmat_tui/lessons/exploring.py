"""The explorer, opened on top of a lesson."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult

from confmat.errors import InputError
from confmat_tui.explorer.screen import ExplorerScreen
from confmat_tui.explorer.state import Session
from confmat_tui.lessons.advice import AdviceScreen
from confmat_tui.messages import Reload, ShowAdvice
from confmat_tui.toolkit.bars import Bar, key_hint
from confmat_tui.toolkit.lines import Line, backed, line_width, sentence, spread, wrapped
from confmat_tui.toolkit.page import resize


class _Reminder(Bar):
    """What the lesson sent the learner to find, and the way back."""

    def __init__(self, task: str) -> None:
        super().__init__()
        self._task_text = task

    def lines(self, width: int) -> list[Line]:
        way_back = key_hint("escape", "Esc", "Lesson")
        room = width - line_width(way_back)
        text = wrapped([(" ", ""), *sentence(self._task_text, "warning")], room, 1)[:3]
        return [backed(spread(line, way_back if at == 0 else (), width), "band") for at, line in enumerate(text)]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        return self.lines(width)


class LessonExplorer(ExplorerScreen):
    def __init__(self, session: Session, task: str) -> None:
        super().__init__(session)
        self._reminder = _Reminder(task)

    def compose(self) -> ComposeResult:
        yield self._reminder
        yield from super().compose()

    def arrange_for(self, width: int, height: int) -> None:
        lines = len(self._reminder.lines(width))
        resize(self._reminder, height=lines)
        super().arrange_for(width, height - lines)

    async def back_out(self) -> None:
        self.jobs.cancel_all()
        await self.do_close()

    # The app would answer these two for the file that it has open, which is not the lesson's.

    async def on_show_advice(self, _: ShowAdvice) -> None:
        await self.app.push_screen(AdviceScreen(self.session))

    def on_reload(self, _: Reload) -> None:
        raise InputError("A lesson's matrix is not reloaded.")
