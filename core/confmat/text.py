"""Numbers and users' text, written for people."""

import math
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import IO

NO_PREDICTION = "(no prediction)"

# Control characters, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
# How a cell that a spreadsheet would run starts, and the numbers that start so too. DuckDB reads both patterns as well.
FORMULA_START = "^([\t\r]|[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]*[-=+@])"
SIGNED_NUMBER = r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


def visible(text: str) -> str:
    """Spell out the characters that a terminal would obey or hide. All text from a file passes through here."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: found[0].encode("unicode_escape").decode("ascii"), text)


def quoted(label: str, most: int = 60) -> str:
    """A label or column name as it stands in a sentence."""
    shown = visible(label)
    if len(shown) > most:
        shown = f"{shown[: most // 2]}…{shown[-(most // 2) :]}"
    return f'"{shown}"'


def listed(labels: Iterable[str], most: int = 5, last: str = "and") -> str:
    """The labels as `"a", "b" and "c"`, or the first few and how many more."""
    names = list(labels)
    parts = [quoted(name) for name in names[:most]]
    if len(names) > most:
        parts.append(f"{len(names) - most:,} more")
    return joined(parts, last)


def joined(parts: Sequence[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def plain_count(count: float) -> int | float:
    """The count as an int if it is whole, so that JSON and CSV show no decimal point."""
    return int(count) if float(count).is_integer() else float(count)


def format_count(count: float) -> str:
    if float(count).is_integer():
        return f"{int(count):,}"
    return f"{count:.2g}" if abs(count) < 0.01 else f"{count:,.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str, plural: str = "") -> str:
    """The count with its noun, as in "1 row" or "2 rows"."""
    return f"{format_count(count)} {noun if count == 1 else plural or noun + 's'}"


def _rounded(value: float, digits: int, perfect: float) -> str:
    """Round, with as many more digits as it takes not to show a false zero or a false perfect."""
    for places in range(digits, digits + 4):
        if value in (0, perfect, -perfect) or abs(round(value, places)) not in (0, perfect):
            return f"{value + 0.0:,.{places}f}"
    if abs(value) < perfect / 2:
        return f"{value:.0e}"
    return f"{'<' if value < math.copysign(perfect, value) else '>'}{math.copysign(perfect, value):g}"


def format_value(value: float | None, digits: int = 3) -> str:
    """A metric's value. Short of perfect is never 1.000, and above zero is never 0.000."""
    if value is None or math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "infinite"
    if abs(value) >= 1e6:
        return f"{value:.1e}"
    return _rounded(value, digits if abs(value) < 100 else 0, 1)


def format_percent(share: float, digits: int = 1) -> str:
    """A share from 0 to 1 as a percentage, without trailing zeros and never falsely 0% or 100%."""
    shown = _rounded(share * 100, digits, 100)
    return f"{shown.rstrip('0').rstrip('.') if '.' in shown else shown}%"


def format_count_change(change: float) -> str:
    return f"{'+' if change > 0 else ''}{format_count(change)}"


def format_change(change: float) -> str:
    return f"{'+' if change > 0 else ''}{format_value(change)}"


def inert_cell(text: str) -> str:
    """The text for a CSV cell, with a leading apostrophe if a spreadsheet would run it. Numbers are left alone."""
    return f"'{text}" if re.match(FORMULA_START, text) and not re.fullmatch(SIGNED_NUMBER, text) else text


def write_inert_csv(file: IO[str], rows: Iterable[Iterable[object]]) -> None:
    """Write rows of users' text as CSV in which a spreadsheet runs nothing."""
    import csv

    # A cell with a lone carriage return is quoted only if lines end in one. Bare, it would start a row of its own.
    lines = SimpleNamespace(write=lambda line: file.write(f"{line[:-2]}\n"))
    csv.writer(lines, lineterminator="\r\n").writerows(
        [inert_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
