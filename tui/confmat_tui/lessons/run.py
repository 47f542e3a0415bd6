"""One pass through a lesson: where the learner is, and what they have earned."""

from __future__ import annotations

from dataclasses import dataclass, field

from confmat_tui.lessons.attempts import Attempt, start_attempt
from confmat_tui.lessons.lesson import Lesson
from confmat_tui.lessons.progress import Record


@dataclass(eq=False)
class Run:
    lesson: Lesson
    at: int = 0
    """The step on screen, counting from 0."""
    earned_before: frozenset[int] = frozenset()
    """The steps that were earned in an earlier run."""
    was_done: bool = False
    """True if an earlier run earned the lesson's tick."""
    answers_file: str | None = None
    """Where practice saves each answer."""
    inputs: tuple[str, ...] = ()
    """The files that the questions are about, which saving the answers must never replace."""
    is_finished: bool = False
    attempts: dict[int, Attempt] = field(default_factory=dict)

    @classmethod
    def resumed(cls, lesson: Lesson, record: Record) -> Run:
        """The run that goes on from a record, or starts afresh if the lesson's file has changed since."""
        if record.checksum != lesson.checksum or record.step >= (lesson.length or 0):
            return cls(lesson, was_done=record.done)
        return cls(lesson, record.step, frozenset(record.earned), record.done)

    @property
    def attempt(self) -> Attempt:
        """The attempt at the step on screen."""
        if self.at not in self.attempts:
            self.attempts[self.at] = start_attempt(self.lesson.step(self.at))
        return self.attempts[self.at]

    @property
    def place(self) -> str:
        """Such as "step 2 of 5"."""
        place = f"{'question' if self.lesson.practice else 'step'} {self.at + 1}"
        return place if self.lesson.length is None else f"{place} of {self.lesson.length}"

    def has_earned(self, at: int) -> bool:
        return at in self.earned_before or (at in self.attempts and self.attempts[at].is_earned)

    @property
    def open_steps(self) -> list[int]:
        """The steps whose tasks still stand between the learner and the tick."""
        steps = range(self.lesson.length or 0)
        return [at for at in steps if self.lesson.step(at).has_task and not self.has_earned(at)]

    def record(self) -> Record:
        """What to keep of this run. After the end, that leads to the first step that is still open."""
        lesson, open_steps = self.lesson, self.open_steps
        if self.is_finished and not open_steps:
            return Record(lesson.title, done=True, checksum=lesson.checksum)
        earned = tuple(at for at in range(lesson.length or 0) if lesson.step(at).has_task and at not in open_steps)
        is_done = self.was_done or (bool(earned) and not open_steps)
        return Record(lesson.title, is_done, open_steps[0] if self.is_finished else self.at, earned, lesson.checksum)
