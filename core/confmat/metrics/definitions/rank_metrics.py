"""The metrics that read only the order of the scores."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.arithmetic import ratio_or_zero
from confmat.metrics.bounds import Interval, scaled_wilson, wilson
from confmat.metrics.curves.ranking import Ranking, RowInfluence, RowPlaces
from confmat.metrics.curves.scores import Scores
from confmat.metrics.definitions.averages import mean_in_full
from confmat.metrics.definitions.score_metric import (
    Influence,
    RowAverage,
    ScoreMetric,
    ScoreResult,
    averaged_classes,
    undefined,
)
from confmat.metrics.evidence import Evidence
from confmat.text import counted, format_count, quoted


class RowWeights(NamedTuple):
    """How much weight is worth one independent row, among a class's positives and among its negatives."""

    positive: float
    negative: float


class RankMetric(ScoreMetric, kw_only=True):
    takes_confidence: bool = True
    of_ranking: Callable[[Ranking], float]
    by_chance: Callable[[Ranking], float]
    numbers: Callable[[Ranking], str]
    variance: Callable[[Ranking], float]
    """For plain rows, without a pass over them."""
    by_row: Callable[[Ranking, RowPlaces], RowInfluence]
    """Each row's influence on the value."""
    rows: Callable[[Ranking, RowWeights], float]
    """How many independent rows a sample with no errors to go by is worth."""
    bias: Callable[[Ranking, float, float], float] = lambda *_: 0.0
    few_rows: float = 0.0
    """The variance is multiplied by 1 + this / the positive rows."""
    sklearn: str

    def evaluate(self, scores: Scores, label: str | None) -> ScoreResult:
        if scores.confidence:
            return undefined(f"{self.name} needs a score for each class, and there is only the answer's confidence.")
        labels, note = averaged_classes(scores) if label is None else ([label], None)
        if not labels:
            return undefined("None of the classes that have a score has any cases.")
        rankings = [scores.ranking(each) for each in labels]
        values = np.array([self.of_ranking(ranks) for ranks in rankings])
        if np.isnan(values).any():
            cause = "Every" if rankings[0].positives else "No"
            return undefined(f"{cause} case is {quoted(labels[0])}, so there is nothing to rank.{self.sklearn}")
        value, chance = float(values.mean()), float(np.mean([self.by_chance(ranks) for ranks in rankings]))
        worked = mean_in_full(values) if label is None else self.numbers(rankings[0])
        influence = cache(lambda: self._influence(scores, labels))
        return ScoreResult(
            value, chance, worked, note, lambda: self._bounds(scores, labels, value, influence), influence
        )

    def _bounds(self, scores: Scores, labels: list[str], value: float, influence: Callable[[], Influence]) -> Interval:
        rankings = [scores.ranking(label) for label in labels]
        variances = np.array([self.variance(ranks) for ranks in rankings])
        effect, variance = 1.0, _share_of_each(len(labels)) * float(variances.sum())
        if scores.design is not None:
            found = influence()
            effect = scores.design.design_effect(found.by_row, found.reach)
            variance = scores.variance(found.by_row, found.reach)
        weights = _row_weights(scores, labels, effect)
        positives = np.array([ranks.positives / each.positive for ranks, each in zip(rankings, weights, strict=True)])
        variance *= 1 + self.few_rows * float(ratio_or_zero(variances @ (1 / positives), variances.sum()))
        bias = float(np.mean([self.bias(ranks, *each) for ranks, each in zip(rankings, weights, strict=True)]))
        rows = self._independent_rows(rankings, weights)
        return scaled_wilson(max(value - bias, 0.0), variance, rows)[0], scaled_wilson(value, variance, rows)[1]

    def _independent_rows(self, rankings: list[Ranking], weights: list[RowWeights]) -> float:
        return 1 / (_share_of_each(len(rankings)) * sum(1 / rows for rows in map(self.rows, rankings, weights)))

    def _influence(self, scores: Scores, labels: list[str]) -> Influence:
        by_row, of_all = np.zeros(len(scores.actual)), 0.0
        rankings = [scores.ranking(label) for label in labels]
        for label, ranks in zip(labels, rankings, strict=True):
            places = scores.row_places(label)
            placed, others = self.by_row(ranks, places)
            by_row[places.rows] += placed - others
            of_all += others
        by_row, reach = (by_row + of_all) / len(labels), _reach(scores, dict(zip(labels, rankings, strict=True)))
        effect = scores.design.design_effect(by_row, reach) if scores.design else 1.0
        rows = self._independent_rows(rankings, _row_weights(scores, labels, effect))
        return Influence(by_row, reach, rows, 1 / rows)


def _reach(scores: Scores, rankings: Mapping[str, Ranking]) -> Floats:
    """For each row, its share of the positives or of the negatives, summed over the classes."""
    as_negative = {label: 1 / (ranks.negatives or 1) for label, ranks in rankings.items()}
    own = [1 / rankings[label].positives - as_negative[label] if label in rankings else 0.0 for label in scores.labels]
    return np.take(np.array(own) + sum(as_negative.values()), scores.actual)


def _share_of_each(classes: int) -> float:
    """What each class's variance adds to that of the mean. A row that is taken for another class counts against two
    classes, so their errors are not independent.
    """
    return min(classes, 2) / classes**2


def _row_weights(scores: Scores, labels: list[str], design_effect: float) -> list[RowWeights]:
    design = scores.design
    if design is None:
        return [RowWeights(1.0, 1.0)] * len(labels)
    own = dict(zip(scores.labels, design.row_weights(scores.actual, len(scores.labels)).tolist(), strict=True))
    found, total = [], math.fsum(rows * own[label] for label, rows in scores.support.items())
    for label in labels:
        others = total - scores.support[label] * own[label]
        rest = float(ratio_or_zero(others, scores.n - scores.support[label])) or own[label]
        found.append(RowWeights(own[label] * design_effect, rest * design_effect))
    return found


def _average_precision_rows(ranks: Ranking, weights: RowWeights) -> float:
    """The higher the precision, the more the doubt is about heavy negatives that the sample lacks."""
    precision = ranks.average_precision
    return ranks.positives / max(weights.positive, (1 - precision) * weights.positive + precision * weights.negative)


ROC_AUC = RankMetric(
    id="roc_auc",
    name="ROC AUC",
    synonyms=("AUC", "AUROC", "area under the ROC curve", "c-statistic", "concordance"),
    formula="pairs in the right order / (positives × negatives)",
    of_ranking=lambda r: r.auc,
    by_chance=lambda _: 0.5,
    numbers=lambda r: "{} / ({} × {})".format(
        *map(format_count, (round(r.auc * r.positives * r.negatives, 2), r.positives, r.negatives))
    ),
    variance=lambda r: r.auc_variance,
    by_row=Ranking.auc_influence,
    rows=lambda r, weights: 2 / (weights.positive / r.positives + weights.negative / r.negatives),
    sklearn=" scikit-learn would print nan.",
    meaning="The chance that a random positive case outscores a random negative one, with ties as half.",
    ignores="It does not see the threshold, how rare positives are, or whether the scores are true probabilities.",
    use_when="Use it to compare how models rank cases, before choosing a threshold.",
    gamed_by="Adding easy negatives raises it while the alarms stay just as false.",
)
AVERAGE_PRECISION = RankMetric(
    id="average_precision",
    name="Average precision",
    short_name="Avg prec.",
    synonyms=("AP", "PR AUC", "AUPRC", "AUPR", "mAP"),
    formula="Σ precision at each positive's score / positives",
    of_ranking=lambda r: r.average_precision,
    by_chance=lambda r: r.positives / (r.positives + r.negatives),
    numbers=lambda r: RowAverage(r.average_precision, r.positives).worked,
    # The delta method runs low with few positives; this much more restores the coverage in scripts/coverage.py.
    few_rows=4,
    variance=lambda r: r.average_precision_variance,
    by_row=Ranking.average_precision_influence,
    rows=_average_precision_rows,
    bias=Ranking.average_precision_bias,
    symmetric=False,
    sklearn=" scikit-learn would print 0.",
    meaning="The area under the precision-recall curve: precision, averaged over the finding of each positive.",
    ignores="It does not see the threshold, or the negatives that score below every positive.",
    use_when="Use it to compare how models rank cases when positives are rare.",
    gamed_by="A test set with more positives raises it, since guessing scores the prevalence.",
)


class TopK(ScoreMetric, kw_only=True):
    k: int

    def lacks(self, evidence: Evidence) -> str | None:
        if evidence.scores is not None and len(evidence.scores.owners) <= self.k:
            return f"{self.name} needs a score for each of more than {counted(self.k, 'class', 'classes')}."
        return super().lacks(evidence)

    def evaluate(self, scores: Scores, label: str | None) -> ScoreResult:
        higher, level, ahead = scores.true_ranks
        scored = scores.true_columns >= 0
        is_hit = (ahead < self.k) & scored
        hits = RowAverage.of(scores, is_hit.astype(np.float64))
        note = None
        if tied := int(np.count_nonzero(scored & (higher < self.k) & (higher + level > self.k))):
            note = f"Tied scores decide {counted(tied, 'case')}; the model's answer wins, and then the earlier column."
        commonest = sum(sorted(scores.support.values())[-self.k :]) / scores.n
        right = round(hits.mean * hits.n, 6)

        def bounds() -> Interval:
            if scores.design is None:
                return wilson(right, hits.n)
            rows = scores.design.effective_trials(is_hit)
            return wilson(hits.mean * rows, rows)

        return ScoreResult(hits.mean, commonest, f"{format_count(right)} / {format_count(hits.n)}", note, bounds)


@cache
def top_k(k: int) -> TopK:
    return TopK(
        id=f"top_{k}_accuracy",
        name=f"Top-{k} accuracy",
        short_name=f"Top-{k}",
        formula=f"cases with the true class among the {k} highest scores / all",
        k=k,
        of_all_classes=True,
        meaning=f"The share of cases whose true class is among the {k} that score highest.",
        ignores="It does not see where among them the true class is.",
        use_when="Use it when a person or a later step picks from a short list.",
        gamed_by="With few classes, almost any list holds the right one.",
    )
