"""Loading a request off the UI thread: asking where it is unclear, reloading, and watching."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.explain.notes import Note
from confmat.reading.columns.unclear import ColumnsUnclear
from confmat.reading.dataset.scoring import ScoreUnclear
from confmat.reading.load import signature
from confmat.reading.table.source import MalformedRow
from confmat.reading.values import as_number
from confmat.text import counted, format_count
from confmat_tui.explorer.state import Session
from confmat_tui.toolkit.jobs import Job

if TYPE_CHECKING:
    from textual.timer import Timer

    from confmat_tui.app import ConfmatApp

LOADING = "loading"
WATCH_SECONDS = 0.5
Loaded = tuple[Request, Results]


def start_loading(request: Request) -> Job[Loaded]:
    return Job.start(lambda: (request, prepared(request.open())), f"Reading {', '.join(request.files) or 'the counts'}")


def prepared(results: Results) -> Results:
    """With what the first frame needs already worked out."""
    _ = results.findings
    return results


class Opener:
    def __init__(self, app: ConfmatApp) -> None:
        self._app = app
        self._watcher: Timer | None = None
        self._seen: object = None

    def open(self, request: Request, job: Job[Loaded] | None = None, first: bool = False, seen: object = None) -> None:
        """`first` is for the command line's own request: with nothing to fall back on, a refusal ends the app.

        A `job` that has already begun comes with the files' signature from before it, as `seen`.
        """
        seen = signature(request.inputs) if job is None else seen
        self._app.jobs.run(
            LOADING,
            job or start_loading(request),
            partial(self.opened, seen=seen),
            partial(self._refused, request, first),
        )

    async def opened(self, loaded: Loaded, seen: object = None) -> None:
        request, results = loaded
        session = Session(results, request)
        await self._app.explore(session)
        self._seen = seen
        if self._watcher is not None:
            self._watcher.stop()
        if request.options.watch:
            self._watcher = self._app.set_interval(WATCH_SECONDS, partial(self._look, session))

    def reload(self, session: Session, quietly: bool = False) -> None:
        request = session.request
        if not request.files:
            raise InputError("These counts did not come from a file, so there is nothing to reload.")
        self._seen = signature(request.inputs)
        shown = session.results
        wanted = replace(request.showing(shown), where=None, positive=None, merge=(), piped=request.piped)

        def work() -> Results:
            datasets = (wanted if wanted.files else request).datasets()
            return prepared(replace(shown.applied_to(datasets[0]), rivals=datasets if len(datasets) > 1 else ()))

        def done(results: Results) -> None:
            old = session.results
            if old is not shown:  # The view was changed meanwhile, and that must not be undone.
                self._seen = None
                if not quietly:
                    self.reload(session)
                return
            changed = results.matrix != old.matrix
            session.history.clear()
            session.show(results, old if changed else session.before if quietly else None)
            session.reloaded = changed
            if changed or not quietly:
                self._app.message = (
                    f"Reloaded: {counted(results.n, 'row')}, from {format_count(old.n)}."
                    if changed
                    else "Reloaded: no change."
                )

        def failed(error: InputError) -> None:
            self._app.message = f"Showing the last good counts. {error}"

        self._app.jobs.run(LOADING, Job.start(work, "" if quietly else "Reloading"), done, failed if quietly else None)

    def _look(self, session: Session) -> None:
        busy = LOADING in self._app.jobs or session.results.view.edit is not None
        if session is self._app.session and not busy and signature(session.request.inputs) != self._seen:
            self.reload(session, quietly=True)

    async def _refused(self, request: Request, first: bool, error: InputError) -> None:
        from confmat_tui.screens.columns import ColumnsScreen
        from confmat_tui.screens.start import StartScreen
        from confmat_tui.toolkit.picker import Choice, Picker, matching
        from confmat_tui.toolkit.prompt import Prompt

        def again(**options: object) -> None:
            self.open(replace(request, options=replace(request.options, **options)))  # type: ignore[arg-type]

        app = self._app
        if first and not isinstance(error, ColumnsUnclear | ScoreUnclear | MalformedRow):
            if request.options.watch and request.inputs:  # A run that has only just begun has no rows yet.
                app.message = f"Waiting for rows. {error}"
                page = app.screen
                app.set_timer(WATCH_SECONDS, lambda: self.open(request, first=True) if app.screen is page else None)
                return
            app.refusal = error
            await app.do_quit()
            return
        if first:
            await app.show(StartScreen())
        if isinstance(error, ColumnsUnclear):
            await app.push_screen(ColumnsScreen(request, error.table, error.cause))
        elif isinstance(error, ScoreUnclear) and error.classes:
            choices = [Choice(label, partial(again, score_class=label)) for label in error.classes]
            await app.push_screen(Picker("Whose score is it?", matching(choices), str(error)))
        elif isinstance(error, ScoreUnclear):
            await app.push_screen(Prompt("Threshold", str(error), lambda text: again(threshold=typed_number(text))))
        elif isinstance(error, MalformedRow):
            choices = [
                Choice("Stop here", lambda: None),
                Choice("Go on without the malformed rows", partial(again, skip_bad_rows=True)),
            ]
            await app.push_screen(Picker("A row is malformed", matching(choices), str(error)))
        else:
            await app.read(Note("It cannot be opened", (("", str(error)),)))


def typed_number(text: str) -> float:
    number = as_number(text)
    if number is None:
        raise InputError("Type a number, such as 0.35.")
    return number
