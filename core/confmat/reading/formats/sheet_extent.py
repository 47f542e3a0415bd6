"""How far a workbook's cells reach. A sheet is read as a full rectangle, so one stray cell could fill the memory."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import iterparse

from confmat.errors import InputError
from confmat.reading.table.limits import check_columns, check_whole_size

_BYTES_A_CELL = 32
_MOST_EMPTY_CELLS = 5_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>(?!</)""")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Extent = tuple[int, int, int]
"""Rows, columns and filled cells."""


def check_extents(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return  # An xls sheet is never larger than 65,536 by 256.
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name == "content.xml" or (name.startswith("xl/") and name.endswith(".xml")):
                with archive.open(name) as member:
                    for extent in _ods_extents(member) if name == "content.xml" else [_xlsx_extent(member)]:
                        _check(*extent)


def _check(rows: int, columns: int, filled: int) -> None:
    check_columns(columns)
    if rows * columns - filled > _MOST_EMPTY_CELLS and rows * columns > 20 * filled:
        raise InputError(
            f"A sheet reaches row {rows:,} and column {columns:,}, and is nearly empty."
            " Delete the stray cells far from the table, or save the sheet as CSV."
        )
    check_whole_size(rows * columns * _BYTES_A_CELL)


def _xlsx_extent(member: IO[bytes]) -> Extent:
    rows, filled, letters, rest = 0, 0, {b""}, b""
    while chunk := member.read(2**22):
        text = rest + chunk
        rest = text[-200:]  # A tag may straddle two chunks; counting one twice does no harm.
        places = _FILLED_CELL.findall(text)
        letters.update(column for column, _ in places)
        rows, filled = max([rows, *(int(row) for _, row in places)]), filled + len(places)
    return rows, max(map(_column_number, letters)), filled


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:8].upper())))


def _ods_extents(member: IO[bytes]) -> Iterator[Extent]:
    row = rows = columns = filled = 0
    for _, element in iterparse(member):
        if element.tag == f"{_TABLE}table-row":
            repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            row, column = row + repeats, 0
            for cell in element:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                column += width
                if len(cell) or any(name.endswith("}value-type") for name in cell.attrib):
                    rows, columns, filled = row, max(columns, column), filled + width * repeats
            element.clear()
        elif element.tag == f"{_TABLE}table":
            yield rows, columns, filled
            row = rows = columns = filled = 0
