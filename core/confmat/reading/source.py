"""A file's bytes and text: unpacked, decoded, and held still while they are read."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.reading.limits import MAX_LINE_BYTES, check_whole_size, long_line
from confmat.reading.options import ReadOptions
from confmat.reading.workspace import Workspace
from confmat.task import current_task
from confmat.text import counted, quoted

STANDARD_INPUT = "-"
HEAD_CHARACTERS = 64 * 1024
_CHUNK = 2**20
_COMPRESSION = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}


@dataclass(frozen=True)
class Source:
    path: Path
    """A regular file that holds the plain bytes; a temporary copy where the original is a pipe or packed."""
    workspace: Workspace
    options: ReadOptions
    careful: bool = False
    """DuckDB's scan failed, so go through the lines in Python, to mend what is harmless and name what is not."""
    one_side: bool = False
    """The file holds only the truth or only the predictions."""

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
            return file.read(8)

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def as_utf8(self) -> Source:
        """The text as DuckDB wants it: UTF-8 and, under --watch, ending with a whole line."""
        if self.options.encoding is None and not (self.options.watch and self._ends_mid_line()):
            return self
        path = self.workspace.temporary_path()
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(line for line in self.lines() if not self.options.watch or line.endswith(("\n", "\r")))
        return replace(self, path=path, options=replace(self.options, encoding=None, watch=False))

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

    def read_text(self, most: int | None = None) -> str:
        if most is None:
            check_whole_size(self.size)
        with self._text() as file:
            try:
                return file.read(most)
            except UnicodeError:
                raise self._undecodable() from None

    def _text(self) -> io.TextIOWrapper:
        encoding = self.options.encoding or "utf-8"
        try:
            return self.path.open(
                encoding="utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding, newline=""
            )
        except LookupError:
            raise InputError(f"--encoding {quoted(encoding)} is not known. Try cp1252, utf-16 or shift_jis.") from None

    def _undecodable(self) -> InputError:
        return InputError(
            f"It is not {self.options.encoding or 'UTF-8'} text. Name its encoding with --encoding"
            " (cp1252 and utf-16 are common on Windows), or save it as UTF-8."
        )

    def _ends_mid_line(self) -> bool:
        with self.path.open("rb") as file:
            file.seek(max(0, self.size - 1))
            return file.read() not in (b"\n", b"\r", b"")


class BadRows:
    """Refuses a malformed row by its line or, under --skip-bad-rows, counts it."""

    def __init__(self, options: ReadOptions) -> None:
        self._skip = options.skip_bad_rows
        self._count = 0
        self._first = ""

    def add(self, line: int, fault: str, lines: int = 1) -> None:
        if not self._skip:
            raise MalformedRow(f"Line {line} {fault}. Mend it, or leave such rows out with --skip-bad-rows.")
        self._count += lines
        self._first = self._first or f"line {line} {fault}"

    def findings(self) -> tuple[Finding, ...]:
        text = f"Left out {counted(self._count, 'malformed line')}. The first: {self._first}."
        return (Finding("malformed-rows", text),) if self._count else ()


class MalformedRow(InputError):
    pass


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
