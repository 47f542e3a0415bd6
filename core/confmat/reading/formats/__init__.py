"""One small reader for each format. A reader takes a Source and returns a Table, or a matrix already Counted."""

from collections.abc import Callable
from importlib import import_module

from confmat.errors import InputError
from confmat.reading.counted import Counted
from confmat.reading.source import Source
from confmat.reading.table import Table

# By content, not by name: a name is often wrong, and a pipe has none. A reader is imported only when it is needed.
_BY_MAGIC = {
    b"PAR1": "parquet",
    b"ARROW1": "arrow",
    b"\xff\xff\xff\xff": "arrow",
    b"FEA1": "arrow",
    b"\x93NUMPY": "arrays",
    b"\xd0\xcf\x11\xe0": "spreadsheet",
}
_PICKLE = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


def read(source: Source) -> Table | Counted:
    name = next((name for magic, name in _BY_MAGIC.items() if source.start.startswith(magic)), None)
    if source.start.startswith(_PICKLE):
        raise InputError("It is a pickle, which can run code when opened. Save it as CSV, Parquet or npy instead.")
    if source.start.startswith(b"PK\x03\x04"):
        from confmat.reading.formats.archive import format_inside

        name = format_inside(source)
    if name is None:
        name = _text_format(source.read_text(4096))
    reader: Callable[[Source], Table | Counted] = import_module(f"{__name__}.{name}").read
    return reader(source)


def _text_format(start: str) -> str:
    import re

    if "\0" in start:
        raise InputError("It is not UTF-8 text or a format that confmat knows. If it is UTF-16, add --encoding utf-16.")
    if re.match(r"(?i)(\s*%[^\n]*\n)*\s*(@relation|%[^\n]*$)", start) and not re.match(r"%\S*,", start):
        return "arff"
    if re.search(r"\A([^\n,\t]*\n){0,3}?[^\n,\t\[{]{0,30}\[\[\s*[\d.]+[\d.e+-]*[\s,]", start) and '"' not in start:
        return "printed"
    if re.match(r'\s*(\{\s*["\'}]|\[\s*([\[{"\]\d-]|true|false|null))', start) and not re.match(
        r"\[[^\n]*\][,;\t]", start
    ):
        return "json_text"
    return "delimited"
