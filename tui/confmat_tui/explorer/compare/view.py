"""The fifth view: a leaderboard, each class across the runs, and what changed between two of them."""

from __future__ import annotations

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from confmat.analysis.comparison import Comparison
from confmat.explain.notes import Note
from confmat_tui.explorer.compare.changes import ChangesPanel
from confmat_tui.explorer.compare.classes import ClassesByRunPanel
from confmat_tui.explorer.compare.curve import CurvePanel
from confmat_tui.explorer.compare.difference import DifferencePanel
from confmat_tui.explorer.compare.leaderboard import LeaderboardPanel
from confmat_tui.explorer.compare.standings import Standings
from confmat_tui.explorer.state import ViewState
from confmat_tui.explorer.view import View
from confmat_tui.toolkit.jobs import BackgroundValue
from confmat_tui.toolkit.keys import Key
from confmat_tui.toolkit.page import resize
from confmat_tui.toolkit.panel import FOLDED
from confmat_tui.widgets.notes import note_lines, plain_note

_HEIGHT_FOR_EVERYTHING = 36


class CompareView(View):
    def __init__(self, state: ViewState) -> None:
        super().__init__(state)
        self._table, self._by_run = LeaderboardPanel(state), ClassesByRunPanel()
        self._curve, self._changes, self._difference = CurvePanel(self._table), ChangesPanel(), DifferencePanel(state)
        self._top, self._pair = Horizontal(self._table, self._curve), Horizontal(self._changes, self._difference)
        self._standings: BackgroundValue[Standings] = BackgroundValue("Counting each model")
        self._comparison: BackgroundValue[Comparison] = BackgroundValue("Pairing the cases")

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._by_run
        yield self._pair
        yield self.note_panel

    def note(self) -> Note | None:
        return super().note() or self._verdict()

    def _verdict(self) -> Note:
        """That on all the models while they have the focus, if they are many; else that on A and B."""
        standings, comparison = self._table.standings, self._changes.comparison
        if standings is not None and standings.are_many and not self._pair_has_the_focus:
            return plain_note("Verdict", standings.refusal, standings.ranking.verdict)
        verdict = comparison.verdict if comparison else str(self._comparison.error or "…")
        if standings is None:
            return plain_note("Verdict", verdict)
        return plain_note("Verdict", standings.refusal, verdict, standings.board.lineup.remark)

    @property
    def _pair_has_the_focus(self) -> bool:
        return self._changes.active or self._difference.active

    def is_in_the_footer(self, key: Key) -> bool:
        return super().is_in_the_footer(key) and (key.action != "next_panel" or self._table.standings is not None)

    def enter(self, target: object = None) -> None:
        self._standings.retry()
        self._comparison.retry()
        self._by_run.retry()
        self.screen.set_focus(self._table)

    def back(self) -> bool:
        if self._table.active:
            return False
        self.screen.set_focus(self._table)
        return True

    def arrange_for(self, width: int, height: int) -> None:
        standings = self._fill_the_table()
        if standings is None:
            resize(self._top, height=max(1, height))
            for widget in (self._curve, self._by_run, self._pair, self.note_panel):
                resize(widget, shown=False)
            return
        shows_pair = not standings.are_many or height >= _HEIGHT_FOR_EVERYTHING or self._pair_has_the_focus
        self._fill_the_pair(standings, shows_pair)
        verdict = len(note_lines(self._verdict(), width - 4)) + 2
        note = max(5, min(verdict, height // 3)) if height >= 14 else 0
        resize(self.note_panel, height=note or None, shown=note > 0)
        resize(self._curve, max(28, min(width // 3, 70)), shown=standings.ranking.ordered and width >= 76)
        self._share_the_height(standings, height - note, shows_pair, height >= _HEIGHT_FOR_EVERYTHING)
        self._share_the_pairs_width(width, shows_pair)

    def _share_the_height(self, standings: Standings, height: int, shows_pair: bool, shows_all: bool) -> None:
        """Where there is no room for all, the classes and the pair take turns, and the other is folded."""
        table, classes = len(standings.rows) + 3, self._by_run.row_count() + 3
        table = max(table, 8) if standings.ranking.ordered else table
        if not standings.are_many:
            classes = 0
        elif shows_all:
            table, classes = min(table, height * 2 // 5), min(classes, height // 5)
        elif shows_pair:
            table, classes = min(table, 5), FOLDED
        else:
            least = 5 if self._by_run.active else height - FOLDED - min(classes, max(5, height // 3))
            table = min(table, max(least, height - FOLDED - classes))
            classes = height - table - FOLDED
        resize(self._top, height=max(1, table))
        resize(self._by_run, height=max(1, classes), shown=standings.are_many)
        resize(self._pair, height=max(FOLDED, height - table - classes))

    def _share_the_pairs_width(self, width: int, shows_pair: bool) -> None:
        if not shows_pair or width < 70:
            changes = width
        elif width >= 110:
            changes = 68 + min(self._changes.room_wanted(), width // 8)
        else:
            changes = 30 if self._difference.active else 49 + min(self._changes.room_wanted(), 6)
        resize(self._changes, changes)
        resize(self._difference, shown=changes < width)

    def _fill_the_table(self) -> Standings | None:
        results, rank, counted = self.results, self.state.request.rank, self._standings
        counted.get(self.jobs, (results, rank), partial(Standings.of, results, rank, counted.latest))
        self._table.show(counted.latest)
        self._table.status = str(counted.error or "…")
        return counted.latest

    def _fill_the_pair(self, standings: Standings, is_shown: bool) -> None:
        board, table = standings.board, self._table
        if standings.are_many:
            self._by_run.follow(board)
        pair, comparison = table.pair(), None
        if is_shown:
            comparison = self._comparison.get(self.jobs, (board.lineup, pair), partial(_ready, board.comparison(*pair)))
        self._changes.show(comparison, (board.names[pair[0]], board.names[pair[1]]) if standings.are_many else None)
        self._difference.show(comparison)


def _ready(comparison: Comparison) -> Comparison:
    """The comparison, with all that the panels read from it worked out."""
    _ = comparison.verdict, comparison.matrices, comparison.changes, comparison.differences
    return comparison
