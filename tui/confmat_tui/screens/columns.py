"""The column chooser, with a preview of each column's values and of the matrix that a choice gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from textual.app import ComposeResult

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.fitting import width_of
from confmat.reading.dataset.dataset import Dataset
from confmat.reading.load import load_table
from confmat.reading.options import NONE
from confmat.reading.table.table import Table
from confmat.text import visible
from confmat_tui.opening import prepared
from confmat_tui.toolkit.bars import Footer, TitleBar
from confmat_tui.toolkit.grid import GridPanel
from confmat_tui.toolkit.jobs import Later
from confmat_tui.toolkit.lines import Line, sentence
from confmat_tui.toolkit.page import Page, resize
from confmat_tui.toolkit.panel import centred_message
from confmat_tui.toolkit.table import Column, TablePanel
from confmat_tui.widgets.cells import Cells

_ONE_COLUMN_ONLY = ("actual", "weight")


class ColumnsPanel(TablePanel):
    def __init__(self, table: Table, roles: dict[str, str]) -> None:
        super().__init__()
        self._table, self.roles = table, roles

    def heading(self) -> Line:
        return [("Columns", "")]

    def length(self) -> int:
        return len(self._table.columns)

    def columns(self) -> Sequence[Column]:
        name = max(6, *(width_of(visible(name)) for name in self._table.columns[:500]))
        return [
            Column("column", min(name, 24), "left"),
            Column("role", 11, "left"),
            Column("values", 10, "left", stretch=200),
        ]

    def cells(self, row: int) -> Sequence[Line | str]:
        name = self._table.columns[row]
        values = list(dict.fromkeys(self._table.sample[name][:200]))[:15]
        role: Line = [(f" {self.roles[name]} ", "badge")] if name in self.roles else ()
        return [visible(name), role, [(", ".join(visible(value[:40]) or "(blank)" for value in values), "muted")]]

    def give(self, role: str) -> None:
        name = self._table.columns[self.cursor]
        had = self.roles.get(name)
        self.roles = {
            other: kept
            for other, kept in self.roles.items()
            if other != name and (kept != role or role not in _ONE_COLUMN_ONLY)
        }
        if had != role:
            self.roles = {name: role} | self.roles if role == "predicted" else self.roles | {name: role}


class PreviewPanel(GridPanel, can_focus=False):
    def __init__(self, chooser: ColumnsScreen) -> None:
        super().__init__()
        self._chooser = chooser

    def heading(self) -> Line:
        return [("Preview", "")]

    def cells(self) -> Cells | None:
        preview = self._chooser.preview
        return preview[1] if preview else None

    def draw(self, width: int, height: int) -> Sequence[Line]:
        return super().draw(width, height) if self.cells() else centred_message(self._chooser.status, width, height)


class ColumnsScreen(Page):
    def __init__(self, request: Request, table: Table, question: str, dataset: Dataset | None = None) -> None:
        super().__init__()
        self._request, self._table, self._question, self._dataset = request, table, question, dataset
        self._columns, self._later = ColumnsPanel(table, _roles_of(dataset)), Later[tuple[Results, Cells]]()

    @property
    def scopes(self) -> Sequence[str]:
        return ("columns",)

    def compose(self) -> ComposeResult:
        yield TitleBar(
            lambda: sentence(self._question or "Which column is which? A key gives a role, and takes it away again.")
        )
        yield self._columns
        yield PreviewPanel(self)
        yield Footer(self.key_owners)

    def on_mount(self) -> None:
        self.set_focus(self._columns)

    def arrange_for(self, width: int, height: int) -> None:
        resize(self._columns, height=max(3, min(len(self._table.columns) + 3, height - max(12, height * 2 // 5))))

    def _with_role(self, role: str) -> tuple[str, ...]:
        return tuple(name for name, given in self._columns.roles.items() if given == role)

    @property
    def request(self) -> Request | None:
        """None until the choice is complete."""
        actual, predicted, score, weight = map(self._with_role, ("actual", "predicted", "score", "weight"))
        if not actual or not (predicted or score):
            return None
        options = self._request.options
        truth = actual[0].removesuffix(" (truth)")
        if options.truth is not None and self._dataset is not None and actual[0] == self._dataset.columns.get("actual"):
            truth = options.actual or ""
        options = replace(
            options,
            actual=truth or None,
            predicted=predicted,
            score=score or (NONE,),
            weight=weight[0] if weight else NONE,
            transpose=False,
        )
        options = options if score else replace(options, threshold=None, score_class=None)
        return Request(self._request.files, options=options, piped=self._request.piped)

    @property
    def preview(self) -> tuple[Results, Cells] | None:
        request = self.request
        if request is None:
            return None

        def work() -> tuple[Results, Cells]:
            results = request.open() if request.files else Results.of(load_table("data", self._table, request.options))
            return prepared(results), Cells(results.counts_evidence)

        return self._later.get(self.confmat.jobs, request, work)

    @property
    def status(self) -> str:
        if not self._with_role("actual"):
            return "Move to the column that holds the true labels, and press a."
        if self.request is None:
            return "Now move to the predictions and press p, or to a score and press s."
        return str(self._later.error or "Counting…")

    def do_role(self, role: str) -> None:
        self._columns.give(role)

    async def do_accept(self) -> None:
        request, preview = self.request, self.preview
        if request is None:
            raise InputError(self.status)
        if preview is not None:
            await self.confmat.opener.opened((request, preview[0]))
        elif request.files:
            self.confmat.opener.open(request)


def _roles_of(dataset: Dataset | None) -> dict[str, str]:
    if dataset is None or dataset.rows is None:
        return {}
    rows = dataset.rows
    roles = dict.fromkeys(rows.scoring.columns if rows.scoring else (), "score")
    return roles | {name: role for role, name in dataset.columns.items() if name and role != "score"}
