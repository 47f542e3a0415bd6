"""The requirements' results and the change since a baseline, as tables."""

from collections.abc import Iterator, Sequence

from confmat.report.content import Report
from confmat.report.model_sections import change_sections
from confmat.report.requirements import Check, notes_on
from confmat.report.section import Section
from confmat.text import counted, visible


def baseline_sections(report: Report) -> Iterator[Section]:
    """What a pull request needs first: the verdict, before and after, and the classes that fell."""
    comparison, checks = report.against_baseline, report.checks
    if comparison is None:
        return
    failed = [check for check in checks if not check.passed]
    title = "Verdict"
    if checks:
        count = counted(len(checks), "requirement")
        title += f": FAILED {len(failed):,} of {count}" if failed else f": passed {count}"
    sentences = [*(check.explanation for check in failed), visible(comparison.verdict)]
    if not any(check.gate.against_baseline for check in checks):
        sentences.append("No requirement tests against the baseline, so no change here can fail a build.")
    yield Section(title, notes=[*sentences, *notes_on(checks)], kind="failure" if failed else "verdict")
    yield from change_sections(comparison, ("before", "after"), only_drops=True)


def requirements_section(checks: Sequence[Check], explained: bool) -> Section:
    """A line for each test. One of every class or slice shows its worst. `explained` is where a verdict came first."""
    rows = [[each.result, visible(each.gate.text), each.shown_value, each.shown_limit] for each in checks]
    header, words = ["result", "test", "value", "limit"], [0, 1]
    if any(check.parts for check in checks):
        words.append(len(header))
        header.append("worst")
        for row, check in zip(rows, checks, strict=True):
            row.append(visible(check.parts[0].name or "") if check.parts else "")
    failures = [check.explanation for check in checks if not check.passed]
    notes = [] if explained else [*failures, *notes_on(checks)]
    return Section("Requirements", header, rows, notes, tuple(words), "requirements")
