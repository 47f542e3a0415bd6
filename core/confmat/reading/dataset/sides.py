"""How the rows of a truth file and a file of predictions pair up: on an id, or by position."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product

from confmat.errors import InputError, Option
from confmat.reading import vocabulary
from confmat.reading.columns.profile import Column
from confmat.reading.table.header import blank_condition
from confmat.reading.table.sql import ROW, identifier, literal
from confmat.reading.table.table import Table
from confmat.reading.values import as_number
from confmat.structs import replace
from confmat.text import counted, listed, quoted

BY_POSITION = "position"
Keys = tuple[str, str]

# Headings that people give a lone column of labels, and that are seldom a label themselves.
_SUBJECTS = frozenset(
    "x species sentiment polarity emotion intent topic genre diagnosis survived churn quality digit type name".split()
)
_MOST_SHARED_COLUMNS = 20
_VALUES_LOOKED_AT = 20
# Nanoseconds are left as text, since a timestamp would round them away.
_INSTANT = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[-+][\d:]+)?"


def key_sql(table: Table, column: str) -> str:
    """An id as text, the same whether a program wrote 7 or 7.0, and an instant the same in any time zone."""
    written = table.text(column)
    text = f"trim({written})"
    if any(re.fullmatch(_INSTANT, value.strip()) for value in table.sample[column][:_VALUES_LOOKED_AT]):
        instant = f"if(regexp_full_match({text}, {literal(_INSTANT)}), TRY_CAST({text} AS TIMESTAMPTZ), NULL)"
        return f"nullif(coalesce({instant}::TIMESTAMP::VARCHAR, {text}), '')"
    whole = f"regexp_replace({text}, '^([0-9]+)\\.0+$', '\\1')"
    # Most ids are ASCII with nothing to take off, and are spared the slow functions.
    is_plain = (
        f"{written} BETWEEN '!' AND '~' AND strlen({written}) = length({written})"
        f" AND NOT suffix({written}, ' ') AND NOT contains({written}, '.0')"
    )
    return f"if({is_plain}, {written}, nullif({whole}, ''))"


def without_blanks(table: Table) -> Table:
    blank = blank_condition(table)
    return table.where(f"NOT {blank}") if table.workspace.rows(f"FROM {table.sql} WHERE {blank} LIMIT 1") else table


def find_keys(truths: Table, predictions: Table, on: str | None) -> Keys | None:
    """None to pair the rows by position."""
    if on is not None:
        return _asked_keys(truths, predictions, on)
    if min(len(truths.columns), len(predictions.columns)) == 1:
        return None
    left, right = ([Column(table, name) for name in table.columns] for table in (truths, predictions))
    shared = _shared_columns(left, right)
    if named := [pair for pair in shared if pair[0].is_id]:
        return _names(max(named, key=_are_unique))
    ids = list(product(_ids(left), _ids(right)))
    unique = [pair for pair in shared if _are_unique(pair) and not pair[0].fractional]
    # An index may have been numbered afresh, so what both files say about the case comes first.
    for pair in [*unique[:_MOST_SHARED_COLUMNS], *ids[:_MOST_SHARED_COLUMNS]]:
        if _hold_the_same(*pair) or _is_leading_key(*pair):
            return _names(pair)
    if ids:
        raise _different_ids_error(*ids[0])
    for pair in shared[:_MOST_SHARED_COLUMNS]:
        _check_in_step(*pair)
    return None


def _asked_keys(truths: Table, predictions: Table, on: str) -> Keys | None:
    by_position = on == BY_POSITION and BY_POSITION not in truths.types
    return None if by_position else (truths.column(on), predictions.column(on))


def _shared_columns(left: Sequence[Column], right: Sequence[Column]) -> list[tuple[Column, Column]]:
    """The columns that both files have under one name, and that could be a key."""
    by_name = {vocabulary.squashed(column.name) or column.name: column for column in right}
    pairs = ((column, by_name.get(vocabulary.squashed(column.name) or column.name)) for column in left)
    return [(column, other) for column, other in pairs if other and _could_be_a_key(column)]


def _ids(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.is_id]


def _are_unique(pair: tuple[Column, Column]) -> bool:
    return pair[0].unique and pair[1].unique


def _different_ids_error(one: Column, other: Column) -> InputError:
    by_ids = (Option("on", one.name), " joins on them all the same, and ") if one.name == other.name else ()
    return InputError(
        f"The ids or row indexes of the two files ({listed(dict.fromkeys((one.name, other.name)))}) do not hold"
        " the same values. ",
        *by_ids,
        Option("on", BY_POSITION),
        " pairs the rows in order.",
    )


def _names(pair: tuple[Column, Column]) -> Keys:
    return pair[0].name, pair[1].name


def _could_be_a_key(column: Column) -> bool:
    """True if this column could be a join key rather than the label, which both files may also call the same."""
    others = [name for name in column.table.columns if name != column.name and not vocabulary.is_nameless(name)]
    is_the_label = vocabulary.names_role(column.name) or not others
    return not vocabulary.is_nameless(column.name) and (column.is_id or not is_the_label)


def _is_leading_key(one: Column, other: Column) -> bool:
    """First in both files, under one name or none, and no row number: it is an id even if some rows lack a partner."""
    first = one.name == one.table.columns[0] and other.name == other.table.columns[0]
    return first and one.name.lower() == other.name.lower() and not (one.is_index and one.numbers)


def _hold_the_same(one: Column, other: Column) -> bool:
    left, right = (f"SELECT {key_sql(each.table, each.name)} FROM {each.table.sql}" for each in (one, other))
    return not one.table.workspace.rows(f"({left} EXCEPT ALL {right}) UNION ALL ({right} EXCEPT ALL {left}) LIMIT 1")


def _check_in_step(one: Column, other: Column) -> None:
    """The same values in another order show that one file was sorted or shuffled."""
    left, right = (f"SELECT {ROW}, {key_sql(each.table, each.name)} FROM {each.table.sql}" for each in (one, other))
    is_label = not any(vocabulary.truth_strength(name) for name in one.table.columns)
    if not is_label and _hold_the_same(one, other) and one.table.workspace.rows(f"{left} EXCEPT {right} LIMIT 1"):
        raise InputError(
            f"The two files have {quoted(one.name)} in different orders, and no id to pair their rows. Name one with ",
            Option("on"),
            ", or pair them in order all the same with ",
            Option("on", BY_POSITION),
            ".",
        )


def without_headings(truths: Table, predictions: Table) -> tuple[Table, Table]:
    """A lone column's first line is a heading if it is nobody's label and there is a further sign of it."""
    sides = [truths, predictions]
    firsts = [_lone_first(side, other) for side, other in zip(sides, sides[::-1], strict=True)]
    sizes = [without_blanks(side).size or 0 if any(firsts) else 0 for side in sides]
    for at, first in enumerate(firsts):
        is_one_longer = sizes[at] == sizes[1 - at] + 1
        repeats_a_heading = first in sides[1 - at].columns
        if first and (is_one_longer or repeats_a_heading or (first.casefold() in _SUBJECTS and sizes[at] > 2)):
            rest = sides[at].where(f"{ROW} > 0")
            sides[at] = replace(rest.selecting({first: identifier(rest.columns[0])}), has_header=True).materialize()
    return sides[0], sides[1]


def _lone_first(table: Table, other: Table) -> str | None:
    if table.has_header or len(table.columns) > 1:
        return None
    first = table.workspace.value(f"SELECT {table.text(table.columns[0])} FROM {table.sql} WHERE {ROW} = 0").strip()
    if as_number(first) is not None or not first:
        return None
    uses = sum(value.strip().casefold() == first.casefold() for value in table.sample[table.columns[0]][1:])
    uses += sum(
        value.strip().casefold() == first.casefold() for values in other.sample.values() for value in values[1:]
    )
    return None if uses else str(first)


def in_step(truths: Table, predictions: Table) -> tuple[Table, Table]:
    """Of equal length. An empty line is a missing label where that makes them so, and otherwise nothing."""
    for trim in (_without_last_blanks, lambda table: table, without_blanks):
        left, right = trim(truths), trim(predictions)
        if left.size == right.size:
            return left, right
    sizes = [side.size or 0 for side in (left, right)]
    heading = " If one starts with a heading, call it label." if abs(sizes[0] - sizes[1]) == 1 else ""
    raise InputError(
        f"The truth has {counted(sizes[0], 'row')} and the predictions have {sizes[1]:,}."
        " Joined by position they must be equal; if both have an id, name it with ",
        Option("on"),
        f".{heading}",
    )


def _without_last_blanks(table: Table) -> Table:
    last = table.workspace.value(f"SELECT max({ROW}) FROM {table.sql} WHERE NOT {blank_condition(table)}") or 0
    return table if last + 1 == table.size else table.where(f"{ROW} <= {last}")
