"""A score for each row and each class, held once and read a column or a block of rows at a time."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import as_doubles
from confmat.structs import Frozen, replace
from confmat.task import current_task

_CELLS_IN_A_BLOCK = 2**17
_LOG_OF_NOTHING = -745.14
"""Under this, a probability comes out as 0."""


class _Softmax(NamedTuple):
    """What softmax needs of each whole row."""

    top: Floats
    total: Floats


class ScoreMatrix(Frozen, eq=False):
    """Choosing rows or taking the softmax copies nothing, so a thousand classes cost their own size in memory."""

    stored: np.ndarray
    """float32 or float64, with NaN for a missing score. Only a logit may be -inf. Column-major order is quickest."""
    rows: Indexes | None = None
    """The rows of `stored` that it has, where that is not all of them in order."""
    softmax: _Softmax | None = None
    """For each row of `stored`, where those are logits."""

    @classmethod
    def of(cls, values: np.ndarray) -> ScoreMatrix:
        """With infinite scores as missing ones. Only then are the values copied."""
        if any(np.isinf(block).any() for _, block in cls(values).stored_blocks()):
            values = np.where(np.isinf(values), np.nan, values)
        return cls(values)

    @classmethod
    def of_logits(cls, values: np.ndarray) -> ScoreMatrix:
        """Their softmax, over the scores that a row has. A logit of -inf masks its class, which gets 0."""
        top = np.fmax.reduce(values, axis=1)
        if np.isinf(top).any():  # No probability follows from +inf, or where every class is masked.
            values = np.where(values == np.inf, np.nan, values)
            values[np.fmax.reduce(values, axis=1) == -np.inf] = np.nan
            top = np.fmax.reduce(values, axis=1)
        top, total = top.astype(np.float64), np.empty(len(top))
        add = np.sum if cls(values).is_complete.all() else np.nansum
        for rows, block in cls(values, softmax=_Softmax(top, np.ones(len(top)))).blocks():
            total[rows] = add(block, axis=1)
        return cls(values, softmax=_Softmax(top, total))

    def __len__(self) -> int:
        return len(self.stored if self.rows is None else self.rows)

    def taking(self, rows: Indexes) -> ScoreMatrix:
        """Only these rows, in this order."""
        if len(rows) == len(self) and np.array_equal(rows, np.arange(len(rows))):
            return self
        return replace(self, rows=rows if self.rows is None else self.rows[rows])

    def column(self, place: int) -> Floats:
        """One class's scores. It may be a view of `stored`."""
        return self._as_written(self._stored_column(place), self._all)

    def narrow_column(self, place: int) -> np.ndarray:
        """The same as `column`, except that a float32 stays one."""
        return self.column(place) if self.softmax else self._stored_column(place)

    def sortable_column(self, place: int) -> np.ndarray:
        """Values that rise and tie as those of `column` do, and are quicker to get and to sort."""
        values = self._stored_column(place)
        if self.softmax is None:
            return values
        top, log_total = self._logs
        logs: Floats = values - top
        logs -= log_total
        return np.maximum(logs, _LOG_OF_NOTHING, out=logs)

    @cached_property
    def _logs(self) -> tuple[Floats, Floats]:
        assert self.softmax is not None
        return self.softmax.top[self._all], np.log(self.softmax.total[self._all])

    def at(self, columns: Indexes) -> Floats:
        """For each row, its score in one column."""
        return self._as_written(self.stored_at(columns), self._all)

    def stored_at(self, columns: Indexes) -> np.ndarray:
        """The same as `at`, on the scale of `stored_blocks`."""
        found: np.ndarray = self.stored[np.arange(len(self)) if self.rows is None else self.rows, columns]
        return found

    def stored_blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Some rows at a time, with their place. Within a row, the stored values are in the order of the scores."""
        step, task = max(1, _CELLS_IN_A_BLOCK // self.stored.shape[1]), current_task()
        for start in range(0, len(self), step):
            task.check()
            rows = slice(start, start + step)
            yield rows, self.stored[self._in_stored(rows)]

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """The scores of some rows at a time, with their place. Each block is a copy."""
        for rows, block in self.stored_blocks():
            scores = block.astype(np.float64)
            if self.softmax is not None:
                top, total = (each[self._in_stored(rows), None] for each in self.softmax)
                scores -= top
                np.exp(scores, out=scores)
                scores /= total
            yield rows, scores

    def row(self, number: int) -> Floats:
        rows = self._in_stored(slice(number, number + 1))
        return self._as_written(self.stored[rows][0], rows)

    def combined(self, combine: np.ufunc, groups: Indexes, chosen: Indexes) -> Floats:
        """For each row, its scores in one group of columns as one number, or NaN if it has none of them.

        `groups` has the group of each column, and `chosen` the group for each row.
        """
        totals = np.empty(len(self))
        for rows, block in self.blocks():
            is_member = (groups == chosen[rows, None]) & ~np.isnan(block)
            found = combine.reduce(block, axis=1, where=is_member, initial=0 if combine is np.add else -np.inf)
            totals[rows] = np.where(is_member.any(axis=1), found, np.nan)
        return totals if self.softmax else as_doubles(totals.astype(self.stored.dtype))

    @cached_property
    def is_complete(self) -> np.ndarray:
        """For each row, whether it has all its scores."""
        return np.asarray(~np.isnan(self.stored.max(axis=1))[self._all])

    @cached_property
    def highest(self) -> Indexes:
        """For each row, the first column with its highest score, or -1 if it lacks a score."""
        columns = np.empty(len(self), dtype=np.int64)
        for rows, block in self.stored_blocks():
            columns[rows] = block.argmax(axis=1)
        return np.where(self.is_complete, columns, -1)

    @property
    def _all(self) -> Indexes | slice:
        return slice(None) if self.rows is None else self.rows

    def _in_stored(self, rows: Indexes | slice) -> Indexes | slice:
        return rows if self.rows is None else self.rows[rows]

    def _stored_column(self, place: int) -> np.ndarray:
        current_task().check()
        return np.ascontiguousarray(self.stored[:, place][self._all])

    def _as_written(self, values: np.ndarray, rows: Indexes | slice) -> Floats:
        if self.softmax is None:
            return values if values.dtype == np.float64 else as_doubles(values)
        shares: Floats = np.exp(values - self.softmax.top[rows]) / self.softmax.total[rows]
        return shares
