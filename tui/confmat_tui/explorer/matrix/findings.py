"""The findings: a strip under the note or, with room, a panel beside it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from weakref import WeakKeyDictionary

from confmat.analysis.results import Results
from confmat.analysis.selection import Selection
from confmat.explain.findings import score_findings
from confmat.finding import Finding, by_seriousness
from confmat_tui.explorer.matrix.cause_cache import can_search, known_causes
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.toolkit.jobs import BackgroundValue
from confmat_tui.toolkit.lines import Line, clickable, sentence, spread, wrapped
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
_of_scores: WeakKeyDictionary[Selection, dict[str | None, list[Finding]]] = WeakKeyDictionary()
"""By positive class. They outlive a change of threshold."""


def known_findings(results: Results) -> Sequence[Finding]:
    """The findings of the counts, with those of the scores and the first cause once they have been worked out."""
    later = list(_of_scores.get(results.selection, {}).get(results.positive, ())) if results.has_scores else []
    if (causes := known_causes(results)) and causes.finding:
        later.append(causes.finding)
    return by_seriousness([*results.counts_findings, *later]) if later else results.counts_findings


def without_findings(results: Results) -> str:
    """What to say where none is known. All is said to be well only once the search for causes has found nothing."""
    causes = known_causes(results)
    if _awaits_scores(results):
        return "Reading the scores…"
    if causes is not None and causes.searched:
        return "Nothing stands out."
    if causes is None and can_search(results):
        return "Still searching for where the errors gather."
    return "No findings in the counts. There is no column to search for causes."


def _awaits_scores(results: Results) -> bool:
    return results.has_scores and results.positive not in _of_scores.get(results.selection, {})


def _read_scores(results: Results) -> None:
    _of_scores.setdefault(results.selection, {})[results.positive] = list(score_findings(results.evidence))


def finding_line(finding: Finding) -> Line:
    text = finding.text + _KEY_HINTS.get(finding.id, "")
    if finding.id in _QUIET:
        return [("· ", "muted"), *sentence(text, "muted")]
    key = clickable([("  6", "accent strong"), (" Why", "muted")], "6") if finding.id == "errors-gather" else []
    return [("! ", "warning strong"), *sentence(text), *key]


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
        self._scores_job: BackgroundValue[None] = BackgroundValue(delay=0.04)

    def blocks(self, width: int) -> list[list[Line]]:
        """The lines of each finding."""
        results = self.results
        if _awaits_scores(results):
            self._scores_job.get(self.jobs, (results.selection, results.positive), partial(_read_scores, results))
        return [wrapped(finding_line(finding), width, 2) for finding in known_findings(self.results)]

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
        return lines or wrapped([(without_findings(self.results), "muted")], width)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        self.press("!")


class FindingsStrip(FindingsPanel):
    FRAMED = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines = list(super().draw(width, height))[:height]
        if self.hidden_count:
            # If a line is free, the next finding starts on it, and is cut short there.
            following = known_findings(self.results)[-self.hidden_count]
            last = finding_line(following) if len(lines) < height else lines.pop()
            lines.append(spread(last, [("  press ", "muted"), ("!", "accent strong"), (" for all", "muted")], width))
        return lines
