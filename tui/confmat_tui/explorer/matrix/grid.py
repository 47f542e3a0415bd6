"""The confusion matrix of the state on show."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.explain.notes import OUTCOME_NAMES, Note, cell_note, other_answers_note, total_note
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Metric
from confmat.structs import replace
from confmat.text import format_count
from confmat_tui.explorer.matrix.editing import Editing
from confmat_tui.explorer.matrix.ordering import take_next_order
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.stateful import Stateful
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.grid import GridPanel, Place
from confmat_tui.toolkit.lines import Line, first_that_fits
from confmat_tui.widgets.cells import CHANGED, NORMALISATIONS, PART_MARKS, Cells

_TAGS_IN_WORDS = (
    "TP, TN: true positives and negatives · FP, FN: false ones",
    "TP, TN: true positives and negatives",
    "TP/TN true positive/negative",
)


class ClassGrid(GridPanel, Stateful, Explained):
    """A grid of the state's classes, with the keys that the matrix and the difference of two matrices share."""

    def __init__(self, state: ViewState) -> None:
        super().__init__()
        self.state = state

    def content(self) -> Cells | None:
        raise NotImplementedError

    @property
    def matrix(self) -> ConfusionMatrix:
        cells = self.content()
        assert cells is not None
        return cells.matrix

    @property
    def place_in_reading_order(self) -> tuple[int, int]:
        """The totals come after the last row, and after the column of cases with no prediction."""
        (row, column), size = self.place, len(self.matrix)
        return size if row is None else row, size + 1 if column is None else column

    def classes_at_cursor(self) -> list[str]:
        """The class of the cursor's row, and then that of its column if it is another."""
        matrix = self.matrix
        return list(dict.fromkeys(matrix.labels[at] for at in self.place if at is not None and at < len(matrix)))

    def do_normalise(self) -> None:
        following = NORMALISATIONS[(NORMALISATIONS.index(self.state.normalisation) + 1) % len(NORMALISATIONS)]
        self.change(replace(self.state, normalisation=following))

    def do_make_positive(self) -> None:
        classes = self.classes_at_cursor()
        if classes and classes[0] in self.results.labels:
            self.change(self.state.with_positive(classes[0]))

    def do_order(self) -> None:
        take_next_order(self)


class MatrixPanel(ClassGrid):
    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self.highlighted: Metric | None = None
        """The metric whose cells are marked."""
        self.editing = Editing(self, lambda: self.place)
        self._answers_apart = False
        """True while each answer that is no class has a column of its own."""
        self._cells: Cells | None = None
        self._cells_are_for: object = None
        evidence = state.results.counts_evidence
        if evidence.positive is not None and evidence.negative is not None:
            # The cursor starts on the misses, which most often matter.
            self.go_to(evidence.matrix.index(evidence.positive), evidence.matrix.index(evidence.negative))

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving", "matrix")

    def content(self) -> Cells:
        state, old = self.state, self._cells
        if old is not None and self._cells_are_for == (state, self.highlighted, self._answers_apart):
            return old
        evidence = self.results.counts_evidence
        pooled = () if self._answers_apart or state.editing else self.results.invented
        cells = Cells(
            evidence, state.normalisation, self.highlighted, state.marked, self._original(), state.editing, pooled
        )
        self._cells, self._cells_are_for = cells, (state, self.highlighted, self._answers_apart)
        if old is not None and (
            old.matrix.labels is not cells.matrix.labels or old.columns != cells.columns or old.rows != cells.rows
        ):
            self._keep_cursor_on_its_labels(old, cells)
        return cells

    def _original(self) -> ConfusionMatrix | None:
        """The counts before a reload or an edit."""
        if self.state.reloaded and self.state.before is not None:
            return self.state.before.matrix
        return self.editing.original() if self.results.edit else None

    def _keep_cursor_on_its_labels(self, old: Cells, new: Cells) -> None:
        """For when classes are reordered, merged or reloaded."""
        if self.row >= len(old.rows) or self.column >= len(old.columns):
            return
        row, column = old.rows[self.row], old.columns[self.column]
        labels = old.matrix.labels[row], old.matrix.column_label(old.in_matrix(row, column))
        new_row, new_column = (None if label is None else new.matrix.indexes.get(label) for label in labels)
        if new_row is not None and new_column is not None:
            self.point_at(new_row, new_column)

    @property
    def place(self) -> Place:
        """In the shared column of other answers, the cursor stands for the commonest of them."""
        row, column = super().place
        return row, None if column is None else self.content().in_matrix(row, column)

    @property
    def other_answers(self) -> list[tuple[int, float]] | None:
        """If the cursor is in the shared column, the answers under it with their counts, the commonest first."""
        row, column = super().place
        return self.content().other_answers(row) if column == self.content().shared_column else None

    def point_at(self, row: int, column: int) -> None:
        """Move the cursor to a cell, or to the shared column that holds it."""
        cells = self.content()
        super().go_to(row, cells.shared_column if column in cells.pooled_columns else column)

    def go_to(self, row: int, column: int) -> None:
        """Move the cursor to a cell. The shared column opens if the cell is in it."""
        self._answers_apart |= column in self.content().pooled_columns
        super().go_to(row, column)

    def pool_answers(self) -> bool:
        """Close the shared column, and return whether it was open."""
        was_open, self._answers_apart = self._answers_apart, False
        return was_open

    def heading(self) -> Line:
        title = "Editing" if self.state.editing else "Confusion matrix"
        order = {"name": "", "errors": " · worst first"}.get(self.results.order, f" · by {self.results.order}")
        heading = [(title, ""), (f" · {self.state.normalisation}", "muted"), (order, "muted")]
        return first_that_fits(self.frame_room, heading, heading[:2])

    def hint(self) -> Line:
        cells = self.content()
        if self.highlighted is not None and self.highlighted.numerator:
            return [(f"{PART_MARKS['numerator']} numerator {PART_MARKS['denominator']} denominator", "third")]
        if cells.original is not None:
            return [(f"{CHANGED} changed", "warning")]
        if cells.evidence.positive is not None and cells.matrix.pair is None:
            counts = {name: getattr(cells.evidence.outcomes, name.lower()) for name in OUTCOME_NAMES}
            return [(" ".join(f"{name} {format_count(count)}" for name, count in counts.items()), "accent")]
        if cells.evidence.positive is not None and self.can_focus and not super().hint():
            return first_that_fits(self.frame_room, *([(text, "muted")] for text in _TAGS_IN_WORDS), ())
        return super().hint()

    def note(self) -> Note:
        evidence, (row, column) = self.results.counts_evidence, self.place
        if (answers := self.other_answers) is not None:
            return other_answers_note(evidence.matrix, row, answers)
        return total_note(evidence, row, column) if row is None or column is None else cell_note(evidence, row, column)

    def do_edit(self) -> None:
        self.editing.start()
