"""Sums over the classes after rows are added to one cell, for every cell at once in O(classes + cells)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import Numbers
from confmat.metrics.label_sets import Overlaps
from confmat.metrics.outcomes import Outcomes

Terms: TypeAlias = Callable[[Outcomes], tuple[Numbers, ...]]


def _changes(terms: Terms, classes: Outcomes, added: float) -> tuple[Floats, list[Floats]]:
    """Each term's sum if the rows were true negatives of every class; what each class adds if TP, FN or FP."""
    # Taking rows from an empty count gives nonsense, but only in entries that no cell goes on to use.
    with np.errstate(invalid="ignore"):
        as_tn, *others = (
            np.array(terms(replace(classes, **{name: np.maximum(getattr(classes, name) + added, 0)})), dtype=np.float64)
            for name in ("tn", "tp", "fn", "fp")
        )
    return as_tn.sum(axis=1), [other - as_tn for other in others]


def sums_after(terms: Terms, classes: Outcomes, rows: Indexes, columns: Indexes, added: float) -> list[Floats]:
    totals, changes = _changes(terms, classes, added)
    correct = np.flatnonzero(rows == columns)
    sums = []
    for total, tp, fn, fp in zip(totals, *changes, strict=True):
        each = (total + fn).take(rows)
        if fp.any():
            each += np.append(fp, 0.0).take(columns)  # The extra entry is for no prediction.
        each[correct] = total + tp[rows[correct]]
        sums.append(each)
    return sums


def set_sums_after(terms: Terms, labels: Outcomes, overlaps: Overlaps, added: float) -> list[Floats]:
    totals, changes = _changes(terms, labels, added)
    sums = [np.full(len(overlaps.exact), total) for total in totals]
    for (pairs, which), change in zip(overlaps.entries, changes, strict=True):
        for each, by_label in zip(sums, change, strict=True):
            each += np.bincount(pairs, by_label[which], len(each))
    return sums
