"""The files of an input: opening them, naming them in refusals, and noticing when they change."""

from __future__ import annotations

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from confmat.errors import InputError
from confmat.reading import formats
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.options import ReadOptions
from confmat.reading.table.source import STANDARD_INPUT, Source, logs_beside
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import QueryError, Workspace
from confmat.structs import replace
from confmat.text import visible

T = TypeVar("T")


class InputFile:
    """A file or a folder of parts, opened once so that a pipe can be read a second time."""

    def __init__(self, name: str, workspace: Workspace, options: ReadOptions, piped: Path | None = None) -> None:
        location = str(piped) if piped and name == STANDARD_INPUT else name
        self._name, self._path = name, Path(location)
        self._is_truth = name == options.truth
        with errors_about(name):
            self._is_folder = location != STANDARD_INPUT and self._path.is_dir()
            locations = map(str, _files_of(self._path)) if self._is_folder else [location]
            self._sources = {Path(each): Source.open(each, workspace, options) for each in locations}
            self.size = sum(each.size for each in self._sources.values())

    def read(self, use: Callable[[Table | CountedMatrix], T], one_side: bool = False) -> T:
        """What `use` makes of the content. If DuckDB cannot scan it in place, it is read again, line by line."""
        with errors_about(self._name):
            try:
                return use(self._content(careful=False, one_side=one_side))
            except QueryError:
                pass
            try:
                return use(self._content(careful=True, one_side=one_side))
            except QueryError as error:
                raise InputError(f"It is damaged, or holds data that confmat cannot read ({error}).") from None

    def _content(self, careful: bool, one_side: bool) -> Table | CountedMatrix:
        sources = {path: replace(each, careful=careful, one_side=one_side) for path, each in self._sources.items()}
        if self._is_truth:
            sources = {path: each.as_truth() for path, each in sources.items()}
        if not self._is_folder:
            return formats.read(sources[self._path])
        from confmat.reading.formats.folder import read_folder

        return read_folder(self._path, sources)


def title_of(name: str) -> str:
    return "standard input" if name == STANDARD_INPUT else Path(name).name or name


def signature(names: Sequence[str]) -> list[tuple[str, int, int]]:
    """A value that changes when any of the files, a database's log or a part of a folder does."""
    found = []
    for name in names:
        try:
            for path in _files_of(Path(name)) if name != STANDARD_INPUT else ():
                status = path.stat()
                found.append((f"{path}:{status.st_ino}", status.st_size, status.st_mtime_ns))
        except (OSError, ValueError):
            found.append((name, 0, 0))
    return found


def change_check(name: str) -> Callable[[], None]:
    """A function that raises InputError once the file is no longer as it is now."""
    before = signature([name])

    def check_unchanged() -> None:
        if signature([name]) != before:
            title = visible(title_of(name))
            raise InputError(f"{title} was changed or removed after it was counted. Reload it to see its rows.")

    return check_unchanged


def _files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path, *logs_beside(path)] if path.is_file() else []
    from confmat.reading.formats.folder import part_files

    return part_files(path)


@contextmanager
def errors_about(name: str) -> Iterator[None]:
    """Puts the file's name before whatever goes wrong with it."""
    shown = "standard input" if name == STANDARD_INPUT else visible(name)
    try:
        yield
    except InputError as error:
        error.add_prefix(f"{shown}: ")
        raise
    except OSError as error:
        cause = error.strerror or f"It is damaged or incomplete ({visible(str(error))})"
        if error.errno in (errno.ENOSPC, errno.EROFS, errno.EDQUOT, errno.EFBIG):
            cause = f"There is no room for a temporary copy ({error.strerror}). Set TMPDIR"
        raise InputError(f"{shown}: {cause}.") from None
    except MemoryError:
        raise InputError(f"{shown}: There is not enough memory to read it.") from None
