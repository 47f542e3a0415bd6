"""JSON Lines and large lists, scanned by DuckDB, and records as a table."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from confmat.reading import vocabulary
from confmat.reading.table.header import with_filler
from confmat.reading.table.limits import MAX_LINE_BYTES, check_columns
from confmat.reading.table.nested import KeyPath, Record, flattened
from confmat.reading.table.source import BadRows, Source
from confmat.reading.table.sql import file_literal, identifier, literal, unique_names
from confmat.reading.table.table import Table
from confmat.structs import replace

# Python writes a missing float as NaN.
DECODER = json.JSONDecoder(parse_constant=lambda word: None if word == "NaN" else word)


def read_lines(source: Source) -> Table:
    ignored = BadRows(replace(source.options, skip_bad_rows=True))
    head = source.head()
    paths = _paths(records_of([*head, *([] if source.is_all(head) else source.lines_throughout())], ignored))
    if source.careful or ignored.findings() or not paths:
        return _parsed(source, _paths(records_of(source.lines(), ignored)))
    if source.is_all(head):
        return _scanned(source, paths)
    return _scanned_in_full(source, paths)


def read_list(source: Source, first_records: Sequence[Record]) -> Table:
    """A list of records that is too large for Python to parse quickly."""
    return _scanned_in_full(source, _paths(first_records))


def _scanned_in_full(source: Source, paths: Sequence[KeyPath]) -> Table:
    """With the keys that only later records have. A large file is searched for those only when they are needed."""
    if source.is_small or not _names_its_roles(source, paths):
        return _scanned(source, _every_path(source, paths))

    def widened() -> Table:
        return _scanned(source, list(dict.fromkeys([*paths, *_every_path(source, paths)])))

    return replace(_scanned(source, paths), widened=widened)


def table_of_records(source: Source, records: Iterable[Record], paths: Sequence[KeyPath] | None = None) -> Table:
    """Without `paths`, the records are gone through twice."""
    known = _paths(records) if paths is None else paths
    flat = (dict(flattened(record)) for record in records)
    rows = ([as_cell(values.get(path)) for path in known] for values in flat)
    return _without_blanks(source, Table.of_rows(source.workspace, [".".join(path) for path in known] or [""], rows))


def as_cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _names_its_roles(source: Source, paths: Sequence[KeyPath]) -> bool:
    names = [".".join(path) for path in paths]
    asked = source.options.named_columns
    return set(asked) <= set(names) and (len(asked) > 1 or source.one_side or vocabulary.name_both_sides(names))


def _every_path(source: Source, paths: Sequence[KeyPath]) -> list[KeyPath]:
    """With the keys that only a few records have. DuckDB finds a line for each set of keys."""
    lines = source.workspace.rows(
        f"SELECT min(json) FROM read_json_objects({_scan_of(source)}) GROUP BY json_structure(json) LIMIT 20000"
    )
    ignored = BadRows(replace(source.options, skip_bad_rows=True))
    examples: list[Record] = [_nested(path) for path in paths]
    return _paths([*examples, *records_of(sorted(line for (line,) in lines if line), ignored)])


def _nested(path: KeyPath) -> Record:
    return {path[0]: _nested(path[1:]) if path[1:] else None}


def _scan_of(source: Source) -> str:
    layout = "array" if source.glimpse().lstrip().startswith("[") else "newline_delimited"
    return (
        f"{file_literal(source.path)}, format = '{layout}', hive_partitioning = false,"
        f" compression = 'uncompressed', maximum_object_size = {MAX_LINE_BYTES}"
    )


def _scanned(source: Source, paths: Sequence[KeyPath]) -> Table:
    # No type is detected, because one taken from the first rows would round later ones. As JSON, which is slower
    # than text, a missing NaN can be told from the label "NaN".
    kind = "JSON" if source.contains(b"NaN") else "VARCHAR"

    def field(path: KeyPath) -> str:
        value = identifier(path[0])
        if len(path) == 1 and kind == "VARCHAR":
            return value
        pointer = literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path[1:]) or "$")
        text = f"json_extract_string({value}, {pointer})"
        return text if kind == "VARCHAR" else f"if(json_extract({value}, {pointer})::VARCHAR = 'NaN', NULL, {text})"

    declared = ", ".join(f"{identifier(key)}: '{kind}'" for key in dict.fromkeys(path[0] for path in paths))
    names = unique_names(".".join(path) for path in paths)
    fields = ", ".join(f"{field(path)} AS {identifier(name)}" for path, name in zip(paths, names, strict=True))
    sql = f"(SELECT {fields} FROM read_json({_scan_of(source)}, columns = {{{declared}}}))"
    return _without_blanks(source, Table(source.workspace, sql, dict.fromkeys(names, "VARCHAR")))


def _parsed(source: Source, paths: Sequence[KeyPath]) -> Table:
    bad_rows = BadRows(source.options)
    table = table_of_records(source, records_of(source.lines(), bad_rows), paths)
    return replace(table, findings=bad_rows.findings())


def _without_blanks(source: Source, table: Table) -> Table:
    return with_filler(table, None, source.one_side)


def records_of(lines: Iterable[str], bad_rows: BadRows) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if text := line.lstrip("\ufeff").strip():
            try:
                record = DECODER.decode(text)
            except ValueError:
                bad_rows.add(number, "is not valid JSON")
                continue
            if isinstance(record, dict):
                yield record
            elif record is not None:
                bad_rows.add(number, "is not a JSON object, as the others are")


def _paths(records: Iterable[Record]) -> list[KeyPath]:
    filled: dict[KeyPath, bool] = {}
    for record in records:
        for path, value in flattened(record):
            filled[path] = filled.get(path, False) or value is not None
        check_columns(len(filled))
    # A null where other rows have an object is not a column of its own.
    parents = {path[:end] for path in filled for end in range(1, len(path))}
    return [path for path, has_value in filled.items() if has_value or path not in parents]
