"""A column of score lists, such as [0.1, 0.9], as a column for each place."""

from collections.abc import Callable, Sequence

from confmat.reading import vocabulary
from confmat.reading.table.limits import check_columns
from confmat.reading.table.sql import identifier
from confmat.reading.table.table import Table
from confmat.reading.values import as_number, list_members

_LISTS_LOOKED_AT = 50


def score_list_widths(table: Table, asked: Sequence[str]) -> dict[str, int]:
    """The columns that hold lists of scores, with the lists' length. `asked` are those named by --score."""
    named = (
        name
        for name in table.columns
        if vocabulary.names_output(name) or vocabulary.names_answer(name) or name in asked
    )
    return {name: width for name in named if (width := _width(table.sample[name]))}


def with_score_lists_spread(
    table: Table, asked: Sequence[str]
) -> tuple[Table, Callable[[Sequence[str]], tuple[str, ...]]]:
    """The table, and a function that turns names of its former columns into those of the present ones."""
    widths = score_list_widths(table, asked)
    if not widths:
        return table, tuple
    check_columns(len(table.columns) - len(widths) + sum(widths.values()))
    spread = {name: [f"{name}_{at}" for at in range(width)] if width > 1 else [name] for name, width in widths.items()}
    parsed = table.selecting(
        {name: _numbers(table, name) if name in spread else identifier(name) for name in table.columns}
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


def _numbers(table: Table, name: str) -> str:
    column = identifier(name)
    if not table.is_text(name):
        return f"TRY_CAST({column} AS DOUBLE[])"
    if all("," in value and value.startswith("[") for value in table.sample[name] if value):
        return f"TRY_CAST({column} AS DOUBLE[])"
    inside = f"regexp_extract({column}, '[\\[({{]([^\\[\\](){{}}]*)[\\])}}]', 1)"
    return f"TRY_CAST(regexp_extract_all({inside}, '[^\\s,]+') AS DOUBLE[])"


def _width(values: Sequence[str]) -> int:
    filled = [value for value in values if value][:_LISTS_LOOKED_AT]
    lists = [[as_number(member) for member in members] for members in map(list_members, filled) if members is not None]
    if 2 * len(lists) <= len(filled) or len({len(numbers) for numbers in lists}) > 1:
        return 0
    numbers = [number for each in lists for number in each]
    known = [number for number in numbers if number is not None]
    return len(lists[0]) if len(known) > 0.9 * len(numbers) and not all(map(float.is_integer, known)) else 0
