"""Many classes at a glance: a table of them, their worst confusions, and orders that show their structure."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np

from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics import Evidence, Outcomes, find_metric
from confmat.structs import Frozen

Order = Literal["name", "support", "recall", "confusion", "errors"]
ORDERS: tuple[Order, ...] = get_args(Order)
MOST_CLASSES_BY_NAME = 12
"""With more classes than this, the app may open in the order of their errors."""
_NEAR_THE_BEST = 0.7


class ClassTable(Frozen):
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
    elif order == "errors":
        places = _worst_confusions_first(matrix)
    else:
        recall = np.asarray(find_metric("recall").of_outcomes(Evidence(matrix).tally.classes))
        places = np.argsort(-matrix.actual_totals if order == "support" else recall, kind="stable").tolist()
    return tuple(matrix.labels[place] for place in places)


def _worst_confusions_first(matrix: ConfusionMatrix) -> list[int]:
    """The two classes of the worst confusion, then those of the next, and last the classes without errors."""
    worst = confusions(matrix)
    mentions = np.append(np.column_stack([matrix.rows[worst], matrix.columns[worst]]), np.arange(len(matrix)))
    first_mention = np.full(len(matrix) + 1, len(mentions))
    np.minimum.at(first_mention, mentions, np.arange(len(mentions)))
    places: list[int] = np.argsort(first_mention[:-1]).tolist()
    return places


def _confused_together(matrix: ConfusionMatrix) -> list[int]:
    """Average-linkage clustering, in rounds over the non-zero cells alone, since SciPy's needs a dense matrix."""
    from scipy.sparse import coo_array, triu

    size = len(matrix)
    errors = (matrix.rows != matrix.columns) & (matrix.columns < size)
    rows, columns = matrix.rows[errors], matrix.columns[errors]
    rates = matrix.counts[errors] / matrix.actual_totals[rows]
    chains = {place: [place] for place in range(size)}
    chain_of = np.arange(size)
    while len(rates):
        between = coo_array((rates, (chain_of[rows], chain_of[columns])), shape=(size, size))
        links = triu(between + between.T, 1, format="coo")
        if not links.nnz:
            break
        lengths = np.bincount(chain_of, minlength=size)
        strengths = links.data / (lengths[links.row] * lengths[links.col])
        strongest = np.argsort(-strengths, kind="stable")[:size]
        # Only links near the best join in one round, so that a weak one never takes a strong one's partner.
        strongest = strongest[strengths[strongest] >= strengths[strongest[0]] * _NEAR_THE_BEST]
        _join(chains, chain_of, zip(links.row[strongest].tolist(), links.col[strongest].tolist(), strict=True))
        apart = chain_of[rows] != chain_of[columns]
        rows, columns, rates = rows[apart], columns[apart], rates[apart]
    return [place for chain in sorted(chains.values(), key=len, reverse=True) for place in chain]


def _join(chains: dict[int, list[int]], chain_of: Indexes, links: Iterable[tuple[int, int]]) -> None:
    """Two chains that have both grown in this round wait for the next, which measures their link again."""
    grown: set[int] = set()
    for ends in links:
        long, short = sorted((int(chain_of[end]) for end in ends), key=lambda chain: -len(chains[chain]))
        if long != short and not {long, short} <= grown:
            chain_of[chains[short]] = long
            chains[long] += chains.pop(short)
            grown.add(long)
