"""What the Slices view lists: the values of one column, or the weak spots of all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from confmat.analysis.results import Results
from confmat.analysis.slices import row_of_all, slice_by, sliceable_columns, weak_spots
from confmat.errors import InputError
from confmat.metrics import Metric
from confmat.records.slices import SliceRow
from confmat.report.content import key_metrics
from confmat.text import counted

NO_COLUMNS = (
    "No column describes the cases.\n\n"
    "Add one such as region, source or date to the file, or press / to slice by any column."
)


@dataclass(frozen=True, eq=False)
class Listing:
    column: str | None
    """None for the weak spots of all columns."""
    columns: Sequence[str]
    """Those that are worth slicing by."""
    metrics: Sequence[Metric]
    """The first one leads: it gets the bar, the interval and the gap."""
    rows: Sequence[SliceRow]
    whole: SliceRow
    remark: str
    p_values: Mapping[str, float] = field(default_factory=dict)
    """Of each weak spot, by its condition."""


def list_slices(results: Results, column: str | None) -> Listing:
    """The slices of a column, by default the likeliest."""
    columns, whole = sliceable_columns(results), results.counts_evidence
    if column is None and not columns:
        raise InputError(NO_COLUMNS)
    metrics = key_metrics(whole)
    table = slice_by(results, column or columns[0]).table(metrics)
    everything = row_of_all(whole, metrics, "all rows")
    return Listing(table.column, columns, metrics, table.rows, everything, table.fold_summary(metrics))


def list_weak_spots(results: Results) -> Listing:
    whole, spots = results.counts_evidence, weak_spots(results)
    metrics = key_metrics(whole)
    rows = [replace(part.row(metrics, whole), name=f"{part.column}: {part.name}") for part, _ in spots.found]
    remark = (
        f"{len(rows) or 'None'} of {counted(spots.tried, 'slice')} had more errors than chance explains,"
        " allowing for how many were tried."
    )
    p_values = {part.condition: p for part, p in spots.found}
    everything = row_of_all(whole, metrics, "all rows")
    return Listing(None, sliceable_columns(results), metrics, rows, everything, remark, p_values)
