"""Copying text through the terminal, and saving it to a file."""

from __future__ import annotations

import os.path
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import IO

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.text import counted, quoted, visible
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.messages import AskChoice, AskText
from confmat_tui.toolkit.shell import Node

MOST_BYTES_SURE_TO_COPY = 12_000  # mosh cuts a longer copy, and does not say so.
MOST_BYTES_TO_COPY = 70_000  # Many terminals drop a longer request to copy.


def copy(node: Node, make_text: Callable[[], str], status: str = "Copied") -> None:
    """Copy a text or, if it may not arrive whole, offer to save a file instead."""
    shell = node.shell

    def send(text: str, status: str) -> None:
        shell.copy_to_clipboard(text)
        shell.status = f"{status}. If nothing pastes (tmux needs set-clipboard on), x saves a file."

    def done(text: str) -> None:
        encoded = text.encode()
        if len(encoded) <= MOST_BYTES_SURE_TO_COPY:
            send(text, status)
            return
        choices = [Choice("Save a file instead", partial(node.press, "x"))]
        if start := encoded[: encoded.rfind(b"\n", 0, MOST_BYTES_SURE_TO_COPY) + 1].decode():
            lines = counted(start.count("\n"), "line")
            choices.append(Choice(f"Copy the first {lines}", partial(send, start, f"Copied {lines}")))
        if len(encoded) <= MOST_BYTES_TO_COPY:
            choices.append(Choice("Copy it all", partial(send, text, status), "most terminals take it; mosh does not"))
        question = f"It is {len(encoded) / 1000:,.0f} kB, and a terminal may cut a copy of over 12 kB."
        node.send(AskChoice("A long copy", matching(choices), question))

    shell.jobs.run("copying", Job.start(lambda: _safe_to_paste(make_text()), "Copying"), done)


def _safe_to_paste(text: str) -> str:
    """The text with its control characters spelt out, except for tabs and line breaks. A terminal would obey them."""
    return re.sub(r"[^\t\n]+", lambda found: visible(found[0]), text.replace("\r\n", "\n"))


def name_after(results: Results, ending: str) -> str:
    """A name for a file that is made from the results."""
    return Path(results.name).stem.replace(" ", "-") + ending


def ask_where_to_save(
    node: Node,
    name: str,
    inputs: Sequence[str],
    write: Callable[[IO[str]], object],
    then: Callable[[], object] = lambda: None,
) -> None:
    """Suggest a name. One of the `inputs` is never replaced, and another file only after asking.

    `then` is called once the file is saved.
    """
    from confmat.report.saving import check_target, save

    shell = node.shell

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

    node.send(AskText("Save as", f"In {Path.cwd()}", accept, name))
