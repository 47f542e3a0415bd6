"""The columns that may take a role, and what is known of their table as a whole."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import product

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.columns.layouts import Layout
from confmat.reading.columns.marks import find_marks
from confmat.reading.columns.profile import Column
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.table import Table
from confmat.reading.values import match_key
from confmat.reading.vocabulary import Word
from confmat.text import quoted

MOST_WEIGHED = 12


class Candidates:
    def __init__(
        self, table: Table, options: ReadOptions, known: Sequence[str], answers: Collection[str] | None, layout: Layout
    ) -> None:
        self.table, self.options, self.known_classes, self.layout = table, options, known, layout
        self.known_keys = set(map(match_key, known))
        self.by_name = {name: Column(table, name) for name in table.columns}
        self.truth, self.predicted = self._settled()
        self.scores = [self._named(name) for name in options.score if name != NONE or NONE in table.types]
        taken = [
            *self.scores,
            *(self._named(name) for name in (options.weight, options.count) if name and name != NONE),
        ]
        self.columns = [each for each in self.by_name.values() if each not in taken and not layout.ignores(each)]
        self.answers = [each for each in self.columns if answers is None or each.name in answers]
        self.cases = [each for each in self.answers if not each.is_id and not vocabulary.names_count(each.name)]
        self.marks = find_marks(self.columns)
        self.joined = answers is not None
        self.unnamed = not table.has_header or all(map(vocabulary.is_placeholder, table.columns))

    def _named(self, name: str) -> Column:
        return self.by_name[self.table.column(name)]

    def _settled(self) -> tuple[Column | None, list[Column]]:
        """The truth and the predictions that the options name, or else the layout."""
        truth = None if self.options.actual is None else self._named(self.options.actual)
        predicted = list(map(self._named, self.options.predicted))
        if truth and truth in predicted:
            raise InputError(f"{quoted(truth.name)} cannot be both the truth and the prediction.")
        free = {name: each for name, each in self.by_name.items() if each is not truth and each not in predicted}
        by_layout = [free[self.layout.predicted]] if self.layout.predicted in free else []
        return truth or free.get(self.layout.actual), predicted or by_layout

    @cached_property
    def family_words(self) -> set[str]:
        """The words that known models' names share. Beside small_bert and small_gpt, small_custom is a model too."""
        words = Counter(word for each in self.answers if each.parsed.has(Word.MODEL) for word in each.task)
        return {word for word, models in words.items() if models > 1 and word.isalpha()}

    @cached_property
    def decisions(self) -> set[Column]:
        """The columns that are a score cut at a threshold, or a "label" followed by its confidence."""
        scores = [each for each in (*self.scores, *self.answers) if each.is_output and each.fractional][:4]
        return {column for column in self.shortlist if any(column.is_decided_by(score) for score in scores)}

    @cached_property
    def shortlist(self) -> list[Column]:
        """The columns that a name speaks for, and the likeliest others. A few of those show that it is a toss-up."""
        tasks = self.family_words.union(*(each.task for each in self.answers if each.may_be_output))
        named = [each for each in self.columns if each.may_be_output or each.may_be_truth or tasks & each.task]
        chosen = {*named, *self._likeliest_others(named)[:MOST_WEIGHED]}
        return [each for each in self.columns if each in chosen]

    def _likeliest_others(self, named: Sequence[Column]) -> list[Column]:
        """Where a named truth has just the predicted classes, no feature needs to be looked at."""
        truths = [each for each in named if each.may_be_truth][:2]
        predictions = self.predicted or [each for each in named if each.is_prediction and not each.fractional]
        is_plain = any(one is not other and one.labels == other.labels for one, other in product(truths, predictions))
        others = (each for each in self.columns if each.strength or (not is_plain and each.may_hold_labels))
        beside = (predictions or truths or named)[:2]
        return sorted(others, key=lambda column: sorted(map(column.distance, beside)))
