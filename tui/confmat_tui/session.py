"""What is open and how it is shown: the state that every panel draws from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, get_args

from confmat.evaluation import Evaluation
from confmat.metrics import Metric
from confmat.request import Request

Normalisation = Literal["counts", "% of row", "% of column", "% of all"]
NORMALISATIONS: tuple[Normalisation, ...] = get_args(Normalisation)
MOST_UNDO_STEPS = 100


@dataclass
class Session:
    evaluation: Evaluation
    request: Request = field(default_factory=Request)
    before: Evaluation | None = None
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
    history: list[Evaluation] = field(default_factory=list)

    def show(self, evaluation: Evaluation, against: Evaluation | None = None, undoable: bool = False) -> None:
        if undoable:
            self.history = [*self.history[-MOST_UNDO_STEPS:], self.evaluation]
        self.evaluation, self.before, self.reloaded = evaluation, against, False
        labels = set(evaluation.labels) if self.marked else ()
        self.marked = tuple(label for label in self.marked if label in labels)

    def change(self, evaluation: Evaluation) -> None:
        """A step that can be undone, shown beside the state before it."""
        self.show(evaluation, self.evaluation, undoable=True)

    def make_positive(self, label: str) -> None:
        changed = self.evaluation.with_positive(label)
        if changed.positive != self.evaluation.positive:
            self.show(changed, self.evaluation if self.evaluation.positive is not None else None)

    def undo(self) -> bool:
        if not self.history:
            return False
        positive, earlier = self.evaluation.chosen_positive, self.history.pop()
        self.show(earlier.with_positive(positive) if positive in earlier.labels else earlier, self.evaluation)
        return True
