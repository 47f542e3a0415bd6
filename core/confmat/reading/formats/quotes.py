"""Stray quotation marks. Two of them make valid CSV of all the lines between, which would then count as one row."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from confmat.reading.table.header import Row
from confmat.reading.table.limits import MAX_LINE_BYTES
from confmat.reading.table.source import Source
from confmat.reading.table.sql import identifier, literal, literals
from confmat.reading.values import as_number
from confmat.structs import Frozen

_MOST_KNOWN_VALUES = 500
_LINE_BREAK = re.compile(r"\r\n|[\r\n]")
_QUOTE, _LINE_FEED, _RETURN = b'"\n\r'


def may_have_rows_in_quotes(source: Source, separator: str, width: int) -> bool:
    """False if no quoted cell has a line break and a row's separators. The bytes show that quicker than the cells."""
    starts_a_cell = np.zeros(256, bool)
    starts_a_cell[[ord(separator), _QUOTE, _LINE_FEED, _RETURN]] = True
    unclosed = b""
    for chunk in source.chunks_of_lines():
        if not unclosed and b'"' not in chunk:
            continue
        text = b"\n" + unclosed + chunk.removeprefix(codecs.BOM_UTF8) + b"\n"
        codes = np.frombuffer(text, np.uint8)
        quotes = np.flatnonzero(codes == _QUOTE)
        before, after = codes[quotes[::2] - 1], codes[quotes[1::2] + 1]
        if not starts_a_cell[before].all() or len(unclosed) > MAX_LINE_BYTES:
            return True  # After a quote in the middle of a cell, the others no longer pair by their order.
        # Two quotes together stand for one within a cell.
        opening, closing = quotes[::2][before != _QUOTE], quotes[1::2][after != _QUOTE]
        unclosed = text[opening[-1] : -1] if len(opening) > len(closing) else b""
        breaks = np.flatnonzero((codes == _LINE_FEED) | (codes == _RETURN))
        cells = np.searchsorted(closing, breaks)
        cells = np.unique(cells[(cells < len(closing)) & (np.searchsorted(opening, breaks) > cells)])
        spans = zip(opening[cells].tolist(), closing[cells].tolist(), strict=True)
        if any(text.count(ord(separator), start, end) >= width - 1 for start, end in spans):
            return True
    return False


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
        """Whether the cell's first line ends as a row does, and its last starts as one does."""
        lines = [line.split(self.separator) for line in _LINE_BREAK.split(cells[place])]
        width, first, last = len(self.columns), lines[0], lines[-1]
        if len(lines) < 2 or len(first) < width - place or len(last) < place + 1:
            return False
        if width == 1:
            return True  # In a list of labels, no label has a line break.
        ends = [*enumerate(first[len(first) - (width - place - 1) :], place + 1), *enumerate(last[:place])]
        between = [cell for line in lines[1:-1] if len(line) == width for cell in enumerate(line)]
        if len(first) + len(last) == width + 1:
            return self._fit([*ends, *between], cells)
        # The text beside the quote has separators of its own, as prose does, so it takes more to be sure.
        return self._fit(ends, cells) and self._fit(between, cells)

    def _fit(self, placed: Sequence[tuple[int, str]], own: Row) -> bool:
        """Whether enough of these cells, each with the place of its column, are values of the table."""
        return sum(self._fits(cell.strip(), column, own) for column, cell in placed) >= min(2, len(self.columns) - 1)

    def _fits(self, cell: str, column: int, own: Row) -> bool:
        values = self.columns[column]
        if values and all(as_number(value) is not None for value in values):
            return as_number(cell) is not None
        return cell in own or cell in values or any(cell in others for others in self.columns[:100])

    def suspicion_sql(self, names: Sequence[str], line_break: str) -> str:
        """SQL for a row with a cell that Python should look at: it may hold rows."""
        known = Counter[str]()
        for values in self.columns[:100]:
            known.update({value: count for value, count in values.items() if len(value) < 80})
        commonest = literals(value for value, _ in known.most_common(_MOST_KNOWN_VALUES))
        mark, width = literal(self.separator), len(names)
        first, last = (f"string_split(regexp_extract(cell, '{line}'), {mark})" for line in (r"^[^\r\n]*", r"[^\r\n]*$"))
        inside = f"list_transform({first}[2:] || {last}[:-2], lambda part: trim(part))"
        has_label = f"list_has_any({inside}, {commonest})"
        is_prose = f"contains(cell, {literal(self.separator + ' ')})"
        widths = f"[len(string_split(line, {mark})) FOR line IN string_split(cell, {literal(line_break)})[2:-2]]"
        holds_rows = (
            f"CASE WHEN NOT contains(cell, {literal(line_break)}) OR len({first}) + len({last}) <= {width} THEN false"
            f" WHEN len({first}) + len({last}) = {width + 1} THEN {has_label} OR NOT {is_prose}"
            f" ELSE {has_label} AND list_contains({widths}, {width}) END"
        )
        cells = ", ".join(map(identifier, names))
        has_lines = f"contains(concat({cells}), {literal(line_break)})"
        return f"if({has_lines}, len(list_filter([{cells}], lambda cell: {holds_rows})) > 0, false)"
