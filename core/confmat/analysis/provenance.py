"""How the counts on show differ from the input's own, and which choices behind them were only guessed."""

from __future__ import annotations

from confmat.analysis.results import Results
from confmat.positive import conventional_positive
from confmat.records.provenance import Provenance


def positive_is_a_guess(results: Results) -> bool:
    """Whether the positive class is only the rarer one, or the first with a score, which data could change."""
    pair = results.matrix.pair
    if results.positive == results.chosen_positive or pair is None:
        return False
    # A saved report keeps the class that was guessed for it, even where a convention names the other.
    return conventional_positive(*pair) != results.positive or (
        results.is_one_against_rest and len(results.selection.score_owners) > 1
    )


def assumes_axes(results: Results) -> bool:
    """True if it is only a guess which labels are the truth and which the predictions."""
    return not results.axes_confirmed and any(each.id == "assumed-orientation" for each in results.dataset.findings)


def provenance_of(results: Results) -> Provenance:
    """How the counts differ from the input's own. What a saved report says of that stays with it."""
    threshold = results.tabulation.threshold
    own = Provenance(
        edited=results.edit.how if results.edit else results.corrections.how_counted,
        where=results.condition,
        threshold=results.threshold,
        threshold_class=threshold.owner if threshold and len(results.selection.score_owners) > 1 else None,
        merged=dict(results.groups) or None,
        run=results.run,
    )
    return own if results.dataset.saved is None else own.over(results.dataset.saved.provenance)
