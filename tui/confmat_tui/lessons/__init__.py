"""Teaching: lessons on the live matrix, practice questions, and help in choosing a metric."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from confmat_tui.explorer.state import Session
    from confmat_tui.lessons.progress import Run
    from confmat_tui.toolkit.shell import Shell


async def open_lessons(app: Shell, run: Run | None = None, session: Session | None = None) -> None:
    """The menu or, with `run`, that lesson on top of the menu. `session` is what the explorer has open."""
    from confmat_tui.lessons.menu import LessonMenu
    from confmat_tui.lessons.screen import LessonScreen

    if isinstance(app.screen, LessonScreen):
        await app.screen.do_close()
    elif not isinstance(app.screen, LessonMenu):
        menu = LessonMenu(session)
        with app.batch_update():
            await app.push_screen(menu)
            if run is not None:
                await menu.play(run)
