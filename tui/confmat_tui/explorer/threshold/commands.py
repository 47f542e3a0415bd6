"""Moving the threshold: by steps, by typing it, or to the best place for a goal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.metrics import find_metric
from confmat_tui.explorer.stateful import CHANGING, Commands, Stateful
from confmat_tui.explorer.threshold.plots import PlotData, ScorePlots
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.messages import AskChoice, AskText
from confmat_tui.widgets.values import typed_number

FloorSearch = Callable[[float, bool], float | None]
"""Takes the least that one metric may be, and whether the classes are flipped. Gives the best threshold for another."""


class ThresholdCommands(Commands):
    def __init__(self, owner: Stateful, plots: Callable[[], ScorePlots | None]) -> None:
        """`plots` gives None until the scores are sorted."""
        super().__init__(owner)
        self._plots_if_ready = plots
        self._own_decisions: Results | None = None
        self._tuned: tuple[Results, str] | None = None

    @property
    def scopes(self) -> Sequence[str]:
        return ("threshold",) if self._plots_if_ready() else ()

    @property
    def _plots(self) -> ScorePlots:
        plots = self._plots_if_ready()
        assert plots is not None
        return plots

    @property
    def threshold(self) -> float | None:
        """The threshold that was set, or else the one that gives the file's own decisions, if any does."""
        if self.results.threshold is not None:
            return self.results.threshold
        scoring = self.results.selection.rows.scoring
        return scoring.cut if scoring and scoring.cut is not None else self._plots.own_threshold

    @property
    def goal(self) -> str | None:
        """What the threshold on show was tuned for. After a flip or a filter it is tuned for nothing."""
        return self._tuned[1] if self._tuned and self._tuned[0] is self.results else None

    def plot_data(self, braille: bool) -> PlotData:
        results, plots, threshold = self.results, self._plots, self.threshold
        if threshold is not None:
            outcomes = plots.curve.at(threshold, plots.flipped)
        elif results.positive in (plots.owner, plots.other) and results.has_scores:
            outcomes = results.counts_evidence.outcomes
        else:
            outcomes = None
        return PlotData(plots, threshold, outcomes, braille, results.selection.has_only_confidence)

    def do_step(self, direction: int, fine: bool = False) -> None:
        start = self._first_threshold() if self.threshold is None else self.threshold
        self._set(self._plots.curve.step(start, direction, fine))

    def do_step_finely(self, direction: int) -> None:
        self.do_step(direction, fine=True)

    def _first_threshold(self) -> float:
        curve = self._plots.curve
        if self.results.selection.has_only_confidence:
            return curve.low
        return 0.5 if curve.low < 0.5 < curve.high <= 1 else (curve.low + curve.high) / 2

    def do_own(self) -> None:
        self.change(self.state.showing(self.results.at_threshold(None)))

    def do_type(self) -> None:
        question = f"The scores run from {self._plots.curve.low:.6g} to {self._plots.curve.high:.6g}."
        self.send(AskText("Threshold", question, lambda text: self._set(typed_number(text))))

    def _set(self, threshold: float) -> None:
        results, own = self.results, self._own_decisions
        changed = results.at_threshold(threshold)
        if own is None or own.selection is not results.selection or own.positive != changed.positive:
            own = self._own_decisions = _without_threshold(changed)
        # A run of moves is one step to undo.
        is_first_move = results.threshold is None or results.edit is not None or bool(results.groups)
        self.change(self.state.showing(changed, own, undoable=is_first_move))

    def do_best(self) -> None:
        curve = self._plots.curve
        if self.results.selection.has_only_confidence:
            # Here the curve is of right against wrong answers, so its precision is the accuracy of those kept.
            question = "The least share of the kept answers that must be right."
            accept = partial(self._best_with_floor, "coverage", "kept accuracy", curve.best_recall_at)
            self.send(AskText("Keep the most answers", question, accept, "0.9"))
            return
        ask_costs = AskText("Least cost", "What a miss costs, then what a false alarm costs.", self._least_cost, "10 1")
        choices = [
            Choice("Best F1", partial(self._best, "F1"), "misses and false alarms both matter"),
            Choice("Best informedness", partial(self._best, "informedness"), "recall and specificity matter equally"),
            Choice("Least cost…", partial(self.send, ask_costs), "you can price the two errors"),
            self._floor_choice("recall", "precision", curve.best_recall_at),
            self._floor_choice("precision", "recall", curve.best_precision_at),
        ]
        self.send(AskChoice("Best threshold", matching(choices)))

    def _floor_choice(self, wanted: str, fixed: str, search: FloorSearch) -> Choice:
        accept = partial(self._best_with_floor, wanted, fixed, search)
        ask = AskText(f"Best {wanted}", f"The least {fixed} that you can accept.", accept, "0.9")
        return Choice(f"Best {wanted} at a {fixed}…", partial(self.send, ask), f"{fixed} has a floor")

    def _best(self, metric: str) -> None:
        self._tune(f"the best {metric}", partial(self._plots.curve.best, find_metric(metric), self._plots.flipped))

    def _least_cost(self, text: str) -> None:
        costs = [typed_number(part) for part in text.replace(":", " ").replace(", ", " ").split()]
        if len(costs) != 2 or min(costs) < 0 or not max(costs):
            raise InputError("Type two costs of 0 or more, such as: 10 1")
        miss, alarm = costs
        search = partial(self._plots.curve.least_cost, miss, alarm, self._plots.flipped)
        self._tune(f"the least cost at {miss:g} a miss and {alarm:g} a false alarm", search)

    def _best_with_floor(self, wanted: str, fixed: str, search: FloorSearch, text: str) -> None:
        floor = typed_number(text)
        if not 0 <= floor <= 1:
            raise InputError("Type a number from 0 to 1, such as 0.9, or 90%.")
        self._tune(f"the best {wanted} at a {fixed} of {floor:g} or more", partial(search, floor, self._plots.flipped))

    def _tune(self, goal: str, search: Callable[[], float | None]) -> None:
        def found(threshold: float | None) -> None:
            if threshold is None:
                raise InputError("No threshold reaches that.")
            self._set(threshold)
            self._tuned = self.results, goal

        self.owner.jobs.run(CHANGING, Job.start(search, "Searching"), found)


def _without_threshold(results: Results) -> Results:
    """The file's own decisions on the same task, so that old and new values can be compared."""
    own, threshold = results.at_threshold(None), results.tabulation.threshold
    if threshold is not None and results.is_one_against_rest:
        rest = results.matrix.negative_of(threshold.owner)
        own = own.grouped({label: rest for label in own.labels if rest and label != threshold.owner})
    return own.with_positive(results.positive) if results.positive in own.labels else own
