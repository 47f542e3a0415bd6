"""Totals and metrics that people write below their cases, such as "Accuracy,0.93". They are no cases."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

import numpy as np

from confmat.finding import Finding
from confmat.reading import vocabulary
from confmat.reading.crosstab.axes import is_margin
from confmat.reading.table.header import Row
from confmat.reading.table.sql import ROW
from confmat.reading.table.table import Table
from confmat.reading.vocabulary import Word
from confmat.structs import replace
from confmat.text import counted, listed

_MOST_ROWS = 30
_MOST_WORDS = 5
_FIRST_COLUMNS = 8
_HEADINGS = ("summary", "metric", "metrics")
_SUMMARY_WORDS = {*Word.RIGHT.words, *Word.WRONG.words, *_HEADINGS, "value", "average", "mean", "std", "count"}
_FIGURE = re.compile(r"[-+(]?[\d.,][\d\s.,/%()±eE+-]*|#[A-Z/0]+[!?]")  # Or a spreadsheet's #DIV/0!
_NAME_THEN_FIGURE = re.compile(rf"\s*[:=]\s*(?:{_FIGURE.pattern})$")


def names_summary(cell: str) -> bool:
    """Whether a cell reads like "Total", "Macro F1" or "Accuracy: 93%"."""
    if len(cell) > 60:
        return False
    name = _NAME_THEN_FIGURE.sub("", cell)
    words = vocabulary.words(name)
    if not words or len(words) > _MOST_WORDS:
        return False
    parts = (name, *words, *name.split())
    return any(
        is_margin(part) or part in _SUMMARY_WORDS or vocabulary.names_metric(part) or vocabulary.outcome_name(part)
        for part in parts
    )


def reads_as_summary(row: Row) -> bool:
    """Whether a row starts with the name of a summary, and holds nothing but such names and figures."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if not cells or not names_summary(cells[0]):
        return False
    return all(_FIGURE.fullmatch(cell) or names_summary(cell) for cell in cells[1:])


def summary_findings(rows: Sequence[Row]) -> tuple[Finding, ...]:
    if not rows:
        return ()
    text = f"Left out {counted(len(rows), 'summary row')} below the cases: {listed(map(_name, rows), 4)}."
    return (Finding("summary-rows", text),)


def without_summary_rows(table: Table, missing: Collection[str] = ()) -> Table:
    """A materialized table without the summaries at its end. Those that `missing` names stay, and are skipped."""
    if table.size is None or table.stated:
        return table
    last = _last_rows(table, table.columns[:_FIRST_COLUMNS], 1)
    if not last or (_name(last[0]) and not names_summary(_name(last[0]))):
        return table
    named = list(takewhile(reads_as_summary, _last_rows(table, table.columns, _MOST_ROWS)))
    above = [values[: len(values) - len(named)] for values in table.sample.values()]
    footer = list(takewhile(lambda row: _name(row) not in missing and _is_unlike(row, above), named))
    if not footer:
        return table
    cases = replace(table, findings=(*table.findings, *summary_findings(footer[::-1])))
    return cases.where(f"{ROW} < {table.size - len(footer)}")


def _last_rows(table: Table, columns: Sequence[str], count: int) -> list[Row]:
    """The last row first."""
    size = table.size or 0
    texts = table.texts(columns, np.arange(max(0, size - count), size))
    return list(zip(*map(reversed, texts), strict=True))


def _name(row: Row) -> str:
    return next((cell.strip() for cell in row if cell.strip()), "")


def _is_unlike(row: Row, columns: Sequence[Sequence[str]]) -> bool:
    """Whether the row's name is no label, and a column of labels holds something new, which tells it from a case."""
    if any(_name(row) in values for values in columns):
        return False
    labels = [(cell, values) for cell, values in zip(row, columns, strict=True) if 2 * len(set(values)) <= len(values)]
    is_heading = _name(row).lower() in _HEADINGS
    has_figures = any(map(str.isdigit, "".join(row)))
    return (is_heading or has_figures) and any(_is_new(cell, values) for cell, values in labels)


def _is_new(cell: str, labels: Sequence[str]) -> bool:
    """Whether a cell is none of the labels, nor a number so near theirs that it may be a rare class."""
    numbers = [int(label) for label in set(labels) if label.isdecimal() and len(label) < 9]
    is_near = cell.isdecimal() and len(cell) < 9 and bool(numbers) and int(cell) <= max(numbers) + 2
    return bool(labels) and cell not in labels and not is_near
