"""Work off the UI thread, which can be followed, replaced or cancelled, and never holds up quitting."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from confmat.errors import InputError
from confmat.task import Task

if TYPE_CHECKING:
    from textual.timer import Timer

    from confmat_tui.app import ConfmatApp

T = TypeVar("T")

SHOW_PROGRESS_AFTER = 0.15
PATIENCE_FOR_SAVING = 2.0


@dataclass(eq=False)
class Job(Generic[T]):
    label: str = ""
    """What the footer says while it runs. A job with a label can be stopped with Esc."""
    task: Task = field(default_factory=Task)
    future: Future[T] = field(default_factory=Future)
    began: float = field(default_factory=time.monotonic)

    @classmethod
    def start(cls, work: Callable[[], T], label: str = "", delay: float = 0) -> Job[T]:
        job = cls(label)

        def run() -> None:
            try:
                time.sleep(delay)
                job.task.check()
                job.future.set_result(job.task.run(work))
            except Exception as error:
                job.future.set_exception(error)

        Thread(target=run, daemon=True).start()
        return job


class Jobs:
    def __init__(self, app: ConfmatApp) -> None:
        self._app = app
        self._running: dict[Hashable, Job[Any]] = {}
        self._ticker: Timer | None = None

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
            self._ticker = self._app.set_interval(SHOW_PROGRESS_AFTER, self._tick)

        async def deliver() -> None:
            if self._running.get(name) is not job:
                return
            del self._running[name]
            await self._app.attempt(lambda: _finish(job, done, failed))

        job.future.add_done_callback(lambda _: self._app.call_later(deliver))

    def cancel(self, name: Hashable) -> bool:
        if job := self._running.pop(name, None):
            job.task.cancel()
        return job is not None

    def cancel_all(self, labelled_only: bool = False) -> bool:
        names = [name for name, job in self._running.items() if job.label or not labelled_only]
        for name in names:
            self.cancel(name)
        return bool(names)

    def stop(self) -> None:
        """Only a file that is being saved is waited for, so that no part of it is left behind."""
        saving = [job.future for name, job in self._running.items() if isinstance(name, Path)]
        self.cancel_all()
        wait(saving, PATIENCE_FOR_SAVING)

    def __contains__(self, name: Hashable) -> bool:
        return name in self._running

    @property
    def slow(self) -> Job[Any] | None:
        """The job to show progress for."""
        waited = time.monotonic() - SHOW_PROGRESS_AFTER
        return next((job for job in self._running.values() if job.label and job.began < waited), None)

    async def settled(self) -> None:
        while self._running and self._app.is_running:
            await asyncio.sleep(0.002)

    def _tick(self) -> None:
        if self._ticker and not any(job.label for job in self._running.values()):
            self._ticker.stop()
            self._ticker = None
        self._app.redraw()


def _finish(job: Job[T], done: Callable[[T], object], failed: Callable[[InputError], object] | None) -> object:
    error = job.future.exception()
    return failed(error) if failed and isinstance(error, InputError) else done(job.future.result())


class Later(Generic[T]):
    """A value that a panel draws once it has been worked out."""

    def __init__(self, label: str = "", delay: float = 0) -> None:
        self.value: T | None = None
        self.error: InputError | None = None
        self._label, self._delay = label, delay
        self._wanted: object = None
        self._have: object = None

    def get(self, jobs: Jobs, key: object, work: Callable[[], T]) -> T | None:
        """The value for `key`, or None until it is there. `value` meanwhile keeps the last one."""
        if key != self._wanted:
            self._wanted, self._have, self.error = key, None, None
            jobs.run(self, Job.start(work, self._label, self._delay), self._done, self._failed)
        elif self._have is None and self.error is None and self not in jobs:
            self.error = InputError("Stopped. Leave this view and come back to try again.")
        return self.value if self._have is not None else None

    def retry(self) -> None:
        if self.error is not None:
            self._wanted = None

    def _done(self, value: T) -> None:
        self.value, self._have = value, self._wanted

    def _failed(self, error: InputError) -> None:
        self.value, self.error = None, error
