"""The note on whatever is under the cursor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from confmat.explain.notes import Note
from confmat.text import visible
from confmat_tui.toolkit.lines import Line, clickable, paragraphs, sentence, wrapped
from confmat_tui.toolkit.messages import ShowText
from confmat_tui.toolkit.panel import Panel

_LEAST_HEIGHT_FOR_SPACING = 7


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


class NotePanel(Panel):
    def __init__(self, note: Callable[[], Note | None]) -> None:
        """`note` is called as the panel is drawn, after the panels before it have placed their cursors."""
        super().__init__()
        self._source = note
        self._note: Note | None = None
        self._overflows = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        note = self._note = self._source()
        lines = note_lines(note, width) if note else []
        if note and height >= _LEAST_HEIGHT_FOR_SPACING and len(lines) + len(note.lines) - 1 <= height:
            lines = note_lines(note, width, spaced=True)
        self._overflows = len(lines) > height
        return lines

    def heading(self) -> Line:
        return [(visible(self._note.title), "")] if self._note else ()

    def hint(self) -> Line:
        if not self._overflows:
            return ()
        return clickable([("press ", "muted"), (";", "accent strong"), (" for the rest", "muted")], ";")
