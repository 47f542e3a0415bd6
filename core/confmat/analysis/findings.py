"""The findings about one model: those of its file, its counts and its scores."""

from __future__ import annotations

from confmat.analysis import merging
from confmat.analysis.provenance import assumes_axes
from confmat.analysis.results import Results
from confmat.caching import cached_on_owner
from confmat.explain.entities import entity_findings
from confmat.explain.findings import model_findings, row_findings, score_findings
from confmat.finding import Finding, by_seriousness
from confmat.structs import replace


@cached_on_owner
def findings_of(results: Results) -> tuple[Finding, ...]:
    """All that is worth saying, most serious first."""
    scoring = results.dataset.rows.scoring if results.dataset.rows else None
    if not (results.has_scores and scoring and scoring.probabilities):
        return findings_of_counts(results)
    return by_seriousness([*findings_of_counts(results), *score_findings(results.evidence)])


@cached_on_owner
def findings_of_counts(results: Results) -> tuple[Finding, ...]:
    """The findings that do not wait for the scores."""
    if results.saved and results.saved.findings is not None:
        return tuple(
            each for each in results.saved.findings if each.id != "assumed-orientation" or assumes_axes(results)
        )
    outdated = {
        "assumed-orientation": results.axes_confirmed,
        "possible-runs": results.selection.pooled_column is None,
        "worse-than-chance": _filters_on_the_answers(results),
        "decided-by-score": results.threshold is not None,
        "similar-labels": bool(results.groups) and not merging.similar_spellings(results.matrix),
    }
    found = list(results.selection.reading_findings)
    if results.selection.runs is not None and results.run is not None:
        found.append(results.selection.runs.finding(results.selection.shown_run))
    how = results.edit.how if results.edit else results.corrections.how_counted
    reassurance = " The file is unchanged." if results.inputs else ""
    # Counts that were typed into a blank matrix replace nothing.
    edited = [Finding("edited", f"These counts were {how}.{reassurance}")] if how and results.dataset.matrix.n else []
    if results.edit is not None:
        found = edited
    else:
        found += edited
        found += row_findings(results.whole_matrix, results.selection.skipped, results.invented, results.is_multi_label)
    found += model_findings(results.counts_evidence)
    found += entity_findings(results.counts_evidence)
    return by_seriousness(replace(each, text=results.spelt(each.text)) for each in found if not outdated.get(each.id))


def _filters_on_the_answers(results: Results) -> bool:
    """True if the filter, rather than the model, may be why so many of these rows are wrong."""
    if results.condition is None:
        return False
    named = filter(None, (results.dataset.columns.get(role) for role in ("actual", "predicted")))
    return not results.matrix.diagonal.any() or all(map(results.selection.filter_names, named))
