"""Errors reworded for Python, where options are keyword arguments."""

import re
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
_UNCONVERTED = """actual predicted score weight counts labels positive threshold score_class missing exact_labels
multi_label transpose names truth on sheet encoding skip_bad_rows""".split()


@contextmanager
def options_as_keywords() -> Iterator[None]:
    """Make an `InputError` say `score=` where the command line says `--score`. It also works as a decorator."""
    try:
        yield
    except InputError as error:
        error.args = ("".join(map(_in_python, error.args)),)
        raise


def _in_python(part: MessagePart) -> str:
    if not isinstance(part, Option):
        return re.sub(r"(?<![\w\"-])--([a-z][a-z-]+)( none\b)?", _keyword, part)
    if part.name in _IN_PYTHON:
        return _IN_PYTHON[part.name]
    return part.as_keyword()


def _keyword(option: re.Match[str]) -> str:
    word = option[1].replace("-", "_")
    return Option(word, "none" if option[2] else None).as_keyword() if word in _UNCONVERTED else option[0]
