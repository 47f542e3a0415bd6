"""Precision, recall and F1 over whole entities, as seqeval and conlleval count them."""

from __future__ import annotations

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.arithmetic import ratio
from confmat.metrics.bounds import Interval, Z, scaled_wilson, student_quantile
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.entities import ACTUAL, FOUND, PREDICTED, Entities
from confmat.metrics.evidence import Evidence
from confmat.text import format_count


class EntityMetric(Metric, kw_only=True):
    """The entities found exactly, over the mean of some other counts of entities."""

    out_of: tuple[int, ...]
    when_undefined: str

    def lacks(self, evidence: Evidence) -> str | None:
        if evidence.entities is None:
            return f"{self.name} needs a row for each token, in order, with tags such as B-PER, I-PER and O."
        return None

    def of_counts(self, counts: Floats) -> Floats:
        """The value for each row of a table of entity counts."""
        return np.asarray(ratio(counts[..., FOUND], self._denominator(counts)))

    def compute(self, evidence: Evidence) -> float:
        return float(self.of_counts(_entities(evidence).totals))

    def compute_baseline(self, evidence: Evidence) -> float:
        """For always answering O, which predicts no entity."""
        counts = np.zeros(3)
        counts[ACTUAL] = _entities(evidence).totals[ACTUAL]
        return float(self.of_counts(counts))

    def why_undefined(self, evidence: Evidence) -> str:
        return self.when_undefined + " seqeval would print 0."

    def fill_in(self, evidence: Evidence) -> str:
        totals = _entities(evidence).totals
        found, below = format_count(totals[FOUND]), [format_count(totals[column]) for column in self.out_of]
        return f"{found} / {below[0]}" if len(below) == 1 else f"2 × {found} / ({' + '.join(below)})"

    def influences(self, evidence: Evidence) -> Floats | None:
        """How far each cluster pulls the value. Their squares add up to its variance. None without two clusters."""
        entities = _entities(evidence)
        counts = entities.by_cluster
        if counts is None or len(counts) < 2:
            return None
        residuals = counts[:, FOUND] - self.compute(evidence) * self._denominator(counts)
        return np.asarray(residuals / self._denominator(entities.totals) * np.sqrt(len(counts) / (len(counts) - 1)))

    def bounds(self, evidence: Evidence) -> Interval | None:
        """The errors of one sentence go together, and a wrong boundary is both a miss and a false alarm."""
        influences = self.influences(evidence)
        if influences is None:
            return None
        trials = float(self._denominator(_entities(evidence).totals))
        # A variance from few sentences is itself uncertain.
        widening = (student_quantile(len(influences) - 1) / Z) ** 2
        return scaled_wilson(self.compute(evidence), float(influences @ influences * widening), trials)

    def _denominator(self, counts: Floats) -> Floats:
        return np.asarray(counts[..., list(self.out_of)].mean(axis=-1))


def _entities(evidence: Evidence) -> Entities:
    assert evidence.entities is not None
    return evidence.entities


ENTITY_PRECISION = EntityMetric(
    id="entity_precision",
    name="Entity precision",
    short_name="Entity prec.",
    synonyms=("span_precision", "chunk_precision"),
    formula="entities found exactly / predicted entities",
    out_of=(PREDICTED,),
    when_undefined="No entity was predicted.",
    meaning="Of the entities that the model marked, the share with the right type and both ends right.",
    ignores="It does not see the entities that the model left unmarked.",
    use_when="Use it for tagged text when a false entity is costly.",
    gamed_by="Marking only the surest entities scores nearly 1.",
)
ENTITY_RECALL = EntityMetric(
    id="entity_recall",
    name="Entity recall",
    short_name="Entity rec.",
    synonyms=("span_recall", "chunk_recall"),
    formula="entities found exactly / true entities",
    out_of=(ACTUAL,),
    when_undefined="The truth has no entity.",
    meaning="Of the true entities, the share that the model marked with the right type and both ends right.",
    ignores="It does not see entities that the model invented.",
    use_when="Use it for tagged text when a missed entity is costly, as in removing names.",
    gamed_by="Marking every doubtful word raises it.",
)
ENTITY_F1 = EntityMetric(
    id="entity_f1",
    name="Entity F1",
    synonyms=("span_f1", "chunk_f1", "seqeval_f1"),
    formula="2 × entities found exactly / (true + predicted entities)",
    out_of=(ACTUAL, PREDICTED),
    when_undefined="There is no entity on either side.",
    meaning="The harmonic mean of entity precision and entity recall, where tokens outside any entity earn nothing.",
    ignores="An entity that is one token short counts as wholly wrong, and common types outweigh rare ones.",
    use_when="Use it for tagged text, where most tokens are O and token accuracy flatters.",
    gamed_by="Finding only the commonest type scores well when the others are rare.",
)
ENTITY_METRICS = (ENTITY_PRECISION, ENTITY_RECALL, ENTITY_F1)
