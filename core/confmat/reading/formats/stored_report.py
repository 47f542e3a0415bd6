"""confmat's own JSON report."""

from collections.abc import Mapping
from typing import Any

from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.table.pair_counts import PairCounts
from confmat.records.saved import read_saved_report


def read_report(report: Mapping[str, Any]) -> CountedMatrix:
    cells, saved = read_saved_report(report)
    # A multi-label report counts whole sets of labels, from which each label's cells follow.
    labels = () if saved.multi_label else saved.labels
    tally = PairCounts.of(cells.actual, cells.predicted, cells.counts)
    return CountedMatrix(tally, labels, positive=saved.positive, saved=saved)
