"""The report as plain text. Headings start at the margin, and all else is indented."""

import re
import textwrap
from collections.abc import Iterator

from confmat.fitting import cut, shortened, width_of
from confmat.report.content import Report
from confmat.report.header import header_facts
from confmat.report.section import Section
from confmat.report.sections import opening_sections, sections
from confmat.text import visible

LINE_WIDTH = 100
WIDEST_LABEL = 32


def render(report: Report) -> str:
    results = report.results
    heading = [visible(results.name)]
    for _, phrase in header_facts(results):
        if _width(heading[-1]) + _width(phrase) + 3 <= LINE_WIDTH:
            heading[-1] += f" · {phrase}"
        else:
            heading.append(f"  {phrase}")
    blocks = ["\n".join(heading)]
    if report.why:
        from confmat.report.causes import cause_section

        shown: list[Section] = [cause_section(report.why)]
    else:
        shown = [*opening_sections(report, ranking_last=True), *sections(report, ranking_last=True)]
    blocks += ["\n".join(_lines(section)) for section in shown]
    return "\n\n".join(blocks) + "\n"


def emboldened(text: str) -> str:
    """The report with bold headings, for a terminal."""
    return re.sub(r"(?m)^[^ \n].*$", "\x1b[1m\\g<0>\x1b[0m", text)


def _lines(section: Section) -> Iterator[str]:
    yield section.title
    if section.header:
        yield from _table(section)
    if section.causes:
        yield from _causes(section)
    for note in section.notes:
        bullet = "  ! " if section.kind == "findings" else "  "
        yield textwrap.fill(note, LINE_WIDTH, initial_indent=bullet, subsequent_indent="    ", break_on_hyphens=False)


def _causes(section: Section) -> Iterator[str]:
    from confmat.report.causes import as_option

    for number, cause in enumerate(section.causes, 1):
        first, rest = f"  {number}. ", " " * 5
        yield textwrap.fill(
            cause.text, LINE_WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
        )
        yield f"{rest}{as_option(cause.where)}\n"


def _table(section: Section) -> Iterator[str]:
    columns = [list(column) for column in zip(*section.rows, strict=True)]
    for place in section.text_columns:
        distinct = list(dict.fromkeys(columns[place]))
        short = dict(zip(distinct, shortened(distinct, WIDEST_LABEL), strict=True))
        columns[place] = [short[text] for text in columns[place]]
    needed = [max(map(_width, column)) for column in columns]
    # The names over a matrix are those beside it too, so they may be cut until it fits.
    for room in range(WIDEST_LABEL, 4 if section.kind in ("matrix", "differences") else WIDEST_LABEL - 1, -1):
        header = [cut(section.header[0], WIDEST_LABEL), *shortened(section.header[1:], room)]
        widths = list(map(max, needed, map(_width, header)))
        if sum(widths) + 2 * len(widths) <= LINE_WIDTH:
            break
    for row in (header, *zip(*columns, strict=True)):
        cells = ((text, " " * (width - _width(text))) for text, width in zip(row, widths, strict=True))
        yield "".join(
            f"  {text}{gap}" if at in section.text_columns else f"  {gap}{text}" for at, (text, gap) in enumerate(cells)
        ).rstrip()


def _width(text: str) -> int:
    """The text's width. The report's own marks count as one cell, which saves loading the tables of widths."""
    return width_of(re.sub("[–…·]", ".", text))
