"""The file picker."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from confmat.analysis.request import Request
from confmat.reading.values import natural_order
from confmat_tui.toolkit.picker import Choice, Picker

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp


def file_picker(app: ConfmatApp, folder: Path) -> Picker:
    def enter(path: Path) -> object:
        return app.push_screen(file_picker(app, path))

    def open_path(path: Path) -> None:
        app.opener.open(Request(files=(os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path),)))

    @cache
    def listing(parent: Path) -> list[Choice]:
        try:
            entries = sorted(os.scandir(parent), key=lambda entry: (not entry.is_dir(), natural_order(entry.name)))
        except (OSError, ValueError):
            entries = []
        choices = [
            Choice(f"{entry.name}/", partial(enter, parent / entry.name))
            if entry.is_dir()
            else Choice(entry.name, partial(open_path, parent / entry.name), key=_size(entry))
            for entry in entries
        ]
        parts = [Choice("(all the part files here)", partial(open_path, parent))] * any(
            entry.name.startswith("part") for entry in entries
        )
        return [*parts, *choices, Choice("../", partial(enter, parent.parent))]

    def search(text: str) -> Sequence[Choice]:
        head, name = os.path.split(os.path.expanduser(text))  # noqa: PTH111
        choices = listing(Path(os.path.normpath(folder / head)))
        found = [choice for choice in choices if name.casefold() in choice.name.casefold()]
        found = [
            choice
            for choice in found
            if name.startswith(".") or choice.name == "../" or not choice.name.startswith(".")
        ]
        return sorted(found, key=lambda choice: choice.name.rstrip("/") != name)

    return Picker("Open a file", search, f"In {folder}. Type part of a name, or a path.")


def _size(entry: os.DirEntry[str]) -> str:
    try:
        size = entry.stat().st_size
    except OSError:
        return ""
    power = min(3, (len(str(size)) - 1) // 3)
    return f"{size / 1000**power:.0f} {('B', 'kB', 'MB', 'GB')[power]}"
