"""Prose: the note that follows the cursor, and the findings."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from confmat.explain.notes import Note
from confmat.finding import Finding
from confmat.text import visible
from confmat_tui.explorer.state import Session
from confmat_tui.toolkit.lines import Line, fitted, sentence, spread, wrapped
from confmat_tui.toolkit.panel import Panel

# These only say how the file was read.
_QUIET = frozenset(
    {"weighted", "decided-by-score", "several-models", "several-sheets", "merged-spellings", "multi-label"}
)
_KEYS_FOR = {
    "similar-labels": " Press S to merge them.",
    "several-models": " Press 5 to compare.",
    "several-runs": " Press 5 to compare.",
}


def note_lines(note: Note, width: int, spaced: bool = False) -> list[Line]:
    lines: list[Line] = []
    for heading, text in note.lines:
        lines += [()] if spaced and lines else []
        first, *rest = text.split("\n")
        lines += wrapped([*([(f"{visible(heading)}: ", "accent")] if heading else ()), *sentence(first)], width)
        lines += [line for part in rest for line in wrapped(sentence(part), width)]
    return lines


class NotePanel(Panel):
    def __init__(self, source: Callable[[], Note | None]) -> None:
        super().__init__()
        self._source = source
        self._note: Note | None = None
        self._overflows = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self._note = self._source()
        lines = note_lines(self._note, width) if self._note else []
        if self._note and len(lines) + len(self._note.lines) - 1 <= height > 6:
            lines = note_lines(self._note, width, spaced=True)
        self._overflows = len(lines) > height
        return lines

    def heading(self) -> Line:
        return [(visible(self._note.title), "")] if self._note else ()

    def hint(self) -> Line:
        return [("press ", "muted"), (";", "accent strong"), (" for the rest", "muted")] if self._overflows else ()


def finding_line(finding: Finding) -> Line:
    quiet = finding.id in _QUIET
    text = finding.text + _KEYS_FOR.get(finding.id, "")
    return [("· ", "muted") if quiet else ("! ", "warning strong"), *sentence(text, "muted" if quiet else "")]


class FindingsPanel(Panel):
    """A few lines under the note or, with room, a panel beside it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._hidden = 0

    def blocks(self, width: int) -> list[list[Line]]:
        return [wrapped(finding_line(finding), width, 2) for finding in self.session.results.findings]

    def heading(self) -> Line:
        return [("Findings", "")]

    def hint(self) -> Line:
        return [(f"press ! for {self._hidden} more", "muted")] if self._hidden else ()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        blocks = self.blocks(width)
        lines: list[Line] = []
        self._hidden = len(blocks)
        for block in blocks:
            if lines and len(lines) + len(block) > height:
                break
            lines += block
            self._hidden -= len(block) <= height
        return lines or [[("Nothing stands out.", "muted")]]

    def clicked(self, x: int, y: int, twice: bool) -> None:
        self.app.call_later(self.confmat.press, "!")


class FindingsStrip(FindingsPanel):
    FRAMED = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines = list(super().draw(width, height))[:height]
        if self._hidden:
            more = [("  press ", "muted"), ("!", "accent strong"), (" for all", "muted")]
            # The next finding starts on the last line, and is cut short there.
            following = finding_line(self.session.results.findings[-self._hidden])
            last = following if len(lines) < height else lines.pop()
            lines.append(spread(last, more, width))
        return [fitted(line, width) for line in lines]
