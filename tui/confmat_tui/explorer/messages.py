"""What a view or a widget can ask of the explorer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.message import Message

from confmat.analysis.results import Results
from confmat_tui.explorer.state import Session, ViewState
from confmat_tui.toolkit.page import Page

if TYPE_CHECKING:
    from confmat.analysis.rows import RowSet


@dataclass
class ChangeState(Message):
    state: ViewState


@dataclass
class SwitchView(Message):
    name: str
    target: object = None
    """What to put the cursor on. Each view's `enter` says what it takes."""
    returning: bool = False
    """True if Esc is to come back to the view that sent this."""


@dataclass
class DrillDown(Message):
    """Show the matrix of a slice, of a cause or of another model, until Esc."""

    results: Results
    cell: tuple[int, int] | None = None
    """The row and the column to put the cursor on."""


@dataclass
class ShowRows(Message):
    title: str
    rows: RowSet


@dataclass
class PushScreen(Message):
    """Open a screen that shows the same session."""

    make: Callable[[Session], Page]
