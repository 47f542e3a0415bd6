"""Another run, another model or a reloaded file, seen in the same way as the results on show."""

from __future__ import annotations

import math

from confmat.analysis.grouping import with_groups
from confmat.analysis.results import AnyResults, Results
from confmat.analysis.selection import Selection
from confmat.analysis.tabulation import Tabulation, Threshold
from confmat.reading.dataset.dataset import Dataset
from confmat.reading.dataset.runs import Run, check_no_run_is_asked
from confmat.reading.table.coding import as_text
from confmat.structs import replace


def has_rivals(results: Results) -> bool:
    """Whether there are other files, matrices, prediction columns or stacked runs to compare with."""
    rows = results.dataset.rows
    has_several = rows is not None and (rows.runs is not None or rows.is_one_of_several)
    return bool(results.rivals or results.dataset.captions) or has_several


def with_run(results: AnyResults, run: object) -> AnyResults:
    """Another of the splits, steps, models or matrices in the input, by its name; or "all" of them pooled."""
    if not isinstance(run, Run):
        name, runs = as_text(run), results.selection.runs
        if results.dataset.open_matrix is not None:
            return with_dataset(results, results.dataset.open_matrix(name))
        if runs is None:
            check_no_run_is_asked(name)
            return results
        run = runs.named(name)
    return results.with_selection(Selection.of(results.dataset, results.condition, run, results.selection.relabelled))


def with_runs_of(results: AnyResults, column: str) -> AnyResults:
    """With the rows of every run that this column tells apart, as slicing by it needs. Else unchanged."""
    selection = results.selection
    if not selection.run.values:
        return results
    run = selection.run.without([selection.rows.loaded.outline.column(column)])
    return results if run == selection.run else with_run(results, run)


def with_dataset(results: AnyResults, dataset: Dataset) -> AnyResults:
    """Another model, or a reloaded file, seen the same way as far as it allows."""
    if dataset is results.dataset:
        return results
    corrections = results.corrections.carried(results.dataset, dataset)
    condition = results.condition if dataset.rows else None
    selection = Selection.of(dataset, condition, _same_run_in(results, dataset), corrections.relabelled)
    other = replace(results, tabulation=Tabulation(selection, order=results.order), corrections=corrections)
    if (threshold := results.tabulation.threshold) is not None:
        other = _at_borrowed_threshold(other, threshold, results.is_one_against_rest)
    if results.groups and dataset.members is None and not other.is_one_against_rest:
        other = with_groups(other, results.groups)
    if results.positive in other.labels and results.positive is not None:
        other = other.with_positive(results.positive)
    return other


def _at_borrowed_threshold(results: AnyResults, threshold: Threshold, one_against_rest: bool) -> AnyResults:
    """At another model's threshold. Without a score for its class, this model keeps its own predictions."""
    scores, owners, owner = results.selection.scores, results.selection.score_owners, threshold.owner
    if scores is not None and len(scores.actual):
        if owner in owners:
            return results.at_threshold(threshold.value, owner)
        if (opposite := results.matrix.negative_of(owner)) in owners:
            # The score is the other class's, so the same decision is its being above the mirrored threshold.
            mirrored = round(1 - threshold.value, 15) if scores.probabilities else -threshold.value
            return results.at_threshold(math.nextafter(mirrored, math.inf), opposite)
    if one_against_rest and not results.is_multi_label:
        return with_groups(results, {label: f"not {owner}" for label in results.labels if label != owner})
    return results


def _same_run_in(results: Results, dataset: Dataset) -> Run | None:
    """The run that was chosen here, if the other dataset has it. A default stays one, and so follows new steps."""
    own, other = results.dataset.rows, dataset.rows
    run = results.selection.run
    if own is None or other is None or other.runs is None or run == own.opening_run:
        return None
    return run if other.runs.completed(run.values) else None
