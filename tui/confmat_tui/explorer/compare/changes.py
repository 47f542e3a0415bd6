"""What changed from model A to model B: in the metrics, the classes and the rows, and in each cell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from confmat.analysis.comparison import Comparison
from confmat.errors import InputError
from confmat.explain.notes import Note
from confmat.fitting import shortened, width_of
from confmat.metrics import Evidence
from confmat.records.models import Change, ClassChange, notable_classes
from confmat.text import NO_PREDICTION, format_change, format_count, quoted, visible
from confmat_tui.explorer.messages import ShowRows
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.grid import GridPanel
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.table import Column, Row, TablePanel
from confmat_tui.widgets.cells import DifferenceCells
from confmat_tui.widgets.notes import plain_note
from confmat_tui.widgets.values import short_value

_MOST_CLASSES, _MOST_UNCLEAR_CLASSES = 50, 5
_NAME_WIDTH, _RECALL = 12, "Recall "
BEYOND_CHANCE = "*"


class MovedRows(NamedTuple):
    """The rows that B fixed, or else those that it broke."""

    fixed: bool
    size: float


Entry: TypeAlias = MovedRows | Change | ClassChange


def _entries(comparison: Comparison) -> list[Entry]:
    """The moved rows, the classes that changed beyond chance, each metric, and the largest of the other drops."""
    entries: list[Entry] = []
    if pairing := comparison.pairing:
        entries += [MovedRows(True, pairing.counts.fixed), MovedRows(False, pairing.counts.broken)]
    # The two classes of a binary task are among the metrics, as recall and specificity.
    classes = notable_classes(comparison.classes, _MOST_CLASSES) if len(comparison.classes) > 2 else []
    entries += [each for each in classes if each.beyond_chance]
    entries += comparison.changes
    entries += [each for each in classes if not each.beyond_chance][:_MOST_UNCLEAR_CLASSES]
    return entries


class ChangesPanel(TablePanel):
    def __init__(self) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self._entries: list[Entry] = []

    def show(self, comparison: Comparison | None) -> None:
        if comparison is not self.comparison:
            self.comparison, self._entries = comparison, [] if comparison is None else _entries(comparison)

    @property
    def scopes(self) -> Sequence[str]:
        return ("changes", "moving")

    def heading(self) -> Line:
        if self.comparison is None:
            return [("From A to B", "")]
        pairing = self.comparison.pairing
        return [("From A to B", ""), (f" · paired by {pairing.by}" if pairing else " · unpaired", "muted")]

    def hint(self) -> Line:
        position = super().hint()
        if not any(entry.beyond_chance for entry in self._entries if not isinstance(entry, MovedRows)):
            return position
        legend = [(f"{BEYOND_CHANCE} beyond chance", "muted")]
        return [*legend, (" · ", "faint"), *position] if position else legend

    def row_count(self) -> int:
        return len(self._entries)

    def room_wanted(self) -> int:
        """How many more cells it would take to show the classes' names whole."""
        names = (width_of(visible(each.label[:80])) for each in self._entries if isinstance(each, ClassChange))
        return max(0, len(_RECALL) + max(names, default=0) - _NAME_WIDTH)

    def columns(self) -> Sequence[Column]:
        return [
            Column("", _NAME_WIDTH, "left", stretch=self.room_wanted()),
            Column(_side_by_side("A", "B"), 14, drop_order=2),
            Column("change ", 9),
            Column("95% interval", 17, drop_order=1),
        ]

    def cells(self, row: int) -> Row:
        entry = self._entries[row]
        if isinstance(entry, MovedRows):
            count = [(f"{format_count(entry.size)} ", "good" if entry.fixed else "bad")]
            return ["Rows fixed" if entry.fixed else "Rows broken", "", count, ""]
        if isinstance(entry, Change):
            return [entry.metric.short_name, *_numbers(entry)]
        labels = [each.label for each in self._entries if isinstance(each, ClassChange)]
        label = shortened(labels, max(1, self.widths[0] - len(_RECALL)))[labels.index(entry.label)]
        return [[(_RECALL, "muted"), (label, "")], *_numbers(entry)]

    def do_rows(self) -> None:
        comparison = self.comparison
        if comparison is None or comparison.pairing is None:
            raise InputError("The rows cannot be paired, so none are known to be fixed or broken.")
        entry = self._entries[self.cursor]
        fixed = entry.fixed if isinstance(entry, MovedRows) else entry.is_better
        title, rows = (
            f"{'fixed' if fixed else 'broken'} by {quoted(comparison.second.name)}",
            comparison.pairing.rows(fixed),
        )
        if isinstance(entry, ClassChange) and not comparison.second.results.is_multi_label:
            title, rows = f"actual {quoted(entry.label)}, {title}", rows.of_class(entry.label)
        self.send(ShowRows(title, rows))


def _side_by_side(first: str, second: str) -> str:
    """The two models' values share a column, so that a narrow table shows both or neither."""
    return f"{first:>6}  {second:>6}"


def _numbers(entry: Change | ClassChange) -> Row:
    """Only a change that is beyond chance is coloured, so that noise does not look like news."""
    change = "" if entry.change is None else format_change(entry.change)
    marked = (f"{change} ", "")
    if entry.beyond_chance:
        marked = (change + BEYOND_CHANCE, "good strong" if entry.is_better else "bad strong")
    bounds = " to ".join(f"{bound:+.3f}" for bound in entry.interval or ())
    return [
        _side_by_side(short_value(entry.first, 6), short_value(entry.second, 6)),
        [marked],
        [(bounds, "" if entry.beyond_chance else "muted")],
    ]


class DifferencePanel(GridPanel, Explained):
    def __init__(self) -> None:
        super().__init__()
        self._comparison: Comparison | None = None
        self._cells: DifferenceCells | None = None

    def show(self, comparison: Comparison | None) -> None:
        if comparison is self._comparison:
            return
        self._comparison, self._cells = comparison, None
        if comparison is not None:
            first, second = comparison.matrices
            self._cells = DifferenceCells(Evidence(second, comparison.first.results.positive), first=first)

    def content(self) -> DifferenceCells | None:
        return self._cells

    def heading(self) -> Line:
        return [("B minus A", "")]

    def hint(self) -> Line:
        return [("better", "good"), (" · ", "faint"), ("worse", "bad")]

    def note(self) -> Note | None:
        comparison = self._comparison
        if comparison is None:
            return None
        row, column = self.place
        if row is None or column is None:
            return None
        first, second = comparison.matrices
        actual, predicted = quoted(first.labels[row], 200), quoted(first.column_label(column) or NO_PREDICTION, 200)
        return plain_note(
            "One cell",
            f"Actual {actual}, predicted {predicted}:"
            f" {format_count(first.count(row, column))} with {quoted(comparison.first.name)},"
            f" and {format_count(second.count(row, column))} with {quoted(comparison.second.name)}.",
        )
