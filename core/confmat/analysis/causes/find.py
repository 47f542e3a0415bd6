"""The steps from one model's results to the causes of its errors."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from confmat.analysis.causes.columns import read_features
from confmat.analysis.causes.counting import Groups
from confmat.analysis.causes.features import Categories, Feature
from confmat.analysis.causes.leaks import Leaks, is_named_as_output
from confmat.analysis.causes.questions import ALL_ERRORS, Question
from confmat.analysis.causes.sample import Sample, Source
from confmat.analysis.causes.search import Candidate, search
from confmat.analysis.causes.significance import Flags
from confmat.analysis.causes.where import Writer
from confmat.analysis.column_types import column_type
from confmat.analysis.filtering import filtered_rows
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.explain.causes import Cause, Causes, Reason
from confmat.explain.conditions import Condition, OneOf, Subject
from confmat.reading.table.sql import ACTUAL
from confmat.reading.table.table import Table

MOST_CAUSES = 5
LEAST_FACTOR = 1.1
"""In a large file any slight unevenness is significant. A cause has this many times its share of the errors."""
LEAST_OF_FIRST = 0.02
"""A cause has at least this share of the first cause's extra errors."""


@dataclass(frozen=True)
class _Search:
    candidates: list[Candidate]
    searched: tuple[str, ...]
    left_out: dict[str, Reason]
    sample: int | None


def find_causes(results: Results, question: Question = ALL_ERRORS) -> Causes:
    """Where the errors gather, among the rows on show."""
    if results.edit is not None:
        raise InputError("Edited counts have no rows to search. Undo the edit first.")
    source = Source(results, question)
    found = _search(source)
    conditions = [candidate.conditions for candidate in found.candidates]
    causes = []
    if conditions:
        table = source.with_columns([each.subject.column for cause in conditions for each in cause])
        writer = Writer(table)
        filters = [" AND ".join(_sql(source, writer, each) for each in cause) for cause in conditions]
        groups = Groups.count(source, source.coded(table), [filtered_rows(table, each) for each in filters])
        causes = list(_reported(source, table, groups, found.candidates, filters))
    else:
        groups = Groups.count(source, source.cells(), [])
    causes.sort(key=lambda cause: -cause.extra_errors)
    worth_it = [cause for cause in causes if cause.extra_errors >= LEAST_OF_FIRST * causes[0].extra_errors]
    rows, errors = (float(total.sum()) for total in groups.totals)
    return Causes(
        question.topic, tuple(worth_it[:MOST_CAUSES]), rows, errors, found.searched, found.left_out, found.sample
    )


def _search(source: Source) -> _Search:
    columns, left_out = _columns_by_name(source)
    if not columns:
        return _Search([], (), left_out, None)
    sample = source.sample(columns)
    try:
        if not sample.outcomes.wrong.any():
            return _Search([], (), {}, None)
        found = read_features(sample.table, source.table.size or source.matrix.n, sample.outcomes.weights is not None)
        leaks = Leaks(sample, source.matrix.labels)
        left_out |= dict.fromkeys(found.ids, "id")
        left_out |= {name: why for name, each in found.by_column.items() if (why := leaks.reason(name, each))}
    finally:
        source.table.workspace.discard(sample.stored)
    searched = tuple(name for name in found.by_column if name not in left_out)
    features = [feature for name in searched for feature in found.by_column[name]]
    candidates = []
    if features:
        two_classes = source.matrix.pair is not None
        candidates = list(search(sample.outcomes, [*features, *_truth(source, sample)], two_classes))
    left_out = {name: left_out[name] for name in source.table.columns if name in left_out}
    return _Search(candidates, searched, left_out, len(sample.outcomes) if sample.is_partial else None)


def _columns_by_name(source: Source) -> tuple[list[str], dict[str, Reason]]:
    """The columns to read, and those that their role or name rules out."""
    roles = source.loaded.roles
    left_out: dict[str, Reason] = {}
    if cluster := source.results.dataset.cluster:
        left_out[cluster] = "cluster"
    # The column that identifies a case is read all the same: if it holds paths, their folders may matter.
    columns = [name for name in source.table.columns if name == roles.key or name not in roles.used]
    left_out |= {name: "output" for name in columns if is_named_as_output(name)}
    return [name for name in columns if name not in left_out], left_out


def _truth(source: Source, sample: Sample) -> list[Feature]:
    """The true class as a feature, so that a cause can be confined to one."""
    present, codes = np.unique(sample.actual, return_inverse=True)
    if len(present) < 2 or source.results.is_multi_label:
        return []
    labels = [source.matrix.labels[place] for place in present.tolist()]
    return [Categories(Subject(source.loaded.roles.actual), codes, labels, is_truth=True)]


def _sql(source: Source, writer: Writer, condition: Condition) -> str:
    if isinstance(condition, OneOf) and condition.subject.column == source.loaded.roles.actual:
        return _in_classes(source, writer.table, [source.matrix.index(str(label)) for label in condition.values])
    return writer.sql(condition)


def _in_classes(source: Source, table: Table, places: Collection[int]) -> str:
    """SQL for the rows of these true classes, however the file spells them."""
    column = source.loaded.roles.actual
    found = column_type(table, column)
    value = found.sql if found.kind == "number" else f"({found.sql})::VARCHAR"
    chosen = f"{source.coded(table)} WHERE {ACTUAL} IN ({', '.join(map(str, places))})"
    inside, everything = (
        [each for (each,) in table.workspace.rows(f"SELECT DISTINCT {value} FROM {rows} ORDER BY ALL")]
        for rows in (chosen, table.sql)
    )
    outside = sorted(set(everything) - {*inside, None})
    if len(inside) <= len(outside):
        return Writer(table).sql(OneOf(Subject(column), tuple(inside)))
    return Writer(table).sql(OneOf(Subject(column), tuple(outside) or (None,), negated=True))


def _reported(
    source: Source, table: Table, groups: Groups, candidates: Sequence[Candidate], filters: Sequence[str]
) -> Iterator[Cause]:
    """The candidates that are worth acting on, and no mere echo of an earlier one."""
    question, results = source.question, source.results
    scope = results.condition
    if candidates and (question.classes is not None or results.selection.skipped):
        places = range(len(source.matrix)) if question.classes is None else question.classes
        scope = _and(scope, _in_classes(source, table, set(places)))
    earlier: list[tuple[set[str], Flags]] = []
    for candidate, condition, inside in zip(candidates, filters, groups.members, strict=True):
        columns = {each.subject.column for each in candidate.conditions} - {source.loaded.roles.actual}
        is_echo = any(columns <= others and _overlap(groups, inside, rows) for others, rows in earlier)
        rows, errors = (float(total.sum()) for total in groups.by_stratum(inside))
        expected = float(groups.expected(inside).sum())
        if is_echo or errors <= expected or not groups.stands_out(inside, LEAST_FACTOR):
            continue
        earlier.append((columns, inside))
        yield Cause(
            question.topic,
            candidate.conditions,
            _and(scope, condition),
            condition,
            rows,
            errors,
            expected,
            (errors - expected) * candidate.share_not_luck,
            groups.matrix_of(inside),
            _remark(source, groups, inside),
        )


def _and(first: str | None, second: str) -> str:
    """Both conditions, with brackets only around the first, which may be the user's."""
    if first is None:
        return second
    return f"({first}) AND {second}" if "or" in first.lower() else f"{first} AND {second}"


def _overlap(groups: Groups, one: Flags, other: Flags) -> bool:
    """True if most of the smaller set of rows is in the larger."""
    both, first, second = (groups.weights[rows].sum() for rows in (one & other, one, other))
    return bool(both >= 0.5 * min(first, second))


def _remark(source: Source, groups: Groups, inside: Flags) -> str:
    if source.question.fixed is not None:
        return groups.fixed_remark(inside)
    return groups.kind_remark(inside, source.results.positive) if source.question == ALL_ERRORS else ""
