"""What `Evaluation.leaderboard` returns."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from confmat.analysis.leaderboard import Leaderboard
from confmat.metrics import find_metric
from confmat.report.content import key_metrics
from confmat.text import plain_count


def leaderboard_table(board: Leaderboard, names: Sequence[str]) -> pd.DataFrame:
    """A row for each model, in their own order. The verdict on them all is in `attrs["verdict"]`."""
    others = [find_metric(name) for name in names] or key_metrics(board.models[0].counts_evidence)
    metrics = list(dict.fromkeys([board.metric, *others]))
    rows, index = board.rows(metrics), pd.Index(board.names, name=board.lineup.across)
    columns: dict[str, pd.Series[float]] = {"n": pd.Series([plain_count(row.n) for row in rows], index)}
    for metric in metrics:
        columns[metric.id] = pd.Series([row.metrics[metric.id].value for row in rows], index, dtype=float)
        if any(metric.id in row.folds for row in rows):
            spreads = [row.folds.get(metric.id, (None, None)) for row in rows]
            for name, values in zip(("mean", "sd"), zip(*spreads, strict=True), strict=True):
                columns[f"{metric.id}_{name}"] = pd.Series(values, index, dtype=float)
    table = pd.DataFrame(columns).assign(
        rank=pd.Series(board.ranks, index, dtype="Int64"),
        tied_with_best=pd.Series(board.tied, index, dtype="boolean"),
        collapsed=pd.Series(board.collapsed, index, dtype=object),
    )
    table.attrs["verdict"] = board.ranking.verdict
    return table
