"""Delta Lake. Its folder keeps the files of earlier versions, and only its log says which are the table's now."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from confmat.errors import InputError
from confmat.reading.formats.archive import damaged_unless_read
from confmat.structs import Struct, field
from confmat.text import listed, quoted

LOG = "_delta_log"

_COMMIT = re.compile(r"(\d{20})\.json")
_CHECKPOINT = re.compile(r"(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10})|\.[-\da-f]{36})?\.(?:parquet|json)")
_KNOWN_FEATURES = frozenset(
    "columnMapping deletionVectors timestampNtz typeWidening typeWidening-preview vacuumProtocolCheck v2Checkpoint"
    " variantType".split()
)
_EXPORT = " Write the table to Parquet, and open that."

Action = Mapping[str, Any]


class Snapshot(Struct):
    """A table at its latest version."""

    partitions: dict[Path, dict[str, str]] = field(default_factory=dict)
    """Each live file, with the values that hold for all of its rows, by their physical names."""
    names: dict[str, str] = field(default_factory=dict)
    """The name of each column, by the physical name that it has in the files."""


def latest_snapshot(folder: Path) -> Snapshot:
    with damaged_unless_read("Delta log"):
        live: dict[tuple[str, str], Action] = {}
        latest: dict[str, Action] = {}
        for action in _actions(folder / LOG):
            if removed := action.get("remove"):
                live.pop(_file_key(removed), None)
            if added := action.get("add"):
                live[_file_key(added)] = added
            latest |= {kind: action[kind] for kind in ("protocol", "metaData") if action.get(kind)}
        _check_is_readable(latest["protocol"], list(live.values()))
        files = {_file(folder, added["path"]): _partition(added) for added in live.values()}
        return Snapshot(files, _column_names(latest["metaData"]))


def _file_key(action: Action) -> tuple[str, str]:
    """One file is removed and added again when some of its rows are marked as deleted."""
    vector = action.get("deletionVector") or {}
    return unquote(action["path"]), f"{vector.get('pathOrInlineDv')}@{vector.get('offset')}"


def _partition(added: Action) -> dict[str, str]:
    return {name: value or "" for name, value in dict(added.get("partitionValues") or ()).items()}


def _actions(log: Path) -> Iterator[Action]:
    """Those of the last whole checkpoint, and then those of each commit after it."""
    commits = {int(found[1]): path for path in log.iterdir() if (found := _COMMIT.fullmatch(path.name))}
    version, parts = _last_checkpoint(log)
    for action in (action for part in parts for action in _actions_in(part)):
        if sidecar := action.get("sidecar"):
            yield from _actions_in(log / "_sidecars" / Path(unquote(sidecar["path"])).name)
        yield action
    for number in range(version + 1, max(commits, default=version) + 1):
        if number not in commits:
            raise InputError(f"Its Delta log lacks version {number}, so the files that belong to it are not known.")
        yield from _actions_in(commits[number])


def _last_checkpoint(log: Path) -> tuple[int, list[Path]]:
    """Its version and its parts, or -1 and none."""
    checkpoints = defaultdict[tuple[int, int], list[Path]](list)
    for path in sorted(log.iterdir()):
        if found := _CHECKPOINT.fullmatch(path.name):
            checkpoints[int(found[1]), int(found[2] or 1)].append(path)
    whole = [(version, parts[:size]) for (version, size), parts in checkpoints.items() if len(parts) >= size]
    return max(whole, default=(-1, []))


def _actions_in(path: Path) -> Iterator[Action]:
    if path.suffix == ".json":
        yield from (json.loads(line) for line in path.read_bytes().splitlines() if line.strip())
        return
    import pyarrow.parquet

    with path.open("rb") as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        wanted = ["add.path", "add.partitionValues", "add.deletionVector", "metaData", "protocol", "sidecar.path"]
        yield from parquet.read(wanted).to_pylist()


def _check_is_readable(protocol: Action, files: list[Action]) -> None:
    unknown = sorted(set(protocol.get("readerFeatures") or ()) - _KNOWN_FEATURES)
    if unknown or protocol["minReaderVersion"] > 3:
        needs = listed(unknown) if unknown else "a newer protocol"
        raise InputError(f"It is a Delta table that needs {needs}, which confmat does not read.{_EXPORT}")
    if any(added.get("deletionVector") for added in files):
        raise InputError(
            "It is a Delta table with deletion vectors, so its files hold rows that were deleted. Run"
            " REORG TABLE … APPLY (PURGE) on it, or write it to Parquet and open that."
        )


def _file(folder: Path, address: str) -> Path:
    path = Path(unquote(address))
    if path.is_absolute() or ".." in path.parts or re.match(r"[a-z][\w+.-]*:/", address):
        raise InputError(f"It is a Delta table with files outside its folder, such as {quoted(address)}.{_EXPORT}")
    if not (folder / path).is_file():
        raise InputError(f"Its Delta log names the file {quoted(str(path))}, which is missing.")
    return folder / path


def _column_names(metadata: Action) -> dict[str, str]:
    """Empty unless the table maps its columns, as it does once one is renamed or dropped."""
    if dict(metadata.get("configuration") or ()).get("delta.columnMapping.mode", "none") == "none":
        return {}
    return dict(_physical_names(json.loads(metadata["schemaString"])["fields"]))


def _physical_names(fields: list[Action]) -> Iterator[tuple[str, str]]:
    for each in fields:
        physical, kind = each["metadata"]["delta.columnMapping.physicalName"], each["type"]
        yield physical, each["name"]
        if isinstance(kind, dict) and kind["type"] == "struct":
            for inner, name in _physical_names(kind["fields"]):
                yield f"{physical}.{inner}", f"{each['name']}.{name}"
