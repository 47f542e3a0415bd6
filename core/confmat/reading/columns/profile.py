"""What a column's values suggest that it holds. Each fact is worked out once, from the table's sample."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from confmat.matrix import Floats
from confmat.reading import vocabulary
from confmat.reading.table.held import Sample
from confmat.reading.table.limits import MAX_COLUMNS
from confmat.reading.table.table import Table
from confmat.reading.values import as_number, is_fraction, looks_missing, match_key
from confmat.reading.vocabulary import Truth, Word

_FEW_VALUES = 40
ENOUGH_ROWS = 20
"""In fewer rows, two columns may be alike by chance."""
_MOST_COLUMNS_SEARCHED = 100
_MEMBER = re.compile(r"""[\d.]+(?= )|[^\s|,;\[\]{}"'][^|,;\[\]{}"']*""")  # NumPy parts numbers by spaces.
_FLAGS = frozenset({"0", "1", "yes", "no", "y", "n", "t", "f", "+", "na"})


class Column:
    def __init__(self, table: Table, name: str) -> None:
        self.table = table
        self.name = name
        self.parsed = vocabulary.parse(name)
        self.strength = vocabulary.truth_strength(name)
        self.says_truth = vocabulary.says_truth(name)
        self.is_outcome = self.strength <= Truth.HINTED and self.parsed.is_only(Word.OUTCOME)
        self.may_be_truth = self.is_outcome or self.strength > Truth.HINTED
        self.is_prediction = vocabulary.names_prediction(name)
        self.is_score = vocabulary.names_score(name)
        self.is_output = self.is_prediction or self.is_score
        self.is_answer = vocabulary.names_whole_answer(name.rpartition("].")[2])
        self.may_be_output = self.is_output or vocabulary.names_answer(name)
        # What it is about, without the model: "churn" for both true_churn and svm_churn_pred.
        self.task = self.parsed.subject - Word.MODEL.words - Word.ANSWER.words - Word.OFTEN_TRUTH.words

    @cached_property
    def values(self) -> Sequence[str]:
        return self.table.sample[self.name]

    @cached_property
    def _stored_numbers(self) -> Floats | None:
        sample = self.table.sample
        return sample.numbers(self.name) if isinstance(sample, Sample) else None

    @cached_property
    def floats(self) -> Floats:
        """Each of the values as a number, or else NaN."""
        if (stored := self._stored_numbers) is not None:
            return np.where(np.isfinite(stored), stored, np.nan)
        return np.array(list(map(as_number, self.values)), np.float64)

    @cached_property
    def place(self) -> int:
        return self.table.columns.index(self.name)

    @property
    def next_name(self) -> str:
        """That of the column to its right, if there is one."""
        return "".join(self.table.columns[self.place + 1 : self.place + 2])

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.values)

    @cached_property
    def filled(self) -> list[str]:
        """Some of the values that are not missing, from all over the sample."""
        present = (value for value in self.values[:: 1 + len(self.values) // _FEW_VALUES] if _is_present(value))
        return list(present) or list(filter(_is_present, self.values))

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
        """The filled values as numbers, or nothing where words are more than a stray few."""
        if self._stored_numbers is not None:
            known = self.floats[~np.isnan(self.floats)]
            return list(known[:: 1 + len(known) // _FEW_VALUES].tolist())
        numbers = [number for number in map(as_number, self.filled) if number is not None]
        return numbers if len(numbers) >= 0.6 * len(self.filled) else []

    @cached_property
    def fractional(self) -> bool:
        if self._stored_numbers is not None:
            return bool((self.floats % 1 > 0).any()) or self._has_fractions_beyond_the_sample()
        if all(map(is_fraction, self.values[:5])) and len(self.values) >= 5:
            return True  # Spares a table of many features from being read as numbers.
        if not self.numbers or any(is_fraction(value) for value in self.distinct if not value.isdigit()):
            return bool(self.numbers)
        return self._has_fractions_beyond_the_sample()

    def _has_fractions_beyond_the_sample(self) -> bool:
        # In a file that is not materialized, counting finds fractional predictions without a second scan.
        table, is_kept = self.table, self.table.size is not None
        may_be_a_score = self.is_score or (is_kept and (self.is_prediction or len(table.columns) == 2))
        if not may_be_a_score or table.size == len(self.values) or len(table.columns) > _MOST_COLUMNS_SEARCHED:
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

    @property
    def may_hold_labels(self) -> bool:
        """False for measurements and free text, unless the table has little else."""
        has_few_values = not self.fractional and len(self.distinct) <= max(100, 0.8 * len(self.values))
        return has_few_values or len(self.table.columns) <= 3

    @cached_property
    def members(self) -> set[str]:
        """The labels within its first lists or joined values. Empty for a column that has none."""
        keys = self.keys[:_FEW_VALUES]
        has_lists = any(re.search(r"[|;]|^(\w+\()?[\[{].*[\]})]$", key) for key in keys)
        return set(_MEMBER.findall(",".join(keys))) if has_lists else set()

    @cached_property
    def _sizes(self) -> Counter[str]:
        return Counter(filter(None, self.keys))

    def overlap(self, truth: Column) -> float:
        """The share of this column's answers that are among the truth's labels, in whichever row."""
        if truth.members:
            keys = self.keys[:_FEW_VALUES]
            return sum(not truth.members.isdisjoint(_MEMBER.findall(key)) for key in keys) / len(keys)
        # Where few rows have a truth, the sample may hold none of them.
        known = self.labels & (truth.labels if truth.filled else truth.classes)
        return sum(self._sizes[key] for key in known) / max(1, self._sizes.total())

    def distance(self, other: Column) -> tuple[bool, int]:
        """A sort key: the columns with the other's labels come first, and the nearest of those."""
        return other.fractional or self.overlap(other) < 0.5, abs(self.place - other.place)

    def quotes(self, truth: Column) -> bool:
        """Whether most of its values have one of the truth's labels within them."""
        labels = [set(vocabulary.words(label)) for label in truth.labels]
        texts = [set(vocabulary.words(key[-200:])) for key in self.keys[:20]]
        return 2 * sum(any(label <= text for label in labels) for text in texts) > len(texts)

    def mirrors(self, other: Column) -> bool:
        """Whether the two say the same of every row, as class numbers and class names do."""
        if self.labels == other.labels or self.unique:
            return self.keys == other.keys
        return len(set(zip(self.keys, other.keys, strict=True))) == len(set(self.keys)) == len(set(other.keys))

    def is_confidence_of(self, labels: Column) -> bool:
        """Whether it is never below 1/k, as the likeliest of k classes is. One class's score comes near 0."""
        return self.is_share and not (self.floats < 1 / max(2, len(labels.labels))).any()

    def is_decided_by(self, score: Column) -> bool:
        """Whether a threshold on the score gives this column, or it is a "label" with its confidence after it."""
        is_followed = self.parsed.words == ("label",) and self.next_name == score.name and not score.parsed.subject
        if is_followed and score.is_confidence_of(self):
            return True
        if self.fractional or len(self.distinct) > 20 or len(self.labels) != 2:
            return False
        keys, is_known = np.array(self.keys, object), ~np.isnan(score.floats)
        low, high = sorted(np.sort(score.floats[is_known & (keys == label)]).tolist() for label in self.labels)
        if min(len(low), len(high)) < 5 or not low[0] < low[-1] < high[0] < high[-1]:
            return False
        return bool(high[4] - low[-5] < (high[-1] - low[0]) / 5)  # Even a perfect model would leave a gap.

    def is_unrelated_to(self, other: Column) -> bool:
        return self.is_flag and len(self.values) >= ENOUGH_ROWS and not self.goes_with(other)

    def goes_with(self, other: Column, least: float = 0) -> bool:
        """Whether a score or two classes correlate with these two classes beyond chance, in either direction."""
        first = min(self.labels, default="")
        values = np.nan_to_num(other.floats) if other.fractional else np.array([key == first for key in other.keys])
        with np.errstate(all="ignore"):  # A column with a single value gives NaN, which passes no test.
            correlation = np.corrcoef([key == first for key in self.keys], values)[0, 1]
        return bool(abs(correlation) >= max(least, 2 / len(values) ** 0.5))


def _is_present(value: str) -> bool:
    return bool(value.strip()) and not looks_missing(value)


def names_of(columns: Iterable[Column]) -> list[str]:
    return [column.name for column in columns]
