"""Requests for a dialog. A widget sends one, and the app opens it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual.message import Message

from confmat_tui.toolkit.choices import Search
from confmat_tui.toolkit.lines import Line


@dataclass
class ShowText(Message):
    title: str
    lines: Callable[[int], Sequence[Line]]
    """Gives the text, wrapped to a width."""


@dataclass
class AskText(Message):
    title: str
    question: str
    accept: Callable[[str], object]
    """It may raise InputError, which is shown under the text so that it can be mended."""
    text: str = ""
    error: str = ""


@dataclass
class AskChoice(Message):
    title: str
    search: Search
    question: str = ""
