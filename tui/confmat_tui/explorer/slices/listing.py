"""What the Slices view lists: the values of one column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from confmat.analysis.results import Results
from confmat.analysis.slice_metrics import SliceMetrics, row_of_all
from confmat.analysis.slices import slice_by, sliceable_columns
from confmat.errors import InputError
from confmat.metrics import Metric
from confmat.records.slices import SliceRow
from confmat.report.content import key_metrics

NO_COLUMNS = (
    "No column describes the cases.\n\n"
    "Add one such as region, source or date to the file, or press / to slice by any column."
)


@dataclass(frozen=True, eq=False)
class Listing:
    column: str
    columns: Sequence[str]
    """Those that are worth slicing by."""
    metrics: Sequence[Metric]
    """The first one leads: it gets the bar, the interval and the gap."""
    rows: Sequence[SliceRow]
    whole: SliceRow
    remark: str


def list_slices(results: Results, column: str | None) -> Listing:
    """The slices of a column, by default the likeliest."""
    columns, whole = sliceable_columns(results), results.counts_evidence
    if column is None and not columns:
        raise InputError(NO_COLUMNS)
    metrics = key_metrics(whole)
    slices = slice_by(results, column or columns[0])
    table = SliceMetrics(slices).table(metrics, metrics[:1])
    everything = row_of_all([results.reported(each.id, each is metrics[0]) for each in metrics], results.n, "all rows")
    return Listing(table.column, columns, metrics, table.rows, everything, table.fold_summary(metrics))
