"""Work off the UI thread, which can be followed, replaced or cancelled, and never holds up quitting.

Textual's own workers deliver a cancelled thread's result late, and quitting waits for them.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from threading import Thread
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from confmat.errors import InputError
from confmat.task import Cancelled, Task

if TYPE_CHECKING:  # The first job starts before Textual is imported.
    from textual.app import App
    from textual.timer import Timer

T = TypeVar("T")

SHOW_PROGRESS_AFTER = 0.15
CLEAN_UP_SECONDS = 2.0
BUSY_AFTER_A_KEY = 0.2


@dataclass(eq=False)
class Job(Generic[T]):
    label: str = ""
    """What the footer says while it runs. A job with a label can be stopped with Esc."""
    writes: bool = False
    """True if it writes a file. Quitting then gives it time to remove what is half written."""
    task: Task = field(default_factory=Task)
    future: Future[T] = field(default_factory=Future)
    began: float = field(default_factory=time.monotonic)

    @classmethod
    def start(cls, work: Callable[[], T], label: str = "", delay: float = 0, writes: bool = False) -> Job[T]:
        job = cls(label, writes)

        def run() -> None:
            try:
                time.sleep(delay)
                job.task.check()
                job.future.set_result(job.task.run(work))
            except Exception as error:
                _drop_traceback(error)
                job.future.set_exception(error)

        Thread(target=run, daemon=True).start()
        return job


def _drop_traceback(error: BaseException | None) -> None:
    """An error's frames lead back to its job, and that cycle would keep the job's data. Only a bug needs them."""
    if isinstance(error, InputError | Cancelled):
        error.__traceback__ = error.__context__ = error.__cause__ = None


class Jobs:
    """The jobs that an app is waiting for. `attempt` runs a callback on the UI thread, and then redraws."""

    def __init__(self, app: App[Any], attempt: Callable[[Callable[[], object]], Awaitable[None]]) -> None:
        self._app, self._attempt = app, attempt
        self._running: dict[Hashable, Job[Any]] = {}
        self._ticker: Timer | None = None
        self._busy_until = 0.0

    def key_was_pressed(self) -> None:
        self._busy_until = time.monotonic() + BUSY_AFTER_A_KEY

    @property
    def is_busy(self) -> bool:
        """True while the user is pressing keys or waiting for a job. Any thread may ask."""
        return time.monotonic() < self._busy_until or any(job.label for job in list(self._running.values()))

    def run(
        self,
        name: Hashable,
        job: Job[T],
        done: Callable[[T], object],
        failed: Callable[[InputError], object] | None = None,
    ) -> None:
        """Follow a job. It replaces the one of the same name, whose result is then never delivered."""
        self.cancel(name)
        self._running[name] = job
        if job.label and self._ticker is None:
            self._ticker = self._app.set_interval(SHOW_PROGRESS_AFTER, self._show_progress)

        # The future keeps its callback. If that held the job, the cycle would keep the result until a collection.
        def finish(future: Future[T]) -> object:
            error = future.exception()
            return failed(error) if failed and isinstance(error, InputError) else done(future.result())

        async def deliver(future: Future[T]) -> None:
            if name in self._running and self._running[name].future is future:
                del self._running[name]
                await self._attempt(partial(finish, future))
                _drop_traceback(future.exception())

        job.future.add_done_callback(partial(self._app.call_later, deliver))

    def cancel(self, name: Hashable) -> bool:
        """Stop a job, and return whether it was running."""
        if job := self._running.pop(name, None):
            job.task.cancel()
        return job is not None

    def cancel_all(self, labelled_only: bool = False) -> bool:
        """Stop the jobs, and return whether there were any."""
        names = [name for name, job in self._running.items() if job.label or not labelled_only]
        for name in names:
            self.cancel(name)
        return bool(names)

    def shut_down(self) -> None:
        writing = [job.future for job in self._running.values() if job.writes]
        self.cancel_all()
        wait(writing, CLEAN_UP_SECONDS)

    def __contains__(self, name: Hashable) -> bool:
        return name in self._running

    @property
    def are_running(self) -> bool:
        return bool(self._running)

    @property
    def slow(self) -> Job[Any] | None:
        """The job to show progress for, if one has run for long enough."""
        cutoff = time.monotonic() - SHOW_PROGRESS_AFTER
        return next((job for job in self._running.values() if job.label and job.began < cutoff), None)

    async def settled(self) -> None:
        """Wait until no job is running."""
        self._busy_until = 0.0
        while self._running and self._app.is_running:
            await asyncio.sleep(0.002)

    def _show_progress(self) -> None:
        if self._ticker and not any(job.label for job in self._running.values()):
            self._ticker.stop()
            self._ticker = None
        self._app.call_later(self._attempt, lambda: None)


class BackgroundValue(Generic[T]):
    """A value that is worked out by a job, again whenever its key changes."""

    def __init__(self, label: str = "", delay: float = 0) -> None:
        self.latest: T | None = None
        """The last value that arrived, which may be for an earlier key."""
        self.error: InputError | None = None
        self._label, self._delay = label, delay
        self._key: object = None
        self._is_ready = False

    def get(self, jobs: Jobs, key: object, work: Callable[[], T]) -> T | None:
        """The value for `key`, or None until it has arrived."""
        if key != self._key:
            self._key, self._is_ready, self.error = key, False, None
            jobs.run(self, Job.start(work, self._label, self._delay), self._done, self._failed)
        elif not self._is_ready and self.error is None and self not in jobs:
            self.error = InputError("Stopped. Leave this view and come back to try again.")
        return self.latest if self._is_ready else None

    def retry(self) -> None:
        """Forget a failure, so that the next `get` starts the job again."""
        if self.error is not None:
            self._key = None

    def _done(self, value: T) -> None:
        self.latest, self._is_ready = value, True

    def _failed(self, error: InputError) -> None:
        self.latest, self.error = None, error
