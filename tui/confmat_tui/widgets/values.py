"""Numbers as they are shown in narrow columns, and as they are typed."""

from __future__ import annotations

import math

from confmat.errors import InputError
from confmat.reading.values import as_number
from confmat.text import format_value


def short_value(value: float | None, width: int = 9) -> str:
    """The value in at most `width` characters. One that is not 0 or 1 is never rounded to either."""
    text = format_value(value)
    if len(text) <= width:
        return text
    if value is None or math.isnan(value):
        return "undef."
    if abs(value) >= 1.5:
        return f"{value:.0e}".replace("+0", "").replace("+", "")
    if abs(value) < 0.5:
        return "<.001" if value > 0 else ">-.001"
    return ">.999" if 0 < value < 1 else f"{value:.3f}"


def short_interval(bounds: tuple[float, float] | None) -> str:
    return "" if bounds is None else f"{short_value(bounds[0], 6)}–{short_value(bounds[1], 6)}"


def typed_number(text: str) -> float:
    number = as_number(text)
    if number is None:
        raise InputError("Type a number, such as 0.35.")
    return number
