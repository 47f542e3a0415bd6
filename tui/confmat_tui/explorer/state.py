"""What is open and how it is shown: the one immutable state that the views draw from."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from confmat.analysis.request import Request
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.metrics import Metric
from confmat.reading.options import ReadOptions
from confmat.structs import Frozen, field, replace

if TYPE_CHECKING:
    from confmat.analysis.corrections import Corrections
    from confmat_tui.storage import Draft
    from confmat_tui.widgets.cells import Normalisation

MOST_UNDO_STEPS = 100


class Step(NamedTuple):
    """What undo returns to."""

    results: Results
    options: ReadOptions
    """How they were read, which a swap of the truth and the predictions changes."""


class ViewState(Frozen, eq=False):
    results: Results
    request: Request = field(default_factory=Request)
    before: Results | None = None
    """What the metrics are shown against: the results before a flip, an edit, a filter or a reload."""
    normalisation: Normalisation = "counts"
    added: tuple[Metric, ...] = ()
    removed: frozenset[Metric] = frozenset()
    """The metrics that the user has put beside the usual ones, and those taken away."""
    marked: tuple[str, ...] = ()
    """The classes that are picked out to merge or to focus on."""
    editing: bool = False
    reloaded: bool = False
    """True if `before` is the file as it last was. The cells that differ are then marked."""
    history: tuple[Step, ...] = ()
    """The latest last."""

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files that saving must never replace."""
        return *self.request.inputs, *self.results.inputs

    def showing(self, results: Results, against: Results | None = None, undoable: bool = False) -> ViewState:
        """The state with other results on show, and their metrics beside those of `against`."""
        step = Step(self.results, self.request.options)
        history = (*self.history[-MOST_UNDO_STEPS:], step) if undoable else self.history
        marked = tuple(label for label in self.marked if label in results.labels)
        return replace(self, results=results, before=against, reloaded=False, marked=marked, history=history)

    def changed_to(self, results: Results) -> ViewState:
        """The state after a step that can be undone, shown beside the results before it."""
        return self.showing(results, self.results, undoable=True)

    def with_metric(self, metric: Metric) -> ViewState:
        return replace(self, added=tuple(dict.fromkeys((*self.added, metric))), removed=self.removed - {metric})

    def without_metric(self, metric: Metric) -> ViewState:
        added = tuple(other for other in self.added if other is not metric)
        return replace(self, added=added, removed=self.removed | {metric})

    def with_positive(self, label: str) -> ViewState:
        results = self.results.with_positive(label)
        return self if results.positive == self.results.positive else self._after_a_flip(results)

    def flipped(self, step: int) -> ViewState:
        """The state with the next class as the positive one, or for a step of -1 the previous."""
        return self._after_a_flip(self.results.flipped(step))

    def _after_a_flip(self, results: Results) -> ViewState:
        return self.showing(results, None if self.results.positive is None else self.results)

    def undone(self) -> ViewState:
        """The state before the last step that can be undone. The positive class stays."""
        if not self.history:
            raise InputError("There is nothing to undo.")
        (earlier, options), positive = self.history[-1], self.results.chosen_positive
        if positive is not None and positive in earlier.labels:
            earlier = earlier.with_positive(positive)
        request = replace(self.request, options=options)
        return replace(self.showing(earlier, self.results), request=request, history=self.history[:-1])


class Session:
    """Holds the current state of one opened input, and tells the screens that show it of each change."""

    def __init__(self, state: ViewState, draft: Draft | None = None) -> None:
        self._state, self.draft = state, draft
        self.listeners: list[Callable[[ViewState], None]] = []
        self._saved_corrections = state.results.corrections
        """The corrections as a file last held them."""
        self.rows_are_open = False
        """True while rows are listed, which a reload would leave behind."""

    @property
    def has_unsaved_corrections(self) -> bool:
        corrections = self._state.results.corrections
        return bool(corrections) and corrections != self._saved_corrections

    @property
    def state(self) -> ViewState:
        return self._state

    def change(self, state: ViewState) -> None:
        self._state = state
        self._update_draft()
        for listener in self.listeners:
            listener(state)

    def mark_saved(self, corrections: Corrections) -> None:
        self._saved_corrections = corrections
        self._update_draft()

    def _update_draft(self) -> None:
        if self.draft and self.has_unsaved_corrections:
            self.draft.keep(self._state.results.corrections)
        elif self.draft:
            self.draft.discard()
