"""Plain labels in memory, counted in NumPy without opening a database."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from confmat.api.coding import Coded, copied, count_codes, is_fractional, library_of, rows_of, texts_of
from confmat.errors import InputError
from confmat.matrix import Floats
from confmat.reading.columns.layouts import find_layout
from confmat.reading.columns.roles import ASKED, Model, Roles, assign_roles
from confmat.reading.columns.score_lists import score_list_widths
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.dataset.checks import check_like_its_top, check_no_summary_row, check_same_codes
from confmat.reading.dataset.counting import count_matrix
from confmat.reading.dataset.dataset import Dataset, LoadedTable, Rows
from confmat.reading.dataset.findings import weighted_finding
from confmat.reading.dataset.run_detection import watched_columns
from confmat.reading.labels.spellings import Spelling
from confmat.reading.load import class_names
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.pair_counts import PairCounts
from confmat.reading.table.table import Table
from confmat.reading.values import is_fraction
from confmat.reading.vocabulary import names_cases, names_count
from confmat.structs import replace

_ROWS_OF_IDS = 10_000
_ROWS_TO_GUESS = 500
_ROWS_TO_CONFIRM = 50
"""Where the truth and the predictions are named, the sample only shows whether other columns have a role."""

ReadWhole = Callable[[Mapping[str, Any], ReadOptions], Dataset]


_UNOPENED: Any = None


def _sample_of(columns: Mapping[str, Any], rows: int) -> Table:
    """Some rows of a frame as a table of their own, which is all that guessing the columns looks at."""
    step = max(1, len(next(iter(columns.values()))) // rows) | 1  # Odd, so that alternating rows are both seen.
    sample = {name: texts_of(values, slice(None, None, step)) for name, values in columns.items()}
    table = Table(_UNOPENED, "", dict.fromkeys(sample, "VARCHAR"), size=len(next(iter(sample.values()))))
    vars(table)["sample"] = sample
    return table


def plain_roles(columns: Mapping[str, Any], options: ReadOptions) -> tuple[Roles, Table | None] | None:
    """The roles, with the sample that gave them, if there is one model's labels and nothing more to read."""
    if options.score not in ((), (NONE,)) or options.transpose or options.count or options.run:
        return None
    if options.cluster not in (None, NONE) or len(options.predicted) > 1:
        return None
    is_named = options.actual is not None and bool(options.predicted)
    if is_named and sorted(options.named_columns) == sorted(columns):
        return _named_roles(options), None
    sample = _sample_of(columns, _ROWS_TO_CONFIRM if is_named else _ROWS_TO_GUESS)
    names = class_names(options)
    try:
        roles = assign_roles(sample, options, (*options.labels, *names, *names.values()))
    except InputError:
        return None  # All the rows may settle it, or give a better message.
    return (roles, sample) if _is_plain(roles, sample, options) and not _may_repeat(columns, roles) else None


def _named_roles(options: ReadOptions) -> Roles:
    predicted = options.predicted[0]
    model = Model(predicted, predicted, None, {"actual": ASKED, "predicted": ASKED})
    return Roles(options.actual or "", (model,), None if options.weight == NONE else options.weight, None)


def _is_plain(roles: Roles, sample: Table, options: ReadOptions) -> bool:
    model, used = roles.models[0], roles.used
    if len(roles.models) > 1 or model.scores or roles.marks or (roles.weight and not options.weight):
        return False
    if roles.assumed or roles.is_truth_guessed:
        return False
    spare = [name for name in sample.columns if name not in used or name == roles.key]
    if watched_columns(sample, roles) or any(map(names_count, spare)):
        return False
    return not (find_layout(sample) or score_list_widths(sample, ()))


def _may_repeat(columns: Mapping[str, Any], roles: Roles) -> bool:
    """Whether an id comes again, as it does among clusters, and where runs over the same cases are stacked."""
    labels = roles.used - {roles.key}
    for name, values in columns.items():
        if name not in labels and names_cases(name) and not _is_rising(values):
            top = Coded.of(rows_of(values, slice(_ROWS_OF_IDS)))
            if np.bincount(top.codes).max() > 1 or _first_comes_again(values):
                return True
    return False


def _is_rising(ids: Any) -> bool:
    if getattr(getattr(ids, "dtype", None), "kind", "") not in ("i", "u"):
        return False
    numbers = np.asarray(ids)
    return bool((numbers[1:] > numbers[:-1]).all())


def _first_comes_again(ids: Any) -> bool:
    try:
        values = ids.array if library_of(ids) == "pandas" else np.asarray(ids)
        return bool(np.ndim(values[0]) == 0 and (values == values[0]).sum() > 1)
    except (TypeError, ValueError, NotImplementedError):  # Lists, such as a text's token ids.
        return False


def count_in_memory(
    name: str, columns: Mapping[str, Any], found: tuple[Roles, Table | None], options: ReadOptions, read: ReadWhole
) -> Dataset | None:
    """None where the counts show that the labels are not plain after all. `read` is called when rows are wanted."""
    roles, sample = found
    actual, predicted, weight = roles.actual, roles.models[0].name, roles.weight
    weights = _weights(columns[weight]) if weight else None
    if is_fractional(columns[actual]) or is_fractional(columns[predicted]) or (weight and weights is None):
        return None
    coded = {actual: Coded.of(columns[actual]), predicted: Coded.of(columns[predicted])}
    tally = count_codes(coded[actual], coded[predicted], weights)
    dataset = _counted(name, tally, roles, sample, options)
    if dataset is None:
        return None
    copies: dict[str | None, Any] = {actual: coded[actual], predicted: coded[predicted], weight: weights}
    kept = {column: copies[column] if column in copies else copied(values) for column, values in columns.items()}
    settled = replace(options, actual=actual, predicted=(predicted,), score=(NONE,), weight=weight or NONE)
    dataset = replace(
        dataset,
        columns={"actual": actual, "predicted": predicted, "score": None, "weight": weight, "cluster": None},
        reasons=roles.models[0].reasons,
        rows=_RowsOnDemand(
            _UNOPENED,
            roles.models[0],
            _UNOPENED,
            known_roles=roles,
            read=lambda: read(kept, replace(settled, cluster=NONE)),
        ),
    )
    return _weighted(dataset, weight, len(tally.counts) == len(coded[actual])) if weight else dataset


def _counted(name: str, tally: PairCounts, roles: Roles, sample: Table | None, options: ReadOptions) -> Dataset | None:
    if any(map(is_fraction, tally.actual + tally.predicted)):
        return None
    try:
        if sample is not None:
            check_like_its_top(sample, roles, tally)
            check_no_summary_row(tally, options.missing)
        dataset = count_matrix(name, CountedMatrix(tally, ()), options, class_names(options))
        if sample is not None and not options.labels:
            check_same_codes(dataset.matrix)
    except InputError:
        return None  # Reading it whole names the column at fault.
    return None if dataset.matrix.unanswered == dataset.matrix.n else dataset


def _weighted(dataset: Dataset, weight: str, has_one_row_a_pair: bool) -> Dataset:
    counts_rows = names_count(weight) or (has_one_row_a_pair and dataset.matrix.whole)
    findings, reasons = (
        (*dataset.findings, weighted_finding(weight, not counts_rows)),
        {**dataset.reasons, "weight": ASKED},
    )
    return replace(dataset, findings=findings, reasons=reasons, sampling_weights=not counts_rows)


def _weights(values: Any) -> Floats | None:
    """None where they must go by the rules for files, which read a float32 by its digits and name a bad weight."""
    weights = np.asarray(values)
    if weights.dtype.kind not in "iuf" or weights.dtype == np.float32:
        return None
    return weights.astype(np.float64) if weights.min() >= 0 and np.isfinite(weights.max()) else None


class _RowsOnDemand(Rows, kw_only=True):
    """Opens a database only when the rows are wanted, for a filter, a slice or a cell."""

    known_roles: Roles
    read: Callable[[], Dataset]

    @cached_property
    def _whole(self) -> Rows:
        rows = self.read().rows
        assert rows is not None
        return rows

    @property
    def roles(self) -> Roles:
        return self.known_roles

    @property  # type: ignore[misc]
    def loaded(self) -> LoadedTable:
        return self._whole.loaded

    @property  # type: ignore[misc]
    def spelling(self) -> Spelling:
        return self._whole.spelling
