"""From columns in memory to a Dataset."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from confmat.api.coding import Coded, copied, is_fractional, library_of
from confmat.api.counter import count_in_memory, plain_roles
from confmat.errors import InputError
from confmat.reading.dataset.dataset import Dataset
from confmat.reading.load import class_names, load_table
from confmat.reading.options import ReadOptions
from confmat.reading.table.frames import table_of_columns
from confmat.reading.table.workspace import Workspace
from confmat.reading.values import looks_missing
from confmat.structs import replace

_LARGE_ROWS = 200_000


def load_columns(name: str, columns: Mapping[str, Any], options: ReadOptions) -> Dataset:
    """What a file of the same columns would give. A categorical truth also gives the order of the classes."""
    if not columns or not len(next(iter(columns.values()))):
        raise InputError("There is nothing to count: it is empty.")
    plain = None if options.squared_weights else plain_roles(columns, options)
    truth = plain[0].actual if plain else options.actual
    order, is_scale = ((), True) if options.labels else _categories(columns.get(truth or ""), options)
    options = replace(options, labels=options.labels or order)
    dataset = count_in_memory(name, columns, plain, options, partial(_read_whole, name)) if plain else None
    dataset = dataset or _read_whole(name, columns, options)
    found = dataset.columns.get("actual")
    if truth is None and not options.labels and _categories(columns.get(found or ""), options)[0]:
        return load_columns(name, columns, replace(options, actual=found))
    return dataset if is_scale else replace(dataset, matrix=replace(dataset.matrix, ordered=()))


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
    is_large = len(next(iter(columns.values()))) > _LARGE_ROWS
    held = {column: copied(values) if is_large else values for column, values in columns.items()}
    labels = (options.actual, *options.predicted)
    prepared = {column: _for_duckdb(held[column], column in labels) for column in held}
    table = table_of_columns(Workspace(), prepared, options.named_columns)
    table.workspace.register(held)  # pandas copies on write only while another reference is alive.
    return load_table(name, table if is_large else table.materialize(), options)


def _for_duckdb(values: Any, is_label: bool) -> Any:
    """Labels as Python writes them. DuckDB would write True as "true", and both counters must agree."""
    kind = str(getattr(values, "dtype", getattr(values, "type", "")))
    is_boolean = kind.startswith("bool") or (isinstance(values, list) and isinstance(values[0], bool | np.bool_))
    is_text = is_label and not kind.startswith("int") and not is_fractional(values)
    return Coded.of(values).as_arrow() if is_boolean or is_text or isinstance(values, Coded) else values
