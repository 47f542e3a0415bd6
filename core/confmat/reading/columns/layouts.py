"""Files as well-known tools write them. A new tool needs one entry in LAYOUTS, and one test."""

from __future__ import annotations

import re
from collections.abc import Callable

from confmat.reading.columns.profile import Column
from confmat.reading.table.table import Table
from confmat.structs import Frozen


class Layout(Frozen):
    """A role that it leaves out is guessed as in any other file, and an option overrides a role that it names."""

    tool: str
    columns: tuple[str, ...]
    """A table that has all of these, and passes `fits`, is of this layout."""
    actual: str | None = None
    predicted: str | None = None
    ignored: str = ""
    """A pattern for the columns that take no role, whatever their names suggest."""
    appends_to_truth: bool = False
    """The tool puts its prediction straight after the truth."""
    numbers_labels: bool = False
    """The tool writes "2:dog" for its second class."""
    fits: Callable[[Table], bool] = lambda table: True

    def ignores(self, name: str) -> bool:
        return re.fullmatch(self.ignored, name) is not None


def _score_is_a_confidence(table: Table) -> bool:
    """Whether "Score" is never below 1/k, as the likeliest of k classes is. One class's score comes near 0."""
    classes = max(2, len(Column(table, "Label").labels))
    return 1 / classes <= min(Column(table, "Score").numbers, default=0) <= 1


LAYOUTS = (
    Layout("OpenML", ("repeat", "fold", "row_id", "prediction", "correct"), "correct", "prediction"),
    Layout("Weka", ("inst#", "actual", "predicted", "error"), "actual", "predicted", numbers_labels=True),
    Layout("PyCaret 3", ("prediction_label", "prediction_score"), None, "prediction_label", appends_to_truth=True),
    Layout("PyCaret 2", ("Label", "Score"), None, "Label", appends_to_truth=True, fits=_score_is_a_confidence),
    Layout("Spark ML", ("rawPrediction", "probability", "prediction"), ignored=r"(rawPrediction|features)([._].*)?"),
)


def find_layout(table: Table) -> Layout | None:
    return next((each for each in LAYOUTS if table.types.keys() >= {*each.columns} and each.fits(table)), None)
