"""What a threshold is chosen for: a quantity to make best, within limits on others."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from confmat.errors import InputError
from confmat.matrix import Floats
from confmat.metrics.arithmetic import Numbers, ratio
from confmat.metrics.outcomes import Outcomes
from confmat.structs import Frozen

_SLACK = 1e-12


class Quantity(Frozen):
    """Anything that the four counts give: a metric, the number of alerts, or a cost."""

    id: str
    name: str
    """As it is written in the middle of a sentence."""
    of_outcomes: Callable[[Outcomes], Numbers]
    higher_is_better: bool | None
    is_total: bool = False
    """It grows with the number of rows."""


class Limit(NamedTuple):
    quantity: Quantity
    operator: str
    number: float

    def shortfalls(self, counts: Outcomes, share: float = 1.0) -> Floats:
        """How far each candidate is from meeting it; 0 where it does. The counts are of this `share` of all rows."""
        values = np.asarray(self.quantity.of_outcomes(counts)) / (share if self.quantity.is_total else 1.0)
        scale = max(abs(self.number), 1.0)
        margins = (values - self.number if ">" in self.operator else self.number - values) / scale
        margins = margins + (_SLACK if "=" in self.operator else -_SLACK)
        return np.asarray(np.nan_to_num(np.maximum(-margins, 0.0), nan=np.inf, posinf=np.inf))

    def __str__(self) -> str:
        operator = {">=": "≥", "<=": "≤"}.get(self.operator, self.operator)
        return f"{self.quantity.name} {operator} {self.number:,.10g}"


class Goal(Frozen):
    sought: Quantity
    limits: Sequence[Limit] = ()

    def __post_init__(self) -> None:
        if self.sought.higher_is_better is None:
            name = re.sub(r"^.", lambda first: first[0].upper(), self.sought.name)
            raise InputError(f"{name} has no best value. Try f1 or informedness, and put a limit on this.")

    @property
    def quantities(self) -> list[Quantity]:
        return list({each.id: each for each in (self.sought, *(limit.quantity for limit in self.limits))}.values())

    def choose(self, counts: Outcomes, share: float = 1.0, or_nearest: bool = False) -> int | None:
        """The place of the best candidate within the limits, or None. Ties go to fewer errors.

        With `or_nearest`, the one that comes nearest to the limits stands in where none meets them.
        """
        merits = np.asarray(self.sought.of_outcomes(counts), dtype=np.float64)
        merits = merits if self.sought.higher_is_better else -merits
        shortfalls = sum((limit.shortfalls(counts, share) for limit in self.limits), np.zeros(len(merits)))
        if or_nearest:
            merits = np.nan_to_num(merits, nan=-np.inf)
        merits = np.where(shortfalls <= (shortfalls.min() if or_nearest else 0), merits, np.nan)
        if np.isnan(merits).all():
            return None
        tied = np.flatnonzero(merits >= np.nanmax(merits) - _SLACK)
        return int(tied[np.argmin(counts.fn[tied] + counts.fp[tied])])

    def __str__(self) -> str:
        best = "least" if self.sought.is_total else "best"
        limits = " and ".join(map(str, self.limits))
        return f"the {best} {self.sought.name}" + (f" with {limits}" if limits else "")


ALERTS = Quantity("alerts", "alerts", lambda counts: counts.predicted_positives, None, is_total=True)
# With a confidence, the positives are the right answers, and those predicted positive are the answers that are kept.
COVERAGE = Quantity("coverage", "coverage", lambda counts: ratio(counts.predicted_positives, counts.n), True)
KEPT_ACCURACY = Quantity(
    "kept_accuracy", "kept accuracy", lambda counts: ratio(counts.tp, counts.predicted_positives), True
)


def cost(miss: float, false_alarm: float) -> Quantity:
    name = f"cost at {miss:g} a miss and {false_alarm:g} a false alarm"
    return Quantity("cost", name, lambda counts: miss * counts.fn + false_alarm * counts.fp, False, is_total=True)
