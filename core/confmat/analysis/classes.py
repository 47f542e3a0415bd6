"""Many classes at a glance: a table of them, their worst confusions, and orders that show their structure."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics import Evidence, Outcomes, find_metric

Order = Literal["name", "support", "recall", "confusion"]
ORDERS: tuple[Order, ...] = get_args(Order)


@dataclass(frozen=True)
class ClassTable:
    """An entry for each class, or for each label of a multi-label file. NaN is undefined."""

    labels: tuple[str, ...]
    outcomes: Outcomes
    support: Floats
    precision: Floats
    recall: Floats
    f1: Floats
    mistake: Indexes
    """The column that the class is most often wrongly put in, or -1."""
    mistake_count: Floats

    @classmethod
    def of(cls, evidence: Evidence) -> ClassTable:
        outcomes, labels, matrix = evidence.tally.classes, evidence.members, evidence.matrix
        precision, recall, f1 = (
            np.asarray(find_metric(name).of_outcomes(outcomes)) for name in ("precision", "recall", "f1")
        )
        mistake, size = np.full(len(labels), -1), np.zeros(len(labels))
        if evidence.label_sets is None:
            worst_first = confusions(matrix)
            rows, first = np.unique(matrix.rows[worst_first], return_index=True)
            mistake[rows], size[rows] = matrix.columns[worst_first[first]], matrix.counts[worst_first[first]]
        return cls(labels, outcomes, np.asarray(outcomes.positives), precision, recall, f1, mistake, size)


def confusions(matrix: ConfusionMatrix, by_rate: bool = False) -> Indexes:
    """The errors' places among the matrix's cells, worst first: by count, or by share of the actual class."""
    errors = np.flatnonzero(matrix.rows != matrix.columns)
    counts = matrix.counts[errors]
    rates = counts / matrix.actual_totals[matrix.rows[errors]]
    return errors[np.lexsort((-counts, -rates) if by_rate else (-rates, -counts))]


def next_error(matrix: ConfusionMatrix, row: int, column: int, direction: int) -> tuple[int, int] | None:
    """The nearest non-zero error in reading order, wrapping round."""
    wrong = matrix.rows != matrix.columns
    width = len(matrix) + 2
    places = matrix.rows[wrong] * width + matrix.columns[wrong]
    if not len(places):
        return None
    here = row * width + column
    at = np.searchsorted(places, here, "right") if direction > 0 else np.searchsorted(places, here) - 1
    return divmod(int(places[at % len(places)]), width)


def find_classes(labels: tuple[str, ...], text: str) -> list[int]:
    """The labels that hold the text: an exact match first, then those that start with it."""
    wanted = text.strip().casefold()
    found = [
        (label != wanted, not label.startswith(wanted), at)
        for at, label in enumerate(map(str.casefold, labels))
        if wanted in label
    ]
    return [at for *_, at in sorted(found)]


def ordered_labels(matrix: ConfusionMatrix, order: Order) -> tuple[str, ...]:
    if order == "confusion":
        places = _confused_together(matrix)
    else:
        recall = np.asarray(find_metric("recall").of_outcomes(Evidence(matrix).tally.classes))
        places = np.argsort(-matrix.actual_totals if order == "support" else recall, kind="stable").tolist()
    return tuple(matrix.labels[place] for place in places)


def _confused_together(matrix: ConfusionMatrix) -> list[int]:
    """Chain classes end to end along their strongest confusions. Needs only the non-zero cells."""
    from scipy.sparse import coo_array, triu

    size = len(matrix)
    errors = (matrix.rows != matrix.columns) & (matrix.columns < size)
    rows, columns = matrix.rows[errors], matrix.columns[errors]
    rates = coo_array((matrix.counts[errors] / matrix.actual_totals[rows], (rows, columns)), shape=(size, size))
    links = triu(rates + rates.T, format="coo")
    strongest = np.argsort(-links.data, kind="stable")[: 20 * size]
    chain_of = [[place] for place in range(size)]
    for first, second in zip(links.row[strongest].tolist(), links.col[strongest].tolist(), strict=True):
        if len(chain_of[first]) < len(chain_of[second]):
            first, second = second, first
        long, short = chain_of[first], chain_of[second]
        if long is short:
            continue
        # The short chain joins the nearer end of the long one, turned so that the linked class faces it.
        at_start = first in long[: min(50, len(long) // 2)]
        if (short.index(second) < len(short) / 2) == at_start:
            short.reverse()
        long[slice(0, 0) if at_start else slice(len(long), None)] = short
        for member in short:
            chain_of[member] = long
    chains = {id(chain): chain for chain in chain_of}.values()
    return [place for chain in sorted(chains, key=len, reverse=True) for place in chain]
