"""A model's scores beside the truth."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from confmat.caching import cached_on_owner
from confmat.errors import InputError
from confmat.matrix import Floats, Indexes
from confmat.metrics.curves.ranking import Ranking, RowPlaces
from confmat.metrics.curves.score_matrix import ScoreMatrix
from confmat.metrics.design import Design
from confmat.structs import Frozen, replace
from confmat.text import listed, quoted

if TYPE_CHECKING:
    from confmat.metrics.curves.calibration import Calibration
    from confmat.metrics.curves.curve import Curve

RIGHT, WRONG = "right", "wrong"


class TrueRanks(NamedTuple):
    """For each row, how many classes score over the true one, how many are level with it, and how many come first."""

    higher: Indexes
    level: Indexes
    ahead: Indexes


class Scores(Frozen, eq=False):
    """Each column of scores has an owner: the class that a high score points to.

    In a binary task one column is enough, because the other class's score is its mirror image.
    """

    labels: tuple[str, ...]
    actual: Indexes
    owners: tuple[str, ...]
    values: Floats | ScoreMatrix
    """A row for each entry of `actual` and a column for each owner. No NaN."""
    weights: Floats | None
    probabilities: bool
    confidence: bool = False
    """The one column says how sure the model was of its answer, and the labels are "right" and "wrong"."""
    design: Design | None = None
    """With each row as a cell. None for plain rows."""
    predicted: Indexes | None = None
    """The model's own answers, as places in `labels`. They settle which class is on top when scores tie."""

    def taking(self, rows: Indexes) -> Scores:
        """Only these rows, in this order."""
        return replace(
            self,
            actual=self.actual[rows],
            values=self.matrix.taking(rows),
            weights=None if self.weights is None else self.weights[rows],
            design=self.design.taking(rows) if self.design else None,
            predicted=None if self.predicted is None else self.predicted[rows],
        )

    @cached_property
    def matrix(self) -> ScoreMatrix:
        return self.values if isinstance(self.values, ScoreMatrix) else ScoreMatrix(self.values)

    @cached_property
    def support(self) -> Mapping[str, float]:
        """The rows of each label that has any."""
        totals = np.bincount(self.actual, self.weights, len(self.labels)).tolist()
        return {label: float(total) for label, total in zip(self.labels, totals, strict=True) if total > 0}

    @cached_property
    def n(self) -> float:
        return sum(self.support.values())

    @cached_property
    def has_row_counts(self) -> bool:
        """False for fractional counts with no design, which say nothing of the sample's size."""
        if self.weights is None or self.design is not None:
            return True
        return bool(np.all(self.weights == np.floor(self.weights)))

    def variance(self, influence: Floats, reach: Floats | None = None) -> float:
        """The variance of a statistic with this influence by row, whose weighted mean is 0. See `Design.variance`."""
        if self.design is not None:
            return self.design.variance(influence, reach)
        return float(influence @ influence if self.weights is None else self.weights @ influence**2)

    def independent_rows(self, chosen: np.ndarray | None = None) -> float:
        """Kish's effective number of all rows or of the `chosen` ones, whatever their clusters."""
        rows = slice(None) if chosen is None else chosen
        total = float(len(self.actual[rows]) if self.weights is None else self.weights[rows].sum())
        return total if self.design is None or not total else total**2 / float(self.design.squares[rows].sum())

    @cached_property
    def two_sided(self) -> bool:
        """There are two classes, and the score of one tells that of the other."""
        if len(self.owners) == 1:
            return len(self.labels) == 2 and self.owners[0] in self.labels
        if len(self.owners) > 2 or not self.support.keys() <= set(self.owners):
            return False
        return bool(np.all(np.abs(self.matrix.column(0) + self.matrix.column(1) - 1) < 1e-6))

    def has_curve(self, label: str) -> bool:
        return label in self._columns or (self.two_sided and len(self.owners) == 1 and label in self.labels)

    def curve(self, label: str) -> Curve:
        if not self.has_curve(label):
            raise InputError(f"There is no score for {quoted(label)}, only for {listed(self.owners)}.")
        return _cached_curve(self, label)

    def ranking(self, label: str) -> Ranking:
        return _cached_ranking(self, label)

    def row_places(self, label: str) -> RowPlaces:
        """Where each row stands in the class's ranking. It is cached only in a binary task, to spare memory."""
        return _cached_places(self, label) if len(self.owners) <= 2 else _row_places(self, label)

    def column(self, label: str) -> Floats:
        return self.matrix.column(self._columns[label])

    def score_for(self, label: str) -> Floats:
        """The class's own column, or the mirror image of the other class's."""
        if label in self._columns:
            return self.column(label)
        return float(self.probabilities) - self.column(self.owners[0])

    def calibration(self, label: str) -> Calibration:
        return _cached_calibration(self, label)

    @cached_property
    def top_answer(self) -> Scores:
        """Each row's highest score, as the confidence in an answer that is right or wrong."""
        highest, actual = self.matrix.at(self.matrix.highest), (self.true_ranks.ahead > 0) | (self.true_columns < 0)
        values = highest[:, None]
        return Scores((RIGHT, WRONG), actual.astype(np.int64), (RIGHT,), values, self.weights, True, True, self.design)

    @cached_property
    def true_ranks(self) -> TrueRanks:
        """Among classes that tie, the model's own answer comes first, and then the earlier column."""
        true, own = self.true_columns, self.matrix.stored_at(self.true_columns)
        answers = np.full(len(true), -1) if self.predicted is None else self._column_by_label[self.predicted]
        higher, level, ahead = np.empty((3, len(true)), dtype=np.int64)
        columns = np.arange(len(self.owners))
        for rows, block in self.matrix.stored_blocks():
            ahead[rows] = higher[rows] = (block > own[rows, None]).sum(axis=1)
            is_level = block == own[rows, None]
            level[rows] = is_level.sum(axis=1)
            tied = np.flatnonzero(level[rows] > 1)
            own_column, answer = true[rows][tied, None], answers[rows][tied, None]
            is_first = ((columns < own_column) | (columns == answer)) & (answer != own_column)
            ahead[rows][tied] += (is_level[tied] & is_first).sum(axis=1)
        return TrueRanks(higher, level, ahead)

    def rows_of(self, label: str) -> np.ndarray:
        return np.asarray(self.actual == self._places.get(label, -1))

    @cached_property
    def true_columns(self) -> Indexes:
        """For each row, the column of its true class, or -1."""
        return self._column_by_label[self.actual]

    @cached_property
    def _column_by_label(self) -> Indexes:
        """-1 for a label without a column, and for no prediction."""
        return np.array([*(self._columns.get(label, -1) for label in self.labels), -1], dtype=np.int64)

    @cached_property
    def true_scores(self) -> Floats:
        """For each row, the score of its true class, or minus infinity."""
        return np.where(self.true_columns < 0, -np.inf, self.matrix.at(self.true_columns))

    def _ranked_values(self, label: str) -> Floats:
        """What the class's `ranking` sorts."""
        if len(self.owners) > 2:
            return self.matrix.sortable_column(self._columns[label])
        # By −p, since rounding would make 1 − p tie scores that differ, such as 1e-20 and 1e-30.
        return self.column(label) if label in self._columns else -self.column(self.owners[0])

    def _sorted(self, values: Floats, label: str) -> Curve:
        from confmat.metrics.curves.curve import Curve
        from confmat.metrics.curves.sorted_scores import SortedScores

        chosen = self.rows_of(label)
        positive, negative = (SortedScores.of(values, self.weights, rows) for rows in (chosen, ~chosen))
        return Curve(positive, negative, self.probabilities)

    @cached_property
    def _columns(self) -> Mapping[str, int]:
        return {owner: index for index, owner in enumerate(self.owners)}

    @cached_property
    def _places(self) -> Mapping[str, int]:
        return {label: index for index, label in enumerate(self.labels)}


@cached_on_owner
def _cached_curve(scores: Scores, label: str) -> Curve:
    if label in scores.owners:
        return scores._sorted(scores.column(label), label)
    return scores.curve(scores.owners[0]).mirrored(1.0 if scores.probabilities else 0.0)


@cached_on_owner
def _cached_calibration(scores: Scores, label: str) -> Calibration:
    from confmat.metrics.curves.calibration import BINS, EDGES, Calibration, bin_of

    # Among many classes a float32 is left as it is, since the bins' edges can be narrowed as exactly.
    is_one_of_many, design = len(scores.owners) > 2, scores.design
    values = scores.matrix.narrow_column(scores._columns[label]) if is_one_of_many else None
    curve = scores.curve(label) if values is None else scores._sorted(values, label)
    positives, negatives = curve.positive.binned(EDGES), curve.negative.binned(EDGES)
    expected = curve.positive.binned_sums(EDGES) + curve.negative.binned_sums(EDGES)
    if design is not None:
        bins = bin_of(scores.score_for(label) if values is None else values)
        design = design.regrouped(2 * bins + scores.rows_of(label), 2 * BINS)
    return Calibration(positives + negatives, expected, positives, design)


def _row_places(scores: Scores, label: str) -> RowPlaces:
    return scores.ranking(label).places_of(scores._ranked_values(label), scores.rows_of(label))


_cached_places = cached_on_owner(_row_places)


@cached_on_owner
def _cached_ranking(scores: Scores, label: str) -> Ranking:
    if len(scores.owners) > 2:
        return _ranking_among_many(scores._ranked_values(label), scores.rows_of(label), scores.weights)
    return (scores.curve(label) if label in scores.owners else scores.curve(scores.owners[0]).mirrored(0.0)).ranking


def _ranking_among_many(values: Floats, is_positive: np.ndarray, weights: Floats | None) -> Ranking:
    """Most rows score under all of a class's own, so only the others are sorted."""
    from confmat.metrics.curves.sorted_scores import SortedScores

    positive = SortedScores.of(values, weights, is_positive)
    is_under = values < (positive.values[0] if len(positive.values) else np.inf)
    under = np.count_nonzero(is_under) if weights is None else np.einsum("i,i", weights, is_under)
    return Ranking.of(positive, SortedScores.of(values, weights, ~(is_under | is_positive)), float(under))
