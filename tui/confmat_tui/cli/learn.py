"""What `confmat learn` does. Whatever is wrong with its arguments is found before the app starts."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from confmat.errors import InputError
from confmat.text import counted, visible
from confmat_tui.lessons import open_lessons
from confmat_tui.lessons.library import PRACTICE, Entry, find_lesson, listing

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp
    from confmat_tui.explorer.state import Session
    from confmat_tui.lessons.progress import Run


def learn(wanted: str | None, file: str | None, seed: int | None, theme: str | None, ascii_only: bool) -> int:
    if wanted != PRACTICE and (file is not None or seed is not None):
        raise InputError("A FILE and --seed go with practice, as in: confmat learn practice --seed 7 predictions.csv")
    own = _opened(file) if file is not None else None
    run = None if wanted is None else _prepared(wanted, seed, own)
    if not sys.stdout.isatty():
        is_a_file = run is not None and run.entry is None and run.lesson.length
        steps = counted(run.lesson.length or 0, "step") if run else ""
        print(f"{visible(wanted or '')}: {steps}, and no mistakes found." if is_a_file else listing())
        return 0
    from confmat_tui.launch import run_app

    async def begin(app: ConfmatApp) -> None:
        from confmat_tui.lessons.progress import progress_of

        progress_of(app).own = own
        await open_lessons(app, run)

    return run_app(begin, theme, ascii_only)


def _opened(file: str) -> Session:
    from confmat.analysis.request import Request
    from confmat.reading.columns.unclear import ColumnsUnclear
    from confmat_tui.explorer.state import Session, ViewState

    request = Request(files=(file,))
    try:
        return Session(ViewState(request.open(), request))
    except ColumnsUnclear:
        raise InputError(
            f"{visible(file)}: It is unclear which columns to use. Open it with confmat, choose them, and press L."
        ) from None


def _prepared(wanted: str, seed: int | None, own: Session | None) -> Run:
    from confmat_tui.lessons.practice import practice
    from confmat_tui.lessons.progress import Run
    from confmat_tui.lessons.reading import read_lesson

    if wanted == PRACTICE:
        return Run(practice(seed, own.state.results if own else None))
    found = find_lesson(wanted)
    return Run(found.read(), found) if isinstance(found, Entry) else Run(read_lesson(found))
