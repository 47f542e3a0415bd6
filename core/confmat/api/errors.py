"""Errors and findings reworded for Python, where options are keyword arguments."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import TypeVar

from confmat.errors import InputError, Message, MessagePart, Option

T = TypeVar("T")

# These options are no keyword of any call, so the message names what takes their place.
_IN_PYTHON = {
    "where": "filter()",
    "merge": "merged()",
    "level": "folded()",
    "groups": "the command line's --groups",
    "require": "The test",
}


@contextmanager
def options_as_keywords() -> Iterator[None]:
    """Make an `InputError` say `score=` where the command line says `--score`. It also works as a decorator."""
    try:
        yield
    except InputError as error:
        error.args = ("".join(map(in_python, error.args)),)
        raise


def in_python(part: MessagePart) -> str:
    """The text with each option that it names spelt as a keyword argument."""
    if isinstance(part, Option):
        keyword = Option("metrics", part.value) if part.name == "metric" else part
        return _IN_PYTHON.get(part.name) or keyword.as_keyword()
    return "".join(map(in_python, part.parts)) if isinstance(part, Message) else part


def with_keywords_in_errors(cls: type[T]) -> type[T]:
    """Put each public method of a class, its own or inherited, under `options_as_keywords`."""
    for name in dir(cls):
        if not name.startswith("_") and isinstance(method := getattr(cls, name), FunctionType):
            setattr(cls, name, options_as_keywords()(method))
    return cls
