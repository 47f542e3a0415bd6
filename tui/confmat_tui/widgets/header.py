"""The top line: what is open, and how it was counted."""

from __future__ import annotations

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.fitting import cut
from confmat.report.header import Fact, header_facts
from confmat.text import visible
from confmat_tui.toolkit.lines import Line, Span, line_width

_SEPARATOR: Span = (" · ", "faint")
_NAME_WORTH_KEEPING, _SHORTEST_NAME = 24, 14


def header_line(results: Results, request: Request, width: int) -> Line:
    """Short of room, the spelt-out roles and then the file's name give way, so that any filter shows."""
    facts = header_facts(results)
    if len(results.rivals) > 1:
        facts.insert(0, Fact("size", f"1 of {len(results.rivals)} files"))
    if request.options.watch:
        facts.append(Fact("size", "watching"))
    name, line = visible(results.name), _joined(facts)
    others = [fact for fact in facts if fact.kind != "column"]
    if len(name[:_NAME_WORTH_KEEPING]) + line_width(line) > width and len(others) < len(facts):
        line = _joined([*others, _brief_columns(results)])
    return [(cut(name, max(_SHORTEST_NAME, width - line_width(line))), "strong"), *line]


def _brief_columns(results: Results) -> Fact:
    columns = results.dataset.columns
    answer = columns.get("predicted") or columns.get("score") or ""
    return Fact("column", f"{visible(columns.get('actual') or '')} vs {cut(visible(answer), _NAME_WORTH_KEEPING)}")


def _joined(facts: list[Fact]) -> Line:
    return [span for fact in facts for span in (_SEPARATOR, _styled(fact))]


def _styled(fact: Fact) -> Span:
    if fact.kind == "edited":
        return f" {fact.text} ", "alert strong"
    return fact.text, "warning" if fact.kind == "change" else "muted"
