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
from confmat_tui.explorer.state import Session
from confmat_tui.samples import SAMPLES, sample_path
from confmat_tui.toolkit.bars import Footer
from confmat_tui.toolkit.lines import Line, bar, fitted
from confmat_tui.toolkit.page import Page, resize
from confmat_tui.toolkit.panel import Panel
from confmat_tui.toolkit.picker import Choice
from confmat_tui.toolkit.prompt import Prompt
from confmat_tui.toolkit.table import Column, TablePanel

MOST_BLANK_CLASSES = 100


class Logo(Panel):
    FRAMED = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        def tiles(left: str, right: str, top: bool) -> Line:
            styles = ("correct4", "error2") if top else ("error3", "correct2")
            return [(left.center(6), f"{styles[0]} strong"), (right.center(6), f"{styles[1]} strong"), ("   ", "")]

        lines: list[Line] = [
            [*tiles("TP", "FN", True), ("confmat", "accent strong")],
            [*tiles("", "", True), ("See what a classifier gets right and wrong.", "")],
            [*tiles("FP", "TN", False), ("A single number misleads,", "muted")],
            [*tiles("", "", False), ("so look at the matrix first.", "muted")],
        ]
        return [fitted(fitted(line, min(width, 58)), width, "center") for line in lines]


class Menu(TablePanel):
    has_header = False

    def __init__(self, title: str, choices: Sequence[Choice]) -> None:
        super().__init__()
        self._title, self.choices = title, choices

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving", "menu")

    def heading(self) -> Line:
        return [(self._title, "")]

    def length(self) -> int:
        return len(self.choices)

    def columns(self) -> Sequence[Column]:
        return [
            Column("", max(len(choice.name) for choice in self.choices), "left"),
            Column("", 10, "left", stretch=80),
        ]

    def cells(self, row: int) -> Sequence[Line | str]:
        return [visible(self.choices[row].name), [(visible(self.choices[row].detail), "muted")]]

    def do_choose(self) -> object:
        return self.choices[self.cursor].choose()


class StartScreen(Page):
    DEFAULT_CLASSES = "centred"

    @property
    def scopes(self) -> Sequence[str]:
        return ("returning",) if len(self.app.screen_stack) > 2 else ("loading",) if self.confmat.jobs.slow else ()

    def do_cancel(self) -> None:
        self.confmat.jobs.cancel_all()

    async def do_close(self) -> None:
        if not self.confmat.jobs.cancel_all(labelled_only=True):
            await super().do_close()

    def compose(self) -> ComposeResult:
        app = self.confmat
        choices = [Choice("Open a file…", app.do_open, "CSV, JSON, Parquet, Excel, NumPy and more")]
        choices += [Choice(f"Sample: {name}", partial(self._open_sample, name), text) for name, text in SAMPLES.items()]
        choices += [
            Choice("Blank matrix…", self._ask_for_classes, "Type counts of your own, and ask what if"),
            Choice("Learn…", app.do_learn, "Short lessons, and practice questions"),
        ]
        self._logo, self._menu = Logo(), Menu("Start", choices)
        yield Vertical(self._logo, self._menu)
        yield Footer(self.key_owners)

    def on_mount(self) -> None:
        self.set_focus(self._menu)

    def arrange_for(self, width: int, height: int) -> None:
        resize(self.query_one(Vertical), min(width, 80))
        resize(self._logo, height=5, shown=height >= 17)
        resize(self._menu, height=min(height - 1, len(self._menu.choices) + 2))

    def _open_sample(self, name: str) -> None:
        self.confmat.opener.open(Request(files=(str(sample_path(name)),)))

    def _ask_for_classes(self) -> object:
        question = "Name the classes, with commas between them. The first is the positive one."
        return self.app.push_screen(Prompt("Blank matrix", question, self._open_blank, "yes, no"))

    async def _open_blank(self, text: str) -> None:
        labels = split_labels(text)
        if not 2 <= len(labels) <= MOST_BLANK_CLASSES:
            raise InputError(f"Name from 2 to {MOST_BLANK_CLASSES} classes, as in: spam, not spam")
        blank = Results.of_matrix(ConfusionMatrix.from_cells(labels, []), "blank matrix")
        await self.confmat.explore(Session(blank.with_positive(labels[0]), editing=True))


class _Progress(Panel):
    FRAMED = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        job = self.confmat.jobs.slow
        done = job.task.progress() if job else None
        lines = [[(f"{visible(job.label)}…", "strong")], bar(done or 0, min(width, 44), "accent")] if job else []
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
        yield Footer(self.key_owners)

    async def do_cancel(self) -> None:
        self.confmat.jobs.cancel_all()
        await self.confmat.show(StartScreen())
