"""Metric values for the screen: those of the counts at once, and those of scores and all intervals when ready."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from confmat.analysis.results import Results
from confmat.caching import cached_on_owner
from confmat.metrics import Metric
from confmat.records.reported import Reported
from confmat.structs import replace
from confmat.task import current_task
from confmat_tui.toolkit.jobs import BackgroundValue, Jobs

_AFTER_THE_FRAME = 0.04


class _Entry(NamedTuple):
    reported: Reported
    is_complete: bool
    """False until its interval has been looked for."""


_Key = tuple[Metric, str | None]


@cached_on_owner
def _entries(owner: object) -> dict[_Key, _Entry]:
    return {}


def cached_metric(results: Results, metric: Metric, wait: bool = False) -> Reported | None:
    """The metric, perhaps still without its interval. None for one that needs the scores and is not ready yet."""
    entry = _entry(results, metric, wait)
    return entry.reported if entry else None


def _entry(results: Results, metric: Metric, wait: bool = False) -> _Entry | None:
    if saved := results.saved_metrics.get(metric.id):
        return _Entry(saved, is_complete=True)
    cache, key = _slot(results, metric)
    if key not in cache and (wait or not _reads_scores(results, metric)):
        cache[key] = _Entry(results.reported(metric.id, with_interval=False), is_complete=False)
    return cache.get(key)


def _reads_scores(results: Results, metric: Metric) -> bool:
    return metric.needs_scores and results.has_scores


def _slot(results: Results, metric: Metric) -> tuple[dict[_Key, _Entry], _Key]:
    """Where a value is kept. One of scores outlives a change of threshold, and one of all classes outlives a flip."""
    owner = results.selection if _reads_scores(results, metric) else results.tabulation
    positive = results.positive if metric.needs_positive or metric.needs_scores else None
    return _entries(owner), (metric, positive)


class MetricFiller:
    """Works out in the background what must not delay a frame. Slow scores do not hold up the counts' intervals."""

    def __init__(self) -> None:
        self._of_counts: BackgroundValue[None] = BackgroundValue(delay=_AFTER_THE_FRAME)
        self._of_scores: BackgroundValue[None] = BackgroundValue(delay=_AFTER_THE_FRAME)

    def request(self, jobs: Jobs, results: Results, metrics: Sequence[Metric]) -> None:
        of_counts = [metric for metric in metrics if not metric.needs_scores]
        of_scores = [metric for metric in metrics if metric.needs_scores]
        if _incomplete(results, of_counts):
            self._of_counts.get(jobs, (results, of_counts), partial(_complete, results, of_counts))
        if _incomplete(results, of_scores):
            key = (results.selection, results.positive, results.has_scores, of_scores)
            self._of_scores.get(jobs, key, partial(_complete, results, of_scores))


def _incomplete(results: Results, metrics: Sequence[Metric]) -> list[Metric]:
    return [metric for metric in metrics if not ((entry := _entry(results, metric)) and entry.is_complete)]


def _complete(results: Results, metrics: Sequence[Metric]) -> None:
    for metric in _incomplete(results, metrics):
        current_task().check()
        _entry(results, metric, wait=True)  # The value can be shown while its interval is worked out.
        cache, key = _slot(results, metric)
        reported = cache[key].reported
        cache[key] = _Entry(replace(reported, interval=results.interval(metric.id)), is_complete=True)
