"""Which columns hold scores."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from itertools import combinations

from confmat.errors import InputError, Option
from confmat.positive import conventional_positive
from confmat.reading import vocabulary
from confmat.reading.columns.profile import Column, names_of
from confmat.reading.columns.score_lists import long_score_lists
from confmat.reading.table.sql import unique_names
from confmat.reading.values import are_indexes, as_number, class_key, is_mask, looks_missing, match_key
from confmat.reading.vocabulary import Word
from confmat.structs import Frozen
from confmat.text import listed

_GAP = re.compile(r"[\s_.:=(\[-]+|(?<=[a-z])(?=[A-Z0-9])|(?<=^[A-Z])(?=[0-9])")
_SERIES = Word.FOLD.words | Word.RUN.words | Word.STEP.words | Word.REPEAT.words

Members = dict[Column, str]
"""What each column's name calls its class."""


class ScoreColumns(Frozen):
    columns: tuple[str, ...]
    classes: tuple[str, ...] = ()
    """What each column's name calls its class, where there is a column for each class."""
    stem: str = ""
    """The name, or the part of it that the columns share."""
    asked: bool = False

    @classmethod
    def of(cls, column: Column, asked: bool = False) -> ScoreColumns:
        return cls((column.name,), stem=column.name, asked=asked)

    @classmethod
    def of_list(cls, name: str, classes: tuple[str, ...], asked: bool = False) -> ScoreColumns:
        return cls((name,), classes, name, asked)

    @classmethod
    def numbered(cls, columns: Sequence[Column], asked: bool = False) -> ScoreColumns:
        return cls(tuple(names_of(columns)), tuple(map(str, range(len(columns)))), asked=asked)

    @property
    def is_list(self) -> bool:
        """True if one column holds the scores of all the classes."""
        return len(self.columns) < len(self.classes)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A name for each score: its column's or, within a list, one such as probs_3."""
        return tuple(unique_names(f"{self.stem}_{each}" for each in self.classes)) if self.is_list else self.columns


@lru_cache(maxsize=2**14)
def splits(name: str) -> list[tuple[str, str]]:
    """Each way to read a name as (stem, class), longest class first."""
    ways = [("", name)]
    gaps = [gap for gap in _GAP.finditer(name[:200]) if gap.start() > 0 and name[gap.end() :].strip(")]")]
    for gap in gaps:
        before, after = name[: gap.start()], name[gap.end() :].rstrip(")]")
        if after.isdigit() and not _SERIES.isdisjoint(vocabulary.words(before)[-1:]):
            continue  # score_fold_1 is the score of no class 1.
        if gap[0].endswith("-") and len(gap[0]) > 1:
            ways.append((before, f"-{after}"))
        ways += [(before, after), (after, before)]
    for left, right in combinations(gaps[:6], 2):
        inner = name[left.end() : right.start()]
        ways += [] if inner.isdigit() else [(f"{name[: left.start()]}_{name[right.end() :]}", inner)]
    return sorted(ways, key=lambda way: -len(way[1]))


def may_be_a_feature(name: str) -> bool:
    """True for a score such as credit_score, which is named for neither a probability nor a model."""
    is_a_models = vocabulary.names_answer(name) or vocabulary.names_prediction(name)
    return "score" in vocabulary.words(name) and bool(vocabulary.parse(name).subject) and not is_a_models


def conventional_owner(classes: Collection[str]) -> str | None:
    # Between 1 and 2, programs disagree on which is the positive class.
    if len(classes) != 2 or any((as_number(label) or 0) > 1 for label in classes):
        return None
    return conventional_positive(*classes)


def aliases(classes: Collection[str]) -> dict[str, str]:
    """What else a column's name may call the two classes of a yes-or-no task."""
    positive = conventional_owner(classes)
    if positive is None:
        return {}
    (negative,) = set(classes) - {positive}
    return dict.fromkeys(("1", "pos", "positive"), positive) | dict.fromkeys(("0", "neg", "negative"), negative)


def find_scores(candidates: Sequence[Column], truth: Column, known: Sequence[str]) -> list[ScoreColumns]:
    """Sets of per-class columns, then single scores. `known` are class names from outside the truth column."""
    nameless = [column for column in candidates if vocabulary.is_nameless(column.name) and column.numbers]
    if len(fractions := [column for column in nameless if column.fractional]) > 1:
        run = nameless if _add_up_to_one(nameless) and not _add_up_to_one(fractions) else fractions
        return [ScoreColumns.numbered(run)]
    groups = [*_lists(candidates, truth), *_per_class(candidates, truth, known)]
    grouped = {name for group in groups for name in group.columns}
    singles = [column for column in candidates if column.name not in grouped and _is_single(column, truth)]
    # A probability says more than any other score.
    singles.sort(key=lambda column: ("score" in column.parsed.words, not column.is_share))
    return [*groups, *map(ScoreColumns.of, singles if groups or singles else _under_other_names(candidates, truth))]


def _under_other_names(candidates: Sequence[Column], truth: Column) -> list[Column]:
    """Where nothing is named as a score, fractions under a model's name will do, or in the only other column."""
    fractions = (each for each in candidates if each.fractional and not (each.is_output or truth.fractional))
    return [each for each in fractions if each.is_answer or (len(candidates) == 1 and each.is_share)]


def asked_scores(columns: Sequence[Column], truth: Column, known: Sequence[str]) -> list[ScoreColumns]:
    if (lists := _lists(columns, truth, asked=True)) and len(lists) == len(columns):
        return lists
    if wordy := [column for column in columns if column.filled and not _has_numbers(column)]:
        raise InputError(Option("score"), f" names {listed(names_of(wordy))}, which does not hold numbers.")
    if whole := [each for each in _per_class(columns, truth, known, asked=True) if len(each.columns) == len(columns)]:
        return whole
    if len(columns) > 2 and len(columns) in (len(truth.labels), len(known)):
        return [ScoreColumns.numbered(columns, asked=True)]
    return [ScoreColumns.of(column, asked=True) for column in columns]


def _has_numbers(column: Column) -> bool:
    """Also true for the logits of a class that is masked in most rows, or in all."""
    return bool(column.numbers) or any(map(is_mask, column.filled))


def _lists(columns: Sequence[Column], truth: Column, asked: bool = False) -> list[ScoreColumns]:
    names = names_of(columns)
    found = long_score_lists(truth.table, names if asked else ())
    lists = (ScoreColumns.of_list(name, found[name], asked) for name in names if name in found)
    return sorted(lists, key=lambda each: _are_raw(each.stem))


def _is_single(column: Column, truth: Column) -> bool:
    is_nameless = vocabulary.is_nameless(column.name)
    is_detail = column.parsed.has(Word.DETAIL, Word.NO_SCORE, Word.RIGHT, Word.WRONG) and not column.is_score
    if not (column.is_output or is_nameless) or is_detail or not column.numbers:
        return False
    # "prob_true" beside true and false is a class's score; elsewhere it is the score of the right answer.
    if any(vocabulary.says_truth(word) and match_key(word) not in truth.labels for word in column.parsed.words):
        return False
    if truth.fractional:
        return column.is_score and column.overlap(truth) < 0.5
    if column.fractional or column.is_score:
        return column.fractional or not column.labels <= truth.classes
    # Other whole numbers are a score only as a scale beside two classes. A known model's are its wrong answers.
    is_on_a_scale = len(truth.labels) == 2 and len(column.labels) > 3 and column.overlap(truth) < 0.25
    is_a_models = column.parsed.has(Word.MODEL) and len(column.labels) <= 20
    return is_on_a_scale and not (is_nameless or is_a_models or column.parsed.has(Word.ID))


def _per_class(
    columns: Sequence[Column], truth: Column, known: Sequence[str], asked: bool = False
) -> list[ScoreColumns]:
    by_stem = _by_stem(columns)
    if not any(_may_be_scores(stem, members, asked) for stem, members in by_stem.items()):
        return []  # Finding the truth's rare classes would take a scan.
    classes = _class_keys(truth, known)
    keys = classes | set(aliases(classes))
    matches = {stem: sum(class_key(label) in keys for label in members.values()) for stem, members in by_stem.items()}
    groups, taken = [], set[Column]()
    for stem in sorted(matches, key=lambda stem: (-matches[stem], -len(stem))):
        is_named = asked or vocabulary.names_output(stem) or stem.lower() in ("class", "logprob", "logprobs")
        if matches[stem] or (is_named and are_indexes(list(by_stem[stem].values()))):
            members = {column: label for column, label in by_stem[stem].items() if column not in taken}
            chosen = _one_for_each_class(members, keys, len(classes), stem, is_named)
            if _may_be_scores(stem, chosen, asked) and len(set(map(class_key, chosen.values()))) == len(chosen) > 1:
                taken.update(chosen)
                groups.append((_are_raw(stem), min(each.place for each in chosen), chosen, stem))
    groups.sort(key=lambda group: group[:2])
    return [ScoreColumns(tuple(names_of(chosen)), tuple(chosen.values()), stem, asked) for *_, chosen, stem in groups]


def _may_be_scores(stem: str, members: Members, asked: bool) -> bool:
    return asked or vocabulary.names_score(stem) or any(column.fractional for column in members)


def _by_stem(columns: Sequence[Column]) -> dict[str, Members]:
    """Each part of a name that several of the columns share, with what is left of their names."""
    found: dict[str, Members] = defaultdict(dict)
    for column in columns:
        for stem, label in splits(column.name):
            found[stem][column] = label
    return {stem: members for stem, members in found.items() if len(members) > 1}


def _class_keys(truth: Column, known: Sequence[str]) -> set[str]:
    classes = [label for label in truth.classes if not looks_missing(label)]
    # Among words, "none" is a class like any other.
    has_words = any(as_number(label) is None for label in classes)
    return {class_key(label) for label in (*(truth.classes if has_words else classes), *known)}


def _are_raw(stem: str) -> bool:
    return vocabulary.names_logit(stem) or "raw" in vocabulary.words(stem)


def _one_for_each_class(members: Members, keys: set[str], classes: int, stem: str, is_named: bool) -> Members:
    """Those of the columns with one stem that are a model's scores for its classes."""
    shares = {column: label for column, label in members.items() if column.is_share}
    # A class may have a column and no row, which shows when only all of the columns together add up to 1.
    if _add_up_to_one(shares):
        return shares
    members = {column: label for column, label in members.items() if (is_named or not stem) and _has_numbers(column)}
    matched = {column: label for column, label in members.items() if class_key(label) in keys}
    # score_0 to score_9 beside two classes are ten folds' scores, unless they are logits.
    are_folds = classes == 2 != len(members) == len(shares)
    if stem and not are_folds and (len(matched) > 1 or len(members) == classes):
        return members
    return {} if stem and matched != members else matched


def _add_up_to_one(columns: Collection[Column]) -> bool:
    rows = [list(map(as_number, row)) for row in zip(*(column.values[:20] for column in columns), strict=True)]
    sums = [sum(filter(None, row)) for row in rows if None not in row]
    return bool(sums) and all(abs(total - 1) < min(0.1, 0.02 + 0.005 * len(columns)) for total in sums)
