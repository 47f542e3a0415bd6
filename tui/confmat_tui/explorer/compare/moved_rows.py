"""Opening the rows that differ between two models."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from confmat.analysis.comparison import Comparison
from confmat.analysis.pairing import Pairing
from confmat.analysis.rows import RowSet
from confmat.errors import InputError
from confmat_tui.explorer.messages import ShowRows
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.panel import Panel


def show_moved_rows(panel: Panel, comparison: Comparison, title: str, choose: Callable[[Pairing], np.ndarray]) -> None:
    """List the cases that `choose` marks, with both models' answers. Pairing them can take a pass over the rows."""

    def find() -> RowSet:
        if comparison.pairing is None:
            raise InputError(f"No case is known to have changed, because they cannot be paired: {comparison.unpaired}.")
        names = comparison.first.name, comparison.second.name
        return comparison.pairing.side_by_side(choose(comparison.pairing), names)

    panel.jobs.run("moved rows", Job.start(find, "Finding the rows"), lambda rows: panel.send(ShowRows(title, rows)))
