"""Which class is positive when the user has not said."""

import re

from confmat.matrix import ConfusionMatrix

_POSITIVE_WORDS = frozenset({"1", "true", "yes", "positive", "pos"})
_POSITIVE_INITIALS = {("y", "n"), ("t", "f"), ("p", "n"), ("+", "-")}
_NEGATION = r"(no|not|non)[\s_.-]*"


def _outranks(label: str, other: str) -> bool:
    label, other = label.casefold(), other.casefold()
    return (
        (label in _POSITIVE_WORDS and other not in _POSITIVE_WORDS)
        or (label, other) in _POSITIVE_INITIALS
        or re.fullmatch(_NEGATION + re.escape(label), other) is not None
    )


def conventional_positive(first: str, second: str) -> str | None:
    """The one of two labels that reads as "yes", if either does."""
    if _outranks(first, second):
        return first
    return second if _outranks(second, first) else None


def default_positive(matrix: ConfusionMatrix) -> str | None:
    """For a binary task the conventional class, else the rarer in the truth, else the first."""
    if matrix.pair is None:
        return None
    in_order = sorted(matrix.pair, key=matrix.index)
    rarer = min(in_order, key=lambda label: matrix.actual_totals[matrix.index(label)])
    return conventional_positive(*matrix.pair) or rarer
