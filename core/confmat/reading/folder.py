"""A folder of part files, as Spark and Dask write them."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from confmat.errors import InputError
from confmat.reading.counted import Counted, several_matrices_error
from confmat.reading.sql import identifier, literal
from confmat.reading.table import Table
from confmat.reading.values import natural_order
from confmat.text import listed, quoted

_DATA_SUFFIX = re.compile(r"(?i)\.(csv|tsv|txt|jsonl?|ndjson|parquet|pq|arrow|feather|part)(\.gz|\.zst)?$|^part[^.]*$")
_PART = re.compile(r"(?i)part|chunk|shard|^\d+\b|^(export|data)[_-]\d|-of-\d")


def part_files(folder: Path) -> list[Path]:
    def visible_in(parent: Path) -> list[Path]:
        return [path for path in parent.iterdir() if not path.name.startswith((".", "_"))]

    found, pending = [], [folder]
    while pending:
        for path in visible_in(pending.pop()):
            if path.is_dir():
                pending += [path] if "=" in path.name and not path.is_symlink() else []
            elif _DATA_SUFFIX.search(path.name) and path.stat().st_size:
                found.append(path)
    return sorted(found, key=lambda path: natural_order(str(path)))


def read_folder(folder: Path, paths: list[Path], read: Callable[[Path], Table | Counted]) -> Table:
    if not paths:
        raise InputError("The folder holds no CSV, JSON Lines, Parquet or Arrow files.")
    selects, parts = [], list[Table]()
    # Files that are not parts of one table may be several runs, so each row keeps its file's name.
    separate = not all(_PART.search(path.name) for path in paths)
    for path in paths:
        name = str(path.relative_to(folder))
        try:
            part = read(path)
        except InputError as error:
            raise type(error)(f"In {quoted(name)}: {error}") from None
        if isinstance(part, Counted):
            raise several_matrices_error()
        if parts and set(part.columns) != set(parts[0].columns):
            raise InputError(
                f"{quoted(name)} has the columns {listed(part.columns)}, but {quoted(paths[0].name)} has"
                f" {listed(parts[0].columns)}. Parts of one table must agree; otherwise open one file."
            )
        parts.append(part)
        added = dict(level.split("=", 1) for level in Path(name).parts[:-1]) | (
            {"source_file": name} if separate else {}
        )
        constants = "".join(
            f", {literal(unquote(value).replace('__HIVE_DEFAULT_PARTITION__', ''))} AS {identifier(key)}"
            for key, value in added.items()
            if key and key not in part.types
        )
        selects.append(f"SELECT *{constants} FROM {part.sql}")
    whole = Table.of(parts[0].workspace, f"({_union(selects)})")
    findings = tuple(finding for part in parts for finding in part.findings)
    return replace(whole, has_header=parts[0].has_header, filler=parts[0].filler, findings=findings)


def _union(selects: list[str]) -> str:
    """As a balanced tree, because a chain of a thousand parts is deeper than the parser allows."""
    if len(selects) == 1:
        return selects[0]
    middle = len(selects) // 2
    return f"({_union(selects[:middle])}) UNION ALL BY NAME ({_union(selects[middle:])})"
