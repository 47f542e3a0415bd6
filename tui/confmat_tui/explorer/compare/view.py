"""The fifth view: a table of models, and what changed between two of them."""

from __future__ import annotations

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from confmat.analysis.comparison import Comparison
from confmat.analysis.contenders import Contender
from confmat.explain.notes import Note
from confmat_tui.explorer.compare.changes import ChangesPanel, DifferencePanel
from confmat_tui.explorer.compare.models import Models, ModelsPanel
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View
from confmat_tui.toolkit.jobs import BackgroundValue
from confmat_tui.toolkit.page import resize
from confmat_tui.widgets.notes import note_lines, plain_note


class CompareView(View):
    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._table, self._changes, self._difference = ModelsPanel(), ChangesPanel(), DifferencePanel()
        self._pair = Horizontal(self._changes, self._difference)
        self._models: BackgroundValue[Models] = BackgroundValue("Counting each model")
        self._comparison: BackgroundValue[Comparison] = BackgroundValue("Pairing the rows")

    def compose(self) -> ComposeResult:
        yield self._table
        yield self._pair
        yield self.note_panel

    def note(self) -> Note | None:
        return super().note() or self._verdict()

    def _verdict(self) -> Note:
        comparison = self._changes.comparison
        return plain_note("Verdict", comparison.verdict if comparison else str(self._comparison.error or "…"))

    def enter(self, target: object = None) -> None:
        self._models.retry()
        self._comparison.retry()
        self.screen.set_focus(self._table)

    def arrange_for(self, width: int, height: int) -> None:
        self._fill_panels()
        count = self._table.row_count()
        resize(self._table, height=min(count + 3, max(5, height // 3)) if count else max(1, height))
        resize(self._pair, shown=count > 0)
        if width >= 110:
            resize(self._changes, 64 + min(self._changes.room_wanted(), width // 8))
        else:
            resize(self._changes, 30 if self._difference.active else 49 + min(self._changes.room_wanted(), 6))
        resize(self._difference, shown=width >= 70)
        verdict = len(note_lines(self._verdict(), width - 4))
        resize(self.note_panel, height=max(5, min(verdict + 2, height // 3)), shown=count > 0 and height >= 14)

    def _fill_panels(self) -> None:
        self._models.get(self.jobs, self.results, partial(Models.of, self.results))
        self._table.models, self._table.status = self._models.latest or Models(), str(self._models.error or "…")
        pair = self._table.picked()
        comparison = self._comparison.get(self.jobs, pair, partial(_compare, *pair)) if pair else None
        self._changes.show(comparison)
        self._difference.show(comparison)


def _compare(first: Contender, second: Contender) -> Comparison:
    """The comparison, with all that the panels read from it worked out."""
    comparison = Comparison(first, second)
    _ = comparison.verdict, comparison.matrices, comparison.changes
    return comparison
