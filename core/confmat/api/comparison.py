"""What `Evaluation.compare` returns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from confmat.analysis import comparison
from confmat.records.models import Change, ClassChange

if TYPE_CHECKING:
    from pandas import DataFrame


class Comparison(comparison.Comparison):
    """A comparison of two models, with its numbers as DataFrames."""

    def table(self) -> DataFrame:
        """Each metric's two values, its change, the 95% interval of that, and whether it is beyond chance."""
        return _table("metric", {each.metric.id: each for each in self.changes})

    def classes_table(self) -> DataFrame:
        """The same for each class's recall, the largest drop first."""
        return _table("class", {each.label: each for each in self.classes})

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"


def _table(kind: str, changes: Mapping[str, Change | ClassChange]) -> DataFrame:
    import pandas as pd

    rows = [(each.first, each.second, each.change, *(each.interval or (None, None))) for each in changes.values()]
    table = pd.DataFrame(
        rows, pd.Index(list(changes), name=kind), ["first", "second", "change", "low", "high"], dtype=float
    )
    return table.assign(beyond_chance=[each.beyond_chance for each in changes.values()])
