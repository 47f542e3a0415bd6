"""Takes the answer out of prose: the class that a text names, or what a pattern finds in it."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import lru_cache

from confmat.errors import InputError, Option
from confmat.reading.labels.unwrapping import without_reasoning
from confmat.text import quoted, visible

# Chinese and Japanese put no spaces between words.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W{_UNSPACED}]"
# A name does not count as part of a longer one: "non-spam", "C++", "A-", "1.5", "-1".
_STARTS_WORD = rf"(?<!{_LETTER})(?<!\w[-'’])(?!(?<=\d[.,])\d)(?!(?<=[-−])\d)"
_ENDS_WORD = rf"(?!{_LETTER}|[+#]|-(?!-)|['’]\w|(?<=\d)[.,]\d)"
_JOINER = r"[\s_-]+"
_CLAUSE_END = re.compile(r"(?i)[.,;:!?\n，。]|\b(?:(?<!anything )but|and|because|since|so|therefore|thus)\b")
# For text in lower case, which is searched more than twice as quickly as with IGNORECASE.
_DENIAL_BEFORE = re.compile(
    r"\b(?:no|not|non|never|neither|nor|without|cannot|hardly|unlikely|except|(?:rather|other) than|instead of"
    r"|far from|anything but|nicht|kein\w*|pas|não)\b|n['’]t\b|[不没]|非$"
)
_DENIAL_AFTER = re.compile(r"(?i)[\W_]{0,3}(?:is|was)(?: not|n['’]t| wrong| incorrect| unlikely)\b|[*_]*[:?] no\b")
_WORD_AFTER_ARTICLE = re.compile(r" (?!(?:is|was|or|and|seems|because)\b)[a-z]")
_CONTEXT = 100
"""How many characters before a name are searched for a denial."""


class ClassFinder:
    """Finds the classes that a text names, in any letter case and with any word separator."""

    def __init__(self, classes: Collection[str]) -> None:
        self._by_key: dict[str, list[str]] = {}
        for label in classes:
            self._by_key.setdefault(_key(label), []).append(label)
        # The longest first, so that "very good" is not also "good".
        names = sorted(classes, key=len, reverse=True)
        unspaced = [name for name in names if re.match(f"[{_UNSPACED}]", name)]
        spaced = [name for name in names if not re.match(f"[{_UNSPACED}]", name)]
        pattern = f"{_STARTS_WORD}(?:{_any_of(spaced)}){_ENDS_WORD}" + (f"|{_any_of(unspaced)}" if unspaced else "")
        initials = re.escape("".join({name[0].lower()[0] for name in names}))  # Most places fail this quick test.
        self._pattern = re.compile(f"(?=[{initials}])(?:{pattern})" if names else pattern, re.IGNORECASE)

    def mentions(self, answer: str) -> dict[str, bool]:
        """Each class that the answer names, with False if it is denied, as in "not spam"."""
        text = without_reasoning(answer)
        found: dict[str, bool] = {}
        previous = 0
        for match in self._pattern.finditer(text):
            alike = self._by_key.get(_key(match[0]), [])
            for label in [match[0]] if match[0] in alike else alike:
                if not _is_ordinary_word(match, label):
                    found[label] = found.get(label, True) and not _is_denied(match, previous)
            # The "no" of "no finding" belongs to that name, and denies nothing after it.
            key = _key(match[0])
            previous = match.end() if " " in key or _DENIAL_BEFORE.fullmatch(key) else previous
        return found

    def only_class(self, answer: str) -> str | None:
        """The class that the answer names. None if it names none, names several, or denies the one."""
        found = self.mentions(answer)
        return next(iter(found)) if list(found.values()) == [True] else None


@lru_cache(4096)
def _key(name: str) -> str:
    return re.sub(rf"(?<=\w){_JOINER}(?=\w)", " ", name.casefold())


def _any_of(names: Collection[str]) -> str:
    """A pattern for any of the names. They are grouped by their first letter, so that few are tried at each word."""
    endings: dict[str, list[str]] = {}
    for name in names:
        first, *others = re.split(rf"(?<=[^\W_]){_JOINER}(?=[^\W_])", name)
        initial = name[0].lower()[0]
        endings.setdefault(initial, []).append(_JOINER.join(map(re.escape, [first[1:], *others])))
    return "|".join(f"{re.escape(initial)}(?:{'|'.join(rest)})" for initial, rest in endings.items()) or "(?!)"


def _is_ordinary_word(match: re.Match[str], label: str) -> bool:
    """Whether this is "it" and not the class IT, or the "A" of "A cat" and not the class A."""
    written = match[0]
    if label.isalpha() and label.isascii() and len(label) <= 2 and label.casefold() not in ("no", "ok"):
        if label.isupper() and written != label:
            return True
        starts_sentence = not re.search(r"[\w,][ *(]*$", match.string[max(0, match.start() - 5) : match.start()])
        is_word = written in ("a", "I", "i") or (written == "A" and starts_sentence)
        return is_word and _WORD_AFTER_ARTICLE.match(match.string, match.end()) is not None
    # "No" is an answer, but "no doubt" is not.
    return label.casefold() == "no" and _WORD_AFTER_ARTICLE.match(match.string, match.end()) is not None


def _is_denied(match: re.Match[str], start: int) -> bool:
    before = match.string[max(start, match.start() - _CONTEXT) : match.start()].lower()
    # Most text has no denial at all, and is spared the search for its last clause.
    is_denied = _DENIAL_BEFORE.search(before) and _DENIAL_BEFORE.search(_CLAUSE_END.split(before)[-1])
    return bool(is_denied or _DENIAL_AFTER.match(match.string, match.end()))


def compile_pattern(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        cause = f' takes "class" or a regular expression, and {quoted(pattern)} is neither: {visible(str(error))}.'
        raise InputError(Option("extract"), cause) from None


def pattern_matches(pattern: re.Pattern[str], answer: str) -> list[str]:
    """For each match, its first group that holds text, or the whole match if the pattern has no group."""
    found = (next(filter(None, match.groups() or [match[0]]), "") for match in pattern.finditer(answer))
    return [text for text in found if text.strip()]
