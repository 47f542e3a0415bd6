"""The causes of errors, kept for as long as their rows are, and the search for them that runs unasked."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from confmat.analysis.results import Results
from confmat.analysis.selection import Selection
from confmat.reading.dataset.dataset import Dataset
from confmat_tui.toolkit.jobs import Job, Jobs

if TYPE_CHECKING:
    from confmat.analysis.causes.questions import Question
    from confmat.explain.causes import Cause, Causes

_JOB = "searching for causes"
_AFTER_THE_FRAME, _AFTER_THE_COPY_BEGINS = 0.05, 0.5

_caches: WeakKeyDictionary[Selection, dict[object, dict[str | None, Causes]]] = WeakKeyDictionary()


def _by_positive(results: Results, topic: str) -> dict[str | None, Causes]:
    """Where the answers to a question are kept. They outlive a change of the classes' order."""
    tabulation = results.tabulation
    key = topic, tabulation.threshold, tuple(tabulation.groups.items()), tabulation.label
    return _caches.setdefault(results.selection, {}).setdefault(key, {})


def can_search(results: Results) -> bool:
    return results.dataset.rows is not None and results.edit is None


def known_causes(results: Results) -> Causes | None:
    """The causes of all errors, once they are known. A flip changes only their wording, so any positive class does."""
    return next(iter(_by_positive(results, "errors").values()), None) if can_search(results) else None


def causes_found_in(dataset: Dataset) -> list[Cause]:
    """Every cause that is known for a dataset, whatever the question or the filter. Each set of conditions is once."""
    caches = [cache for selection, cache in list(_caches.items()) if selection.dataset is dataset]
    answers = [causes for cache in caches for known in list(cache.values()) for causes in list(known.values())]
    return list({cause.filter: cause for causes in reversed(answers) for cause in causes}.values())


def search(results: Results, question: Question | None = None) -> Causes:
    """The causes, by default of all errors. It takes long the first time, so call it in a job."""
    from confmat.analysis.causes.find import find_causes
    from confmat.analysis.causes.questions import ALL_ERRORS

    question = question or ALL_ERRORS
    # Which rows were broken depends on the other model too.
    known = _by_positive(results, question.topic.name) if question.fixed is None and can_search(results) else {}
    if results.positive not in known:
        # The app copies a large file's rows in any case, and reading the copy is quicker than reading the file.
        results.selection.rows.loaded.materialize()
        known[results.positive] = find_causes(results, question)
    return known[results.positive]


class UnaskedSearch:
    """Searches the results on show in the background, and gives way to keys and to work that was asked for."""

    def __init__(self) -> None:
        self._last_begun: object = None

    def request(self, jobs: Jobs, results: Results) -> None:
        wanted = can_search(results) and known_causes(results) is None
        if wanted and self._last_begun is not results.tabulation:
            delay = _AFTER_THE_FRAME if results.selection.rows.loaded.is_materialized else _AFTER_THE_COPY_BEGINS
            job = Job.start(partial(search, results), delay=delay)
            job.task.gives_way = lambda: jobs.is_busy
            # The Why view says what went wrong, if the user goes there.
            jobs.run(_JOB, job, done=lambda _: None, failed=lambda _: None)
            self._last_begun = results.tabulation
        elif not wanted:
            jobs.cancel(_JOB)
            self._last_begun = None
