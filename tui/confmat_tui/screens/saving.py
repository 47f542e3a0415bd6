"""Copying text through the terminal, and saving it to a file."""

from __future__ import annotations

import os.path
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.text import quoted
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.messages import AskChoice, AskText
from confmat_tui.toolkit.shell import Node

MOST_BYTES_TO_COPY = 70_000  # Many terminals drop a longer request to copy.


def copy(node: Node, make_text: Callable[[], str], status: str = "Copied") -> None:
    shell = node.shell

    def done(text: str) -> None:
        if len(text.encode(errors="replace")) > MOST_BYTES_TO_COPY:
            raise InputError("That is too long to copy through a terminal. x saves it to a file.")
        shell.copy_to_clipboard(text.encode(errors="backslashreplace").decode())
        shell.status = f"{status}. If nothing pastes (tmux needs set-clipboard on), x saves a file."

    shell.jobs.run("copying", Job.start(make_text, "Copying"), done)


def ask_where_to_save(
    node: Node,
    results: Results,
    request: Request,
    ending: str,
    write: Callable[[IO[str]], object],
    then: Callable[[], object] = lambda: None,
) -> None:
    """Suggest the input's name with this ending. An input is never replaced, and another file only after asking.

    `then` is called once the file is saved.
    """
    from confmat.report.saving import check_target, save

    shell, inputs = node.shell, (*request.inputs, *results.inputs)

    def saved(path: Path) -> object:
        shell.say(f"Saved {quoted(str(path), 200)}.")
        return then()

    def start(path: Path) -> None:
        job = Job.start(lambda: save(path, write, inputs), f"Saving {path}", writes=True)
        shell.jobs.run(path, job, lambda _: saved(path))

    def accept(text: str) -> None:
        if not text.strip():
            raise InputError("Type a file name.")
        path = Path(os.path.expanduser(text.strip()))  # noqa: PTH111
        check_target(path, inputs)
        if os.path.lexists(path):
            choices = [Choice("Keep it", lambda: None), Choice("Replace it", partial(start, path))]
            node.send(AskChoice("Replace?", matching(choices), f"{quoted(str(path), 200)} exists already."))
        else:
            start(path)

    stem = Path(results.name).stem.replace(" ", "-")
    node.send(AskText("Save as", f"In {Path.cwd()}", accept, f"{stem}{ending}"))
