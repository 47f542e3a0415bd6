"""The metrics beside the matrix, grouped by whether they depend on the positive class."""

from __future__ import annotations

import math
from collections.abc import Sequence

from confmat.analysis.results import Results
from confmat.explain.notes import Note, metric_note
from confmat.fitting import padded
from confmat.metrics import Metric
from confmat.text import visible
from confmat_tui.explorer.matrix.metric_choice import chosen_metrics, is_binary
from confmat_tui.explorer.state import Session
from confmat_tui.toolkit.lines import Line, Span, bar, fitted, spread
from confmat_tui.toolkit.panel import Panel
from confmat_tui.widgets.values import SlowReadings, reading_of, short_interval, short_value

_NAME = 12


class MetricsPanel(Panel, can_focus=True):
    PADDING = 0

    def __init__(self, session: Session, only: Sequence[str] = ()) -> None:
        """`only` names the metrics to show, in place of the usual ones."""
        super().__init__()
        self.session, self.only = session, only
        self.current: Metric | None = None
        self._prefers_intervals = False
        self._rows: list[Metric | None] = []
        self._slow = SlowReadings()

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving", "metrics")

    def heading(self) -> Line:
        return [("Metrics", "")]

    def hint(self) -> Line:
        before, now = self.session.before, self.session.results
        same_classes = before is not None and (before.labels == now.labels or before.view.is_one_against_rest)
        if before and same_classes and before.positive not in (now.positive, None):
            return [("was: with ", "muted"), (visible(before.positive or ""), "strong"), (" positive", "muted")]
        if before is not None:
            return [(f"was: {_what_changed(before, now, self.session.reloaded)}", "muted")]
        if not now.n or not self._widths(self.size.width - 4)["base"]:
            return ()
        if now.is_multi_label:
            return [("base: the commonest answer", "muted")]
        commonest = now.matrix.labels[int(now.matrix.actual_totals.argmax())]
        return [("base: always ", "muted"), (visible(commonest), "strong")]

    def note(self) -> Note | None:
        if self.current is None:
            return None
        results, reading = self.session.results, reading_of(self.session.results, self.current)
        if reading is None:
            return Note(self.current.name, (("", "Reading the scores…"),))
        if self.current.id in results.saved_metrics:
            return Note(self.current.name, (("", self.current.meaning), ("", "This value is from the saved report.")))
        evidence = results.evidence if self.current.needs_scores else results.counts_evidence
        return metric_note(self.current, evidence, reading.interval)

    def draw(self, width: int, height: int) -> Sequence[Line]:
        results = self.session.results
        groups = self._groups(results, height)
        shown = [metric for _, metrics in groups for metric in metrics]
        self._slow.want(self.confmat.jobs, results, shown)
        if self.current not in shown:
            self.current = shown[0] if shown else None
        widths = self._widths(width - 2)
        spaced = len(shown) + 2 * len(groups) - 1 <= height
        lines: list[Line] = []
        self._rows = []
        for title, metrics in groups:
            gap = [()] if lines and spaced else []
            names = [
                (padded(name, widths[name], "right"), "muted")
                for name in ("was", "95% interval", "base")
                if widths[name]
            ]
            lines += [
                *gap,
                [(" ", ""), *spread(title, names, width - 2)],
                *(self._line(metric, widths) for metric in metrics),
            ]
            self._rows += [*[None] * (len(gap) + 1), *metrics]
        return lines

    def _groups(self, results: Results, height: int) -> list[tuple[Line, list[Metric]]]:
        others = "Over all labels" if results.is_multi_label else "Over all classes"
        titles: list[Line] = [
            [("Positive: ", "muted"), (visible(results.positive or ""), "accent strong")],
            [("Same either way" if is_binary(results) else others, "muted")],
        ]
        parts = chosen_metrics(results, height, self.only, self.session.pinned)
        return [(title, part) for title, part in zip(titles, parts, strict=True) if part]

    def _widths(self, room: int) -> dict[str, int]:
        """The columns that fit, the most useful first."""
        wanted = {"value": 7, "was": 8 * (self.session.before is not None), "base": 7, "bar": 6, "95% interval": 14}
        order = (
            ["value", "was", "95% interval", "base", "bar"]
            if self._prefers_intervals
            else ["value", "was", "base", "bar", "95% interval"]
        )
        widths, room = dict.fromkeys(wanted, 0), room - _NAME
        for name in order:
            if wanted[name] <= room:
                widths[name], room = wanted[name], room - wanted[name]
        if room >= 9:
            widths["value"], room = 10, room - 3
        widths["bar" if widths["bar"] else "value"] += room
        return widths

    def _line(self, metric: Metric, widths: dict[str, int]) -> Line:
        reading = reading_of(self.session.results, metric)
        value, sets = reading.measurement.value if reading else None, self.session.results.is_multi_label
        line: list[Span] = [
            (padded("Exact match" if sets and metric.id == "accuracy" else metric.short_name, _NAME), "")
        ]
        if widths["bar"]:
            bounded = value is not None and math.isfinite(metric.high)
            share = max(value or 0, 0) / metric.high if bounded else 0
            bad = metric.higher_is_better is False
            line += fitted(
                [(" ", ""), *bar(share, widths["bar"] - 1, "bad" if bad else "bar")] if bounded else (), widths["bar"]
            )
        text = short_value(value, widths["value"] - 1) if reading else "…"
        line.append(
            (
                padded(text, widths["value"], "right"),
                "strong" if value is not None else "warning" if reading else "muted",
            )
        )
        line += fitted(self._old_value(metric, value) if reading else (), widths["was"], "right")
        line.append(
            (padded(short_interval(reading.interval if reading else None), widths["95% interval"], "right"), "muted")
        )
        lazy = reading.baseline if reading and metric.higher_is_better is not None else None
        line.append((padded("–" if lazy is None else short_value(lazy, 6), widths["base"], "right"), "muted"))
        if metric is self.current and self.active:
            return [("▶", "accent chosen"), *((text, f"chosen {style}") for text, style in line), (" ", "chosen")]
        return [(" ", ""), *line]

    def _old_value(self, metric: Metric, value: float | None) -> Line:
        before = self.session.before
        reading = (
            reading_of(before, metric)
            if before is not None and (before.positive or not metric.needs_positive)
            else None
        )
        if reading is None or (metric.needs_scores and before and not before.has_scores):
            return ()
        # An edited label's 2×2 has overall metrics of its own, which are not those of all labels.
        if not (metric.needs_positive or _same_kind(before, self.session.results)):
            return ()
        old = reading.measurement.value
        text = short_value(old, 6).rjust(6)
        if old == value or (old is not None and value is not None and math.isclose(old, value, abs_tol=1e-12)):
            return [(f"={text}", "faint")]
        if old is None or value is None:
            return [(text, "warning")]
        style = (
            "warning"
            if metric.higher_is_better is None
            else "good"
            if (value > old) == metric.higher_is_better
            else "bad"
        )
        return [(f"{'▲' if value > old else '▼'}{text}", style)]

    def do_move(self, step: int) -> None:
        if metrics := [metric for metric in self._rows if metric]:
            at = metrics.index(self.current) if self.current in metrics else 0
            self.current = metrics[max(0, min(at + step, len(metrics) - 1))]

    def do_move_sideways(self, step: int) -> None:
        if step < 0:
            self.screen.focus_previous()

    def do_page(self, step: int) -> None:
        self.do_move(step * len(self._rows))

    do_jump = do_page

    def do_intervals(self) -> None:
        self._prefers_intervals = not self._prefers_intervals

    async def do_explain(self) -> None:
        if note := self.note():
            await self.confmat.read(note)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        if 0 <= y < len(self._rows):
            self.current = self._rows[y] or self.current


def _same_kind(before: Results | None, now: Results) -> bool:
    return before is not None and before.is_multi_label == now.is_multi_label


def _what_changed(before: Results, now: Results, reloaded: bool) -> str:
    if reloaded:
        return "before the reload"
    if before.view.edit is not now.view.edit:
        return "before the edit" if before.view.edit is None else "before the undo"
    if before.condition != now.condition:
        return "all rows" if before.condition is None else "the last filter"
    if before.view.threshold != now.view.threshold:
        decided = "the file's decisions" if now.dataset.columns.get("predicted") else "as opened"
        return decided if before.threshold is None else "the last threshold"
    return "the classes as they were" if before.dataset is now.dataset else "the last model"
