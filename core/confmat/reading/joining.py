"""Truth and predictions in two tables, joined on an id or by position."""

from __future__ import annotations

from dataclasses import dataclass, replace

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.reading import vocabulary
from confmat.reading.options import ReadOptions
from confmat.reading.profile import Column, names_of
from confmat.reading.sql import ROW, identifier, unique_names
from confmat.reading.table import Table
from confmat.text import counted, listed, quoted

BY_POSITION = "position"


@dataclass(frozen=True)
class Joined:
    table: Table
    actual: str
    answers: tuple[str, ...]
    """The columns that came from the predictions."""
    key: str | None


def key_sql(table: Table, column: str) -> str:
    """An id as text, the same whether a program wrote 7 or 7.0."""
    return f"nullif(regexp_replace(trim({table.text(column)}), '^([0-9]+)\\.0+$', '\\1'), '')"


def join(truths: Table, predictions: Table, options: ReadOptions) -> Joined:
    truths, predictions = truths.kept, predictions.kept
    keys = _keys(truths, predictions, options)
    actual = _truth_column(truths, predictions, options, keys and keys[0])
    findings = [*truths.findings, *predictions.findings]
    if keys is None:
        if truths.size != predictions.size:
            raise InputError(
                f"The truth has {counted(truths.size or 0, 'row')} and the predictions have {predictions.size:,}."
                " Joined by position they must be equal; if both have an id, name it with --on."
            )
        truth_key = prediction_key = ROW
    else:
        truth_key, prediction_key = key_sql(truths, keys[0]), key_sql(predictions, keys[1])
        findings += _check_keys(truths, predictions, keys)

    def heading(table: Table, column: str, otherwise: str) -> str:
        lone = (vocabulary.is_nameless(column) or column == "0") and len(table.columns) - bool(keys) == 1
        return otherwise if lone else column

    answers = [column for column in predictions.columns if not keys or column != keys[1]]
    answer_names = [heading(predictions, column, "predicted") for column in answers]
    taken = {name.lower() for name in answer_names}
    truth_names = [heading(truths, column, "actual") if column == actual else column for column in truths.columns]
    names = unique_names(
        [*(f"{name} (truth)" if name.lower() in taken else name for name in truth_names), *answer_names]
    )
    selected = [f"t.{identifier(name)}" for name in truths.columns] + [f"p.{identifier(name)}" for name in answers]
    sql = (
        f"(SELECT {', '.join(f'{value} AS {identifier(name)}' for value, name in zip(selected, names, strict=True))}"
        f' FROM (SELECT *, {truth_key} AS "§key" FROM {truths.sql}) AS t'
        f' FULL JOIN (SELECT *, {prediction_key} AS "§key" FROM {predictions.sql}) AS p USING ("§key")'
        f" ORDER BY t.{ROW}, p.{ROW})"
    )
    table = replace(Table.of(truths.workspace, sql), findings=tuple(findings)).kept
    key = names[truths.columns.index(keys[0])] if keys else None
    return Joined(table, names[truths.columns.index(actual)], tuple(names[len(truths.columns) :]), key)


def _keys(truths: Table, predictions: Table, options: ReadOptions) -> tuple[str, str] | None:
    if options.on is not None:
        if options.on == BY_POSITION and BY_POSITION not in truths.types:
            return None
        return truths.column(options.on), predictions.column(options.on)
    sides = [
        [column for name in table.columns if _could_be_key(column := Column(table, name))]
        if len(table.columns) > 1
        else []
        for table in (truths, predictions)
    ]
    pairs = [(left, right) for left in sides[0] for right in sides[1]]
    shared = [pair for pair in pairs if vocabulary.squashed(pair[0].name) == vocabulary.squashed(pair[1].name)]
    named = [pair for pair in shared if not pair[0].is_index]
    if named:
        left, right = max(named, key=lambda pair: (pair[0].is_id, pair[0].unique and pair[1].unique))
        return left.name, right.name
    ids = [pair for pair in pairs if pair[0].is_id and pair[1].is_id]
    for left, right in ids:
        both = (
            f"SELECT {key_sql(truths, left.name)} FROM {truths.sql}",
            f"SELECT {key_sql(predictions, right.name)} FROM {predictions.sql}",
        )
        if not truths.workspace.rows(f"({both[0]} EXCEPT {both[1]}) UNION ALL ({both[1]} EXCEPT {both[0]}) LIMIT 1"):
            return left.name, right.name
    if ids:
        left, right = ids[0]
        if left.is_index and right.is_index and not (truths.has_header or predictions.has_header or left.numbers):
            return left.name, right.name
        by_name = f" --on {quoted(left.name)} joins on them all the same, and" if left.name == right.name else ""
        raise InputError(
            f"The ids or row indexes of the two files ({listed(dict.fromkeys([left.name, right.name]))}) do not hold"
            f" the same values.{by_name} --on {BY_POSITION} pairs the rows in order."
        )
    return None


def _could_be_key(column: Column) -> bool:
    plain = not vocabulary.names_role(column.name) and not column.fractional and not vocabulary.is_nameless(column.name)
    return column.is_id or column.is_index or (plain and column.unique and column.name == column.table.columns[0])


def _truth_column(truths: Table, predictions: Table, options: ReadOptions, key: str | None) -> str:
    if options.actual is not None:
        return truths.column(options.actual)
    columns = [Column(truths, name) for name in truths.columns if name != key]
    columns = [column for column in columns if len(columns) == 1 or not column.is_id]
    subjects = {vocabulary.subject(name) for name in predictions.columns}

    def rank(column: Column) -> tuple[int, bool]:
        return vocabulary.truth_strength(column.name), vocabulary.subject(column.name) in subjects

    best = [column for column in columns if rank(column) == max(map(rank, columns))]
    if not best or not all(column.mirrors(best[0]) and rank(column)[0] for column in best[1:]):
        raise InputError(
            f"The --truth file has the columns {listed(names_of(columns) or truths.columns, 20)}."
            " Name the one that holds the labels with --actual."
        )
    return best[0].name


def _check_keys(truths: Table, predictions: Table, keys: tuple[str, str]) -> list[Finding]:
    workspace = truths.workspace
    selects = [
        f"SELECT {key_sql(table, key)} AS id FROM {table.sql}"
        for table, key in zip((truths, predictions), keys, strict=True)
    ]
    for select, side in zip(selects, ("truth", "predictions"), strict=True):
        repeated = workspace.rows(
            f"SELECT id, count(id) AS n FROM ({select}) GROUP BY id HAVING n > 1 ORDER BY id LIMIT 1"
        )
        for value, times in repeated:
            raise InputError(
                f"The id {quoted(value)} occurs {times:,} times in the {side}, so the rows cannot be paired."
                f" Keep one row for each {quoted(keys[0])}, or name another column with --on."
            )
    unmatched, example = workspace.rows(
        f"SELECT count(*), min(id) FROM ({selects[1]}) ANTI JOIN ({selects[0]}) USING (id)"
    )[0]
    if unmatched == predictions.size:
        raise InputError(
            f"The two files share no {quoted(keys[0])}. Name another id with --on, or pair the rows in order with"
            f" --on {BY_POSITION}."
        )
    text = f"{counted(unmatched, 'prediction')} had no id in the truth file, such as {quoted(example or '')}."
    return [Finding("unmatched-predictions", text)] if unmatched else []
