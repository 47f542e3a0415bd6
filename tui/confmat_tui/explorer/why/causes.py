"""The list of causes, with the questions above it, and its keys."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from confmat.analysis.results import Results
from confmat.explain.causes import Cause, Topic, about, format_rate
from confmat.explain.notes import Note
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, find_metric, measure
from confmat.text import counted, format_count, format_value, visible
from confmat_tui.explorer.messages import DrillDown
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.view import Explained
from confmat_tui.explorer.why.questions import Answer, Labels, Offer, cell_name, error_cells, offers
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.jobs import BackgroundValue
from confmat_tui.toolkit.lines import (
    Line,
    Span,
    backed,
    centred_message,
    fitted,
    line_width,
    sentence,
    spread,
    wrapped,
)
from confmat_tui.toolkit.messages import AskChoice
from confmat_tui.toolkit.scrolling import ScrollingPanel, clamp

_ABOVE_THE_LIST = 2
_EXPECTED = "Expected is what cases of the same true classes get elsewhere."
_MARGIN = 5
_MOST_CELLS_OFFERED = 500


class CausesPanel(ScrollingPanel, Stateful, Explained, can_focus=True):
    PADDING = 0

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state
        self.cell: Labels | None = None
        """The cell that the narrower questions are about."""
        self.searching: BackgroundValue[Answer] = BackgroundValue("Searching for causes")
        self._question, self._cursor = 0, 0
        self._offered: tuple[object, Sequence[Offer]] = (None, ())
        self._contrast: tuple[Cause | None, str] = (None, "")
        self._owners: list[int] = []
        """For each line of the list, the place of its cause."""
        self._question_edges: list[tuple[int, int]] = []
        """For each question on show, where its caption ends and its place."""

    @property
    def scopes(self) -> Sequence[str]:
        return ("causes", "moving") if self.results.dataset.rows else ()

    def _offers(self) -> Sequence[Offer]:
        key = self.results, self.cell
        if self._offered[0] != key:
            self._offered = key, offers(self.results, self.cell)
            self._question = min(self._question, len(self._offered[1]) - 1)
        return self._offered[1]

    def answer(self) -> Answer | None:
        offer = self._offers()[self._question]
        return self.searching.get(self.jobs, (self.results, offer.caption, self.cell), offer.answer)

    def _causes(self) -> Sequence[Cause]:
        answer = self.answer()
        return answer.causes if answer else ()

    def current(self) -> Cause | None:
        causes = self._causes()
        self._cursor = clamp(self._cursor, 0, len(causes) - 1)
        return causes[self._cursor] if causes else None

    def height_wanted(self, width: int) -> int:
        """With a blank line between the causes, and the frame."""
        return 2 + _ABOVE_THE_LIST + sum(len(block) + 1 for block in self._blocks(width - 3))

    def heading(self) -> Line:
        answer = self.answer()
        if answer is None:
            return [("Why", "")]
        causes, topic = answer.causes, answer.causes.topic
        total = f"{counted(round(causes.errors), topic.one, topic.many)} in {format_count(round(causes.rows))}"
        return [(f"Where {topic.name} gather", ""), (f" · {total} {topic.rows}", "muted")]

    def hint(self) -> Line:
        return [("━ expected ", "muted"), ("━", "bad"), (" extra", "muted")] if self._causes() else ()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        answer, self._owners, self.total_rows = self.answer(), [], 0
        above: list[Line] = [self._question_line(width), ()] if self.results.dataset.rows else []
        room = max(1, height - len(above))
        if answer is None or not answer.causes:
            message = "\n\n".join(answer.causes.notes) if answer else str(self.searching.error or "Searching…")
            return [*above, *centred_message(message, width - 4, room)]
        self.current()
        blocks = self._blocks(width - 1)
        is_spaced = sum(map(len, blocks)) + len(blocks) - 1 <= room
        lines: list[Line] = []
        for place, block in enumerate(blocks):
            lines += [*block, ()] if is_spaced else block
            self._owners += [place] * (len(lines) - len(self._owners))
        total, first = len(lines) - is_spaced, self._owners.index(self._cursor)
        self.visible_rows(total, room, first + len(blocks[self._cursor]) - 1)
        return [*above, *(lines[row] for row in self.visible_rows(total, room, first))]

    def _question_line(self, width: int) -> Line:
        """The questions side by side. Those before the current one give way if it would not be seen."""
        captions = [f" {offer.caption} " for offer in self._offers()]
        first = 0
        while first < self._question and line_width([(" ".join(captions[first : self._question + 1]), "")]) > width - 5:
            first += 1
        line: list[Span] = [(" ←→ ", "faint")]
        self._question_edges = []
        for place, caption in enumerate(captions[first:], first):
            line += [(caption, "accent strong chosen" if place == self._question else "muted"), (" ", "")]
            self._question_edges.append((line_width(line), place))
        return line

    def _blocks(self, width: int) -> list[list[Line]]:
        causes = self._causes()
        # All bars share one scale, on which the highest rate leaves a little room.
        scale = min(1, 1.15 * max((cause.rate for cause in causes), default=1))
        return [self._block(place, cause, width, scale) for place, cause in enumerate(causes)]

    def _block(self, place: int, cause: Cause, width: int, scale: float) -> list[Line]:
        """The conditions with the extra errors at the right, and under them the rate as a bar and in words."""
        room, topic = width - _MARGIN, cause.topic
        extra = about(cause.extra_errors)
        cost = [(f"  +{format_count(extra)}", "bad strong"), (f" {topic.one if extra == 1 else topic.many} ", "muted")]
        first, *rest = wrapped(sentence(cause.description), room - line_width(cost))
        gauge = _gauge(cause.expected_rate / scale, cause.rate / scale, clamp(room - 56, 8, max(8, room * 2 // 5)))
        figures = [*gauge, (f"  {format_rate(cause.rate)}", "bad strong"), (f" {cause.context}", "muted")]
        is_current = place == self._cursor
        number = [
            (" ▶ " if is_current else "   ", "accent"),
            (f"{place + 1} ", "accent strong" if is_current else "muted"),
        ]
        lines = [
            [*number, *spread(first, cost, room)],
            *([(" " * _MARGIN, ""), *fitted(line, room)] for line in (*rest, figures)),
        ]
        return [backed(line, "band") if is_current else line for line in lines]

    def note(self) -> Note | None:
        answer, cause = self.answer(), self.current()
        if answer is None or cause is None:
            return None
        if self._contrast[0] is not cause:
            self._contrast = cause, _against_the_rest(answer.results, cause)
        lines = [("", f"{cause.text} {_EXPECTED}"), ("", self._contrast[1]), ("Filter", visible(cause.where))]
        lines += [("", text) for text in answer.causes.notes]
        return Note(f"Cause {self._cursor + 1} of {len(answer.causes)}", tuple(line for line in lines if line[1]))

    def do_move(self, step: int) -> None:
        self._cursor = clamp(self._cursor + step, 0, len(self._causes()) - 1)

    def do_page(self, step: int) -> None:
        self.do_move(step * max(1, self.page_size // 3))

    def do_jump(self, step: int) -> None:
        self.do_move(step * len(self._causes()))

    def do_move_sideways(self, step: int) -> None:
        self.do_question(step)

    def do_question(self, step: int) -> None:
        self._question, self._cursor = (self._question + step) % len(self._offers()), 0

    def do_choose(self) -> None:
        matrix = self.results.matrix

        def choice(cell: Labels) -> Choice:
            column = len(matrix) if cell[1] is None else matrix.index(cell[1])
            size = format_count(matrix.count(matrix.index(cell[0]), column))
            return Choice(cell_name(cell), partial(self._ask_about, cell), "", size)

        self.send(
            AskChoice("Explain a cell", matching(list(map(choice, error_cells(self.results, _MOST_CELLS_OFFERED)))))
        )

    def _ask_about(self, cell: Labels) -> None:
        self.cell, self._cursor = cell, 0
        places = [place for place, offer in enumerate(self._offers()) if offer.cell == cell]
        self._question = places[0] if places else 0

    def do_open(self) -> None:
        answer, cause = self.answer(), self.current()
        if answer and cause:
            narrow = partial(answer.results.narrowed, cause.filter)
            self.recount(narrow, "Opening its matrix", partial(self._drill_down, cause))

    def _drill_down(self, cause: Cause, results: Results) -> None:
        self.send(DrillDown(results, place_of(cause, results.matrix)))

    def scroll_to_row(self, top: int) -> None:
        super().scroll_to_row(top)
        self._cursor = self._owners[min(self.top + self.page_size // 2, len(self._owners) - 1)] if self._owners else 0

    def clicked(self, x: int, y: int, twice: bool) -> None:
        row = self.top + y - _ABOVE_THE_LIST
        if y == 0:
            clicked = next((place for edge, place in self._question_edges if x < edge), self._question)
            self.do_question(clicked - self._question)
        elif y >= _ABOVE_THE_LIST and row < len(self._owners):
            self._cursor = self._owners[row]
            if twice:
                self.press("enter")


def place_of(cause: Cause, matrix: ConfusionMatrix) -> tuple[int, int] | None:
    """The row and the column of the cell with most of the cause's errors, if this matrix has it."""
    actual, predicted = cause.cell
    if not {actual, predicted} - {None} <= matrix.indexes.keys():
        return None
    return matrix.index(actual), len(matrix) if predicted is None else matrix.index(predicted)


def _against_the_rest(results: Results, cause: Cause) -> str:
    """The main metrics of the rows that meet the conditions, each beside that of all other rows."""
    whole = results.matrix
    # Among many classes, figures over them all would say nothing of a cause that holds in one.
    if results.is_multi_label or (whole.pair is None and cause.topic != Topic()):
        return ""
    here = cause.matrix.regrouped(whole.labels)
    rest = whole.with_counts(
        np.append(whole.rows, here.rows), np.append(whole.columns, here.columns), np.append(whole.counts, -here.counts)
    )
    sides = [Evidence(matrix, results.positive, is_slice=True) for matrix in (here, rest)]
    parts = []
    for metric in map(find_metric, ("recall", "precision") if whole.pair else ("accuracy", "balanced_accuracy")):
        first, second = (format_value(measure(metric, side).value, 2) for side in sides)
        parts.append(f"{metric.name} is {first} here and {second} elsewhere.")
    return " ".join(parts)


def _gauge(expected: float, whole: float, width: int) -> list[Span]:
    """A bar of the error rate, in which the expected part is grey. Both are shares of its width."""
    filled = max(1, round(whole * width))
    usual = min(filled - 1, round(expected * width))
    return [("━" * usual, "muted"), ("━" * (filled - usual), "bad"), ("─" * (width - filled), "track")]
