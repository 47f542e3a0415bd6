"""The findings: a strip under the note or, with room, a panel beside it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from confmat.analysis.findings import findings_of_counts
from confmat.analysis.results import Results
from confmat.analysis.selection import Selection
from confmat.caching import cached_on_owner
from confmat.explain.findings import score_findings
from confmat.finding import Finding, by_seriousness
from confmat_tui.explorer.matrix.cause_cache import can_search, known_causes
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.toolkit.jobs import BackgroundValue
from confmat_tui.toolkit.lines import NO_BREAK, Line, clickable, sentence, wrapped
from confmat_tui.toolkit.panel import Panel

# These only say how the file was read.
_QUIET = frozenset(
    {"weighted", "decided-by-score", "several-models", "several-sheets", "merged-spellings", "multi-label"}
)
# These say that the model is broken, or that the counts are not its own.
_ESSENTIAL = frozenset(
    "edited worse-than-chance no-better-than-baseline entities-never-found token-accuracy never-predicted".split()
)
_KEY_HINTS = {
    "similar-labels": " Press S to merge them.",
    "several-models": " Press 5 to compare.",
    "several-runs": " Press 5 to compare.",
}


@cached_on_owner
def _of_scores(selection: Selection) -> dict[str | None, list[Finding]]:
    """By positive class. They outlive a change of threshold."""
    return {}


def known_findings(results: Results) -> Sequence[Finding]:
    """The findings of the counts, with those of the scores and the first cause once they have been worked out."""
    later = list(_of_scores(results.selection).get(results.positive, ())) if results.has_scores else []
    if (causes := known_causes(results)) and causes.finding:
        later.append(causes.finding)
    return by_seriousness([*findings_of_counts(results), *later]) if later else findings_of_counts(results)


def without_findings(results: Results) -> str:
    """What to say where none is known. All is said to be well only once the search for causes has found nothing."""
    causes = known_causes(results)
    if not results.n:
        return "Type a count in each cell. The arrows move between them."
    if _awaits_scores(results):
        return "Reading the scores…"
    if causes is not None and causes.searched:
        return "Nothing stands out."
    if causes is None and can_search(results):
        return "Still searching for where the errors gather."
    if results.dataset.rows is None:
        return "No findings in the counts."
    return "No findings in the counts. There is no column to search for causes."


def _awaits_scores(results: Results) -> bool:
    return results.has_scores and results.positive not in _of_scores(results.selection)


def _read_scores(results: Results) -> None:
    _of_scores(results.selection)[results.positive] = list(score_findings(results.evidence))


def finding_line(finding: Finding) -> Line:
    text = finding.text + _KEY_HINTS.get(finding.id, "")
    if finding.id in _QUIET:
        return [("· ", "muted"), *sentence(text, "muted")]
    key = (
        clickable([("  6", "accent strong"), (f"{NO_BREAK}Why", "muted")], "6") if finding.id == "errors-gather" else []
    )
    return [("! ", "warning strong"), *sentence(text), *key]


def all_findings(findings: Sequence[Finding], width: int) -> list[Line]:
    """The findings wrapped to a width, with a blank line between them."""
    lines: list[Line] = []
    for finding in findings:
        lines += [(), *_block(finding, width)]
    return lines[1:]


class FindingsPanel(Panel, Stateful):
    """Shows whole findings only, and says how many are left out."""

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self._hidden_count = 0
        self._scores_job: BackgroundValue[None] = BackgroundValue(delay=0.04)

    def findings(self) -> list[Finding]:
        """The essential ones come first, since room is short here."""
        results = self.results
        if _awaits_scores(results):
            self._scores_job.get(self.jobs, (results.selection, results.positive), partial(_read_scores, results))
        return sorted(known_findings(results), key=lambda finding: finding.id not in _ESSENTIAL)

    def height_for_the_counts(self, width: int) -> int:
        """The height, frame included, of the findings that are known at once."""
        return 2 + sum(len(_block(finding, width - 4)) for finding in findings_of_counts(self.results))

    def heading(self) -> Line:
        return [("Findings", "")]

    def hint(self) -> Line:
        return _key_for_more(self._hidden_count) if self._hidden_count else ()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        blocks = [_block(finding, width) for finding in self.findings()]
        self._hidden_count = _hidden_count(blocks, height)
        if self.FRAMED and blocks and len(spaced := all_findings(self.findings(), width)) <= height:
            return spaced
        lines = [line for block in blocks[: max(len(blocks) - self._hidden_count, 1)] for line in block]
        return lines or wrapped([(without_findings(self.results), "muted")], width)

    def clicked(self, x: int, y: int, twice: bool) -> None:
        self.press("!")


class FindingsStrip(FindingsPanel):
    FRAMED = False

    def height_within(self, width: int, usual: int, most: int) -> int:
        """The `usual` height at most, unless the first finding or the essential ones need more."""
        findings = self.findings()
        ends = list(accumulate(len(_block(finding, width - 2)) for finding in findings))
        essential = max(1, sum(finding.id in _ESSENTIAL for finding in findings))
        return min(most, max((end for at, end in enumerate(ends) if at < essential or end <= usual), default=0))

    def key_for_the_rest(self, width: int, height: int) -> Line:
        """The strip has no frame to say how many are left out, so the note above it says so."""
        hidden = _hidden_count([_block(finding, width - 2) for finding in self.findings()], height)
        return _key_for_more(hidden) if hidden else ()


def _block(finding: Finding, width: int) -> list[Line]:
    return wrapped(finding_line(finding), width, 2)


def _hidden_count(blocks: Sequence[Sequence[Line]], height: int) -> int:
    """How many findings do not fit whole."""
    return sum(1 for end in accumulate(map(len, blocks)) if end > height)


def _key_for_more(count: int) -> Line:
    words = f" for {count} more {'finding' if count == 1 else 'findings'}"
    return clickable([("press ", "muted"), ("!", "accent strong"), (words, "muted")], "!")
