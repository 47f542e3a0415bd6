"""The metrics that read only the order of the scores."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from confmat.matrix import Indexes
from confmat.metrics.arithmetic import cached_on_owner
from confmat.metrics.bounds import Interval, scaled_wilson, wilson
from confmat.metrics.curves.ranking import Ranking
from confmat.metrics.curves.scores import Scores
from confmat.metrics.definitions.averages import mean_in_full
from confmat.metrics.definitions.score_metric import RowAverage, ScoreMetric, ScoreResult, averaged_classes, undefined
from confmat.metrics.evidence import Evidence
from confmat.text import counted, format_count, quoted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankMetric(ScoreMetric):
    takes_confidence: bool = True
    of_ranking: Callable[[Ranking], float]
    by_chance: Callable[[Ranking], float]
    numbers: Callable[[Ranking], str]
    variance: Callable[[Ranking], float]
    rows: Callable[[Ranking], float]
    """How many rows a perfect sample is worth."""
    bias: Callable[[Ranking], float] = lambda _: 0.0
    sklearn: str

    def evaluate(self, scores: Scores, label: str | None) -> ScoreResult:
        if scores.confidence:
            return undefined(f"{self.name} needs a score for each class, and there is only the answer's confidence.")
        labels, note = averaged_classes(scores) if label is None else ([label], None)
        if not labels:
            return undefined("None of the classes that have a score has any rows.")
        rankings = [scores.ranking(each) for each in labels]
        values = np.array([self.of_ranking(ranks) for ranks in rankings])
        if np.isnan(values).any():
            cause = "Every" if rankings[0].positives else "No"
            return undefined(f"{cause} row is {quoted(labels[0])}, so there is nothing to rank.{self.sklearn}")
        value, chance = float(values.mean()), float(np.mean([self.by_chance(ranks) for ranks in rankings]))
        worked = mean_in_full(values) if label is None else self.numbers(rankings[0])
        return ScoreResult(value, chance, worked, note, lambda: self._bounds(value, rankings))

    def _bounds(self, value: float, rankings: list[Ranking]) -> Interval:
        # A row that is taken for another class counts against two classes, so their errors are not independent.
        share = min(len(rankings), 2) / len(rankings) ** 2
        variance = share * sum(self.variance(ranks) for ranks in rankings)
        rows = 1 / (share * sum(1 / self.rows(ranks) for ranks in rankings))
        unflattered = max(value - sum(map(self.bias, rankings)) / len(rankings), 0.0)
        return scaled_wilson(unflattered, variance, rows)[0], scaled_wilson(value, variance, rows)[1]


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
    rows=lambda r: 2 / (1 / r.positives + 1 / r.negatives),
    sklearn=" scikit-learn would print nan.",
    meaning="The chance that a random positive row outscores a random negative one, with ties as half.",
    ignores="It does not see the threshold, how rare positives are, or whether the scores are true probabilities.",
    use_when="Use it to compare how models rank rows, before choosing a threshold.",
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
    numbers=lambda r: RowAverage(r.average_precision, 0, r.positives).worked,
    # The delta method runs low with few positives; this much more restores the coverage in scripts/coverage.py.
    variance=lambda r: r.average_precision_variance * (1 + 4 / r.positives),
    rows=lambda r: r.positives,
    bias=lambda r: r.average_precision_bias,
    symmetric=False,
    sklearn=" scikit-learn would print 0.",
    meaning="The area under the precision-recall curve: precision, averaged over the finding of each positive.",
    ignores="It does not see the threshold, or the negatives that score below every positive.",
    use_when="Use it to compare how models rank rows when positives are rare.",
    gamed_by="A test set with more positives raises it, since guessing scores the prevalence.",
)


@cached_on_owner
def _true_class_ranks(scores: Scores) -> tuple[Indexes, Indexes, Indexes]:
    """For each row, how many classes score over the true one, how many come before it, and how many are level."""
    own, columns = scores.true_scores[:, None], scores.true_columns[:, None]
    higher, level = (scores.values > own).sum(axis=1), scores.values == own
    later = np.arange(len(scores.owners)) > columns  # As in scikit-learn, the later column wins a tie.
    return higher, higher + (level & later).sum(axis=1), level.sum(axis=1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TopK(ScoreMetric):
    k: int

    def class_judged(self, scores: Scores, positive: str | None) -> None:
        return None

    def depends_on_positive(self, evidence: Evidence) -> bool:
        return False

    def lacks(self, evidence: Evidence) -> str | None:
        if evidence.scores is not None and len(evidence.scores.owners) <= self.k:
            return f"{self.name} needs a score for each of more than {counted(self.k, 'class', 'classes')}."
        return super().lacks(evidence)

    def evaluate(self, scores: Scores, label: str | None) -> ScoreResult:
        higher, ahead, level = _true_class_ranks(scores)
        scored = scores.true_columns >= 0
        hits = RowAverage.of(scores, ((ahead < self.k) & scored).astype(np.float64))
        tied = scored & (higher < self.k) & (higher + level > self.k)
        note = f"Tied scores decide {counted(int(tied.sum()), 'row')}; the later column wins." if tied.any() else None
        commonest = sum(sorted(scores.support.values())[-self.k :]) / scores.n
        right = round(hits.mean * hits.n, 6)
        worked = f"{format_count(right)} / {format_count(hits.n)}"
        return ScoreResult(hits.mean, commonest, worked, note, lambda: wilson(right, hits.n))


@cache
def top_k(k: int) -> TopK:
    return TopK(
        id=f"top_{k}_accuracy",
        name=f"Top-{k} accuracy",
        short_name=f"Top-{k}",
        formula=f"rows with the true class among the {k} highest scores / all",
        k=k,
        meaning=f"The share of rows whose true class is among the {k} that score highest.",
        ignores="It does not see where among them the true class is.",
        use_when="Use it when a person or a later step picks from a short list.",
        gamed_by="With few classes, almost any list holds the right one.",
    )
