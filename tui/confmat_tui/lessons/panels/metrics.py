"""A step's metrics: their values, their intervals, or one metric for each class."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from confmat.analysis.results import Results
from confmat.explain.questions import NamedNumberQuestion
from confmat.fitting import padded, width_of
from confmat.metrics import Metric, find_metric, per_class
from confmat.text import format_count, format_value, visible
from confmat_tui.lessons.panels.base import AttemptPanel, Heights, centred
from confmat_tui.toolkit.lines import Line, bar, fitted, spread
from confmat_tui.toolkit.scrolling import clamp
from confmat_tui.widgets.values import short_value

_NARROWEST_BAR = 4


class Gauges(AttemptPanel):
    """Only the step's metrics, each over its arithmetic, with none of the explorer's further columns."""

    @property
    def heights(self) -> Heights:
        step = self.attempt.step
        count = len(step.metrics)
        return Heights(2 + count, 2 + count * (1 if "map" in step.show else 2), 3 + 3 * count)

    def heading(self) -> Line:
        return [("Metrics", "")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        metrics = self.attempt.step.metrics
        rows = self._rows(width)
        if height < 2 * len(metrics):
            return centred(rows, height)
        gap: list[Line] = [()] if height >= 3 * len(metrics) - 1 else []
        lines: list[Line] = []
        for metric, row in zip(metrics, rows, strict=True):
            arithmetic = self._arithmetic(metric)
            lines += [*gap, row, [(f"  {arithmetic}" if width_of(arithmetic) <= width - 2 else "", "muted")]]
        return centred(lines[len(gap) :], height)

    def _is_hidden(self, metric: Metric) -> bool:
        """`hide` takes only the metric that is asked for or, if none of them is, all of them."""
        step = self.attempt.step
        asked = step.question.name if isinstance(step.question, NamedNumberQuestion) else None
        return "values" in self.attempt.hidden and (metric.id == asked or all(m.id != asked for m in step.metrics))

    def _arithmetic(self, metric: Metric) -> str:
        # The map's counts are not on show, so a sum of them would only puzzle.
        if self._is_hidden(metric) or metric.needs_scores or "map" in self.attempt.step.show:
            return ""
        return metric.worked(self.attempt.results.counts_evidence)

    def _rows(self, width: int) -> list[Line]:
        metrics, before = self.attempt.step.metrics, self.attempt.state.before
        values = [self.attempt.results.value(metric.id) for metric in metrics]
        texts = [short_value(value) for value in values]
        olds = [short_value(before.value(metric.id), 6) if before else "" for metric in metrics]
        notes = [f" was {old}" if old not in ("", text) else "" for old, text in zip(olds, texts, strict=True)]
        value_width, note_width = max(map(len, texts)) + 1, max(map(len, notes))
        if width - value_width - note_width < max(len(metric.short_name) for metric in metrics):
            notes, note_width = [""] * len(metrics), 0
        room = width - value_width - note_width
        names = [metric.name if len(metric.name) <= min(room, 20) else metric.short_name for metric in metrics]
        bar_width = room - max(map(len, names)) - 1
        rows: list[Line] = []
        for metric, name, value, text, note in zip(metrics, names, values, texts, notes, strict=True):
            if self._is_hidden(metric):
                rows.append(spread([(name, "")], [("  ?  ", "alert strong")], width - note_width))
                continue
            gauge = bar(_share(metric, value), bar_width) if bar_width >= _NARROWEST_BAR else []
            rows.append(
                [*spread([(name, "")], gauge, max(room, 0)), (text.rjust(value_width), "strong"), (note, "muted")]
            )
        return rows


def _share(metric: Metric, value: float | None) -> float:
    """How much of a gauge to fill. A metric that runs past 1 has no end to measure against."""
    return value if value is not None and metric.high == 1 else 0


class Intervals(AttemptPanel):
    """Each metric's 95% interval, beside the rival's or the one from before an edit."""

    @property
    def heights(self) -> Heights:
        step = self.attempt.step
        ranges = len(step.metrics) * (2 if step.rival or step.allow else 1)
        return Heights(3 + 2 * ranges, 2 + 3 * ranges, 6 + 3 * ranges)

    def heading(self) -> Line:
        return [("How sure?", "")]

    def hint(self) -> Line:
        return [("● ", "strong"), ("measured ", "muted"), ("━ ", "bar"), ("95% interval", "muted")]

    def _compared(self) -> list[tuple[str, Results]]:
        step, state = self.attempt.step, self.attempt.state
        if step.rival:
            return [(f"{step.model.title}: ", state.results), (f"{step.rival.title}: ", step.rival.results)]
        return [("", state.results), ("Before: ", state.before)] if state.before else [("", state.results)]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines: list[Line] = []
        for metric in self.attempt.step.metrics:
            for title, results in self._compared():
                value, bounds = results.value(metric.id), results.interval(metric.id)
                ends = " to ".join(format_value(end, 2) for end in bounds or ())
                name, number = f"{visible(title)}{metric.short_name} ", format_value(value, 2)
                if title and width_of(name + number + ends) >= width:
                    name = visible(title)
                heading = spread([(name, ""), (number, "strong")], [(ends, "muted")], width)
                lines += [heading, _interval_line(value, bounds, width), ()]
        lines = lines[:-1] if len(lines) <= height else [line for line in lines if line]
        axis = spread([("0", "faint"), *fitted([("0.5", "faint")], width - 2, "center")], [("1", "faint")], width)
        return centred([*lines, axis], height)


def _interval_line(value: float | None, bounds: tuple[float, float] | None, width: int) -> Line:
    if value is None:
        return ()
    low, high, at = (clamp(round(share * (width - 1)), 0, width - 1) for share in (*(bounds or (value, value)), value))
    marks = [("━" * (at - low), "bar"), ("●", "strong"), ("━" * (high - at), "bar")]
    return [("─" * low, "track"), *marks, ("─" * (width - 1 - high), "track")]


class ClassTable(AttemptPanel):
    @property
    def _metric(self) -> Metric:
        """The first of the step's metrics that has a value for each class, or else recall."""
        return next((metric for metric in self.attempt.step.metrics if metric.needs_positive), find_metric("recall"))

    @property
    def heights(self) -> Heights:
        classes = min(len(self.attempt.results.matrix), 12)
        return Heights(2 + min(classes, 4), 2 + classes, 4 + classes)

    def heading(self) -> Line:
        return [(f"{self._metric.short_name} of each class", "")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        results = self.attempt.results
        matrix = results.matrix
        labels, values = [visible(label) for label in matrix.labels[:height]], per_class(self._metric, matrix)
        sizes = [f" of {format_count(size)}" for size in matrix.actual_totals[:height]]
        label_width = min(12, max(map(width_of, labels))) + 1
        bar_width = max(0, width - label_width - max(map(len, sizes)) - 7)
        lines: list[Line] = [
            [
                (padded(label, label_width), "accent strong" if label == results.positive else ""),
                *bar(float(np.nan_to_num(value)), bar_width),
                (short_value(float(value), 6).rjust(7), "strong"),
                (size, "muted"),
            ]
            for label, value, size in zip(labels, values, sizes, strict=False)
        ]
        if len(matrix) > height:
            lines[-1] = [(f"and {len(matrix) - height + 1:,} more", "muted")]
        return centred(lines, height)
