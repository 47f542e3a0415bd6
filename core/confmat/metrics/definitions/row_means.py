"""Multi-label metrics that give each row a value from 0 to 1, and average those."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from confmat.caching import cached_on_owner
from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import ratio
from confmat.metrics.definitions.metric import CORRECT, ERROR, EVERY_CELL, Metric
from confmat.metrics.evidence import Evidence
from confmat.metrics.label_sets import LabelSets, Overlaps
from confmat.structs import replace
from confmat.text import counted, format_count

RowValues: TypeAlias = "Callable[[Overlaps], Floats]"


@cached_on_owner
def _sums(sets: LabelSets, of_rows: RowValues) -> tuple[float, float, float]:
    """The sum of the values, the number of rows, and how many have no value and count as 0."""
    values, counts = of_rows(sets.overlaps), sets.matrix.counts
    return float(np.nansum(values * counts)), float(counts.sum()), float(counts[np.isnan(values)].sum())


class RowMean(Metric, kw_only=True):
    numerator: frozenset[str] = CORRECT
    denominator: frozenset[str] = EVERY_CELL
    of_rows: RowValues

    def lacks(self, evidence: Evidence) -> str | None:
        if evidence.label_sets is None:
            return f"{self.name} is for multi-label files, where a case has a set of labels."
        if not evidence.has_cells and self is not HAMMING_LOSS:
            return "A matrix for each label does not say which labels came together in a case."
        return None

    def sums(self, evidence: Evidence) -> tuple[float, float, float]:
        assert evidence.label_sets is not None
        if (each := evidence.label_sets.label_counts) is not None:  # Only the Hamming loss follows from these.
            return float(np.mean(each.fn + each.fp)), evidence.label_sets.n, 0.0
        return _sums(evidence.label_sets, self.of_rows)

    def compute(self, evidence: Evidence) -> float:
        total, rows, _ = self.sums(evidence)
        return float(ratio(total, rows))

    def why_undefined(self, evidence: Evidence) -> str:
        return "There are no cases."

    def fill_in(self, evidence: Evidence) -> str:
        total, rows, _ = self.sums(evidence)
        return f"{format_count(total)} / {format_count(rows)}"

    def note(self, evidence: Evidence) -> str | None:
        zeroed = self.sums(evidence)[2]
        return f"It is undefined for {counted(zeroed, 'case')}, and counts as 0 there." if zeroed else None

    def with_added_rows(self, evidence: Evidence, rows: Indexes, columns: Indexes, added: float) -> Floats | None:
        assert evidence.label_sets is not None
        total, n, _ = self.sums(evidence)
        values = np.nan_to_num(self.of_rows(evidence.label_sets.overlaps_of(rows, columns)))
        return np.asarray(ratio(total + added * values, n + added))


HAMMING_LOSS = RowMean(
    id="hamming_loss",
    name="Hamming loss",
    formula="Σ each case's share of wrong labels / all",
    of_rows=lambda row: ratio(row.outcomes.fn + row.outcomes.fp, row.outcomes.n),
    higher_is_better=False,
    numerator=ERROR,
    meaning="The share of all yes-or-no decisions, one for each case and label, that are wrong.",
    ignores="It does not tell a missed label from a wrongly added one.",
    use_when="Use it for multi-label data, to give credit for partly right cases.",
    gamed_by="When each case has few of the labels, predicting none scores nearly 0.",
)
# What accuracy and the error rate become for sets of labels. Only their arithmetic is used.
EXACT_MATCH = replace(HAMMING_LOSS, of_rows=lambda row: row.exact.astype(np.float64))
MISMATCH = replace(HAMMING_LOSS, of_rows=lambda row: 1.0 - row.exact)
