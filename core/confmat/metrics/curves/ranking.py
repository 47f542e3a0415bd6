"""How well scores put the positive rows above the negative ones."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.arithmetic import ratio
from confmat.metrics.curves.sorted_scores import SortedScores


@dataclass(frozen=True, eq=False)
class Ranking:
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
    def of(cls, positive: SortedScores, negative: SortedScores) -> Ranking:
        values = positive.values
        starts = np.flatnonzero(np.concatenate([np.ones(len(values[:1]), dtype=bool), values[1:] != values[:-1]]))
        thresholds = values if len(starts) == len(values) else values[starts]
        tp = positive.total - positive.among_first(starts)
        places = np.searchsorted(negative.values, thresholds)
        lower, tied = negative.among_first(places), np.zeros(len(starts))
        if negative.total:
            ties = np.flatnonzero(negative.values.take(places, mode="clip") == thresholds)
            tied[ties] = negative.below(thresholds[ties], "right") - lower[ties]
        return cls(thresholds, tp - np.append(tp[1:], 0.0), tp, lower, tied, positive.total, negative.total)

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
        flagged = self._flagged()
        precision, pull = self.tp / flagged, self.weights / flagged
        of_positives = self.weights @ (precision - self.average_precision + np.cumsum(pull * (1 - precision))) ** 2
        of_negatives = (self._between()[1:] + self.tied) @ np.cumsum(pull * precision) ** 2
        return float((of_positives + of_negatives) / self.positives**2)

    @cached_property
    def average_precision_bias(self) -> float:
        """Each positive row counts itself in its own precision, which flatters a small sample."""
        flagged = self._flagged()
        without_itself = np.where(flagged > 1, ratio(self.tp - 1, flagged - 1), self.average_precision)
        return max(self.average_precision - self._mean(without_itself), 0.0)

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
