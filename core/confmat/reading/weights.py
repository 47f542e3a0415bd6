"""Whether rows stand for more than one case each."""

import re
from collections.abc import Collection, Sequence

from confmat.reading import vocabulary
from confmat.reading.options import NONE
from confmat.reading.profile import Column, ColumnsUnclear
from confmat.reading.sql import identifier, literal
from confmat.reading.table import Table
from confmat.reading.values import DOT_GROUPED, as_count
from confmat.text import quoted

_COMMA_GROUPED = r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?"
_ROWS_THAT_MAKE_AN_ID = 20


def find_weight(table: Table, asked: str | None, columns: Sequence[Column], roles: Collection[str]) -> str | None:
    if asked is not None:
        return None if asked == NONE and NONE not in table.types else table.column(asked)
    free = [column for column in columns if column.name not in roles]
    for column in free:
        if vocabulary.names_sample_weight(column.name):
            return column.name
    if any(vocabulary.names_id(column.name) for column in free):
        return None
    last = columns[-1]
    # pandas calls the result of groupby().size() "0", and a GROUP BY may be saved with no header.
    unnamed = last in free and (last.name == "0" or not table.has_header) and not last.fractional
    counts = [column for column in free if vocabulary.names_count(column.name) or (unnamed and column is last)]
    counts = [column for column in counts if any(as_count(value) is not None for value in column.filled)]
    if not counts:
        return None
    count = min(counts, key=lambda column: vocabulary.squashed(column.name) in ("len", "size", "total", "num"))
    others = [
        column
        for column in columns
        if column not in counts and not (column in free and column.is_index and table.has_header)
    ]
    extra = [column for column in others if column in free and not (column.fractional and _is_share(column))]
    keys = [column for column in others if column not in free or column in extra]
    alike = len(set(zip(*(column.values for column in keys), strict=True))) < len(count.values) or _rows_alike(
        table, keys
    )
    lone = any(column.unique for column in extra) and len(count.values) > 2
    if (alike and extra) or (lone and len(count.values) >= _ROWS_THAT_MAKE_AN_ID) or (alike and not table.has_header):
        return None
    if alike or lone or (extra and vocabulary.squashed(count.name) in ("len", "size")):
        raise ColumnsUnclear(
            f"{quoted(count.name)} may say how many cases each row stands for, or only describe the row."
            f" Choose with --weight {quoted(count.name)} or --weight {NONE}.",
            table,
        )
    return count.name


def _is_share(column: Column) -> bool:
    return bool({"pct", "percent", "share", "prop", "proportion"} & set(vocabulary.words(column.name)))


def _rows_alike(table: Table, keys: Sequence[Column]) -> bool:
    if table.size == len(keys[0].values):
        return False
    names = ", ".join(identifier(column.name) for column in keys)
    return bool(table.workspace.rows(f"SELECT 1 FROM {table.sql} GROUP BY {names} HAVING count(*) > 1 LIMIT 1"))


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
    return f"coalesce(TRY_CAST({identifier(column)} AS DOUBLE), TRY_CAST({text} AS DOUBLE))"
