"""A log with a line for each case, such as "Actual: cat, Predicted: dog"."""

import re
from collections.abc import Iterator

from confmat.reading import vocabulary
from confmat.reading.table.source import BadRows, Source
from confmat.reading.table.table import Table
from confmat.structs import replace
from confmat.text import listed

_KEY = re.compile(r"(?i)(?<!\w)(ground truth|[a-z]\w{0,40}(?: label| class)?) ?[:=] *")
_BETWEEN_FIELDS = " \t\r\n,;|"
_DASH_OR_ARROW = re.compile(r"\s(?:[-–—/>=→]+|vs\.?)\s*$")


def is_log(text: str) -> bool:
    """Whether the first two lines have the same keys, among them a truth and a prediction."""
    lines = [line for line in text[:4000].splitlines() if line.strip()][:2]
    keys = [_KEY.findall(line) for line in lines]
    return len(keys) == 2 and keys[0] == keys[1] and vocabulary.name_both_sides(keys[0])


def read(source: Source) -> Table:
    bad_rows = BadRows(source.options)
    keys = _KEY.findall(next(line for line in source.lines() if line.strip()))

    def rows() -> Iterator[list[str]]:
        for number, line in enumerate(source.lines(), 1):
            before, *parts = _KEY.split(line)
            if parts[::2] == keys:
                yield [_DASH_OR_ARROW.sub("", value).strip(_BETWEEN_FIELDS) for value in (before, *parts[1::2])]
            elif line.strip():
                bad_rows.add(number, f"does not have just {listed(keys)}, as the first does")

    table = Table.of_rows(source.workspace, ["line", *keys], rows())
    return replace(table, findings=bad_rows.findings())
