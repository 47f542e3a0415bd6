"""One policy for division and for rounding error, for scalars and arrays alike."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias, TypeVar, TypeVarTuple

import numpy as np

Numbers: TypeAlias = Any
"""A float, or an array of them: one for each class, threshold or perturbed matrix."""

_DUST = 1e-13

Owner = TypeVar("Owner")
Result = TypeVar("Result")
Keys = TypeVarTuple("Keys")


def ratio(top: Numbers, bottom: Numbers) -> Numbers:
    """NaN, for undefined, wherever `bottom` is zero."""
    with np.errstate(over="ignore"):
        return top / np.where(bottom > 0, bottom, np.nan)


def difference(first: Numbers, second: Numbers) -> Numbers:
    """`first - second`, and exactly zero where only rounding error tells them apart."""
    gap = first - second
    return np.where(np.abs(gap) <= _DUST * np.abs(first), 0.0, gap)[()]


def remembered(compute: Callable[[Owner, *Keys], Result]) -> Callable[[Owner, *Keys], Result]:
    """Keep each result on the immutable first argument, as `cached_property` does, so that it dies with it."""

    @wraps(compute)
    def recall(owner: Owner, /, *keys: *Keys) -> Result:
        kept: dict[object, Result] = vars(owner).setdefault("_remembered", {})
        if (compute, keys) not in kept:
            kept[compute, keys] = compute(owner, *keys)
        return kept[compute, keys]

    return recall
