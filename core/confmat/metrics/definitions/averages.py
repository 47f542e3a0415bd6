"""A class metric averaged over the classes, as scikit-learn does by default."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import Numbers
from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.metrics.definitions.matrix_metric import TallyMetric
from confmat.metrics.definitions.metric import CORRECT, ERROR, Metric, sklearn_prints
from confmat.metrics.definitions.row_means import RowMean
from confmat.metrics.evidence import Evidence
from confmat.metrics.label_sets import Overlaps
from confmat.metrics.outcomes import Outcomes, Tally
from confmat.structs import astuple
from confmat.text import format_count, format_value, listed

KINDS = ("macro", "micro", "weighted", "samples")
_MOST_TERMS = 4
_PROSE = {
    "macro": (
        "mean of each class's {}",
        "The plain mean of each class's {}, so that every class counts the same.",
        "It does not see the classes' sizes, or which class is the weak one.",
        "Use it when rare classes matter as much as common ones.",
        "Leaving a hard, rare class out of the test set raises it a lot.",
    ),
    "micro": (
        "{} of the summed counts",
        "The {} of all the classes' counts added together, so that every decision counts the same.",
        "It hardly sees rare classes.",
        "Use it for multi-label data; with one answer for each case it says no more than accuracy.",
        "Doing well on the commonest classes alone scores high.",
    ),
    "weighted": (
        "Σ (class size × its {}) / Σ class size",
        "The mean of each class's {}, with each class counted by its number of true cases.",
        "It hardly sees rare classes.",
        "Use it when classes matter in proportion to their size.",
        "Doing well on the commonest classes alone scores high.",
    ),
    "samples": (
        "mean of each case's {}",
        "The {} of each case's set of labels, averaged over the cases.",
        "It hardly sees rare labels.",
        "Use it for multi-label data, to say how good a typical case's answer is.",
        "Giving every case the commonest labels scores high.",
    ),
}


def _terms(terms: list[str], count: int) -> str:
    return " + ".join([*terms, "…"] if count > len(terms) else terms) or "0"


def mean_in_full(values: Floats) -> str:
    return f"({_terms([format_value(value) for value in values[:_MOST_TERMS]], len(values))}) / {len(values):,}"


def _weights(kind: str, classes: Outcomes) -> Numbers:
    return classes.positives if kind == "weighted" else classes.occurring


def _weighted_terms(kind: str, base: ClassMetric, classes: Outcomes) -> tuple[Numbers, ...]:
    values, weights = base.of_outcomes(classes), _weights(kind, classes)
    return np.where(np.isnan(values), 0.0, values * weights), weights


def _pooled_terms(classes: Outcomes) -> tuple[Numbers, ...]:
    return tuple(counts * classes.occurring for counts in astuple(classes))


def _numbers(kind: str, base: ClassMetric, tally: Tally) -> str:
    if kind == "micro":
        return base.filled_with(Outcomes(*(term.sum() for term in _pooled_terms(tally.classes))))
    weights = _weights(kind, tally.classes)
    values, weights = np.nan_to_num(base.of_outcomes(tally.classes)[weights > 0]), weights[weights > 0]
    if kind == "macro":
        return mean_in_full(values)
    shown = zip(weights[:_MOST_TERMS], values, strict=False)
    products = [f"{format_count(weight)} × {format_value(value)}" for weight, value in shown]
    return f"({_terms(products, len(values))}) / {format_count(weights.sum())}"


class Average(TallyMetric, kw_only=True):
    base: ClassMetric
    kind: str
    blank_is_a_class: bool = False

    def lacks(self, evidence: Evidence) -> str | None:
        return None

    def why_undefined(self, evidence: Evidence) -> str:
        return f"{self.base.name} divides by zero for every class.{sklearn_prints('0') if self.base.sklearn else ''}"

    def note(self, evidence: Evidence) -> str | None:
        classes = evidence.averaged.classes
        zeroed = np.flatnonzero(np.isnan(self.base.of_outcomes(classes)) & (_weights(self.kind, classes) > 0))
        if self.kind == "micro" or not len(zeroed):
            return None
        whom = listed([evidence.members[index] for index in zeroed.tolist()], 3)
        return f"{self.base.name} is undefined for {whom}, and counts as 0 there."

    def with_added_rows(self, evidence: Evidence, rows: Indexes, columns: Indexes, added: float) -> Floats | None:
        # The quick way takes every row outside a class's own row and column for a true negative, which a stray is not.
        if "TN" in self.base.formula and np.any(evidence.tally.classes.stray_negatives):
            return None
        return super().with_added_rows(evidence, rows, columns, added)


def _of_each_row(base: ClassMetric, rows: Overlaps) -> Floats:
    """The metric of each row's labels. A row that rightly has no label is 0/0, and gets the metric's best value."""
    values = base.of_outcomes(rows.outcomes)
    best = base.low if base.higher_is_better is False else base.high
    return np.where(np.isnan(values) & rows.exact, best, values)


@cache
def average(kind: str, base: ClassMetric) -> Metric:
    word = base.short_name.lower() if base.id in ("precision", "recall", "specificity") else base.short_name
    name = f"{kind.title()} {word}"
    prose = zip(("formula", "meaning", "ignores", "use_when", "gamed_by"), _PROSE[kind], strict=True)
    declared: dict[str, Any] = {
        "id": f"{kind}_{base.id}",
        "name": name,
        "higher_is_better": base.higher_is_better,
        "numerator": ERROR if base.higher_is_better is False else CORRECT,
        **{field: sentence.format(word) for field, sentence in prose},
    }
    if kind == "samples":
        return RowMean(**declared, of_rows=partial(_of_each_row, base))
    declared |= {"base": base, "kind": kind, "numbers": partial(_numbers, kind, base)}
    if kind == "micro":
        return Average(**declared, terms=_pooled_terms, combine=lambda *sums: base.of_outcomes(Outcomes(*sums)))
    return Average(**declared, terms=partial(_weighted_terms, kind, base))
