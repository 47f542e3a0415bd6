"""The entries of a menu or a picker, and how typing narrows them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from textual.fuzzy import FuzzySearch

from confmat.structs import Frozen

# Textual's matcher tries every way to place the typed letters, which takes seconds in a name such as 0_0_0_0….
MOST_PLACEMENTS = 20_000


class Choice(Frozen):
    name: str
    choose: Callable[[], object]
    detail: str = ""
    value: str = ""
    """A key, a size or a number, shown between the name and the detail."""


Search = Callable[[str], Sequence[Choice]]
"""Gives the choices for what has been typed, the best first."""


def matching(choices: Sequence[Choice]) -> Search:
    """Finds the typed words in the names, then in the details. Failing that, it finds the typed letters in order."""

    def search(text: str) -> Sequence[Choice]:
        words = text.casefold().split()
        if not words:
            return choices
        found = [choice for choice in choices if _has_all(f"{choice.name} {choice.detail}", words)]
        found.sort(key=lambda choice: not _has_all(choice.name, words))
        return found or _fuzzy_matches(choices, "".join(text.lower().split()))

    return search


def _has_all(text: str, words: Sequence[str]) -> bool:
    text = text.casefold()
    return all(word in text for word in words)


def _fuzzy_matches(choices: Sequence[Choice], letters: str) -> list[Choice]:
    matcher = FuzzySearch()

    def score(choice: Choice) -> float:
        placements = math.prod(map(choice.name.lower().count, letters))
        return matcher.match(letters, choice.name)[0] if 0 < placements <= MOST_PLACEMENTS else 0

    scored = [(found, choice) for choice in choices if (found := score(choice))]
    return [choice for _, choice in sorted(scored, key=lambda pair: -pair[0])]
