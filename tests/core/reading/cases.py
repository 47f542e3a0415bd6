"""Tables of files and what they must give."""

from dataclasses import dataclass, field

import pytest

from confmat.analysis.findings import findings_of
from confmat.analysis.request import Request
from confmat.errors import InputError
from confmat.reading.options import ReadOptions

PETS = "cat>cat:2 cat>dog dog>dog"
BITS = "1>1:2 1>0 0>0"


class Refused:
    def __init__(self, *words):
        self.words = words


def cells(text):
    """From "cat>dog:2 cat>": a pair, then its count unless that is 1. "~" stands for a space."""
    found = {}
    for cell in text.split():
        pair, _, count = cell.partition(":")
        actual, predicted = pair.replace("~", " ").split(">")
        found[actual, predicted or None] = float(count or 1)
    return found


def cells_of(results):
    return {(cell.actual, cell.predicted): cell.size for cell in results.whole_matrix.cells()}


def finding_ids(results):
    return {finding.id for finding in findings_of(results)}


def write(path, content):
    """`content` is text, bytes, or a function that saves to a path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if callable(content):
        content(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(path)


def open_file(path, **options):
    return Request(files=(str(path),), options=ReadOptions(**options)).open()


@dataclass
class Case:
    content: object
    expected: object
    options: dict = field(default_factory=dict)
    finds: str = ""
    """Ids of findings. One that starts with "-" must be absent."""
    skipped: float = 0
    metrics: dict = field(default_factory=dict)
    columns: dict = field(default_factory=dict)
    name: str = "input"

    def open(self, folder):
        options = dict(self.options)
        for other in {"truth", "names"} & set(options):
            options[other] = write(folder / other, options[other])
        if isinstance(self.content, dict):
            for name, content in self.content.items():
                write(folder / self.name / name, content)
        else:
            write(folder / self.name, self.content)
        return open_file(folder / self.name, **options)

    def check(self, folder):
        if isinstance(self.expected, Refused):
            with pytest.raises(InputError) as refusal:
                pytest.fail(f"read as {cells_of(self.open(folder))}")
            said = str(refusal.value).replace(str(folder), "")
            assert all(word.lower() in said.lower() for word in self.expected.words), said
            return
        results = self.open(folder)
        assert cells_of(results) == (cells(self.expected) if isinstance(self.expected, str) else self.expected)
        assert results.dataset.skipped == self.skipped
        for finding in self.finds.split():
            assert (finding.lstrip("-") in finding_ids(results)) != finding.startswith("-"), finding
        assert {role: results.dataset.columns[role] for role in self.columns} == self.columns
        assert {name: results.measure(name).value for name in self.metrics} == pytest.approx(self.metrics, abs=1e-4)


def case(content, expected, **given):
    own = {key: given.pop(key) for key in ("finds", "skipped", "metrics", "columns", "name") if key in given}
    return Case(content, expected, given, **own)


def each(**tables):
    named = {f"{kind}: {name}": example for kind, table in tables.items() for name, example in table.items()}
    return pytest.mark.parametrize("example", named.values(), ids=named)


def csv_of(header, *columns, separator=","):
    """Each column is its values with spaces between them, and "_" for a blank."""
    rows = zip(*(column.split() for column in columns), strict=True)
    lines = (separator.join("" if value == "_" else value.replace("~", " ") for value in row) for row in rows)
    return "\n".join([header, *lines] if header else lines) + "\n"


TRUTH, GUESS = "cat cat cat dog", "cat cat dog dog"
TRUE_BITS, GUESSED_BITS = "1 1 1 0", "1 1 0 0"
IDS = "0 1 2 3"
