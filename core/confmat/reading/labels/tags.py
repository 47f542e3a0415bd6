"""Tags that mark entities token by token: BIO, IOB1, BIOES and BILOU."""

import re
from collections.abc import Collection
from typing import NamedTuple

OUTSIDE = "O"
IGNORED = "-100"
"""PyTorch's label for a place that is not scored, such as padding."""
NO_TYPE = "entity"
"""The type of the bare tags B and I."""

_TAG = re.compile(r"([BIESLU])(?:[-_](\S.*))?")
# What tokenizers and training loops put where there is no word to tag.
_PADDING = re.compile(r"(?i)-100|\[\w+\]|</?\w+>|pad|x|ign|ignore")


class Tag(NamedTuple):
    type: str
    joins_previous: bool
    """Whether the token may go on with an entity, as I and E may."""
    joins_next: bool
    """Whether the entity may go on after the token, as it may after B and I."""


def parse_tag(label: str) -> Tag | None:
    """None for O, and for any label that is no tag."""
    found = _TAG.fullmatch(label)
    return None if found is None else Tag(found[2] or NO_TYPE, found[1] in "IEL", found[1] in "BI")


def is_padding(label: str) -> bool:
    return _PADDING.fullmatch(label) is not None


def are_tags(labels: Collection[str]) -> bool:
    """Whether these true labels mark entities, unlike the blood groups B and O, or B-cell and T-cell."""
    if OUTSIDE not in labels and not any(label[:2] == "I-" and f"B{label[1:]}" in labels for label in labels):
        return False
    others = {label for label in labels if label != OUTSIDE and not is_padding(label)}
    is_bare = all(len(label) == 1 for label in others)
    return all(map(_TAG.fullmatch, others)) and (not is_bare or {"B", "I"} <= others)
