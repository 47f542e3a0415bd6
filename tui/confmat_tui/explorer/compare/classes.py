"""Each class across the runs, from which Enter leads to the rows that broke."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from confmat.analysis.classes import find_classes
from confmat.analysis.leaderboard import Leaderboard
from confmat.analysis.trends import TREND_METRICS
from confmat.errors import InputError
from confmat.records.trends import TrendTable
from confmat.text import quoted
from confmat_tui.explorer.compare.moved_rows import show_moved_rows
from confmat_tui.explorer.matrix.ordering import MOST_MATCHES
from confmat_tui.explorer.view import Explained
from confmat_tui.toolkit.choices import Choice
from confmat_tui.toolkit.jobs import BackgroundValue
from confmat_tui.toolkit.messages import AskChoice
from confmat_tui.widgets.trends import TrendsPanel


class ClassesByRunPanel(TrendsPanel, Explained):
    def __init__(self) -> None:
        super().__init__()
        self._board: Leaderboard | None = None
        self._metric = TREND_METRICS[0]
        self._trends: BackgroundValue[TrendTable] = BackgroundValue("Following each class")

    @property
    def scopes(self) -> Sequence[str]:
        return ("classes_by_run", "moving") if self.row_count() else ()

    def follow(self, board: Leaderboard) -> None:
        self._board = board
        self.show(self._trends.get(self.jobs, (board.lineup, self._metric), partial(board.trends, self._metric)))
        self.status = str(self._trends.error or "…")

    def retry(self) -> None:
        self._trends.retry()

    def _pair(self) -> tuple[int, int] | None:
        """The two runs between which the class under the cursor drops most."""
        drop = self.current and self.current.drop
        return None if not drop or drop.peak is None or drop.trough is None else (drop.peak, drop.trough)

    def do_rows(self) -> None:
        trend, pair, board = self.current, self._pair(), self._board
        if trend is None or pair is None or board is None:
            raise InputError("This class does not drop, so no cases broke.")
        label, by_answer = trend.label, self._metric is not TREND_METRICS[0]
        title = f"{quoted(label)}, broken by {quoted(board.names[pair[1]])}"
        show_moved_rows(
            self,
            board.comparison(*pair),
            title if by_answer else f"actual {title}",
            lambda pairing: pairing.moved(fixed=False) & pairing.of_class(label, by_answer),
        )

    def do_metric(self, step: int) -> None:
        self._metric, self.cursor = TREND_METRICS[(TREND_METRICS.index(self._metric) + step) % len(TREND_METRICS)], 0

    def do_find(self) -> None:
        labels = self.labels

        def search(text: str) -> list[Choice]:
            return [Choice(labels[at], partial(self._go_to, at)) for at in find_classes(labels, text)[:MOST_MATCHES]]

        self.send(AskChoice("Find a class", search))

    def _go_to(self, row: int) -> None:
        self.cursor = row
