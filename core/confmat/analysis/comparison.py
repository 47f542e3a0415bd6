"""What changed between two models."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePath

import numpy as np

from confmat.analysis.changes import class_changes, metric_changes, tested_change
from confmat.analysis.contenders import Contender, contenders
from confmat.analysis.pairing import Pairing, Unpaired, pair_rows
from confmat.analysis.provenance import provenance_of
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.explain.verdict import verdict
from confmat.matrix import ConfusionMatrix
from confmat.metrics import (
    Metric,
    available,
    find_metric,
)
from confmat.records.models import CellChange, Change, ClassChange, ComparisonSummary
from confmat.structs import Frozen
from confmat.text import counted, format_count, listed, quoted

_TABLE_METRICS = tuple(
    "entity_f1 entity_precision entity_recall"
    " accuracy balanced_accuracy mcc macro_f1 precision recall f1 specificity roc_auc average_precision".split()
)
TESTED_METRICS = (*_TABLE_METRICS, "brier", "log_loss")


def pair_to_compare(results: Results, other: Results | str | None) -> tuple[Contender, Contender]:
    """The results and `other`, under the same positive class. A name or None picks one of the input's own models."""
    if other is None or isinstance(other, str):
        found = contenders(results)
        if len(found) < 2:
            raise InputError("There is only one model here. Pass another evaluation to compare with.")
        first = next((each for each in found if each.results.tabulation is results.tabulation), found[0])
        rest = {each.name: each for each in found if each is not first}
        if other is not None and other not in rest:
            other = PurePath(other).stem if PurePath(other).stem in rest else other  # A run may be named by its file.
        if other is not None and other not in rest:
            raise InputError(f"There is no other model {quoted(other)}, only {listed(rest, 10)}.")
        return first, rest[other or next(iter(rest))]
    if results.positive is None or results.positive in other.labels:
        other = other.with_positive(results.positive)
    names = (results.name, other.name) if results.name != other.name else ("first", "second")
    return Contender(names[0], results), Contender(names[1], other)


def compared_metrics(models: Sequence[Results], names: Sequence[str] = _TABLE_METRICS) -> list[Metric]:
    """Those of the named metrics that every model has."""
    known = ({metric.id for metric in available(each.evidence)} | {*each.saved_metrics} for each in models)
    shared = set.intersection(*known)
    metrics = [find_metric(name) for name in names if name in shared]
    # A confidence ranks a model's own right and wrong answers, which are not the same for two models.
    comparable_scores = not any(each.selection.has_only_confidence for each in models)
    return [metric for metric in metrics if comparable_scores or not metric.needs_scores]


class Comparison(Frozen, eq=False):
    first: Contender
    second: Contender

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.first.results.whole_matrix.labels, *self.second.results.whole_matrix.labels)))

    @cached_property
    def matrices(self) -> tuple[ConfusionMatrix, ConfusionMatrix]:
        """Both over the same classes, so that their cells can be subtracted."""
        one, two = self.first.results.matrix, self.second.results.matrix
        labels = tuple(dict.fromkeys((*one.labels, *two.labels)))
        return one.regrouped(labels), two.regrouped(labels)

    @cached_property
    def differences(self) -> dict[tuple[int, int], float]:
        """Second minus first, by row and column, for the cells that differ."""
        one, two = self.matrices
        width = len(one) + 1
        places, which = np.unique(
            np.append(one.rows * width + one.columns, two.rows * width + two.columns), return_inverse=True
        )
        changes = np.bincount(which, np.append(-one.counts, two.counts))
        return {
            divmod(place, width): change
            for place, change in zip(places.tolist(), changes.tolist(), strict=True)
            if change
        }

    @cached_property
    def _paired(self) -> Pairing | Unpaired:
        try:
            return pair_rows(self.first.results, self.second.results, self.labels)
        except Unpaired as reason:
            return reason

    @property
    def pairing(self) -> Pairing | None:
        return self._paired if isinstance(self._paired, Pairing) else None

    @property
    def unpaired(self) -> str | None:
        """Why the rows cannot be paired, if they cannot."""
        return str(self._paired) if self.pairing is None else None

    @property
    def p_value(self) -> float | None:
        """McNemar's exact test of accuracy alone. None unless the rows are paired."""
        return None if self.pairing is None else self.pairing.counts.p_value

    def p_value_of(self, metric: Metric) -> float:
        """The two-sided p-value of no change in one metric, with no correction. NaN where there is no test."""
        return tested_change(metric, (self.first.results, self.second.results), self.matrices, self.pairing).p_value

    @cached_property
    def classes(self) -> tuple[ClassChange, ...]:
        """The change in each class's recall, the largest drop first."""
        return tuple(class_changes(self.first.results, self.second.results, self.pairing))

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        """The change in each metric. Score metrics are taken on the rows for which both models have a score."""
        models = self.first.results, self.second.results
        metrics = compared_metrics(models, TESTED_METRICS)
        return tuple(metric_changes(metrics, models, self.matrices, self.pairing, self.classes))

    @cached_property
    def verdict(self) -> str:
        """The changes that are beyond chance, in any metric or class; or that there are none."""
        if set(self.first.results.labels).isdisjoint(self.second.results.labels):
            return "They have no class in common, so neither is better: they are not on the same task."
        found = verdict(self.second.name, self.changes, self.classes, self._about_rows())
        return " ".join(filter(None, [found, self._about_scores(), self._about_thresholds()]))

    def summary(self) -> ComparisonSummary:
        """All that a report shows of the comparison."""
        pairing, matrix = self.pairing, self.matrices[0]
        return ComparisonSummary(
            first=self.first.name,
            second=self.second.name,
            paired_by=pairing.by if pairing else None,
            fixed=pairing.counts.fixed if pairing else None,
            broken=pairing.counts.broken if pairing else None,
            mcnemar_p=self.p_value,
            changes=self.changes,
            differences=[
                CellChange(matrix.labels[row], matrix.column_label(column), change)
                for (row, column), change in self.differences.items()
            ],
            verdict=self.verdict,
            classes=self.classes,
        )

    def _about_rows(self) -> str:
        if self.first.results.dataset.saved is not None and self.second.results.dataset.rows is not None:
            return "A saved report has no rows, so there is no paired test."
        if self.pairing is None:
            return f"There is no paired test, because the cases cannot be paired: {self.unpaired}."
        fixed, broken = self.pairing.counts.fixed, self.pairing.counts.broken
        if not fixed and not broken:
            return "They are right on exactly the same cases."
        moves = f"{quoted(self.second.name)} fixed {format_count(fixed)} and broke {format_count(broken)}"
        if self.p_value is None:
            return f"{moves}."
        return f"{moves} (McNemar p {'< 0.0001' if self.p_value < 0.0001 else f'= {self.p_value:.2g}'})."

    def _about_scores(self) -> str | None:
        scored = self.pairing.scored if self.pairing else None
        if scored is None or scored[0].scores is None or math.isclose(scored[0].scores.n, self.first.results.n):
            return None
        return f"Score metrics are on the {counted(scored[0].scores.n, 'case')} for which both have a score."

    def _about_thresholds(self) -> str | None:
        thresholds = {side: provenance_of(side.results).threshold for side in (self.first, self.second)}
        own = [side for side, threshold in thresholds.items() if threshold is None]
        if len(own) != 1:
            return None
        (threshold,) = (value for value in thresholds.values() if value is not None)
        return f"{quoted(own[0].name)} keeps its own decisions, and is not at the threshold {threshold:.10g}."
