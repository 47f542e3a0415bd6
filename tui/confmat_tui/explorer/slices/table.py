"""The table of slices, and its keys."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from confmat.explain.notes import Note, in_sentence
from confmat.fitting import width_of
from confmat.records.slices import SliceRow
from confmat.text import counted, format_change, format_count, format_percent, format_value, quoted, visible
from confmat_tui.explorer.messages import DrillDown, SwitchView
from confmat_tui.explorer.slices.listing import Listing, list_slices
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.jobs import BackgroundValue
from confmat_tui.toolkit.lines import Line, bar
from confmat_tui.toolkit.messages import AskChoice
from confmat_tui.toolkit.table import Column, Row, Sorting, TablePanel
from confmat_tui.widgets.notes import plain_note
from confmat_tui.widgets.values import short_interval, short_value

BY_VALUE, BY_SIZE, WORST_FIRST = Sorting("value"), Sorting("size", descending=True), Sorting("gap")
_WIDEST_NAME = 18


class SlicesPanel(TablePanel, Stateful, Explained):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.listing: BackgroundValue[Listing] = BackgroundValue("Slicing")
        self._sorted: tuple[object, Sequence[SliceRow]] = (None, ())

    @property
    def scopes(self) -> Sequence[str]:
        return ("slices", "moving") if self.results.dataset.rows else ()

    def _listing(self) -> Listing | None:
        """The last listing stays on show while the next is counted."""
        results, column = self.results, self.state.request.by
        self.listing.get(self.jobs, (results, column), partial(list_slices, results, column))
        return self.listing.latest

    def _rows(self) -> Sequence[SliceRow]:
        listing, sorting = self._listing(), self.sorting or BY_VALUE
        if listing is None:
            return ()
        if self._sorted[0] != (listing, sorting):
            order = sorting.order(_sort_values(listing, sorting.key))
            self._sorted = (listing, sorting), [listing.rows[at] for at in order]
        return self._sorted[1]

    def _current(self) -> SliceRow | None:
        rows = self._rows()
        return rows[min(self.cursor, len(rows) - 1)] if rows else None

    def heading(self) -> Line:
        listing = self._listing()
        if listing is None:
            return [("Slices", "")]
        remark = " · worst first" if self.sorting == WORST_FIRST else ""
        if others := [visible(name) for name in listing.columns if name != listing.column]:
            remark += f" · ←→ {', '.join(others[:6])}"
        return [(f"Slices by {visible(listing.column)}", ""), (remark, "muted")]

    def empty_message(self) -> str:
        listing = self._listing()
        return str(self.listing.error or (listing.remark if listing else "…"))

    def row_count(self) -> int:
        return len(self._rows())

    def columns(self) -> Sequence[Column]:
        listing = self._listing()
        assert listing is not None
        lead, *others = listing.metrics
        longest = max(8, *(width_of(visible(row.name[:80])) for row in listing.rows))
        name_width = min(longest, _WIDEST_NAME)
        columns = [
            Column(visible(listing.column), name_width, "left", 0, longest - name_width, BY_VALUE),
            Column("rows", max(4, len(format_count(listing.whole.n))), sorting=BY_SIZE),
            Column("", 8, "left", drop_order=2, stretch=22),
            Column(lead.short_name, max(8, len(lead.short_name)), sorting=Sorting(lead.id)),
            Column("95% interval", 13),
            Column("gap", 7, sorting=WORST_FIRST),
        ]
        for metric in others:
            name, drop_order = metric.short_name, 1 if "f1" in metric.id else 3
            columns.append(Column(name, max(6, len(name)), drop_order=drop_order, sorting=Sorting(metric.id)))
        return columns

    def cells(self, row: int) -> Row:
        return self._cells(self._rows()[row])

    def summary(self) -> Sequence[Row]:
        listing = self._listing()
        return [self._cells(listing.whole)] if listing else ()

    def _cells(self, row: SliceRow) -> Row:
        lead, *others = row.metrics.values()
        gap, gap_style, bar_style = row.gaps.get(lead.metric.id), "muted", "bar"
        if gap is not None and lead.metric.id in row.apart:
            gap_style, bar_style = ("good strong", "bar") if gap > 0 else ("bad strong", "bad")
        return [
            visible(row.name),
            format_count(row.n),
            bar(lead.value or 0, self.widths[2], bar_style),
            [(short_value(lead.value, 8), "strong")],
            [(short_interval(lead.interval), "muted")],
            [("" if gap is None else format_change(gap), gap_style)],
            *(short_value(other.value, 6) for other in others),
        ]

    def note(self) -> Note | None:
        listing, row = self._listing(), self._current()
        if listing is None or row is None:
            return None
        metric = listing.metrics[0]
        lead, overall = row.metrics[metric.id], listing.whole.metrics[metric.id]
        text = (
            f"{counted(row.n, 'row')} ({format_percent(row.n / listing.whole.n)}): {in_sentence(metric)}"
            f" {format_value(lead.value)}, against {format_value(overall.value)} for all."
        )
        if lead.interval and row.gaps.get(metric.id):
            text += " That gap is beyond its interval." if metric.id in row.apart else " Chance could explain that gap."
        return plain_note(row.condition, text, listing.remark)

    def _slice_by(self, column: str) -> None:
        self.cursor = 0
        self.change(replace(self.state, request=replace(self.state.request, by=column)))

    def do_column(self, step: int) -> None:
        listing = self._listing()
        if listing is None or not listing.columns:
            return
        columns, current = listing.columns, self.state.request.by or listing.column
        if current not in columns:
            self._slice_by(columns[0])
        else:
            self._slice_by(columns[(columns.index(current) + step) % len(columns)])

    def do_choose(self) -> None:
        choices = [
            Choice(name, partial(self._slice_by, name), ", ".join(list(dict.fromkeys(values[:50]))[:6]))
            for name, values in self.results.selection.rows.loaded.table.sample.items()
        ]
        self.send(AskChoice("Slice by", matching(choices)))

    def do_search(self) -> None:
        self.send(SwitchView("why", returning=True))

    def do_sort(self) -> None:
        self.sort_by(None if self.sorting == WORST_FIRST else WORST_FIRST)

    def do_open(self) -> None:
        if row := self._current():
            narrow = partial(self.results.narrowed, row.condition)
            self.recount(narrow, f"Opening {quoted(row.name)}", lambda results: self.send(DrillDown(results)))


def _sort_values(listing: Listing, key: str) -> Sequence[float | None]:
    rows = listing.rows
    if key == BY_SIZE.key:
        return [row.n for row in rows]
    if key == WORST_FIRST.key:
        return [row.gaps.get(listing.metrics[0].id) for row in rows]
    if any(metric.id == key for metric in listing.metrics):
        return [row.metrics[key].value for row in rows]
    return range(len(rows))
