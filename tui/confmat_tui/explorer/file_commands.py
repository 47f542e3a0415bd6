"""The keys for the file behind a session: its columns, reloading it, and copying or exporting what is shown."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from confmat.report import FORMATS, render
from confmat_tui.explorer.messages import PushScreen
from confmat_tui.explorer.stateful import Commands
from confmat_tui.messages import Reload, SaveCorrections, Transpose
from confmat_tui.screens.saving import ask_where_to_save, copy, name_after
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.messages import AskChoice

if TYPE_CHECKING:
    from confmat.report.content import Report

# Each format's title, and what it is for.
_EXPORTS = {
    "markdown": ("Markdown", "for a pull request"),
    "html": ("HTML", "one page with the matrix, metrics, findings and plots"),
    "svg": ("SVG", "the matrix, for a slide"),
    "csv": ("CSV", "for a spreadsheet"),
    "json": ("JSON", "for programs, and to open again"),
    "text": ("Text", "as `confmat report` prints it"),
}
_WORTH_COPYING = ("markdown", "text", "json", "csv")
_WHAT_IS_RESTORED = (
    "The command line restores the counts (filter, threshold, merges), and not the tab, the slice metric"
    " or percentages:"
)


class FileCommands(Commands):
    SCOPES = ("file",)

    def do_reload(self) -> None:
        self.send(Reload())

    def do_columns(self) -> None:
        from confmat_tui.screens.columns import ColumnsScreen

        screen = ColumnsScreen(self.state.request, self.results.selection.rows.loaded.table, "", self.results.dataset)
        self.send(PushScreen(lambda _: screen))

    def do_transpose(self) -> None:
        results = self.results
        if self.state.request.files:
            self.send(Transpose())
        else:
            self.change(self.state.changed_to(results.edited(results.matrix.transposed(), "transposed")))

    def do_copy(self) -> None:
        command, report, choices = self._command_line(), self._report(), []
        if command:
            choices.append(Choice("Command line", partial(copy, self.owner, lambda: command), command))
        for name in _WORTH_COPYING:
            title, purpose = _EXPORTS[name]
            choices.append(Choice(title, partial(copy, self.owner, partial(render, report, name)), purpose))
        self.send(AskChoice("Copy", matching(choices), f"{_WHAT_IS_RESTORED}\n{command}" if command else ""))

    def do_export(self) -> None:
        choices = [Choice(title, partial(self._export, name), purpose) for name, (title, purpose) in _EXPORTS.items()]
        if corrections := self.results.corrections:
            choices.insert(0, Choice("Corrections", partial(self.send, SaveCorrections()), corrections.summary))
        self.send(AskChoice("Export", matching(choices)))

    def _export(self, name: str) -> None:
        report, suggestion = self._report(), name_after(self.results, f"-report{FORMATS[name]}")
        ask_where_to_save(self.owner, suggestion, self.state.inputs, lambda file: file.write(render(report, name)))

    def _command_line(self) -> str:
        """The command that restores the counts on show; empty where there is none."""
        request = self.state.request.showing(self.results)
        return request.command_line() if request.files or request.counts else ""

    def _report(self) -> Report:
        from confmat.report.content import Report

        state = self.state
        sliced_by = state.request.by if self.results.edit is None else None
        latest_first = tuple(metric.id for metric in reversed(state.added))  # The first one leads the slices.
        return Report(self.results, latest_first, sliced_by, rank=state.request.rank)
