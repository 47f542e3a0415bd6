"""The conditions that a cause of errors is made of, and each one in words."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, TypeAlias

from confmat.structs import Frozen
from confmat.text import joined, listed, visible

Measure = Literal["value", "length", "hour", "weekday"]
Value: TypeAlias = str | float | datetime | None

_MOST_LISTED = 4
_MONTHS = "January February March April May June July August September October November December".split()


class Subject(Frozen):
    """A column, or something measured on it."""

    column: str
    measure: Measure = "value"
    pattern: str | None = None
    """How the column writes its dates, if not year first, as for `strptime`."""
    has_words: bool = False
    """True for numbers with a few words among them, such as "unknown". Those count as blanks."""


class OneOf(Frozen):
    subject: Subject
    values: tuple[Value, ...]
    """None stands for a blank."""
    negated: bool = False
    """Any other value. A blank is no value, and so is never included by this."""


class Between(Frozen):
    """From `low` up to, but without, `high`. None leaves that end open."""

    subject: Subject
    low: float | datetime | None
    high: float | datetime | None
    whole: bool = False
    """Whether the values are whole numbers or whole days, so that the last one included can be named."""
    negated: bool = False


class HasWord(Frozen):
    """The text has any of these words, in any letter case."""

    subject: Subject
    words: tuple[str, ...]
    negated: bool = False


Condition: TypeAlias = OneOf | Between | HasWord


def describe(conditions: Sequence[Condition]) -> str:
    """Such as `region is "west" and age is 65 or more`."""
    parts = []
    for before, condition in zip((None, *conditions), conditions, strict=False):
        is_same_text = isinstance(before, HasWord) and before.subject == condition.subject
        parts.append(_describe(condition, "" if is_same_text else visible(condition.subject.column)).lstrip())
    return joined(parts)


def _describe(condition: Condition, name: str) -> str:
    if isinstance(condition, HasWord):
        return f"{name} {'lacks' if condition.negated else 'has'} {listed(condition.words, _MOST_LISTED + 2, 'or')}"
    measure = condition.subject.measure
    if isinstance(condition, OneOf) and condition.subject.has_words and condition.values == (None,):
        return f"{name} is {'a' if condition.negated else 'no'} number"
    if isinstance(condition, OneOf):
        subject = {"length": f"the length of {name}", "hour": f"the hour of {name}"}.get(measure, name)
        return f"{subject} is {'not ' if condition.negated else ''}{_values(condition)}"
    if measure == "hour":
        return f"{name} is {_hours(condition)}"
    if isinstance(condition.low or condition.high, datetime):
        return f"{name} is {_period(condition)}"
    return f"{name} is {_numbers(condition)}{' characters long' if measure == 'length' else ''}"


def plain_number(number: float) -> str:
    """As SQL and people both read it."""
    return str(int(number)) if number.is_integer() and abs(number) < 1e15 else repr(number)


def _values(condition: OneOf) -> str:
    values = condition.values
    shown = values if len(values) <= _MOST_LISTED + 1 else values[:_MOST_LISTED]
    if condition.subject.measure == "weekday":
        parts = [f"on a {shown[0]}" if shown[0] else "blank", *(str(day or "blank") for day in shown[1:])]
    else:
        parts = [_value(value) for value in shown]
    if len(shown) < len(values):
        parts.append(f"{len(values) - len(shown):,} more")
    return joined(parts, "or")


def _value(value: Value) -> str:
    if value is None:
        return "blank"
    if isinstance(value, datetime):
        return _time(value)
    if isinstance(value, str):
        return listed([value])
    # Years and short codes have no separator.
    return f"{int(value):,}" if value.is_integer() and 10_000 <= abs(value) < 1e15 else plain_number(value)


def _numbers(condition: Between) -> str:
    low, high = condition.low, condition.high
    if low is None:
        return f"under {_value(high)}"
    if high is None:
        return f"{_value(low)} or more"
    if condition.negated:
        return f"under {_value(low)} or at least {_value(high)}"
    if condition.whole and isinstance(high, float):
        return f"{_value(low)} to {_value(high - 1)}"
    return f"{_value(low)} to under {_value(high)}"


def _hours(condition: Between) -> str:
    start, end = (f"{hour:02.0f}:00" for hour in (condition.low or 0, condition.high or 24))
    return f"between {end} and {start}" if condition.negated else f"between {start} and {end}"


def _period(condition: Between) -> str:
    low, high = condition.low, condition.high
    if low is None:
        return f"before {_value(high)}"
    if high is None:
        return f"{_value(low)} or later"
    if condition.negated:
        return f"before {_value(low)} or from {_value(high)} on"
    assert isinstance(low, datetime) and isinstance(high, datetime)
    if low.time() == high.time() == datetime.min.time():
        last = high - timedelta(days=1)
        return f"on {_time(low)}" if last == low else f"from {_time(low)} to {_time(last)}"
    return f"between {_time(low)} and {_time(high)}"


def _time(time: datetime) -> str:
    day = f"{time.day} {_MONTHS[time.month - 1]} {time.year}"
    if time.time() == datetime.min.time():
        return day
    return f"{day} {time:%H:%M:%S}" if time.second else f"{day} {time:%H:%M}"
