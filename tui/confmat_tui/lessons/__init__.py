"""Teaching: lessons on the live matrix, practice questions, and help in choosing a metric."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp
    from confmat_tui.explorer.state import Session
    from confmat_tui.lessons.progress import Run


async def open_lessons(app: ConfmatApp, run: Run | None = None) -> None:
    """The menu or, with `run`, that lesson on top of the menu."""
    from confmat_tui.lessons.menu import LessonMenu
    from confmat_tui.lessons.screen import LessonScreen

    if isinstance(app.screen, LessonScreen):
        await app.screen.do_close()
    elif not isinstance(app.screen, LessonMenu):
        menu = LessonMenu(app)
        with app.batch_update():
            await app.push_screen(menu)
            if run is not None:
                await menu.play(run)


async def open_advice(app: ConfmatApp, session: Session) -> None:
    from confmat_tui.lessons.advice import AdviceScreen

    await app.push_screen(AdviceScreen(session))
