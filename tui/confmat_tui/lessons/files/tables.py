"""The tables of a lesson file, read so that any mistake is reported with its file and line."""

from __future__ import annotations

import re
import tomllib
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from confmat.errors import InputError, did_you_mean
from confmat.structs import Frozen
from confmat.text import listed, quoted, visible

T = TypeVar("T")
LARGEST_FILE = 1_000_000
_KINDS = {
    str: "text in quotes",
    list: "a list in brackets",
    dict: "a table",
    int: "a whole number",
    bool: "true or false",
}


class LessonError(InputError):
    """A mistake in a lesson file. The message already names the file and the line."""


class Table(Frozen):
    """One TOML table, with the file's lines so that a key can be found in them."""

    values: dict[str, Any]
    path: Path
    lines: list[str]
    name: str = ""
    first_line: int = 0

    @classmethod
    def read(cls, path: Path) -> Table:
        try:
            with path.open("rb") as file:
                content = file.read(LARGEST_FILE + 1)
            if len(content) <= LARGEST_FILE:
                text = content.decode("utf-8-sig")
                return cls(tomllib.loads(text), path, text.split("\n"))
            problem = "It is over 1 MB, too large for a lesson."
        except OSError as error:
            problem = f"It cannot be read ({error.strerror})."
        except UnicodeDecodeError:
            problem = "It is not UTF-8 text. A lesson is a TOML file."
        except (ValueError, RecursionError) as error:
            problem = f"It is not valid TOML: {visible(str(error))}."
        raise LessonError(f"{visible(str(path))}: {problem}")

    @property
    def checksum(self) -> str:
        """A short code that changes when the file does."""
        return f"{zlib.crc32(''.join(self.lines).encode()):08x}"

    def inner(self, values: object, name: str, header: str, occurrence: int = 0) -> Table:
        """A table inside this one. `header` is a pattern for the line that opens it."""
        starts = [at for at in range(self.first_line, len(self.lines)) if re.match(header, self.lines[at].lstrip())]
        line = starts[occurrence] if occurrence < len(starts) else self.first_line
        table = Table(values if isinstance(values, dict) else {}, self.path, self.lines, name, line)
        if not isinstance(values, dict):
            raise table.error("", "It must be a table of keys and values.")
        return table

    def error(self, key: str, problem: str) -> LessonError:
        """The error to raise for a key or, if `key` is empty, for the whole table."""
        place = [str(self.path), f"line {self._line_of(key) + 1}", self.name, key and f"`{key}`"]
        return LessonError(f"{visible(', '.join(filter(None, place)))}: {problem}")

    def _line_of(self, key: str) -> int:
        for at in range(self.first_line, len(self.lines) if key else 0):
            if at > self.first_line and re.match(r"\s*\[+\s*(step\s*\]|matrix\.)", self.lines[at]):
                break
            if re.match(rf"\s*(\[+step\.)?{re.escape(key)}\s*[=\]]", self.lines[at]):
                return at
        return self.first_line

    @contextmanager
    def blaming(self, key: str) -> Iterator[None]:
        """Any InputError that is raised inside is reported as a mistake in this key."""
        try:
            yield
        except LessonError:
            raise
        except InputError as error:
            raise self.error(key, str(error)) from None

    def refuse_other_keys(self, known: Collection[str]) -> None:
        for key in self.values:
            if key not in known:
                raise self.error(key, f"There is no such key.{did_you_mean(key, known) or _offer(known)}")

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """The value of a key, which must be of this kind. Without a default, the key is required."""
        value = self.values.get(key, default)
        if value is None:
            raise self.error("", f"`{key}` is missing.")
        if not isinstance(value, kind):
            raise self.error(key, f"It must be {_KINDS[kind]}.")
        return value

    def paragraphs(self, key: str, default: str | None = None) -> str:
        """The text of a key, with the lines of each paragraph joined."""
        parts = re.split(r"\n\s*\n", self.get(key, str, default).strip())
        return "\n\n".join(" ".join(part.split()) for part in parts)

    def number(self, key: str) -> float | None:
        """The finite number under a key. None if the key is absent."""
        value = self.values.get(key)
        if value is None:
            return None
        if type(value) not in (int, float) or not abs(value) < 1e300:
            raise self.error(key, "It must be a number.")
        return float(value)

    def texts(self, key: str, known: Collection[str] | None = None) -> tuple[str, ...]:
        """The value of a key that takes one piece of text or a list of them. Each must be `known`, if given."""
        value = self.values.get(key, [])
        texts = value if isinstance(value, list) else [value]
        for text in texts:
            if not isinstance(text, str):
                raise self.error(key, "It must be text in quotes, or a list of such.")
            if known is not None and text not in known:
                raise self.error(key, f"There is no {quoted(text)}.{did_you_mean(text, known) or _offer(known)}")
        return tuple(texts)

    def pairs(self, key: str) -> dict[str, str]:
        """The value of a key that takes a table of texts."""
        pairs = self.get(key, dict, {})
        if not all(isinstance(value, str) for value in pairs.values()):
            raise self.error(key, "Each value must be text in quotes.")
        return pairs


def _offer(known: Collection[str]) -> str:
    return f" Choose from {listed(known, 30, 'or')}." if known else ""
