"""The kinds of metric that read scores instead of decisions."""

from __future__ import annotations

import weakref
from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from confmat.caching import cached_on_owner
from confmat.errors import Message, Option
from confmat.matrix import Floats
from confmat.metrics.arithmetic import ratio_or_zero
from confmat.metrics.bounds import Interval
from confmat.metrics.curves.scores import Scores
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.evidence import Evidence
from confmat.text import format_count, format_value, listed, quoted


class Influence(NamedTuple):
    """What the test of a change needs to know about one model's value."""

    by_row: Floats
    """How far one more unit of each row's weight would move the value."""
    reach: Floats | None
    """See `Design.design_effect`."""
    rows: float
    """How many independent rows its variance rests on."""
    unseen: float
    """How far a row unlike any that were met could move it."""


class ScoreResult(NamedTuple):
    """A score metric's value, with its baseline, its filled-in formula and its note.

    Its two functions work only for as long as the scores are kept.
    """

    value: float
    baseline: float = np.nan
    worked: str = ""
    remark: str | None = None
    """The reason if the value is NaN, and otherwise a note."""
    bounds: Callable[[], Interval | None] = lambda: None
    influence: Callable[[], Influence | None] = lambda: None


def undefined(reason: str) -> ScoreResult:
    return ScoreResult(np.nan, remark=reason)


class ScoreMetric(Metric, kw_only=True):
    needs_probabilities: bool = False
    symmetric: bool = True
    """It is the same for both classes of a binary task."""
    takes_confidence: bool = False
    """It is reported, with a value or with a reason, when the only score is the confidence in the answer."""
    of_all_classes: bool = False
    """It reads every class's score, whichever class is positive."""

    needs_scores: ClassVar[bool] = True

    @abstractmethod
    def evaluate(self, scores: Scores, label: str | None) -> ScoreResult:
        """The result for one class against the rest or, where `label` is None, for all the classes."""

    def result(self, evidence: Evidence) -> ScoreResult:
        scores = evidence.scores
        assert scores is not None
        return _cached_result(scores, self, self.class_judged(scores, evidence.positive))

    def class_judged(self, scores: Scores, positive: str | None) -> str | None:
        """The class whose score it reads; None for all of them."""
        if self.of_all_classes:
            return None
        either = scores.two_sided and (positive is None or (self.symmetric and scores.has_curve(positive)))
        if scores.confidence or (either and self.symmetric):
            return scores.owners[0]
        return positive

    def lacks(self, evidence: Evidence) -> str | None:
        scores = evidence.scores
        if scores is None:
            return Message(
                f"{self.name} needs scores (", Option("score"), "), and classes that are not merged or edited."
            )
        if scores.confidence and not self.takes_confidence:
            return f"{self.name} needs a score for each class, and there is only the confidence in the answer."
        if self.needs_probabilities and not scores.probabilities:
            return f"{self.name} needs probabilities, and these scores are on another scale."
        return None

    def depends_on_positive(self, evidence: Evidence) -> bool:
        scores = evidence.scores
        if self.of_all_classes:
            return False
        if scores is None:
            return not self.symmetric
        return evidence.positive is not None and not scores.confidence and not (self.symmetric and scores.two_sided)

    def compute(self, evidence: Evidence) -> float:
        return self.result(evidence).value

    def compute_baseline(self, evidence: Evidence) -> float:
        return self.result(evidence).baseline

    def why_undefined(self, evidence: Evidence) -> str:
        return self.result(evidence).remark or "The scores are too large to compute it."

    def note(self, evidence: Evidence) -> str | None:
        return self.result(evidence).remark

    def fill_in(self, evidence: Evidence) -> str:
        return self.result(evidence).worked or self.formula


@cached_on_owner
def _cached_result(scores: Scores, metric: ScoreMetric, label: str | None) -> ScoreResult:
    if not scores.n:
        return undefined("No case has a score.")
    if label is not None and not scores.has_curve(label):
        return undefined(f"There is no score for {quoted(label)}, only for {listed(scores.owners)}.")
    # The scores own this result. If its functions held on to them, that cycle would keep their arrays in memory.
    return metric.evaluate(weakref.proxy(scores), label)


def averaged_classes(scores: Scores) -> tuple[list[str], str]:
    """The classes that have both rows and a score, and a note that says so."""
    scored = [label for label in scores.support if scores.has_curve(label)]
    unscored = [label for label in scores.support if not scores.has_curve(label)]
    left_out = f" It leaves out {listed(unscored, 3)}, for want of a score." if unscored else ""
    return scored, f"The mean over the classes, each against the rest.{left_out}"


class RowAverage(NamedTuple):
    """The weighted mean of a number that each row has, such as its loss."""

    mean: float
    n: float
    """The total weight."""

    @classmethod
    def of(cls, scores: Scores, values: Floats) -> RowAverage:
        return cls(float(np.average(values, weights=scores.weights)), scores.n)

    def influence(self, scores: Scores, values: Floats, unseen: Callable[[float], float]) -> Influence:
        """`unseen` gives the value of a surprising row, from the number of independent rows."""
        by_row = (values - self.mean) / self.n
        rows, design = self.n, scores.design
        if design is not None:
            # Where the large losses fall on heavy rows, it is their weight that counts.
            row_weight = max(design.row_weight, float(ratio_or_zero(design.squares @ values, design.weights @ values)))
            rows /= row_weight * design.design_effect(by_row)
        return Influence(by_row, None, rows, unseen(rows) / rows)

    @property
    def worked(self) -> str:
        return f"{format_value(self.mean * self.n)} / {format_count(self.n)}"
