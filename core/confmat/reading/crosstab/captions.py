"""What the prose around a matrix says of it: which axis is the truth, and the names of its classes."""

import re
from collections.abc import Iterable
from dataclasses import replace

from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.values import list_members

_AXIS = r"(?P<down>rows?|vertical)|(?P<across>col(?:umn)?s?|horizontal)"
_ROLE = r"(?P<truth>actuals?|true|truth|reference|gold|real)|(?P<answers>pred(?:s|icted|ictions?)?)"
_TERM = re.compile(rf"(?i)(?<![a-z])(?:{_AXIS}|{_ROLE})(?![a-z])")
_LINK = re.compile(r"[=:(]|->| (are|is|shows?|represents?) ")
_CLASS_NAMES = re.compile(r"(?im)^\W*(?:labels|classes|class[ _]names|(?:class|label) order) *[:=] *(.+)$")
_LONGEST_CAPTION = 200


def is_caption(line: str) -> bool:
    """Such as "rows = actual" or "Predicted (columns)"."""
    if len(line) > _LONGEST_CAPTION or not _LINK.search(line):
        return False
    terms = set(_terms(line))
    return bool(terms & {"down", "across"}) and bool(terms & {"truth", "answers"})


def oriented_by(found: CountedMatrix, lines: Iterable[str]) -> CountedMatrix:
    """Only a caption that accounts for both axes is believed."""
    terms = [term for line in lines if is_caption(line) for term in _terms(line)]
    pairs = {frozenset(pair) for pair in zip(terms[::2], terms[1::2], strict=False)}
    if found.oriented or len(terms) % 2:
        return found
    if pairs == {frozenset({"down", "truth"}), frozenset({"across", "answers"})}:
        return replace(found, oriented=True)
    if pairs == {frozenset({"down", "answers"}), frozenset({"across", "truth"})}:
        return replace(found, tally=found.tally.transposed(), oriented=True)
    return found


def named_by(found: CountedMatrix, prose: str) -> CountedMatrix:
    """For a square of bare counts, near a line such as "Classes: cat, dog"."""
    for listing in _CLASS_NAMES.findall(prose) if not found.named else ():
        names = tuple(name.strip() for name in list_members(listing) or listing.split(","))
        if len(set(names)) == len(names) == len(found.labels) and all(names):
            return replace(found, tally=replace(found.tally, actual=names, predicted=names), labels=names, named=True)
    return found


def _terms(line: str) -> list[str]:
    return [term.lastgroup or "" for term in _TERM.finditer(line)]
