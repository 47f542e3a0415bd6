"""The start screen, and the one shown while a first file loads."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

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
from confmat_tui.toolkit.lines import Line, bar, fitted, paragraphs
from confmat_tui.toolkit.menu import Menu
from confmat_tui.toolkit.messages import AskText
from confmat_tui.toolkit.page import Page, resize
from confmat_tui.toolkit.panel import Panel

MOST_BLANK_CLASSES = 100
_EXAMPLE_WIDTH, _SHORTEST_MENU = 38, 8
_WHAT_IT_IS = (
    "A confusion matrix counts a model's answers: a row for what each case really is, and a column for what the"
    " model said.",
    "A single number hides which errors it makes, so look at the matrix first.",
)


class Logo(Panel):
    FRAMED = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        name = [("confmat", "accent strong"), ("  See what a classifier gets right and wrong.", "")]
        return [fitted(name, width, "center")]


class _Introduction(Panel):
    """What a confusion matrix is, beside a small one."""

    FRAMED = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        if width < _EXAMPLE_WIDTH + 36:
            return paragraphs(" ".join(_WHAT_IT_IS), width)
        first, second = (paragraphs(text, width - _EXAMPLE_WIDTH) for text in _WHAT_IT_IS)
        sides = zip_longest(_example(), [*first, (), *second], fillvalue=())
        return [[*fitted(picture, _EXAMPLE_WIDTH), *words] for picture, words in sides]


def _example() -> list[Line]:
    def row(label: str, left: str, right: str, styles: tuple[str, str]) -> Line:
        return [(f"{label:>7} ", ""), (left.center(13), styles[0]), (" ", ""), (right.center(13), styles[1])]

    plain, upper, lower = ("", ""), ("correct2", "error4"), ("error3", "correct4")
    return [
        [(" " * 8 + "Predicted".center(27), "italic muted")],
        [(" Actual ", "italic muted"), *row("", "cat", "no cat", plain)[1:]],
        row("cat", "283", "117", upper),
        row("", "found", "missed", upper),
        row("no cat", " 73", "527", lower),
        row("", "false alarms", "cleared", lower),
    ]


class StartScreen(Page):
    DEFAULT_CLASSES = "centred"

    def __init__(self) -> None:
        super().__init__()
        choices = [
            Choice("Lesson 1", lambda: self.send(ShowLessons("1")), "New to this? Build a matrix from a dozen cases"),
            Choice("Open a file…", lambda: self.send(PickFile()), "CSV, JSON, Parquet, Excel, NumPy and more"),
            *(Choice(f"Sample: {name}", partial(self._open_sample, name), text) for name, text in SAMPLES.items()),
            Choice("Blank matrix…", self._ask_for_classes, "Type counts of your own, and ask what if"),
            Choice("Learn…", lambda: self.send(ShowLessons()), "All the lessons, and practice questions"),
        ]
        self._logo, self._introduction, self._menu = Logo(), _Introduction(), Menu("Start", choices)

    @property
    def scopes(self) -> Sequence[str]:
        if self.shell.has_screen_beneath:
            return ("returning",)
        return ("loading",) if self.jobs.slow else ()

    def compose(self) -> ComposeResult:
        yield Vertical(self._logo, self._introduction, self._menu)
        yield Footer()

    def on_mount(self) -> None:
        self.set_focus(self._menu)

    def arrange_for(self, width: int, height: int) -> None:
        resize(self.query_one(Vertical), min(width, 80))
        introduction = len(self._introduction.draw(min(width, 80) - 2, height)) + (height >= 24)
        room = height - 1 - introduction
        has_introduction = room >= _SHORTEST_MENU
        menu = min(room if has_introduction else height - 1, len(self._menu.choices) + 2)
        resize(self._logo, height=2, shown=room >= menu + 2)
        resize(self._introduction, height=introduction, shown=has_introduction)
        resize(self._menu, height=menu)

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
        resize(logo, height=2)
        resize(progress, height=2)
        yield Vertical(logo, progress)
        yield Footer()

    async def do_cancel(self) -> None:
        self.jobs.cancel_all()
        await self.shell.replace_screens(StartScreen())
