"""Which class is positive when the user has not said."""

import re

from confmat.matrix import ConfusionMatrix

_POSITIVE_WORDS = frozenset({"1", "true", "yes", "positive", "pos"})
_POSITIVE_AND_NEGATIVE_SIGNS = {("y", "n"), ("t", "f"), ("p", "n"), ("+", "-")}
_NEGATIONS = ("no", "not", "non", "without")
# Names for "nothing found here". Real, good and pass are left out: fields disagree on whether those are positive.
_BASELINE_WORDS = frozenset(
    "control controls ctrl normal healthy benign unaffected nominal neutral background inlier clean safe harmless ok"
    " ham legit legitimate negative neg false no none absent nein non não negativ negativo négatif".split()
)
_NOUNS_AFTER_BASELINE = frozenset("group subject subjects patient sample tissue case traffic".split())


def conventional_positive(first: str, second: str) -> str | None:
    """The one of two labels that is positive by convention, or None if no convention decides."""
    for rule in (_says_yes, _is_denied_by, _stands_against_baseline):
        if rule(first, second) != rule(second, first):
            return first if rule(first, second) else second
    return None


def default_positive(matrix: ConfusionMatrix) -> str | None:
    """For a binary task the conventional class, else the rarer in the truth, else the first."""
    if matrix.pair is None:
        return None
    in_order = sorted(matrix.pair, key=matrix.index)
    rarer = min(in_order, key=lambda label: matrix.actual_totals[matrix.index(label)])
    return conventional_positive(*matrix.pair) or rarer


def _says_yes(label: str, other: str) -> bool:
    """As "yes" does against anything, "Y" against "N", and "HER2+" against "HER2-"."""
    label, other = label.casefold(), other.casefold()
    has_plus = label.endswith("+") and other == f"{label[:-1]}-"
    return label in _POSITIVE_WORDS or (label, other) in _POSITIVE_AND_NEGATIVE_SIGNS or has_plus


def _is_denied_by(label: str, other: str) -> bool:
    """As "cat" is by "no cat"."""
    denial = rf"({'|'.join(_NEGATIONS)})[\s_.-]*{re.escape(label.casefold())}"
    return re.fullmatch(denial, other.casefold()) is not None


def _stands_against_baseline(label: str, other: str) -> bool:
    """As "asthma" does against "healthy control" or "no finding". Words that both labels have do not count."""
    shared = set(_words(label))
    own = [word for word in _words(other) if word not in shared and word not in _NOUNS_AFTER_BASELINE]
    if len(own) > 1 and own[0] in _NEGATIONS:
        return own[1].isalpha()  # "No. 5" denies nothing.
    return bool(own) and all(word in _BASELINE_WORDS or word in _NEGATIONS for word in own)


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).casefold())
