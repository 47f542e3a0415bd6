"""Text cut and padded to a number of terminal cells."""

import os.path
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from confmat.text import visible

Align = Literal["left", "center", "right"]

_TOO_NARROW_FOR_DOTS = 4
_WORD_START = re.compile(r"(?<=[\s/_>:.|-])\w")


def width_of(text: str) -> int:
    """How many terminal cells the text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _prefix(text: str, width: int) -> str:
    """As much of the text's start as fits in `width` cells."""
    text = text[: max(0, width) * 4] if not text.isascii() else text[: max(0, width)]
    while width_of(text) > width and text:
        text = text[:-1]
    return text


def _suffix(text: str, width: int) -> str:
    return _prefix(text[::-1], width)[::-1]


def cut(text: str, width: int) -> str:
    """The text, cut with an ellipsis if it is wider than `width` cells."""
    return text if len(text) <= 4 * width and width_of(text) <= width else _prefix(text, width - 1) + "…"[:width]


def padded(text: str, width: int, align: Align = "left") -> str:
    """The text, cut or padded to exactly `width` cells."""
    text = cut(text, width)
    spare = max(0, width - width_of(text))
    before = {"left": 0, "center": spare // 2, "right": spare}[align]
    return " " * before + text + " " * (spare - before)


def shortened(labels: Sequence[str], width: int) -> list[str]:
    """The labels, made visible and cut so that each keeps the part that tells it from the others."""
    whole = [visible(label) for label in labels]
    if all(width_of(label[: 4 * width + 1]) <= width for label in whole):
        return whole
    # A path is known by its last part, and words that every label starts with tell nothing.
    shared = _word_start(whole[0], _common_prefix_length(whole)) if len(whole) > 1 else 0
    starts = [max(shared, label.rstrip("/").rfind("/") + 1) for label in whole]
    short = [_cut_keeping(label, start, width) for label, start in zip(whole, starts, strict=True)]
    # Labels that still look the same are cut again: at the word where they differ, at the letter, and then beyond.
    for attempt in range(5):
        alike = defaultdict(list)
        for place, label in enumerate(short):
            alike[label].append(place)
        for places in (places for places in alike.values() if len(places) > 1):
            differs = _common_prefix_length([whole[place] for place in places])
            for place in places:
                start = differs if attempt else _word_start(whole[place], differs)
                starts[place] = max(start, starts[place] + 1) if attempt > 1 else start
                short[place] = _cut_keeping(whole[place], starts[place], width)
    return short


def _common_prefix_length(labels: Sequence[str]) -> int:
    return len(os.path.commonprefix(list(labels)))  # noqa: RUF071


def _word_start(label: str, place: int) -> int:
    """Where the word that holds the character at `place` starts."""
    return max((found.start() for found in _WORD_START.finditer(label, 0, place + 1)), default=0)


def _cut_keeping(label: str, start: int, width: int) -> str:
    """The label, cut to `width` cells so that the characters from `start` on show."""
    if len(label) <= 4 * width and width_of(label) <= width:
        return label
    rest = label[start:]
    if (
        width <= _TOO_NARROW_FOR_DOTS
        and _prefix(rest, width).isalpha()
        and (not start or not label[start - 1].isalnum())
    ):
        return _prefix(rest, width)  # The start of a word reads as short for it, where part of a number would mislead.
    if not start:
        return cut(label, width)
    if width_of(rest) >= width - 1:
        return "…" + cut(rest, width - 1)
    tail = _suffix(label, width - 1)
    whole_words = _WORD_START.search(label, len(label) - len(tail), start + 1)
    return "…" + (label[whole_words.start() :] if whole_words else tail)
