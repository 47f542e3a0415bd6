"""Reading corrections back: those that were exported, or a list of rows with a column of new labels added."""

from __future__ import annotations

import re
from functools import partial

from confmat.analysis.corrections import ID, NEW_LABEL, OLD_LABEL, PLACE, class_named, find_cases, has_ids
from confmat.errors import InputError
from confmat.reading.dataset.dataset import Dataset, Rows
from confmat.reading.dataset.sides import key_sql
from confmat.reading.files import InputFile
from confmat.reading.labels.spellings import find_label
from confmat.reading.options import ReadOptions
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import Workspace
from confmat.text import inert_cell, quoted


def read_corrections(name: str, dataset: Dataset) -> dict[int, str]:
    """The class that a file of corrections gives each of the dataset's rows, by the row's number."""
    if dataset.rows is None:
        raise InputError("Corrections are to rows, and this is a counted matrix. Open the predictions themselves.")
    return InputFile(name, Workspace(), ReadOptions(), None).read(partial(_labels_by_row, dataset, dataset.rows))


def _labels_by_row(dataset: Dataset, rows: Rows, table: object) -> dict[int, str]:
    if not isinstance(table, Table) or NEW_LABEL not in (columns := {_plain(name): name for name in table.columns}):
        raise InputError(f"It needs a column {quoted(NEW_LABEL)}, beside {quoted(ID)} or {quoted(PLACE)}.")
    table = table.materialize()
    naming, by_id = _naming_column(rows, columns)
    old = table.text(columns[OLD_LABEL]) if OLD_LABEL in columns else "''"
    new = f"trim({table.text(columns[NEW_LABEL])})"
    found = table.workspace.rows(
        f"SELECT coalesce({key_sql(table, naming)}, ''), {old}, {new} FROM {table.sql} WHERE {new} != ''"
    )
    entries = [tuple(map(_as_written, entry)) for entry in found]
    cases = find_cases(rows, (name for name, _, _ in entries), by_id)
    by_name = {case.name if by_id else str(case.number + 1): case for case in cases if case.label is not None}
    labels: dict[int, str] = {}
    for name, was, now in entries:
        which = f"{naming} {quoted(name)}"
        if name not in by_name:
            raise InputError(f"{quoted(dataset.name)} has no labelled row with {which}.")
        case, label = by_name[name], class_named(dataset.matrix, now)
        # A row that has its new label already was mended in the file itself.
        if was and case.label not in (find_label(was, dataset.matrix.labels), label):
            raise InputError(f"It changes {which} from {quoted(was)}, but that row is {quoted(case.label or '')}.")
        if labels.setdefault(case.number, label) != label:
            raise InputError(f"It gives {which} two labels, {quoted(labels[case.number])} and {quoted(label)}.")
    return labels


def _naming_column(rows: Rows, columns: dict[str, str]) -> tuple[str, bool]:
    """The column that says which row is meant, and whether it holds ids rather than places."""
    key = _plain(rows.roles.key or "") if has_ids(rows) else None
    if key is not None and key in columns:
        return columns[key], True
    # Beside a column of the file's own that is called "row", an export calls its places "row_2".
    own = {_plain(name) for name in rows.loaded.table.columns}
    for place in (f"{PLACE}_2", PLACE) if PLACE in own else (PLACE,):
        if place in columns:
            return columns[place], False
    if key is not None and ID in columns:
        return columns[ID], True
    wanted = f"{quoted(ID)} or {quoted(PLACE)}" if key else f"{quoted(PLACE)}, as the predictions have no unique id"
    raise InputError(f"It needs a column {wanted}.")


def _plain(column: str) -> str:
    """A column's name in lower case and with underscores, so that "New label" is found too."""
    return re.sub(r"[\s-]+", "_", column.lower())


def _as_written(cell: str) -> str:
    """The text without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell and inert_cell(cell[1:]) == cell else cell
