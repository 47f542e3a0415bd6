"""Refusals: errors whose message is written for the person who gave the input."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the way out."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with its leading space, that suggests the nearest choice; empty when none is near."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.6)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""
