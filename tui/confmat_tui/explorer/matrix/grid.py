"""The confusion matrix of a session."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.explain.notes import OUTCOME_NAMES, Note, cell_note, total_note
from confmat.text import format_count
from confmat_tui.explorer.matrix.editing import Editing
from confmat_tui.explorer.state import NORMALISATIONS, Session
from confmat_tui.toolkit.grid import GridPanel
from confmat_tui.toolkit.lines import Line
from confmat_tui.widgets.cells import CHANGED, PART_MARKS, Cells


class MatrixPanel(GridPanel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.editing = Editing(session, self)
        self._cells: tuple[object, Cells] | None = None
        evidence = session.results.counts_evidence
        if evidence.positive is not None and evidence.negative is not None:
            # The misses: where a classifier's story most often is.
            self.go_to(evidence.matrix.index(evidence.positive), evidence.matrix.index(evidence.negative))

    @property
    def scopes(self) -> Sequence[str]:
        return ("moving", "matrix")

    def cells(self) -> Cells:
        session = self.session
        key = (
            session.results,
            session.normalisation,
            session.lit,
            session.marked,
            session.editing,
            session.reloaded and session.before,
        )
        if self._cells is None or self._cells[0] != key:
            original = self.editing.original() if session.results.view.edit else None
            if session.reloaded and session.before is not None:
                original = session.before.matrix
            old = self._cells[1] if self._cells else None
            cells = Cells(
                session.results.counts_evidence,
                session.normalisation,
                session.lit,
                session.marked,
                original,
                session.editing,
            )
            self._cells = key, cells
            if old is not None and (old.matrix.labels is not cells.matrix.labels or old.rows != cells.rows):
                self._follow(old, cells)
        return self._cells[1]

    def _follow(self, old: Cells, new: Cells) -> None:
        """When classes are reordered, merged or reloaded, the cursor stays with its labels."""
        if self.row < len(old.rows) and self.column < len(old.matrix):
            row, column = (new.matrix.indexes.get(old.matrix.labels[at]) for at in (old.rows[self.row], self.column))
            if row is not None and column is not None:
                self.go_to(row, column)

    @property
    def label(self) -> str | None:
        """The class under the cursor: its row's, or among the totals its column's."""
        row, column = self.place
        place = row if row is not None else column
        return None if place is None else self.session.results.matrix.column_label(place)

    def heading(self) -> Line:
        session, order = self.session, self.session.results.view.order
        title = "Editing" if session.editing else "Confusion matrix"
        return [(title, ""), (f" · {session.normalisation}{'' if order == 'name' else f' · by {order}'}", "muted")]

    def hint(self) -> Line:
        cells = self.cells()
        if cells.lit is not None and cells.lit.numerator:
            return [(f"{PART_MARKS['numerator']} numerator {PART_MARKS['denominator']} denominator", "third")]
        if cells.original is not None:
            return [(f"{CHANGED} changed", "warning")]
        if cells.evidence.positive is not None and cells.matrix.pair is None:
            counts = {name: getattr(cells.evidence.outcomes, name.lower()) for name in OUTCOME_NAMES}
            return [(" ".join(f"{name} {format_count(count)}" for name, count in counts.items()), "accent")]
        return super().hint()

    def note(self) -> Note:
        evidence, (row, column) = self.session.results.counts_evidence, self.place
        return total_note(evidence, row, column) if row is None or column is None else cell_note(evidence, row, column)

    def do_normalise(self) -> None:
        self.session.normalisation = NORMALISATIONS[
            (NORMALISATIONS.index(self.session.normalisation) + 1) % len(NORMALISATIONS)
        ]

    def do_make_positive(self) -> None:
        if self.label is not None and self.label in self.session.results.labels:
            self.session.make_positive(self.label)

    def do_edit(self) -> None:
        self.editing.start()
