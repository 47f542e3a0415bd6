"""confmat's own JSON report."""

from collections.abc import Mapping
from typing import Any

from confmat.errors import InputError
from confmat.reading.crosstab.counted import CountedMatrix, bundled, from_outcomes
from confmat.reading.table.pair_counts import PairCounts
from confmat.records.saved import read_saved_report
from confmat.structs import replace


def read_report(report: Mapping[str, Any]) -> CountedMatrix:
    cells, saved = read_saved_report(report)
    if saved.multi_label and not cells.counts:
        return replace(bundled(_matrices_of_labels(report)), saved=saved)
    # A multi-label report counts whole sets of labels, from which each label's cells follow.
    labels = () if saved.multi_label else saved.labels
    tally = PairCounts.of(cells.actual, cells.predicted, cells.counts)
    return CountedMatrix(tally, labels, positive=saved.positive, saved=saved)


def _matrices_of_labels(report: Mapping[str, Any]) -> list[CountedMatrix]:
    """A report of a matrix for each label has no cells, and its counts stand under "classes"."""
    try:
        matrices = [
            replace(from_outcomes([(name, str(counts[name])) for name in ("tp", "fn", "fp", "tn")]), caption=label)
            for label, counts in report["classes"].items()
        ]
    except (KeyError, TypeError, AttributeError):
        matrices = []
    if len(matrices) < 2:
        raise InputError("It looks like a confmat report, but its labels or cells are damaged.")
    return matrices
