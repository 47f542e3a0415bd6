"""Lines of styled text. Styles are names from colours.py, and text is never read as markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from confmat.fitting import Align, cut, width_of
from confmat.text import visible

Span: TypeAlias = tuple[str, str]
Line: TypeAlias = Sequence[Span]

_QUOTED = re.compile(r'("[^"]*")')


def line_width(line: Line) -> int:
    return width_of("".join([text for text, _ in line]))


def fitted(line: Line, width: int, align: Align = "left", style: str = "") -> list[Span]:
    """Exactly `width` cells."""
    spare = width - line_width(line)
    if spare >= 0:
        before = {"left": 0, "center": spare // 2, "right": spare}[align]
        return [span for span in ((" " * before, style), *line, (" " * (spare - before), style)) if span[0]]
    kept: list[Span] = []
    for text, own in line:
        room = width - line_width(kept)
        if width_of(text) >= room:
            kept += [(cut(f"{text}  ", room), own)] if room > 0 else []
            break
        kept.append((text, own))
    return fitted(kept, max(width, 0), align, style)


def spread(left: Line, right: Line, width: int, style: str = "") -> list[Span]:
    """One at each end. The left gives way."""
    room = min(line_width(right), width)
    return [*fitted(left, width - room, style=style), *fitted(right, room, style=style)]


def restyled(line: Line, style: str) -> list[Span]:
    return [(text, f"{own} {style}") for text, own in line]


def sentence(text: str, style: str = "") -> list[Span]:
    """Prose, with the labels that it quotes standing out."""
    return [
        (part, f"{style} strong" if at % 2 else style) for at, part in enumerate(_QUOTED.split(visible(text))) if part
    ]


def wrapped(line: Iterable[Span], width: int, indent: int = 0) -> list[Line]:
    return list(_wrapped(tuple(line), max(width, 2), min(indent, width // 2)))


@lru_cache(512)
def _wrapped(line: tuple[Span, ...], width: int, indent: int) -> tuple[Line, ...]:
    words: list[list[Span]] = [[]]
    for text, style in line:
        # No piece is wider than a line, so that a long label or URL breaks too.
        for piece in re.findall(rf"[^ ]{{1,{max(1, (width - indent) // (1 if text.isascii() else 2))}}} *| +", text):
            if line_width(words[-1]) + width_of(piece.rstrip()) > width - indent:
                words.append([])
            words[-1].append((piece, style))
            words += [[]] if piece.endswith(" ") else []
    lines: list[list[Span]] = [[]]
    used = 0
    for word in filter(None, words):
        text = "".join(piece for piece, _ in word)
        if used and used + width_of(text.rstrip()) > width:
            lines.append([(" " * indent, "")])
            used = indent
        for piece, style in word:
            joins = lines[-1] and lines[-1][-1][1] == style
            lines[-1].append((lines[-1].pop()[0] + piece if joins else piece, style))
        used += width_of(text)
    return tuple([*spans[:-1], (spans[-1][0].rstrip(), spans[-1][1])] if spans else [] for spans in lines)


def bar(share: float, width: int, style: str = "bar") -> list[Span]:
    halves = round(min(max(share, 0), 1) * width * 2)
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    return [(filled, style), ("─" * (width - len(filled)), "track")]


def framed(
    body: Sequence[Line], width: int, height: int, title: Line, hint: Line, style: str, padding: int
) -> list[Line]:
    def edge(left: str, words: Line, right: str, align: Align) -> Line:
        inner = fitted(words, min(line_width(words), width - 6)) if words and width > 8 else []
        inner = [(" ", ""), *inner, (" ", "")] if inner else []
        rule = "─" * max(0, width - 3 - line_width(inner))
        before, after = ("─", rule) if align == "left" else (rule, "─")
        return [(left + before, style), *inner, (after + right, style)]

    inner_width, margin = width - 2 - 2 * padding, " " * padding
    rows = [*body[: height - 2], *[[]] * (height - 2 - len(body))]
    sides = [[(f"│{margin}", style), *fitted(row, inner_width), (f"{margin}│", style)] for row in rows]
    return [edge("╭", title, "╮", "left"), *sides, edge("╰", hint, "╯", "right")]
