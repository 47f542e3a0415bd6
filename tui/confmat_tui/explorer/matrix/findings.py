"""The findings: a strip under the note or, with room, a panel beside it."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.finding import Finding
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.toolkit.lines import Line, sentence, spread, wrapped
from confmat_tui.toolkit.panel import Panel

# These only say how the file was read.
_QUIET = frozenset(
    {"weighted", "decided-by-score", "several-models", "several-sheets", "merged-spellings", "multi-label"}
)
_KEY_HINTS = {
    "similar-labels": " Press S to merge them.",
    "several-models": " Press 5 to compare.",
    "several-runs": " Press 5 to compare.",
}


def finding_line(finding: Finding) -> Line:
    text = finding.text + _KEY_HINTS.get(finding.id, "")
    if finding.id in _QUIET:
        return [("· ", "muted"), *sentence(text, "muted")]
    return [("! ", "warning strong"), *sentence(text)]


def all_findings(findings: Sequence[Finding], width: int) -> list[Line]:
    """The findings wrapped to a width, with a blank line between them."""
    lines: list[Line] = []
    for finding in findings:
        lines += [(), *wrapped(finding_line(finding), width, 2)]
    return lines[1:]


class FindingsPanel(Panel, Stateful):
    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.hidden_count = 0

    def blocks(self, width: int) -> list[list[Line]]:
        """The lines of each finding."""
        return [wrapped(finding_line(finding), width, 2) for finding in self.results.findings]

    def heading(self) -> Line:
        return [("Findings", "")]

    def hint(self) -> Line:
        return [(f"press ! for {self.hidden_count} more", "muted")] if self.hidden_count else ()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        blocks = self.blocks(width)
        lines: list[Line] = []
        self.hidden_count = len(blocks)
        for block in blocks:
            if lines and len(lines) + len(block) > height:
                break
            lines += block
            if len(block) <= height:  # A first finding that is cut short still counts as hidden.
                self.hidden_count -= 1
        return lines or [[("Nothing stands out.", "muted")]]

    def clicked(self, x: int, y: int, twice: bool) -> None:
        self.press("!")


class FindingsStrip(FindingsPanel):
    FRAMED = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines = list(super().draw(width, height))[:height]
        if self.hidden_count:
            # If a line is free, the next finding starts on it, and is cut short there.
            last = finding_line(self.results.findings[-self.hidden_count]) if len(lines) < height else lines.pop()
            lines.append(spread(last, [("  press ", "muted"), ("!", "accent strong"), (" for all", "muted")], width))
        return lines
