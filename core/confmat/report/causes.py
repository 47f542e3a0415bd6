"""The causes of errors in a report."""

from __future__ import annotations

from typing import TYPE_CHECKING

from confmat.quoting import is_plain_in_double_quotes, shell_word
from confmat.records.causes import CauseRow, CauseTable
from confmat.report.section import Section
from confmat.text import visible

if TYPE_CHECKING:
    from confmat.explain.causes import Causes

_EXPECTED = "Expected is the rate that cases of the same true classes have elsewhere."


def cause_table(causes: Causes) -> CauseTable:
    rows = [
        CauseRow(each.where, each.rows, each.errors, each.expected_errors, each.extra_errors, each.text)
        for each in causes
    ]
    return CauseTable(causes.topic.name, rows, causes.searched, dict(causes.left_out), causes.notes)


def cause_section(table: CauseTable) -> Section:
    rows = (
        CauseRow(visible(row.where), row.rows, row.errors, row.expected_errors, row.extra_errors, visible(row.text))
        for row in table.rows
    )
    notes = [_EXPECTED, *table.notes] if table.rows else table.notes
    return Section(f"Where {visible(table.topic)} gather", notes=list(map(visible, notes)), causes=tuple(rows))


def as_option(where: str) -> str:
    """The option to paste into a shell."""
    return f'--where "{where}"' if is_plain_in_double_quotes(where) else f"--where {shell_word(where)}"
