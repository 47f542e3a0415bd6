"""Teaching: lessons on the live matrix, practice questions, and help in choosing a metric."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from confmat.analysis.results import Results
    from confmat_tui.lessons.lesson import Lesson
    from confmat_tui.lessons.run import Run
    from confmat_tui.toolkit.shell import Shell


async def open_lessons(app: Shell, own: Results | None = None, start: Lesson | Run | None = None) -> None:
    """Show the list of lessons, and on top of it `start`, if given. `own` is the file that the learner has open."""
    from confmat_tui.lessons.menu import LessonMenu
    from confmat_tui.lessons.run import Run

    menu = next((screen for screen in app.screen_stack if isinstance(screen, LessonMenu)), None)
    with app.batch_update():
        if menu is None:
            await app.push_screen(menu := LessonMenu(own))
        elif app.screen is not menu:
            app.jobs.cancel_all()
            while app.screen is not menu:
                await app.pop_screen()
            menu.list_afresh()
        if start is not None:
            await (menu.play(start) if isinstance(start, Run) else menu.take(start))
