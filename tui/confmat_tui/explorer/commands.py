"""The keys that work in every view of the explorer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.metrics import Metric, available, find_metric, search_metrics
from confmat.text import listed
from confmat_tui.opening import prepared
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.lines import wrapped
from confmat_tui.widgets.notes import finding_line
from confmat_tui.widgets.values import reading_of, short_value

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen


class Exploring:
    def __init__(self, explorer: ExplorerScreen) -> None:
        self._explorer, self._session = explorer, explorer.session

    @property
    def scopes(self) -> Sequence[str]:
        return ("explorer",)

    async def do_view(self, place: int) -> None:
        await self._explorer.switch_to(place)

    async def do_back(self) -> None:
        explorer, session = self._explorer, self._session
        if explorer.confmat.jobs.cancel_all(labelled_only=True):
            explorer.confmat.message = "Stopped."
        elif explorer.came_from is not None:
            if explorer.undo_on_return is session.results and session.undo():
                session.before = None
            await explorer.switch_to(explorer.came_from, refocus=False)
        elif not explorer.view.back():
            if session.history and session.before is None:
                explorer.confmat.message = "Press u to undo the last filter, threshold, merge or edit."
            session.before, session.marked, session.reloaded = None, (), False

    def do_undo(self) -> None:
        self._explorer.matrix_view.grid.editing.do_undo()

    async def do_note(self) -> None:
        if note := self._explorer.view.note():
            await self._explorer.confmat.read(note)

    async def do_findings(self) -> None:
        from confmat_tui.toolkit.dialogs import Reader

        findings = self._session.results.findings
        if not findings:
            raise InputError("There are no findings: nothing stands out.")
        reader = Reader(
            "Findings",
            lambda width: [line for each in findings for line in ((), *wrapped(finding_line(each), width, 2))][1:],
        )
        await self._explorer.app.push_screen(reader)

    async def do_advise(self) -> None:
        from confmat_tui.lessons import open_advice

        await open_advice(self._explorer.confmat, self._session)

    def do_catalogue(self) -> None:
        results = self._session.results
        self._explorer.confmat.jobs.run(
            "catalogue",
            Job.start(
                lambda: {*available(results.evidence), *map(find_metric, results.saved_metrics)},
                "Reading the scores",
            ),
            self._open_catalogue,
        )

    async def _open_catalogue(self, applying: set[Metric]) -> None:
        from confmat_tui.toolkit.picker import Choice, Picker

        results = self._session.results

        def choice(metric: Metric) -> Choice:
            reading = reading_of(results, metric) if metric in applying else None
            value = short_value(reading.measurement.value) if reading else "" if metric in applying else "–"
            return Choice(
                metric.name,
                partial(self._pin, metric),
                metric.meaning if metric in applying else metric.lacks(results.evidence) or "",
                value,
            )

        def search(text: str) -> list[Choice]:
            found = search_metrics(text)
            return [
                choice(metric)
                for metric in (found if text else sorted(found, key=lambda metric: metric not in applying))
            ]

        await self._explorer.app.push_screen(
            Picker("All metrics", search, "Search by name, synonym or purpose. Enter puts one beside the matrix.")
        )

    async def _pin(self, metric: Metric) -> None:
        from confmat_tui.explorer.screen import MATRIX

        self._session.pinned = self._explorer.matrix_view.metrics.current = metric
        await self._explorer.switch_to(MATRIX)
        self._explorer.set_focus(self._explorer.matrix_view.metrics)

    async def do_filter(self, text: str | None = None, error: str = "") -> None:
        from confmat_tui.toolkit.prompt import Prompt

        results = self._session.results
        columns = results.selection.rows.loaded.table.columns
        question = (
            "An SQL condition, such as: age > 30 AND region = 'west'. Empty shows all rows.\n"
            f"Columns: {listed(columns, 14)}"
        )
        shown = results.condition or "" if text is None else text
        await self._explorer.app.push_screen(Prompt("Filter the rows", question, self._filter, shown, error))

    def _filter(self, condition: str) -> None:
        results = self._session.results

        def work() -> Results:
            return prepared(results.filter(condition))

        job = Job.start(work, "Filtering")
        self._explorer.confmat.jobs.run(
            "changing", job, self._session.change, lambda error: self.do_filter(condition, str(error))
        )
