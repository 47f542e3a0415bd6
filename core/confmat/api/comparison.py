"""What `Evaluation.compare` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from confmat.analysis import comparison

if TYPE_CHECKING:
    from pandas import DataFrame


class Comparison(comparison.Comparison):
    """A comparison of two models, with its numbers as DataFrames."""

    def table(self) -> DataFrame:
        """Each metric's two values, its change and the paired interval of that change."""
        import pandas as pd

        rows = [(each.first, each.second, each.change, *(each.interval or (None, None))) for each in self.changes]
        index = pd.Index([each.metric.id for each in self.changes], name="metric")
        return pd.DataFrame(rows, index, ["first", "second", "change", "low", "high"], dtype=float)

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"
