"""What the Compare view shows of all the models, worked out off the UI thread."""

from __future__ import annotations

import math
from collections.abc import Sequence

from confmat.analysis.comparison import compared_metrics
from confmat.analysis.contenders import Contender, lineup
from confmat.analysis.leaderboard import Leaderboard
from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.metrics import Metric
from confmat.records.models import ModelRow, Ranking
from confmat.records.trends import with_its_column
from confmat.structs import Frozen, replace

ONE_MODEL = (
    "There is one model here, so there is nothing to compare.\n\n"
    "Name several files (confmat old.csv new.csv) or a folder of them, or open one with a prediction column for each "
    "model (old_pred, new_pred), or with a column such as model or step that tells stacked runs apart."
)


class Standings(Frozen, eq=False):
    results: Results
    board: Leaderboard
    ranking: Ranking
    metrics: Sequence[Metric]
    """The one that ranks comes first."""
    rows: Sequence[ModelRow]
    partly_scored: bool
    """Some model has rows with no score, so the models' score metrics may be of different rows."""
    refusal: str
    """Why the metric that was asked for does not rank them, if it does not."""

    @classmethod
    def of(cls, results: Results, rank: str | None, last: Standings | None) -> Standings:
        """The models of `last` are not counted again if only the metric that ranks has changed."""
        if last is not None and last.results is results:
            board = last.board
        else:
            found = lineup(results)
            if len(found.contenders) < 2:
                raise InputError(found.remark or ONE_MODEL)
            named = [_fully_named(each, found.across) for each in found.contenders]
            board = Leaderboard.of(replace(found, contenders=named))
        try:
            board, refusal = board.ranked_by(rank), ""
        except InputError as error:  # The table has to stay, so that another metric can be chosen.
            board, refusal = board.ranked_by(None), str(error)
        metrics = list(dict.fromkeys([board.metric, *compared_metrics(board.models)]))
        partly_scored = any(metric.needs_scores for metric in metrics) and any(map(_lacks_some_scores, board.models))
        return cls(results, board, board.ranking, metrics, board.rows(metrics), partly_scored, refusal)

    @property
    def are_many(self) -> bool:
        """True for more than a first and a second model."""
        return len(self.rows) > 2

    def values(self, metric: str) -> list[float | None]:
        return [row.metrics[metric].value for row in self.rows]

    def best(self, metric: Metric) -> float | None:
        """The best value, where the models' values can be ranked."""
        if self.partly_scored and metric.needs_scores:
            return None
        values = [value for value in self.values(metric.id) if value is not None]
        return max(values, default=None) if metric.higher_is_better else min(values, default=None)


def _lacks_some_scores(model: Results) -> bool:
    scores = model.evidence.scores
    return scores is not None and not math.isclose(scores.n, model.n)


def _fully_named(model: Contender, across: str) -> Contender:
    """Such as "step 1400" for a bare number, and "forest at 0.3" under a threshold."""
    name, threshold = with_its_column(model.name, across), model.results.threshold
    return replace(model, name=name if threshold is None else f"{name} at {threshold:g}")
