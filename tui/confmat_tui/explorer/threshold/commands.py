"""Moving the threshold: by steps, by typing it, or to the best place for a goal."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from confmat.analysis.grouping import with_groups
from confmat.analysis.results import Results
from confmat.analysis.thresholds import at_best_threshold, parse_goal, threshold_choice
from confmat.errors import InputError
from confmat.metrics.curves.goals import Goal
from confmat.reading.values import as_count
from confmat_tui.explorer.stateful import CHANGING, Commands, Stateful
from confmat_tui.explorer.threshold.plots import PlotData, ScorePlots
from confmat_tui.toolkit.choices import Choice, matching
from confmat_tui.toolkit.jobs import Job
from confmat_tui.toolkit.messages import AskChoice, AskText
from confmat_tui.widgets.values import typed_number


class ThresholdCommands(Commands):
    def __init__(self, owner: Stateful, plots: Callable[[], ScorePlots | None]) -> None:
        """`plots` gives None until the scores are sorted."""
        super().__init__(owner)
        self._plots_if_ready = plots
        self._own_decisions: Results | None = None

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
        self._show(self.results.at_threshold(threshold))

    def _show(self, changed: Results) -> None:
        results, own = self.results, self._own_decisions
        if own is None or own.selection is not results.selection or own.positive != changed.positive:
            own = self._own_decisions = _without_threshold(changed)
        # A run of moves is one step to undo.
        is_first_move = results.threshold is None or results.edit is not None or bool(results.groups)
        self.change(self.state.showing(changed, own, undoable=is_first_move))

    def do_best(self) -> None:
        if self.results.selection.has_only_confidence:
            question = "The least share of the kept answers that must be right."
            self.send(
                AskText("Keep the most answers", question, partial(self._within, "coverage", "accuracy>="), "0.9")
            )
            return
        costs = AskText("Least cost", "What a miss costs, then what a false alarm costs.", self._least_cost, "10 1")
        question = "The most cases that may be called positive, as a number or a percentage."
        alerts = AskText("Best recall", question, partial(self._within, "recall", "alerts<="), "10%")
        question = "A metric, and any limits on others after the word given."
        typed = AskText("Best threshold", question, self._typed_goal, "mcc given fpr<=0.1, recall>=0.5")
        choices = [
            Choice("Best F1", partial(self._tune, "f1"), "misses and false alarms both matter"),
            Choice("Best informedness", partial(self._tune, "informedness"), "recall and specificity matter equally"),
            Choice("Least cost…", partial(self.send, costs), "you can price the two errors"),
            self._floor_choice("recall", "precision"),
            self._floor_choice("precision", "recall"),
            Choice("Best recall at N alerts…", partial(self.send, alerts), "only so many can be checked"),
            Choice("Any metric, given any limits…", partial(self.send, typed), "as --best and --given"),
        ]
        self.send(AskChoice("Best threshold", matching(choices)))

    def _floor_choice(self, wanted: str, fixed: str) -> Choice:
        accept = partial(self._within, wanted, f"{fixed}>=")
        ask = AskText(f"Best {wanted}", f"The least {fixed} that you can accept.", accept, "0.9")
        return Choice(f"Best {wanted} at a {fixed}…", partial(self.send, ask), f"{fixed} has a floor")

    def _within(self, best: str, limit: str, text: str) -> None:
        """`limit` lacks only the number that was typed."""
        if as_count(text) is None:
            raise InputError("Type a number, such as 0.9, or 90%.")
        self._tune(best, limit + text.strip())

    def _least_cost(self, text: str) -> None:
        costs = [typed_number(part) for part in text.replace(":", " ").replace(", ", " ").split()]
        if len(costs) != 2 or min(costs) < 0 or not max(costs):
            raise InputError("Type two costs of 0 or more, such as: 10 1")
        self._tune("cost", f"fn={costs[0]}", f"fp={costs[1]}")

    def _typed_goal(self, text: str) -> None:
        self._tune(*re.split(r"(?i)\s+given\s+", text.strip()))

    def _tune(self, best: str, *given: str) -> None:
        results = self.results
        goal = parse_goal(best, given, results.selection.has_only_confidence)
        if results.positive is None:  # Among many classes, it is the one whose scores are on show.
            results = results.at_threshold(self._first_threshold())
        self.owner.jobs.run(CHANGING, Job.start(partial(_tuned, results, goal), "Searching"), self._show)


def _tuned(results: Results, goal: Goal) -> Results:
    tuned = at_best_threshold(results, goal)
    threshold_choice(tuned)  # The note shows it, and must not wait for it.
    return tuned


def _without_threshold(results: Results) -> Results:
    """The file's own decisions on the same task, so that old and new values can be compared."""
    own, threshold = results.at_threshold(None), results.tabulation.threshold
    if threshold is not None and results.is_one_against_rest:
        rest = results.matrix.negative_of(threshold.owner)
        own = with_groups(own, {label: rest for label in own.labels if rest and label != threshold.owner})
    return own.with_positive(results.positive) if results.positive in own.labels else own
