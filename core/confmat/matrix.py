"""The confusion matrix: immutable, sparse counts and their labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

from confmat.errors import InputError, did_you_mean
from confmat.structs import Frozen, replace
from confmat.text import listed, plain_count, quoted

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = "NDArray[np.float64]"
Indexes: TypeAlias = "NDArray[np.int64]"
Outcome = Literal["TP", "FN", "FP", "TN"]

MAX_COUNT = 10**15  # Below 2**53, so that whole counts and their sums stay exact as floats.
_FEW_CELLS = 4096  # It is quicker to count into all of these than to sort.


class Cell(NamedTuple):
    actual: str
    predicted: str | None
    """None where the rows have no prediction."""
    size: int | float


class ConfusionMatrix(Frozen, eq=False):
    """Rows are actual and columns predicted. Column `len(labels)` holds the rows with no prediction.

    Only non-zero cells are stored, sorted by row and then column. Build one with a `from_` method.
    """

    labels: tuple[str, ...]
    rows: Indexes
    columns: Indexes
    counts: Floats
    pair: tuple[str, str] | None
    """The two classes of a binary task. Any other label is then an answer that the model invented."""
    ordered: tuple[str, ...] = ()
    """The labels as a scale, lowest first, where the user gave an order. Sorting the view does not change it."""
    is_merged: bool = False
    """Some classes were merged, so `ordered` still says which labels are classes, but is no longer a scale."""

    @classmethod
    def from_indexes(
        cls, labels: Sequence[str], rows: ArrayLike, columns: ArrayLike, counts: ArrayLike
    ) -> ConfusionMatrix:
        """Sum the counts that share a cell."""
        width = len(labels) + 1
        places = np.asarray(rows, dtype=np.int64) * width + np.asarray(columns, dtype=np.int64)
        weights = np.asarray(counts, dtype=np.float64)
        if width * width <= max(_FEW_CELLS, 16 * len(places)):  # Counting is quicker than sorting.
            sums = np.bincount(places, weights).astype(np.float64, copy=False)
            cells = filled = np.flatnonzero(sums > 0)
        else:
            distinct, which = np.unique(places, return_inverse=True)
            sums = np.bincount(which, weights, len(distinct)).astype(np.float64, copy=False)
            filled = np.flatnonzero(sums > 0)
            cells = distinct[filled]
        arrays = (*np.divmod(cells, width), sums[filled])
        for array in arrays:
            array.flags.writeable = False
        classes = labels if len(labels) == 2 else [labels[row] for row in np.bincount(arrays[0]).nonzero()[0].tolist()]
        pair = (classes[0], classes[1]) if len(classes) == 2 else None
        return cls(tuple(labels), arrays[0], arrays[1], arrays[2], pair)

    @classmethod
    def from_cells(cls, labels: Sequence[str], cells: Iterable[tuple[str, str | None, float]]) -> ConfusionMatrix:
        place = {label: index for index, label in enumerate((*labels, None))}
        triples = [(place[actual], place[predicted], count) for actual, predicted, count in cells]
        return cls.from_indexes(labels, *np.array(triples, dtype=np.float64).reshape(-1, 3).T)

    @classmethod
    def from_dense(cls, labels: Sequence[str], counts: ArrayLike) -> ConfusionMatrix:
        dense = np.asarray(counts, dtype=np.float64)
        rows, columns = np.nonzero(dense)
        return cls.from_indexes(labels, rows, columns, dense[rows, columns])

    def __len__(self) -> int:
        return len(self.labels)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ConfusionMatrix)
            and self.labels == other.labels
            and np.array_equal(self._places, other._places)
            and np.array_equal(self.counts, other.counts)
        )

    def __hash__(self) -> int:
        return hash((self.labels, self.n))

    @cached_property
    def n(self) -> float:
        return float(self.actual_totals.sum())

    @cached_property
    def diagonal(self) -> Floats:
        correct = self.rows == self.columns
        return self._sums(self.rows[correct], self.counts[correct], len(self))

    @cached_property
    def actual_totals(self) -> Floats:
        return self._sums(self.rows, self.counts, len(self))

    @cached_property
    def column_totals(self) -> Floats:
        """One for each label, then one for the rows with no prediction."""
        return self._sums(self.columns, self.counts, len(self) + 1)

    @property
    def predicted_totals(self) -> Floats:
        return self.column_totals[:-1]

    @property
    def unanswered(self) -> float:
        return float(self.column_totals[-1])

    @cached_property
    def whole(self) -> bool:
        """False where weights made a count fractional."""
        return bool((self.counts == np.floor(self.counts)).all())

    @cached_property
    def indexes(self) -> Mapping[str, int]:
        return {label: index for index, label in enumerate(self.labels)}

    def index(self, label: str) -> int:
        if label not in self.indexes:
            raise InputError(
                f"There is no class {quoted(label)}.{did_you_mean(label, self.labels)}"
                f" The classes are {listed(self.labels, 10)}."
            )
        return self.indexes[label]

    def column_label(self, column: int) -> str | None:
        return self.labels[column] if column < len(self) else None

    def count(self, row: int, column: int) -> float:
        wanted = row * (len(self) + 1) + column
        at = int(np.searchsorted(self._places, wanted))
        return float(self.counts[at]) if at < len(self.counts) and self._places[at] == wanted else 0.0

    def cells_at(self, rows: Indexes, columns: Indexes) -> Indexes:
        """The places in `counts` of these cells, which must not be empty."""
        return np.minimum(np.searchsorted(self._places, rows * (len(self) + 1) + columns), len(self.counts) - 1)

    def row(self, row: int) -> dict[int, float]:
        """The non-zero counts of one actual class, by column."""
        start, stop = np.searchsorted(self.rows, [row, row + 1])
        return dict(zip(self.columns[start:stop].tolist(), self.counts[start:stop].tolist(), strict=True))

    def cells(self) -> Iterator[Cell]:
        names = (*self.labels, None)
        for row, column, count in zip(self.rows.tolist(), self.columns.tolist(), self.counts.tolist(), strict=True):
            yield Cell(self.labels[row], names[column], plain_count(count))

    def negative_of(self, positive: str) -> str | None:
        """The other class of a binary task; None where the negatives are all the rest."""
        if self.pair is None or positive not in self.pair:
            return None
        return self.pair[positive == self.pair[0]]

    def outcome(self, row: int, column: int, positive: str) -> Outcome | None:
        """What a cell counts as. None for a blank or invented answer to a negative row of a binary task."""
        sought = self.index(positive)
        if row == sought:
            return "TP" if column == sought else "FN"
        if column == sought:
            return "FP"
        negative = self.negative_of(positive)
        return "TN" if negative is None or row == column == self.index(negative) else None

    def with_counts(self, rows: ArrayLike, columns: ArrayLike, counts: ArrayLike) -> ConfusionMatrix:
        """Other counts for the same task: a subset of the rows, an edit, or another model."""
        counted = self.from_indexes(self.labels, rows, columns, counts)
        return replace(counted, pair=self.pair, ordered=self.ordered, is_merged=self.is_merged)

    def with_count(self, row: int, column: int, count: float) -> ConfusionMatrix:
        if not 0 <= count <= MAX_COUNT:
            raise InputError(f"A count must be from 0 to {MAX_COUNT:,}.")
        others = (self.rows != row) | (self.columns != column)
        return self.with_counts(
            np.append(self.rows[others], row),
            np.append(self.columns[others], column),
            np.append(self.counts[others], count),
        )

    def regrouped(self, labels: Sequence[str], groups: Mapping[str, str] | None = None) -> ConfusionMatrix:
        """The same rows under `labels`, in that order, with each label in `groups` counted as its group."""
        place = {label: index for index, label in enumerate(labels)}
        moved = np.array([*(place[(groups or {}).get(label, label)] for label in self.labels), len(labels)])
        result = self.from_indexes(labels, moved[self.rows], moved[self.columns], self.counts)
        if not groups:
            return replace(result, pair=self.pair, ordered=self.ordered, is_merged=self.is_merged)
        listed_groups = tuple(dict.fromkeys(groups.get(label, label) for label in self.ordered))
        return replace(result, ordered=listed_groups, is_merged=True)

    def transposed(self) -> ConfusionMatrix:
        if self.unanswered:
            raise InputError("Rows with no prediction cannot become truth, so this matrix cannot be transposed.")
        swapped = self.from_indexes(self.labels, self.columns, self.rows, self.counts)
        return replace(swapped, ordered=self.ordered, is_merged=self.is_merged)

    @cached_property
    def _places(self) -> Indexes:
        return self.rows * (len(self) + 1) + self.columns

    @staticmethod
    def _sums(indexes: Indexes, counts: Floats, size: int) -> Floats:
        sums = np.bincount(indexes, counts, size).astype(np.float64)
        sums.flags.writeable = False
        return sums
