"""A handle on long work, so that another thread can follow its progress or stop it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """Raised inside work whose task was cancelled."""


class Query(Protocol):
    def interrupt(self) -> None: ...
    def query_progress(self) -> float: ...


class Task:
    def __init__(self) -> None:
        self.cancelled = False
        self.watched = False
        self.gives_way: Callable[[], bool] = lambda: False
        """True while work that nobody asked for should leave the processor to other work."""
        self._query: Query | None = None

    def run(self, work: Callable[[], T]) -> T:
        self.watched = True
        token = _current.set(self)
        try:
            return work()
        finally:
            _current.reset(token)

    def cancel(self) -> None:
        self.cancelled = True
        if query := self._query:
            query.interrupt()

    def progress(self) -> float | None:
        """How much of the running query is done, from 0 to 1, where that is known."""
        query = self._query
        percent = query.query_progress() if query else -1
        return percent / 100 if percent > 0 else None

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def pause(self) -> None:
        """Like `check`, but first wait while the task gives way. Call it only where no lock is held."""
        while self.gives_way() and not self.cancelled:
            time.sleep(0.02)
        self.check()

    @contextmanager
    def following(self, query: Query) -> Iterator[None]:
        self._query = query
        try:
            self.check()
            yield
        finally:
            self._query = None


_current: ContextVar[Task] = ContextVar("task")


def current_task() -> Task:
    return _current.get(None) or Task()
