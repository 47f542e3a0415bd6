"""Errors reworded for Python, where options are keyword arguments."""

from collections.abc import Iterator
from contextlib import contextmanager

from confmat.errors import InputError, MessagePart, Option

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
        error.args = ("".join(map(_in_python, error.args)),)
        raise


def _in_python(part: MessagePart) -> str:
    if isinstance(part, Option):
        return _IN_PYTHON.get(part.name) or part.as_keyword()
    return part
