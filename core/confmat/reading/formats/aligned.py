"""Columns that are lined up for the eye, as in a printed matrix."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from confmat.reading.table.header import Row

_GAP = re.compile(r"\s*\|\s*|\s{2,}")


def aligned_rows(lines: Iterable[str]) -> Iterator[Row]:
    """Two or more spaces apart, because a name may hold one."""
    return (_GAP.split(line.strip()) for line in lines)


def unwrapped(lines: Sequence[str]) -> Sequence[str]:
    """pandas prints a wide table in blocks. Each repeats the row names, and a backslash says that another follows."""
    start = next((place for place, line in enumerate(lines) if _goes_on(line)), None)
    if start is None:
        return lines
    blocks = [list(block) for filled, block in groupby(lines[start:], lambda line: bool(line.strip())) if filled]
    header, *rows = blocks.pop(0)
    while _goes_on(header):
        if not blocks or _names(blocks[0][1:]) != _names(rows):
            return lines
        more, *rest = blocks.pop(0)
        header = f"{header.rstrip()[:-1]}  {_without_name(more)}"
        rows = [f"{row.rstrip()}  {_without_name(other)}" for row, other in zip(rows, rest, strict=True)]
    return [*lines[:start], header, *rows, *(line for block in blocks for line in ("\n", *block))]


def _goes_on(line: str) -> bool:
    return line.rstrip().endswith("  \\")


def _names(lines: Sequence[str]) -> list[str]:
    return [row[0] for row in aligned_rows(lines)]


def _without_name(line: str) -> str:
    return line.partition("  ")[2].strip() + "\n"
