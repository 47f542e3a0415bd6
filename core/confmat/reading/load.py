"""From a path to a Dataset."""

from __future__ import annotations

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from confmat.errors import InputError
from confmat.reading import formats
from confmat.reading.columns.layouts import find_layout
from confmat.reading.columns.one_hot import with_one_hot_folded
from confmat.reading.columns.roles import ContinuousTruth, Model, Roles, assign_roles
from confmat.reading.columns.score_lists import with_score_lists_spread
from confmat.reading.columns.unclear import ColumnsUnclear
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.dataset.counting import count_matrix, count_model
from confmat.reading.dataset.dataset import Dataset, LoadedTable
from confmat.reading.dataset.scoring import ScoreUnclear
from confmat.reading.labels.sequences import with_a_row_a_token
from confmat.reading.options import ReadOptions
from confmat.reading.table import source
from confmat.reading.table.limits import OverLimit
from confmat.reading.table.source import STANDARD_INPUT, Source
from confmat.reading.table.table import Table
from confmat.reading.table.workspace import QueryError, Workspace
from confmat.text import visible

T = TypeVar("T")


def load_file(name: str, options: ReadOptions, piped: Path | None = None) -> Dataset:
    """`piped` is a copy of standard input, for a caller that must read it more than once."""
    names, workspace = class_names(options), Workspace()
    paths = [name, *filter(None, [options.truth])]
    if paths.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input can hold the predictions or the truth, not both.")
    before = signature(paths)
    title = "standard input" if name == STANDARD_INPUT else Path(name).name or name

    def check_unchanged() -> None:
        if signature(paths) != before:
            raise InputError(
                f"{visible(title)} was changed or removed after it was counted. Reload it to see its rows."
            )

    def opened(path: str) -> _File:
        return _File(path, str(piped) if piped and path == STANDARD_INPUT else path, workspace, options)

    predictions = opened(name)
    if options.truth is not None:
        sides = [side.read(_one_side, one_side=True) for side in (opened(options.truth), predictions)]
        with _blaming(f"{name} and {options.truth}"):
            return load_sides(title, sides[0], sides[1], options)

    def count(found: Table | CountedMatrix) -> Dataset:
        if isinstance(found, CountedMatrix):
            return count_matrix(title, found, options, names)
        keep = options.watch or predictions.size < source.KEEP_BELOW_BYTES
        return load_table(title, found.materialize() if keep else found, options, check_unchanged)

    return predictions.read(count)


def load_table(
    name: str,
    table: Table,
    options: ReadOptions,
    check_unchanged: Callable[[], None] = lambda: None,
    answers: Sequence[str] | None = None,
    key: str | None = None,
) -> Dataset:
    names = class_names(options)
    if table.stated:
        from confmat.reading.labels.marks import as_stated

        key = table.stated.key
        table, options = as_stated(table, options)

    def count(table: Table) -> Dataset:
        if not any(table.sample.values()):
            raise InputError("It has a header, and below that it is empty." if table.has_header else "It is empty.")
        layout = find_layout(table)
        table = layout.prepare(table) if layout else table
        table = table if options.named_columns or answers else with_one_hot_folded(table)
        table, spread = with_score_lists_spread(table, options.score)

        def now(columns: Sequence[str]) -> tuple[str, ...]:
            return tuple(name for column in columns for name in spread.get(column, [column]))

        given = replace(options, score=now(options.score), predicted=now(options.predicted))
        roles = assign_roles(table, given, (*options.labels, *names, *names.values()), answers and now(answers), layout)
        predicted = tuple(model.predicted for model in roles.models if model.predicted)
        if tokens := with_a_row_a_token(table, roles.actual, predicted, options):
            table, roles = tokens, assign_roles(tokens, replace(given, actual=roles.actual, predicted=predicted), ())
        roles = replace(_transposed(roles) if options.transpose else roles, key=key or roles.key)
        return count_model(LoadedTable(name, table, roles, options, names, check_unchanged), roles.models[0])

    if table.size is None:
        for column in replace(options, on=None).named_columns:
            table.column(column)
        try:
            return count(table)
        except (QueryError, OverLimit, ScoreUnclear, ContinuousTruth):
            raise
        except InputError:
            table = (
                table.materialize()
            )  # The top of a file may be unlike the rest, so nothing is refused on its word alone.
    try:
        return count(table)
    except ColumnsUnclear:
        from confmat.reading.dataset.summaries import counted_within

        if answers is None and not options.named_columns and (matrix := counted_within(table)):
            return count_matrix(name, matrix, options, names)
        raise


def load_sides(name: str, truths: Table, predictions: Table, options: ReadOptions) -> Dataset:
    from confmat.reading.dataset.joining import join

    joined = join(truths, predictions, options)
    return load_table(
        name, joined.table, replace(options, actual=joined.actual), answers=joined.answers, key=joined.key
    )


class _File:
    """A file or a folder of parts, opened once so that a pipe can be read a second time."""

    def __init__(self, name: str, location: str, workspace: Workspace, options: ReadOptions) -> None:
        self._name, self._path = name, Path(location)
        with _blaming(name):
            self._is_folder = location != STANDARD_INPUT and self._path.is_dir()
            locations = map(str, _files_of(self._path)) if self._is_folder else [location]
            self._sources = {Path(each): Source.open(each, workspace, options) for each in locations}
            self.size = sum(each.size for each in self._sources.values())

    def read(self, use: Callable[[Table | CountedMatrix], T], one_side: bool = False) -> T:
        with _blaming(self._name):
            try:
                return use(self._content(careful=False, one_side=one_side))
            except QueryError:
                pass
            try:
                return use(self._content(careful=True, one_side=one_side))
            except QueryError as error:
                raise InputError(f"It is damaged, or holds data that confmat cannot read ({error}).") from None

    def _content(self, careful: bool, one_side: bool) -> Table | CountedMatrix:
        sources = {path: replace(each, careful=careful, one_side=one_side) for path, each in self._sources.items()}
        if not self._is_folder:
            return formats.read(sources[self._path])
        from confmat.reading.formats.folder import read_folder

        return read_folder(self._path, sources)


def class_names(options: ReadOptions) -> dict[str, str]:
    if options.names is None:
        return {}
    from confmat.reading.labels.class_names import read_names

    return read_names(options.names, options.encoding)


def signature(names: Sequence[str]) -> list[tuple[str, int, int]]:
    """Changes when any of the files, or any part of a folder, does."""
    found = []
    for name in names:
        try:
            for path in _files_of(Path(name)) if name != STANDARD_INPUT else ():
                status = path.stat()
                found.append((f"{path}:{status.st_ino}", status.st_size, status.st_mtime_ns))
        except (OSError, ValueError):
            found.append((name, 0, 0))
    return found


def _files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.is_file() else []
    from confmat.reading.formats.folder import part_files

    return part_files(path)


def _one_side(found: Table | CountedMatrix) -> Table:
    if isinstance(found, CountedMatrix):
        raise InputError("It is a counted matrix, which has no rows to join with --truth.")
    if not any(value.strip() for values in found.materialize().sample.values() for value in values):
        raise InputError("It is empty.")
    return found.materialize()


def _transposed(roles: Roles) -> Roles:
    predicted = roles.models[0].predicted
    if predicted is None:
        raise InputError("--transpose swaps the truth and the predictions, and this file has only scores.")
    return replace(roles, actual=predicted, models=(Model(roles.actual, roles.actual, None),), assumed=False)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Put the file's name before whatever goes wrong with it."""
    shown = "standard input" if name == STANDARD_INPUT else visible(name)
    try:
        yield
    except InputError as error:
        error.add_prefix(f"{shown}: ")
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EROFS, errno.EDQUOT, errno.EFBIG):
            raise InputError(
                f"{shown}: There is no room for a temporary copy ({error.strerror}). Set TMPDIR."
            ) from None
        raise InputError(
            f"{shown}: {error.strerror or f'It is damaged or incomplete ({visible(str(error))})'}."
        ) from None
    except MemoryError:
        raise InputError(f"{shown}: There is not enough memory to read it.") from None
