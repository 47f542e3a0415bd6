"""A folder of part files, as Spark and Dask write them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from confmat.errors import InputError
from confmat.reading import formats
from confmat.reading.crosstab.counted import CountedMatrix, several_matrices_error
from confmat.reading.table.source import Source
from confmat.reading.table.sql import identifier, literal
from confmat.reading.table.table import Table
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
    parts = [path for path in found if _PART.search(path.name)]
    # Hugging Face and others keep notes about the data beside its parts.
    notes = {path for path in found if parts and path.suffix in (".json", ".txt") and path.suffix != parts[0].suffix}
    return sorted(set(found) - (notes - set(parts)), key=lambda path: natural_order(str(path)))


def read_folder(folder: Path, sources: Mapping[Path, Source]) -> Table:
    if not sources:
        raise InputError("The folder holds no CSV, JSON Lines, Parquet or Arrow files.")
    # Files that are not parts of one table may be several runs, so each row keeps its file's name.
    separate = not all(_PART.search(path.name) for path in sources)
    selects, parts = [], list[Table]()
    for path, source in sources.items():
        name = path.relative_to(folder)
        source = replace(source, part=not separate, headless=bool(parts) and not parts[0].has_header)
        try:
            part = formats.read(source)
            if isinstance(part, CountedMatrix):
                raise several_matrices_error()
            part = _like_the_first(part, parts[0]) if parts else part
        except InputError as error:
            error.args = (f"In {quoted(str(name))}: {error}",)
            raise
        parts.append(part)
        added = dict(level.split("=", 1) for level in name.parts[:-1]) | (
            {"source_file": str(name)} if separate else {}
        )
        constants = "".join(
            f", {literal(unquote(value).replace('__HIVE_DEFAULT_PARTITION__', ''))} AS {identifier(key)}"
            for key, value in added.items()
            if key and key not in part.types
        )
        selects.append(f"SELECT *{constants} FROM {part.sql}")
    whole = Table.of(parts[0].workspace, f"({_union(selects)})")
    widest = max(parts, key=lambda part: len(part.columns))
    findings = tuple(finding for part in parts for finding in part.findings)
    return replace(whole, has_header=parts[0].has_header, filler=widest.filler, findings=findings)


def _like_the_first(part: Table, first: Table) -> Table:
    if not part.has_header and len(part.columns) == len(first.columns):
        return replace(part, filler=None).selecting(
            dict(zip(first.columns, map(identifier, part.columns), strict=True))
        )
    own, expected = set(part.columns), set(first.columns)
    # Spark leaves out a JSON field that is null all through a part.
    if part.has_header and (own <= expected or expected <= own):
        return part
    raise InputError(
        f"It has the columns {listed(part.columns)}, but the first part has {listed(first.columns)}."
        " Parts of one table must agree; otherwise open one file."
    )


def _union(selects: list[str]) -> str:
    """As a balanced tree, because a chain of a thousand parts is deeper than the parser allows."""
    if len(selects) == 1:
        return selects[0]
    middle = len(selects) // 2
    return f"({_union(selects[:middle])}) UNION ALL BY NAME ({_union(selects[middle:])})"
