"""Keeps the learner's progress between days, in one small file. No trouble with that file ever stops a lesson."""

from __future__ import annotations

import json
from itertools import count
from pathlib import Path
from typing import Any

from confmat.errors import InputError
from confmat.report.saving import save
from confmat.structs import Frozen, asdict
from confmat_tui.storage import data_folder

FORMAT = 1
LARGEST_FILE = 10_000_000


class Record(Frozen):
    """How far the learner has come in one lesson."""

    title: str = ""
    done: bool = False
    """True once every task has been answered without being shown. It is never taken back."""
    step: int = 0
    """The step to go on from, counting from 0."""
    earned: tuple[int, ...] = ()
    """The steps whose tasks have been answered without being shown."""
    checksum: str = ""
    """Of the lesson file that `step` and `earned` refer to."""

    @property
    def is_under_way(self) -> bool:
        return self.step > 0 or bool(self.earned)


def progress_path() -> Path:
    return data_folder() / "progress.json"


class _Damaged(Exception):
    """The file is not one that any version of confmat wrote."""


class _NotOurs(Exception):
    """The file must be left as it is. The message says why."""


class Progress:
    """What is stored, together with what this run of the app has added, which counts even if it cannot be stored."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._records: dict[str, Record] = {}
        self.latest: str | None = None
        """The key of the lesson that was played last."""
        self.trouble = ""
        """A sentence for the learner, if the file could not be read or written."""
        try:
            self._records, self.latest = _parse(self._read())
        except _Damaged:
            self.trouble = "The saved progress is damaged, so the course starts afresh."
        except _NotOurs as reason:
            self.trouble = str(reason)

    def of(self, key: str) -> Record:
        return self._records.get(key, Record())

    def keep(self, key: str, record: Record) -> None:
        """Remember a lesson's record, and store it if that is possible."""
        if (key, record) == (self.latest, self.of(key)):
            return
        self._records[key], self.latest = record, key
        try:
            self._write(key, record)
        except _NotOurs as reason:
            self.trouble = str(reason)
        except (OSError, InputError):
            self.trouble = "Progress cannot be saved here, so it lasts until you quit."

    def _read(self) -> dict[str, Any]:
        try:
            with self._path.open("rb") as file:
                stored = json.loads(file.read(LARGEST_FILE))
        except (FileNotFoundError, NotADirectoryError):
            return {"format": FORMAT, "lessons": {}}
        except OSError:
            raise _NotOurs("The saved progress cannot be read, so today's is not saved.") from None
        except (ValueError, RecursionError):
            raise _Damaged from None
        if not isinstance(stored, dict) or type(stored.get("format")) is not int:
            raise _Damaged
        if stored["format"] > FORMAT:
            raise _NotOurs("Progress is from a newer confmat, so today's is not saved.")
        return stored

    def _write(self, key: str, record: Record) -> None:
        # The file is read again, because another window may have played other lessons in the meantime.
        try:
            stored = self._read()
            records, _ = _parse(stored)
        except _Damaged:
            self._set_aside()
            stored, records = {"format": FORMAT, "lessons": {}}, {}
        is_done = record.done or records.get(key, Record()).done
        stored["lessons"][key] = stored["lessons"].get(key, {}) | asdict(record) | {"done": is_done}
        stored["latest"] = key
        self._path.parent.mkdir(parents=True, exist_ok=True)
        save(self._path, lambda file: file.write(json.dumps(stored, indent=1) + "\n"), inputs=())

    def _set_aside(self) -> None:
        """Keep a damaged file under another name, since a person may still be able to mend it."""
        names = (self._path.with_name(f"progress-damaged-{number}.json") for number in count(1))
        self._path.rename(next(name for name in names if not name.exists()))


def _parse(stored: dict[str, Any]) -> tuple[dict[str, Record], str | None]:
    """The records of a file, and the key of the latest."""
    lessons, latest = stored.get("lessons"), stored.get("latest")
    if not isinstance(lessons, dict) or not isinstance(latest, str | None):
        raise _Damaged
    return {key: _parse_record(fields) for key, fields in lessons.items()}, latest


def _parse_record(fields: object) -> Record:
    kinds = {"title": str, "done": bool, "step": int, "earned": list, "checksum": str}
    if not isinstance(fields, dict) or any(type(fields.get(name)) is not kind for name, kind in kinds.items()):
        raise _Damaged
    if any(type(step) is not int or step < 0 for step in (fields["step"], *fields["earned"])):
        raise _Damaged
    return Record(fields["title"], fields["done"], fields["step"], tuple(fields["earned"]), fields["checksum"])
