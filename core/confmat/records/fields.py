"""Checked access to parsed JSON. A value of the wrong type raises `TypeError`."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

T = TypeVar("T")
JsonObject = Mapping[str, Any]

DAMAGE = (KeyError, TypeError, ValueError, OverflowError)
"""What reading a malformed record raises."""


def required(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, not {type(value).__name__}")
    return value


def optional(value: object, kind: type[T]) -> T | None:
    return None if value is None else required(value, kind)


def objects(value: object) -> list[JsonObject]:
    """The members of a list of JSON objects."""
    return [required(member, dict) for member in required(value, list)]


def finite(value: object) -> float | None:
    """The value as a float, or None if it is not a finite number."""
    if isinstance(value, int | float) and abs(value) < 1e308 and math.isfinite(value):
        return float(value)
    return None


def number(value: object) -> float:
    found = finite(value)
    if found is None:
        raise TypeError("expected a finite number")
    return found


def interval_of(entry: JsonObject) -> tuple[float, float] | None:
    """The entry's `low` and `high`, if it has them. A `low` alone has no upper end."""
    low, high = finite(entry.get("low")), finite(entry["high"]) if "high" in entry else math.inf
    return None if low is None or high is None else (low, high)


def interval_keys(interval: tuple[float, float] | None) -> dict[str, float]:
    """JSON has no infinity, so an interval with no upper end has only `low`."""
    if interval is None:
        return {}
    return {key: end for key, end in zip(("low", "high"), interval, strict=True) if math.isfinite(end)}


def without_none(entry: JsonObject) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value is not None}
