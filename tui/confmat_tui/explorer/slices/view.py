"""The fourth view: the same metrics for each value of a column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from confmat.analysis.results import Results
from confmat.analysis.slices import Slice, slice_by, sliceable_columns, weak_spots
from confmat.errors import InputError
from confmat.explain.notes import Note, in_sentence
from confmat.fitting import width_of
from confmat.metrics import Evidence, measure
from confmat.records.reported import Reported
from confmat.report.content import key_metrics
from confmat.text import counted, format_change, format_count, format_percent, format_value, quoted, visible
from confmat_tui.explorer.view import View
from confmat_tui.opening import prepared
from confmat_tui.toolkit.jobs import Job, Later
from confmat_tui.toolkit.lines import Line, bar
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.table import Column, TablePanel
from confmat_tui.widgets.values import short_interval, short_value

if TYPE_CHECKING:
    from confmat_tui.explorer.screen import ExplorerScreen

NO_COLUMNS = (
    "No column describes the cases.\n\n"
    "Add one such as region, source or date to the file, or press / to slice by any column."
)


@dataclass(frozen=True)
class Entry:
    name: str
    part: Slice | None
    evidence: Evidence
    lead: Reported
    gap: float | None
    others: Sequence[float | None]
    p_value: float | None = None

    @classmethod
    def of(cls, name: str, part: Slice | None, whole: Evidence, p_value: float | None = None) -> Entry:
        evidence, (lead, *others) = part.evidence if part else whole, key_metrics(whole)
        values = [measure(metric, evidence).value for metric in others]
        return cls(
            name, part, evidence, Reported.of(lead, evidence), part.gap(lead, whole) if part else None, values, p_value
        )


@dataclass(frozen=True)
class Listing:
    column: str | None
    """None for the weak spots of all columns."""
    columns: Sequence[str]
    entries: Sequence[Entry]
    whole: Entry
    remark: str

    @classmethod
    def of(cls, results: Results, column: str | None, searching: bool) -> Listing:
        columns, whole = sliceable_columns(results), results.counts_evidence
        everything = Entry.of("all rows", None, whole)
        if searching:
            spots = weak_spots(results)
            entries = [Entry.of(f"{part.column}: {part.name}", part, whole, p) for part, p in spots.found]
            remark = f"{len(entries) or 'None'} of {counted(spots.tried, 'slice')} had more errors than chance"
            remark += " explains, allowing for how many were tried."
            return cls(None, columns, entries, everything, remark)
        if column is None and not columns:
            raise InputError(NO_COLUMNS)
        slices = slice_by(results, column or columns[0])
        remark = slices.fold_summary(key_metrics(whole)) if slices.are_folds else ""
        return cls(
            slices.column, columns, [Entry.of(part.name, part, whole) for part in slices.slices], everything, remark
        )


class SlicesPanel(TablePanel):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__()
        self._explorer, self._session = explorer, explorer.session
        self.later: Later[Listing] = Later("Slicing")
        self._searching = self._worst_first = False

    @property
    def scopes(self) -> Sequence[str]:
        return ("slices", "moving") if self._session.results.dataset.rows else ()

    @property
    def listing(self) -> Listing | None:
        key = results, column, searching = self._session.results, self._session.request.by, self._searching
        self.later.get(self.confmat.jobs, key, lambda: Listing.of(results, column, searching))
        return self.later.value

    @property
    def entries(self) -> Sequence[Entry]:
        entries = self.listing.entries if self.listing else ()
        return sorted(entries, key=lambda entry: entry.gap or 0) if self._worst_first else entries

    def heading(self) -> Line:
        listing = self.listing
        if listing is None or listing.column is None:
            return [("Weak spots" if self._searching else "Slices", "")]
        others = [name for name in listing.columns if name != listing.column]
        more = f" · ←→ {', '.join(map(visible, others[:6]))}" if others else ""
        return [(f"Slices by {visible(listing.column)}", ""), (" · worst first" * self._worst_first + more, "muted")]

    def empty(self) -> str:
        return str(self.later.error or (self.listing.remark if self.listing else "…"))

    def length(self) -> int:
        return len(self.entries)

    def columns(self) -> Sequence[Column]:
        listing = self.listing
        assert listing is not None
        lead, *others = key_metrics(listing.whole.evidence)
        name = max(8, *(width_of(visible(entry.name[:80])) for entry in listing.entries))
        return [
            Column(visible(listing.column or "slice"), min(name, 18), "left", stretch=name - min(name, 18)),
            Column("rows", max(4, len(format_count(listing.whole.evidence.matrix.n)))),
            Column("", 8, "left", need=2, stretch=22),
            Column(lead.short_name, 8),
            Column("95% interval", 13),
            Column("gap", 7),
            *(
                Column(metric.short_name, max(6, len(metric.short_name)), need=1 if "f1" in metric.id else 3)
                for metric in others
            ),
        ]

    def cells(self, row: int) -> Sequence[Line | str]:
        return self._cells(self.entries[row])

    def summary(self) -> Sequence[Sequence[Line | str]]:
        return [self._cells(self.listing.whole)] if self.listing else ()

    def _cells(self, entry: Entry) -> Sequence[Line | str]:
        value, bounds = entry.lead.measurement.value, entry.lead.interval
        whole = (value or 0) - (entry.gap or 0)
        clear = bounds is not None and not bounds[0] <= whole <= bounds[1]
        style = "muted" if not clear else "good strong" if (entry.gap or 0) > 0 else "bad strong"
        return [
            visible(entry.name),
            format_count(entry.evidence.matrix.n),
            bar(value or 0, self.widths[2], "bad" if "bad" in style else "bar"),
            [(short_value(value, 8), "strong")],
            [(short_interval(bounds), "muted")],
            [("" if entry.gap is None else format_change(entry.gap), style)],
            *(short_value(other, 6) for other in entry.others),
        ]

    def note(self) -> Note | None:
        listing = self.listing
        if listing is None or not self.entries:
            return None
        entry = self.entries[min(self.cursor, len(self.entries) - 1)]
        lead, n, bounds = entry.lead.measurement, entry.evidence.matrix.n, entry.lead.interval
        whole = listing.whole.lead.measurement.value or 0
        what = f"{counted(n, 'row')} ({format_percent(n / listing.whole.evidence.matrix.n)}):"
        what += f" {in_sentence(lead.metric)} {format_value(lead.value)}, against {format_value(whole)} for all."
        if entry.p_value is not None:
            what += f" Adjusted p = {entry.p_value:.2g}."
        elif bounds and entry.gap:
            what += (
                " Chance could explain that gap."
                if bounds[0] <= whole <= bounds[1]
                else " That gap is beyond its interval."
            )
        return Note(
            entry.part.condition if entry.part else "", tuple(("", line) for line in (what, listing.remark) if line)
        )

    def _slice_by(self, column: str) -> None:
        self._session.request, self._searching, self.cursor = replace(self._session.request, by=column), False, 0

    def do_column(self, step: int) -> None:
        if (listing := self.listing) and listing.columns:
            now = self._session.request.by or listing.column
            at = listing.columns.index(now) + step * (not self._searching) if now in listing.columns else 0
            self._slice_by(listing.columns[at % len(listing.columns)])

    async def do_choose(self) -> None:
        from confmat_tui.toolkit.picker import Choice, Picker, matching

        table = self._session.results.selection.rows.loaded.table
        choices = [
            Choice(name, partial(self._slice_by, name), ", ".join(list(dict.fromkeys(values[:50]))[:6]))
            for name, values in table.sample.items()
        ]
        await self.app.push_screen(Picker("Slice by", matching(choices)))

    def do_search(self) -> None:
        self._searching, self.cursor = not self._searching, 0

    def do_sort(self) -> None:
        self._worst_first, self.cursor = not self._worst_first, 0

    def do_open(self) -> None:
        results = self._session.results
        if self.entries and (part := self.entries[min(self.cursor, len(self.entries) - 1)].part):
            job = Job.start(
                lambda: prepared(results.narrowed(part.condition)),
                f"Opening {quoted(part.name)}",
            )
            self.confmat.jobs.run("changing", job, self._explorer.go_into)


class SlicesView(View):
    def __init__(self, explorer: ExplorerScreen) -> None:
        super().__init__(explorer)
        self._table = SlicesPanel(explorer)

    def compose(self) -> ComposeResult:
        yield self._table
        yield self.note_panel

    def enter(self) -> None:
        self._table.later.retry()
        self.explorer.set_focus(self._table)

    def arrange_for(self, width: int, height: int) -> None:
        resize(self.note_panel, height=6 if width < 120 else 5, shown=height >= 14 and self._table.length() > 0)
