"""The kinds of metric that read the whole matrix."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from confmat.caching import cached_on_owner
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics.arithmetic import Numbers, difference, ratio
from confmat.metrics.definitions.metric import CORRECT, EVERY_CELL, Metric, sklearn_prints
from confmat.metrics.evidence import Evidence
from confmat.metrics.label_sets import Overlaps
from confmat.metrics.outcomes import Outcomes, Tally
from confmat.structs import replace
from confmat.text import quoted

Terms: TypeAlias = Callable[[Outcomes], tuple[Numbers, ...]]

_EACH_IN_TURN = np.eye(4, dtype=bool)[:, :, None]


def why_no_variety(matrix: ConfusionMatrix) -> str:
    """The reason for a metric that is undefined when the truth or the predictions never vary."""
    if np.count_nonzero(matrix.actual_totals) == 1:
        return f"Every case is {quoted(matrix.labels[matrix.actual_totals.argmax()])}, so it divides by zero."
    if np.count_nonzero(matrix.column_totals) > 1:
        return "The counts are too far apart in size to compute it."
    answer = matrix.column_label(int(matrix.column_totals.argmax()))
    cause = "No case has a prediction" if answer is None else f"Every case was predicted {quoted(answer)}"
    return f"{cause}, so it divides by zero."


class WholeMetric(Metric, kw_only=True):
    numerator: frozenset[str] = CORRECT
    denominator: frozenset[str] = EVERY_CELL
    sklearn: str = ""
    """What scikit-learn prints when it is undefined."""

    def why_undefined(self, evidence: Evidence) -> str:
        return why_no_variety(evidence.matrix) + (sklearn_prints(self.sklearn) if self.sklearn else "")


class TallyMetric(WholeMetric, kw_only=True):
    """A function of sums over the classes, so it costs O(classes) and is cheap to redo for one row more or less."""

    terms: Terms
    """What each class adds to each sum."""
    combine: Callable[..., Numbers] = ratio
    numbers: Callable[[Tally], str]
    blank_is_a_class: bool = True
    needs_whole: bool = False

    def classes(self, evidence: Evidence) -> Outcomes:
        return evidence.tally.answers if self.blank_is_a_class else evidence.averaged.classes

    def of_classes(self, classes: Outcomes) -> Numbers:
        return self.combine(*(term.sum(axis=-1) for term in self.terms(classes)))

    def compute(self, evidence: Evidence) -> float:
        if self.needs_whole and not evidence.matrix.whole:
            return np.nan
        return float(self.of_classes(self.classes(evidence)))

    def why_undefined(self, evidence: Evidence) -> str:
        return (self.needs_whole and why_not_whole(evidence.matrix)) or super().why_undefined(evidence)

    def of_outcomes(self, outcomes: Outcomes) -> Numbers:
        return self.of_classes(outcomes.both_ways())

    def with_added_rows(self, evidence: Evidence, rows: Indexes, columns: Indexes, added: float) -> Floats | None:
        sets, classes = evidence.label_sets, self.classes(evidence)
        if sets is None:
            sums = _class_sums_with_added_rows(self.terms, classes, rows, columns, added)
        else:
            sums = _label_sums_with_added_rows(self.terms, classes, sets.overlaps_of(rows, columns), added)
        with np.errstate(invalid="ignore"):
            return np.asarray(self.combine(*sums))

    def fill_in(self, evidence: Evidence) -> str:
        return self.numbers(evidence.tally if self.blank_is_a_class else evidence.averaged)


def _plus(counts: Floats, added: float) -> Floats:
    """Exactly 0 where a count loses its last row, whatever the rounding of fractional weights."""
    return np.asarray(np.maximum(difference(counts, -added), 0))


def _term_changes(terms: Terms, classes: Outcomes, added: float) -> tuple[Floats, list[Floats]]:
    """Each term's sum if the added rows were true negatives of every class, and what each class would add to that
    if they were instead its TP, its FN or its FP.
    """
    # The four ways lie along a new first axis, so that the terms are worked out once.
    counts = np.array([classes.tn, classes.tp, classes.fn, classes.fp])
    tn, tp, fn, fp = np.where(_EACH_IN_TURN, _plus(counts, added)[:, None], counts[:, None])
    # Taking rows from an empty count gives nonsense, but only in entries that no cell goes on to use.
    with np.errstate(invalid="ignore"):
        ways = np.array(terms(replace(classes, tp=tp, fn=fn, fp=fp, tn=tn)), dtype=np.float64)
    return ways[:, 0].sum(axis=1), [ways[:, way] - ways[:, 0] for way in (1, 2, 3)]


def _class_sums_with_added_rows(
    terms: Terms, classes: Outcomes, rows: Indexes, columns: Indexes, added: float
) -> list[Floats]:
    """Each term's sum over the classes with rows added to one cell, for every cell at once in O(classes + cells)."""
    totals, changes = _term_changes(terms, classes, added)
    correct = (rows == columns).nonzero()[0]
    sums = []
    for total, tp, fn, fp in zip(totals, *changes, strict=True):
        each = (total + fn).take(rows)
        if fp.any():
            each += np.concatenate([fp, [0.0]]).take(columns)  # The extra entry is for no prediction.
        each[correct] = total + tp[rows[correct]]
        sums.append(each)
    return sums


def _label_sums_with_added_rows(terms: Terms, labels: Outcomes, overlaps: Overlaps, added: float) -> list[Floats]:
    """The same for the labels of a multi-label task, where a cell is a pair of label sets."""
    totals, changes = _term_changes(terms, labels, added)
    finite = (np.where(np.isfinite(change), change, 0.0) for change in changes)
    return list(totals[:, None] + overlaps.sums(*finite))


def why_not_whole(matrix: ConfusionMatrix) -> str | None:
    return None if matrix.whole else "It depends on the number of cases, which fractional weights do not tell."


class CellMetric(WholeMetric, kw_only=True):
    """Reads the cells one by one, so its value is kept on the matrix."""

    of_matrix: Callable[[ConfusionMatrix], float]
    numbers: Callable[[ConfusionMatrix], str]
    obstacle: Callable[[ConfusionMatrix], str | None] = lambda _: None
    """The reason why it cannot be computed, if there is one."""

    def compute(self, evidence: Evidence) -> float:
        return _cached_value(evidence.matrix, self)

    def why_undefined(self, evidence: Evidence) -> str:
        return self.obstacle(evidence.matrix) or super().why_undefined(evidence)

    def fill_in(self, evidence: Evidence) -> str:
        return self.formula if np.isnan(self.compute(evidence)) else self.numbers(evidence.matrix)


@cached_on_owner
def _cached_value(matrix: ConfusionMatrix, metric: CellMetric) -> float:
    return np.nan if metric.obstacle(matrix) else float(metric.of_matrix(matrix))
