"""What a column's values suggest that it holds."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from confmat.reading import vocabulary
from confmat.reading.table.limits import MAX_COLUMNS
from confmat.reading.table.table import Table
from confmat.reading.values import as_number, looks_missing, match_key

_MOST_COLUMNS_SEARCHED = 100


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
        key_of = {value: match_key(value) for value in set(self.values)}
        return [key_of[value] for value in self.values]

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(self.keys) - {""}

    @cached_property
    def classes(self) -> frozenset[str]:
        """With those too rare to be in the sample, where the table is kept."""
        table = self.table
        if table.size is None or table.size == len(self.values):
            return self.labels
        found = table.workspace.rows(f"SELECT DISTINCT {table.text(self.name)} FROM {table.sql} LIMIT {MAX_COLUMNS}")
        return (self.labels | {match_key(value) for (value,) in found}) - {""}

    @cached_property
    def numbers(self) -> list[float]:
        """The values that are numbers, or nothing where words are more than a stray few."""
        if not any(as_number(value) is not None for value in self.filled[:: 1 + len(self.filled) // 20]):
            return []
        numbers = [number for number in map(as_number, self.filled) if number is not None]
        return numbers if len(numbers) >= 0.6 * len(self.filled) else []

    @cached_property
    def fractional(self) -> bool:
        if not self.numbers or any(not number.is_integer() for number in self.numbers):
            return bool(self.numbers)
        table = self.table
        # A score may be whole in every sampled row. In a file not yet kept, counting finds fractional predictions.
        could_be_a_score = vocabulary.names_score(self.name) or (
            table.size is not None and (vocabulary.names_prediction(self.name) or len(table.columns) == 2)
        )
        if not could_be_a_score or table.size == len(self.values) or len(table.columns) > _MOST_COLUMNS_SEARCHED:
            return False
        number = table.number(self.name)
        return bool(
            table.workspace.rows(f"SELECT 1 FROM {table.sql} WHERE isfinite({number}) AND {number} % 1 <> 0 LIMIT 1")
        )

    @property
    def is_share(self) -> bool:
        return bool(self.numbers) and 0 <= min(self.numbers) <= max(self.numbers) <= 1

    @property
    def unique(self) -> bool:
        return len(set(self.values)) == len(self.values)

    @property
    def is_flag(self) -> bool:
        return self.labels <= {"0", "1", "yes", "no", "y", "n", "t", "f", "+", "na"}

    @property
    def is_index(self) -> bool:
        """Row numbers or names that a program wrote without a heading."""
        is_first = vocabulary.is_nameless(self.name) and self.name == self.table.columns[0]
        return is_first and self.unique and not self.fractional

    @property
    def is_id(self) -> bool:
        return vocabulary.names_id(self.name) or (self.is_index and (self.table.has_header or len(self.values) > 2))

    @cached_property
    def members(self) -> frozenset[str]:
        """The labels within lists or joined values. Empty for a column that has none."""
        joined = any(mark in "".join(self.labels) for mark in "|[{;")
        return frozenset(part for label in self.labels if joined for part in _parts(label))

    def overlap(self, truth: Column) -> float:
        """The share of this column's answers that are among the truth's labels."""
        answers = [key for key in self.keys if key]
        if answers and truth.members:
            return sum(not truth.members.isdisjoint(_parts(key)) for key in answers) / len(answers)
        return sum(key in truth.labels for key in answers) / max(1, len(answers))

    def mirrors(self, other: Column) -> bool:
        """Whether the two say the same of every row, as class numbers and class names do."""
        if self.labels == other.labels:
            return self.keys == other.keys
        return len(set(zip(self.keys, other.keys, strict=True))) == len(set(self.keys)) == len(set(other.keys))


def _parts(label: str) -> list[str]:
    return [part.strip() for part in re.split(r"""[|,;\[\]{}"']|(?<=[\d.]) +(?=\d)""", label) if part.strip()] or [
        label
    ]


def names_of(columns: Iterable[Column]) -> list[str]:
    return [column.name for column in columns]
