"""Matrices anywhere in a JSON document: squares of numbers, objects of objects, or TP, FN, FP and TN."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from confmat.reading import vocabulary
from confmat.reading.crosstab.captions import Candidate, counted_and_captioned, described_by
from confmat.reading.crosstab.counted import CountedMatrix, from_outcomes, from_square
from confmat.reading.crosstab.find import find_matrices
from confmat.reading.formats.json_lines import as_cell
from confmat.reading.table.limits import MAX_COLUMNS
from confmat.reading.table.nested import Record, flattened
from confmat.structs import Frozen, replace

MATRIX_KEY = re.compile(r"(?i)confus|conf_?mat|matri[xcz]|(?<![a-z])m?cms?(?![a-z])")


class _Place(Frozen):
    """Where a value stands in the document."""

    titles: tuple[str, ...] = ()
    objects: tuple[Record, ...] = ()
    """Those that hold it, the nearest first."""
    says_matrix: bool = False
    in_records: bool = False


class _Found(Frozen):
    candidate: Candidate
    says_matrix: bool
    is_whole: bool = True


class _HasCases(Exception):
    """The document has a row for each case, which is better than its counts."""


def matrices_in(document: Any) -> list[CountedMatrix]:
    """Each matrix, captioned by the keys that lead to it. Empty if the document has the cases themselves."""
    try:
        found = list(_search(document, _Place()))
    except _HasCases:
        return []
    # Beside a confusion matrix, other squares are such things as costs, intervals and correlations.
    found = [each for each in found if each.says_matrix] or found
    found = [each for each in found if each.is_whole] or found
    return counted_and_captioned([each.candidate for each in found])


def _search(value: Any, place: _Place) -> Iterator[_Found]:
    if _is_square(value):
        if place.says_matrix or not place.in_records:
            is_whole = all(cell % 1 == 0 for row in value for cell in row)
            yield _Found(Candidate(partial(_count, value, place), place.titles), place.says_matrix, is_whole)
    elif isinstance(value, dict):
        yield from _search_object(value, place)
    elif isinstance(value, list):
        for at, member in enumerate(value):
            found = list(_search(member, replace(place, in_records=place.in_records or isinstance(member, dict))))
            if not found and (at > 1 or not isinstance(member, dict)):
                return  # A long list of something else.
            yield from (_titled_by_place(each, at, len(value), place) for each in found)


def _titled_by_place(found: _Found, at: int, size: int, place: _Place) -> _Found:
    """A list of squares may stand beside a list of their models' or labels' names."""
    lists = [value for holder in place.objects for value in holder.values() if _are_names(value, size)]
    if not lists or tuple(found.candidate.titles) != place.titles or len(found.candidate.count().labels) == size:
        return found
    return replace(found, candidate=replace(found.candidate, titles=(*place.titles, lists[0][at])))


def _search_object(record: Record, place: _Place) -> Iterator[_Found]:
    _check_has_no_cases(record, place)
    own = [_title(key, value) for key, value in record.items() if _names_the_run(key, value)]
    place = replace(place, titles=(*place.titles, *own), objects=(record, *place.objects))
    if crosstab := _crosstab(record):
        yield _Found(Candidate(partial(_described, crosstab, place), place.titles), place.says_matrix)
        return
    within: list[_Found] = []
    for key, value in record.items():
        says_matrix = bool(MATRIX_KEY.search(key))
        if isinstance(value, list | dict) and (says_matrix or not (_is_square(value) and vocabulary.names_role(key))):
            inner = replace(place, titles=(*place.titles, key), says_matrix=place.says_matrix or says_matrix)
            within += _search(value, inner)
    outcomes = [(key, as_cell(value)) for key, value in record.items() if _is_outcome(key, value)]
    if len(outcomes) == 4 and not any(each.says_matrix for each in within):
        yield _Found(Candidate(partial(from_outcomes, outcomes), place.titles), place.says_matrix)
    else:
        yield from within


def _check_has_no_cases(record: Record, place: _Place) -> None:
    if place.in_records:
        names = [".".join(path) for path, value in flattened(record) if not isinstance(value, list)]
        is_counted = any(MATRIX_KEY.search(key) or vocabulary.outcome_name(key) for key in record)
        if vocabulary.name_both_sides(names) and not is_counted:
            raise _HasCases
        return
    classes = {len(value) for value in record.values() if _is_square(value)}
    for key, value in record.items():
        is_output = isinstance(value, list) and vocabulary.names_output(key) and not MATRIX_KEY.search(key)
        if is_output and len(value) not in classes and vocabulary.name_both_sides(record):
            raise _HasCases


def _is_outcome(key: str, value: Any) -> bool:
    return vocabulary.outcome_name(key) is not None and not isinstance(value, list | dict)


def _names_the_run(key: str, value: Any) -> bool:
    if not isinstance(value, str | int) or isinstance(value, bool):
        return False
    says_which = vocabulary.names_run(key) or vocabulary.names_fold(key)
    return says_which or key.lower() in ("name", "title", "split", "dataset", "class", "label")


def _title(key: str, value: str | int) -> str:
    return value if isinstance(value, str) else f"{key} {value}"


def _is_square(value: Any) -> bool:
    if not isinstance(value, list) or len(value) < 2:
        return False
    return all(isinstance(row, list) and len(row) == len(value) and all(map(_is_number, row)) for row in value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _are_names(value: Any, size: int) -> bool:
    return isinstance(value, list) and len(value) == size and all(isinstance(name, str) for name in value)


def _crosstab(record: Record) -> CountedMatrix | None:
    """The matrix of an object that has an object of counts for each class."""
    rows = record.values()
    if not 1 < len(rows) <= MAX_COLUMNS or not all(isinstance(row, dict) and len(row) < len(rows) + 4 for row in rows):
        return None
    values = [value for row in rows for value in row.values()]
    if not all(map(_is_number, values)) or max(values, default=0) <= 1:
        return None
    across = list(dict.fromkeys(key for row in rows for key in row))
    if any(map(vocabulary.outcome_name, across)):
        return None
    grid = [["", *across], *([name, *(as_cell(row.get(key, 0)) for key in across)] for name, row in record.items())]
    return next(iter(find_matrices(grid, grid)), None)


def _count(square: Sequence[Sequence[float]], place: _Place) -> CountedMatrix:
    matrix = from_square(square)
    for holder in place.objects:
        for key, value in holder.items():
            is_listed = isinstance(value, list) and vocabulary.truth_strength(key) and not _is_square(value)
            if _are_names(value, len(square)) or is_listed:
                matrix = matrix.with_labels([as_cell(name) for name in value])
    return _described(matrix, place)


def _described(matrix: CountedMatrix, place: _Place) -> CountedMatrix:
    notes = (f"{key}: {value}" for holder in place.objects for key, value in holder.items() if isinstance(value, str))
    return described_by([matrix], notes)[0]
