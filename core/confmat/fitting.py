"""Text cut and padded to a number of terminal cells."""

import os.path
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from confmat.text import visible

Align = Literal["left", "center", "right"]


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _start(text: str, width: int) -> str:
    text = text[: max(0, width) * 4] if not text.isascii() else text[: max(0, width)]
    while width_of(text) > width and text:
        text = text[:-1]
    return text


def _end(text: str, width: int) -> str:
    return _start(text[::-1], width)[::-1]


def cut(text: str, width: int) -> str:
    return text if len(text) <= 4 * width and width_of(text) <= width else _start(text, width - 1) + "…"[:width]


def padded(text: str, width: int, align: Align = "left") -> str:
    """Exactly `width` cells."""
    text = cut(text, width)
    spare = max(0, width - width_of(text))
    before = {"left": 0, "center": spare // 2, "right": spare}[align]
    return " " * before + text + " " * (spare - before)


def shortened(labels: Sequence[str], width: int) -> list[str]:
    """The labels, made visible and cut so that each keeps the part that tells it from the others."""
    whole = [visible(label) for label in labels]
    short = [cut(label, width) for label in whole]
    skipped = [0] * len(whole)
    for _ in range(4):
        alike = defaultdict(list)
        for place, label in enumerate(short):
            alike[label].append(place)
        clashes = [places for places in alike.values() if len(places) > 1]
        for places in clashes:
            shared = len(os.path.commonprefix([whole[place] for place in places]))  # noqa: RUF071
            for place in places:
                skipped[place] = max(shared, skipped[place] + 1)
                short[place] = _keeping(whole[place], skipped[place], width)
    return short


def _keeping(label: str, place: int, width: int) -> str:
    """Cut so that the characters from `place` on show."""
    if width_of(label) <= width:
        return label
    rest = label[place:]
    if width_of(rest) >= width - 1:
        return "…" + cut(rest, width - 1)
    tail = _end(label, max(width_of(rest), width * 2 // 3))
    return f"{_start(label, width - 1 - width_of(tail))}…{tail}"
