"""Whether rows stand for more than one case each."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NoReturn

from confmat.errors import InputError, Option
from confmat.reading import vocabulary
from confmat.reading.columns.profile import Column
from confmat.reading.columns.unclear import Suggestion, WeightUnclear
from confmat.reading.crosstab.counted import HoldsRates
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table
from confmat.reading.values import DOT_GROUPED, as_count
from confmat.reading.vocabulary import Word
from confmat.text import quoted

_COMMA_GROUPED = r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?"
_ROWS_THAT_MAKE_AN_ID = 20
_MOST_FURTHER_KEYS = 3
_OFTEN_FEATURES = ("len", "size", "total", "num", "number", "cases")


def find_weight(table: Table, options: ReadOptions, columns: Sequence[Column], roles: Collection[str]) -> str | None:
    if options.count and options.weight not in (None, NONE):
        raise InputError("Give ", Option("weight"), " or ", Option("count"), ", not both.")
    if (asked := options.count or options.weight) is not None:
        return None if asked == NONE and NONE not in table.types else table.column(asked)
    free = [column for column in columns if column.name not in roles and not (column.is_index and table.has_header)]
    named = [column for column in free if vocabulary.names_sample_weight(column.name)]
    if named:
        return named[0].name
    if any(vocabulary.names_id(column.name) and column.unique for column in free):
        return None
    return _count_column(free, [column for column in columns if column.name in roles])


def _count_column(free: Sequence[Column], in_roles: Sequence[Column]) -> str | None:
    """The column that counts the rows of each group, if the table is the output of a GROUP BY."""
    if counts := list(filter(_could_count, free)):
        count = min(counts, key=lambda column: vocabulary.squashed(column.name) in _OFTEN_FEATURES)
        further = [column for column in free if column not in counts]
        return count.name if _is_grouped(count, in_roles, further) else None
    if len(free) == 1 and _could_be_cells(free[0]) and not _rows_alike(in_roles):
        if free[0].fractional and (free[0].is_share or not free[0].parsed.has(Word.PLAIN)):
            raise HoldsRates
        _ask(free[0])
    if nameless := _beside_every_cell(free, in_roles):
        _ask(nameless)
    return None


def _beside_every_cell(free: Sequence[Column], in_roles: Sequence[Column]) -> Column | None:
    """Whole numbers that follow the labels, where every pair of labels comes equally often, as cases hardly would."""
    labels = [column for column in in_roles if not column.fractional]
    after = next((column for column in free if labels and column.name == labels[-1].next_name), None)
    if len(labels) != 2 or after is None or after.is_id or after.fractional or max(after.numbers, default=0) < 10:
        return None
    pairs = Counter(zip(labels[0].keys, labels[1].keys, strict=True))
    is_complete = len(pairs) == len(labels[0].labels) ** 2 > 1 and len(set(pairs.values())) == 1
    return after if is_complete and vocabulary.is_placeholder(after.name) else None


def _could_count(column: Column) -> bool:
    # pandas calls the result of groupby().size() "0", and a GROUP BY may be saved with no header.
    unnamed = (column.name == "0" or not column.table.has_header) and not (column.next_name or column.fractional)
    return (unnamed or vocabulary.names_count(column.name)) and any(
        as_count(value) is not None for value in column.filled
    )


def _could_be_cells(column: Column) -> bool:
    """Whether it may hold a matrix's cells, as a melted "value" or a GROUP BY's "proportion" does."""
    if column.parsed.has(Word.SHARE) or column.name == "%":
        return column.fractional or abs(sum(filter(None, map(as_count, column.values))) - 100) < 5
    return vocabulary.squashed(column.name) in ("value", "values") and bool(column.numbers)


def _is_grouped(count: Column, in_roles: Sequence[Column], further: Sequence[Column]) -> bool:
    """Whether no two rows are alike in the other columns, which are groups and not ids or features. May ask."""
    keys = [column for column in further if not column.fractional]  # Fractions may be means.
    if _rows_alike([*(column for column in in_roles if not column.fractional), *keys] or in_roles):
        if further or not count.table.has_header:
            return False
        is_histogram = any(column.fractional and not column.unique for column in in_roles)
        return (is_histogram and not _rows_alike(in_roles)) or _ask(count)
    return _are_groups(count, keys)


def _are_groups(count: Column, keys: Sequence[Column]) -> bool:
    has_an_id = len(count.values) > 2 and any(column.unique for column in keys)
    often_a_feature = vocabulary.squashed(count.name) in _OFTEN_FEATURES
    many_features = len(keys) > _MOST_FURTHER_KEYS
    if (has_an_id and len(count.values) >= _ROWS_THAT_MAKE_AN_ID) or (many_features and often_a_feature):
        return False
    return not (has_an_id or many_features or (often_a_feature and keys)) or _ask(count)


def _ask(count: Column) -> NoReturn:
    raise WeightUnclear(
        count.table,
        f"{quoted(count.name)} may say how many cases each row stands for, or only describe the row.",
        ["Choose with ", Option("count"), " or ", Option("weight"), "."],
        [
            Suggestion((Option("count", count.name),), "Each row stands for that many cases"),
            Suggestion((Option("weight", NONE),), "Each row is one case"),
        ],
    )


def _rows_alike(keys: Sequence[Column]) -> bool:
    table, sampled = keys[0].table, len(keys[0].values)
    if len(set(zip(*(column.values for column in keys), strict=True))) < sampled:
        return True
    names = ", ".join(identifier(column.name) for column in keys)
    repeated = f"SELECT 1 FROM {table.sql} GROUP BY {names} HAVING count(*) > 1 LIMIT 1"
    return table.size != sampled and bool(table.workspace.rows(repeated))


def weight_sql(table: Table, column: str) -> str:
    """SQL for a row's weight. NULL where "1,500" or "1.500" could be read two ways, so that it is refused."""
    if not table.is_text(column):
        return table.number(column)
    values = [value.strip() for value in table.sample[column]]
    text = f"regexp_replace(trim({identifier(column)}), '([0-9])[ _''’\u00a0\u202f]([0-9]{{3}})', '\\1\\2', 'g')"
    if any("," in value and not re.fullmatch(_COMMA_GROUPED, value) for value in values):
        return f"TRY_CAST(replace(if({text} LIKE '%,%', replace({text}, '.', ''), {text}), ',', '.') AS DOUBLE)"
    whole = vocabulary.names_count(column)
    dotted = [value for value in values if "." in value]
    if whole and dotted and all(re.fullmatch(DOT_GROUPED, value) for value in dotted):
        return f"TRY_CAST(if({text} LIKE '%.%', NULL, {text}) AS DOUBLE)"
    if whole or dotted:
        text = f"if(regexp_full_match({text}, {literal(_COMMA_GROUPED)}), replace({text}, ',', ''), {text})"
    # Under COALESCE, DuckDB would work out the parts of `text` that repeat for every row.
    plain = f"TRY_CAST({identifier(column)} AS DOUBLE)"
    return f"if({plain} IS NULL, TRY_CAST({text} AS DOUBLE), {plain})"
