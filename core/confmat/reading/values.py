"""What one value, as a file writes it, means."""

import math
import re
import unicodedata
from decimal import Decimal

BOOLEANS = {"true": "1", "false": "0"}

_MISSING_LIKE = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "none", "null", "nil", "?", "\\n", "missing"})
_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]{0,99})(\.0*|,00?)?")
_SCIENTIFIC = re.compile(r"[+-]?[0-9](\.[0-9]*[eE][+-]?|[eE][+-])[0-9]{1,2}")
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,_' ’\u00a0\u202f][0-9]{3})+(\.[0-9]*)?")
DOT_GROUPED = r"[1-9][0-9]{0,2}(\.[0-9]{3})+"


def tidy(raw: str) -> str:
    """One spelling for outer spaces, Unicode normal forms and the ways to write a whole number."""
    text = unicodedata.normalize("NFC", raw.replace("\ufeff", "").strip())
    signed = text.replace("−", "-")
    if _WHOLE.fullmatch(signed):
        return str(int(re.split("[.,]", signed)[0]))
    if _SCIENTIFIC.fullmatch(signed) and (exact := Decimal(signed)) == exact.to_integral_value():
        return str(int(exact))
    return text


def folded(label: str) -> str:
    """What is left when letter case, width and a closing period are ignored too."""
    text = unicodedata.normalize("NFKC", label).casefold().strip()
    return tidy(text[:-1] if len(text) > 1 and text.endswith((".", "。")) else text)


def loose(raw: str) -> str:
    """A key under which any two spellings of one class meet."""
    key = folded(tidy(raw))
    return BOOLEANS.get(key, key)


def looks_missing(text: str) -> bool:
    return text.strip().casefold() in _MISSING_LIKE


def as_number(raw: str) -> float | None:
    """Reads what `Table.number` reads: also a decimal comma or a percentage."""
    text = raw.strip().replace("−", "-")
    digits = text.removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(digits):
        return None
    number = float(digits.replace(",", ".")) / (100 if text.endswith("%") else 1)
    return number if math.isfinite(number) else None


def as_count(raw: str) -> float | None:
    """Like `as_number`, but in a count "1,234" is over a thousand."""
    text = raw.strip()
    return float(re.sub(r"[^0-9.]", "", text)) if _GROUPED.fullmatch(text) else as_number(text)


def is_fraction(raw: str) -> bool:
    number = as_number(raw)
    return number is not None and not number.is_integer()


def natural_order(label: str) -> tuple[bool, float, list[tuple[str, int]], str]:
    """Numbers by value, then text by letter, with "c2" before "c10"."""
    number = as_number(label)
    runs = re.findall(r"([^0-9]*)([0-9]{0,18})", label.casefold())
    return number is None, number or 0, [(letters, int(digits or -1)) for letters, digits in runs], label
