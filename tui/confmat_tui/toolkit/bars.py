"""The lines at the top and the bottom of a screen."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from confmat.text import visible
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.keys import Key, Rank
from confmat_tui.toolkit.lines import (
    Line,
    Span,
    backed,
    bar,
    blank_lines,
    clickable,
    fitted,
    line_width,
    sentence,
    spread,
)
from confmat_tui.toolkit.panel import Panel
from confmat_tui.toolkit.shell import KeyedScreen, Node


class Bar(Panel):
    FRAMED = False
    PADDING = 0


class TitleBar(Bar):
    def __init__(self, text: Callable[[int], Line]) -> None:
        """`text` gives what follows the app's name, for the width that is left."""
        super().__init__()
        self._text = text

    def draw(self, width: int, height: int) -> Sequence[Line]:
        badge = f" {self.app.TITLE} "
        text = [(" ", ""), *self._text(max(0, width - len(badge) - 1))]
        return [fitted([(badge, "badge strong"), *backed(text, "band")], width, style="band")]


class Footer(Bar):
    """The progress of something slow; or else the status; or else the keys that work now."""

    ALLOW_SELECT = False

    def __init__(self, shows: Callable[[Key], bool] = lambda _: True) -> None:
        """`shows` leaves out the keys that work but do not matter now."""
        super().__init__()
        self._shows = shows

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines: list[Line]
        if job := self.jobs.slow:
            lines = [_progress_line(job, width)]
        elif self.shell.status:
            lines = [[(" ", ""), *sentence(self.shell.status, "warning")]]
        else:
            keys = [key for key in footer_keys(self) if self._shows(key)]
            lines = [key_hints(row) for row in _in_rows(keys, width, height)]
        return [backed(fitted(line, width), "band") for line in (*lines, *blank_lines(height - len(lines)))]


def key_hint(key: str, label: str, meaning: str) -> list[Span]:
    """A key and what it does. A click on it presses the key."""
    return clickable([(f" {label}", "accent strong"), (f" {meaning} ", "")], key)


def key_hints(keys: Sequence[Key]) -> list[Span]:
    return [span for key in keys for span in key_hint(key.names[0], key.short_label, key.footer)]


def footer_keys(node: Node) -> list[Key]:
    """The keys to show on the screen that holds this node, the most important first."""
    page = node.screen
    assert isinstance(page, KeyedScreen)
    return sorted((key for _, _, key in node.shell.active_keys(page) if key.footer), key=lambda key: key.rank)


def _in_rows(keys: Sequence[Key], width: int, height: int) -> list[list[Key]]:
    """As many keys as fit, and always those that are ranked last."""
    last = [key for key in keys if key.rank == Rank.LAST]
    rows: list[list[Key]] = [[]]
    for key in keys[: len(keys) - len(last)]:
        reserved = last if len(rows) == height else []
        if sum(map(_hint_width, [*rows[-1], key, *reserved])) <= width:
            rows[-1].append(key)
        elif len(rows) < height:
            rows.append([key])
    rows[-1] += last
    return rows


@cache
def _hint_width(key: Key) -> int:
    return line_width(key_hints([key]))


def _progress_line(job: Job[Any], width: int) -> Line:
    line = [(f" {visible(job.label)}… ", "")]
    if progress := job.task.progress():
        line += [*bar(progress, 20, "accent"), (f" {progress:.0%}", "")]
    return spread(line, key_hint("escape", "Esc", "Cancel"), width)
