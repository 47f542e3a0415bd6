"""Moving the threshold: by steps, by typing it, or to the best place for a goal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.metrics import find_metric
from confmat_tui.explorer.state import Session
from confmat_tui.explorer.threshold.plots import Plots
from confmat_tui.opening import typed_number
from confmat_tui.toolkit.jobs import Job

if TYPE_CHECKING:
    from confmat_tui.app import ConfmatApp


class Thresholds:
    """`plots` gives None until the scores are sorted."""

    def __init__(self, app: Callable[[], ConfmatApp], session: Session, plots: Callable[[], Plots | None]) -> None:
        self._app, self._session, self._plots = app, session, plots
        self._own: Results | None = None
        self.tuned: tuple[Results, str] | None = None
        """Where the last search for a goal led, and that goal. A flip or a filter makes it untrue."""

    @property
    def scopes(self) -> Sequence[str]:
        return ("threshold",) if self._plots() else ()

    @property
    def plots(self) -> Plots:
        plots = self._plots()
        assert plots is not None
        return plots

    @property
    def value(self) -> float | None:
        """The threshold that was set, or else the one that gives the file's own decisions, if any does."""
        results = self._session.results
        if results.threshold is not None:
            return results.threshold
        scoring = results.selection.rows.scoring
        return scoring.cut if scoring and scoring.cut is not None else self.plots.own_threshold

    def do_step(self, direction: int, fine: bool = False) -> None:
        curve, now = self.plots.curve, self.value
        if now is None:
            confidence = self._session.results.selection.has_only_confidence
            now = (
                curve.low if confidence else 0.5 if curve.low < 0.5 < curve.high <= 1 else (curve.low + curve.high) / 2
            )
        self.set(curve.step(now, direction, fine))

    def do_step_finely(self, direction: int) -> None:
        self.do_step(direction, fine=True)

    def do_own(self) -> None:
        self._session.show(self._session.results.at_threshold(None))

    def set(self, value: float) -> None:
        results = self._session.results
        changed, own = results.at_threshold(value), self._own
        if own is None or own.selection is not results.selection or own.positive != changed.positive:
            own = self._own = _without_threshold(changed)
        first = results.threshold is None or results.view.edit is not None or bool(results.view.groups)
        self._session.show(changed, own, undoable=first)

    async def do_type(self) -> None:
        curve = self.plots.curve
        await self._ask(
            "Threshold",
            f"The scores run from {curve.low:.6g} to {curve.high:.6g}.",
            "",
            lambda text: self.set(typed_number(text)),
        )

    async def do_best(self) -> None:
        from confmat_tui.toolkit.picker import Choice, Picker, matching

        curve, flipped = self.plots.curve, self.plots.flipped

        def best(name: str) -> None:
            self._find(f"the best {name}", partial(curve.best, find_metric(name), flipped))

        def cheapest(text: str) -> None:
            costs = [typed_number(part) for part in text.replace(":", " ").replace(", ", " ").split()]
            if len(costs) != 2 or min(costs) < 0 or not max(costs):
                raise InputError("Type two costs of 0 or more, such as: 10 1")
            self._find(
                f"the least cost at {costs[0]:g} a miss and {costs[1]:g} a false alarm",
                partial(curve.least_cost, costs[0], costs[1], flipped),
            )

        def at_least(wanted: str, fixed: str, search: Callable[[float, bool], float | None], text: str) -> None:
            floor = typed_number(text)
            if not 0 <= floor <= 1:
                raise InputError("Type a number from 0 to 1, such as 0.9, or 90%.")
            self._find(f"the best {wanted} at a {fixed} of {floor:g} or more", partial(search, floor, flipped))

        choices = [
            Choice("Best F1", partial(best, "F1"), "misses and false alarms both matter"),
            Choice("Best informedness", partial(best, "informedness"), "recall and specificity matter equally"),
            Choice(
                "Least cost…",
                partial(self._ask, "Least cost", "What a miss costs, then what a false alarm costs.", "10 1", cheapest),
                "you can price the two errors",
            ),
        ]
        for wanted, fixed, search in (
            ("recall", "precision", curve.best_recall_at),
            ("precision", "recall", curve.best_precision_at),
        ):
            ask = partial(
                self._ask,
                f"Best {wanted}",
                f"The least {fixed} that you can accept.",
                "0.9",
                partial(at_least, wanted, fixed, search),
            )
            choices.append(Choice(f"Best {wanted} at a {fixed}…", ask, f"{fixed} has a floor"))
        if self._session.results.selection.has_only_confidence:
            # Here the curve is of right against wrong answers, so its precision is the accuracy of those kept.
            keep = partial(at_least, "coverage", "kept accuracy", curve.best_recall_at)
            await self._ask(
                "Keep the most answers", "The least share of the kept answers that must be right.", "0.9", keep
            )
        else:
            await self._app().push_screen(Picker("Best threshold", matching(choices)))

    async def _ask(self, heading: str, question: str, text: str, accept: Callable[[str], object]) -> None:
        from confmat_tui.toolkit.prompt import Prompt

        await self._app().push_screen(Prompt(heading, question, accept, text))

    def _find(self, goal: str, search: Callable[[], float | None]) -> None:
        def found(value: float | None) -> None:
            if value is None:
                raise InputError("No threshold reaches that.")
            self.set(value)
            self.tuned = self._session.results, goal

        self._app().jobs.run("changing", Job.start(search, "Searching"), found)


def _without_threshold(results: Results) -> Results:
    """The file's own decisions on the same task, so that old and new values can be compared."""
    own, threshold = results.at_threshold(None), results.view.threshold
    if threshold is not None and results.view.is_one_against_rest:
        rest = results.matrix.negative_of(threshold.owner)
        own = own.grouped({label: rest for label in own.labels if rest and label != threshold.owner})
    return own.with_positive(results.positive) if results.positive in own.labels else own
