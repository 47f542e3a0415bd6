"""Where a table starts in a grid of cells, and whether its first row holds names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from confmat.reading import vocabulary
from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table
from confmat.reading.values import as_number, looks_missing, match_key

Row = Sequence[str]

HEAD_ROWS = 300
"""How many rows are looked at to tell what a file holds."""

_MOST_TITLE_ROWS = 60
_CELLS_AT_EACH_END = 150
_LABELS_TOO = frozenset({"true", "y", "p", "real", "correct", "gold", "human", "expert", "manual"})
_SPACES = "' \t\r\n\u00a0\ufeff'"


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


def find_start(rows: Sequence[Row], asked: Sequence[str] = ()) -> Start:
    """`asked` are the columns that the user named."""
    filled = [place for place, row in enumerate(rows) if not is_blank(row)]
    if not filled:
        return Start(0, False)
    top, width = filled[:_MOST_TITLE_ROWS], usual_width(rows)
    several_columns = sum(_filled_cells(rows[place]) > 1 for place in filled) > len(filled) / 2
    first = next((place for place in top if not (several_columns and _is_title(rows[place], width))), top[0])
    body = [rows[place] for place in filled if place > first]
    hints = {place: min(2, _role_names(rows, place, asked)) for place in top}
    # Lines of notes may be as wide as the table, so the best row of names wins unless data came before it.
    best = max(top, key=lambda place: (hints[place], len(rows[place]) == width))
    if hints[best] == 2 and not any(_recurs(rows[place], rows[best + 1 : best + 50]) for place in top if place < best):
        return Start(best, True, True)
    named_by_place = bool(asked) and all(map(vocabulary.is_nameless, asked)) and all(rows[first])
    if hints[first] or (not named_by_place and _reads_as_names(rows[first], body)):
        return Start(first, True, bool(hints[first]))
    # With no header, a narrow row of labels at the top is data, not a title.
    return Start(next((place for place in top if place < first and _recurs(rows[place], body)), first), False)


def blank_condition(table: Table) -> str:
    """SQL for an empty row. It starts with one column, so that ordinary rows cost little."""
    columns = [identifier(name) for name in table.columns if table.is_text(name)]
    if len(columns) < len(table.columns):
        return "false"
    starts_with_ink = f"coalesce({columns[-1]}, '') BETWEEN '!' AND '~'"
    return f"if({starts_with_ink}, false, trim(concat({', '.join(columns)}), {_SPACES}) = '')"


def filler_condition(table: Table, header: Row | None, keep_blanks: bool = False) -> str | None:
    """SQL for the rows that are nothing: empty ones, and the header again where files were joined end to end."""
    conditions = [] if keep_blanks else [blank_condition(table)]
    named = [(identifier(name), cell.strip()) for name, cell in zip(table.columns, header or (), strict=False)]
    if any(cell and as_number(cell) is None for _, cell in named):
        # After a byte-order mark, quotes are read as text.
        bare = "lower(trim(coalesce(trim({}, {}), ''), '\"'))"
        tests = (f"{bare.format(column, _SPACES)} = lower({literal(cell)})" for column, cell in named[:8])
        column, name = max(named[:8], key=lambda pair: len(pair[1]))
        # Trimming is slow, so a quick look at one column comes first.
        conditions.append(f"if(contains(lower({column}), lower({literal(name)})), {' AND '.join(tests)}, false)")
    return " OR ".join(conditions) or None


def _filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_title(row: Row, width: int) -> bool:
    # A lone name over a nameless index, as in ",0", is a header.
    lone = _filled_cells(row) == 1 and (bool(row[0].strip()) or width > 2)
    return lone or len(row) < width - 1 or (row[0].lstrip().startswith("# ") and len(row) != width)


def _keys(row: Row) -> list[str]:
    ends = row if len(row) <= 2 * _CELLS_AT_EACH_END else [*row[:_CELLS_AT_EACH_END], *row[-_CELLS_AT_EACH_END:]]
    return [cell.lstrip("\ufeff").strip() for cell in ends]


def _role_names(rows: Sequence[Row], place: int, asked: Sequence[str]) -> int:
    """How many of a row's cells name a role. One that comes again further down, such as "target", is a label."""
    wanted = {vocabulary.squashed(name) for name in asked if as_number(name) is None} - {""}
    cells = {cell for cell in _keys(rows[place]) if 0 < len(cell) < 80 and not cell[0].isdigit()}
    named = {cell for cell in cells if vocabulary.squashed(cell) in wanted or vocabulary.names_role(cell)}
    if {cell.casefold() for cell in named} <= _LABELS_TOO:
        return 0
    own = sorted(_keys(rows[place]))
    below = [keys for keys in map(_keys, rows[place + 1 :]) if not named.isdisjoint(keys)]
    is_pair_of_labels = len(own) > 1 and len(cells) == 1 and own.count(*cells) > 1 and own in map(sorted, below)
    labels = {key for keys in below if sorted(keys) != own for key in keys}
    if named & labels and any(map(vocabulary.names_answer, cells - labels)):
        return 1
    return 0 if is_pair_of_labels else len(named - labels)


def _recurs(row: Row, body: Sequence[Row]) -> bool:
    cells = {match_key(cell) for cell in row if cell.strip()}
    return cells <= {match_key(cell) for other in body for cell in other[:50]}


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _reads_as_names(row: Row, body: Sequence[Row]) -> bool:
    """For a first row with no name that confmat knows: is it unlike the rows below it?"""
    if not body:
        return False
    cells = _keys(row)
    rows = [_keys(other) for other in body]
    below = [[other[at] for other in rows if at < len(other) and other[at]] for at in range(len(cells))]
    numeric = [bool(values) and all(as_number(value) is not None for value in values) for values in below]
    if list(row) == [str(place) for place in range(len(row))]:  # pandas' default names, unless they could be data
        whole = all(value.lstrip("-").isdigit() for values in below for value in values)
        return not whole and not (len(row) == 2 and cells[1] in below[1]) and (len(row) > 1 or "0" not in below[0])
    if len(cells) > 1 and not cells[0] and len(set(below[0])) == len(body) and all(cells[1:]):
        return True  # Over an index.
    worded = [bool(cell) and as_number(cell) is None and not looks_missing(cell) for cell in cells]
    words = [cell for cell, is_word in zip(cells, worded, strict=True) if is_word]
    seen = Counter(match_key(value) for values in below[:50] for value in values)
    shapes = {_shape(value) for values in below[:50] for value in values[:20]}
    if len(set(words)) < len(words) or any(match_key(word) in seen or _shape(word) in shapes for word in words):
        return False
    if any(word and number for word, number in zip(worded, numeric, strict=True)):
        return True
    if len(cells) == 1:
        return worded[0] and len(body) >= 20 and min(seen.values()) > 1
    return len(words) == _filled_cells(cells)
