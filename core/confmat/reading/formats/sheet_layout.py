"""What must be known of a workbook before calamine reads it.

A sheet is read as a full rectangle, so one stray cell could fill the memory. And calamine gives no merged cells of ods.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse

from confmat.errors import InputError
from confmat.reading.table.limits import check_columns, check_whole_size
from confmat.reading.table.source import Source
from confmat.structs import Struct, field
from confmat.text import quoted

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column, from 0, of a range's first cell and of its last."""

_BYTES_A_CELL = 32
_MOST_EMPTY_CELLS = 5_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>(?!</)""")
_ODS_SHEET = re.compile(rb"(?s)(<table:table\s[^<>]*)(?:/>|(?<!/)>.*?</table:table>)")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class WorkbookLayout(Struct):
    path: Path
    """The workbook, or a copy of it in which the sheets that are too large are empty."""
    refusals: dict[str, InputError] = field(default_factory=dict)
    """Why each of those sheets cannot be read."""
    merges: dict[str, list[Merge]] = field(default_factory=dict)
    is_ods: bool = False


class _Extent(Struct):
    rows: int = 0
    columns: int = 0
    filled: int = 0
    merges: list[Merge] = field(default_factory=list)


def survey(source: Source) -> WorkbookLayout:
    layout = WorkbookLayout(source.path)
    if not zipfile.is_zipfile(source.path):
        return layout  # An xls sheet is never larger than 65,536 by 256.
    with zipfile.ZipFile(source.path) as archive:
        layout.is_ods = "content.xml" in archive.namelist()
        extents = dict(_ods_extents(archive) if layout.is_ods else _xlsx_extents(archive))
        for name, extent in extents.items():
            layout.merges[name] = extent.merges
            try:
                _check(name, extent)
            except InputError as error:
                layout.refusals[name] = error
        if layout.is_ods and layout.refusals:  # calamine reads every sheet of an ods when it opens it.
            layout.path = source.workspace.temporary_path()
            _copy_ods(archive, layout, list(extents))
    return layout


def _check(name: str, extent: _Extent) -> None:
    check_columns(extent.columns)
    cells = extent.rows * extent.columns
    if cells - extent.filled > _MOST_EMPTY_CELLS and cells > 20 * extent.filled:
        raise InputError(
            f"The sheet {quoted(name)} reaches row {extent.rows:,} and column {extent.columns:,}, and is nearly empty."
            " Delete the stray cells far from the table, or save the sheet as CSV."
        )
    check_whole_size(cells * _BYTES_A_CELL)


def _xlsx_extents(archive: zipfile.ZipFile) -> Iterator[tuple[str, _Extent]]:
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").removeprefix("/").removeprefix("xl/") for link in links}
    members = {name.lower(): name for name in archive.namelist()}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if member := members.get(f"xl/{targets.get(link)}".lower()):
            with archive.open(member) as xml:
                yield sheet.get("name", ""), _xlsx_extent(xml)


def _xlsx_extent(xml: IO[bytes]) -> _Extent:
    rows, filled, letters, rest = 0, 0, {b""}, b""
    while chunk := xml.read(2**22):
        text = rest + chunk
        rest = text[-200:]  # A tag may straddle two chunks; counting one twice does no harm.
        places = _FILLED_CELL.findall(text)
        letters.update(column for column, _ in places)
        rows, filled = max([rows, *(int(row) for _, row in places)]), filled + len(places)
    return _Extent(rows, max(map(_column_number, letters)), filled)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:8].upper())))


def _ods_extents(archive: zipfile.ZipFile) -> Iterator[tuple[str, _Extent]]:
    extent, row = _Extent(), 0
    with archive.open("content.xml") as xml:
        for _, element in iterparse(xml):
            if element.tag == f"{_TABLE}table-row":
                row += _add_ods_row(extent, element, row)
                element.clear()
            elif element.tag == f"{_TABLE}table":
                yield element.get(f"{_TABLE}name", ""), extent
                extent, row = _Extent(), 0


def _add_ods_row(extent: _Extent, cells: Element, row: int) -> int:
    """Widen the extent by a row's cells, and return how many rows it stands for."""
    repeats, column = _ods_number(cells, "rows-repeated"), 0
    for cell in cells:
        last = (row + _ods_number(cell, "rows-spanned") - 1, column + _ods_number(cell, "columns-spanned") - 1)
        if last != (row, column):
            extent.merges.append(((row, column), last))
        width = _ods_number(cell, "columns-repeated")
        column += width
        if len(cell) or any(name.endswith("}value-type") for name in cell.attrib):
            extent.rows, extent.columns = row + repeats, max(extent.columns, column)
            extent.filled += width * repeats
    return repeats


def _ods_number(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _copy_ods(archive: zipfile.ZipFile, layout: WorkbookLayout, names: list[str]) -> None:
    remaining = iter(names)
    content, sheets = _ODS_SHEET.subn(
        lambda sheet: sheet[1] + b"></table:table>" if next(remaining, None) in layout.refusals else sheet[0],
        archive.read("content.xml"),
    )
    if sheets != len(names):
        raise next(iter(layout.refusals.values()))
    with zipfile.ZipFile(layout.path, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, content if name == "content.xml" else archive.read(name))
