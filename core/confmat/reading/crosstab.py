"""Recognises a counted matrix in a grid of cells, as people and programs lay one out."""

import os.path
import re
from collections.abc import Callable, Iterable, Sequence

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.counted import (
    Counted,
    from_outcomes,
    outcome_name,
    rates_error,
    several_matrices_error,
    tally_of_grid,
)
from confmat.reading.header import Row, is_blank
from confmat.reading.limits import MAX_COLUMNS
from confmat.reading.values import DOT_GROUPED, as_count, loose
from confmat.text import quoted

_TOTALS = frozenset({"all", "total", "totals", "sum", "grandtotal", "rowtotal", "columntotal", "support"})
_SUMMARIES = frozenset({"precision", "recall", "accuracy", "f1", "classerror", "error", "rate"})
_AXIS_WORD = r"(actual|true|truth|gold|observed|reference|predicted|prediction|pred)"
_MOST_TITLE_ROWS = 8


def find_matrix(head: Sequence[Row], read_all: Callable[[], Iterable[Row]]) -> Counted | None:
    """The matrix that a grid holds, or None for an ordinary table, which its `head` is enough to show."""
    top = _trimmed(head[:300])
    for read in (_named_cells, _labelled, _bare):
        if read(top, False) is not None:
            whole = _trimmed(row for row, _ in zip(read_all(), range(4 * MAX_COLUMNS), strict=False))
            found = read(whole, True)
            if isinstance(found, Counted):
                return found
    return None


def _trimmed(rows: Iterable[Row]) -> list[list[str]]:
    grid = [[cell.strip() for cell in row] for row in rows if not is_blank(row)]
    for row in grid:
        while not row[-1]:
            row.pop()
    indent = min((next(place for place, cell in enumerate(row) if cell) for row in grid), default=0)
    return [row[indent:] for row in grid]


def _named_cells(grid: list[list[str]], whole: bool) -> Counted | bool | None:
    """TP, FN, FP and TN as a header over one row, or down the side."""
    for place, row in enumerate(grid[:_MOST_TITLE_ROWS]):
        if len({outcome_name(cell) for cell in row[:100]} - {None}) == 4 and grid[place + 1 :]:
            if any(map(vocabulary.says_truth, (cell for cell in row if not outcome_name(cell)))):
                return None
            if len(grid) > place + 2:
                raise several_matrices_error()
            pairs = zip(row, grid[place + 1], strict=False)
            return from_outcomes([(name, count) for name, count in pairs if outcome_name(name)])
    down = [(row[0], row[1]) for row in grid if len(row) == 2 and outcome_name(row[0]) and as_count(row[1]) is not None]
    return from_outcomes(down) if len(down) == 4 and len(grid) < 20 else None


def _labelled(grid: list[list[str]], whole: bool) -> Counted | bool | None:
    """Class names along the top and down the side."""
    for place in range(min(len(grid) - 1, _MOST_TITLE_ROWS)):
        header, body = grid[place], grid[place + 1 :]
        # pandas prints the name of the rows on a line of its own, under the name of the columns.
        side_name = body[0][0] if len(body[0]) == 1 and len(body) > 1 else None
        body = body[1:] if side_name else body
        block = body[: next((at for at, row in enumerate(body) if not _is_counts(row)), len(body))]
        if not block or len(header) < 2:
            continue
        if max(map(len, block)) == len(header) + 1:
            header = ["", *header]
        if max(map(len, block)) > len(header) or as_count(header[0]) is not None:
            continue
        (down, down_prefix), (across, across_prefix) = _axis([row[0] for row in block]), _axis(header[1:])
        if not _same_classes(down, across):
            continue
        if not whole:
            return True
        if any(_is_counts(row) and len(row) > 2 for row in body[len(block) :]) or header in body:
            raise several_matrices_error()
        above = " ".join(grid[place - 1]) if place and len("".join(grid[place - 1]).split()) <= 2 else ""
        corner = re.split(r"\s*(?:[\\/|]|\bvs\b\.?)\s*", header[0], maxsplit=1)
        down_name = f"{down_prefix} {side_name or corner[0]}"
        across_name = f"{across_prefix} {header[0] if side_name else ' '.join(corner[1:])} {above}"
        counts = [_counts([*row[1:], *[""] * (len(header) - len(row))]) for row in block]
        return _oriented(*_without_margins(down, across, counts, block), down_name, across_name)
    return None


def _bare(grid: list[list[str]], whole: bool) -> Counted | bool | None:
    """A square of numbers, perhaps under one row of class names."""
    start = next((place for place, row in enumerate(grid[:_MOST_TITLE_ROWS]) if _is_numbers(row)), None)
    if start is None or any(len(row) > 1 and any(map(vocabulary.names_role, row)) for row in grid[:start]):
        return None
    size, body = len(grid[start]), grid[start:]
    if len(body) > size + 1 or not all(_is_numbers(row) and len(row) == size for row in body):
        return None
    if not whole:
        return True
    places = [str(place) for place in range(size)]
    if len(body) == size + 1 and body[0] == places and any(cell not in places for row in body for cell in row):
        body = body[1:]
    if len(body) != size:
        return None
    named = (
        start > 0
        and len(set(grid[start - 1])) == size
        and not any(" ".join(row).lower().startswith("confusion") for row in grid[start - 1 : start])
    )
    return square(body, grid[start - 1] if named else None)


def square(rows: Sequence[Row], labels: Sequence[str] | None = None) -> Counted:
    names = tuple(labels or map(str, range(len(rows))))
    if any(len(row) != len(names) for row in rows) or len(rows) != len(names) or not all(map(_is_numbers, rows)):
        raise InputError("It is not a square of counts, with one row and one column for each class.")
    if any(cell.endswith("%") for row in rows for cell in row):
        raise rates_error()
    tally = tally_of_grid(names, names, [_counts(row) for row in rows])
    return Counted(tally, names, named=labels is not None, oriented=False)


def _is_numbers(cells: Row) -> bool:
    return len(cells) > 1 and all(as_count(cell) is not None for cell in cells)


def _is_counts(row: Row) -> bool:
    return (
        len(row) > 1 and bool(row[0]) and all(cell in ("", "-", ".") or as_count(cell) is not None for cell in row[1:])
    )


def _counts(cells: Row) -> list[float]:
    return [as_count(cell) or 0.0 for cell in cells]


def _axis(labels: list[str]) -> tuple[list[str], str]:
    """The labels without the affix that the whole axis shares, such as "Actual ", and that affix."""
    classes = [label for label in labels if vocabulary.squashed(label) not in _TOTALS | _SUMMARIES]
    shared = re.match(rf"(?i){_AXIS_WORD}( ?(class|label))?[\s:=_.-]+", os.path.commonprefix(classes))  # noqa: RUF071
    if shared:
        return [label.removeprefix(shared[0]) for label in labels], shared[0]
    suffix = re.search(rf"(?i)[\s_.-]+\(?{_AXIS_WORD}\)?$", classes[0]) if classes else None
    if suffix and all(label.endswith(suffix[0]) for label in classes):
        return [label.removesuffix(suffix[0]) for label in labels], suffix[0]
    return labels, ""


def _same_classes(down: list[str], across: list[str]) -> bool:
    rows, columns = ({loose(label) for label in axis} for axis in (down, across))
    numbered_rows = down == [str(place) for place in range(len(down))] and len(down) > 2 * len(across) + 1
    shared = len(rows & columns)
    return (
        len(set(down)) == len(down) and shared > 0 and 2 * shared >= min(len(rows), len(columns)) and not numbered_rows
    )


def _without_margins(
    down: list[str], across: list[str], counts: list[list[float]], written: list[list[str]]
) -> tuple[list[str], list[str], list[list[float]]]:
    def class_places(labels: list[str], others: list[str], lines: Sequence[Sequence[float]]) -> list[int]:
        names = [vocabulary.squashed(label) for label in labels]
        places = [at for at, name in enumerate(names) if name not in _SUMMARIES or labels[at] in others]
        for at in [at for at in places if names[at] in _TOTALS]:
            rest = [place for place in places if place != at]
            if all(abs(line[at] - sum(line[place] for place in rest)) < 0.01 for line in lines):
                places = rest
            elif names[at] not in ("all", "support"):  # Either can be a class.
                raise InputError(f"The margin {quoted(labels[at])} is not the sum of its counts. Mend it or remove it.")
        return places

    def ordinary(labels: list[str]) -> list[int]:
        return [at for at, label in enumerate(labels) if vocabulary.squashed(label) not in _SUMMARIES | _TOTALS]

    cells = [
        written[row][column + 1]
        for row in ordinary(down)
        for column in ordinary(across)
        if column + 1 < len(written[row])
    ]
    if any(cell.endswith("%") for cell in cells):
        raise rates_error()
    dotted = [cell for cell in cells if "." in cell]
    if dotted and all(re.fullmatch(DOT_GROUPED, cell) for cell in dotted):
        raise InputError(
            f"The count {quoted(dotted[0])} could be a fraction or thousands. Write counts as plain digits."
        )
    columns = class_places(across, down, [counts[row] for row in ordinary(down)])
    rows = class_places(down, across, [[line[column] for line in counts] for column in ordinary(across)])
    kept = [[counts[row][column] for column in columns] for row in rows]
    return [down[row] for row in rows], [across[column] for column in columns], kept


def _oriented(
    down: list[str], across: list[str], counts: list[list[float]], down_name: str, across_name: str
) -> Counted:
    rows_are_truth = vocabulary.says_truth(down_name) or vocabulary.names_prediction(across_name)
    rows_are_predictions = vocabulary.names_prediction(down_name) or vocabulary.says_truth(across_name)
    tally = tally_of_grid(down, across, counts)
    if rows_are_predictions and not rows_are_truth:
        tally = tally.transposed()
    return Counted(tally, tuple(dict.fromkeys(down + across)), oriented=rows_are_truth != rows_are_predictions)
