"""What changed from model A to model B: in the metrics, the classes and the rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from confmat.analysis.comparison import Comparison
from confmat.fitting import shortened, width_of
from confmat.records.models import Change, ClassChange, notable_classes
from confmat.text import format_change, format_count, quoted, visible
from confmat_tui.explorer.compare.moved_rows import show_moved_rows
from confmat_tui.toolkit.lines import Line
from confmat_tui.toolkit.table import Column, Row, TablePanel
from confmat_tui.widgets.trends import BEYOND_CHANCE, CHANCE_LEGEND
from confmat_tui.widgets.values import short_value

_MOST_CLASSES, _MOST_UNCLEAR_CLASSES = 50, 5
_NAME_WIDTH, _RECALL = 17, "Recall "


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
        self._title = ""

    def show(self, comparison: Comparison | None, names: tuple[str, str] | None) -> None:
        """The models' `names` go in the title, where the table may have scrolled past A and B."""
        self._title = "From {} to {}".format(*(map(visible, shortened(names, 24)) if names else "AB"))
        if comparison is not self.comparison:
            self.comparison, self._entries = comparison, [] if comparison is None else _entries(comparison)

    @property
    def scopes(self) -> Sequence[str]:
        return ("changes", "moving")

    def heading(self) -> Line:
        if self.comparison is None:
            return [(self._title, "")]
        pairing = self.comparison.pairing
        return [(self._title, ""), (f" · paired by {pairing.by}" if pairing else " · unpaired", "muted")]

    def legend(self) -> Line:
        is_marked = any(entry.beyond_chance for entry in self._entries if not isinstance(entry, MovedRows))
        return CHANCE_LEGEND if is_marked else ()

    def empty_message(self) -> str:
        return "…"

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
            return ["Cases fixed" if entry.fixed else "Cases broken", "", count, ""]
        if isinstance(entry, Change):
            return [entry.metric.short_name, *_numbers(entry)]
        labels = [each.label for each in self._entries if isinstance(each, ClassChange)]
        label = shortened(labels, max(1, self.widths[0] - len(_RECALL)))[labels.index(entry.label)]
        return [[(_RECALL, "muted"), (label, "")], *_numbers(entry)]

    def do_rows(self) -> None:
        comparison = self.comparison
        if comparison is None or not self._entries:
            return
        entry = self._entries[self.cursor]
        fixed = entry.fixed if isinstance(entry, MovedRows) else entry.is_better
        title = f"{'fixed' if fixed else 'broken'} by {quoted(comparison.second.name)}"
        if isinstance(entry, ClassChange):
            label = entry.label
            title = f"actual {quoted(label)}, {title}"
            show_moved_rows(self, comparison, title, lambda pairing: pairing.moved(fixed) & pairing.of_class(label))
        else:
            show_moved_rows(self, comparison, title, lambda pairing: pairing.moved(fixed))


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
