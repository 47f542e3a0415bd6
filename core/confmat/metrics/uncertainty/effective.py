"""What the rows behind a confusion matrix are worth, given their design."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from confmat.caching import cached_on_owner
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics.arithmetic import Numbers, ratio, ratio_or_zero, sums_by
from confmat.metrics.bounds import SURPRISE
from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.metrics.design import Design, Proportions
from confmat.metrics.evidence import Evidence
from confmat.metrics.label_sets import LabelSets
from confmat.metrics.outcomes import Outcomes, cell_outcomes
from confmat.structs import Frozen


class TypicalWeights(Frozen, eq=False):
    """What a row that the sample has not met would weigh.

    Rows are often sampled by their true class, or by the model's answer. An unseen row is taken to weigh what the
    others of its true class do, or of its answer where the weights follow that more closely, and more if it is an
    error and errors are heavy.
    """

    rows: Indexes
    columns: Indexes
    """The true class and the answer of each of the design's cells."""
    size: int
    """The number of classes, which is also the column for no prediction."""
    design: Design

    @cached_property
    def follow_answers(self) -> bool:
        return self._misfit(self.columns) < self._misfit(self.rows) / 2 - 1e-9

    def of_cells(self, rows: Indexes, columns: Indexes) -> Floats:
        by_class = self._by_class[columns if self.follow_answers else rows]
        return np.where(rows == columns, by_class, by_class * self._error_factor)

    @cached_property
    def of_outcomes(self) -> Outcomes:
        """For each class against the rest."""
        design, size = self.design, self.size
        squares, weights = (
            each.sum() - sums_by(self._classes, each, size + 1)[:size]
            for each in (design.cell_squares, design.cell_weights)
        )
        own = self._by_class[:size]
        rest = np.where((weights > 1e-9 * design.cell_weights.sum()) & (squares > 0), ratio(squares, weights), own)
        fn, fp = (rest, own) if self.follow_answers else (own, rest)
        return Outcomes(own, fn * self._error_factor, fp * self._error_factor, rest)

    @property
    def _classes(self) -> Indexes:
        return self.columns if self.follow_answers else self.rows

    @cached_property
    def _by_class(self) -> Floats:
        return self.design.row_weights(self._classes, self.size + 1)

    @cached_property
    def _error_factor(self) -> float:
        """How much heavier the errors are than the other rows of their classes, if they are."""
        wrong = self.rows != self.columns
        expected = self.design.cell_weights[wrong] @ self._by_class[self._classes[wrong]]
        return max(float(ratio_or_zero(self.design.cell_squares[wrong].sum(), expected)), 1.0)

    def _misfit(self, classes: Indexes) -> float:
        """How badly one weight for each class fits the cells' own weights, on a log scale."""
        own, fitted = self.design.cell_row_weights, self.design.row_weights(classes, self.size + 1)[classes]
        return float(np.average(np.log(own / fitted) ** 2, weights=self.design.cell_weights / own))


@cached_on_owner
def typical_weights(design: Design, matrix: ConfusionMatrix) -> TypicalWeights:
    return TypicalWeights(matrix.rows, matrix.columns, len(matrix), design)


def effective_trials(metric: ClassMetric, evidence: Evidence) -> float:
    """How many independent rows are in the denominator of one of the positive class's proportions."""
    if evidence.design is None:
        return float(metric.parts(evidence.outcomes)[1])
    assert evidence.positive is not None
    is_hit, is_trial = metric.parts(positive_outcomes_by_cell(evidence))
    cells = np.flatnonzero(is_trial)
    place = 0 if evidence.label_sets is not None else evidence.matrix.index(evidence.positive)
    hit, miss = (each[place] for each in _typical_hit_and_miss(metric, evidence))
    proportion = Proportions(cells, np.zeros_like(cells), is_hit[cells] > 0, 1)
    return float(evidence.design.effective_trials_of(proportion, hit, miss)[0])


def effective_trials_by_class(metric: ClassMetric, evidence: Evidence) -> Floats:
    """The same for every class or label at once, for a proportion that reads no true negatives."""
    if evidence.design is None:
        return np.asarray(metric.parts(evidence.tally.classes)[1], dtype=np.float64)
    return _trials_by_class(evidence.design, metric, evidence.matrix, evidence.label_sets)


@cached_on_owner
def _trials_by_class(design: Design, metric: ClassMetric, matrix: ConfusionMatrix, sets: LabelSets | None) -> Floats:
    """It takes a pass over the clusters, and the classes' intervals, the averages' and the findings all need it."""
    evidence = Evidence(matrix, label_sets=sets, find_design=lambda: design)
    in_hits, in_trials = metric.parts(Outcomes(*np.eye(4)))
    parts = [
        (cells, classes, np.full(len(cells), bool(in_hits[outcome])))
        for outcome, (cells, classes) in enumerate(_tp_fn_and_fp_cells(evidence))
        if in_trials[outcome]
    ]
    cells, classes, is_hit = map(np.concatenate, zip(*parts, strict=True))
    proportions = Proportions(cells, classes, is_hit, len(evidence.members))
    return design.effective_trials_of(proportions, *_typical_hit_and_miss(metric, evidence))


def positive_outcomes_by_cell(evidence: Evidence) -> Outcomes:
    """For each cell of `evidence.counted`, a 1 under the outcome that its rows have for the positive class."""
    assert evidence.positive is not None
    counted, matrix = evidence.counted, evidence.matrix
    if evidence.label_sets is None:
        return cell_outcomes(matrix, evidence.positive, counted.rows, counted.columns)
    label, size = evidence.members.index(matrix.labels[0]), len(counted.counts)
    tp, fn, fp = (sums_by(cells, labels == label, size) for cells, labels in _tp_fn_and_fp_cells(evidence))
    outcomes = Outcomes(tp, fn, fp, 1 - tp - fn - fp)
    return outcomes if evidence.positive == matrix.labels[0] else outcomes.flipped()


def _tp_fn_and_fp_cells(evidence: Evidence) -> tuple[tuple[Indexes, Indexes], ...]:
    """For each of the three outcomes: the cells that have it, and the class that they have it for."""
    if evidence.label_sets is not None:
        return evidence.label_sets.overlaps.entries
    matrix = evidence.matrix
    right, wrong = np.flatnonzero(matrix.rows == matrix.columns), np.flatnonzero(matrix.rows != matrix.columns)
    answered = wrong[matrix.columns[wrong] < len(matrix)]
    return (right, matrix.rows[right]), (wrong, matrix.rows[wrong]), (answered, matrix.columns[answered])


def _typical_hit_and_miss(metric: ClassMetric, evidence: Evidence) -> tuple[Numbers, Numbers]:
    """By class: what a typical row weighs among the proportion's hits, and among the rest of its denominator."""
    design = evidence.design
    assert design is not None
    if evidence.label_sets is not None:
        return (np.full(len(evidence.members), design.row_weight),) * 2
    typical, counts = (
        np.column_stack([each.tp, each.fn, each.fp, each.spared])
        for each in (typical_weights(design, evidence.matrix).of_outcomes, evidence.tally.classes)
    )
    # Each outcome counts by its weight, and by a few rows more, since the heaviest may not have been met.
    shares = counts + SURPRISE * typical
    in_hits, in_trials = metric.parts(Outcomes(*np.eye(4)))
    hit, miss = (ratio_or_zero((shares * typical) @ part, shares @ part) for part in (in_hits, in_trials - in_hits))
    return hit, miss
