"""A matrix that is already counted, before its labels are settled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.matrix import MAX_COUNT
from confmat.reading.tally import Tally
from confmat.reading.values import as_count
from confmat.reading.vocabulary import squashed
from confmat.text import quoted

_OUTCOMES = ("tp", "fn", "fp", "tn")
_LONG_NAMES = {"truepositive": "tp", "falsenegative": "fn", "falsepositive": "fp", "truenegative": "tn"}


@dataclass(frozen=True)
class Counted:
    tally: Tally
    labels: tuple[str, ...]
    """In the source's order."""
    named: bool = True
    """False where the labels are only places, which --labels may replace."""
    oriented: bool = True
    """Whether the source says which axis is the truth."""
    positive: str | None = None
    stored: Mapping[str, object] | None = None
    """The JSON report that this came from, whose labels are final."""
    findings: tuple[Finding, ...] = ()


def outcome_name(text: str) -> str | None:
    name = squashed(text).removesuffix("s")
    return name if name in _OUTCOMES else _LONG_NAMES.get(name)


def from_outcomes(cells: Sequence[tuple[str, str]]) -> Counted:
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
    return Counted(tally_of_grid(labels, labels, grid), labels, named=False, positive="positive")


def parse_counts(text: str) -> Counted:
    """The value of --counts."""
    parts = (part.partition("=") for part in text.replace(";", ",").split(",") if part.strip())
    return from_outcomes([(name.strip(), count) for name, _, count in parts])


def tally_of_grid(actual: Sequence[str], predicted: Sequence[str], grid: Sequence[Sequence[float]]) -> Tally:
    import numpy as np

    counts = np.array(grid, dtype=np.float64).reshape(len(actual), len(predicted))
    if (counts < 0).any():
        raise InputError("It looks like a matrix, but counts cannot be negative.")
    if (counts != np.floor(counts)).any():
        for sums in (counts.sum(axis=0), counts.sum(axis=1), counts.sum(keepdims=True)):
            if counts.max() <= 1 or np.allclose(sums[sums > 0], 100, atol=1):
                raise rates_error()
    rows, columns = np.nonzero(counts)
    return Tally(tuple(actual), tuple(predicted), rows, columns, counts[rows, columns])


def rates_error() -> InputError:
    return InputError(
        "It holds rates, not counts, and most metrics cannot be recovered from rates."
        " Save the matrix without normalising it, or open the predictions themselves."
    )


def several_matrices_error() -> InputError:
    return InputError("It holds several matrices. Save each in a file of its own, then name them all to compare them.")
