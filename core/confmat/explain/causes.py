"""What the search for causes of errors found, as data and in sentences."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, overload

from confmat.explain.conditions import Condition, HasWord, describe
from confmat.finding import Finding
from confmat.matrix import ConfusionMatrix
from confmat.structs import Frozen
from confmat.text import counted, format_count, format_percent, listed, visible

Reason = Literal["id", "output", "confidence", "gives-away", "cluster", "vector"]

CAVEAT = "These conditions go with the errors, which does not prove that they bring them about."
_REASONS: Mapping[Reason, tuple[str, str]] = {
    "id": ("an id", "ids"),
    "output": ("an output of a model or of the evaluation", "outputs of a model or of the evaluation"),
    "confidence": ("it behaves as the model's confidence does", "they behave as the model's confidence does"),
    "gives-away": ("it alone tells which cases are wrong", "each alone tells which cases are wrong"),
    "cluster": ("it marks the clusters", "they mark the clusters"),
    "vector": ("lists of numbers", "lists of numbers"),
}


class Topic(Frozen):
    """The words for what a search counts as an error."""

    name: str = "errors"
    """Such as `misses of "cat"`."""
    one: str = "error"
    many: str = "errors"
    rows: str = "cases"
    """The rows among which they are sought, such as `"cat" rows`."""

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]


class Cause(Frozen):
    """A set of rows with more errors than their true classes lead one to expect."""

    topic: Topic
    conditions: tuple[Condition, ...]
    where: str
    """SQL in the file's own columns that selects exactly the rows counted."""
    filter: str
    """The conditions alone as SQL, without the filter in force or the classes that a narrower question keeps to."""
    rows: float
    errors: float
    expected_errors: float
    """The errors of these rows at the rates that their true classes have elsewhere."""
    extra_errors: float
    """Errors beyond those expected, less the part that the search is likely to owe to luck."""
    matrix: ConfusionMatrix
    """The counts of all the rows that meet the conditions."""
    cell: tuple[str, str | None]
    """The true and the predicted class with most of its errors."""
    remark: str = ""
    """What else is worth knowing of these errors, such as "mostly misses"."""

    @property
    def rate(self) -> float:
        return self.errors / self.rows

    @property
    def expected_rate(self) -> float:
        return self.expected_errors / self.rows

    @property
    def description(self) -> str:
        """Such as `region is "west" and age is 65 or more`."""
        return describe(self.conditions)

    @property
    def words(self) -> dict[str, tuple[str, ...]]:
        """By column, the words that the rows have. They are in lower case."""
        found: dict[str, tuple[str, ...]] = {}
        for condition in self.conditions:
            if isinstance(condition, HasWord) and not condition.negated:
                found[condition.subject.column] = (*found.get(condition.subject.column, ()), *condition.words)
        return found

    @property
    def context(self) -> str:
        """What follows the rate, such as "of 880 rows, against 10% expected"."""
        rows = f"{format_count(_rounded(self.rows))} {self.topic.rows}"
        return f"of {rows}, against {format_rate(self.expected_rate)} expected"

    @property
    def cost(self) -> str:
        """Such as "About 210 extra errors, mostly misses"."""
        extra = counted(about(self.extra_errors), f"extra {self.topic.one}", f"extra {self.topic.many}")
        luck = " after allowing for luck" if self.extra_errors < 0.9 * (self.errors - self.expected_errors) else ""
        return f"About {extra}{luck}{', ' if self.remark else ''}{self.remark}"

    @property
    def text(self) -> str:
        figures = f"{format_rate(self.rate)} {self.context}. {self.cost}."
        return f"{self.topic.title} gather where {self.description}: {figures}"

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        shown = ("where", "rows", "errors", "expected_errors", "extra_errors")
        return f"Cause({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


@dataclass(frozen=True, repr=False)
class Causes(Sequence[Cause]):
    """The causes, those with the most extra errors first, and what was searched for them."""

    topic: Topic
    found: tuple[Cause, ...]
    rows: float
    errors: float
    searched: tuple[str, ...]
    left_out: Mapping[str, Reason]
    """The columns that were not searched, apart from those with the labels, scores and weights."""
    sample: int | None = None
    """How many rows were searched, if not all. The counts are always those of all rows."""

    @overload
    def __getitem__(self, index: int) -> Cause: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Cause]: ...
    def __getitem__(self, index: int | slice) -> Cause | Sequence[Cause]:
        return self.found[index]

    def __len__(self) -> int:
        return len(self.found)

    def __repr__(self) -> str:
        lines = [f"{number}. {cause.text}" for number, cause in enumerate(self.found, 1)]
        return "\n".join([*lines, *self.notes])

    @property
    def notes(self) -> list[str]:
        """How to read the outcome, and what was searched and what was not."""
        return [self._verdict, *self._what_was_searched(), *self._what_was_left_out()]

    @property
    def _verdict(self) -> str:
        topic = self.topic
        if self.found:
            return CAVEAT
        if not self.errors:
            return f"There are no {topic.name} to explain."
        if not self.searched:
            return (
                "There is no column to search. Add what you know of each case, such as its text, source, date or"
                " features, as further columns."
            )
        total = counted(_rounded(self.errors), topic.one, topic.many)
        return f"No cause stands out: no condition gathers the {total} beyond what chance and the classes explain."

    @property
    def finding(self) -> Finding | None:
        """The first cause, in one line."""
        if not self.found:
            return None
        first = self.found[0]
        rate, expected = format_rate(first.rate), format_rate(first.expected_rate)
        text = f"{first.topic.title} gather where {first.description}: {rate} wrong, against {expected} expected."
        return Finding("errors-gather", text, first.extra_errors)

    @property
    def _rows(self) -> str:
        return f"{format_count(_rounded(self.rows))} {self.topic.rows}"

    def _what_was_searched(self) -> Iterator[str]:
        if not self.searched:
            return
        names = ", ".join(map(visible, self.searched[:6])) + (", …" if len(self.searched) > 6 else "")
        yield (
            f"Searched {counted(len(self.searched), 'column')} ({names}) for values, ranges, blanks, periods, words"
            " and lengths, alone and up to three together."
        )
        if self.sample is not None:
            yield f"The search read a sample of {self.sample:,} cases. The counts are those of all {self._rows}."

    def _what_was_left_out(self) -> Iterator[str]:
        parts = []
        for reason, (one, many) in _REASONS.items():
            if names := [name for name, given in self.left_out.items() if given == reason]:
                parts.append(f"{listed(names, 4)} ({one if len(names) == 1 else many})")
        if parts:
            yield f"Left out: {'; '.join(parts)}."


def format_rate(share: float) -> str:
    """A percentage with about two significant digits."""
    return format_percent(share, 0 if share >= 0.095 else 1 if share >= 0.0095 else 2)


def about(number: float) -> float:
    """An estimate, to two significant digits. Only a weighted one can be under 1."""
    return float(f"{number:.2g}") if number >= 10 or number < 1 else float(round(number))


def _rounded(count: float) -> float:
    """Weighted counts lose their fractions once those no longer matter."""
    return float(round(count)) if count >= 100 else count
