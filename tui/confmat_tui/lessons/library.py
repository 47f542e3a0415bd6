"""The lessons that come with confmat, and how a lesson is found by number, name or path."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from confmat.errors import InputError, did_you_mean
from confmat.structs import Frozen, replace
from confmat.text import quoted
from confmat_tui.lessons.files.tables import Table

if TYPE_CHECKING:
    from confmat_tui.lessons.lesson import Lesson

PRACTICE = "practice"
ABOUT_PRACTICE = "Questions with worked answers"


class CourseLesson(Frozen):
    """A built-in lesson, as a list shows it. Its steps are read only when it is taken."""

    number: int
    name: str
    title: str
    summary: str
    path: Path

    def read(self) -> Lesson:
        return replace(_read(self.path), title=f"Lesson {self.number}: {self.title}", key=self.name)


@cache
def course() -> tuple[CourseLesson, ...]:
    tables = [Table.read(path) for path in sorted((Path(__file__).parent / "course").glob("*.toml"))]
    return tuple(
        CourseLesson(
            number, table.path.stem.partition("-")[2], table.get("title", str), table.get("summary", str), table.path
        )
        for number, table in enumerate(tables, 1)
    )


def find_lesson(wanted: str) -> Lesson:
    """The built-in lesson with this number, name or title, or else the lesson in the file at this path."""
    for entry in course():
        if wanted.casefold() in (str(entry.number), entry.name, entry.title.casefold()):
            return entry.read()
    path = Path(wanted)
    if path.suffix or len(path.parts) > 1 or (len(wanted) < 200 and path.is_file()):
        return _read(path)
    names = [*(entry.name for entry in course()), PRACTICE]
    raise InputError(
        f"There is no lesson {quoted(wanted)}.{did_you_mean(wanted, names)}"
        f" Give a number from 1 to {len(course())}, a lesson file, or one of: {', '.join(names)}."
    )


def is_built_in(lesson: Lesson) -> bool:
    return any(entry.name == lesson.key for entry in course())


def _read(path: Path) -> Lesson:
    from confmat_tui.lessons.files.reader import read_lesson  # A list of the lessons needs no NumPy.

    return read_lesson(path)


def listing() -> str:
    """The course as plain text."""
    rows = [(str(entry.number), entry.name, entry.summary) for entry in course()] + [("", PRACTICE, ABOUT_PRACTICE)]
    lines = [f"{number:>3}  {name:<17} {summary}" for number, name, summary in rows]
    return "\n".join([*lines, "", "In a terminal, run: confmat learn [NUMBER | NAME | FILE]"])
