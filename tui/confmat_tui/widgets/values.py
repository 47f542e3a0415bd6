"""Metric values for the screen: those of the counts at once, and scores and intervals when they are ready."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from confmat.analysis.results import Results
from confmat.metrics import Measurement, Metric, baseline, interval, measure
from confmat.task import current_task
from confmat.text import format_value
from confmat_tui.toolkit.jobs import Jobs, Later

_AFTER_THE_FRAME = 0.04


@dataclass
class Reading:
    measurement: Measurement
    baseline: float | None
    interval: tuple[float, float] | None = None
    has_interval: bool = False


_readings: WeakKeyDictionary[object, dict[object, Reading]] = WeakKeyDictionary()


def _shelf(results: Results, metric: Metric) -> tuple[dict[object, Reading], object]:
    """A score metric outlives a change of threshold, and a metric of all classes outlives a flip."""
    owner = results.selection if metric.needs_scores and results.has_scores else results.view
    return _readings.setdefault(owner, {}), (
        metric,
        results.positive if metric.needs_positive or metric.needs_scores else None,
    )


def reading_of(results: Results, metric: Metric, wait: bool = False) -> Reading | None:
    """None for a score metric that has not been worked out yet."""
    if metric.needs_scores and (saved := results.saved_metrics.get(metric.id)):
        return Reading(saved.measurement, saved.baseline, saved.interval, has_interval=True)
    shelf, key = _shelf(results, metric)
    if key not in shelf and (wait or not (metric.needs_scores and results.has_scores)):
        evidence = results.evidence if metric.needs_scores else results.counts_evidence
        shelf[key] = Reading(measure(metric, evidence), baseline(metric, evidence))
    return shelf.get(key)


class SlowReadings:
    """Fills in what must not delay a frame."""

    def __init__(self) -> None:
        self._intervals: Later[None] = Later(delay=_AFTER_THE_FRAME)
        self._scores: Later[None] = Later(delay=_AFTER_THE_FRAME)

    def want(self, jobs: Jobs, results: Results, metrics: Sequence[Metric]) -> None:
        for later, scored in ((self._intervals, False), (self._scores, True)):
            part = [metric for metric in metrics if metric.needs_scores == scored]
            if not all((reading := reading_of(results, metric)) and reading.has_interval for metric in part):
                key = (results.selection, results.positive, results.has_scores) if scored else results
                later.get(jobs, (key, part), lambda part=part: _complete(results, part))  # type: ignore[misc]


def _complete(results: Results, metrics: Sequence[Metric]) -> None:
    for metric in metrics:
        current_task().check()
        reading = reading_of(results, metric, wait=True)
        if reading is not None and not reading.has_interval:
            reading.interval = interval(metric, results.evidence if metric.needs_scores else results.counts_evidence)
            reading.has_interval = True


def short_value(value: float | None, width: int = 9) -> str:
    """Fits a narrow column, and is still never a false 0 or 1."""
    text = format_value(value)
    if len(text) <= width:
        return text
    if value is None or value != value:
        return "undef."
    if abs(value) >= 1.5:
        return f"{value:.0e}".replace("+0", "").replace("+", "")
    return ("<.001" if value > 0 else ">-.001") if abs(value) < 0.5 else ">.999" if 0 < value < 1 else f"{value:.3f}"


def short_interval(bounds: tuple[float, float] | None) -> str:
    return "" if bounds is None else f"{short_value(bounds[0], 6)}–{short_value(bounds[1], 6)}"
