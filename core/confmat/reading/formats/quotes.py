"""Stray quotation marks. Two of them make valid CSV of all the lines between, which would then count as one row."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from confmat.reading.table.header import Row
from confmat.reading.table.sql import identifier, literal, literals
from confmat.reading.values import as_number
from confmat.structs import Frozen

_MOST_KNOWN_VALUES = 500
_MOST_SEARCHED = 32
_LINE_BREAK = re.compile(r"\r\n|[\r\n]")


class RowShape(Frozen):
    """What a table's rows look like, to tell a quoted text of several lines from rows that a stray quote swallowed."""

    separator: str
    columns: Sequence[Counter[str]]
    """The values in each column of the first rows."""

    @classmethod
    def of(cls, separator: str, width: int, rows: Sequence[Row]) -> RowShape:
        columns = [Counter(cell.strip() for cell in cells) for cells in zip(*rows, strict=True)]
        return cls(separator, columns or [Counter() for _ in range(width)])

    def is_broken(self, cells: Row) -> bool:
        """Whether a record of several lines has the wrong number of cells, or has rows inside a cell."""
        width = len(self.columns)
        if len(cells) < width or "".join(cells[width:]).strip():
            return True
        return any(self._holds_rows(cells, place) for place in range(width))

    def _holds_rows(self, cells: Row, place: int) -> bool:
        lines = [line.split(self.separator) for line in _LINE_BREAK.split(cells[place])]
        width = len(self.columns)
        if len(lines) < 2 or len(lines[0]) != width - place or len(lines[-1]) != place + 1:
            return False
        if width == 1:
            return True  # In a list of labels, no label has a line break.
        inside = [*enumerate(lines[0][1:], place + 1), *enumerate(lines[-1][:-1])]
        inside += [cell for line in lines[1:-1] if len(line) == width for cell in enumerate(line)]
        fitting = sum(self._fits(cell.strip(), column, cells) for column, cell in inside)
        return fitting >= min(2, width - 1)

    def _fits(self, cell: str, column: int, own: Row) -> bool:
        if self.is_numeric(column):
            return as_number(cell) is not None
        return cell in own or any(cell in values for values in self.columns[:100])

    def is_numeric(self, column: int) -> bool:
        values = self.columns[column]
        return bool(values) and all(as_number(value) is not None for value in values)

    def likeliest_to_hold_quotes(self, with_numbers: bool) -> list[int]:
        """The places of the most varied columns of text. To search all of a wide table would double its time."""
        places = [place for place in range(len(self.columns)) if with_numbers or not self.is_numeric(place)]
        return sorted(places, key=lambda place: (self.is_numeric(place), -len(self.columns[place])))[:_MOST_SEARCHED]

    def suspicion_sql(self, names: Sequence[str], places: Sequence[int], line_break: str) -> str:
        """SQL for a row with a cell, at one of these places, that Python should look at: it may hold rows."""
        known = Counter[str]()
        for values in self.columns[:100]:
            known.update({value: count for value, count in values.items() if len(value) < 80})
        commonest = literals(value for value, _ in known.most_common(_MOST_KNOWN_VALUES))
        mark = literal(self.separator)
        first, last = (f"string_split(regexp_extract(cell, '{line}'), {mark})" for line in (r"^[^\r\n]*", r"[^\r\n]*$"))
        inside = f"list_transform({first}[2:] || {last}[:-2], lambda part: trim(part))"
        has_label = f"list_has_any({inside}, {commonest})"
        is_prose = f"contains(cell, {literal(self.separator + ' ')})"
        has_row_width = f"len({first}) + len({last}) = {len(names) + 1}"
        holds_rows = f"regexp_matches(cell, '[\\r\\n]') AND {has_row_width} AND ({has_label} OR NOT {is_prose})"
        cells = [identifier(names[place]) for place in places]
        has_lines = " OR ".join(f"contains({cell}, {literal(line_break)})" for cell in cells)
        return f"if({has_lines}, len(list_filter([{', '.join(cells)}], lambda cell: {holds_rows})) > 0, false)"
