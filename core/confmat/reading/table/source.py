"""A file's bytes and text: unpacked, decoded, and held still while they are read."""

from __future__ import annotations

import codecs
import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from confmat.errors import InputError, Option
from confmat.finding import Finding
from confmat.reading.options import ReadOptions
from confmat.reading.table.limits import HELD_CHARACTERS, MAX_LINE_BYTES, check_whole_size, long_line
from confmat.reading.table.workspace import Workspace
from confmat.structs import Frozen, replace
from confmat.task import current_task
from confmat.text import counted

STANDARD_INPUT = "-"
HEAD_CHARACTERS = 64 * 1024
KEEP_BELOW_BYTES = 4 * 2**20
_CHUNK = 2**18  # Small enough to stay in the processor's cache.
_PLACES_SAMPLED = 32
_COMPRESSION = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}


class Source(Frozen):
    path: Path
    """A regular file that holds the plain bytes; a temporary copy where the original is a pipe or packed."""
    workspace: Workspace
    options: ReadOptions
    careful: bool = False
    """DuckDB's scan failed, so go through the lines in Python, to mend what is harmless and name what is not."""
    one_side: bool = False
    """The file holds only the truth or only the predictions. Its empty rows are kept, as they may hold a place."""
    part: bool = False
    """The file is one of a folder's parts."""
    headless: bool = False
    """The first part had no header, so neither has this one."""
    encoding_option: str = "encoding"
    """The option that names this file's encoding, for messages."""

    @classmethod
    def open(cls, name: str, workspace: Workspace, options: ReadOptions) -> Source:
        path = Path(name)
        if name == STANDARD_INPUT:
            with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as stream:
                path = _copy(stream, workspace)
        elif not path.is_file():
            with path.open("rb") as stream:
                path = _copy(stream, workspace)
        source = cls(path, workspace, options)
        for magic, compression in _COMPRESSION.items():
            if source.start.startswith(magic):
                import pyarrow

                with pyarrow.input_stream(str(path.absolute()), compression=compression) as stream:
                    return cls(_copy(stream, workspace), workspace, options)
        return source

    @cached_property
    def start(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(16)

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    @property
    def is_small(self) -> bool:
        """Small enough to be read whole before anything is decided about it."""
        return self.size < KEEP_BELOW_BYTES

    @property
    def is_tiny(self) -> bool:
        """Small enough to be held in memory, so that DuckDB need not start."""
        return self.is_small and self.size < HELD_CHARACTERS and not self.part

    @property
    def may_be_counted(self) -> bool:
        """Whether the file could be a matrix, and need not have a row for each case."""
        return not (self.one_side or self.part or self.options.named_columns)

    def as_truth(self) -> Source:
        """The file that --truth names, which may have an encoding of its own."""
        options = replace(self.options, encoding=self.options.truth_encoding or self.options.encoding)
        return replace(self, options=options, encoding_option="truth_encoding")

    def as_utf8(self) -> Source:
        """The text as DuckDB wants it: UTF-8 and, under --watch, held still and ending with a whole line."""
        if self.options.encoding is None and not self.options.watch:
            return self
        return self.rewritten(self._whole_lines() if self.options.watch else self._decoded(final=True))

    def rewritten(self, text: Iterable[str]) -> Source:
        path = self.workspace.temporary_path()
        with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.writelines(text)
        return replace(self, path=path, options=replace(self.options, encoding=None))

    def without(self, first_lines: Sequence[str], last_lines: Sequence[str] = ()) -> Source:
        if not first_lines and not last_lines:
            return self
        path = self.workspace.temporary_path()
        start = self._bytes_of(first_lines) if first_lines else 0
        with self.path.open("rb") as file, path.open("wb") as copy:
            file.seek(start)
            shutil.copyfileobj(file, copy, _CHUNK)
            copy.truncate(self.size - start - len("".join(last_lines).encode(errors="surrogateescape")))
        return replace(self, path=path)

    def last_lines(self, most: int) -> list[str]:
        """The last few lines of UTF-8 text, as far as they are short."""
        with self.path.open("rb") as file:
            file.seek(max(0, self.size - 2**13))
            return [line.decode(errors="surrogateescape") for line in file.read().splitlines(keepends=True)[1:][-most:]]

    def count_lines(self) -> int:
        end = b"\n" if self.contains(b"\n") else b"\r"
        breaks, last = 0, end
        for chunk in self.chunks_of_lines():
            breaks, last = breaks + chunk.count(end), chunk[-1:]
        return breaks + (last != end)

    def is_all(self, first_lines: Sequence[str]) -> bool:
        return self._bytes_of(first_lines) >= self.size

    def contains(self, word: bytes) -> bool:
        return any(word in chunk for chunk in self.chunks_of_lines())

    def chunks_of_lines(self) -> Iterator[bytes]:
        """The bytes, in pieces that end where a line does unless it is past the limit."""
        task = current_task()
        with self.path.open("rb") as file:
            while chunk := file.read(_CHUNK) + file.readline(MAX_LINE_BYTES):
                task.check()
                yield chunk

    def lines(self) -> Iterator[str]:
        task = current_task()
        with self._text() as file:
            try:
                for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), ""), 1):
                    task.check()
                    if len(line) > MAX_LINE_BYTES // 4 and len(line.encode()) > MAX_LINE_BYTES:
                        raise long_line(number)
                    yield line
            except UnicodeError:
                raise self._undecodable() from None

    def head(self) -> list[str]:
        """The first lines: enough to see a title, the header and some rows."""
        lines: list[str] = []
        size = 0
        for line in self.lines():
            lines.append(line)
            size += len(line)
            if size > HEAD_CHARACTERS and (len(lines) > 30 or size > MAX_LINE_BYTES):
                break
        return lines

    def lines_throughout(self) -> Iterator[str]:
        """A few lines from each of many places in UTF-8 text, the end among them."""
        with self.path.open("rb") as file:
            for place in range(1, _PLACES_SAMPLED + 1):
                file.seek(max(0, self.size * place // _PLACES_SAMPLED - 2**13))
                lines = file.read(2**13).decode(errors="replace").split("\n")[1:]
                yield from lines if place == _PLACES_SAMPLED else lines[:-1]

    def glimpse(self, most: int = HEAD_CHARACTERS) -> str:
        """The start of the text, to tell its format by. The reader refuses what cannot be decoded."""
        with self._text("replace") as file:
            try:
                return file.read(most)
            except UnicodeError:
                raise self._undecodable() from None

    def read_text(self) -> str:
        check_whole_size(self.size)
        return "".join(self._decoded(final=not self.options.watch))

    def _bytes_of(self, first_lines: Sequence[str]) -> int:
        return len("".join(first_lines).encode()) + len(codecs.BOM_UTF8) * self.start.startswith(codecs.BOM_UTF8)

    def _decoded(self, final: bool) -> Iterator[str]:
        """Unless it is `final`, the file may end inside a character."""
        with self._text() as file:
            decoder = codecs.getincrementaldecoder(file.encoding)()
        try:
            yield from map(decoder.decode, self.chunks_of_lines())
            yield decoder.decode(b"", final)
        except UnicodeError:
            raise self._undecodable() from None

    def _whole_lines(self) -> Iterator[str]:
        waiting = ""
        for text in self._decoded(final=False):
            waiting += text
            end = max(waiting.rfind("\n"), waiting.rfind("\r")) + 1
            if len(waiting) > MAX_LINE_BYTES:
                end = len(waiting)  # For `lines` to refuse, with its number.
            yield waiting[:end]
            waiting = waiting[end:]

    def _text(self, errors: str = "strict") -> io.TextIOWrapper:
        encoding = self.options.encoding or "utf-8"
        try:
            codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
            return self.path.open(encoding=codec, errors=errors, newline="")
        except (LookupError, ValueError):
            raise InputError(
                Option(self.encoding_option, encoding), " is not known. Try cp1252, utf-16 or shift_jis."
            ) from None

    def _undecodable(self) -> InputError:
        return InputError(
            f"It is not {self.options.encoding or 'UTF-8'} text. Name its encoding with ",
            Option(self.encoding_option),
            " (cp1252 and utf-16 are common on Windows), or save it as UTF-8.",
        )


class BadRows:
    """Refuses a malformed row by its line or, under --skip-bad-rows, counts it."""

    def __init__(self, options: ReadOptions) -> None:
        self._skip = options.skip_bad_rows
        self._count = 0
        self._first = ""

    def add(self, line: int, fault: str) -> None:
        if not self._skip:
            raise MalformedRow(
                f"Line {line} {fault}. Mend it, or leave such rows out with ", Option("skip_bad_rows", True), "."
            )
        self._count += 1
        self._first = self._first or f"line {line} {fault}"

    def findings(self) -> tuple[Finding, ...]:
        text = f"Left out {counted(self._count, 'malformed line')}. The first: {self._first}."
        return (Finding("malformed-rows", text),) if self._count else ()


class MalformedRow(InputError):
    pass


def logs_beside(database: Path) -> list[Path]:
    """The files in which SQLite or DuckDB keeps changes that the database's own file does not have yet."""
    logs = (Path(f"{database.resolve()}{suffix}") for suffix in ("-wal", "-journal", ".wal"))
    # Path.is_file raises for a name that the suffix makes too long.
    return [log for log in logs if os.path.isfile(log) and log.stat().st_size]  # noqa: PTH113


def _copy(stream: IO[bytes], workspace: Workspace) -> Path:
    path, task = workspace.temporary_path(), current_task()
    unbroken = 0
    with path.open("wb") as file:
        first = chunk = stream.read(_CHUNK)
        while chunk:
            task.check()
            file.write(chunk)
            unbroken = 0 if b"\n" in chunk or b"\r" in chunk else unbroken + len(chunk)
            # Stop an endless line here, before it fills the disk.
            if unbroken == file.tell() > MAX_LINE_BYTES and not first.lstrip().startswith((b"{", b"[")):
                raise long_line(1)
            check_whole_size(unbroken)
            chunk = stream.read(_CHUNK)
    return path
