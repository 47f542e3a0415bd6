"""The report as plain text. Headings start at the margin, and all else is indented."""

import textwrap
from collections.abc import Iterator

from confmat.fitting import padded, shortened, width_of
from confmat.report.content import Report, description
from confmat.report.sections import Section, sections
from confmat.text import visible

LINE_WIDTH = 100
WIDEST_LABEL = 32


def render(report: Report) -> str:
    evaluation = report.evaluation
    blocks = [" · ".join([visible(evaluation.name), *description(evaluation)])]
    blocks += ["\n".join(_lines(section)) for section in sections(report)]
    return "\n\n".join(blocks) + "\n"


def _lines(section: Section) -> Iterator[str]:
    yield section.title
    if section.header:
        widest = max(8, LINE_WIDTH // len(section.header)) if section.is_matrix else WIDEST_LABEL
        header = [section.header[0][:WIDEST_LABEL], *shortened(section.header[1:], widest)]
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
        bullet = "  " if section.header else "  ! "
        yield textwrap.fill(note, LINE_WIDTH, initial_indent=bullet, subsequent_indent="    ", break_on_hyphens=False)
