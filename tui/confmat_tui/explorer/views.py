"""The explorer's views. An entry here gives a view its tab, its number key and its line of help."""

from __future__ import annotations

from collections.abc import Callable

from confmat.analysis.results import Results
from confmat.analysis.switching import has_rivals
from confmat.structs import Frozen
from confmat_tui.explorer.matrix.view import MatrixView
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View


class ViewEntry(Frozen):
    name: str
    """What a `SwitchView` message calls it."""
    caption: str
    help: str
    build: Callable[[ViewState], View]
    is_supported: Callable[[Results], bool] = lambda _: True
    """False makes its tab faint. The view itself then says what it needs."""


# Only the first view is imported for the first frame.


def _classes(state: ViewState) -> View:
    from confmat_tui.explorer.classes.view import ClassesView

    return ClassesView(state)


def _threshold(state: ViewState) -> View:
    from confmat_tui.explorer.threshold.view import ThresholdView

    return ThresholdView(state)


def _slices(state: ViewState) -> View:
    from confmat_tui.explorer.slices.view import SlicesView

    return SlicesView(state)


def _compare(state: ViewState) -> View:
    from confmat_tui.explorer.compare.view import CompareView

    return CompareView(state)


def _why(state: ViewState) -> View:
    from confmat_tui.explorer.why.view import WhyView

    return WhyView(state)


VIEWS = (
    ViewEntry("matrix", "Matrix", "the matrix", MatrixView),
    ViewEntry("classes", "Classes", "each class, and the worst confusions", _classes),
    ViewEntry(
        "threshold",
        "Threshold",
        "the threshold and its curves",
        _threshold,
        lambda results: bool(results.selection.score_owners),
    ),
    ViewEntry("slices", "Slices", "slices by a column", _slices, lambda results: results.dataset.rows is not None),
    ViewEntry("compare", "Compare", "compare models", _compare, lambda results: has_rivals(results)),
    ViewEntry("why", "Why", "where the errors gather", _why, lambda results: results.dataset.rows is not None),
)
