"""The tables of a lesson file, read so that any mistake is reported with its file and line."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from confmat.errors import InputError, did_you_mean
from confmat.text import listed, quoted, visible

T = TypeVar("T")
LARGEST_FILE = 1_000_000
_KINDS = {str: "text in quotes", list: "a list in brackets", dict: "a table", bool: "true or false"}


class LessonError(InputError):
    """Its message already has the place."""


@dataclass(frozen=True)
class Table:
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

    def inner(self, values: object, name: str, header: str, occurrence: int = 0) -> Table:
        """`header` is a pattern for the line that opens it."""
        starts = [at for at in range(self.first_line, len(self.lines)) if re.match(header, self.lines[at].lstrip())]
        line = starts[occurrence] if occurrence < len(starts) else self.first_line
        table = Table(values if isinstance(values, dict) else {}, self.path, self.lines, name, line)
        if not isinstance(values, dict):
            raise table.error("", "It must be a table of keys and values.")
        return table

    def error(self, key: str, problem: str) -> LessonError:
        line = self.first_line
        for at in range(self.first_line, len(self.lines) if key else 0):
            if at > self.first_line and re.match(r"\s*\[+\s*(step\s*\]|matrix\.)", self.lines[at]):
                break
            if re.match(rf"\s*(\[+step\.)?{re.escape(key)}\s*[=\]]", self.lines[at]):
                line = at
                break
        place = ", ".join(filter(None, (str(self.path), f"line {line + 1}", self.name, key and f"`{key}`")))
        return LessonError(f"{visible(place)}: {problem}")

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        try:
            yield
        except LessonError:
            raise
        except InputError as error:
            raise self.error(key, str(error)) from None

    def only(self, known: Collection[str]) -> None:
        for key in self.values:
            if key not in known:
                raise self.error(key, f"There is no such key.{did_you_mean(key, known) or _offer(known)}")

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """Without a default, the key is required."""
        value = self.values.get(key, default)
        if value is None:
            raise self.error("", f"`{key}` is missing.")
        if not isinstance(value, kind):
            raise self.error(key, f"It must be {_KINDS[kind]}.")
        return value

    def texts(self, key: str, known: Collection[str] | None = None) -> tuple[str, ...]:
        """One piece of text, or a list of them."""
        value = self.values.get(key, [])
        texts = value if isinstance(value, list) else [value]
        for text in texts:
            if not isinstance(text, str):
                raise self.error(key, "It must be text in quotes, or a list of such.")
            if known is not None and text not in known:
                raise self.error(key, f"There is no {quoted(text)}.{did_you_mean(text, known) or _offer(known)}")
        return tuple(texts)

    def pairs(self, key: str) -> dict[str, str]:
        pairs = self.get(key, dict, {})
        if not all(isinstance(value, str) for value in pairs.values()):
            raise self.error(key, "Each value must be text in quotes.")
        return pairs


def _offer(known: Collection[str]) -> str:
    return f" Choose from {listed(known, 30, 'or')}." if known else ""
