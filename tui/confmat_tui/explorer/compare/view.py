"""The fifth view: a table of models, and what changed between two of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal

from confmat.analysis.comparison import Change, Comparison, Contender
from confmat.errors import InputError
from confmat.explain.notes import Note
from confmat.metrics import Evidence
from confmat.text import NO_PREDICTION, format_change, format_count, quoted
from confmat_tui.explorer.compare.models import ModelsPanel
from confmat_tui.explorer.view import View
from confmat_tui.toolkit.grid import GridPanel
from confmat_tui.toolkit.jobs import Later
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.table import Column, TablePanel
from confmat_tui.widgets.cells import Cells, DifferenceCells
from confmat_tui.widgets.notes import note_lines
from confmat_tui.widgets.values import short_value

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen


def _compared(first: Contender, second: Contender) -> tuple[Comparison, Cells]:
    comparison = Comparison(first, second)
    _ = comparison.verdict
    one, two = comparison.matrices
    positive = first.results.positive
    return comparison, DifferenceCells(Evidence(two, positive), original=one)


class ChangesPanel(TablePanel):
    def __init__(self, view: CompareView) -> None:
        super().__init__()
        self._view = view

    @property
    def scopes(self) -> Sequence[str]:
        return ("changes", "moving")

    @property
    def _entries(self) -> Sequence[bool | Change]:
        """True for the fixed rows and False for the broken ones, then each metric."""
        comparison = self._view.comparison
        return [*([True, False] if comparison.pairing else []), *comparison.changes] if comparison else []

    def heading(self) -> Line:
        comparison = self._view.comparison
        how = (
            ""
            if comparison is None
            else f" · paired by {comparison.pairing.by}"
            if comparison.pairing
            else " · unpaired"
        )
        return [("From A to B", ""), (how, "muted")]

    def length(self) -> int:
        return len(self._entries)

    def columns(self) -> Sequence[Column]:
        return [
            Column("", 12, "left"),
            Column("A", 6, need=2),
            Column("B", 6, need=2),
            Column("change", 9),
            Column("95% interval", 17, need=1),
        ]

    def cells(self, row: int) -> Sequence[Line | str]:
        entry, comparison = self._entries[row], self._view.comparison
        if isinstance(entry, bool):
            assert comparison is not None and comparison.pairing is not None
            counts = comparison.pairing.counts
            size = [(format_count(counts.fixed if entry else counts.broken), "good" if entry else "bad")]
            return ["Rows fixed" if entry else "Rows broken", "", "", size, ""]
        clear = entry.interval is not None and not entry.interval[0] <= 0 <= entry.interval[1]
        style = "" if not entry.change else f"{'good' if entry.change > 0 else 'bad'}{' strong' * clear}"
        change = [("" if entry.change is None else format_change(entry.change), style)]
        bounds = [(" to ".join(f"{bound:+.3f}" for bound in entry.interval or ()), "" if clear else "muted")]
        return [entry.metric.short_name, short_value(entry.first, 6), short_value(entry.second, 6), change, bounds]

    def do_rows(self) -> None:
        comparison = self._view.comparison
        if comparison is None or comparison.pairing is None:
            raise InputError("The rows cannot be paired, so none are known to be fixed or broken.")
        fixed = self._entries[self.cursor] is not False
        title = f"{'fixed' if fixed else 'broken'} by {quoted(comparison.second.name)}"
        self._view.explorer.show_rows(title, comparison.pairing.rows(fixed))


class DifferencePanel(GridPanel):
    def __init__(self, view: CompareView) -> None:
        super().__init__()
        self._view = view

    def cells(self) -> Cells | None:
        compared = self._view.compared
        return compared[1] if compared else None

    def heading(self) -> Line:
        return [("B minus A", "")]

    def hint(self) -> Line:
        return [("better", "good"), (" · ", "faint"), ("worse", "bad")]

    def note(self) -> Note | None:
        comparison = self._view.comparison
        row, column = self.place if comparison else (None, None)
        if comparison is None or row is None or column is None:
            return None
        one, two = comparison.matrices
        title = (
            f"Actual {quoted(one.labels[row], 200)}, predicted {quoted(one.column_label(column) or NO_PREDICTION, 200)}"
        )
        counts = (
            f"{format_count(matrix.count(row, column))} with {quoted(side.name)}"
            for matrix, side in ((one, comparison.first), (two, comparison.second))
        )
        return Note("One cell", (("", f"{title}: {', and '.join(counts)}."),))


class CompareView(View):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__(explorer)
        self._models, self._changes, self._difference = ModelsPanel(explorer), ChangesPanel(self), DifferencePanel(self)
        self._pair = Horizontal(self._changes, self._difference)
        self._later: Later[tuple[Comparison, Cells]] = Later("Pairing the rows")

    @property
    def compared(self) -> tuple[Comparison, Cells] | None:
        found = self._models.field[0]
        if not found:
            return None
        key = first, second = tuple(found[place] for place in self._models.pair)
        return self._later.get(self.explorer.confmat.jobs, key, lambda: _compared(first, second))

    @property
    def comparison(self) -> Comparison | None:
        return self.compared[0] if self.compared else None

    def compose(self) -> ComposeResult:
        yield self._models
        yield self._pair
        yield self.note_panel

    def note(self) -> Note | None:
        return super().note() or self._verdict()

    def _verdict(self) -> Note:
        return Note("Verdict", (("", self.comparison.verdict if self.comparison else str(self._later.error or "…")),))

    def enter(self) -> None:
        self._models.later.retry()
        self._later.retry()
        self.explorer.set_focus(self._models)

    def arrange_for(self, width: int, height: int) -> None:
        count = self._models.length()
        resize(self._models, height=min(count + 3, max(5, height // 3)) if count else max(1, height))
        resize(self._pair, shown=count > 0)
        wide = self._difference.active and width < 110
        resize(self._changes, 30 if wide else 49 if width < 110 else 64)
        resize(self._difference, shown=width >= 70)
        verdict = len(note_lines(self._verdict(), width - 4))
        resize(self.note_panel, height=max(5, min(verdict + 2, height // 3)), shown=count > 0 and height >= 14)
