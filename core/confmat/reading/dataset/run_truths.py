"""The true labels of each run in their order, which show whether runs without ids are of the same cases."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from confmat.reading.columns.roles import Roles
from confmat.reading.dataset.run_layout import MOST_UNNAMED_RUNS, stray_values
from confmat.reading.table.sql import ROW
from confmat.reading.table.table import Table

_TRUTHS_COMPARED = 500
_MOST_GAPS = 3


class RunTruths(NamedTuple):
    """The true labels of one run."""

    size: int
    first: list[str]


def value_key(text: str) -> str:
    """The text without what never tells two values apart: letter case, outer spaces and Unicode's normal form."""
    return unicodedata.normalize("NFC", text).strip(" ").lower()


def value_key_sql(text: str) -> str:
    """SQL for the `value_key` of an expression."""
    return f"lower(trim(nfc_normalize({text})))"


def truths_of_runs(table: Table, roles: Roles, names: Sequence[str], condition: str) -> list[RunTruths]:
    """From the rows of a materialized table that meet a condition, the largest run first, without strays."""
    truth, run = value_key_sql(table.text(roles.actual)), ", ".join(value_key_sql(table.text(name)) for name in names)
    rows = table.workspace.rows(
        f"SELECT [{run}]::VARCHAR, count(*), min_by({truth}, {ROW}, {_TRUTHS_COMPARED})"
        f" FROM {table.sql} WHERE {condition} GROUP BY ALL ORDER BY 2 DESC, 1 LIMIT {MOST_UNNAMED_RUNS}"
    )
    strays = stray_values({key: size for key, size, *_ in rows})
    return [RunTruths(*row) for key, *row in rows if key not in strays]


def are_in_one_order(runs: Sequence[RunTruths], gaps: int) -> bool:
    """Whether the truths are one sequence but for some gaps, and one too irregular to be so by chance."""
    truths = runs[-1].first
    classes = len(set(truths))
    gaps = min(gaps, _MOST_GAPS)
    is_periodic = sum(one != later for one, later in zip(truths, truths[classes:], strict=False)) <= gaps * classes
    is_irregular = not is_periodic and sum(one != other for one, other in pairwise(truths)) > 2 * classes + 4 * gaps
    return is_irregular and all(_start_alike(truths, run.first, gaps) for run in runs)


def _start_alike(one: Sequence[str], other: Sequence[str], gaps: int) -> bool:
    """Whether the shorter is the start of the longer, but for up to `gaps` values that are missing or changed."""
    at = next((at for at, (left, right) in enumerate(zip(one, other, strict=False)) if left != right), None)
    if at is None or not gaps:
        return at is None
    skips = ((1, 0), (0, 1), (1, 1))
    return any(_start_alike(one[at + left :], other[at + right :], gaps - 1) for left, right in skips)
