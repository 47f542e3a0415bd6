"""Several models, and what changed between any two."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from confmat.analysis.filtering import column_in_condition, column_kind, combine_conditions
from confmat.analysis.pairing import Pairing, Unpaired, pair_rows
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.metrics import (
    Evidence,
    Metric,
    always_reported,
    available,
    find_metric,
    mcnemar_exact,
    measure,
    paired_change,
)
from confmat.reading.dataset.counting import count_model
from confmat.reading.table.sql import literal
from confmat.records.models import CellChange, ComparisonSummary, ModelRow
from confmat.records.models import Change as Change
from confmat.text import format_count, format_value, listed, quoted

MOST_MODELS = 50
SIGNIFICANCE = 0.05
_COMPARED = "accuracy balanced_accuracy mcc macro_f1 precision recall f1 specificity roc_auc average_precision"


@dataclass(frozen=True)
class Contender:
    name: str
    results: Results

    def row(self, metrics: Sequence[Metric] = ()) -> ModelRow:
        """The model's line in a table: these metrics without intervals, or else all the usual ones in full."""
        results = self.results
        chosen = metrics or always_reported(results.evidence)
        reported = {each.id: results.reported(each.id, with_interval=not metrics) for each in chosen}
        return ModelRow(self.name, results.n, reported | results.saved_metrics)


def contenders(results: Results) -> list[Contender]:
    """One for each file, else for each column of predictions, else for each run stacked in the file."""
    dataset, rows = results.dataset, results.dataset.rows
    if results.rivals:
        return [Contender(other.name, results.applied_to(other)) for other in results.rivals]
    if rows is not None and rows.is_one_of_several:
        models = rows.roles.models[:MOST_MODELS]
        datasets = [dataset if model == rows.model else count_model(rows.loaded, model) for model in models]
        return [Contender(model.name, results.applied_to(other)) for model, other in zip(models, datasets, strict=True)]
    found = []
    if rows is not None and rows.runs is not None:
        name = column_in_condition(rows.runs.column)
        textual = column_kind(results.selection.table, rows.runs.column) == "text"
        # A filter that picks one run would leave nothing to compare it with.
        outer = None if results.picks_a_run else results.condition
        for value in rows.runs.values[:MOST_MODELS]:
            try:
                run = results.filter(
                    combine_conditions(
                        outer, f"{name} = {literal(value.strip() if textual else value.replace(',', '.'))}"
                    )
                )
            except InputError:
                continue  # The filter leaves no row of this run.
            found.append(Contender(value, run))
    return found


def pair_to_compare(results: Results, other: Results | str | None) -> tuple[Contender, Contender]:
    """Against another evaluation, under this one's positive class; or against one of its own contenders."""
    if other is None or isinstance(other, str):
        found = contenders(results)
        if len(found) < 2:
            raise InputError("There is only one model here. Pass another evaluation to compare with.")
        first = next((each for each in found if each.results.tabulation is results.tabulation), found[0])
        rest = {each.name: each for each in found if each is not first}
        if other is not None and other not in rest:
            raise InputError(f"There is no other model {quoted(other)}, only {listed(rest, 10)}.")
        return first, rest[other or next(iter(rest))]
    if results.positive is None or results.positive in other.labels:
        other = other.with_positive(results.positive)
    names = (results.name, other.name) if results.name != other.name else ("first", "second")
    return Contender(names[0], results), Contender(names[1], other)


def compared_metrics(models: Sequence[Results]) -> list[Metric]:
    known = ({metric.id for metric in available(each.evidence)} | {*each.saved_metrics} for each in models)
    shared = set.intersection(*known)
    metrics = [find_metric(name) for name in _COMPARED.split() if name in shared]
    return [metric for metric in metrics if not (metric.needs_scores and models[0].selection.has_only_confidence)]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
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

    @cached_property
    def p_value(self) -> float | None:
        """McNemar's exact test, which needs paired rows and whole counts."""
        if self.pairing is None or not self.first.results.selection.matrix.whole:
            return None
        return mcnemar_exact(int(self.pairing.counts.fixed), int(self.pairing.counts.broken))

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        one, two = self.first.results, self.second.results
        counts = self.pairing.counts if self.pairing and one.selection.label_sets is None else None
        aligned = [Evidence(matrix, one.positive) for matrix in self.matrices]
        return tuple(
            Change(
                metric,
                one.value(metric.id),
                two.value(metric.id),
                found[:2] if counts and (found := paired_change(metric, counts, *aligned)) else None,
            )
            for metric in compared_metrics([one, two])
        )

    @cached_property
    def verdict(self) -> str:
        if set(self.first.results.labels).isdisjoint(self.second.results.labels):
            return "They have no class in common, so neither is better: they are not on the same task."
        return " ".join(filter(None, [self._test(), self._by_metric(), self._by_positive()]))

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
        )

    def _ahead(self, change: float) -> str:
        return quoted(self.second.name if change > 0 else self.first.name)

    def _test(self) -> str:
        if self.pairing is None:
            accuracy = self.changes[0].change
            lead = f"{self._ahead(accuracy)} has the higher accuracy" if accuracy else "Their accuracy is the same"
            return f"{lead}, but there is no paired test, because the rows cannot be paired: {self._paired}."
        fixed, broken = self.pairing.counts.fixed, self.pairing.counts.broken
        moves = f"{quoted(self.second.name)} fixed {format_count(fixed)} and broke {format_count(broken)}"
        if not fixed and not broken:
            return "Too close to call: they are right on exactly the same rows."
        if self.p_value is None:
            return f"{moves}. Fractional weights allow no paired test."
        test = f"McNemar p {'< 0.0001' if self.p_value < 0.0001 else f'= {self.p_value:.2g}'}"
        if self.p_value >= SIGNIFICANCE:
            return f"Too close to call: {moves}, which chance could explain ({test})."
        return f"{self._ahead(fixed - broken)} is right more often, beyond chance: {moves} ({test})."

    def _by_metric(self) -> str | None:
        leads = [[each.metric.name for each in self.changes if sign * (each.change or 0) > 0] for sign in (-1, 1)]
        if not all(leads):
            return None
        first, second = (listed(names, 3).replace('"', "") for names in leads)
        return f"The winner depends on the metric: {self._ahead(-1)} leads on {first}; {self._ahead(1)} on {second}."

    def _by_positive(self) -> str | None:
        evidences = [side.results.counts_evidence for side in (self.first, self.second)]
        positive, negative = evidences[0].positive, evidences[0].negative
        if positive is None or negative is None or evidences[1].negative != negative or evidences[0].label_sets:
            return None
        changes = []
        for label in (positive, negative):
            one, two = (
                measure(find_metric("f1"), replace(evidence, positive=label)).value or 0 for evidence in evidences
            )
            changes.append(two - one)
        if changes[0] * changes[1] >= 0:
            return None
        return (
            f"It depends on the positive class too: {self._ahead(changes[0])} leads on F1 for {quoted(positive)}"
            f" by {format_value(abs(changes[0]))}, and {self._ahead(changes[1])} for {quoted(negative)}."
        )
