"""What a frame becomes on its way to the terminal: shorter and, where need be, ASCII."""

import re
import unicodedata
from functools import cache

from confmat.fitting import width_of

_STYLE = re.compile(r"(?:\x1b\[0m)?\x1b\[([0-9;]+)m")
# Attributes such as bold, then the foreground and the background among the 256 colours.
_COLOURED = re.compile(r"((?:[1-9];)*)(38;5;\d+);(48;5;\d+)")


def shorten_styles(frame: str) -> str:
    """Textual resets and restates the whole style for each cell. Naming only the colour that changes is shorter."""
    current = "0"

    def change(found: re.Match[str]) -> str:
        nonlocal current
        old, current = current, found[1]
        return "" if old == current != "0" else _restyle(old, current) or found[0]

    return _STYLE.sub(change, frame)


@cache
def _restyle(old: str, new: str) -> str | None:
    """The escape code that changes one style to the next; None unless they differ only in their colours."""
    before, after = _COLOURED.fullmatch(old), _COLOURED.fullmatch(new)
    if before is None or after is None or before[1] != after[1]:
        return None
    return f"\x1b[{';'.join(after[part] for part in (2, 3) if after[part] != before[part])}m"


class _ToAscii(dict[int, str]):
    """A table for `str.translate`. A character without a look-alike loses its accent, or becomes question marks."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).encode("ascii", "ignore").decode()
        width = width_of(chr(code))
        self[code] = chr(code) if code < 128 else plain if len(plain) == width else "?" * width
        return self[code]


_LOOK_ALIKES = {
    "+": "╭╮╰╯└┤┼±┌┐┘├┬┴", "-": "─–−—╸", "|": "│┊", "=": "━", ">": "▶→›≥", "<": "◀←≤", "^": "▲↑", "v": "▼↓✓√",
    ".": "·░▁▂", "~": "…", "x": "×", "#": "█▓▇▆", ":": "▒▃▄▅▀", "O": "●◆", "/": "÷", "'": "‘’", '"': "“”",
}  # fmt: skip
TO_ASCII = _ToAscii({ord(glyph): plain for plain, glyphs in _LOOK_ALIKES.items() for glyph in glyphs})
