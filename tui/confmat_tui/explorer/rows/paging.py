"""Rows for the screen: found off the UI thread, and then fetched a page at a time."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial

from confmat.analysis.rows import Row, RowSet
from confmat_tui.toolkit.jobs import Job, Jobs
from confmat_tui.toolkit.scrolling import clamp

FINDING_ROWS = "rows"
"""The name of the job that finds them."""
PAGE_CELLS = 2_000


class PagedRows:
    """Making one runs the query."""

    def __init__(self, rows: RowSet) -> None:
        self.rows, self.count = rows, len(rows)
        scoring = rows.tabulation.selection.rows.scoring
        by_class = set(scoring.columns if scoring and len(scoring.columns) > 1 else ())
        self.columns = [name for name in rows.table.columns if name not in by_class]
        """What each row's `values` are of. The classes' scores are left out: a row has the two that matter."""
        size = self._page_size = clamp(PAGE_CELLS // len(self.columns), 20, 200)
        columns = self.columns
        self._page = lru_cache(20)(lambda page: rows.page(page * size, size, columns))
        self.first_page = self._page(0)

    def __getitem__(self, place: int) -> Row:
        page, at = divmod(place, self._page_size)
        return self._page(page)[at]


def find_rows(jobs: Jobs, rows: RowSet, done: Callable[[PagedRows], object]) -> None:
    jobs.run(FINDING_ROWS, Job.start(partial(PagedRows, rows), "Finding the rows"), done)
