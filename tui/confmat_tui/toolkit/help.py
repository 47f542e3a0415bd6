"""Help and the command palette, both made from the keys that work where the user is."""

from __future__ import annotations

from collections.abc import Sequence

from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.keys import BoundKey, Key
from confmat_tui.toolkit.lines import Line, wrapped

_KEY_WIDTH = 15


def help_lines(keys: Sequence[BoundKey], width: int) -> list[Line]:
    """A line for each key, under the title of its scope."""
    by_title: dict[str, list[Key]] = {}
    for _, scope, key in sorted(keys, key=lambda bound: bound.scope.rank):
        if key.listed:
            by_title.setdefault(scope.title, []).append(key)
    lines: list[Line] = []
    for title, listed in by_title.items():
        lines += [(), [(title, "strong")]]
        for key in listed:
            lines += wrapped([(key.label.rjust(_KEY_WIDTH - 2) + "  ", "accent"), (key.help, "")], width, _KEY_WIDTH)
    return lines[1:]


def palette_choices(keys: Sequence[BoundKey]) -> list[Choice]:
    return [
        Choice(bound.key.help, bound.perform, value=bound.key.names[0] if bound.key.shown else bound.key.short_label)
        for bound in keys
        if bound.scope.in_palette and bound.key.help and not bound.key.types and bound.key.action != "palette"
    ]
