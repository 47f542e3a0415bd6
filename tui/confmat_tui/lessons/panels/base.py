"""What the panels beside a step's text have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from confmat_tui.lessons.attempts import Attempt
from confmat_tui.toolkit.lines import Line, blank_lines
from confmat_tui.toolkit.panel import Panel


class Heights(NamedTuple):
    """How many lines a panel asks for, frame included."""

    least: int
    good: int
    most: int


PLOT_HEIGHTS = Heights(9, 13, 24)


class StagePanel(Panel):
    """A panel that says how tall it would like to be."""

    @property
    def heights(self) -> Heights:
        raise NotImplementedError


class AttemptPanel(StagePanel):
    """A panel that draws from the attempt at a step."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self.attempt = attempt


def centred(lines: Sequence[Line], height: int) -> list[Line]:
    """The lines, halfway down."""
    return [*blank_lines((height - len(lines)) // 2), *lines]
