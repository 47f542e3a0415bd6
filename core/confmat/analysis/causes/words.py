"""The words of a text column: how they are found, and the SQL that finds each again."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from confmat.analysis.causes.features import Words
from confmat.explain.conditions import Subject
from confmat.reading.table.sql import ROW, literal
from confmat.reading.table.table import Table

MOST_WORDS = 30_000
FEWEST_USES = 5

_LETTER = r"\pL\pM\pN_"
# These scripts put no space around a word, so any one, two or three characters in a row stand in for words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai to Khmer, kana, Han, Hangul
)
_MARKS = r"\p{So}\p{Sc}?!#@%&<>=*？！¿¡"


def words_of(table: Table, column: str) -> Words | None:
    """The words that are used often enough to matter, or None if there are none."""
    workspace = table.workspace
    # Splitting at spaces is quick, and leaves the slow patterns only the distinct pieces.
    pieces = workspace.store(
        f"SELECT {ROW}, unnest(string_split(lower({table.text(column)}), ' ')) AS piece FROM {table.sql}"
    )
    members = workspace.store(
        f"SELECT piece, uses, unnest(list_distinct({_tokens('piece')})) AS word"
        f" FROM (SELECT piece, count(*) AS uses FROM {pieces} GROUP BY ALL)"
    )
    # Of words that always come together, the search takes the first. The longest says the most.
    vocabulary = workspace.store(
        f"SELECT word FROM {members} WHERE NOT regexp_full_match(word, '[b-hj-z_]') GROUP BY word"
        f" HAVING sum(uses) >= {FEWEST_USES} ORDER BY sum(uses) DESC, length(word) DESC, word LIMIT {MOST_WORDS}"
    )
    try:
        words = [word for (word,) in workspace.rows(f"SELECT word FROM {vocabulary}")]
        (pairs,) = workspace.arrays(
            f"SELECT code * {table.size} + {ROW} FROM {pieces} JOIN"
            f" (SELECT piece, {vocabulary}.rowid AS code FROM {members} JOIN {vocabulary} USING (word)) USING (piece)"
        )
    finally:
        for stored in (pieces, members, vocabulary):
            workspace.discard(stored)
    if not words:
        return None
    assert table.size is not None
    pairs.sort()
    codes, rows = np.divmod(pairs[np.append(True, pairs[1:] > pairs[:-1])], table.size)
    return Words(Subject(column), rows.astype(np.int32), codes.astype(np.int32), words, table.size)


def _tokens(text: str) -> str:
    """SQL for a list of the words in some text, with whole contractions such as "don't" as well as their parts."""
    spaced = f"regexp_replace({text}, '[{_UNSPACED}]+', ' ', 'g')"
    plain = f"regexp_extract_all({spaced}, '[{_LETTER}]+|[{_MARKS}]')"
    contractions = f"regexp_extract_all({spaced}, {literal(f'[{_LETTER}]+[{chr(39)}’][{_LETTER}]+')})"
    runs = f"regexp_extract_all({text}, '[{_UNSPACED}]+')"
    # A pattern takes a run in steps of its own length, so each length is tried from each start.
    grams = [
        f"flatten(list_transform({runs}, lambda run: regexp_extract_all(run[{start}:], '.{{{length}}}')))"
        for length in (1, 2, 3)
        for start in range(1, length + 1)
    ]
    everything = f"flatten([{', '.join([plain, contractions, *grams])}])"
    return f"CASE WHEN regexp_full_match({text}, '[a-z0-9]*') THEN if({text} = '', [], [{text}]) ELSE {everything} END"


def patterns_for(words: tuple[str, ...]) -> list[str]:
    """Regular expressions for lower-case text that has any of the words: the simplest first, the exact one last."""
    bounded = [_escaped(word) for word in words if stands_between_spaces(word)]
    anywhere = [_escaped(word) for word in words if not stands_between_spaces(word)]
    if not bounded:
        return ["|".join(anywhere)]
    either = bounded[0] if len(bounded) == 1 else f"({'|'.join(bounded)})"
    edges = [(r"\b", r"\b"), *((f"(^|{gap})", f"({gap}|$)") for gap in (r"\PL", f"[^{_LETTER}]|[{_UNSPACED}]"))]
    return ["|".join([f"{before}{either}{after}", *anywhere]) for before, after in edges]


def word_pattern(words: Iterable[str]) -> str:
    """A Python regular expression, with no groups, for the places in a text where any of the words is."""
    letter = rf"[^\W{_UNSPACED}]"
    return "|".join(
        rf"(?<!{letter}){re.escape(word)}(?!{letter})" if stands_between_spaces(word) else re.escape(word)
        for word in sorted(words, key=len, reverse=True)
    )


def stands_between_spaces(word: str) -> bool:
    """False for a mark, and for characters of a script without spaces, which count wherever they are in a text."""
    return re.match(rf"(?![{_UNSPACED}])\w", word) is not None


def _escaped(word: str) -> str:
    return re.sub(r"[?*$]", r"\\\g<0>", word)
