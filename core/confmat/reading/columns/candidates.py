"""The columns that may take a role, and what is known of their table as a whole."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product

from confmat.reading import vocabulary
from confmat.reading.columns.layouts import Layout
from confmat.reading.columns.marks import Marks, find_marks
from confmat.reading.columns.profile import Column
from confmat.reading.table.table import Table
from confmat.reading.vocabulary import Truth, Word
from confmat.structs import Frozen

MOST_WEIGHED = 12


class Candidates(Frozen, eq=False):
    table: Table
    by_name: Mapping[str, Column]
    columns: Sequence[Column]
    answers: Sequence[Column]
    """Those that may hold a model's output."""
    truth: Column | None
    predicted: Sequence[Column]
    scores: Sequence[Column] | None
    """These three are the roles that options or a known layout have settled."""
    layout: Layout | None
    joined: bool
    """The answers came from a file of their own."""
    known_classes: Sequence[str]
    """Those that --names and --labels give, through which two columns may meet."""

    @cached_property
    def unnamed(self) -> bool:
        """Whether the table has no header, or one that a program made up."""
        made_up = all(vocabulary.is_placeholder(name) or vocabulary.names_count(name) for name in self.by_name)
        return made_up or not self.table.has_header

    @cached_property
    def marks(self) -> dict[str, Marks]:
        return {each.column: each for each in find_marks(self.columns)}

    @cached_property
    def cases(self) -> list[Column]:
        """The answers that are not ids or counts."""
        return [each for each in self.answers if not each.is_id and not vocabulary.names_count(each.name)]

    @cached_property
    def family_words(self) -> set[str]:
        """The words that known models' names share. Beside small_bert and small_gpt, small_custom is a model too."""
        words = Counter(word for each in self.answers if each.parsed.has(Word.MODEL) for word in each.task)
        return {word for word, models in words.items() if models > 1 and word.isalpha()}

    @cached_property
    def decisions(self) -> set[Column]:
        """The columns that are a score cut at a threshold, or a "label" followed by its confidence."""
        scores = [each for each in self.answers if each.is_output and each.fractional][:4]
        return {column for column in self.shortlist if any(column.is_decided_by(score) for score in scores)}

    @cached_property
    def shortlist(self) -> list[Column]:
        """The columns that a name speaks for, and the likeliest others. A few of those show that it is a toss-up."""
        tasks = self.family_words.union(*(each.task for each in self.answers if each.may_be_output))
        named = [
            each
            for each in self.columns
            if each.may_be_output or each.is_outcome or each.strength > Truth.HINTED or tasks & each.task
        ]
        chosen = {*named, *self._likeliest_others(named)[:MOST_WEIGHED]}
        return [each for each in self.columns if each in chosen]

    def _likeliest_others(self, named: Sequence[Column]) -> list[Column]:
        """Where a named truth has just the predicted classes, no feature needs to be looked at."""
        truths = (
            [self.truth]
            if self.truth
            else [each for each in named if each.strength >= Truth.LABEL or each.is_outcome][:2]
        )
        predictions = self.predicted or [each for each in named if each.is_prediction and not each.fractional][:2]
        is_plain = any(one is not other and one.labels == other.labels for one, other in product(truths, predictions))
        others = (each for each in self.columns if each.strength or (not is_plain and each.may_hold_labels))
        beside = [each for each in predictions or truths or named if not each.fractional][:2]
        return sorted(
            others, key=lambda one: sorted((one.overlap(each) < 0.5, abs(one.place - each.place)) for each in beside)
        )
