"""A sequence of labels in each row, such as a sentence's tags, becomes a row for each label."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from confmat.errors import InputError, Option
from confmat.finding import Finding
from confmat.reading.formats.conll import SENTENCE
from confmat.reading.labels.sets import are_sequences
from confmat.reading.labels.tags import IGNORED, are_tags
from confmat.reading.options import ReadOptions
from confmat.reading.table.sql import ROW, unique_names
from confmat.reading.table.table import Table
from confmat.reading.values import list_members
from confmat.structs import replace
from confmat.text import counted, quoted

_ROWS_LOOKED_AT = 200
_ROWS_FETCHED = 20_000


def with_a_row_a_token(table: Table, actual: str, predicted: Sequence[str], options: ReadOptions) -> Table | None:
    """The table with a row for each token, and a column that numbers the sentences. None if these are no sequences.

    Other columns that have a value for each token, such as the words, are split too. The rest are repeated.
    """
    if options.multi_label or not predicted or not _hold_sequences(table, actual, predicted[0]):
        return None
    table = table.materialize()
    split = [name for name in table.columns if name in (actual, *predicted) or _is_aligned(table, name, actual)]
    unequal: list[int] = []
    # A column of the file's own by that name holds the text, and gives way to the number.
    names = unique_names([*(f"{name}_text" if name.lower() == SENTENCE else name for name in table.columns), SENTENCE])
    tokens = Table.of_rows(table.workspace, names, _tokens(table, split, actual, predicted, options, unequal))
    findings = table.findings
    if unequal:
        text = f"Left out {counted(len(unequal), 'row')} with unequal numbers of labels, from row {unequal[0]:,} on."
        findings += (Finding("malformed-rows", text),)
    return replace(tokens, findings=findings, separator=table.separator).materialize()


def _members(text: str) -> list[str]:
    """The members of a list, or else the words."""
    members = list_members(text)
    return text.split() if members is None else members


def _hold_sequences(table: Table, actual: str, predicted: str) -> bool:
    rows = zip(table.sample[actual][:_ROWS_LOOKED_AT], table.sample[predicted], strict=False)
    pairs = [(truth, answer) for truth, answer in rows if truth.strip()]
    if all(list_members(truth) is not None for truth, _ in pairs):
        return are_sequences([(_members(truth), _members(answer)) for truth, answer in pairs])
    # Words with spaces between them are one label, unless they are tags.
    return any(" " in truth.strip() for truth, _ in pairs) and are_tags(
        {tag for truth, _ in pairs for tag in truth.split()}
    )


def _is_aligned(table: Table, column: str, actual: str) -> bool:
    """Whether a column has as many members as the truth has labels."""
    pairs = zip(table.sample[column][:_ROWS_LOOKED_AT], table.sample[actual], strict=False)
    return all(len(_members(value)) == len(_members(truth)) for value, truth in pairs if truth.strip())


def _tokens(
    table: Table, split: Sequence[str], actual: str, predicted: Sequence[str], options: ReadOptions, unequal: list[int]
) -> Iterator[Sequence[str]]:
    """The new rows. The numbers of rows that are left out are added to `unequal`."""
    for number, row in enumerate(_rows(table), 1):
        parts = {name: _members(row[name]) for name in split}
        size = len(parts[actual]) or max(len(parts[name]) for name in predicted)
        # An empty side is missing for every token. Otherwise nothing says which answer belongs to which token.
        if wrong := next((name for name in predicted if len(parts[name]) not in (0, size)), None):
            if not options.skip_bad_rows:
                raise InputError(
                    f"Row {number:,} has {counted(size, 'true label')} but {len(parts[wrong]):,} in {quoted(wrong)}."
                    " Mend it, or leave such rows out with ",
                    Option("skip_bad_rows", True),
                    ".",
                )
            unequal.append(number)
            continue
        parts[actual] = ["" if label == IGNORED else label for label in parts[actual]]
        parts = {name: members if len(members) == size else [""] * size for name, members in parts.items()}
        columns = [parts.get(name) or [value] * size for name, value in row.items()]
        yield from zip(*columns, [str(number)] * size, strict=True)


def _rows(table: Table) -> Iterator[dict[str, str]]:
    texts = ", ".join(map(table.text, table.columns))
    for start in range(0, table.size or 0, _ROWS_FETCHED):
        page = f"{ROW} >= {start} AND {ROW} < {start + _ROWS_FETCHED}"
        for values in table.workspace.rows(f"SELECT {texts} FROM {table.sql} WHERE {page} ORDER BY {ROW}"):
            yield dict(zip(table.columns, values, strict=True))
