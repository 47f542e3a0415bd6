"""A log with a line for each field, such as "True label: cat" and below it "Predicted label: dog"."""

import re
from collections.abc import Iterable, Iterator

from confmat.reading import vocabulary
from confmat.reading.table.source import BadRows, Source
from confmat.reading.table.table import Table
from confmat.structs import replace
from confmat.text import listed

_FIELD = re.compile(r"\s*([^\W\d][\w ]{0,40}?) *:(.*)")


def _fields(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """Each line's number, key and value. Empty lines and rules are passed over, and other lines have no key."""
    for number, line in enumerate(lines, 1):
        if found := _FIELD.match(line):
            yield number, found[1], found[2].strip()
        elif line.strip("-=*_# \t\r\n"):
            yield number, "", line


def stanza_keys(text: str) -> list[str]:
    """The keys of a case, if the text starts with the same ones twice, and a prediction is among them."""
    keys = [key for _, key, _ in _fields(text[:8000].splitlines())]
    size = keys.index(keys[0], 1) if keys and keys[0] in keys[1:] else 0
    first = keys[:size]
    is_cycle = size > 1 and all(first) and len(set(first)) == size and keys[size : 2 * size] == first
    return first if is_cycle and any(map(vocabulary.names_prediction, first)) else []


def read(source: Source) -> Table:
    source, bad_rows = source.as_utf8(), BadRows(source.options)
    keys = stanza_keys(source.glimpse())

    def rows() -> Iterator[list[str]]:
        for stanza in _stanzas(_fields(source.lines()), keys[0]):
            if [key for _, key, _ in stanza] == keys:
                yield [value for _, _, value in stanza]
            else:
                bad_rows.add(stanza[0][0], f"starts a case that does not have just {listed(keys)}, as the first does")

    table = Table.of_rows(source.workspace, keys, rows())
    return replace(table, findings=bad_rows.findings())


def _stanzas(fields: Iterable[tuple[int, str, str]], first_key: str) -> Iterator[list[tuple[int, str, str]]]:
    stanza: list[tuple[int, str, str]] = []
    for field in fields:
        if field[1] == first_key and stanza:
            yield stanza
            stanza = []
        stanza.append(field)
    yield stanza
