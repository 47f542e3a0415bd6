"""The file picker."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from textual.message import Message

from confmat.analysis.request import Request
from confmat.reading.values import natural_order
from confmat_tui.messages import OpenRequest
from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.messages import AskChoice

Send = Callable[[Message], object]
PARENT = "../"


def pick_a_file(send: Send, folder: Path) -> None:
    """List a folder. Choosing a file opens it, and choosing a folder lists that."""
    listing = cache(partial(_listing, send))

    def search(text: str) -> Sequence[Choice]:
        head, name = os.path.split(os.path.expanduser(text))  # noqa: PTH111
        choices = listing(Path(os.path.normpath(folder / head)))
        found = [choice for choice in choices if _matches(choice.name, name)]
        return sorted(found, key=lambda choice: choice.name.rstrip("/") != name)

    send(AskChoice("Open a file", search, f"In {folder}. Type part of a name, or a path."))


def _matches(name: str, typed: str) -> bool:
    is_hidden = name.startswith(".") and name != PARENT and not typed.startswith(".")
    return typed.casefold() in name.casefold() and not is_hidden


def _listing(send: Send, folder: Path) -> list[Choice]:
    """The folder's folders, then its files, then the way up."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: (not entry.is_dir(), natural_order(entry.name)))
    except (OSError, ValueError):
        entries = []
    choices = []
    if any(entry.name.startswith("part") for entry in entries):
        choices.append(Choice("(all the part files here)", partial(_open, send, folder)))
    for entry in entries:
        if entry.is_dir():
            choices.append(Choice(f"{entry.name}/", partial(pick_a_file, send, folder / entry.name)))
        else:
            choices.append(Choice(entry.name, partial(_open, send, folder / entry.name), value=_size(entry)))
    return [*choices, Choice(PARENT, partial(pick_a_file, send, folder.parent))]


def _open(send: Send, path: Path) -> None:
    name = os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
    send(OpenRequest(Request(files=(name,))))


def _size(entry: os.DirEntry[str]) -> str:
    try:
        size = entry.stat().st_size
    except OSError:
        return ""
    power = min(3, (len(str(size)) - 1) // 3)
    return f"{size / 1000**power:.0f} {('B', 'kB', 'MB', 'GB')[power]}"
