"""Reading a request off the UI thread. It needs no Textual, so the first file loads while that is imported."""

from __future__ import annotations

from collections.abc import Callable

from confmat.analysis.findings import findings_of_counts
from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat_tui.toolkit.jobs import Job


def start_loading(request: Request) -> Job[Results]:
    return start_counting(request.open, f"Reading {', '.join(request.files) or 'the counts'}")


def start_counting(count: Callable[[], Results], label: str) -> Job[Results]:
    """A job that gives results which are ready to draw."""
    return Job.start(lambda: ready_to_draw(count()), label)


def ready_to_draw(results: Results) -> Results:
    """The same results, with the findings of their counts worked out, so that drawing them will not have to wait."""
    _ = findings_of_counts(results)
    return results
