"""What a lesson is made of."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.explain.notes import OUTCOME_NAMES
from confmat.explain.practice import Practice
from confmat.explain.questions import Place, Question
from confmat.metrics import Metric
from confmat.structs import Frozen, field

PANELS = (
    *("matrix", "rival", "metrics", "intervals", "classes", "map"),
    *("cases", "scores", "curves", "roc", "pr", "art", "words"),
)
CONTROLS = ("edit", "flip", "threshold", "map")
HIDEABLE = ("tags", "labels", "totals", "values", "TP", "FN", "FP", "TN")


class Case(NamedTuple):
    """One case that a lesson file lists. It has either a prediction or a score."""

    name: str
    actual: str
    predicted: str | None
    score: float | None
    copies: int = 1


class Model(Frozen):
    """The results that a step shows, from one [matrix.NAME] of a lesson file."""

    title: str
    results: Results
    request: Request = field(default_factory=Request)
    cases: tuple[Case, ...] = ()

    @property
    def has_scored_cases(self) -> bool:
        return bool(self.cases) and self.cases[0].score is not None


class Tally(Frozen):
    """The task of putting each of the model's cases into its cell."""


class Goal(Protocol):
    """The task of changing the results until they meet some conditions."""

    def shortfall(self, results: Results) -> str | None:
        """Says how the results fall short. None once they meet the goal."""

    def way_back(self, met: Results, now: Results) -> str | None:
        """Says which key leads back, if the learner has stepped on past results that `met` the goal. Else None."""

    @property
    def needs_other_totals(self) -> bool:
        """True if moving cases along their rows is not enough, so that edits must add or remove cases."""


class Step(Frozen, eq=False):
    """One screen of a lesson. docs/lessons.md explains the fields that are keys of a lesson file."""

    model: Model
    title: str
    say: str
    ask: str = ""
    question: Question | Tally | None = None
    goal: Goal | None = None
    then: Callable[[Results], str] = lambda _results: ""
    """The conclusion, given the results as the learner has left them."""
    show: tuple[str, ...] = ("matrix",)
    metrics: tuple[Metric, ...] = ()
    rival: Model | None = None
    allow: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    light: Metric | None = None
    cursor: Place | None = None
    trace: bool = False
    explore: str = ""
    art: str = ""
    paint: Mapping[str, str] = field(default_factory=dict)
    """The style of each character of the art."""
    words: Mapping[str, str] = field(default_factory=dict)
    """The terms that this step explains, with their meanings."""
    glossary: Mapping[str, str] = field(default_factory=dict)
    """The terms of the lesson so far."""
    tags: tuple[str, ...] = tuple(OUTCOME_NAMES)

    @property
    def has_task(self) -> bool:
        return self.question is not None or self.goal is not None


class Lesson(Frozen, eq=False):
    title: str
    step: Callable[[int], Step]
    """Gives the step at a position, counting from 0."""
    length: int | None
    """None for practice that never ends."""
    key: str = ""
    """What progress is kept under: a built-in lesson's name, or the full path of a file. Practice has none."""
    checksum: str = ""
    """Changes with the file, so that a place that was saved for other steps is not used."""
    practice: Practice | None = None
