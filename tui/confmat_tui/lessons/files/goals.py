"""The conditions of a lesson file, such as "recall >= 0.9", and whether a learner could meet them."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from confmat.analysis.results import Results
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.prevalence import prevalence_of, with_prevalence
from confmat.reading.values import as_number
from confmat.structs import Frozen
from confmat.text import format_count, quoted
from confmat_tui.lessons.edits import MAP_TENTHS, at_map_square, curve_of, distinct_thresholds, with_cases_moved
from confmat_tui.lessons.files.quantities import Quantities

MOST_STATES_TO_TRY = 3_000

_CONDITION = re.compile(r"\s*(\S.*?)\s*(>=|<=|>|<|=)\s*([^\s=].*?)\s*")
_COMPARISONS: dict[str, tuple[str, Callable[[float, float], bool]]] = {
    ">=": ("at least ", operator.ge),
    "<=": ("at most ", operator.le),
    ">": ("above ", operator.gt),
    "<": ("below ", operator.lt),
    "=": ("", operator.eq),
}


class Shortfall(NamedTuple):
    now: str
    """Such as "recall is 0.750"."""
    wanted: str
    """Such as "at least 0.9"."""


class Condition(Frozen):
    left: str
    sign: str
    right: str

    @classmethod
    def parse(cls, text: str) -> Condition:
        found = _CONDITION.fullmatch(text) if len(text) <= 1_000 else None
        if found is None:
            raise InputError(f'{quoted(text)} is not a condition. Write it like "recall >= 0.9".')
        return cls(*found.groups())

    @property
    def asks_for_a_flip(self) -> bool:
        return (self.left, self.sign) == ("positive", "=")

    def shortfall(self, quantities: Quantities) -> Shortfall | None:
        """How the results fail this condition. None if they meet it."""
        if self.asks_for_a_flip:
            now, wanted = quantities.now.positive, quantities.now.with_positive(self.right).positive
            if now == wanted:
                return None
            return Shortfall(f"the positive class is {quoted(now) if now else 'not chosen'}", quoted(self.right))
        left, target, target_text = quantities.find(self.left), as_number(self.right), self.right
        if target is None:
            right = quantities.find(self.right)
            target, target_text = right.value, right.text()
        if self.holds(left.value, target):
            return None
        return Shortfall(f"{left.words} is {left.text()}", _COMPARISONS[self.sign][0] + target_text)

    def holds(self, value: float | None, target: float | None) -> bool:
        if value is None or target is None:
            return False
        return _COMPARISONS[self.sign][1](target if math.isclose(value, target) else value, target)

    def fixed_target(self, quantities: Quantities) -> float | None:
        """The right side, if it is a number that nothing the learner does can change."""
        if self.asks_for_a_flip:
            return None
        if (number := as_number(self.right)) is not None:
            return number
        right = quantities.find(self.right)
        return right.value if right.is_fixed else None


class ConditionsGoal(Frozen):
    conditions: tuple[Condition, ...]
    quantities: Quantities
    allow: tuple[str, ...]
    hint: str

    def shortfall(self, results: Results) -> str | None:
        found = self._first_shortfall(results)
        return None if found is None else f"Not yet: {found.now}, and it should be {found.wanted}. {self.hint}".strip()

    def way_back(self, met: Results, now: Results) -> str | None:
        found, path = self._first_shortfall(now), (self.quantities.start, met, now)
        if found is None:
            return None
        if "threshold" in self.allow:
            (first, goal, last), (lower, higher) = [each.threshold or 0 for each in path], ("Left", "Right")
        elif any(condition.left == "prevalence" for condition in self.conditions) and "edit" in self.allow:
            values = [self.quantities.at(each).find("prevalence").value or 0 for each in path]
            (first, goal, last), (lower, higher) = values, ("<", ">")
        else:
            return None
        if not (first < goal < last or last < goal < first):
            return None
        return f"Too far: press {higher if last < goal else lower}. Now {found.now}, and it should be {found.wanted}."

    def _first_shortfall(self, results: Results) -> Shortfall | None:
        shortfalls = (condition.shortfall(self.quantities.at(results)) for condition in self.conditions)
        return next(filter(None, shortfalls), None)

    @cached_property
    def needs_other_totals(self) -> bool:
        start = self.quantities.start
        edits = (start.edited(matrix) for matrix in _edits_keeping_totals(start, list(self._targets.values())))
        return not self._is_met_by_any(edits)

    def check(self) -> None:
        """Raise InputError if the goal is met from the start, or if it is certain that it cannot be met."""
        start = self.quantities.start
        # Every condition is looked at, so that a misspelt name is found now.
        if not any([condition.shortfall(self.quantities) for condition in self.conditions]):  # noqa: C419
            raise InputError("It is met before the learner does anything.")
        if not self.allow:
            raise InputError("Nothing can change. Say what may, in `allow`.")
        for left in dict.fromkeys(condition.left for condition in self._targets):
            self._check_limits(left)
        if "flip" not in self.allow:
            for condition in self.conditions:
                if condition.asks_for_a_flip and condition.shortfall(self.quantities):
                    raise InputError('It cannot be met without "flip" in `allow`.')
        states = self._all_states(start)
        if states is not None and not self._is_met_by_any(states):
            controls = " and ".join(map(quoted, self.allow))
            raise InputError(f"It cannot be met. Every setting of {controls} was tried, and none meets it.")

    @cached_property
    def _targets(self) -> dict[Condition, float]:
        """The conditions that compare with a fixed number, and that number."""
        targets = {condition: condition.fixed_target(self.quantities) for condition in self.conditions}
        return {condition: target for condition, target in targets.items() if target is not None}

    def _check_limits(self, left: str) -> None:
        """Refuse conditions on one quantity that no value within its limits meets together."""
        quantity = self.quantities.find(left)
        targets = {condition: target for condition, target in self._targets.items() if condition.left == left}
        low, high = quantity.limits
        if quantity.is_fixed and quantity.value is not None:
            low = high = quantity.value
        # If any value will do, then so will a limit, a target, or a value just beside a target.
        beside = [target + step * max(abs(target), 1e-6) for target in targets.values() for step in (-1e-6, 0, 1e-6)]
        values = [value for value in (low, high, *beside) if low <= value <= high]
        if any(all(condition.holds(value, target) for condition, target in targets.items()) for value in values):
            return
        if any(target > high for target in targets.values()) and high == 1:
            raise InputError(f"It cannot be met: {quantity.words} is never above 1. For 95%, write 0.95 or 95%.")
        limits = f", and it runs from {format_count(low)} to {format_count(high)}" if math.isfinite(high) else ""
        wanted = " and ".join(f"{_COMPARISONS[each.sign][0]}{each.right}" for each in targets)
        raise InputError(f"It cannot be met: {quantity.words} would have to be {wanted}{limits}.")

    def _all_states(self, start: Results) -> Iterable[Results] | None:
        """All the results that the controls can lead to, apart from flips. None if there are too many to try."""
        if "edit" in self.allow:
            return None
        if "map" in self.allow:
            squares = list(product(MAP_TENTHS, repeat=2))
            return [start, *(at_map_square(each, *square) for each in self._flips(start) for square in squares)]
        if "threshold" not in self.allow:
            return [start] if len(start.labels) <= MOST_STATES_TO_TRY else None
        thresholds = distinct_thresholds(curve_of(start)).tolist()
        is_about_the_threshold = any("threshold" in each.left + each.right for each in self.conditions)
        if is_about_the_threshold or len(thresholds) > MOST_STATES_TO_TRY:
            return None
        # A coarse pass comes first, because most goals are met by a whole range of thresholds.
        return (start.at_threshold(value) for value in (*thresholds[:: len(thresholds) // 20 + 1], *thresholds))

    def _flips(self, results: Results) -> Iterable[Results]:
        return map(results.with_positive, results.labels) if "flip" in self.allow else [results]

    def _is_met_by_any(self, states: Iterable[Results]) -> bool:
        return any(self.shortfall(each) is None for state in states for each in self._flips(state))


def _edits_keeping_totals(start: Results, targets: Sequence[float]) -> Iterator[ConfusionMatrix]:
    """A spread of the matrices that a learner can reach without adding or removing a case by hand."""
    matrix = start.matrix
    if start.positive is not None and 0 < prevalence_of(matrix, start.positive) < 1:
        yield from (with_prevalence(matrix, start.positive, share) for share in targets if 0 < share < 1)

    def likely_counts(row: int, column: int) -> list[float]:
        total, count = float(matrix.actual_totals[row]), matrix.count(row, column)
        named = [each for target in targets for each in (target, total - target, target * total)]
        counts = [count, 0, total, count - 1, count + 1, *named, *(total * tenth / 10 for tenth in range(10))]
        return [each for each in dict.fromkeys(map(round, counts)) if 0 <= each <= total]

    if len(matrix) == 2:
        for first, second in product(likely_counts(0, 0), likely_counts(1, 1)):
            yield with_cases_moved(with_cases_moved(matrix, (0, 0), first), (1, 1), second)
        return
    rows = range(len(matrix))
    yield matrix.with_counts(rows, rows, matrix.actual_totals)
    for row, column in product(rows[:6], repeat=2):
        yield from (with_cases_moved(matrix, (row, column), count) for count in likely_counts(row, column))
