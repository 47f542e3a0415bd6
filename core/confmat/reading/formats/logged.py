"""A log with a line for each case, such as "Actual: cat, Predicted: dog"."""

import re
from collections.abc import Iterator
from itertools import dropwhile, islice

from confmat.reading import vocabulary
from confmat.reading.table.source import BadRows, Source
from confmat.reading.table.table import Table
from confmat.structs import replace
from confmat.text import listed

_KEY = re.compile(r"(?i)(?<!\w)(ground truth|[a-z]\w{0,40}(?: label| class)?) ?[:=] *")
_MOST_TITLES = 5
_BETWEEN_FIELDS = " \t\r\n,;|"
_DASH_OR_ARROW = re.compile(r"\s(?:[-–—/>=→]+|vs\.?)\s*$")


def is_log(text: str) -> bool:
    """Whether the first two lines, below any titles, have the same keys, among them a truth and a prediction."""
    lines = [line for line in text[:4000].splitlines() if line.strip()][: _MOST_TITLES + 2]
    keys = list(dropwhile(_is_title, map(_KEY.findall, lines)))
    return len(keys) > 1 and keys[0] == keys[1] and not _has_header(lines[: len(lines) - len(keys)])


def _is_title(keys: list[str]) -> bool:
    return not vocabulary.name_both_sides(keys)


def _has_header(titles: list[str]) -> bool:
    """Whether the lines are those of a table, one of whose cells may quote a log."""
    return any(re.search(r"[,;\t|]\S", title) for title in titles)


def read(source: Source) -> Table:
    source, bad_rows = source.as_utf8(), BadRows(source.options)
    first, keys = next((at, keys) for at, keys in enumerate(map(_KEY.findall, source.lines())) if not _is_title(keys))

    def rows() -> Iterator[list[str]]:
        for number, line in islice(enumerate(source.lines(), 1), first, None):
            before, *parts = _KEY.split(line)
            if parts[::2] == keys:
                yield [_DASH_OR_ARROW.sub("", value).strip(_BETWEEN_FIELDS) for value in (before, *parts[1::2])]
            elif line.strip():
                bad_rows.add(number, f"does not have just {listed(keys)}, as the first does")

    table = Table.of_rows(source.workspace, ["line", *keys], rows())
    return replace(table, findings=bad_rows.findings())
