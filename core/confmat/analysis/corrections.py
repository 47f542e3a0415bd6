"""The labels that a reviewer has confirmed or changed, and their CSV file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import IO, NamedTuple

from confmat.caching import cached_on_owner
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.reading.dataset.dataset import Dataset, Rows
from confmat.reading.dataset.sides import key_sql
from confmat.reading.labels.spellings import find_label
from confmat.reading.table.sql import ROW, identifier, literals
from confmat.structs import Keyed, field, replace
from confmat.text import counted, listed, quoted, write_inert_csv

ID, PLACE, OLD_LABEL, NEW_LABEL = "id", "row", "old_label", "new_label"
_PLACE_SQL = f"({ROW} + 1)::VARCHAR"


class Correction(NamedTuple):
    case: str
    """The row's id or, in a file without ids, its place from 1."""
    old: str
    new: str
    """The same as `old` for a label that was confirmed."""


class Case(NamedTuple):
    number: int
    """The row's place, from 0."""
    name: str
    label: str | None
    """The class that the file gives it."""


class Corrections(Keyed):
    """They name cases rather than rows, so they also hold for another model's results on the same cases."""

    by_case: Mapping[str, Correction] = field(default_factory=dict)
    by_id: bool = False
    """True if the cases are named by their ids, and False if by their places."""
    by_row: Mapping[int, Correction] = field(default_factory=dict)
    """Those that apply to the dataset on show, by the number of their row."""
    fit: bool = True
    """False if that dataset's cases cannot be told to be the same ones."""

    def _key(self) -> tuple[object, ...]:
        return self.by_case, self.by_id

    def __len__(self) -> int:
        return len(self.by_case)

    @property
    def relabelled(self) -> dict[int, str]:
        """The new class of each row whose class was changed."""
        return {number: each.new for number, each in self.by_row.items() if each.new != each.old}

    @property
    def how_counted(self) -> str | None:
        """Completes "These counts were …". None if no label differs from the file's."""
        changed = {each.case for each in self.by_row.values() if each.new != each.old}
        return f"changed by correcting {counted(len(changed), 'label')}" if changed else None

    @property
    def summary(self) -> str:
        """Such as "2 labels changed, 5 confirmed"."""
        changed = sum(each.new != each.old for each in self.by_case.values())
        if changed in (0, len(self)):
            return f"{counted(len(self), 'label')} {'changed' if changed else 'confirmed'}"
        return f"{counted(changed, 'label')} changed, {len(self) - changed:,} confirmed"

    @property
    def columns(self) -> tuple[str, str, str]:
        return ID if self.by_id else PLACE, OLD_LABEL, NEW_LABEL

    def write_csv(self, file: IO[str]) -> None:
        write_inert_csv(file, [self.columns, *self.by_case.values()])

    def updated(self, rows: Rows, matrix: ConfusionMatrix, labels: Mapping[int, str | None]) -> Corrections:
        """With a class for each of these rows, which are numbered from 0. None takes a row's correction back."""
        if not self.fit:
            raise InputError("The corrections so far are for another file's rows. Go back to it, or undo them.")
        by_case = dict(self.by_case)
        found = {case.number: case for case in find_cases(rows, (str(number + 1) for number in labels), by_id=False)}
        for number, label in labels.items():
            if number not in found or (old := found[number].label) is None:
                raise InputError(f"There is no row with a true label at position {number:,}, counting from 0.")
            name = found[number].name
            if label is None:
                by_case.pop(name, None)
            else:
                by_case[name] = Correction(name, old, class_named(matrix, label))
        return Corrections(by_case, has_ids(rows))._placed_in(rows)

    def carried(self, source: Dataset, target: Dataset) -> Corrections:
        """The same corrections, placed in another dataset as far as it has the same cases."""
        if not self:
            return self
        if target.rows is not None and has_ids(target.rows) == self.by_id:
            in_step = self.fit and _class_sizes(source.matrix) == _class_sizes(target.matrix)
            classes = set(true_classes(target.matrix))
            if (self.by_id or in_step) and all(each.new in classes for each in self.by_case.values()):
                return self._placed_in(target.rows)
        return replace(self, by_row={}, fit=False)

    def _placed_in(self, rows: Rows) -> Corrections:
        cases = find_cases(rows, self.by_case, self.by_id)
        by_row = {case.number: self.by_case[case.name] for case in cases if case.label == self.by_case[case.name].old}
        return replace(self, by_row=by_row, fit=True)


def true_classes(matrix: ConfusionMatrix) -> tuple[str, ...]:
    """The classes that a row can be given. In a binary task, an answer that the model invented is none."""
    return matrix.pair or matrix.labels


def class_named(matrix: ConfusionMatrix, text: str) -> str:
    classes = true_classes(matrix)
    if (label := find_label(text, classes)) is None:
        raise InputError(f"There is no class {quoted(text)}. The classes are {listed(classes, 10)}.")
    return label


@cached_on_owner
def has_ids(rows: Rows) -> bool:
    """True if every case has an id of its own. The same case may come again for each model or step."""
    if rows.roles.key is None:
        return False
    table = rows.loaded.materialize()
    key = key_sql(table, rows.roles.key)
    runs = [identifier(each.name) for each in rows.runs.columns if each.kind != "split"] if rows.runs else []
    distinct = f"SELECT DISTINCT {', '.join([key, *runs])} FROM {table.sql} WHERE {key} IS NOT NULL"
    return bool(table.workspace.value(f"SELECT count(*) FROM ({distinct})") == table.size)


def find_cases(rows: Rows, names: Iterable[str], by_id: bool) -> list[Case]:
    """The rows that have these ids or else these places from 1. Each is named as a correction names it."""
    table, key = rows.loaded.materialize(), rows.roles.key
    name = key_sql(table, key) if key is not None and has_ids(rows) else _PLACE_SQL
    wanted = f"SELECT unnest({literals(names)})"
    test = f"{name} IN ({wanted})" if by_id else f"{ROW} + 1 IN (SELECT TRY_CAST(COLUMNS(*) AS BIGINT) FROM ({wanted}))"
    found = table.workspace.rows(f"SELECT {ROW}, {name}, {table.text(rows.roles.actual)} FROM {table.sql} WHERE {test}")
    return [Case(number, name, rows.spelling.truth[written]) for number, name, written in found]


def _class_sizes(matrix: ConfusionMatrix) -> dict[str, float]:
    return {label: size for label, size in zip(matrix.labels, matrix.actual_totals.tolist(), strict=True) if size}
