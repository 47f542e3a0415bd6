"""The start screen, and the one shown while a first file loads."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical

from confmat.analysis.request import Request, split_labels
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.text import visible
from confmat_tui.messages import OpenRequest, OpenResults, PickFile, ShowLessons
from confmat_tui.samples import SAMPLES, sample_path
from confmat_tui.toolkit.bars import Footer
from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.lines import Line, bar, fitted
from confmat_tui.toolkit.menu import Menu
from confmat_tui.toolkit.messages import AskText
from confmat_tui.toolkit.page import Page, resize
from confmat_tui.toolkit.panel import Panel

MOST_BLANK_CLASSES = 100


class Logo(Panel):
    FRAMED = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        def tiles(left: str, right: str, top: bool) -> Line:
            styles = ("correct4", "error2") if top else ("error3", "correct2")
            return [(left.center(6), f"{styles[0]} strong"), (right.center(6), f"{styles[1]} strong"), ("   ", "")]

        lines: list[Line] = [
            [*tiles("TP", "FN", top=True), ("confmat", "accent strong")],
            [*tiles("", "", top=True), ("See what a classifier gets right and wrong.", "")],
            [*tiles("FP", "TN", top=False), ("A single number misleads,", "muted")],
            [*tiles("", "", top=False), ("so look at the matrix first.", "muted")],
        ]
        return [fitted(fitted(line, min(width, 58)), width, "center") for line in lines]


class StartScreen(Page):
    DEFAULT_CLASSES = "centred"

    def __init__(self) -> None:
        super().__init__()
        choices = [
            Choice("Open a file…", lambda: self.send(PickFile()), "CSV, JSON, Parquet, Excel, NumPy and more"),
            *(Choice(f"Sample: {name}", partial(self._open_sample, name), text) for name, text in SAMPLES.items()),
            Choice("Blank matrix…", self._ask_for_classes, "Type counts of your own, and ask what if"),
            Choice("Learn…", lambda: self.send(ShowLessons()), "Short lessons, and practice questions"),
        ]
        self._logo, self._menu = Logo(), Menu("Start", choices)

    @property
    def scopes(self) -> Sequence[str]:
        if self.shell.has_screen_beneath:
            return ("returning",)
        return ("loading",) if self.jobs.slow else ()

    def compose(self) -> ComposeResult:
        yield Vertical(self._logo, self._menu)
        yield Footer()

    def on_mount(self) -> None:
        self.set_focus(self._menu)

    def arrange_for(self, width: int, height: int) -> None:
        resize(self.query_one(Vertical), min(width, 80))
        resize(self._logo, height=5, shown=height >= 17)
        resize(self._menu, height=min(height - 1, len(self._menu.choices) + 2))

    def do_cancel(self) -> None:
        self.jobs.cancel_all()

    async def do_close(self) -> None:
        if not self.jobs.cancel_all(labelled_only=True):
            await super().do_close()

    def _open_sample(self, name: str) -> None:
        self.send(OpenRequest(Request(files=(str(sample_path(name)),))))

    def _ask_for_classes(self) -> None:
        question = "Name the classes, with commas between them. The first is the positive one."
        self.send(AskText("Blank matrix", question, self._open_blank, "yes, no"))

    def _open_blank(self, text: str) -> None:
        labels = split_labels(text)
        if not 2 <= len(labels) <= MOST_BLANK_CLASSES:
            raise InputError(f"Name from 2 to {MOST_BLANK_CLASSES} classes, as in: spam, not spam")
        blank = Results.of_matrix(ConfusionMatrix.from_cells(labels, []), "blank matrix")
        self.send(OpenResults(blank.with_positive(labels[0]), editing=True))


class _Progress(Panel):
    FRAMED = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        job = self.jobs.slow
        if job is None:
            return ()
        lines = [[(f"{visible(job.label)}…", "strong")], bar(job.task.progress() or 0, min(width, 44), "accent")]
        return [fitted(line, width, "center") for line in lines]


class LoadingScreen(Page):
    DEFAULT_CLASSES = "centred"

    @property
    def scopes(self) -> Sequence[str]:
        return ("loading",)

    def compose(self) -> ComposeResult:
        logo, progress = Logo(), _Progress()
        resize(logo, height=6)
        resize(progress, height=2)
        yield Vertical(logo, progress)
        yield Footer()

    async def do_cancel(self) -> None:
        self.jobs.cancel_all()
        await self.shell.replace_screens(StartScreen())
