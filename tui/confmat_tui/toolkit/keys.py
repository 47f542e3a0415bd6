"""What a table of keys is made of, and how a key is looked up in one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

from confmat.structs import Frozen

_DISPLAY_NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "home": "Home",
    "end": "End",
    "enter": "Enter",
    "escape": "Esc",
    "backspace": "Backspace",
    "space": "Space",
    "tab": "Tab",
    "shift+tab": "Shift-Tab",
    "ctrl+c": "Ctrl-C",
    "ctrl+p": "Ctrl-P",
    "f1": "F1",
}


class Rank(IntEnum):
    """Where a key stands in the footer, or a scope in help. The footer always has room for the keys that are LAST."""

    FIRST = 0
    EARLY = 1
    USUAL = 2
    LAST = 3


class Key(Frozen):
    keys: str
    """Separated by spaces: characters, or Textual's names for other keys."""
    action: str
    """Calls `do_<action>` on the scope's owner, with the `argument` if there is one."""
    help: str
    footer: str = ""
    """A short label, for the keys that the footer shows."""
    argument: object = None
    listed: bool = True
    """False for a key that help covers under another's line."""
    shown: str = ""
    """How help writes the keys, in place of their names."""
    rank: Rank = Rank.USUAL
    types: bool = False
    """True if the action's argument is the character that was typed."""

    @property
    def names(self) -> list[str]:
        return self.keys.split()

    @property
    def label(self) -> str:
        """All its keys, as help writes them."""
        return self.shown or " ".join(_DISPLAY_NAMES.get(name, name) for name in self.names)

    @property
    def short_label(self) -> str:
        """Its main key, as the footer writes it."""
        return self.label.split()[0]


class Scope(Frozen):
    """Keys that work together, under one heading in help."""

    title: str
    keys: tuple[Key, ...]
    rank: Rank = Rank.USUAL
    in_palette: bool = True


class KeyOwner(Protocol):
    """Anything with a `do_<action>` method for each key of its scopes."""

    @property
    def scopes(self) -> Sequence[str]:
        """The names of its scopes that apply now."""


class BoundKey(NamedTuple):
    owner: KeyOwner
    scope: Scope
    key: Key

    def perform(self, character: str = "") -> object:
        """Run the key's action, and return its result, which may have to be awaited."""
        action = getattr(self.owner, f"do_{self.key.action}")
        if self.key.types:
            return action(character)
        return action() if self.key.argument is None else action(self.key.argument)


def opposites(
    back: str, forward: str, action: str, text: str, footer: str = "", shown: str = "", rank: Rank = Rank.USUAL
) -> tuple[Key, Key]:
    """Two keys that call one action with a step of -1 and 1, on one line of help."""
    return (
        Key(back, action, text, footer, -1, listed=bool(text), shown=shown or f"{back}{forward}", rank=rank),
        Key(forward, action, text, argument=1, listed=False),
    )


def active_keys(table: Mapping[str, Scope], owners: Sequence[KeyOwner]) -> Iterator[BoundKey]:
    """Each key that would work now. An earlier owner's key hides a later one's."""
    taken: dict[str, str] = {}
    for bound in _all_keys(table, owners):
        key = bound.key
        if taken.get(key.names[0], key.action) == key.action:
            yield bound
        for name in key.names:
            taken.setdefault(name, key.action)


def find_key(
    table: Mapping[str, Scope], owners: Sequence[KeyOwner], name: str, character: str | None
) -> BoundKey | None:
    """The first key that is declared by this name or this character."""
    pressed = {name, character}
    return next((bound for bound in _all_keys(table, owners) if not pressed.isdisjoint(bound.key.names)), None)


def _all_keys(table: Mapping[str, Scope], owners: Sequence[KeyOwner]) -> Iterator[BoundKey]:
    for owner in owners:
        for name in owner.scopes:
            for key in table[name].keys:
                yield BoundKey(owner, table[name], key)
