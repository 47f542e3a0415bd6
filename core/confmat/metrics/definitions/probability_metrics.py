"""The metrics that take scores at their word, as probabilities."""

from __future__ import annotations

import math

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.bounds import Interval, gamma_interval, scaled_wilson
from confmat.metrics.curves.scores import Scores
from confmat.metrics.definitions.score_metric import (
    Influence,
    RowAverage,
    ScoreMetric,
    ScoreResult,
    undefined,
)
from confmat.text import counted, listed

_LEAST = float(np.finfo(np.float64).eps)


def _shares(scores: Scores, label: str | None) -> Floats:
    """Of each class, or of one class and the rest."""
    if label is None:
        return np.array([rows / scores.n for rows in scores.support.values()])
    share = scores.support.get(label, 0.0) / scores.n
    return np.array([each for each in (share, 1 - share) if each > 0])


def _unscored(scores: Scores, label: str | None) -> ScoreResult | None:
    missing = [] if label is not None else [each for each in scores.support if not scores.has_curve(each)]
    return undefined(f"There is no probability for {listed(missing, 3)}.") if missing else None


def _squared_errors(scores: Scores) -> Floats:
    """For each row, summed over the classes."""
    squares = np.empty(len(scores.actual))
    for rows, block in scores.matrix.blocks():
        block[np.arange(len(block)), scores.true_columns[rows]] -= 1
        squares[rows] = np.einsum("ij,ij->i", block, block)
    return squares


class Brier(ScoreMetric):
    def evaluate(self, scores: Scores, label: str | None) -> ScoreResult:
        if refusal := _unscored(scores, label):
            return refusal
        if label is None:
            most, squares = 2, _squared_errors(scores)
        else:
            most, squares = 1, (scores.column(label) - scores.rows_of(label)) ** 2
        loss = RowAverage.of(scores, squares)

        def influence() -> Influence:
            return loss.influence(scores, squares, lambda _: most)

        def bounds() -> Interval:
            found = influence()
            variance = scores.variance(found.by_row) / most**2
            low, high = scaled_wilson(min(max(loss.mean / most, 0), 1), variance, found.rows)
            return low * most, high * most

        prior = float(1 - (_shares(scores, label) ** 2).sum()) * most / 2
        note = "Summed over the classes, so it runs from 0 to 2." if label is None else None
        return ScoreResult(loss.mean, prior, loss.worked, note, bounds, influence)


class LogLoss(ScoreMetric):
    def evaluate(self, scores: Scores, label: str | None) -> ScoreResult:
        if refusal := _unscored(scores, label):
            return refusal
        if label is None:
            given = scores.true_scores
        else:
            column = scores.column(label)
            given = np.where(scores.rows_of(label), column, 1 - column)
        losses = -np.log(np.clip(given, _LEAST, 1))
        loss, shares = RowAverage.of(scores, losses), _shares(scores, label)

        def influence() -> Influence:
            # The loss of a surprise too rare for a sample of this size to have met.
            return loss.influence(scores, losses, lambda rows: math.log(rows + 2))

        def bounds() -> Interval:
            found = influence()
            return gamma_interval(loss.mean, scores.variance(found.by_row), found.unseen)

        note = None
        if ruled_out := int(np.count_nonzero(given < _LEAST)):
            note = f"The truth has probability 0 in {counted(ruled_out, 'case')}; each costs 36, as in scikit-learn."
        return ScoreResult(loss.mean, float(-(shares * np.log(shares)).sum()), loss.worked, note, bounds, influence)


BRIER = Brier(
    id="brier",
    name="Brier score",
    short_name="Brier",
    synonyms=("brier_score_loss",),
    formula="Σ (probability − truth)² / all",
    high=2,
    higher_is_better=False,
    needs_probabilities=True,
    meaning="The mean squared gap between the probability given and what happened.",
    ignores="It does not see the threshold, and hardly sees a rare class.",
    use_when="Use it when the probabilities themselves will be used.",
    gamed_by="When positives are rare, giving every case a tiny probability scores nearly 0.",
)
LOG_LOSS = LogLoss(
    id="log_loss",
    name="Log loss",
    synonyms=("cross-entropy", "negative log-likelihood", "NLL"),
    formula="Σ −ln(probability of the true class) / all",
    high=math.inf,
    higher_is_better=False,
    needs_probabilities=True,
    meaning="How surprised the model is by the truth, on average; a confident error costs a great deal.",
    ignores="It does not see the threshold, or whether the answer was right.",
    use_when="Use it when being sure and wrong is the worst outcome.",
    gamed_by="Pulling extreme probabilities towards the middle can lower it without changing one answer.",
)
