"""The kind of metric that reads the four counts of a positive class."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import ClassVar, Literal

import numpy as np

from confmat.errors import InputError, Message, Option
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics.arithmetic import Numbers, difference, ratio
from confmat.metrics.definitions.metric import Metric, sklearn_prints
from confmat.metrics.evidence import Evidence
from confmat.metrics.outcomes import Outcomes, cell_outcomes, tally_of
from confmat.structs import astuple, force_setattr
from confmat.text import counted, format_count, quoted

_CELL = re.compile("TP|FN|FP|TN")
_NOTHING = {
    "positives": "No case is {positive}",
    "negatives": "Every case is {positive}",
    "predicted_positives": "No case was predicted {positive}",
    "predicted_negatives": "No case was predicted {negative}",
    "fp": "No case was wrongly predicted {positive}",
    "fn": "No {positive} case was missed",
    "tn": "No case was rightly predicted {negative}",
}


class ClassMetric(Metric, kw_only=True):
    template: str
    """The formula. `FN*` is the misses that were predicted negative, and `FP*` every error on a negative row."""
    parts: Callable[[Outcomes], tuple[Numbers, Numbers]]
    """The top and the bottom of the fraction."""
    root: bool = False
    """The value is the square root of the fraction."""
    proportion: bool = False
    """The fraction counts rows out of rows."""
    undefined_without: tuple[str, ...] = ()
    """The attributes of `Outcomes` that leave it undefined by being zero."""
    sklearn: str = ""
    """What scikit-learn prints when it is undefined."""
    symmetric: Literal["never", "binary", "without strays"] = "never"
    """When flipping the positive class leaves it as it is."""

    needs_positive: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        force_setattr(self, "formula", self.template.replace("*", ""))
        above, _, below = self.formula.partition(" / ")
        force_setattr(self, "numerator", self.numerator or frozenset(_CELL.findall(above)))
        force_setattr(self, "denominator", self.denominator or frozenset(_CELL.findall(below)))

    def of_outcomes(self, outcomes: Outcomes) -> Numbers:
        value = ratio(*self.parts(outcomes))
        return np.sqrt(value) if self.root else value

    def compute(self, evidence: Evidence) -> float:
        return float(self.of_outcomes(evidence.outcomes))

    def with_added_rows(self, evidence: Evidence, rows: Indexes, columns: Indexes, added: float) -> Floats | None:
        if evidence.label_sets is not None or evidence.positive is None:
            return None
        by_cell = cell_outcomes(evidence.matrix, evidence.positive, rows, columns)
        counts = zip(astuple(evidence.outcomes), astuple(by_cell), strict=True)
        return np.asarray(self.of_outcomes(Outcomes(*(difference(now, -added * share) for now, share in counts))))

    def lacks(self, evidence: Evidence) -> str | None:
        if evidence.positive is None:
            return Message(f"{self.name} needs a positive class. Name one with ", Option("positive"), ".")
        return None

    def depends_on_positive(self, evidence: Evidence) -> bool:
        if self.symmetric == "never" or evidence.negative is None or evidence.label_sets is not None:
            return True
        return self.symmetric == "without strays" and bool(
            evidence.outcomes.stray_positives or evidence.outcomes.stray_negatives
        )

    def why_undefined(self, evidence: Evidence) -> str:
        positive = quoted(evidence.positive or "")
        negative = f"anything but {positive}" if evidence.negative is None else quoted(evidence.negative)
        empty = [name for name in self.undefined_without if not getattr(evidence.outcomes, name)]
        if not empty:
            return "The counts are too far apart in size to compute it."
        cause = _NOTHING[empty[0]].format(positive=positive, negative=negative)
        return f"{cause}, so it divides by zero.{sklearn_prints(self.sklearn) if self.sklearn else ''}"

    def fill_in(self, evidence: Evidence) -> str:
        return self.filled_with(evidence.outcomes)

    def filled_with(self, counts: Outcomes) -> str:
        numbers = {"TP": counts.tp, "FN": counts.fn, "FP": counts.fp, "TN": counts.tn, "FN*": counts.dismissed}
        shown = {name: format_count(count) for name, count in numbers.items()}
        shown["FP*"] = shown["FP"] + (f" + {format_count(counts.stray_negatives)}" if counts.stray_negatives else "")
        return re.sub(rf"(?:{_CELL.pattern})\*?", lambda found: shown[found[0]], self.template)

    def note(self, evidence: Evidence) -> str | None:
        strays = evidence.outcomes.stray_negatives
        if strays and "FP*" in self.template:
            return f"The negatives include {counted(strays, 'case')} with a blank or invented answer."
        return None


def per_class(metric: Metric, matrix: ConfusionMatrix) -> Floats:
    """The metric with each class in turn as the positive one. NaN where it is undefined."""
    values = metric.of_outcomes(tally_of(matrix).classes)
    if values is None:
        raise InputError(f"{metric.name} has no value for each class. Try precision, recall or f1.")
    return np.asarray(values, dtype=np.float64)
