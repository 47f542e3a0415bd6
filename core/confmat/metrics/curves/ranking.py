"""How well scores put the positive rows above the negative ones."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import difference, ratio
from confmat.structs import Frozen

if TYPE_CHECKING:
    from confmat.metrics.curves.sorted_scores import SortedScores

_FEW_THRESHOLDS = 64


class RowPlaces(NamedTuple):
    """Where the rows stand in a `Ranking`. Those under its lowest threshold are all alike, and are left out."""

    rows: Indexes
    is_positive: np.ndarray
    reached: Indexes
    """How many of the thresholds are at or under its score."""
    is_level: np.ndarray
    """Whether its score is one of the thresholds."""


class RowInfluence(NamedTuple):
    """How far one more unit of a row's weight would move a value."""

    placed: Floats
    """For each row of some `RowPlaces`."""
    others: float


class Ranking(Frozen, eq=False):
    """One entry for each distinct score of a positive row, lowest first. Rows that tie move together."""

    thresholds: Floats
    weights: Floats
    """The positive rows with this score."""
    tp: Floats
    """The positive rows with this score or a higher one."""
    lower: Floats
    """The negative rows with a lower score."""
    tied: Floats
    """The negative rows with this score."""
    positives: float
    negatives: float

    @classmethod
    def of(cls, positive: SortedScores, negative: SortedScores, under: float = 0.0) -> Ranking:
        """`under` is the weight of further negative rows, whose scores are lower than every positive one."""
        values = positive.values
        starts = np.flatnonzero(np.concatenate([np.ones(len(values[:1]), dtype=bool), values[1:] != values[:-1]]))
        thresholds = values if len(starts) == len(values) else values[starts]
        tp = positive.total - positive.among_first(starts)
        places = np.searchsorted(negative.values, thresholds)
        lower, tied = negative.among_first(places), np.zeros(len(starts))
        if negative.total:
            ties = np.flatnonzero(negative.values.take(places, mode="clip") == thresholds)
            tied[ties] = negative.below(thresholds[ties], "right") - lower[ties]
        return cls(
            thresholds, tp - np.append(tp[1:], 0.0), tp, lower + under, tied, positive.total, negative.total + under
        )

    @cached_property
    def auc(self) -> float:
        return self._mean(self._beaten())

    @cached_property
    def average_precision(self) -> float:
        return self._mean(ratio(self.tp, self._flagged()))

    @cached_property
    def auc_variance(self) -> float:
        """DeLong's: how much the rows differ in the share of the other class that they outrank."""
        of_positives = self.weights @ (self._beaten() - self.auc) ** 2
        between = (np.append(self.tp, 0.0) / self.positives - self.auc) ** 2
        at = ((self.tp - self.weights / 2) / self.positives - self.auc) ** 2
        of_negatives = self._between() @ between + self.tied @ at
        return float(of_positives / self.positives**2 + of_negatives / self.negatives**2)

    @cached_property
    def average_precision_variance(self) -> float:
        """By the delta method: a row moves the precision at its own score and at every lower one."""
        gains, losses = self._precision_moves()
        of_positives, of_negatives = self.weights @ gains**2, (self._between()[1:] + self.tied) @ losses**2
        return float((of_positives + of_negatives) / self.positives**2)

    def average_precision_bias(self, positive_weight: float, negative_weight: float) -> float:
        """How much a small sample flatters it, given what a row of each kind weighs.

        Each positive row counts itself in its own precision. Negatives that are heavier than that come in lumps, and
        the stretches without one gain more than the others lose.
        """
        flagged = self._flagged()
        without_itself = ratio(np.maximum(self.tp - positive_weight, 0), difference(flagged, positive_weight))
        without_itself[np.isnan(without_itself)] = self.average_precision
        lump = max(negative_weight - positive_weight, 0.0)
        if lump:
            precision = self.tp / flagged
            without_itself -= precision * (1 - self.average_precision) * lump / (flagged + lump)
        return max(self.average_precision - self._mean(without_itself), 0.0)

    def places_of(self, scores: Floats, is_positive: np.ndarray) -> RowPlaces:
        rows = np.flatnonzero(scores >= self.thresholds[0])
        if len(self.thresholds) > _FEW_THRESHOLDS:
            rows = rows[np.argsort(scores[rows])]  # Searching is far quicker in order.
        scores = scores[rows]
        reached = np.searchsorted(self.thresholds, scores, "right")
        return RowPlaces(rows, is_positive[rows], reached, self.thresholds[reached - 1] == scores)

    def auc_influence(self, places: RowPlaces) -> RowInfluence:
        _, is_positive, reached, is_level = places
        level = np.where(is_level, self.weights[reached - 1], 0.0)
        outranked = (np.append(self.tp, 0.0)[reached] + level / 2) / self.positives
        of_positives = (self._beaten()[reached - 1] - self.auc) / self.positives
        placed = np.where(is_positive, of_positives, (outranked - self.auc) / self.negatives)
        return RowInfluence(placed, (1 - self.auc) / self.negatives)

    def average_precision_influence(self, places: RowPlaces) -> RowInfluence:
        _, is_positive, reached, _ = places
        gains, losses = self._precision_moves()
        return RowInfluence(np.where(is_positive, gains[reached - 1], -losses[reached - 1]) / self.positives, 0.0)

    def _precision_moves(self) -> tuple[Floats, Floats]:
        """What a positive row at each score adds to the sum of precisions, and what a negative one takes from it."""
        flagged = self._flagged()
        precision, pull = self.tp / flagged, self.weights / flagged
        return precision - self.average_precision + np.cumsum(pull * (1 - precision)), np.cumsum(pull * precision)

    def _mean(self, values: Floats) -> float:
        return float(ratio((self.weights * values).sum(), self.weights.sum()))

    def _beaten(self) -> Floats:
        beaten: Floats = ratio(self.lower + self.tied / 2, self.negatives)
        return beaten

    def _flagged(self) -> Floats:
        return self.tp + (self.negatives - self.lower)

    def _between(self) -> Floats:
        """The negative rows strictly under the first score, between each two, and over the last."""
        between: Floats = np.append(self.lower, self.negatives) - np.append(0.0, self.lower + self.tied)
        return between
