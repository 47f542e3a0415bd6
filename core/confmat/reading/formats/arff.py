"""ARFF, as Weka and OpenML write it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from confmat.errors import InputError
from confmat.reading.table.source import BadRows, Source
from confmat.reading.table.table import Table
from confmat.structs import replace
from confmat.text import counted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{\s*({_QUOTED}|[^,}}]*))?")
_COMMENT = re.compile(rf"(?<![^\s,{{])(?:{_QUOTED})|(%.*)")
_WEIGHT = re.compile(r"(?<=\S)\s*[,\s]\s*\{\s*([^\s{}]+)\s*\}$")
_VALUE = re.compile(rf""" *({_QUOTED}|[^,\t'"][^,\t]*|) *(\s*,\s*|\t\s*|$)""")
_SPACED_VALUE = re.compile(rf"""({_QUOTED}|[^\s'"]\S*)(\s+|$)""")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read(source: Source) -> Table:
    source = source.as_utf8()
    statements = _statements(source)
    names, defaults = _attributes(statements)
    has_weights = any(_WEIGHT.search(line) for _, line in _data_with_braces(source))
    bad_rows = BadRows(source.options)

    def rows() -> Iterator[Sequence[str]]:
        for number, line in statements:
            weight = _WEIGHT.search(line) if has_weights else None
            values = _values(line[: weight.start()] if weight else line, defaults)
            if values is None:
                bad_rows.add(number, "has a quote that is not closed, or an attribute that is not declared")
            elif len(values) != len(names):
                bad_rows.add(number, f"has {counted(len(values), 'value')} for {counted(len(names), 'attribute')}")
            else:
                yield [*values, weight[1] if weight else "1"] if has_weights else values

    table = Table.of_rows(source.workspace, [*names, "sample_weight"] if has_weights else names, rows())
    return replace(table, findings=bad_rows.findings())


def _statements(source: Source) -> Iterator[tuple[int, str]]:
    """Each line that says anything, with its number and without its comment."""
    for number, line in enumerate(source.lines(), 1):
        if "%" in line:
            line = _COMMENT.sub(lambda found: "" if found[1] else found[0], line)
        if line := line.strip():
            yield number, line


def _attributes(statements: Iterable[tuple[int, str]]) -> tuple[list[str], list[str]]:
    """Each attribute's name, and what a sparse row means by leaving it out: 0, or a nominal attribute's first value."""
    names, defaults = [], []
    for _, line in statements:
        if line.lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
            defaults.append("0" if attribute[2] is None else _unquoted(attribute[2]))
    if not names:
        raise InputError("It starts like ARFF, but declares no @attribute.")
    return names, defaults


def _data_with_braces(source: Source) -> Iterator[tuple[int, str]]:
    statements = _statements(source)
    _attributes(statements)
    return (statement for statement in statements if statement[1].endswith("}"))


def _values(line: str, defaults: list[str]) -> list[str] | None:
    if line.startswith("{"):
        return _sparse(line, defaults)
    values = _dense(line, _VALUE)
    # Weka also takes spaces for separators.
    return (
        _dense(line, _SPACED_VALUE)
        if (values is None or len(values) == 1 < len(defaults)) and "," not in line
        else values
    )


def _dense(line: str, pattern: re.Pattern[str]) -> list[str] | None:
    values, at = [], 0
    while found := pattern.match(line, at):
        values.append(_unquoted(found[1]))
        if not found[2]:
            return values
        at = found.end()
    return None


def _sparse(line: str, defaults: list[str]) -> list[str] | None:
    given = {int(place[:9]): _unquoted(value) for place, value in _SPARSE_VALUE.findall(line)}
    if max(given, default=0) >= len(defaults) or not line.endswith("}"):
        return None
    return [given.get(place, default) for place, default in enumerate(defaults)]


def _unquoted(token: str) -> str:
    token = token.strip()
    if token[:1] in ("'", '"'):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return "" if token == "?" else token
