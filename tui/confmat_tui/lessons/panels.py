"""What a lesson can show beside the matrix."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from confmat.explain.questions import NumberQuestion
from confmat.fitting import padded, width_of
from confmat.metrics import Metric, find_metric, interval, per_class
from confmat.text import format_count, format_value, visible
from confmat_tui.explorer.matrix.metric_cache import cached_metric
from confmat_tui.explorer.matrix.metrics import MetricsPanel, MetricWidths
from confmat_tui.lessons.progress import Attempt
from confmat_tui.lessons.steps import Step
from confmat_tui.toolkit.lines import Line, bar, fitted, spread, wrapped
from confmat_tui.toolkit.panel import Panel
from confmat_tui.widgets.values import short_value


class Gauges(MetricsPanel, can_focus=False):
    """Only the lesson's metrics, each over its arithmetic, and none of the columns that are not yet explained."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt.state)
        self._attempt = attempt

    def hint(self) -> Line:
        before, now = self.state.before, self.results
        if before is None:
            return ()
        return super().hint() if before.positive != now.positive else [("▲ up from  ▼ down from", "muted")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        metrics, results = self._attempt.step.metrics, self.results
        each = max(1, min(3, (height + 1) // len(metrics) if height >= 2 * len(metrics) else 1))
        was = 8 * (self.state.before is not None)
        readings = [cached_metric(results, metric, wait=True) for metric in metrics]
        value = 1 + max(len(short_value(reading.measurement.value if reading else None)) for reading in readings)
        gauge = width - 15 - was - value
        widths = MetricWidths(bar=gauge * (gauge > 3), value=value, was=was + bool(was))
        question = self._attempt.step.question
        asked = [metric for metric in metrics if isinstance(question, NumberQuestion) and metric.id == question.name]
        veiled = asked or metrics if "values" in self._attempt.hidden else ()
        lines: list[Line] = []
        for metric in metrics:
            if metric in veiled:
                block = [spread([(f" {metric.short_name}", "")], [("  ?  ", "alert strong"), ("  ", "")], width), ()]
            else:
                # The map's counts are not on show, so sums of them would only puzzle.
                sums = "" if "map" in self._attempt.step.show else metric.worked(results.counts_evidence)
                block = [
                    self.metric_line(metric, widths),
                    [(f"   {sums}" if width_of(sums) < width - 3 else "", "muted")],
                ]
            lines += [*block, ()][:each]
        return _middle(lines[: len(lines) - (each == 3)], height)


class Intervals(Panel):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt

    def heading(self) -> Line:
        return [("How sure?", "")]

    def hint(self) -> Line:
        return [("● ", "strong"), ("measured  ", "muted"), ("━━ ", "bar"), ("95% interval", "muted")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        step, session = self._attempt.step, self._attempt.state
        shown = [(f"{step.exhibit.title}: " if step.rival else "", session.results)]
        if step.rival:
            shown.append((f"{step.rival.title}: ", step.rival.results))
        elif session.before:
            shown.append(("Before: ", session.before))
        lines: list[Line] = []
        for metric in step.metrics:
            for title, results in shown:
                evidence = results.evidence if metric.needs_scores else results.counts_evidence
                value, bounds = results.measure(metric.id).value, interval(metric, evidence)
                name = [(f"{visible(title)}{metric.short_name} ", ""), (format_value(value, 2), "strong")]
                ends = " to ".join(format_value(end, 2) for end in bounds or ())
                lines += [spread(name, [(ends, "muted")], width), _range(value, bounds, width), ()]
        lines = lines[:-1] if len(lines) <= height else [line for line in lines if line]
        axis = spread([("0", "faint"), *fitted([("0.5", "faint")], width - 2, "center")], [("1", "faint")], width)
        return _middle([*lines, axis], height)


def _range(value: float | None, bounds: tuple[float, float] | None, width: int) -> Line:
    if value is None:
        return ()
    low, high, at = (round(min(max(share, 0), 1) * (width - 1)) for share in (*(bounds or (value, value)), value))
    marks = [("━" * (at - low), "bar"), ("●", "strong"), ("━" * (high - at), "bar")]
    return [("─" * low, "track"), *marks, ("─" * (width - 1 - high), "track")]


class ClassTable(Panel):
    """The first of the step's metrics that has a value for each class; else recall."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt
        self._metric: Metric = next(
            (each for each in attempt.step.metrics if each.needs_positive), find_metric("recall")
        )

    def heading(self) -> Line:
        return [(f"{self._metric.short_name} of each class", "")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        matrix = self._attempt.state.results.matrix
        labels, values = [visible(label) for label in matrix.labels[:height]], per_class(self._metric, matrix)
        sizes = [f" of {format_count(size)}" for size in matrix.actual_totals[:height]]
        names, after = min(12, max(map(width_of, labels))) + 1, max(map(len, sizes))
        lines: list[Line] = [
            [
                (padded(label, names), "accent" if label == self._attempt.state.results.positive else ""),
                *bar(float(np.nan_to_num(value)), max(0, width - names - after - 7)),
                (short_value(float(value), 6).rjust(7), "strong"),
                (size, "muted"),
            ]
            for label, value, size in zip(labels, values, sizes, strict=False)
        ]
        if len(matrix) > height:
            lines[-1] = [(f"and {len(matrix) - height + 1:,} more", "muted")]
        return _middle(lines, height)


class Art(Panel):
    def __init__(self, step: Step) -> None:
        super().__init__()
        self._step = step

    def draw(self, width: int, height: int) -> Sequence[Line]:
        rows = [visible(row) for row in self._step.art.split("\n")]
        margin = " " * max(0, (width - max(map(width_of, rows))) // 2)
        return _middle([[(margin, ""), *self._painted(row)] for row in rows], height)

    def _painted(self, row: str) -> Line:
        return [
            ("".join(run), "accent strong" if at % 2 else style)
            for at, part in enumerate(re.split(r'("[^"]*")', row))
            for style, run in groupby(part, lambda character: self._step.paint.get(character, ""))
        ]


class Words(Panel):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt

    def heading(self) -> Line:
        return [("Words", "")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        """The newest, as far as they fit."""
        blocks: list[list[Line]] = []
        for term, meaning in reversed(self._attempt.glossary.items()):
            name = [(visible(term), "third strong" if term in self._attempt.step.words else "strong")]
            block = [name, *wrapped([("  ", ""), (visible(meaning), "muted")], width, 2)]
            if blocks and sum(map(len, blocks)) + len(block) > height:
                break
            blocks.insert(0, block)
        gap = [()] * (sum(map(len, blocks)) + len(blocks) <= height)
        return _middle([line for block in blocks for line in (*gap, *block)][len(gap) :], height)


def _middle(lines: Sequence[Line], height: int) -> list[Line]:
    return [*[()] * max(0, (height - len(lines)) // 2), *lines]
