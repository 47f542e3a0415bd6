"""The table of slices."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from confmat.explain.notes import Note, in_sentence
from confmat.metrics import Metric
from confmat.metrics.definitions.entity_metrics import ENTITY_METRICS
from confmat.records.slices import SliceRow
from confmat.text import counted, format_change, format_count, format_percent, format_value, quoted, visible
from confmat_tui.explorer.messages import DrillDown
from confmat_tui.explorer.slices.listing import Listing
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.labels import short_labels, widest_label
from confmat_tui.toolkit.lines import Line, bar
from confmat_tui.toolkit.table import Column, Row, Sorting, TablePanel
from confmat_tui.widgets.notes import plain_note
from confmat_tui.widgets.trends import BEYOND_CHANCE, CHANCE_LEGEND
from confmat_tui.widgets.values import short_value

BY_VALUE, BY_SIZE, WORST_FIRST = Sorting("value"), Sorting("size", descending=True), Sorting("gap")
_NAME_WIDTH, _WIDEST_NAME, _VALUE_WIDTH, _WIDTH_FOR_WHOLE_HEADINGS = 22, 40, 6, 100
_ABBREVIATIONS = {"Precision": "Prec.", "Selection": "Selec.", "Accuracy": "Acc.", "Exact match": "Exact"}


def compact_interval(bounds: tuple[float, float] | None) -> str:
    """Such as ".661–.750"."""
    return "–".join("1" if end == 1 else short_value(end, 6).removeprefix("0") for end in bounds or ())


class SlicesPanel(TablePanel, Stateful, Explained):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.listing: Listing | None = None
        self.status = ""
        """Shown while there is no listing."""
        self._sorted: tuple[object, Sequence[int]] = (None, ())
        self._names: tuple[str, ...] = ()

    @property
    def scopes(self) -> Sequence[str]:
        return ("slices", "moving") if self.results.dataset.rows else ()

    def show(self, listing: Listing | None) -> None:
        if listing is self.listing:
            return
        if listing and (self.listing is None or listing.by != self.listing.by):
            self.cursor = 0
        self.listing = listing
        self._names = tuple(row.name for row in listing.table.rows) if listing else ()

    @property
    def order(self) -> Sequence[int]:
        """The slice on each row, by its place in the listing."""
        listing, sorting = self.listing, self.sorting or BY_VALUE
        if listing is None:
            return ()
        if self._sorted[0] != (listing, sorting):
            self._sorted = (listing, sorting), sorting.order(_sort_values(listing, sorting.key)).tolist()
        return self._sorted[1]

    def _current(self) -> SliceRow | None:
        order = self.order
        return self.listing.table.rows[order[min(self.cursor, len(order) - 1)]] if self.listing and order else None

    def heading(self) -> Line:
        listing = self.listing
        if listing is None:
            return [("Slices", "")]
        remark = " · worst first" if self.sorting == WORST_FIRST else ""
        used = [each.name for each in listing.by]
        if others := [visible(name) for name in listing.columns if name not in used]:
            remark += f" · ←→ {', '.join(others[:6])}"
        return [(f"Slices by {visible(listing.table.column)}", ""), (remark, "muted")]

    def legend(self) -> Line:
        return CHANCE_LEGEND if self.listing and any(row.apart for row in self.listing.table.rows) else ()

    def empty_message(self) -> str:
        return self.status

    def row_count(self) -> int:
        return len(self.order)

    def columns(self) -> Sequence[Column]:
        listing = self.listing
        assert listing is not None
        lead, *others = listing.metrics
        longest = min(max(9, widest_label(self._names)), _WIDEST_NAME)
        name_width = min(longest, _NAME_WIDTH)
        # On a narrow screen the gap goes first, and then the bar, so that the four rates stay.
        return [
            Column(visible(listing.table.column), name_width, "left", 0, longest - name_width, BY_VALUE),
            Column("cases", max(5, len(format_count(listing.whole.n))), sorting=BY_SIZE),
            Column("", 6, "left", drop_order=2, stretch=24),
            Column(lead.short_name, max(_VALUE_WIDTH, len(lead.short_name)), sorting=Sorting(lead.id)),
            Column("95%", 9 if 0 <= lead.low < lead.high <= 1 else 13),
            Column("gap", 7, drop_order=3, sorting=WORST_FIRST),
            *(self._metric_column(metric, 1 if place < 3 else 4) for place, metric in enumerate(others)),
        ]

    def _metric_column(self, metric: Metric, drop_order: int) -> Column:
        name = metric.short_name
        if self.size.width < _WIDTH_FOR_WHOLE_HEADINGS:
            name = _ABBREVIATIONS.get(name, name)
        return Column(name, max(_VALUE_WIDTH, len(name)), drop_order=drop_order, sorting=Sorting(metric.id))

    def cells(self, row: int) -> Row:
        assert self.listing is not None
        at = self.order[row]
        return self._cells(short_labels(self._names, self.widths[0])[at], self.listing.table.rows[at])

    def summary(self) -> Sequence[Row]:
        return [self._cells(self.listing.whole.name, self.listing.whole)] if self.listing else ()

    def _cells(self, name: str, row: SliceRow) -> Row:
        lead, *others = row.metrics.values()
        metric, gap = lead.metric, row.gaps.get(lead.metric.id)
        style = _style(row, metric)
        return [
            name,
            format_count(row.n),
            bar(self._bar_length(metric, lead.value), self.widths[2], "bad" if style == "bad" else "bar"),
            _marked(row, metric, "strong"),
            [(compact_interval(lead.interval), "muted")],
            [("" if gap is None else format_change(gap), f"{style} strong" if style else "muted")],
            *(_marked(row, other.metric) for other in others),
        ]

    def _bar_length(self, metric: Metric, value: float | None) -> float:
        """From 0 to 1. A metric without an upper limit is drawn against its highest slice."""
        spread = self.listing.table.spread.get(metric.id) if self.listing else None
        longest = max(spread.highest.value, 1.0) if spread and metric.high > 1 else 1.0
        return (value or 0) / longest

    def note(self) -> Note | None:
        listing, row = self.listing, self._current()
        if listing is None or row is None:
            return None
        metric = listing.metrics[0]
        lead, overall = row.metrics[metric.id], listing.whole.metrics[metric.id]
        text = f"{metric.short_name} {format_value(lead.value)}, against {format_value(overall.value)} for all."
        if lead.value is None:
            text = f"{metric.name} is undefined here. {lead.remark}"
        elif metric in ENTITY_METRICS and row.gaps.get(metric.id) is None:
            text = f"This slice has no true entity, so its {in_sentence(metric)} is not compared with the others."
        elif lead.interval and row.gaps.get(metric.id):
            text += " That is beyond chance." if metric.id in row.apart else " Chance could explain it."
        title = f"{row.condition} · {counted(row.n, 'case')} ({format_percent(row.n / listing.whole.n)})"
        return plain_note(title, text, listing.verdict)

    def do_sort(self) -> None:
        self.sort_by(None if self.sorting == WORST_FIRST else WORST_FIRST)

    def do_open(self) -> None:
        if row := self._current():
            narrow = partial(self.results.narrowed, row.condition)
            self.recount(narrow, f"Opening {quoted(row.name)}", lambda results: self.send(DrillDown(results)))


def _style(row: SliceRow, metric: Metric) -> str:
    """How a value that stands apart is drawn. Empty for any other."""
    if metric.id not in row.apart:
        return ""
    if metric.higher_is_better is None:
        return "warning"
    return "good" if ((row.gaps.get(metric.id) or 0) > 0) == metric.higher_is_better else "bad"


def _marked(row: SliceRow, metric: Metric, more_style: str = "") -> Line:
    value, style = row.metrics[metric.id].value, _style(row, metric)
    if value is None:
        return [("– ", "muted")]
    shown = short_value(value, _VALUE_WIDTH).replace("-0.", "-.")
    return [(shown + (BEYOND_CHANCE if style else " "), f"{style} {more_style}".strip())]


def _sort_values(listing: Listing, key: str) -> Sequence[float | None]:
    rows, lead = listing.table.rows, listing.metrics[0]
    if key == BY_SIZE.key:
        return [row.n for row in rows]
    if key == WORST_FIRST.key:
        sign = -1 if lead.higher_is_better is False else 1
        return [None if (gap := row.gaps.get(lead.id)) is None else sign * gap for row in rows]
    if any(metric.id == key for metric in listing.metrics):
        return [row.metrics[key].value for row in rows]
    return range(len(rows))
