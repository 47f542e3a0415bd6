"""What is open and how it is shown: the state that every panel draws from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, get_args

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.metrics import Metric

Normalisation = Literal["counts", "% of row", "% of column", "% of all"]
NORMALISATIONS: tuple[Normalisation, ...] = get_args(Normalisation)
MOST_UNDO_STEPS = 100


@dataclass
class Session:
    results: Results
    request: Request = field(default_factory=Request)
    before: Results | None = None
    """What the metrics are shown against: the state before a flip, an edit, a filter or a reload."""
    normalisation: Normalisation = "counts"
    lit: Metric | None = None
    """The metric whose cells are lit in the grid."""
    pinned: Metric | None = None
    """A metric from the catalogue, added to those on show."""
    marked: tuple[str, ...] = ()
    editing: bool = False
    reloaded: bool = False
    """`before` is the file as it last was, so the cells that differ are marked."""
    history: list[Results] = field(default_factory=list)

    def show(self, results: Results, against: Results | None = None, undoable: bool = False) -> None:
        if undoable:
            self.history = [*self.history[-MOST_UNDO_STEPS:], self.results]
        self.results, self.before, self.reloaded = results, against, False
        labels = set(results.labels) if self.marked else ()
        self.marked = tuple(label for label in self.marked if label in labels)

    def change(self, results: Results) -> None:
        """A step that can be undone, shown beside the state before it."""
        self.show(results, self.results, undoable=True)

    def make_positive(self, label: str) -> None:
        changed = self.results.with_positive(label)
        if changed.positive != self.results.positive:
            self.show(changed, self.results if self.results.positive is not None else None)

    def undo(self) -> bool:
        if not self.history:
            return False
        positive, earlier = self.results.chosen_positive, self.history.pop()
        self.show(earlier.with_positive(positive) if positive in earlier.labels else earlier, self.results)
        return True
