"""What a column's values suggest that it holds."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.sql import identifier
from confmat.reading.table import Table
from confmat.reading.values import as_number, looks_missing, loose


class ColumnsUnclear(InputError):
    """It is a toss-up which column is which. The app asks; a report refuses."""

    def __init__(self, message: str, table: Table) -> None:
        super().__init__(message)
        self.table = table


class Column:
    def __init__(self, table: Table, name: str) -> None:
        self.table = table
        self.name = name
        self.values: Sequence[str] = table.sample[name]

    @cached_property
    def filled(self) -> list[str]:
        absent = {value for value in set(self.values) if not value.strip() or looks_missing(value)}
        return [value for value in self.values if value not in absent]

    @cached_property
    def keys(self) -> list[str]:
        """Each sampled value, with all spellings of a label made one."""
        key_of = {value: loose(value) for value in set(self.values)}
        return [key_of[value] for value in self.values]

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(self.keys) - {""}

    @cached_property
    def numbers(self) -> list[float]:
        """The values that are numbers, or nothing where words are more than a stray few."""
        if not any(as_number(value) is not None for value in self.filled[:20]):
            return []
        numbers = [number for number in map(as_number, self.filled) if number is not None]
        return numbers if len(numbers) >= 0.6 * len(self.filled) else []

    @cached_property
    def fractional(self) -> bool:
        if not self.numbers or any(not number.is_integer() for number in self.numbers):
            return bool(self.numbers)
        table = self.table
        if table.size is None or table.size == len(self.values):
            return False
        number = table.number(self.name)
        return bool(table.workspace.value(f"SELECT bool_or(isfinite({number}) AND {number} % 1 <> 0) FROM {table.sql}"))

    @property
    def unique(self) -> bool:
        return len(set(self.values)) == len(self.values)

    @property
    def is_flag(self) -> bool:
        return self.labels <= {"0", "1", "yes", "no", "y", "n", "t", "f"}

    @property
    def is_index(self) -> bool:
        """Row numbers or names that a program wrote without a heading."""
        return vocabulary.is_nameless(self.name) and self.name == self.table.columns[0] and self.unique

    @property
    def is_id(self) -> bool:
        return vocabulary.names_id(self.name) or (self.is_index and (self.table.has_header or len(self.values) > 2))

    def overlap(self, truth: Column) -> float:
        """The share of this column's answers that are among the truth's labels."""
        answers = [key for key in self.keys if key]
        if answers and any(mark in "".join(truth.labels) for mark in "|["):
            known = {part for label in truth.labels for part in _parts(label)}
            return sum(not known.isdisjoint(_parts(key)) for key in answers) / len(answers)
        return sum(key in truth.labels for key in answers) / max(1, len(answers))

    def mirrors(self, other: Column) -> bool:
        """Whether the two say the same of every row, as class numbers and class names do."""
        return len(set(zip(self.keys, other.keys, strict=True))) == len(set(self.keys)) == len(set(other.keys))


def _parts(label: str) -> list[str]:
    return [part.strip() for part in re.split(r"""[|,;\[\]"']""", label) if part.strip()] or [label]


def names_of(columns: Iterable[Column]) -> list[str]:
    return [column.name for column in columns]


def with_score_lists_spread(table: Table) -> Table:
    """A column of score lists, such as [0.1, 0.9], as a column for each place."""
    widths = {name: width for name, values in table.sample.items() if (width := _score_list_width(name, values))}
    if not widths:
        return table
    expressions = {}
    for name in table.columns:
        scores = f"TRY_CAST({identifier(name)} AS DOUBLE[])"
        places = range(widths.get(name, 0))
        spread = {
            f"{name}_{place}": f"if(len({scores}) = {len(places)}, {scores}[{place + 1}], NULL)" for place in places
        }
        expressions.update(spread or {name: identifier(name)})
    spread_table = table.selecting(expressions)
    return spread_table if table.size is None else spread_table.kept


def _score_list_width(name: str, values: Sequence[str]) -> int:
    if not (vocabulary.names_score(name) or vocabulary.names_prediction(name)):
        return 0
    filled = [value for value in values[:200] if value]
    if not filled or not all(value.startswith("[") for value in filled):
        return 0
    try:
        lists = [[float(number) for number in json.loads(value)] for value in filled]
    except (ValueError, TypeError, OverflowError, RecursionError):
        return 0
    fractions = any(not number.is_integer() for numbers in lists for number in numbers)
    return len(lists[0]) if len({len(numbers) for numbers in lists}) == 1 and fractions else 0
