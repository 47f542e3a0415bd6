"""The keys that work in every view of the explorer."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from confmat.analysis.results import Results
from confmat.analysis.rows import RowSet
from confmat.errors import InputError
from confmat.metrics import Metric, available, find_metric, search_metrics
from confmat.text import listed
from confmat_tui.explorer.matrix.findings import all_findings, known_findings, without_findings
from confmat_tui.explorer.matrix.metric_cache import cached_metric
from confmat_tui.explorer.messages import ShowRows, SwitchView
from confmat_tui.explorer.stateful import Commands
from confmat_tui.messages import ShowAdvice
from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.messages import AskChoice, AskText, ShowText
from confmat_tui.widgets.values import short_value


class ExplorerCommands(Commands):
    SCOPES = ("explorer",)

    def do_undo(self) -> None:
        self.change(self.state.undone())

    def do_errors(self) -> None:
        self.send(ShowRows("all errors", RowSet.errors(self.results.tabulation)))

    def do_findings(self) -> None:
        findings = known_findings(self.results)
        if not findings:
            raise InputError(without_findings(self.results))
        self.send(ShowText("Findings", partial(all_findings, findings)))

    def do_advise(self) -> None:
        self.send(ShowAdvice())

    def do_catalogue(self) -> None:
        job = Job.start(partial(_applicable_metrics, self.results), "Reading the scores")
        self.owner.jobs.run("catalogue", job, self._open_catalogue)

    def _open_catalogue(self, applicable: Collection[Metric]) -> None:
        results = self.results

        def choice(metric: Metric) -> Choice:
            pin = partial(self._pin, metric)
            if metric not in applicable:
                return Choice(metric.name, pin, metric.lacks(results.evidence) or "", "–")
            reported = cached_metric(results, metric)
            return Choice(metric.name, pin, metric.meaning, short_value(reported.value) if reported else "")

        def search(text: str) -> list[Choice]:
            found = search_metrics(text)
            if not text:
                found = sorted(found, key=lambda metric: metric not in applicable)
            return [choice(metric) for metric in found]

        self.send(
            AskChoice("All metrics", search, "Search by name, synonym or purpose. Enter puts one beside the matrix.")
        )

    def _pin(self, metric: Metric) -> None:
        self.change(replace(self.state, pinned=metric))
        self.send(SwitchView("matrix", metric))

    def do_filter(self) -> None:
        self._ask_for_a_filter(self.results.condition or "")

    def _ask_for_a_filter(self, text: str, error: InputError | None = None) -> None:
        columns = self.results.selection.rows.loaded.table.columns
        question = (
            "An SQL condition, such as: age > 30 AND region = 'west'. Empty shows all rows.\n"
            f"Columns: {listed(columns, 14)}"
        )
        self.send(AskText("Filter the rows", question, self._filter, text, str(error or "")))

    def _filter(self, condition: str) -> None:
        self.owner.recount(
            partial(self.results.filter, condition),
            "Filtering",
            done=lambda results: self.change(self.state.changed_to(results)),
            failed=partial(self._ask_for_a_filter, condition),
        )


def _applicable_metrics(results: Results) -> set[Metric]:
    return {*available(results.evidence), *map(find_metric, results.saved_metrics)}
