"""The whole matrix on one screen, with several classes to a block."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from textual.app import ComposeResult

from confmat.explain.notes import Note
from confmat.fitting import padded
from confmat.report.blocks import Blocks
from confmat.text import counted, format_count, quoted
from confmat_tui.explorer.matrix.ordering import take_next_order
from confmat_tui.explorer.state import Session, ViewState
from confmat_tui.explorer.stateful import SessionScreen, Stateful
from confmat_tui.toolkit.bars import Footer, TitleBar
from confmat_tui.toolkit.colours import heat, heat_level
from confmat_tui.toolkit.grid import Place
from confmat_tui.toolkit.labels import short_labels, widest_label
from confmat_tui.toolkit.lines import Line, Span, fitted
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.panel import Panel
from confmat_tui.toolkit.scrolling import clamp
from confmat_tui.widgets.notes import NotePanel, plain_note

_SHADES = "·░▒▓█"
_HEADER_LINES = 2


class _Geometry(NamedTuple):
    left: int
    """Where the first block starts."""
    block_width: int
    block_height: int


class HeatMap(Panel, Stateful, can_focus=True):
    ALLOW_SELECT = False

    def __init__(self, state: ViewState, start: Callable[[], Place]) -> None:
        """`start` gives the cell whose block the cursor goes to, whenever the blocks change."""
        super().__init__()
        self.state, self._start = state, start
        self._blocks: tuple[object, Blocks] | None = None
        self._row = self._column = 0
        self._geometry = _Geometry(0, 2, 1)

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving",)

    @property
    def blocks(self) -> Blocks:
        matrix = self.results.matrix
        most = max(1, min(self.size.height - 4, (self.size.width - 14) // 2))
        if self._blocks is None or self._blocks[0] != (self.results.tabulation, most):
            blocks = Blocks.of_matrix(matrix, most)
            self._blocks = (self.results.tabulation, most), blocks
            self._row, self._column = (min(at or 0, len(matrix) - 1) // blocks.step for at in self._start())
        return self._blocks[1]

    def worst_cell(self) -> tuple[int, int]:
        """The largest error in the cursor's block."""
        return self.blocks.worst(self._row, self._column)

    def heading(self) -> Line:
        step = self.blocks.step
        each = f" · {step:,} to a block" if step > 1 else ""
        return [(f"All {len(self.results.matrix):,} classes", ""), (f"{each} · by {self.results.order}", "muted")]

    def hint(self) -> Line:
        return [("correct", "good"), (" · ", "faint"), ("errors", "bad"), (", each on its own scale", "muted")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        blocks, labels = self.blocks, self.results.matrix.labels
        count = blocks.shape[0]
        label_width = max(6, min(widest_label(labels), width // 6))
        block_height = max(1, (height - _HEADER_LINES) // count)
        block_width = max(2, min((width - label_width - 1) // count, 4 * block_height))
        left = max(0, (width - label_width - 1 - block_width * count) // 2) + label_width + 1
        self._geometry = _Geometry(left, block_width, block_height)
        names, lines = short_labels(labels, label_width), self._header_lines(label_width)
        for row, (correct, errors) in enumerate(zip(*_shares(blocks), strict=True)):
            for y in range(block_height):
                name = padded("" if y else names[row * blocks.step], left - 1, "right") + " "
                patches = self._patches(row, correct, errors, with_cursor=(row, y) == (self._row, block_height // 2))
                lines.append([(name, "strong" if row == self._row else "muted"), *patches])
        return lines

    def _header_lines(self, label_width: int) -> list[Line]:
        (left, block_width, _), blocks = self._geometry, self.blocks
        axis = fitted([("Predicted", "italic muted")], block_width * blocks.shape[1], "center")
        # Blocks are narrow, so only every few get a name.
        stride = -(-min(label_width + 1, 9) // block_width)
        names = short_labels(self.results.matrix.labels, stride * block_width - 1)[:: stride * blocks.step]
        headings = "".join(padded(name, stride * block_width) for name in names)
        return [
            [(padded("Actual", left - 1, "right") + " ", "italic muted"), *axis],
            [(" " * left + headings.rstrip(), "muted")],
        ]

    def _patches(self, row: int, correct: float, errors: Sequence[float], with_cursor: bool) -> list[Span]:
        width, patches = self._geometry.block_width, []
        for column, share in enumerate(errors):
            if with_cursor and column == self._column:
                patches.append((padded("▶◀", width, "center"), "cursor"))
            elif row == column:
                # A block on the diagonal also holds the confusions between neighbours.
                own = (width + 1) // 2 if share else width
                patches.append((padded("✓" if correct else "", own, "center"), heat(True, correct)))
                patches.append(self._error_patch(share, width - own))
            else:
                patches.append(self._error_patch(share, width))
        return patches

    def _error_patch(self, share: float, width: int) -> Span:
        level, text = heat_level(share), " " * width
        if share and not level:
            text = padded("·", width, "center")
        elif share and self.app.theme in ("mono", "ansi"):  # These have too few colours to tell the levels apart.
            text = _SHADES[level] * width
        return text, heat(False, share)

    def note(self) -> Note:
        blocks, matrix, row, column = self.blocks, self.results.matrix, self._row, self._column
        errors, worst = blocks.errors[row, column], ""
        if errors:
            cell = self.worst_cell()
            actual, answer = (quoted(matrix.labels[at]) for at in cell)
            worst = f"The worst: {actual} taken for {answer}, {counted(matrix.count(*cell), 'time')}."
        correct = f", {format_count(blocks.correct[row, row])} correct" if row == column else ""
        where = f"Actual {self._classes_of(row)}, predicted {self._classes_of(column)}."
        return plain_note(f"{counted(errors, 'error')}{correct}", where, worst)

    def _classes_of(self, block: int) -> str:
        labels, places = self.results.matrix.labels, self.blocks.classes(block)
        first, last = quoted(labels[places[0]]), quoted(labels[places[-1]])
        return first if len(places) == 1 else f"{first} to {last}"

    def _go_to(self, row: int, column: int) -> None:
        last = self.blocks.shape[0] - 1
        self._row, self._column = clamp(row, 0, last), clamp(column, 0, last)

    def do_move(self, step: int) -> None:
        self._go_to(self._row + step, self._column)

    def do_move_sideways(self, step: int) -> None:
        self._go_to(self._row, self._column + step)

    def do_page(self, step: int) -> None:
        self._go_to(self._row + 5 * step, self._column + 5 * step)

    def do_jump(self, step: int) -> None:
        self.do_page(step * self.blocks.shape[0])

    def clicked(self, x: int, y: int, twice: bool) -> None:
        left, block_width, block_height = self._geometry
        self._go_to((y - _HEADER_LINES) // block_height, (x - left) // block_width)
        if twice:
            self.press("enter")


def _shares(blocks: Blocks) -> tuple[list[float], list[list[float]]]:
    """The correct rows of each block on the diagonal, and the errors of every block, as shares of the largest."""
    off_diagonal = blocks.errors - np.diag(blocks.errors.diagonal())
    errors = np.minimum(1, blocks.errors / (off_diagonal.max() or blocks.errors.max() or 1))
    return (blocks.correct.diagonal() / (blocks.correct.max() or 1)).tolist(), errors.tolist()


class OverviewScreen(SessionScreen):
    def __init__(self, session: Session, cursor: Callable[[], Place], zoom_in: Callable[[int, int], None]) -> None:
        """`cursor` gives the grid's cell, and `zoom_in` moves the grid to one."""
        super().__init__(session)
        self._map, self._zoom_in = HeatMap(self.state, cursor), zoom_in

    @property
    def scopes(self) -> Sequence[str]:
        return ("overview",)

    def compose(self) -> ComposeResult:
        note = NotePanel(self._map.note)
        resize(note, height=4)
        yield TitleBar(self.header)
        yield self._map
        yield note
        yield Footer()

    def on_mount(self) -> None:
        self.set_focus(self._map)

    def do_order(self) -> None:
        take_next_order(self)

    async def do_zoom_in(self) -> None:
        self._zoom_in(*self._map.worst_cell())
        await self.do_close()
