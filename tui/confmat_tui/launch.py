"""Starts the app, with the file already loading while Textual is imported."""

from __future__ import annotations

import asyncio
import gc
import os
import sys
from collections.abc import Callable
from concurrent.futures import wait
from typing import TYPE_CHECKING

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.reading.files import signature
from confmat.reading.table.source import STANDARD_INPUT, Source
from confmat.reading.table.workspace import Workspace
from confmat.structs import replace
from confmat_tui import process
from confmat_tui.loading import ready_to_draw, start_counting, start_loading
from confmat_tui.toolkit.jobs import Job

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp

WAIT_BEFORE_A_LOADING_SCREEN = 0.2
_SECONDS_TO_START_UP, _OBJECTS_BETWEEN_COLLECTIONS = 3, 5_000

_piped_copies: list[Workspace] = []
"""Held until the process ends, as a pipe cannot be read twice."""


def launch(request: Request, theme: str | None = None, ascii_only: bool = False) -> int:
    """Run the app on a request, or on the start screen if it names no input. Returns the exit status."""
    if not request.files and request.counts is None:
        return run_app(None, theme, ascii_only)
    return run_app(_FirstLoad(request).show, theme, ascii_only)


class _FirstLoad:
    """The command line's own request, which starts loading at once."""

    def __init__(self, request: Request) -> None:
        self._signature = signature(request.inputs)
        if STANDARD_INPUT in (*request.files, request.options.truth):
            self._request, self._job = _loading_from_a_pipe(request)
        else:
            self._request, self._job = request, start_loading(request)

    async def show(self, app: ConfmatApp) -> None:
        job = self._job
        del self._job  # This object lasts as long as the app does, and the results must go with the first reload.
        wait([job.future], WAIT_BEFORE_A_LOADING_SCREEN)
        if job.future.done() and job.future.exception() is None:
            await app.opener.show(self._request, job.future.result(), self._signature)
            return
        from confmat_tui.screens.start import LoadingScreen

        await app.replace_screens(LoadingScreen())
        app.opener.open_first(self._request, job, self._signature)


def explore(results: Results) -> None:
    """Run the explorer from a script or a debugger, and return when the user quits."""
    if not (sys.__stdout__ and sys.__stdout__.isatty()):
        raise InputError("The explorer needs a terminal. In a notebook, display the evaluation instead.")
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        run_app(lambda app: app.opener.show(Request(), ready_to_draw(results)), own_process=False)
    else:
        raise InputError("The explorer cannot start inside a running event loop. Call it from ordinary code.")


def run_app(
    begin: Callable[[ConfmatApp], object] | None,
    theme: str | None = None,
    ascii_only: bool = False,
    own_process: bool = True,
) -> int:
    """Run the app. Unless it has its `own_process`, it leaves the interpreter's settings as they are."""
    _take_the_keyboard()
    if own_process:
        # A frame is drawn on the next tick of this clock, so a fast clock answers a key sooner. It stops when idle.
        os.environ.setdefault("TEXTUAL_FPS", "250")
        os.environ.setdefault("ESCDELAY", "30")
        sys.setswitchinterval(0.001)
    from rich.console import Console

    from confmat_tui.app import ConfmatApp
    from confmat_tui.toolkit.colours import default_theme
    from confmat_tui.toolkit.terminal import PacedDriver

    theme = theme or default_theme(os.environ, Console(force_terminal=True).color_system)
    ascii_only = ascii_only or not _terminal_takes_unicode()
    app = ConfmatApp(begin, theme, ascii_only, PacedDriver)
    if own_process:
        gc.freeze()
        asyncio.run(_run_until_a_signal(app))
        process.end_on_signals()
    else:
        app.run()
    if error := app.opener.refusal or app.crash:
        raise error
    return 0


async def _run_until_a_signal(app: ConfmatApp) -> None:
    loop = asyncio.get_running_loop()
    process.end_in_turn_on_signals(loop, app.restore_terminal)
    # Start-up collects very seldom. Textual's drawn lines are small cycles, which would pile up at that rate.
    loop.call_later(_SECONDS_TO_START_UP, gc.set_threshold, _OBJECTS_BETWEEN_COLLECTIONS)
    await app.run_async()


def _loading_from_a_pipe(request: Request) -> tuple[Request, Job[Results]]:
    """The pipe is copied, so that choosing other columns can read it again."""
    if sys.stdin.isatty():
        raise InputError("Nothing is piped in. Try: cat predictions.csv | confmat")
    sys.stdin = os.fdopen(os.dup(0))  # Descriptor 0 is about to become the keyboard.
    workspace = Workspace()
    request = replace(request, piped=workspace.temporary_path())
    _piped_copies.append(workspace)

    def load() -> Results:
        assert request.piped is not None
        try:
            Source.open(STANDARD_INPUT, workspace, request.options).path.replace(request.piped)
        except OSError as error:
            raise InputError(f"standard input: It cannot be read or copied ({error.strerror or 'damaged'}).") from None
        return request.open()

    return request, start_counting(load, "Reading standard input")


def _terminal_takes_unicode() -> bool:
    """The stream knows, and the locale does not: a Windows console takes Unicode whatever the code page is."""
    return sys.__stdout__ is not None and sys.__stdout__.encoding.lower().startswith("utf")


def _take_the_keyboard() -> None:
    """Textual reads keys from descriptor 0 and draws on descriptor 2, and either may have been redirected."""
    if not os.isatty(0):
        try:
            os.dup2(os.open(_keyboard_device(), os.O_RDWR), 0)
        except OSError:
            raise InputError("There is no keyboard to read. `confmat report` prints the results instead.") from None
    if not os.isatty(2):
        sys.__stderr__ = sys.__stdout__  # type: ignore[misc]


def _keyboard_device() -> str:
    if sys.platform == "win32":
        return "CONIN$"
    else:  # noqa: RET505  (A type checker skips the other platform's code only in this form.)
        return os.ttyname(1)  # macOS cannot poll /dev/tty.
