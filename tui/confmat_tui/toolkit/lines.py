"""Lines of styled text. Styles are names from colours.py, and text is never read as markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from confmat.fitting import Align, cut, width_of
from confmat.text import visible

Span: TypeAlias = tuple[str, str]
"""Text, and the names of its styles, separated by spaces."""
Line: TypeAlias = Sequence[Span]

AROUND_A_TITLE = 6
"""The corners, rules and spaces beside the words in a frame's edge."""
NO_BREAK = "\xa0"
"""A space at which `wrapped` does not break a line. It comes out as a plain one."""
_PRESSES = "presses:"

_QUOTED = re.compile(r'("[^"]*")')


def line_width(line: Line) -> int:
    return width_of("".join([text for text, _ in line]))


def fitted(line: Line, width: int, align: Align = "left", style: str = "") -> list[Span]:
    """The line padded or cut to exactly `width` cells. The padding takes `style`."""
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
    """One line with `left` and `right` at its ends. Short of room, `left` is cut."""
    room = min(line_width(right), width)
    return [*fitted(left, width - room, style=style), *fitted(right, room, style=style)]


def joined(*parts: Line) -> list[Span]:
    """The parts that are not empty, with a dot between them."""
    return [span for part in parts if part for span in ((" · ", "faint"), *part)][1:]


def first_that_fits(width: int, *lines: Line) -> Line:
    """The first of the lines that is no wider than that, or else the last."""
    return next((line for line in lines if line_width(line) <= width), lines[-1])


def restyled(line: Line, style: str) -> list[Span]:
    """The line with a style on top of its own."""
    return [(text, f"{own} {style}") for text, own in line]


def backed(line: Line, style: str) -> list[Span]:
    """The line with a style, such as a background, beneath its own."""
    return [(text, f"{style} {own}") for text, own in line]


def restyled_between(line: Line, start: int, end: int, style: str) -> list[Span]:
    """The line with a style on top of its characters from `start` up to `end`."""
    spans: list[Span] = []
    for text, own in line:
        first, last = max(start, 0), max(end, 0)
        spans += [(text[:first], own), (text[first:last], f"{own} {style}"), (text[last:], own)]
        start, end = start - len(text), end - len(text)
    return spans


def clickable(line: Line, key: str) -> list[Span]:
    """The line, marked so that a click on it presses a key."""
    return restyled(line, f"{_PRESSES}{key}")


def key_at(line: Line, x: int) -> str | None:
    """The key that a click in this column presses, if any."""
    for text, style in line:
        x -= width_of(text)
        if x < 0:
            return next((name.removeprefix(_PRESSES) for name in style.split() if name.startswith(_PRESSES)), None)
    return None


def style_names(style: str) -> list[str]:
    """The names in a span's style, without the mark that makes it clickable."""
    return [name for name in style.split() if not name.startswith(_PRESSES)]


def merged(line: Line) -> list[Span]:
    """The line without empty spans, and with neighbours of one style joined."""
    spans: list[Span] = []
    for text, style in line:
        if spans and spans[-1][1] == style:
            spans[-1] = spans[-1][0] + text, style
        elif text:
            spans.append((text, style))
    return spans


def blank_lines(count: int) -> list[Line]:
    return [()] * max(0, count)


def sentence(text: str, style: str = "") -> list[Span]:
    """Prose, with the labels that it quotes standing out."""
    return [
        (part, f"{style} strong" if at % 2 else style) for at, part in enumerate(_QUOTED.split(visible(text))) if part
    ]


def paragraphs(text: str, width: int, style: str = "") -> list[Line]:
    """Prose wrapped to a width, keeping its own line breaks."""
    return [line for part in text.split("\n") for line in wrapped(sentence(part, style), width)]


def centred_message(text: str, width: int, height: int) -> list[Line]:
    """Prose in the middle of a panel that has nothing else to show."""
    lines = paragraphs(text, min(width, 66), "muted")
    return [*blank_lines((height - len(lines)) // 2), *(fitted(line, width, "center") for line in lines)]


def wrapped(line: Iterable[Span], width: int, indent: int = 0) -> list[Line]:
    """The line broken between words. Each line after the first is indented."""
    return list(_wrapped(tuple(line), max(width, 2), min(indent, width // 2)))


@lru_cache(512)
def _wrapped(line: tuple[Span, ...], width: int, indent: int) -> tuple[Line, ...]:
    lines: list[list[Span]] = [[]]
    used = 0
    for word in _words(line, width - indent):
        text = "".join(piece for piece, _ in word)
        if used and used + width_of(text.rstrip()) > width:
            lines.append([(" " * indent, "")])
            used = indent
        lines[-1] += word
        used += width_of(text)
    return tuple(_finished(merged(each)) for each in lines)


def _finished(spans: list[Span]) -> Line:
    if spans:
        spans[-1] = spans[-1][0].rstrip(" "), spans[-1][1]
    return [(text.replace(NO_BREAK, " "), style) for text, style in spans]


def _words(line: Line, width: int) -> list[list[Span]]:
    """Each word with the spaces after it. None is wider than `width`, so that a long label or URL breaks too."""
    words: list[list[Span]] = [[]]
    for text, style in line:
        most_characters = max(1, width if text.isascii() else width // 2)
        for piece in re.findall(rf"[^ ]{{1,{most_characters}}} *| +", text):
            if line_width(words[-1]) + width_of(piece.rstrip()) > width:
                words.append([])
            words[-1].append((piece, style))
            if piece.endswith(" "):
                words.append([])
    return [word for word in words if word]


def bar(share: float, width: int, style: str = "bar") -> list[Span]:
    """A gauge that is filled to a share from 0 to 1."""
    halves = round(min(max(share, 0), 1) * width * 2)
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    return [(filled, style), ("─" * (width - len(filled)), "track")]


def framed(
    body: Sequence[Line], width: int, height: int, title: Line, hint: Line, style: str, padding: int
) -> list[Line]:
    """The body inside a border, with the title in its top edge and the hint in its bottom edge."""

    def edge(left: str, words: Line, right: str, align: Align) -> Line:
        inner = fitted(words, min(line_width(words), width - AROUND_A_TITLE)) if words and width > 8 else []
        inner = [(" ", ""), *inner, (" ", "")] if inner else []
        rule = "─" * max(0, width - 3 - line_width(inner))
        before, after = ("─", rule) if align == "left" else (rule, "─")
        return [(left + before, style), *inner, (after + right, style)]

    inner_width, margin = width - 2 - 2 * padding, " " * padding
    rows = [*body[: height - 2], *blank_lines(height - 2 - len(body))]
    sides = [[(f"│{margin}", style), *fitted(row, inner_width), (f"{margin}│", style)] for row in rows]
    return [edge("╭", title, "╮", "left"), *sides, edge("╰", hint, "╯", "right")]
