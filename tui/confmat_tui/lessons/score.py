"""The marks of a run of practice: as a score, and as CSV for a teacher's spreadsheet."""

from __future__ import annotations

import csv
from collections import Counter
from typing import IO

from confmat.explain.practice import Practice
from confmat.report.saving import save
from confmat.structs import Frozen
from confmat.text import inert_cell, visible
from confmat_tui.lessons.attempts import Mark, QuestionAttempt
from confmat_tui.lessons.run import Run

MARK_WORDS: dict[Mark, str] = {
    "right": "right at the first try",
    "corrected": "right after a mistake",
    "wrong": "wrong",
    "peeked": "peeked at",
    "skipped": "skipped",
}
COLUMNS = (
    *("seed", "number", "topic", "question", "right_answer"),
    *("first_answer", "last_answer", "tries", "result", "points"),
)


class Marked(Frozen):
    """One question, and what the learner did about it."""

    index: int
    """Counting from 0."""
    answers: tuple[str, ...]
    mark: Mark


class Score(Frozen):
    practice: Practice
    questions: tuple[Marked, ...]

    @classmethod
    def of(cls, run: Run) -> Score:
        """Every question of a set counts, reached or not. Endless practice counts those that were tried or passed."""
        practice, length = run.lesson.practice, run.lesson.length
        assert practice is not None
        attempts = {at: each for at, each in run.attempts.items() if isinstance(each, QuestionAttempt)}
        if length is None:
            furthest = max(attempts, default=0)
            length = furthest + (furthest in attempts and attempts[furthest].mark != "skipped")
        questions = []
        for at in range(length):
            answers, mark = (tuple(attempts[at].answers), attempts[at].mark) if at in attempts else ((), "skipped")
            questions.append(Marked(at, answers, mark))
        return cls(practice, tuple(questions))

    @property
    def counts(self) -> Counter[Mark]:
        return Counter(question.mark for question in self.questions)

    @property
    def has_begun(self) -> bool:
        """True if any question has been tried or peeked at."""
        return any(question.mark != "skipped" for question in self.questions)

    @property
    def points(self) -> int:
        """Only an answer that is right at the first try earns a point."""
        return self.counts["right"]

    @property
    def breakdown(self) -> str:
        """Such as "7 right at the first try, 1 peeked at, 2 skipped"."""
        counts = self.counts
        return ", ".join(f"{counts[mark]} {words}" for mark, words in MARK_WORDS.items() if counts[mark])

    def save(self, path: str, inputs: tuple[str, ...]) -> None:
        """Write a row for each question. The file is never one of the `inputs`."""
        save(path, self.write_csv, inputs)

    def write_csv(self, file: IO[str]) -> None:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for each in self.questions:
            first, last = (each.answers[0], each.answers[-1]) if each.answers else ("", "")
            exercise, point = self.practice.exercise(each.index), int(each.mark == "right")
            texts = (self.practice.topic(each.index), exercise.ask, exercise.question.answer, first, last)
            cells = [inert_cell(visible(text)) for text in texts]
            writer.writerow([self.practice.seed, each.index + 1, *cells, len(each.answers), each.mark, point])
