"""What a lesson is made of."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.explain.notes import OUTCOME_NAMES
from confmat.explain.questions import Question
from confmat.metrics import Metric

PANELS = ("matrix", "rival", "metrics", "intervals", "classes", "map", "scores", "curves", "art", "words")
CONTROLS = ("edit", "flip", "threshold", "map")
HIDEABLE = ("tags", "labels", "totals", "values", "TP", "FN", "FP", "TN")
PAINTS = {"orange": "bad", "blue": "good", "yellow": "warning", "purple": "third", "grey": "faint"}


@dataclass(frozen=True)
class Exhibit:
    """A matrix on show."""

    title: str
    results: Results
    request: Request = field(default_factory=Request)


@dataclass(frozen=True, eq=False)
class Step:
    exhibit: Exhibit
    title: str
    say: str
    ask: str = ""
    question: Question | None = None
    goal: Callable[[Results], str | None] | None = None
    """In place of a question: says how the live matrix falls short, or None once it does not."""
    then: Callable[[Results], str] = lambda _: ""
    show: tuple[str, ...] = ("matrix",)
    metrics: tuple[Metric, ...] = ()
    rival: Exhibit | None = None
    allow: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    """Until the question is answered."""
    light: Metric | None = None
    cursor: tuple[int, int] | None = None
    art: str = ""
    paint: Mapping[str, str] = field(default_factory=dict)
    """The style of each character of the art."""
    words: Mapping[str, str] = field(default_factory=dict)
    """The terms that this step explains."""
    glossary: Mapping[str, str] = field(default_factory=dict)
    """Those of the lesson so far."""
    tags: tuple[str, ...] = tuple(OUTCOME_NAMES)
    """Those of TP, FN, FP and TN that the learner has met."""


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    step: Callable[[int], Step]
    length: int | None
    """None for practice, which never ends."""
