"""The note on whatever is under the cursor."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice

from confmat.explain.notes import Note
from confmat.text import visible
from confmat_tui.toolkit.lines import Line, clickable, joined, paragraphs, sentence, wrapped
from confmat_tui.toolkit.messages import ShowText
from confmat_tui.toolkit.panel import Panel

_LEAST_HEIGHT_FOR_SPACING = 5
_MOST_SENTENCES = 8
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z0-9\"])")


def plain_note(title: str, *sentences: str) -> Note:
    """A note whose lines have no headings. Empty sentences are left out."""
    return Note(title, tuple(("", text) for text in sentences if text))


def note_lines(note: Note, width: int, spaced: bool = False) -> list[Line]:
    """The note wrapped to a width. If `spaced`, a blank line parts its paragraphs."""
    lines: list[Line] = []
    for heading, text in note.lines:
        if spaced and lines:
            lines.append(())
        first, has_more, rest = text.partition("\n")
        lead = [(f"{visible(heading)}: ", "accent")] if heading else []
        lines += wrapped([*lead, *sentence(first)], width)
        if has_more:
            lines += paragraphs(rest, width)
    return lines


def show_note(note: Note, spaced: bool = True) -> ShowText:
    """The message that opens a whole note in a dialog."""
    return ShowText(note.title, cache(lambda width: note_lines(note, width, spaced)))


def _whole_sentences(note: Note, width: int, height: int) -> list[Line]:
    """As much of a note as fits, ending where a sentence does. Only a first sentence is ever cut."""
    lines: list[Line] = []
    for heading, text in note.lines:
        ends = [found.start() for found in islice(_SENTENCE_END.finditer(text), _MOST_SENTENCES)]
        starts = (note_lines(Note("", ((heading, text[:end]),)), width) for end in [len(text), *reversed(ends)])
        whole = next(starts)
        if len(lines) + len(whole) > height:
            lines += next((start for start in starts if len(lines) + len(start) <= height), [])
            return lines or whole
        lines += whole
    return lines


class NotePanel(Panel):
    def __init__(self, note: Callable[[], Note | None]) -> None:
        """`note` is called as the panel is drawn, after the panels before it have placed their cursors."""
        super().__init__()
        self._source = note
        self._note: Note | None = None
        self._overflows = False
        self.aside: Line = ()
        """More words for the bottom of the frame, about what stands below it."""

    def draw(self, width: int, height: int) -> Sequence[Line]:
        note = self._note = self._source()
        lines = note_lines(note, width) if note else []
        if note and height >= _LEAST_HEIGHT_FOR_SPACING and len(lines) + len(note.lines) - 1 <= height:
            lines = note_lines(note, width, spaced=True)
        self._overflows = len(lines) > height
        return _whole_sentences(note, width, height) if note and self._overflows else lines

    def heading(self) -> Line:
        return [(visible(self._note.title), "")] if self._note else ()

    def hint(self) -> Line:
        if not self._overflows:
            return self.aside
        key = clickable([("press ", "muted"), (";", "accent strong"), (" for the rest", "muted")], ";")
        return joined(key, self.aside)
