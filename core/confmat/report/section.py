"""A titled table of finished text."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from confmat.structs import Frozen
from confmat.text import format_change, format_value

if TYPE_CHECKING:
    from confmat.records.causes import CauseRow

MOST_ROWS = 10
MOST_CLASSES_IN_A_GRID = 12
AXES = "actual \\ predicted"


class Section(Frozen):
    """All its text has been through `visible`, and is still to be escaped for the format."""

    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()
    text_columns: tuple[int, ...] = (0,)
    """The columns of words. The others are numbers, set to the right."""
    kind: Literal[
        "table",
        "matrix",
        "differences",
        "findings",
        "requirements",
        "changes",
        "trends",
        "models",
        "slices",
        "verdict",
        "failure",
    ] = "table"
    causes: tuple[CauseRow, ...] = ()
    """Each format sets these out in its own way, before the notes."""


def interval_text(bounds: tuple[float, float] | None, signed: bool = False) -> str:
    return " to ".join(map(format_change if signed else format_value, bounds or ()))


def short_interval(bounds: tuple[float, float] | None) -> str:
    """Such as ".661–.750", for a line that has several. Empty for None or NaN."""
    if bounds is None or math.isnan(bounds[0]):
        return ""
    return "–".join(format_value(end).removeprefix("0") for end in bounds)
