"""Results with corrected labels."""

from __future__ import annotations

from collections.abc import Mapping

from confmat.analysis.corrections import Corrections, find_cases
from confmat.analysis.results import AnyResults
from confmat.analysis.selection import Selection
from confmat.structs import replace


def corrected(results: AnyResults, labels: Mapping[int, str | None]) -> AnyResults:
    """The results with a true class for each of these rows, which are numbered from 0.

    A row's own class confirms it, and None takes its correction back.
    """
    corrections = results.corrections.updated(results.selection.rows, results.dataset.matrix, labels)
    return with_corrections(results, corrections)


def confirmed(results: AnyResults, number: int) -> AnyResults:
    """The results with the label that the file gives one row marked as right."""
    (case,) = find_cases(results.selection.rows, [str(number + 1)], by_id=False)
    return corrected(results, {number: case.label})


def with_corrections(results: AnyResults, corrections: Corrections) -> AnyResults:
    """The results with these corrections, already placed in their dataset, instead of any others."""
    tabulation, relabelled = results.tabulation, corrections.relabelled
    if relabelled != results.selection.relabelled:
        selection = Selection.of(results.dataset, results.condition, results.selection.run, relabelled)
        tabulation = replace(tabulation, selection=selection, edit=None)
    return replace(results, tabulation=tabulation, corrections=corrections)
