"""Practice, as a lesson whose steps are made when they are needed."""

from __future__ import annotations

import random
from functools import cache

from confmat.analysis.results import Results
from confmat.explain.practice import Exercise, Practice
from confmat.explain.questions import NumberQuestion
from confmat.matrix import ConfusionMatrix
from confmat_tui.lessons.lesson import Lesson, Model, Step

USUAL_LENGTH = 10
"""How many questions a worksheet or a quiz has, unless the teacher says otherwise."""


def new_seed() -> int:
    """A seed that is short enough to write on a board."""
    return random.randrange(1, 10_000)


def practice_lesson(practice: Practice, length: int | None = None, title: str | None = None) -> Lesson:
    """With no length, the questions never end. `title` stands over the matrix."""

    @cache
    def step(index: int) -> Step:
        return _step(practice.exercise(index), title or "Made-up counts")

    step(0)  # A file that cannot be asked about is refused now.
    return Lesson(f"Practice, seed {practice.seed}", step, length, practice=practice)


def _step(exercise: Exercise, title: str) -> Step:
    def model(name: str, matrix: ConfusionMatrix) -> Model:
        return Model(name, Results.of_matrix(matrix, name).with_positive(exercise.evidence.positive))

    show: tuple[str, ...]
    hide: tuple[str, ...]
    if exercise.rival is not None:
        show, hide = ("matrix", "rival"), ()
    elif exercise.metric is not None:
        show, hide = ("matrix", "metrics"), ("values",) if isinstance(exercise.question, NumberQuestion) else ()
    else:
        show, hide = ("matrix",), ("tags",)
    conclusion = exercise.solution + (" Press p to watch." if exercise.is_about_the_flip else "")
    return Step(
        model(title if exercise.rival is None else "Model A", exercise.evidence.matrix),
        exercise.title,
        exercise.story,
        exercise.ask,
        exercise.question,
        then=lambda _results: conclusion,
        show=show,
        metrics=(exercise.metric,) if exercise.metric else (),
        rival=None if exercise.rival is None else model("Model B", exercise.rival),
        allow=("flip",) if exercise.is_about_the_flip else (),
        hide=hide,
    )
