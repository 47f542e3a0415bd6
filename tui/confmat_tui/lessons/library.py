"""The lessons that come with confmat, and how one is found by number, name or path."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from confmat.errors import InputError, did_you_mean
from confmat.text import quoted
from confmat_tui.lessons.tables import Table

if TYPE_CHECKING:
    from confmat_tui.lessons.steps import Lesson

PRACTICE = "practice"
ABOUT_PRACTICE = "Endless questions, with worked answers"


@dataclass(frozen=True)
class Entry:
    number: int
    name: str
    title: str
    summary: str
    path: Path

    def read(self) -> Lesson:
        from confmat_tui.lessons.reading import read_lesson

        return read_lesson(self.path, f"Lesson {self.number}: ")


@cache
def entries() -> tuple[Entry, ...]:
    tables = [Table.read(path) for path in sorted((Path(__file__).parent / "course").glob("*.toml"))]
    return tuple(
        Entry(at + 1, table.path.stem.partition("-")[2], table.get("title", str), table.get("summary", str), table.path)
        for at, table in enumerate(tables)
    )


def find_lesson(wanted: str) -> Entry | Path:
    for entry in entries():
        if wanted.casefold() in (str(entry.number), entry.name, entry.title.casefold()):
            return entry
    path = Path(wanted)
    if path.suffix or len(path.parts) > 1 or (len(wanted) < 200 and path.is_file()):
        return path
    names = [*(entry.name for entry in entries()), PRACTICE]
    raise InputError(
        f"There is no lesson {quoted(wanted)}.{did_you_mean(wanted, names)}"
        f" Give a number from 1 to {len(entries())}, a lesson file, or one of: {', '.join(names)}."
    )


def listing() -> str:
    rows = [(str(entry.number), entry.name, entry.summary) for entry in entries()] + [("", PRACTICE, ABOUT_PRACTICE)]
    lines = [f"{number:>3}  {name:<14} {summary}" for number, name, summary in rows]
    return "\n".join([*lines, "", "In a terminal, run: confmat learn [NUMBER | NAME | FILE]"])
