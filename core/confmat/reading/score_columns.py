"""Which columns hold scores."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from confmat.errors import InputError
from confmat.reading import vocabulary
from confmat.reading.profile import Column, names_of
from confmat.reading.values import BOOLEANS, as_number, loose
from confmat.text import listed


@dataclass(frozen=True)
class ScoreColumns:
    columns: tuple[str, ...]
    classes: tuple[str, ...] = ()
    """What each column's name calls its class, where there is a column for each class."""
    stem: str = ""
    """The name, or the part of it that the columns share."""
    asked: bool = False


def class_key(text: str) -> str:
    """Column names cannot always spell a label exactly: "Iris-setosa" becomes iris_setosa or Iris.setosa."""
    key = loose(text)
    return key if as_number(key) is not None else re.sub(r"[\W_]+", "", key) or key


def splits(name: str) -> list[tuple[str, str]]:
    """Each way to read a name as (stem, class), longest class first."""
    ways = [("", name)]
    for gap in re.finditer(r"[\s_.:=(\[-]+|(?<=[a-z])(?=[A-Z0-9])", name):
        before, after = name[: gap.start()], name[gap.end() :].rstrip(")]")
        if gap[0].endswith("-") and len(gap[0]) > 1:
            ways.append((before, f"-{after}"))
        ways += [(before, after), (after, before)] if before and after else []
    return sorted(ways, key=lambda way: -len(way[1]))


def find_scores(candidates: Sequence[Column], truth: Column, known: Sequence[str]) -> list[ScoreColumns]:
    """Sets of per-class columns, then single scores. `known` are class names from outside the truth column."""
    classes = {class_key(label) for label in (*truth.labels, *known)}
    groups = _per_class(candidates, classes)
    grouped = {name for group in groups for name in group.columns}
    singles = [column for column in candidates if column.name not in grouped and _is_single(column, truth, classes)]
    singles.sort(key=lambda column: "score" in vocabulary.words(column.name))  # A probability says more.
    return [*groups, *(ScoreColumns((column.name,), stem=column.name) for column in singles)]


def asked_scores(columns: Sequence[Column], truth: Column, known: Sequence[str]) -> list[ScoreColumns]:
    if wordy := [column for column in columns if column.filled and not column.numbers]:
        raise InputError(f"--score names {listed(names_of(wordy))}, which does not hold numbers.")
    classes = {class_key(label) for label in (*truth.labels, *known)}
    for group in _per_class(columns, classes, asked=True):
        if len(group.columns) == len(columns):
            return [group]
    if len(columns) == len(classes) > 2 and known:
        return [ScoreColumns(tuple(names_of(columns)), tuple(known), asked=True)]
    return [ScoreColumns((column.name,), stem=column.name, asked=True) for column in columns]


def _is_single(column: Column, truth: Column, classes: set[str]) -> bool:
    name = column.name
    named = vocabulary.names_score(name) or vocabulary.names_prediction(name) or not column.table.has_header
    # "prob_true" beside true and false is a class's score; elsewhere it is the score of the right answer.
    of_the_truth = any(
        vocabulary.says_truth(word) and BOOLEANS.get(word, word) not in classes for word in vocabulary.words(name)
    )
    if not named or of_the_truth or not column.numbers:
        return False
    if truth.fractional:
        return vocabulary.names_score(name) and column.overlap(truth) < 0.5
    return column.fractional or (vocabulary.names_score(name) and column.overlap(truth) < 1)


def _per_class(candidates: Sequence[Column], classes: set[str], asked: bool = False) -> list[ScoreColumns]:
    by_stem: dict[str, dict[Column, str]] = defaultdict(dict)
    for column in candidates:
        for stem, label in splits(column.name):
            if (
                asked
                or not stem
                or vocabulary.names_score(stem)
                or vocabulary.names_prediction(stem)
                or stem.lower() == "class"
            ):
                by_stem[stem][column] = label

    def matches(stem: str) -> int:
        return sum(class_key(label) in classes for label in by_stem[stem].values())

    groups, taken = [], set[Column]()
    for stem in sorted(by_stem, key=lambda stem: (-matches(stem), -len(stem))):
        placed = stem and list(by_stem[stem].values()) == [str(place) for place in range(len(by_stem[stem]))]
        if not matches(stem) and not placed:
            continue
        members = {column: label for column, label in by_stem[stem].items() if column not in taken and column.numbers}
        matched = {column: label for column, label in members.items() if class_key(label) in classes}
        # A class may have a column and no row, which shows when only all of the columns together add up to 1.
        shares = {
            column: label for column, label in members.items() if 0 <= min(column.numbers) <= max(column.numbers) <= 1
        }
        if _add_up_to_one(list(shares)) and (matched or placed):
            chosen = shares
        elif stem and (len(classes) != 2 or len(members) == 2) and (len(matched) > 1 or len(members) == len(classes)):
            chosen = members
        else:
            chosen = matched if not stem or len(matched) == len(members) else {}
        soft = asked or vocabulary.names_score(stem) or any(column.fractional for column in chosen)
        if len(chosen) > 1 and soft and len({class_key(label) for label in chosen.values()}) == len(chosen):
            taken.update(chosen)
            groups.append(ScoreColumns(tuple(names_of(chosen)), tuple(chosen.values()), stem, asked))
    order = names_of(candidates)
    return sorted(groups, key=lambda group: (vocabulary.names_logit(group.stem), order.index(group.columns[0])))


def _add_up_to_one(columns: Sequence[Column]) -> bool:
    rows = [list(map(as_number, row)) for row in zip(*(column.values[:50] for column in columns), strict=True)]
    sums = [sum(filter(None, row)) for row in rows if None not in row]
    return bool(sums) and all(abs(total - 1) < 0.03 for total in sums)
