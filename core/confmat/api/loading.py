"""From columns in memory to a Dataset."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from confmat.api.coding import Coded, library_of, tally_of
from confmat.errors import InputError
from confmat.matrix import Floats
from confmat.reading import vocabulary
from confmat.reading.columns.roles import Model
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.dataset.counting import count_matrix, weighted_finding
from confmat.reading.dataset.dataset import Dataset, LoadedTable, Rows
from confmat.reading.labels.spellings import Spelling
from confmat.reading.load import class_names, load_table
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.frames import as_text, table_of_columns
from confmat.reading.table.workspace import Workspace
from confmat.reading.values import is_fraction, looks_missing, match_key

_LARGE_ROWS = 200_000
_SAMPLE_ROWS = 500
_SMALLEST_STEP = 80
"""A smaller frame is read whole in little more time than its sample."""


def load_columns(name: str, columns: Mapping[str, Any], options: ReadOptions) -> Dataset:
    if not columns or not len(next(iter(columns.values()))):
        raise InputError("There is nothing to count: it is empty.")
    options = _with_roles_from_a_sample(name, columns, options)
    order, is_scale = ((), True) if options.labels else _categories(columns.get(options.actual or ""), options)
    options = replace(options, labels=options.labels or order)
    dataset = _counted_quickly(name, columns, options) or _read_whole(name, columns, options)
    if dataset.rows and not options.labels and options.actual is None:
        truth = dataset.columns["actual"] or ""
        if _categories(columns.get(truth), options)[0]:
            return load_columns(name, columns, replace(options, actual=truth))
    return dataset if is_scale else replace(dataset, matrix=replace(dataset.matrix, ordered=()))


def _with_roles_from_a_sample(name: str, columns: Mapping[str, Any], options: ReadOptions) -> ReadOptions:
    """Name the truth and the predictions of a large frame from some of its rows, so that it may be counted quickly."""
    step = len(next(iter(columns.values()))) // _SAMPLE_ROWS
    if step < _SMALLEST_STEP or (options.actual and options.predicted) or options.score or options.transpose:
        return options
    step += 1 - step % 2  # Odd, so that alternating rows are both seen.
    try:
        rows = _read_whole(name, {column: _every(step, values) for column, values in columns.items()}, options).rows
    except InputError:
        return options
    assert rows is not None
    roles, predicted = rows.roles, rows.model.predicted
    plain = len(roles.models) == 1 and predicted is not None and rows.model.scores is None
    return replace(options, actual=roles.actual, predicted=(predicted or "",)) if plain else options


def _every(step: int, values: Any) -> Any:
    if isinstance(values, Coded):
        return replace(values, codes=values.codes[::step])
    return values.iloc[::step] if library_of(values) == "pandas" else values[::step]


def _categories(column: Any, options: ReadOptions) -> tuple[tuple[str, ...], bool]:
    """The order of a categorical truth, and whether it is a scale. Only a scale keeps classes that have no row."""
    library = library_of(column)
    if library == "pandas" and column.dtype == "category":
        is_scale = bool(column.cat.ordered)
    elif library == "pyarrow" and getattr(column.type, "ordered", False):
        is_scale = True
    else:
        return (), True
    coded = Coded.of(column)
    kept = np.bincount(coded.codes, minlength=len(coded.texts)) >= (not is_scale)
    names, missing = class_names(options), {"", *options.missing}
    texts = (text for text, keep in zip(coded.texts, kept, strict=True) if keep and text.strip() not in missing)
    labels = tuple(names.get(text, text) for text in texts)
    # Categories that are sets of labels, or that hold a stray "NA", are left to the rules for files.
    plain = is_scale or not any("|" in label or looks_missing(label) for label in labels)
    return labels if plain else (), is_scale


def _read_whole(name: str, columns: Mapping[str, Any], options: ReadOptions) -> Dataset:
    """As a file is read. The rows are copied, out of the caller's reach: a large frame's only in part, at first."""
    large = len(next(iter(columns.values()))) > _LARGE_ROWS

    def prepared(column: str, values: Any) -> Any:
        # DuckDB would write True as "true", and a label must not depend on which way it was counted.
        boolean = str(getattr(values, "dtype", getattr(values, "type", ""))).startswith("bool")
        whole = str(getattr(values, "dtype", "")).startswith("int")
        is_label = column in (options.actual, *options.predicted) and not whole and not _is_fractional(values)
        if isinstance(values, list) and values and isinstance(values[0], bool | np.bool_):
            boolean = True
        return Coded.of(values).as_arrow() if boolean or is_label or isinstance(values, Coded) else values

    held = {column: _copy(values) if large else values for column, values in columns.items()}
    table = table_of_columns(Workspace(), {column: prepared(column, values) for column, values in held.items()})
    table.workspace.register(held)  # pandas copies on write only while another reference is alive.
    return load_table(name, table if large else table.materialize(), options)


def _counted_quickly(name: str, columns: Mapping[str, Any], options: ReadOptions) -> Dataset | None:
    """Plain labels, counted in NumPy. None where there may be more to find: scores, weights, runs or a mistake."""
    actual, weight = options.actual, None if options.weight == NONE else options.weight
    if actual is None or len(options.predicted) != 1 or options.score not in ((), (NONE,)) or options.transpose:
        return None
    if options.count or options.cluster not in (None, NONE):
        return None
    predicted = options.predicted[0]
    roles = [actual, predicted, *filter(None, [weight])]
    if (
        len(columns.keys() & roles) < len(roles)
        or _is_fractional(columns[actual])
        or _is_fractional(columns[predicted])
    ):
        return None
    sides = Coded.of(columns[actual]), Coded.of(columns[predicted])
    weights = _weights(columns[weight]) if weight else None
    if weight and weights is None:
        return None
    tally = tally_of(*sides, weights)
    others = {column: values for column, values in columns.items() if column not in roles}
    if any(map(is_fraction, tally.actual + tally.predicted)) or _may_have_a_role(others, tally.actual):
        return None
    try:
        dataset = count_matrix(name, CountedMatrix(tally, ()), options, class_names(options))
    except InputError:
        return None  # Reading it whole names the column at fault.
    if dataset.matrix.unanswered == dataset.matrix.n:
        return None
    copies = {actual: sides[0], predicted: sides[1], weight: weights}
    kept = {column: copies[column] if column in roles else _copy(values) for column, values in columns.items()}
    settled = replace(options, score=(NONE,), weight=weight or NONE)
    rows = _RowsOnDemand(Model(predicted, predicted, None), lambda: _read_whole(name, kept, settled))
    said = [weighted_finding(weight)] if weight else []
    named = {"actual": actual, "predicted": predicted, "score": None, "weight": weight}
    one_row_a_pair = len(tally.counts) == len(sides[0]) and dataset.matrix.whole
    sampling = weight is not None and not (vocabulary.names_count(weight) or one_row_a_pair)
    return replace(dataset, findings=(*dataset.findings, *said), columns=named, rows=rows, sampling_weights=sampling)


class _RowsOnDemand(Rows):
    """Opens a database only when the rows are wanted, for a filter, a slice or a cell."""

    _read: Callable[[], Dataset]

    def __init__(self, model: Model, read: Callable[[], Dataset]) -> None:
        vars(self).update(model=model, scoring=None, scored=None, runs=None, _read=read)

    @cached_property
    def _whole(self) -> Rows:
        rows = self._read().rows
        assert rows is not None
        return rows

    @property
    def is_one_of_several(self) -> bool:
        return False

    @property
    def loaded(self) -> LoadedTable:
        return self._whole.loaded

    @property
    def spelling(self) -> Spelling:
        return self._whole.spelling


def _may_have_a_role(others: Mapping[str, Any], labels: tuple[str, ...]) -> bool:
    tests = (
        *(vocabulary.names_score, vocabulary.names_prediction, vocabulary.names_count),
        *(vocabulary.names_sample_weight, vocabulary.names_run),
    )
    classes = set(map(match_key, labels)) if others else set()
    return any(
        any(test(name) for test in tests)
        or vocabulary.parse(name).has(vocabulary.Word.SPLIT)
        or name == "0"
        or match_key(name).removeprefix("class_") in classes
        or (vocabulary.names_id(name) and _first_comes_again(values))
        for name, values in others.items()
    )


def _first_comes_again(ids: Any) -> bool:
    """As it does where several runs over the same cases are stacked."""
    try:
        values = ids.array if library_of(ids) == "pandas" else np.asarray(ids)
        return bool(np.ndim(values[0]) == 0 and (values == values[0]).sum() > 1)
    except (TypeError, ValueError, NotImplementedError):  # Lists, such as a text's token ids.
        return False


def _is_fractional(values: Any) -> bool:
    """From the top alone, to spare a column of scores from being coded."""
    if isinstance(values, Coded):
        return False
    top = values.iloc[:50] if library_of(values) == "pandas" else values[:50]
    top = top.to_pylist() if library_of(top) == "pyarrow" else top
    return any(isinstance(value, float | np.floating) and is_fraction(as_text(value)) for value in top)


def _weights(values: Any) -> Floats | None:
    weights = np.asarray(values)
    if weights.dtype.kind not in "iuf" or weights.dtype == np.float32:  # A file's rules read those by their digits.
        return None
    return weights.astype(np.float64) if weights.min() >= 0 and np.isfinite(weights.max()) else None


def _copy(values: Any) -> Any:
    library = library_of(values)
    if library == "pandas":  # From version 3, pandas copies for itself when either side is written to.
        return values.copy(deep=sys.modules["pandas"].__version__.startswith("2."))
    return values if library == "pyarrow" or isinstance(values, Coded) else values.copy()
