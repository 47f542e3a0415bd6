"""The report as GitHub-flavoured Markdown, for a pull request."""

import re
from collections.abc import Iterator, Sequence

from confmat.report.causes import cause_section
from confmat.report.content import Report
from confmat.report.header import header_facts
from confmat.report.section import Section
from confmat.report.sections import opening_sections, sections
from confmat.text import visible

# Markup, and what a forge turns into a mention, an emoji, a link or a commit. Only a code span stops all of them.
_ACTIVE = re.compile(
    r"[@#<>\[\]*~\\&`$]|:.|(?<![^\W_])_|_(?![^\W_])|www\.|gh-\d|\w\.[a-z]{2}|(?<![\w.])[0-9a-f]{7,40}\b", re.IGNORECASE
)


def render(report: Report) -> str:
    results = report.results
    phrases = (f"**{text}**" if kind == "edited" else _inert(text) for kind, text in header_facts(results))
    blocks = [f"## {_inert(visible(results.name))}", " · ".join(phrases)]
    shown = [cause_section(report.why)] if report.why else [*opening_sections(report), *sections(report)]
    blocks += [block for section in shown for block in _blocks(section)]
    return "\n\n".join(blocks) + "\n"


def _blocks(section: Section) -> Iterator[str]:
    yield f"### {_inert(section.title)}"
    if section.header:
        rule = "|".join(":--" if at in section.text_columns else "--:" for at in range(len(section.header)))
        yield "\n".join([_row(section.header), f"|{rule}|", *map(_row, section.rows)])
    for number, cause in enumerate(section.causes, 1):
        yield f"{number}. {_inert(cause.text)}\\\n   {_code(cause.where)}"
    # A sentence that starts like a list or a rule would become one.
    notes = [re.sub(r"^(\d+(?=[.)] )|(?=[-+=]))", r"\1\\", _inert(note).lstrip()) for note in section.notes]
    if notes:
        yield "\n".join(f"- {note}" for note in notes) if section.kind == "findings" else "\n\n".join(notes)


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(_inert(cell).replace("|", "\\|") for cell in cells) + " |"


def _inert(text: str) -> str:
    """The text, with each word that could act as markup, a mention or a link made plain."""
    return re.sub(r"[^ ]+", lambda word: _inert_word(word[0]), text)


def _inert_word(word: str) -> str:
    if not _ACTIVE.search(word):
        return word
    if len(word) == 1:
        return f"\\{word}"
    return _code(word)


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
