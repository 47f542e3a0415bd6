"""Where a table starts in a grid of cells, and whether its first row holds names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from confmat.reading import vocabulary
from confmat.reading.options import ReadOptions
from confmat.reading.sql import identifier, literal
from confmat.reading.table import Table
from confmat.reading.values import as_number, looks_missing, loose

Row = Sequence[str]

MOST_TITLE_ROWS = 60


@dataclass(frozen=True)
class Start:
    row: int
    """The place of the header, or of the first row of data where there is none."""
    has_header: bool
    recognised: bool = False


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if not is_blank(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_start(rows: Sequence[Row], options: ReadOptions) -> Start:
    filled = [place for place, row in enumerate(rows) if not is_blank(row)]
    if not filled:
        return Start(0, False)
    width = usual_width(rows)
    several_columns = sum(_filled_cells(rows[place]) > 1 for place in filled) > len(filled) / 2
    top = filled[:MOST_TITLE_ROWS]
    hints = {place: _role_names(rows[place], options) for place in top}
    first = next((place for place in top if not (several_columns and _is_title(rows[place], width))), top[0])
    body = [rows[place] for place in filled if place > first][:200]
    # Lines of notes may be as wide as the table, so the best row of names wins unless data came before it.
    best = max(top, key=lambda place: (min(hints[place], 2), len(rows[place]) == width))
    if hints[best] >= 2 and not any(_recurs(rows[place], rows[best + 1 : best + 50]) for place in top if place < best):
        return Start(best, True, True)
    if hints[first] or _reads_as_names(rows[first], body):
        return Start(first, True, bool(hints[first]))
    # With no header, a narrow row of labels at the top is data, not a title.
    return Start(next((place for place in top if place < first and _recurs(rows[place], body)), first), False)


def filler_condition(table: Table, header: Row | None) -> str:
    """SQL for the rows that are nothing: empty ones, and the header again where files were joined end to end."""
    columns = [identifier(name) for name in table.columns]
    spaces = "' \t\r\n\u00a0\ufeff'"
    # Each test starts with one column, so that ordinary rows cost little.
    condition = (
        f"(coalesce(trim({columns[-1]}, {spaces}), '') = '' AND trim(concat({', '.join(columns)}), {spaces}) = '')"
    )
    named = [(column, cell.strip()) for column, cell in zip(columns, header or (), strict=False)]
    if named and any(cell and as_number(cell) is None for _, cell in named):
        tests = (
            f"lower(coalesce(trim({column}, {spaces}), '')) = lower({literal(cell)})" for column, cell in named[:8]
        )
        condition += f" OR ({' AND '.join(tests)})"
    return condition


def _filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_title(row: Row, width: int) -> bool:
    # A lone name over a nameless index, as in ",0", is a header.
    lone = _filled_cells(row) == 1 and (bool(row[0].strip()) or width > 2)
    return lone or len(row) < width - 1 or (row[0].lstrip().startswith("# ") and len(row) != width)


def _role_names(row: Row, options: ReadOptions) -> int:
    asked = {vocabulary.squashed(name) for name in options.named_columns if as_number(name) is None}
    cells = {cell.strip() for cell in row[:300] if 0 < len(cell) < 80}
    named = {cell for cell in cells if vocabulary.squashed(cell) in asked - {""} or vocabulary.names_role(cell)}
    # These are labels too, and names only in company.
    labels_too = {cell for cell in named if cell.casefold() in ("true", "y", "p", "real", "correct", "gold")}
    return len(named) if named - labels_too else 0


def _recurs(row: Row, body: Sequence[Row]) -> bool:
    cells = {loose(cell) for cell in row if cell.strip()}
    return cells <= {loose(cell) for other in body for cell in other[:50]}


def _reads_as_names(row: Row, body: Sequence[Row]) -> bool:
    if not body:
        return False
    below = [
        [other[place] for other in body if place < len(other) and other[place].strip()] for place in range(len(row))
    ]
    numeric = [bool(values) and all(as_number(value) is not None for value in values) for values in below]
    cells = [cell.strip() for cell in row]
    worded = [bool(cell) and as_number(cell) is None and not looks_missing(cell) for cell in cells]
    if cells == [str(place) for place in range(len(row))]:
        return not all(numeric) and not _recurs(row, body)  # pandas' default names, unless they could be labels
    if len(row) > 1 and not cells[0] and len(set(below[0])) == len(body) and all(cells[1:]):
        return True
    seen = Counter(loose(value) for values in below[:50] for value in values)
    keys = [loose(cell) for cell in cells if cell]
    if any(key in seen for key in keys if as_number(key) is None) or len(set(keys)) < len(keys):
        return False
    if any(word and number for word, number in zip(worded, numeric, strict=True)):
        return True
    if len(row) == 1:
        return worded[0] and len(body) >= 20 and min(seen.values()) > 1
    return all(word or not cell for word, cell in zip(worded, cells, strict=True))
