"""What the app knows of the learner: the runs of today, on top of the progress that is stored."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from confmat.errors import InputError
from confmat_tui.lessons.lesson import Lesson
from confmat_tui.lessons.progress import Progress, progress_path
from confmat_tui.lessons.run import Run
from confmat_tui.lessons.score import Score


class Learner:
    def __init__(self) -> None:
        self.progress = Progress(progress_path())
        self.latest: Run | None = None
        self._runs: dict[str, Run] = {}
        self._saved_answers: object = None
        self._troubles_told: set[str] = set()

    def run_of(self, lesson: Lesson) -> Run:
        """The run that goes on from where the learner last was in this lesson."""
        run = self._runs.get(lesson.key)
        if run is None or run.is_finished or run.lesson.checksum != lesson.checksum:
            run = self._runs[lesson.key] = Run.resumed(lesson, self.progress.of(lesson.key))
        return run

    def keep(self, run: Run) -> str:
        """Store what has changed in a run. Returns a sentence if there is a trouble that has not been told yet."""
        self.latest = run
        if run.lesson.practice is None:
            self.progress.keep(run.lesson.key, run.record())
            return self._once(self.progress.trouble)
        try:
            self._save_answers(run)
        except InputError as error:
            return self._once(str(error))
        return ""

    def _save_answers(self, run: Run) -> None:
        """After each answer, so that quitting loses none. A run in which nothing was done replaces no file."""
        if run.answers_file is None:
            return
        score = Score.of(run)
        if (run.is_finished or score.has_begun) and score.questions != self._saved_answers:
            score.save(run.answers_file, run.inputs)
            self._saved_answers = score.questions

    def _once(self, trouble: str) -> str:
        if trouble in self._troubles_told:
            return ""
        self._troubles_told.add(trouble)
        return trouble


_learners: WeakKeyDictionary[object, Learner] = WeakKeyDictionary()


def learner_of(app: object) -> Learner:
    """The one learner of a running app."""
    if app not in _learners:
        _learners[app] = Learner()
    return _learners[app]
