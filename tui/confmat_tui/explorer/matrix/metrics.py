"""The metrics beside the matrix, grouped by whether they depend on the positive class."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from confmat.analysis.results import Results
from confmat.explain.notes import Note, metric_note
from confmat.fitting import padded
from confmat.metrics import Metric
from confmat.metrics.definitions.entity_metrics import ENTITY_METRICS
from confmat.records.reported import Reported
from confmat.text import visible
from confmat_tui.explorer.matrix.metric_cache import MetricFiller, cached_metric
from confmat_tui.explorer.matrix.metric_choice import chosen_metrics, is_binary
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.lines import Line, Span, backed, bar, fitted, spread
from confmat_tui.toolkit.panel import Panel
from confmat_tui.toolkit.scrolling import clamp
from confmat_tui.widgets.notes import plain_note, show_note
from confmat_tui.widgets.values import short_interval, short_value

NAME_WIDTH = 12


class MetricWidths(NamedTuple):
    """The width of each column after the name, or 0 where it is left out."""

    bar: int = 0
    value: int = 0
    was: int = 0
    interval: int = 0
    base: int = 0


class MetricsPanel(Panel, Stateful, Explained, can_focus=True):
    PADDING = 0

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.only: Sequence[str] = ()
        """The metrics to show, in place of the usual ones."""
        self.current: Metric | None = None
        self._prefers_intervals = False
        self._metric_on_line: list[Metric | None] = []
        self._filler = MetricFiller()

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving", "metrics")

    def heading(self) -> Line:
        return [("Metrics", "")]

    def hint(self) -> Line:
        before, now = self.state.before, self.results
        if before is not None:
            return _what_was(before, now, self.state.reloaded)
        if not now.n or not self._widths(self.size.width - 4).base:
            return ()
        if now.is_multi_label:
            return [("base: the commonest answer", "muted")]
        commonest = now.matrix.labels[int(now.matrix.actual_totals.argmax())]
        return [("base: always ", "muted"), (visible(commonest), "strong")]

    def note(self) -> Note | None:
        metric = self.current
        if metric is None:
            return None
        reported = cached_metric(self.results, metric)
        if reported is None:
            return plain_note(metric.name, "Reading the scores…")
        if metric.id in self.results.saved_metrics:
            return plain_note(metric.name, metric.meaning, "This value is from the saved report.")
        return metric_note(metric, self.results.evidence_for(metric), reported.interval)

    def draw(self, width: int, height: int) -> Sequence[Line]:
        groups = self._groups(height)
        shown = [metric for _, metrics in groups for metric in metrics]
        self._filler.request(self.jobs, self.results, shown)
        if self.current not in shown:
            self.current = shown[0] if shown else None
        widths = self._widths(width - 2)
        headings = {"was": widths.was, "95% interval": widths.interval, "base": widths.base}
        names = [(padded(name, room, "right"), "muted") for name, room in headings.items() if room]
        has_room_for_gaps = len(shown) + 2 * len(groups) - 1 <= height
        rows: list[tuple[Metric | None, Line]] = []
        for title, metrics in groups:
            if rows and has_room_for_gaps:
                rows.append((None, ()))
            rows.append((None, [(" ", ""), *spread(title, names, width - 2)]))
            rows += [(metric, self.metric_line(metric, widths)) for metric in metrics]
        self._metric_on_line = [metric for metric, _ in rows]
        return [line for _, line in rows]

    def _groups(self, height: int) -> list[tuple[Line, list[Metric]]]:
        """Each group's title and its metrics."""
        results = self.results
        if is_binary(results):
            overall = "Same either way"
        else:
            overall = "Over all labels" if results.is_multi_label else "Over all classes"
        titles: list[Line] = [
            [("Positive: ", "muted"), (visible(results.positive or ""), "accent strong")],
            [(overall, "muted")],
        ]
        leading: list[tuple[Line, list[Metric]]] = []
        if results.counts_evidence.entities is not None and not self.only:
            leading = [([("Whole entities", "muted")], list(ENTITY_METRICS))]
            titles[1] = [("Single tokens", "muted")]
            height -= len(ENTITY_METRICS) + (2 if height > 12 else 1)
        pinned = None if leading and self.state.pinned in ENTITY_METRICS else self.state.pinned
        groups = chosen_metrics(results, height, self.only, pinned)
        return leading + [(title, metrics) for title, metrics in zip(titles, groups, strict=True) if metrics]

    def _widths(self, room: int) -> MetricWidths:
        """The columns that fit, the most useful first. The bar, or else the value, takes what is left."""
        wanted = {"value": 7, "was": 0 if self.state.before is None else 8}
        if self._prefers_intervals:
            wanted["interval"] = 14
        wanted |= {"base": 7, "bar": 6, "interval": 14}
        widths, room = dict.fromkeys(wanted, 0), room - NAME_WIDTH
        for name, width in wanted.items():
            if width <= room:
                widths[name], room = width, room - width
        if room >= 9:
            widths["value"], room = 10, room - 3
        widths["bar" if widths["bar"] else "value"] += room
        return MetricWidths(**widths)

    def metric_line(self, metric: Metric, widths: MetricWidths) -> Line:
        is_exact_match = self.results.is_multi_label and metric.id == "accuracy"
        line = [(padded("Exact match" if is_exact_match else metric.short_name, NAME_WIDTH), "")]
        if reported := cached_metric(self.results, metric):
            line += self._columns_of(reported, widths)
        else:
            line.append((padded("…", widths.bar + widths.value, "right"), "muted"))
            line.append(
                (padded("–" if widths.base else "", widths.was + widths.interval + widths.base, "right"), "muted")
            )
        if metric is self.current and self.active:
            return [("▶", "accent chosen"), *backed([*line, (" ", "")], "chosen")]
        return [(" ", ""), *line]

    def _columns_of(self, reported: Reported, widths: MetricWidths) -> list[Span]:
        metric, value = reported.metric, reported.value
        baseline = None if metric.higher_is_better is None else reported.baseline
        value_text = padded(short_value(value, widths.value - 1), widths.value, "right")
        return [
            *fitted(_gauge(metric, value, widths.bar), widths.bar),
            (value_text, "warning" if value is None else "strong"),
            *fitted(self._earlier_value(metric, value), widths.was, "right"),
            (padded(short_interval(reported.interval), widths.interval, "right"), "muted"),
            (padded("–" if baseline is None else short_value(baseline, 6), widths.base, "right"), "muted"),
        ]

    def _earlier_value(self, metric: Metric, value: float | None) -> Line:
        before = self.state.before
        if before is None or not _is_comparable(metric, before, self.results):
            return ()
        earlier = cached_metric(before, metric)
        return [_change_from(earlier.value, value, metric.higher_is_better)] if earlier else ()

    def do_move(self, step: int) -> None:
        if metrics := [metric for metric in self._metric_on_line if metric]:
            at = metrics.index(self.current) if self.current in metrics else 0
            self.current = metrics[clamp(at + step, 0, len(metrics) - 1)]

    def do_move_sideways(self, step: int) -> None:
        if step < 0:
            self.screen.focus_previous()

    def do_page(self, step: int) -> None:
        self.do_move(step * len(self._metric_on_line))

    def do_jump(self, step: int) -> None:
        self.do_page(step)

    def do_intervals(self) -> None:
        self._prefers_intervals = not self._prefers_intervals

    def do_explain(self) -> None:
        if note := self.note():
            self.send(show_note(note))

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if 0 <= y < len(self._metric_on_line):
            self.current = self._metric_on_line[y] or self.current


def _gauge(metric: Metric, value: float | None, width: int) -> Line:
    if not width or value is None or not math.isfinite(metric.high):
        return ()
    return [(" ", ""), *bar(value / metric.high, width - 1, "bad" if metric.higher_is_better is False else "bar")]


def _is_comparable(metric: Metric, before: Results, now: Results) -> bool:
    """True if the earlier results have a value of this metric that means the same."""
    if metric.needs_scores and not before.has_scores:
        return False
    if metric.needs_positive:
        return before.positive is not None
    # An edited label's 2×2 has overall metrics of its own, which are not those of all labels.
    return before.is_multi_label == now.is_multi_label


def _change_from(old: float | None, new: float | None, higher_is_better: bool | None) -> Span:
    """The old value, marked with the way that the new one has gone from it."""
    text = short_value(old, 6).rjust(6)
    if old is None or new is None:
        return (f"={text}", "faint") if old is new else (text, "warning")
    if math.isclose(old, new, abs_tol=1e-12):
        return f"={text}", "faint"
    text = ("▲" if new > old else "▼") + text
    if higher_is_better is None:
        return text, "warning"
    return text, "good" if (new > old) == higher_is_better else "bad"


def _what_was(before: Results, now: Results, reloaded: bool) -> Line:
    """Says what the column of old values is of."""
    same_classes = before.labels == now.labels or before.is_one_against_rest
    if same_classes and before.positive is not None and before.positive != now.positive:
        return [("was: with ", "muted"), (visible(before.positive), "strong"), (" positive", "muted")]
    return [(f"was: {'before the reload' if reloaded else _what_changed(before, now)}", "muted")]


def _what_changed(before: Results, now: Results) -> str:
    if before.edit is not now.edit:
        return "before the edit" if before.edit is None else "before the undo"
    if before.selection.relabelled != now.selection.relabelled:
        return "before the corrections" if len(before.corrections) <= len(now.corrections) else "before the undo"
    if before.condition != now.condition:
        return "all rows" if before.condition is None else "the last filter"
    if before.tabulation.threshold != now.tabulation.threshold:
        decided = "the file's decisions" if now.dataset.columns.get("predicted") else "as opened"
        return decided if before.threshold is None else "the last threshold"
    return "the classes as they were" if before.dataset is now.dataset else "the last model"
