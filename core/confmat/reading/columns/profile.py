"""What a column's values suggest that it holds. Each fact is worked out once, from the table's sample."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from confmat.reading import vocabulary
from confmat.reading.table.limits import MAX_COLUMNS
from confmat.reading.table.table import Table
from confmat.reading.values import as_number, is_fraction, looks_missing, match_key

ORDERS_BEYOND_CHANCE = 500
"""A score splits two groups by chance in one of the orders that their rows can have. This many rule chance out."""
_MOST_COLUMNS_SEARCHED = 100
_MOST_ANSWERS_UNWRAPPED = 500
_FLAGS = frozenset({"0", "1", "yes", "no", "y", "n", "t", "f", "+", "na"})


class Column:
    def __init__(self, table: Table, name: str) -> None:
        self.table = table
        self.name = name
        self.parsed = vocabulary.parse(name)
        self.values: Sequence[str] = table.sample[name]
        # A plain dict would make a cycle that keeps the table alive.
        self._overlaps: WeakKeyDictionary[Column, float] = WeakKeyDictionary()

    @cached_property
    def place(self) -> int:
        return self.table.columns.index(self.name)

    @cached_property
    def is_named(self) -> bool:
        """Whether its name suggests any role."""
        name = self.name
        return bool(vocabulary.truth_strength(name)) or vocabulary.names_output(name) or vocabulary.names_answer(name)

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.values)

    @cached_property
    def filled(self) -> list[str]:
        absent = {value for value in self.distinct if not value.strip() or looks_missing(value)}
        return [value for value in self.values if value not in absent]

    @cached_property
    def keys(self) -> list[str]:
        """Each sampled value, with all spellings of a label made one."""
        key_of = {value: match_key(value) for value in self.distinct}
        return [key_of[value] for value in self.values]

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(self.keys) - {""}

    @cached_property
    def classes(self) -> frozenset[str]:
        """Its labels, with those too rare to be in the sample, where the table is materialized."""
        table = self.table
        if table.size is None or table.size == len(self.values):
            return self.labels
        if table.held:
            return frozenset(map(match_key, table.coded(self.name).used()[:MAX_COLUMNS])) - {""} | self.labels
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
        if all(map(is_fraction, self.values[:5])) and len(self.values) >= 5:
            return True  # Spares a table of many features from being read as numbers.
        if any(map(is_fraction, self.distinct)):
            return bool(self.numbers)
        return self._has_fractions_beyond_the_sample()

    def _has_fractions_beyond_the_sample(self) -> bool:
        table = self.table
        # In a file that is not materialized, counting finds fractional predictions without this second scan.
        could_be_a_score = vocabulary.names_score(self.name) or (
            table.size is not None and (vocabulary.names_prediction(self.name) or len(table.columns) == 2)
        )
        if not could_be_a_score or table.size == len(self.values) or len(table.columns) > _MOST_COLUMNS_SEARCHED:
            return False
        if not self.numbers:
            return False
        if table.held:
            return any(map(is_fraction, table.coded(self.name).used()))
        number = table.number(self.name)
        fraction = f"SELECT 1 FROM {table.sql} WHERE isfinite({number}) AND {number} % 1 <> 0 LIMIT 1"
        return bool(table.workspace.rows(fraction))

    @property
    def is_share(self) -> bool:
        return bool(self.numbers) and 0 <= min(self.numbers) <= max(self.numbers) <= 1

    @property
    def unique(self) -> bool:
        return len(self.distinct) == len(self.values)

    @property
    def is_constant(self) -> bool:
        return len(self.distinct) == 1 < len(self.values)

    @property
    def is_flag(self) -> bool:
        return len(self.distinct) < 20 and self.labels <= _FLAGS

    @property
    def is_index(self) -> bool:
        """Row numbers or names that a program wrote without a heading."""
        is_placed = self.place == 0 or self.name.startswith("__index")
        return vocabulary.is_nameless(self.name) and is_placed and self.unique and not self.fractional

    @cached_property
    def is_id(self) -> bool:
        if vocabulary.is_nameless(self.name):
            return self.is_index and (self.table.has_header or len(self.values) > 2)
        return vocabulary.names_id(self.name)

    @cached_property
    def members(self) -> frozenset[str]:
        """The labels within lists or joined values. Empty for a column that has none."""
        joined = any(mark in "".join(self.labels) for mark in "|[{;")
        return frozenset(part for label in self.labels if joined for part in _parts(label))

    @cached_property
    def _sizes(self) -> Counter[str]:
        return Counter(filter(None, self.keys))

    def overlap(self, truth: Column) -> float:
        """The share of this column's answers that are among the truth's labels, in whichever row."""
        if truth not in self._overlaps:
            answers = self._sizes
            # Where few rows have a truth, the sample may hold none of them.
            known = (truth.labels if truth.filled else truth.classes).intersection(answers)
            if not known and vocabulary.names_answer(self.name) and len(answers) < _MOST_ANSWERS_UNWRAPPED:
                from confmat.reading.labels.unwrapping import bare_answer

                known = frozenset(key for key in answers if match_key(bare_answer(key)) in truth.labels)
            if truth.members:
                known = frozenset(key for key in answers if not truth.members.isdisjoint(_parts(key)))
            self._overlaps[truth] = sum(answers[key] for key in known) / max(1, answers.total())
        return self._overlaps[truth]

    def mirrors(self, other: Column) -> bool:
        """Whether the two say the same of every row, as class numbers and class names do."""
        if self.labels == other.labels:
            return self.keys == other.keys
        return len(set(zip(self.keys, other.keys, strict=True))) == len(set(self.keys)) == len(set(other.keys))

    def follows(self, score: Column, closely: bool = False) -> bool:
        """Whether some threshold on the score gives this column, in more rows than chance could explain.

        `closely` asks for many scores next to it on both sides, where even a perfect model would leave a gap.
        """
        if len(self.labels) != 2:
            return False
        rows = list(zip(self.keys, map(as_number, score.values), strict=True))
        sides = ([value for key, value in rows if key == label and value is not None] for label in self.labels)
        low, high = sorted(map(sorted, sides))
        if not low or low[-1] >= high[0] or math.comb(len(low) + len(high), len(low)) <= ORDERS_BEYOND_CHANCE:
            return False
        span, is_inside = high[-1] - low[0], low[0] < low[-1] and high[0] < high[-1]
        return not closely or (min(len(low), len(high)) >= 5 and high[4] - low[-5] < span / 5 and is_inside)


def _parts(label: str) -> list[str]:
    parts = re.split(r"""[|,;\[\]{}"']|(?<=[\d.]) +(?=\d)""", label)
    return [part.strip() for part in parts if part.strip()] or [label]


def names_of(columns: Iterable[Column]) -> list[str]:
    return [column.name for column in columns]
