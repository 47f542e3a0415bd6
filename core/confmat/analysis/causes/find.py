"""The steps from one model's results to the causes of its errors."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from confmat.analysis.causes.candidates import find_candidates
from confmat.analysis.causes.counting import Groups
from confmat.analysis.causes.questions import ALL_ERRORS, WRONG, Question, within_class
from confmat.analysis.causes.sample import Source
from confmat.analysis.causes.search import Candidate
from confmat.analysis.causes.significance import Flags
from confmat.analysis.causes.where import Writer
from confmat.analysis.filtering import filtered_rows
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.explain.causes import Cause, Causes
from confmat.explain.conditions import Condition
from confmat.reading.table.sql import ACTUAL
from confmat.reading.table.table import Table
from confmat.structs import replace
from confmat.task import current_task

MOST_CAUSES = 5
LEAST_FACTOR, LEAST_LATER_FACTOR = 1.1, 1.25
"""In a large file any slight unevenness is significant. The first cause has this many times its share of the errors,
and so has each later one."""
LEAST_NEW = 0.5
"""This share of a cause's extra errors remains once the causes before it are allowed for."""
LEAST_OF_FIRST = 0.02
"""A cause has at least this share of the first cause's extra errors."""


def find_causes(results: Results, question: Question = ALL_ERRORS) -> Causes:
    """Where the errors gather, among the rows on show."""
    if results.edit is not None:
        raise InputError("Edited counts have no rows to search. Undo the edit first.")
    source = Source(results, question)
    found = find_candidates(source)
    causes, groups = _causes(source, found.candidates)
    causes.sort(key=lambda cause: -cause.extra_errors)
    worth_it = [cause for cause in causes if cause.extra_errors >= LEAST_OF_FIRST * causes[0].extra_errors]
    rows, errors = (float(total.sum()) for total in groups.totals)
    return Causes(
        question.topic, tuple(worth_it[:MOST_CAUSES]), rows, errors, found.searched, found.left_out, found.sample
    )


def _in_classes(source: Source, writer: Writer, places: Collection[int] | None) -> str | None:
    """SQL for the rows of these true classes, however the file spells them. None if that is every row."""
    if places is None:
        if not source.results.selection.skipped:
            return None
        places = range(len(source.matrix))
    rows = f"{source.coded(writer.table)} WHERE {ACTUAL} IN ({', '.join(map(str, places))})"
    return writer.having_values_of(source.loaded.roles.actual, rows)


def _distinct(groups: Groups, candidates: Sequence[Candidate]) -> Iterator[int]:
    """The places of the candidates that are worth acting on, and no mere echo of an earlier one."""
    earlier: list[tuple[set[str], Flags]] = []
    given_earlier = groups
    for place, (candidate, inside) in enumerate(zip(candidates, groups.members, strict=True)):
        columns = {each.subject.column for each in candidate.conditions}
        extra = groups.extra(inside)
        if extra <= 0 or not groups.stands_out(inside, LEAST_LATER_FACTOR if earlier else LEAST_FACTOR):
            continue
        is_echo = any(columns <= others and groups.overlap(inside, rows) >= 0.5 for others, rows in earlier)
        if not is_echo and given_earlier.extra(inside) >= LEAST_NEW * extra:
            earlier.append((columns, inside))
            given_earlier = given_earlier.allowing_for(inside)
            yield place


def _causes(source: Source, candidates: Sequence[Candidate]) -> tuple[list[Cause], Groups]:
    """The candidates as they hold over all of the file's rows."""
    if not candidates:
        return [], Groups.count(source, source.cells(), [])
    current_task().pause()
    results, question = source.results, source.question
    table = source.with_columns([each.subject.column for found in candidates for each in found.conditions])
    writer = Writer(table, not all(map(source.table.is_text, source.table.columns)))
    conditions = [tuple(sorted(each.conditions, key=_in_order_of(source.table))) for each in candidates]
    filters = [writer.all_of(each) for each in conditions]
    groups = Groups.count(source, source.coded(table), [filtered_rows(table, each) for each in filters])
    meeting = groups.members
    classes = [None if each.label is None else source.matrix.index(each.label) for each in candidates]
    members = [
        rows if only is None else rows & (groups.actual == only) for rows, only in zip(meeting, classes, strict=True)
    ]
    groups = replace(groups, members=members)
    in_run = [writer.having_values_of(name, source.coded(table)) for name in results.selection.shown_run.values]
    causes = []
    for place in _distinct(groups, candidates):
        candidate, inside = candidates[place], members[place]
        narrower = question if candidate.label is None else within_class(results, question, candidate.label)
        in_classes = _in_classes(source, writer, narrower.classes)
        rows, errors = (float(total.sum()) for total in groups.by_stratum(inside))
        extra = groups.extra(inside)
        causes.append(
            Cause(
                topic=narrower.topic,
                conditions=conditions[place],
                where=_all_of(results.condition, *in_run, in_classes, filters[place]),
                filter=filters[place],
                rows=rows,
                errors=errors,
                expected_errors=max(0, errors - extra),
                extra_errors=extra * candidate.share_not_luck,
                matrix=groups.matrix_of(meeting[place]),
                cell=groups.worst_cell(inside),
                remark=_remark(source, narrower, groups, inside),
            )
        )
    return causes, groups


def _in_order_of(table: Table) -> Callable[[Condition], int]:
    return lambda condition: table.columns.index(condition.subject.column)


def _all_of(users: str | None, *ours: str | None) -> str:
    """All the conditions that there are. Only the user's own can need brackets."""
    if users and re.search(r"(?i)\bor\b", users):
        users = f"({users})"
    return " AND ".join(filter(None, (users, *ours)))


def _remark(source: Source, question: Question, groups: Groups, inside: Flags) -> str:
    if question.fixed is not None:
        return groups.fixed_remark(inside)
    if question.error != WRONG:
        return ""
    return groups.kind_remark(inside, source.results.positive, names_class=question.classes is None)
