"""A crosstab: class names along the top and down the side, perhaps with margins and the names of its axes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import numpy as np

from confmat.errors import InputError
from confmat.matrix import Floats
from confmat.reading import vocabulary
from confmat.reading.crosstab.axes import SUMMARIES, TOTALS, Axis, corner_names, is_margin, matched, rows_are_truth
from confmat.reading.crosstab.counted import CountedMatrix, rates_error, several_matrices_error, tally_of_grid
from confmat.reading.table.header import Row
from confmat.reading.values import DOT_GROUPED, as_count, class_key
from confmat.text import listed, quoted

Grid = list[list[str]]

MOST_TITLE_ROWS = 12
_BESIDE_ITS_SHARE = re.compile(r"\s*\([\d.,]+ ?%\)$")


@dataclass(frozen=True)
class Crosstab:
    down: Axis
    across: Axis
    cells: Grid
    rows_are_truth: bool | None
    below: Grid
    """The lines that follow it."""

    def counted(self) -> CountedMatrix:
        self._check_alone()
        rows, columns = self._places(self.down, self.across), self._places(self.across, self.down)
        columns = [at for at in columns if not self._is_notes(at)]
        counts = np.array([[_count(cell) or 0.0 for cell in row] for row in self.cells])
        columns = self._without_derived(columns, counts[rows])
        plain_rows, plain_columns = _without_totals(self.down, rows), _without_totals(self.across, columns)
        self._check_counts([self.cells[row][column] for row in plain_rows for column in plain_columns])
        rows = _classes(self.down, rows, counts[:, plain_columns])
        columns = _classes(self.across, columns, counts[plain_rows].T)
        down, across = [self.down.labels[at] for at in rows], [self.across.labels[at] for at in columns]
        tally = tally_of_grid(down, across, counts[np.ix_(rows, columns)])
        tally = tally.transposed() if self.rows_are_truth is False else tally
        return CountedMatrix(
            tally, tuple(filter(None, dict.fromkeys(down + across))), oriented=self.rows_are_truth is not None
        )

    def _is_notes(self, column: int) -> bool:
        has_words = any(_count(row[column]) is None for row in self.cells)
        return has_words and class_key(self.across.labels[column]) not in self.down.classes

    def _without_derived(self, columns: list[int], counts: Floats) -> list[int]:
        """A column that no row is named for may hold each row's size, or a rate beside whole counts."""
        names = self.across.labels
        own = [at for at in columns if class_key(names[at]) in self.down.classes]

        def is_derived(at: int) -> bool:
            says_size = vocabulary.names_count(names[at]) or "total" in vocabulary.words(names[at])
            is_size = says_size and np.array_equal(counts[:, at], counts[:, own].sum(axis=1))
            return bool(is_size or ((counts[:, at] % 1).any() and not (counts[:, own] % 1).any()))

        return [at for at in columns if at in own or _is_total(names[at]) or not is_derived(at)]

    @staticmethod
    def _places(axis: Axis, other: Axis) -> list[int]:
        """Without precision and its like. A name such as "error" is a class where both sides have it."""
        others = set(other.labels)
        return [
            at for at, label in enumerate(axis.labels) if vocabulary.squashed(label) not in SUMMARIES or label in others
        ]

    def _check_alone(self) -> None:
        across = [label for label in self.across.labels if not is_margin(label)]
        more_counts = any(len(row) > 2 and all(_count(cell) is not None for cell in row[1:]) for row in self.below)
        if more_counts or len(set(across)) < len(across):
            raise several_matrices_error()
        for row in self.below:
            if len(row) > len(across) and class_key(row[0].removeprefix(self.down.affix)) in self.across.classes:
                self._check_counts(row[1:])

    @staticmethod
    def _check_counts(cells: Sequence[str]) -> None:
        distinct = list(dict.fromkeys(cells))
        if any(cell.endswith("%") for cell in distinct):
            raise rates_error()
        if words := [cell for cell in distinct if _count(cell) is None]:
            raise InputError(f"It looks like a matrix, but {quoted(words[0])} is not a count.")
        dotted = [cell for cell in distinct if "." in cell]
        if dotted and all(re.fullmatch(DOT_GROUPED, cell) for cell in dotted):
            raise InputError(f"The count {quoted(dotted[0])} could be a fraction or thousands. Write plain digits.")


def find_labelled(grid: Grid) -> Crosstab | None:
    for place in range(min(len(grid) - 1, MOST_TITLE_ROWS)):
        if found := _under(grid[place], grid[place + 1 :], grid[place - 1] if place else []):
            return found
        if _is_side_by_side(grid[place:]):
            raise several_matrices_error()
        if _heads_rows(grid[place], grid[-1]):
            break
    return None


def _heads_rows(row: Row, last: Row) -> bool:
    """The header of an ordinary table, as against a title or the name of an axis."""
    if len(row) != len(last):
        return False
    all_named = all(row) and len(set(row)) == len(row)
    return vocabulary.name_both_sides(row[:100]) or (
        all_named and (len(row) > 4 or any(map(vocabulary.names_role, row)))
    )


def _is_side_by_side(grid: Grid) -> bool:
    header = grid[0]
    gap = header.index("", 1) if "" in header[1:] else 0
    repeats = gap > 2 and header[1] in header[gap:]
    return repeats and _under(header[:gap], [row[:gap] for row in grid[1:]], []) is not None


def _under(header: Row, body: Grid, above: Row) -> Crosstab | None:
    # pandas prints the name of the rows on a line of its own, under the name of the columns.
    stacked = len(body[0]) == 1 and len(body) > 1
    side_name, body = (body[0][0], body[1:]) if stacked else ("", body)
    if _names_the_side(body, header):
        side_name, header, body = "".join({row[0] for row in body}), header[1:], [row[1:] for row in body]
    elif not stacked:
        side_name, body = _side_name_in_a_row(body, header)
    if len(header) < 2 or (as_count(header[0]) is not None and len(body[0]) <= len(header)):
        return None
    block = list(takewhile(lambda row: row != header and _is_counts(row, header), body))
    width = max(map(len, block), default=0)
    if width == len(header) + 1:
        header = [*header, ""] if not header[0] else ["", *header]
    names = [row[0] for row in block]
    if not block or width > len(header) or len(set(names)) < len(names):
        return None
    axes = matched(names, header[1:])
    cells = [[*row[1:], *[""] * (len(header) - len(row))] for row in block]
    if axes is None and len(names) == len(header) - 1 > 1:
        _check_same_names(names, header[1:], cells)
    if axes is None or _is_rows_of_cases(header, *axes, cells):
        return None
    down_name, across_name = (side_name, header[0]) if stacked else corner_names(header[0])
    title = set(above) - {""}
    over = " ".join(title) if len(" ".join(title).split()) <= 2 else ""
    truth = rows_are_truth(f"{axes[0].affix} {side_name} {down_name}", f"{axes[1].affix} {across_name} {over}")
    return Crosstab(*axes, cells, truth, body[len(block) :])


def _names_the_side(body: Grid, header: Row) -> bool:
    """A first column that only says "Actual" or "Predicted", in one merged cell or in every row."""
    names = {row[0] for row in body} - {""}
    return len(names) == 1 and len(body) > 1 and not header[0] and Axis((), *names).named and min(map(len, body)) > 1


def _side_name_in_a_row(body: Grid, header: Row) -> tuple[str, Grid]:
    """In print, "Actual" often stands before the class of just one row."""
    firsts = [row[0].partition(" ") for row in body[: len(header)]]
    naming = [at for at, (name, _, _) in enumerate(firsts) if Axis((), name).named]
    if len(naming) == 1 < len(firsts):
        (at,) = naming
        name, _, label = firsts[at]
        row = [*filter(None, [label]), *body[at][1:]]
        if len(row) > 2 and row[0] in header and body[at][0] not in header and len(row) == len(body[at == 0]):
            return name, [*body[:at], row, *body[at + 1 :]]
    return "", body


def _check_same_names(rows: Row, columns: Row, cells: Grid) -> None:
    down, across = Axis.readings(rows)[-1], Axis.readings(columns)[-1]
    if down.named and across.named and all(cell.isdecimal() for row in cells for cell in row):
        raise InputError(
            f"It is a matrix whose rows ({listed(down.labels, 4)}) and columns ({listed(across.labels, 4)}) share no"
            " label. Give each class the same name on both sides."
        )


@lru_cache(maxsize=4096)
def _count(cell: str) -> float | None:
    return 0.0 if cell in ("", "-", ".") else as_count(_BESIDE_ITS_SHARE.sub("", cell))


def _is_counts(row: Row, header: Row) -> bool:
    """Also with a few words among them, which are either notes to leave out or faults to name."""
    is_a_remark = row[0].endswith(":") or row[1:2] == [":"]
    cells = row[1:200]
    counts = sum(_count(cell) is not None for cell in cells)
    words = len(cells) - counts
    return counts > 0 and not is_a_remark and (not words or (words <= counts and len(row) == len(header)))


def _is_rows_of_cases(header: Row, down: Axis, across: Axis, cells: Grid) -> bool:
    """A short table can have a crosstab's shape: a truth beside its scores, or an index beside two numbered columns."""
    corner = header[0]
    if corner and class_key(corner.removeprefix(down.affix)) in down.classes:
        return True
    if not across.classes <= down.classes and vocabulary.name_both_sides(header[1:100]):
        return True
    if list(down.labels) == [str(place) for place in range(len(cells))] and len(cells) > 2 * len(across.labels):
        return True
    values = {cell for row in cells for cell in row}
    only_columns_are_marked = bool(corner and across.affix and not down.affix)
    fractions = any((_count(cell) or 0) % 1 for cell in values)
    return vocabulary.names_score(across.affix) or (only_columns_are_marked and (fractions or values <= {*down.labels}))


def _is_total(label: str) -> bool:
    return not label or vocabulary.squashed(label) in TOTALS


def _without_totals(axis: Axis, places: Sequence[int]) -> list[int]:
    return [at for at in places if not _is_total(axis.labels[at])]


def _classes(axis: Axis, places: list[int], lines: Floats) -> list[int]:
    """The places that are left when each margin is found to be the sum of the rest."""
    for at in [at for at in reversed(places) if _is_total(axis.labels[at])]:
        rest = [place for place in places if place != at]
        name = vocabulary.squashed(axis.labels[at])
        could_be_a_class = name in ("all", "support", "margin", "")
        if np.allclose(lines[at], lines[rest].sum(axis=0), rtol=0, atol=0.01) and (at > 0 or not could_be_a_class):
            places = rest
        elif not could_be_a_class:
            raise InputError(
                f"The margin {quoted(axis.labels[at])} is not the sum of its counts. Mend it or remove it."
            )
    return places
