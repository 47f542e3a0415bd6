"""Matrices written as a name for each cell: TP, FN, FP and TN, or names such as cat_pred_dog."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile

from confmat.reading import vocabulary
from confmat.reading.crosstab.captions import Candidate
from confmat.reading.crosstab.counted import CountedMatrix, MatricesUnclear, from_outcomes
from confmat.reading.crosstab.grid import Block, Grid, are_numbers, as_line
from confmat.reading.crosstab.squares import count_square
from confmat.reading.table.header import Row
from confmat.reading.values import as_count

_MOST_COLUMNS = 100
_NAMED_PAIR = re.compile(
    r"(?i)(?:(?:true|actual|gold)[_ ])?(.{1,60}?)[_ ](?:pred(?:icted)?(?:[_ ]as)?|as)[_ ](.{1,60})"
)
_NAMED_COUNT = re.compile(
    r"(?i)\b(tp|fn|fp|tn|(?:true|false)[ _-]?(?:posi|nega)tives?)\b(?: ?\([\w ]{1,40}\))?[\s:=]+([\d.,]*\d%?)( \d)?"
)


def outcomes_across(grid: Grid, at: int) -> Block | None:
    """A header that names each cell, with a row below it for each matrix."""
    header = grid.rows[at]
    if not _cell_columns(header):
        return None
    below = grid.rows[at + 1 :]
    if below and len(below[0]) == len(header) + 1 and header[0]:
        header = ["", *header]  # An index with no heading.
    columns = _cell_columns(header)
    body = list(takewhile(lambda row: len(row) > columns[-1] and are_numbers([row[each] for each in columns]), below))
    if not body or _are_flags(body, columns):
        return None
    following = below[len(body)] if len(below) > len(body) else header
    if len(following) == len(body[0]) and following[0] != header[0]:
        raise MatricesUnclear("of which some lack a count")
    naming = [place for place in range(len(header)) if place not in columns and _names_rows(place, header, body)]
    return Block(at, at + 1 + len(body), [_candidate(header, row, columns, naming) for row in body])


def _cell_columns(header: Row) -> list[int]:
    return _outcome_columns(header) or list(_pairs_of_classes(header))


def _pairs_of_classes(header: Row) -> dict[int, tuple[str, str]]:
    """The true and the predicted class that each column names, by its place. Empty unless every pair is there."""
    matches = enumerate(map(_NAMED_PAIR.fullmatch, header))
    pairs = {place: (found[1], found[2]) for place, found in matches if found}
    classes = {label for pair in pairs.values() for label in pair}
    return pairs if len(classes) > 1 and len(set(pairs.values())) == len(pairs) == len(classes) ** 2 else {}


def _count_pairs(pairs: Mapping[int, tuple[str, str]], row: Row) -> CountedMatrix:
    counts = {pair: row[place] for place, pair in pairs.items()}
    classes = list(dict.fromkeys(truth for truth, _ in counts))
    return count_square([[counts[truth, answer] for answer in classes] for truth in classes], classes).with_axes(True)


def _outcome_columns(header: Row) -> list[int]:
    """The places of TP, FN, FP and TN. Empty unless each is there once."""
    outcomes = list(map(vocabulary.outcome_name, header[:_MOST_COLUMNS]))
    columns = [place for place, outcome in enumerate(outcomes) if outcome]
    return columns if len(columns) == len(set(outcomes) - {None}) == 4 else []


def _are_flags(body: Sequence[Row], columns: Sequence[int]) -> bool:
    """Whether each row is one case, marked as one of the four."""
    return len(body) > 1 and all(sum(as_count(row[place]) or 0 for place in columns) == 1 for row in body)


def _candidate(header: Row, row: Row, columns: Sequence[int], naming: Sequence[int]) -> Candidate:
    titles = [_title(header[place], row[place]) for place in naming if place < len(row)]
    if not _outcome_columns(header):
        return Candidate(partial(_count_pairs, _pairs_of_classes(header), row), titles)
    return Candidate(partial(from_outcomes, [(header[place], row[place]) for place in columns]), titles)


def _names_rows(place: int, header: Row, body: Sequence[Row]) -> bool:
    """Whether a column says which matrix a row is: words, or a number such as an epoch or a threshold."""
    cells = [row[place] for row in body if place < len(row)]
    name = header[place]
    says_which = vocabulary.names_run(name) or vocabulary.names_fold(name) or "threshold" in name.lower()
    return says_which or (place == 0 and not vocabulary.names_metric(name)) or not any(map(as_count, cells))


def _title(heading: str, cell: str) -> str:
    return cell if as_count(cell) is None or vocabulary.truth_strength(heading) else f"{heading} {cell}"


def outcomes_down(grid: Grid, at: int) -> Block | None:
    """A row for each of the four counts, and a column for each of several matrices."""
    rows = grid.rows[at : at + 4]
    if len({vocabulary.outcome_name(row[0]) for row in rows} - {None}) < 4:
        return None
    if len({len(row) for row in rows}) > 1 or len(rows[0]) < 3 or not all(are_numbers(row[1:]) for row in rows):
        return None
    above = next((row for row in reversed(grid.rows[:at]) if not are_numbers(row[1:])), [])
    names = ["", *above] if len(above) < len(rows[0]) else above
    candidates = [
        Candidate(partial(from_outcomes, [(row[0], row[place]) for row in rows]), names[place : place + 1])
        for place in range(1, len(rows[0]))
        if not any(row[place].endswith("%") for row in rows)
    ]
    return Block(at, at + 4, candidates)


def outcomes_in_prose(grid: Grid) -> list[Candidate]:
    """Each count after its name, as in "TP=50, FN=3", among any other lines."""
    candidates: list[Candidate] = []
    titles: list[str] = []
    pairs: dict[str | None, tuple[str, str]] = {}
    for line in map(as_line, grid.rows):
        found = list(_NAMED_COUNT.finditer(line))
        if not pairs:
            titles.append(line[: found[0].start()] if found else line)
        for name, count, more in (each.groups() for each in found):
            if more or vocabulary.outcome_name(name) in pairs:
                return _unclear_if_any(candidates)
            pairs[vocabulary.outcome_name(name)] = (name, count)
        if len(pairs) == 4:
            candidates.append(Candidate(partial(from_outcomes, list(pairs.values())), titles))
            titles, pairs = [], {}
    return _unclear_if_any(candidates) if pairs else candidates


def _unclear_if_any(candidates: list[Candidate]) -> list[Candidate]:
    if candidates:
        raise MatricesUnclear("of which some lack a count")
    return candidates
