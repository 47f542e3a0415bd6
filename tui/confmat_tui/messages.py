"""What any screen can ask of the app."""

from __future__ import annotations

from dataclasses import dataclass, field

from textual.message import Message

from confmat.analysis.request import Request
from confmat.analysis.results import Results


@dataclass
class OpenRequest(Message):
    """Read the request's files, and then explore them."""

    request: Request


@dataclass
class OpenResults(Message):
    """Explore results that have been counted already."""

    results: Results
    request: Request = field(default_factory=Request)
    editing: bool = False


class Transpose(Message):
    """Read the explorer's files again, with the truth and the predictions swapped."""


class Reload(Message):
    """Read the explorer's files again."""


class SaveCorrections(Message):
    """Ask where to save the corrected labels of what the explorer has open."""


class ShowAdvice(Message):
    """Help to choose a metric for what the explorer has open."""


class PickFile(Message):
    """Show the file picker."""


@dataclass
class ShowLessons(Message):
    """Show the list of lessons, and on top of it the one with this name or number, if there is one."""

    lesson: str | None = None
