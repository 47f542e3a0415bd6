"""Zip containers: xlsx, ods and npz. Also the guard around libraries that read a whole file."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from confmat.errors import InputError
from confmat.reading.table.limits import check_whole_size
from confmat.reading.table.source import Source
from confmat.task import Cancelled
from confmat.text import visible


@contextmanager
def damaged_unless_read(kind: str) -> Iterator[None]:
    """Parsers of binary formats fail in many ways on a damaged file, a Rust panic among them."""
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:
        raise InputError(f"It is a damaged or incomplete {kind} file ({visible(str(error))[:120]}).") from None


def format_inside(source: Source) -> str:
    with damaged_unless_read("xlsx, ods or npz"), zipfile.ZipFile(source.path) as archive:
        members = archive.infolist()
    check_whole_size(sum(member.file_size for member in members))
    names = {member.filename for member in members}
    if all(name.endswith(".npy") for name in names):
        return "arrays"
    if "content.xml" in names or "xl/workbook.xml" in names:
        return "spreadsheet"
    if "_journal/start.json" in names or {"header.json", "summaries.json"} <= names:
        return "inspect_log"
    if "xl/workbook.bin" in names:
        raise InputError("It is a binary workbook (xlsb). Save it as xlsx or CSV.")
    raise InputError("It is a zip archive. Unpack it, and open the file inside.")
