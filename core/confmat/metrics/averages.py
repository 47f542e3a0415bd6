"""A class metric averaged over the classes, as scikit-learn does by default."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.arithmetic import Numbers, ratio
from confmat.metrics.class_metric import ClassMetric
from confmat.metrics.evidence import Evidence
from confmat.metrics.metric import CORRECT, ERROR, EVERY_CELL, Metric
from confmat.metrics.outcomes import Outcomes, Tally
from confmat.text import counted, format_count, format_value, listed

KINDS = ("macro", "micro", "weighted", "samples")
_MOST_TERMS = 4
_ABBREVIATIONS = {"precision": "prec.", "recall": "recall", "specificity": "spec.", "jaccard": "Jacc."}
_PREFIXES = {"macro": "Macro", "micro": "Micro", "weighted": "Wtd", "samples": "Row"}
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
        "Use it for multi-label data; with one answer for each row it says no more than accuracy.",
        "Doing well on the commonest classes alone scores high.",
    ),
    "weighted": (
        "Σ (class size × its {}) / Σ class size",
        "The mean of each class's {}, with each class counted by its number of true rows.",
        "It hardly sees rare classes.",
        "Use it when classes matter in proportion to their size.",
        "Doing well on the commonest classes alone scores high.",
    ),
    "samples": (
        "mean of each row's {}",
        "The {} of each row's set of labels, averaged over the rows.",
        "It hardly sees rare labels.",
        "Use it for multi-label data, to say how good a typical row's answer is.",
        "Giving every row the commonest labels scores high.",
    ),
}


def _terms(terms: list[str], count: int) -> str:
    return " + ".join([*terms, "…"] if count > len(terms) else terms)


def mean_in_full(values: Floats) -> str:
    return f"({_terms([format_value(value) for value in values[:_MOST_TERMS]], len(values))}) / {len(values):,}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Average(Metric):
    base: ClassMetric
    kind: str

    def weights(self, tally: Tally) -> Numbers:
        return tally.classes.positives if self.kind == "weighted" else tally.occurring

    def of_tally(self, tally: Tally) -> Numbers:
        if self.kind == "micro":
            return self.base.of_outcomes(self._pooled(tally))
        return self._mean(self.base.of_outcomes(tally.classes), self.weights(tally))

    def of_outcomes(self, outcomes: Outcomes) -> Numbers:
        return None if self.kind == "samples" else self.of_tally(Tally.of_two(outcomes))

    def compute(self, evidence: Evidence) -> float:
        return float(self._mean(*self.terms(evidence)) if self.kind == "samples" else self.of_tally(evidence.tally))

    def terms(self, evidence: Evidence) -> tuple[Floats, Floats]:
        """The values that are averaged, NaN where undefined, and their weights."""
        if self.kind == "samples" and evidence.label_sets is not None:
            return self.base.of_outcomes(evidence.label_sets.row_outcomes), evidence.label_sets.matrix.counts
        return self.base.of_outcomes(evidence.tally.classes), self.weights(evidence.tally)

    def lacks(self, evidence: Evidence) -> str | None:
        if self.kind == "samples" and evidence.label_sets is None:
            return f"{self.name} is for multi-label files, where a row has a set of labels."
        return None

    def why_undefined(self, evidence: Evidence) -> str:
        return f"{self.base.name} divides by zero for every class."

    def fill_in(self, evidence: Evidence) -> str:
        if self.kind == "micro":
            return self.base.filled_with(self._pooled(evidence.tally))
        values, weights = self.terms(evidence)
        values, weights = np.nan_to_num(values[weights > 0]), weights[weights > 0]
        if self.kind == "macro":
            return mean_in_full(values)
        shown = zip(weights[:_MOST_TERMS], values, strict=False)
        products = [f"{format_count(weight)} × {format_value(value)}" for weight, value in shown]
        return f"({_terms(products, len(values)) or 0}) / {format_count(weights.sum())}"

    def note(self, evidence: Evidence) -> str | None:
        if self.kind == "micro":
            return None
        values, weights = self.terms(evidence)
        zeroed = np.flatnonzero(np.isnan(values) & (weights > 0))
        if not len(zeroed):
            return None
        if self.kind == "samples":
            whom = counted(weights[zeroed].sum(), "row")
        else:
            whom = listed([evidence.members[index] for index in zeroed.tolist()], 3)
        return f"{self.base.name} is undefined for {whom}, and counts as 0 there."

    @staticmethod
    def _pooled(tally: Tally) -> Outcomes:
        return tally.classes.map(lambda counts: (counts * tally.occurring).sum(axis=-1))

    @staticmethod
    def _mean(values: Numbers, weights: Numbers) -> Numbers:
        return ratio(np.where(np.isnan(values), 0.0, values * weights).sum(axis=-1), weights.sum(axis=-1))


@cache
def average(kind: str, base: ClassMetric) -> Average:
    word = base.short_name.lower() if base.id in ("precision", "recall", "specificity") else base.short_name
    formula, meaning, ignores, use_when, gamed_by = (sentence.format(word) for sentence in _PROSE[kind])
    short_name = f"{kind.title()} {word}"
    if len(short_name) > 12:
        short_name = f"{_PREFIXES[kind]} {_ABBREVIATIONS.get(base.id, word)}"[:12]
    return Average(
        id=f"{kind}_{base.id}",
        name=f"{kind.title()} {word}",
        short_name=short_name,
        base=base,
        kind=kind,
        formula=formula,
        higher_is_better=base.higher_is_better,
        numerator=CORRECT if base.higher_is_better else ERROR,
        denominator=EVERY_CELL,
        meaning=meaning,
        ignores=ignores,
        use_when=use_when,
        gamed_by=gamed_by,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HammingLoss(Metric):
    def lacks(self, evidence: Evidence) -> str | None:
        return "Hamming loss is for multi-label files; here it is error_rate." if evidence.label_sets is None else None

    def compute(self, evidence: Evidence) -> float:
        each = evidence.tally.classes
        return float(ratio((each.fp + each.fn).sum(), each.n.sum()))

    def why_undefined(self, evidence: Evidence) -> str:
        return "No row has any label."

    def fill_in(self, evidence: Evidence) -> str:
        each = evidence.tally.classes
        counts = (each.fp.sum(), each.fn.sum(), evidence.matrix.n, len(evidence.members))
        return "({} + {}) / ({} × {})".format(*map(format_count, counts))


HAMMING_LOSS = HammingLoss(
    id="hamming_loss",
    name="Hamming loss",
    formula="(Σ FP + Σ FN) / (rows × labels)",
    higher_is_better=False,
    numerator=ERROR,
    denominator=EVERY_CELL,
    meaning="The share of all yes-or-no decisions, one for each row and label, that are wrong.",
    ignores="It does not tell a missed label from a wrongly added one.",
    use_when="Use it for multi-label data, to give credit for partly right rows.",
    gamed_by="When each row has few of the labels, predicting none scores nearly 0.",
)
