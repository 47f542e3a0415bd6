"""ARFF, as Weka and OpenML write it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from confmat.errors import InputError
from confmat.reading.table.source import BadRows, Source
from confmat.reading.table.table import Table
from confmat.text import counted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{\s*({_QUOTED}|[^,}}]*))?")
_VALUE = re.compile(rf"""\s*({_QUOTED}|[^,'"][^,]*|)\s*(,|$)""")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read(source: Source) -> Table:
    lines = ((number, line.strip()) for number, line in enumerate(source.lines(), 1))
    statements = ((number, line) for number, line in lines if line and not line.startswith("%"))
    names, defaults = [], []
    for _, line in statements:
        if line.lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
            defaults.append("0" if attribute[2] is None else _unquoted(attribute[2]))
    if not names:
        raise InputError("It starts like ARFF, but declares no @attribute.")
    bad_rows = BadRows(source.options)

    def rows() -> Iterator[list[str]]:
        for number, line in statements:
            values = _sparse(line, defaults) if line.startswith("{") else _dense(line)
            if values is None:
                bad_rows.add(number, "has a quote that is not closed, or an attribute that is not declared")
            elif len(values) != len(names):
                bad_rows.add(number, f"has {counted(len(values), 'value')} for {counted(len(names), 'attribute')}")
            else:
                yield values

    return replace(Table.of_rows(source.workspace, names, rows()), findings=bad_rows.findings())


def _dense(line: str) -> list[str] | None:
    values, at = [], 0
    while found := _VALUE.match(line, at):
        values.append(_unquoted(found[1]))
        if not found[2]:
            return values
        at = found.end()
    return None


def _sparse(line: str, defaults: list[str]) -> list[str] | None:
    """A value that is left out is 0, or a nominal attribute's first."""
    given = {int(place[:9]): _unquoted(value) for place, value in _SPARSE_VALUE.findall(line)}
    if max(given, default=0) >= len(defaults) or not line.endswith("}"):
        return None
    return [given.get(place, default) for place, default in enumerate(defaults)]


def _unquoted(token: str) -> str:
    token = token.strip()
    if token[:1] in ("'", '"'):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return "" if token == "?" else token
