"""The file behind a session: its columns, reloading it, and copying or exporting what is shown."""

from __future__ import annotations

import os.path
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from confmat.errors import InputError
from confmat.report import FORMATS, render
from confmat.report.content import Report
from confmat.text import quoted
from confmat_tui.toolkit.jobs import Job

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp
    from confmat_tui.explorer.screen import ExplorerScreen
    from confmat_tui.explorer.state import Session

MOST_BYTES_TO_COPY = 70_000  # Many terminals drop a longer request to copy.
_PURPOSES = {
    "markdown": ("Markdown", "for a pull request"),
    "html": ("HTML", "one page with the matrix, metrics, findings and plots"),
    "svg": ("SVG", "the matrix, for a slide"),
    "csv": ("CSV", "for a spreadsheet"),
    "json": ("JSON", "for programs, and to open again"),
    "text": ("Text", "as `confmat report` prints it"),
}


class FileCommands:
    def __init__(self, explorer: ExplorerScreen) -> None:
        self._explorer, self._session = explorer, explorer.session

    @property
    def scopes(self) -> Sequence[str]:
        return ("file",)

    def do_reload(self) -> None:
        self._explorer.confmat.opener.reload(self._session)

    async def do_columns(self) -> None:
        from confmat_tui.screens.columns import ColumnsScreen

        results = self._session.results
        table = results.selection.rows.loaded.table
        await self._explorer.app.push_screen(ColumnsScreen(self._session.request, table, "", results.dataset))

    def do_transpose(self) -> None:
        request, results = self._session.request, self._session.results
        if request.files:
            self._explorer.confmat.opener.open(
                replace(request, options=replace(request.options, transpose=not request.options.transpose))
            )
        else:
            self._session.change(results.edited(results.matrix.transposed(), "transposed"))

    async def do_copy(self) -> None:
        from confmat_tui.toolkit.picker import Choice, Picker, matching

        app, command = self._explorer.confmat, self._command_line()
        choices = [Choice("Command line", partial(copy, app, lambda: command), command)] if command else []
        choices += [
            Choice(_PURPOSES[name][0], partial(copy, app, partial(render, self._report(), name)), _PURPOSES[name][1])
            for name in ("markdown", "text", "json", "csv")
        ]
        await app.push_screen(Picker("Copy", matching(choices), f"This view: {command}" if command else ""))

    async def do_export(self) -> None:
        from confmat_tui.toolkit.picker import Choice, Picker, matching

        def export(name: str) -> object:
            report = self._report()
            return ask_where_to_save(
                self._explorer.confmat,
                self._session,
                f"-report{FORMATS[name]}",
                lambda file: file.write(render(report, name)),
            )

        choices = [Choice(title, partial(export, name), purpose) for name, (title, purpose) in _PURPOSES.items()]
        await self._explorer.app.push_screen(Picker("Export", matching(choices)))

    def _command_line(self) -> str:
        request = self._session.request.showing(self._session.results)
        return request.command_line() if request.files or request.counts else ""

    def _report(self) -> Report:
        session = self._session
        sliced = session.request.by if session.results.view.edit is None else None
        return Report(session.results, (session.pinned.id,) if session.pinned else (), sliced)


def copy(app: ConfmatApp, text: Callable[[], str], what: str = "Copied") -> None:
    def done(copied: str) -> None:
        if len(copied.encode(errors="replace")) > MOST_BYTES_TO_COPY:
            raise InputError("That is too long to copy through a terminal. x saves it to a file.")
        app.copy_to_clipboard(copied.encode(errors="backslashreplace").decode())
        app.message = f"{what}. If nothing pastes (tmux needs set-clipboard on), x saves a file."

    app.jobs.run("copying", Job.start(text, "Copying"), done)


async def ask_where_to_save(app: ConfmatApp, session: Session, ending: str, write: Callable[[IO[str]], object]) -> None:
    from confmat.report.saving import check_target, save
    from confmat_tui.toolkit.picker import Choice, Picker, matching
    from confmat_tui.toolkit.prompt import Prompt

    inputs = (*session.request.inputs, *session.results.inputs)

    def start(path: Path) -> None:
        job = Job.start(lambda: save(path, write, inputs), f"Saving {path}")
        app.jobs.run(path, job, lambda _: app.say(f"Saved {quoted(str(path), 200)}."))

    async def accept(text: str) -> None:
        if not text.strip():
            raise InputError("Type a file name.")
        path = Path(os.path.expanduser(text.strip()))  # noqa: PTH111
        check_target(path, inputs)
        if not os.path.lexists(path):
            start(path)
            return
        choices = [Choice("Keep it", lambda: None), Choice("Replace it", partial(start, path))]
        await app.push_screen(Picker("Replace?", matching(choices), f"{quoted(str(path), 200)} exists already."))

    stem = Path(session.results.name).stem.replace(" ", "-")
    await app.push_screen(Prompt("Save as", f"In {Path.cwd()}", accept, f"{stem}{ending}"))
