"""One policy for division and for rounding error, for scalars and arrays alike."""

from typing import Any, TypeAlias

import numpy as np

from confmat.matrix import Floats, Indexes

Numbers: TypeAlias = Any
"""A float, or an array of them: one for each class, threshold or perturbed matrix."""

_ROUNDING_ERROR = 1e-13
_POWERS_OF_TEN = 10.0 ** np.arange(60)


def ratio(top: Numbers, bottom: Numbers) -> Numbers:
    """`top / bottom`, and NaN, which stands for undefined, wherever `bottom` is zero."""
    with np.errstate(over="ignore"):
        return top / np.where(bottom > 0, bottom, np.nan)


def ratio_or_zero(top: Numbers, bottom: Numbers) -> Floats:
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))


def difference(first: Numbers, second: Numbers) -> Numbers:
    """`first - second`, and exactly zero where only rounding error tells them apart."""
    gap = first - second
    return np.where(np.abs(gap) <= _ROUNDING_ERROR * np.abs(first), 0.0, gap)[()]


def as_doubles(numbers: np.ndarray) -> Floats:
    """A new array of float64, in which a float32 goes by its digits. Widened directly, 0.7 would fall short of 0.7."""
    doubles: Floats = np.add(numbers, 0.0, dtype=np.float64)  # Adding also turns -0.0 into 0.0.
    if numbers.dtype.kind != "f" or numbers.itemsize > 4:
        return doubles
    left = np.flatnonzero(np.isfinite(doubles) & (doubles != 0))
    decimals = 5 - np.floor(np.log10(np.abs(doubles[left]))).astype(np.int64)
    for _ in range(4):  # Six digits may do, and nine always do.
        up, down = _POWERS_OF_TEN[np.maximum(decimals, 0)], _POWERS_OF_TEN[np.maximum(-decimals, 0)]
        rounded = np.rint(doubles[left] * up / down) * down / up
        with np.errstate(over="ignore"):
            fits = rounded.astype(np.float32) == numbers[left]
        doubles[left[fits]] = rounded[fits]
        left, decimals = left[~fits], decimals[~fits] + 1
    return doubles


def sums_by(groups: Indexes, values: Numbers, size: int) -> Floats:
    """The sum of the values in each group, for at least `size` groups. Where `values` is None, each is 1."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)
