"""Panels that a step can do without: a picture, and the terms so far."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from confmat.fitting import width_of
from confmat.text import visible
from confmat_tui.lessons.panels.base import AttemptPanel, Heights, centred
from confmat_tui.toolkit.lines import Line, wrapped


class Art(AttemptPanel):
    PADDING = 0

    @property
    def heights(self) -> Heights:
        height = self.attempt.step.art.count("\n") + 3
        return Heights(height, height, height + 4)

    def draw(self, width: int, height: int) -> Sequence[Line]:
        rows = [visible(row) for row in self.attempt.step.art.split("\n")]
        margin = " " * max(0, (width - max(map(width_of, rows))) // 2)
        return centred([[(margin, ""), *self._painted(row)] for row in rows], height)

    def _painted(self, row: str) -> Line:
        """Words in quotes stand out, whatever their characters' paint."""
        paint = self.attempt.step.paint
        return [
            ("".join(run), "accent strong" if at % 2 else style)
            for at, part in enumerate(re.split(r'("[^"]*")', row))
            for style, run in groupby(part, lambda character: paint.get(character, ""))
        ]


class Words(AttemptPanel):
    """The newest terms of the lesson, as many as fit."""

    @property
    def heights(self) -> Heights:
        return Heights(5, 11, 13)

    def heading(self) -> Line:
        return [("Words", "")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        entries: list[list[Line]] = []
        for term, meaning in reversed(self.attempt.glossary.items()):
            name = [(visible(term), "third strong" if term in self.attempt.step.words else "strong")]
            entry = [name, *wrapped([("  ", ""), (visible(meaning), "muted")], width, 2)]
            if entries and sum(map(len, entries)) + len(entry) > height:
                break
            entries.insert(0, entry)
        gap: list[Line] = [()] if sum(map(len, entries)) + len(entries) <= height else []
        return centred([line for entry in entries for line in (*gap, *entry)][len(gap) :], height)
