"""What Weka prints: its predictions as plain text, or its confusion matrices."""

import re
from collections.abc import Iterator
from functools import partial

from confmat.reading.crosstab.captions import Candidate, counted_and_captioned
from confmat.reading.crosstab.counted import CountedMatrix, bundled
from confmat.reading.crosstab.squares import count_square
from confmat.reading.table.source import BadRows, Source
from confmat.reading.table.table import Table
from confmat.structs import replace

_HEADER = re.compile(r" *inst# +actual +predicted +error")
_PREDICTION = re.compile(r" *(\d+) +(\d+:.{1,80}?|\?) +(\d+:.{1,80}?|\?) +(?:(\+) +)?(?:([\d.]+|\?)(?: |$)|\*|[\d.]+,)")
_MATRIX_ROW = re.compile(r"(?m)^([ \d.]+)\| +[a-z]+ = (.*?)\s*$")


def read(source: Source) -> Table | CountedMatrix:
    if any(map(_HEADER.match, source.head())):
        return _predictions(source.as_utf8())
    candidates = []
    prose, *matrices = source.read_text().split("<-- classified as")
    for text in matrices:
        rows = _MATRIX_ROW.findall(text)
        count = partial(count_square, [counts.split() for counts, _ in rows], [label for _, label in rows])
        candidates.append(Candidate(count, [line for line in prose.splitlines() if line.startswith("===")]))
        prose = text
    return bundled([matrix.with_axes(True) for matrix in counted_and_captioned(candidates)])


def _predictions(source: Source) -> Table:
    bad_rows = BadRows(source.options)

    def rows() -> Iterator[list[str]]:
        inside, split = False, ""
        for number, line in enumerate(source.lines(), 1):
            if line.startswith("==="):
                inside, split = False, line.strip("= \r\n").removeprefix("Predictions ").removeprefix("on ")
            elif _HEADER.match(line):
                inside = True
            elif inside and (found := _PREDICTION.match(line.rstrip())):
                yield [*found.groups(""), split]
            elif inside and line.strip():
                bad_rows.add(number, "is not a line of Weka's predictions")

    columns = ["inst#", "actual", "predicted", "error", "prediction", "split"]
    table = Table.of_rows(source.workspace, columns, rows())
    return replace(table, findings=bad_rows.findings())
