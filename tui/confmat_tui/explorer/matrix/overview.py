"""The whole matrix on one screen, with several classes to a block."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from textual.app import ComposeResult

from confmat.explain.notes import Note
from confmat.fitting import padded
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.text import counted, format_count, quoted
from confmat_tui.explorer.matrix.commands import reorder
from confmat_tui.explorer.matrix.grid import MatrixPanel
from confmat_tui.explorer.state import Session
from confmat_tui.toolkit.bars import Footer, TitleBar, what_is_open
from confmat_tui.toolkit.colours import heat
from confmat_tui.toolkit.labels import short_labels, widest_label
from confmat_tui.toolkit.lines import Line, Span, fitted
from confmat_tui.toolkit.page import Page, resize
from confmat_tui.toolkit.panel import Panel
from confmat_tui.widgets.notes import NotePanel

_SHADES = "·░▒▓█"


@dataclass(frozen=True)
class Blocks:
    matrix: ConfusionMatrix
    count: int
    of_cell: Indexes
    """The block of each of the matrix's cells, or -1 for rows with no prediction."""
    correct: Floats
    errors: Floats

    @classmethod
    def of(cls, matrix: ConfusionMatrix, most: int) -> Blocks:
        count = max(1, min(len(matrix), most))
        blocks = matrix.rows * count // len(matrix) * count + matrix.columns * count // len(matrix)
        answered, right = matrix.columns < len(matrix), matrix.rows == matrix.columns
        sums = [
            np.bincount(blocks[kind], matrix.counts[kind], count**2).astype(float)
            for kind in (right, answered & ~right)
        ]
        return cls(matrix, count, np.where(answered, blocks, -1), *(each.reshape(count, count) for each in sums))

    def first_class(self, block: int) -> int:
        return -(-block * len(self.matrix) // self.count)

    def span(self, block: int) -> str:
        first, last = (self.matrix.labels[at] for at in (self.first_class(block), self.first_class(block + 1) - 1))
        return quoted(first) if first == last else f"{quoted(first)} to {quoted(last)}"

    def worst(self, row: int, column: int) -> tuple[int, int]:
        """The block's largest error, or else its first cell."""
        matrix = self.matrix
        inside = np.flatnonzero(self.of_cell == row * self.count + column)
        errors = inside[matrix.rows[inside] != matrix.columns[inside]]
        if not len(errors):
            return self.first_class(row), self.first_class(column)
        at = errors[matrix.counts[errors].argmax()]
        return int(matrix.rows[at]), int(matrix.columns[at])


class HeatMap(Panel, can_focus=True):
    def __init__(self, session: Session, grid: MatrixPanel) -> None:
        super().__init__()
        self._session, self._grid = session, grid
        self._blocks: Blocks | None = None
        self._row = self._column = 0
        self._origin = (0, 2, 1)
        """The left edge, width and height of the blocks."""

    @property
    def scopes(self) -> Sequence[str]:
        return ("overview", "moving")

    @property
    def blocks(self) -> Blocks:
        matrix = self._session.results.matrix
        most = max(1, min(self.size.height - 4, (self.size.width - 14) // 2))
        if self._blocks is None or self._blocks.matrix is not matrix or self._blocks.count != min(most, len(matrix)):
            self._blocks = Blocks.of(matrix, most)
            row, column = (min(at or 0, len(matrix) - 1) * self._blocks.count // len(matrix) for at in self._grid.place)
            self._row, self._column = row, column
        return self._blocks

    def heading(self) -> Line:
        size, order = len(self.blocks.matrix), self._session.results.view.order
        each = size / self.blocks.count
        return [
            (f"All {size:,} classes", ""),
            (f"{f' · about {round(each):,} to a block' if each > 1 else ''} · by {order}", "muted"),
        ]

    def hint(self) -> Line:
        return [("correct", "good"), (" · ", "faint"), ("errors", "bad"), (", each on its own scale", "muted")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        blocks = self.blocks
        label = max(6, min(widest_label(blocks.matrix.labels), width // 6))
        tall = max(1, (height - 2) // blocks.count)
        wide = max(2, min((width - label - 1) // blocks.count, 4 * tall))
        left = max(0, (width - label - 1 - wide * blocks.count) // 2)
        self._origin = (left + label + 1, wide, tall)
        names = short_labels(blocks.matrix.labels, label)
        off_diagonal = blocks.errors - np.diag(blocks.errors.diagonal())
        errors = np.minimum(1, blocks.errors / (off_diagonal.max() or blocks.errors.max() or 1)).tolist()
        correct = (blocks.correct.diagonal() / (blocks.correct.max() or 1)).tolist()
        lines: list[Line] = [
            [
                (padded("Actual", left + label, "right") + " ", "italic muted"),
                *fitted([("Predicted", "italic muted")], wide * blocks.count, "center"),
            ]
        ]
        stride = -(-min(label + 1, 9) // wide)
        ticks = short_labels(blocks.matrix.labels, stride * wide - 1)
        heads = "".join(
            padded(ticks[blocks.first_class(block)], stride * wide) for block in range(0, blocks.count, stride)
        )
        lines.append([(" " * self._origin[0] + heads.rstrip(), "muted")])
        for row in range(blocks.count):
            for y in range(tall):
                line: list[Span] = [
                    (
                        padded("" if y else names[blocks.first_class(row)], left + label, "right") + " ",
                        "strong" if row == self._row else "muted",
                    )
                ]
                for column, share in enumerate(errors[row]):
                    if (row, column, y) == (self._row, self._column, tall // 2):
                        line.append((padded("▶◀", wide, "center"), "cursor"))
                    elif row == column:
                        # A block on the diagonal also holds the confusions between neighbours.
                        own = wide if not share else (wide + 1) // 2
                        line += [self._patch(True, correct[row], own), self._patch(False, share, wide - own)]
                    else:
                        line.append(self._patch(False, share, wide))
                lines.append(line)
        return lines

    def _patch(self, correct: bool, share: float, width: int) -> Span:
        style = heat(correct, share)
        if not share:
            return " " * width, style
        level = int(style[-1])
        if correct:
            return padded("✓", width, "center"), style
        return (
            padded("·", width, "center")
            if not level
            else (_SHADES[level] if self.confmat.theme in ("mono", "ansi") else " ") * width
        ), style

    def note(self) -> Note:
        blocks, row, column = self.blocks, self._row, self._column
        errors, lines = blocks.errors[row, column], [f"Actual {blocks.span(row)}, predicted {blocks.span(column)}."]
        if errors:
            cell = blocks.worst(row, column)
            actual, answer = (quoted(blocks.matrix.labels[at]) for at in cell)
            lines.append(f"The worst: {actual} taken for {answer}, {counted(blocks.matrix.count(*cell), 'time')}.")
        right = f", {format_count(blocks.correct[row, row])} correct" if row == column else ""
        return Note(f"{counted(errors, 'error')}{right}", tuple(("", line) for line in lines))

    def _go(self, row: int, column: int) -> None:
        last = self.blocks.count - 1
        self._row, self._column = max(0, min(row, last)), max(0, min(column, last))

    def do_move(self, step: int) -> None:
        self._go(self._row + step, self._column)

    def do_move_sideways(self, step: int) -> None:
        self._go(self._row, self._column + step)

    def do_page(self, step: int) -> None:
        self._go(self._row + 5 * step, self._column + 5 * step)

    def do_jump(self, step: int) -> None:
        self.do_page(step * self.blocks.count)

    def do_order(self) -> None:
        reorder(self.confmat, self._session)

    async def do_zoom_in(self) -> None:
        self._grid.go_to(*self.blocks.worst(self._row, self._column))
        await self.do_close()

    async def do_close(self) -> None:
        await self.app.pop_screen()

    def clicked(self, x: int, y: int, twice: bool) -> None:
        left, wide, tall = self._origin
        self._go((y - 2) // tall, (x - left) // wide)
        if twice:
            self.app.call_later(self.confmat.press, "enter")


class OverviewScreen(Page):
    def __init__(self, session: Session, grid: MatrixPanel) -> None:
        super().__init__()
        self._session, self._map = session, HeatMap(session, grid)

    def compose(self) -> ComposeResult:
        note = NotePanel(self._map.note)
        resize(note, height=4)
        yield TitleBar(lambda: what_is_open(self._session, self.app.size.width))
        yield self._map
        yield note
        yield Footer(self.key_owners)

    def on_mount(self) -> None:
        self.set_focus(self._map)
