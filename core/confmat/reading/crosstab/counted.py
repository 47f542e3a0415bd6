"""A matrix that is already counted, before its labels are settled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.matrix import MAX_COUNT
from confmat.reading.table.pair_counts import PairCounts
from confmat.reading.values import as_count
from confmat.reading.vocabulary import outcome_name
from confmat.text import quoted

if TYPE_CHECKING:
    from confmat.records.saved import SavedReport

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_OUTCOMES = ("tp", "fn", "fp", "tn")


@dataclass(frozen=True)
class CountedMatrix:
    tally: PairCounts
    labels: tuple[str, ...]
    """In the source's order."""
    named: bool = True
    """False where the labels are only places, which --labels may replace."""
    oriented: bool = True
    """Whether the source says which axis is the truth."""
    positive: str | None = None
    saved: SavedReport | None = None
    """The JSON report that this came from, whose labels are final."""
    findings: tuple[Finding, ...] = ()


def from_outcomes(cells: Sequence[tuple[str, str]]) -> CountedMatrix:
    """From pairs of a name, such as "tp", and a count."""
    counts: dict[str, float] = {}
    for name, text in cells:
        outcome, count = outcome_name(name), as_count(text)
        if outcome is None:
            raise InputError(f"{quoted(name)} is not one of tp, fn, fp and tn.")
        if outcome in counts:
            raise InputError(f"{outcome} is given twice. Give the counts of one matrix.")
        if count is None or not 0 <= count <= MAX_COUNT or text.strip().endswith("%"):
            raise InputError(f"{outcome} is {quoted(text)}, but counts must be numbers from 0 to {MAX_COUNT:,}.")
        counts[outcome] = count
    if absent := [outcome for outcome in _OUTCOMES if outcome not in counts]:
        raise InputError(f"There is no count for {', '.join(absent)}. Give all four, as in tp=283,fn=117,fp=73,tn=527.")
    grid = [[counts["tp"], counts["fn"]], [counts["fp"], counts["tn"]]]
    labels = ("positive", "negative")
    return CountedMatrix(tally_of_grid(labels, labels, grid), labels, named=False, positive="positive")


def parse_counts(text: str) -> CountedMatrix:
    """The value of --counts."""
    parts = (part.partition("=") for part in text.replace(";", ",").split(",") if part.strip())
    return from_outcomes([(name.strip(), count) for name, _, count in parts])


def square_of_counts(grid: ArrayLike, labels: Sequence[str] | None = None) -> CountedMatrix:
    names = tuple(labels or map(str, range(np.shape(grid)[0])))
    if len(set(names)) < len(names):
        raise InputError("Two classes of the matrix have the same name.")
    return CountedMatrix(tally_of_grid(names, names, grid), names, named=labels is not None, oriented=False)


def tally_of_grid(actual: Sequence[str], predicted: Sequence[str], grid: ArrayLike) -> PairCounts:
    dense = np.asarray(grid).reshape(len(actual), len(predicted))
    rows, columns = np.nonzero(dense)
    counts = dense[rows, columns].astype(np.float64)
    if not np.isfinite(counts).all() or (counts < 0).any():
        raise InputError("It looks like a matrix, but counts cannot be negative, missing or infinite.")
    if (counts != np.floor(counts)).any():
        totals = (np.bincount(rows, counts), np.bincount(columns, counts), counts.sum(keepdims=True))
        rounding = 0.06 * len(actual) + 0.1
        if counts.max() <= 1 or any(np.allclose(sums[sums > 0], 100, atol=rounding) for sums in totals):
            raise rates_error()
    return PairCounts(tuple(actual), tuple(predicted), rows, columns, counts)


def rates_error() -> InputError:
    return InputError(
        "It holds rates, not counts, and most metrics cannot be recovered from rates."
        " Save the matrix without normalising it, or open the predictions themselves."
    )


def several_matrices_error() -> InputError:
    return InputError("It holds several matrices. Save each in a file of its own, then name them all to compare them.")
