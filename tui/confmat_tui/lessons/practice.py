"""Practice, as a lesson whose steps are made on demand."""

from __future__ import annotations

import random

from confmat.analysis.results import Results
from confmat.explain.practice import exercise
from confmat.explain.questions import NumberQuestion
from confmat.matrix import ConfusionMatrix
from confmat_tui.lessons.steps import Exhibit, Lesson, Step


def practice(seed: int | None = None, own: Results | None = None) -> Lesson:
    chosen = random.randrange(1, 10_000) if seed is None else seed

    def step(number: int) -> Step:
        made = exercise(chosen, number, own.counts_evidence if own else None)

        def exhibit(title: str, matrix: ConfusionMatrix) -> Exhibit:
            return Exhibit(title, Results.of_matrix(matrix, title).with_positive(made.evidence.positive))

        rival = exhibit("Model B", made.rival) if made.rival else None
        hide = ("values",) if isinstance(made.question, NumberQuestion) else () if rival or made.metric else ("tags",)
        return Step(
            exhibit("Model A" if rival else own.name if own else "Made-up counts", made.evidence.matrix),
            made.title,
            made.story,
            made.ask,
            made.question,
            then=lambda _: made.worked,
            show=("matrix", *(["rival"] if rival else ["metrics"] if made.metric else [])),
            metrics=(made.metric,) if made.metric else (),
            rival=rival,
            allow=("flip",) if made.about_the_flip else (),
            hide=hide,
        )

    step(0)  # A file that cannot be asked about is refused now.
    return Lesson(f"Practice, seed {chosen}", step, None)
