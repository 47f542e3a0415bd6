"""Columns of score lists, such as [0.1, 0.9]. A short list becomes a column for each place, and a long one stays."""

import math
import re
from collections.abc import Callable, Sequence

from confmat.caching import cached_on_owner
from confmat.reading import vocabulary
from confmat.reading.table.limits import check_columns
from confmat.reading.table.score_arrays import MOST_SCORES_AS_COLUMNS, ArrayType, numbered, stays_whole
from confmat.reading.table.sql import identifier
from confmat.reading.table.table import Table
from confmat.reading.values import as_number, is_mask, list_members

_LISTS_LOOKED_AT = 50
_CHARACTERS_LOOKED_AT = 100_000


def long_score_lists(table: Table, asked: Sequence[str] = ()) -> dict[str, tuple[str, ...]]:
    """The columns that hold long lists of scores, with the class of each place. `asked` are named by --score."""
    arrays = {name: kind for name in table.columns if (kind := ArrayType.of(table.types[name]))}
    found = {name: table.workspace.score_arrays[kind].classes for name, kind in arrays.items()}
    for name, lists in _lists_by_column(table, tuple(asked)).items():
        # Under a model's name alone, so many numbers may be an embedding.
        are_scores = name in asked or vocabulary.names_output(name) or all(abs(sum(each) - 1) < 0.1 for each in lists)
        if are_scores and len(lists[0]) > MOST_SCORES_AS_COLUMNS:
            found[name] = numbered(len(lists[0]))
    return found


def with_score_lists_spread(
    table: Table, asked: Sequence[str], named: Sequence[str]
) -> tuple[Table, Callable[[Sequence[str]], tuple[str, ...]]]:
    """The table, and a function that turns names of its former columns into those of the present ones."""
    whole = [name for name, classes in long_score_lists(table, asked).items() if stays_whole(name, len(classes), named)]
    widths = {name: len(lists[0]) for name, lists in _lists_by_column(table, tuple(asked)).items() if name not in whole}
    if not widths:
        return table, tuple
    check_columns(len(table.columns) - len(widths) + sum(widths.values()))
    spread = {name: [f"{name}_{at}" for at in range(width)] if width > 1 else [name] for name, width in widths.items()}
    parsed = table.selecting(
        {name: numbers_sql(table, name) if name in spread else identifier(name) for name in table.columns}
    )
    expressions = {}
    for name in table.columns:
        scores = identifier(name)
        places = enumerate(spread.get(name, ()), 1)
        each = {column: f"if(len({scores}) = {widths[name]}, {scores}[{place}], NULL)" for place, column in places}
        expressions.update(each or {name: scores})
    result = parsed.selecting(expressions)
    result = result if table.size is None else result.materialize()
    return result, lambda names: tuple(column for name in names for column in spread.get(name, [name]))


def numbers_sql(table: Table, name: str) -> str:
    """SQL for a column's lists as lists of numbers."""
    column = identifier(name)
    if table.types[name].startswith("FLOAT["):
        return column
    if not table.is_text(name) or all("," in value and value.startswith("[") for value in table.sample[name] if value):
        return f"TRY_CAST({column} AS DOUBLE[])"
    inside = f"regexp_extract({column}, '[\\[({{]([^\\[\\](){{}}]*)[\\])}}]', 1)"
    return f"TRY_CAST(regexp_extract_all({inside}, '[^\\s,]+') AS DOUBLE[])"


@cached_on_owner
def _lists_by_column(table: Table, asked: tuple[str, ...]) -> dict[str, list[list[float]]]:
    """Some of the lists of each column that holds lists of scores."""
    named = (
        name
        for name in table.columns
        if vocabulary.names_output(name) or vocabulary.names_answer(name) or name in asked
    )
    return {name: lists for name in named if not table.is_number(name) and (lists := _score_lists(table.sample[name]))}


def _score_lists(values: Sequence[str]) -> list[list[float]]:
    """The first values as lists of one length, with 0 for what is no number. Empty unless they are scores."""
    filled = [value for value in values if value][:_LISTS_LOOKED_AT]
    if not re.search(r"[\[({]", "".join(filled)):
        return []
    filled = filled[: max(5, _CHARACTERS_LOOKED_AT // len(filled[0]))]
    lists = [list(map(_as_score, members)) for members in map(list_members, filled) if members is not None]
    lists = _of_the_usual_length(lists) if 2 * len(lists) > len(filled) else []
    known = [number for each in lists for number in each if number is not None]
    if not known or len(known) <= 0.9 * len(lists) * len(lists[0]) or all(map(float.is_integer, known)):
        return []
    return [[number or 0.0 for number in each] for each in lists]


def _as_score(member: str) -> float | None:
    return -math.inf if is_mask(member) else as_number(member)


def _of_the_usual_length(lists: list[list[float | None]]) -> list[list[float | None]]:
    """Empty unless nearly all have one length. A list that has a null among its scores reads as shorter."""
    width = max(map(len, lists))
    whole = [each for each in lists if len(each) == width]
    return whole if len(whole) >= 0.8 * len(lists) else []
