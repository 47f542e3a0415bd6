"""The report as plain text. Headings start at the margin, and all else is indented."""

import re
import textwrap
from collections.abc import Iterator

from confmat.fitting import cut, padded, shortened, width_of
from confmat.report.content import Report, description
from confmat.report.section import Section
from confmat.report.sections import sections
from confmat.text import visible

LINE_WIDTH = 100
WIDEST_LABEL = 32


def render(report: Report) -> str:
    evaluation = report.evaluation
    heading = [visible(evaluation.name)]
    for phrase in description(evaluation):
        if width_of(heading[-1]) + width_of(phrase) + 3 <= LINE_WIDTH:
            heading[-1] += f" · {phrase}"
        else:
            heading.append(f"  {phrase}")
    blocks = ["\n".join(heading)]
    blocks += ["\n".join(_lines(section)) for section in sections(report)]
    return "\n\n".join(blocks) + "\n"


def emboldened(text: str) -> str:
    """With bold headings, for a terminal."""
    return re.sub(r"(?m)^[^ \n].*$", "\x1b[1m\\g<0>\x1b[0m", text)


def _lines(section: Section) -> Iterator[str]:
    yield section.title
    if section.header:
        is_grid = section.kind in ("matrix", "differences")
        first = min(WIDEST_LABEL, max(width_of(row[0]) for row in (section.header, *section.rows)))
        widest = max(5, (LINE_WIDTH - first - 2) // (len(section.header) - 1) - 2) if is_grid else WIDEST_LABEL
        header = [cut(section.header[0], WIDEST_LABEL), *shortened(section.header[1:], widest)]
        columns = [list(column) for column in zip(*section.rows, strict=True)]
        for place in section.text_columns:
            distinct = list(dict.fromkeys(columns[place]))
            short = dict(zip(distinct, shortened(distinct, WIDEST_LABEL), strict=True))
            columns[place] = [short[text] for text in columns[place]]
        widths = [max(map(width_of, [name, *column])) for name, column in zip(header, columns, strict=True)]
        for row in (header, *zip(*columns, strict=True)):
            cells = (
                padded(text, widths[at], "left" if at in section.text_columns else "right")
                for at, text in enumerate(row)
            )
            yield f"  {'  '.join(cells)}".rstrip()
    for note in section.notes:
        bullet = "  ! " if section.kind == "findings" else "  "
        yield textwrap.fill(note, LINE_WIDTH, initial_indent=bullet, subsequent_indent="    ", break_on_hyphens=False)
