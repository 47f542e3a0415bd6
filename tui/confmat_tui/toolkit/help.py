"""Help and the command palette, both made from the keys that work where the user is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from confmat_tui.keys import SCOPES, KeyOwner, active_keys
from confmat_tui.toolkit.dialogs import Reader
from confmat_tui.toolkit.lines import Line, wrapped
from confmat_tui.toolkit.picker import Choice, Picker, matching

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp

_KEY_WIDTH = 15


def help_screen(owners: Sequence[KeyOwner]) -> Reader:
    keys = [(scope, key) for _, scope, key in active_keys(owners) if key.listed]
    # The product's one idea leads, and the keys that everyone knows come last.
    scopes = sorted(
        dict.fromkeys(scope for scope, _ in keys),
        key=lambda scope: (scope not in ("flipping", "matrix"), scope in ("moving", "grouping")),
    )

    def lines(width: int) -> list[Line]:
        result: list[Line] = []
        for scope in scopes:
            result += [(), [(SCOPES[scope].title, "strong")]]
            for key in (key for owner, key in keys if owner == scope):
                result += wrapped(
                    [(key.name.rjust(_KEY_WIDTH - 2) + "  ", "accent"), (key.help, "")], width, _KEY_WIDTH
                )
        return result[1:]

    return Reader("Keys", lines)


def palette(app: ConfmatApp, owners: Sequence[KeyOwner]) -> Picker:
    choices = [
        Choice(key.help, partial(app.perform, owner, key), key=key.keys.split()[0] if key.shown else key.short_name)
        for owner, scope, key in active_keys(owners)
        if key.help and scope not in ("moving", "panels") and key.action not in ("palette", "type_digit")
    ]
    return Picker("Commands", matching(choices))
