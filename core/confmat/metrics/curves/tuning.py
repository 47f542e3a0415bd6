"""The best threshold for a goal, and what that way of choosing achieves on rows that it has not seen."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from confmat.matrix import Floats, Indexes
from confmat.metrics.arithmetic import sums_by
from confmat.metrics.curves.curve import Curve
from confmat.metrics.curves.goals import Goal
from confmat.metrics.curves.scores import Scores
from confmat.metrics.curves.thresholds import roundest
from confmat.metrics.outcomes import Outcomes
from confmat.structs import Frozen

FOLDS = 10
_MOST_REPEATS, _ROWS_FOR_ONE_REPEAT = 10, 20_000
_MOST_STEPS = 2_000
"""Among more distinct scores, the folds choose from this many of each class, and this many around the best."""


class Tuner(Frozen, eq=False):
    scores: Scores
    owner: str
    """The class that a high score means."""
    flipped: bool = False
    """The other class is the positive one."""
    unscored: tuple[float, float] = (0.0, 0.0)
    """The owner's rows and the other rows that have no score, and so no prediction at any threshold."""

    @cached_property
    def _curve(self) -> Curve:
        return self.scores.curve(self.owner)

    @cached_property
    def _candidates(self) -> Floats:
        """One threshold for each way to decide, rising: every finite score, and one past them all."""
        curve = self._curve
        values = np.concatenate([curve.positive.values, curve.negative.values])
        values.sort(kind="stable")  # This merges the two sorted halves.
        values = values[np.isfinite(values) & np.append(True, values[1:] != values[:-1])]
        return np.append(values, curve.step(curve.high, 1, fine=True))

    def at(self, threshold: float | Floats) -> Outcomes:
        """The counts as the matrix shows them."""
        return self._as_shown(self._curve.at(threshold))

    def best(self, goal: Goal) -> float | None:
        """The shortest number that makes the best decisions. None if no threshold meets the limits."""
        place = goal.choose(self.at(self._candidates))
        return None if place is None else self._short_threshold(self._candidates, place)

    def reach(self) -> Outcomes:
        """The counts at every threshold."""
        return self.at(self._candidates)

    def held_out(self, goal: Goal, threshold: float) -> list[Outcomes]:
        """For each repeat of a cross-validation, the counts when each fold is decided by a threshold from the others.

        `threshold` is the best for all rows. The list is empty where the rows cannot be split.
        """
        if not self.scores.has_row_counts:
            return []
        grid = self._grid(threshold)
        # Step 0 holds the scores under every threshold.
        steps = np.searchsorted(grid, self.scores.score_for(self.owner), "right")
        cells = np.where(self.scores.rows_of(self.owner), 0, len(grid) + 1) + steps
        repeats = min(_MOST_REPEATS, -(-_ROWS_FOR_ONE_REPEAT // len(cells)))
        found = []
        for counts in self._splits(cells, 2 * (len(grid) + 1), repeats):
            folds = counts[counts.any(axis=1)].reshape(-1, 2, len(grid) + 1)
            if (folds.any(axis=2).sum(axis=0) < 2).any():  # A fold would be decided without one of the classes.
                return []
            found.append(self._across_folds(goal, grid, folds))
        return found

    def _grid(self, threshold: float) -> Floats:
        every, curve = self._candidates, self._curve
        if len(every) <= 3 * _MOST_STEPS:
            return every
        at = int(np.searchsorted(every, threshold))
        near = every[max(at - _MOST_STEPS // 2, 0) : at + _MOST_STEPS // 2]
        grid = np.unique([*curve.positive.sample(_MOST_STEPS), *curve.negative.sample(_MOST_STEPS), *near, every[-1]])
        return np.asarray(grid[np.isfinite(grid)])

    def _splits(self, cells: Indexes, size: int, repeats: int) -> Iterator[Floats]:
        """For each repeat, the weight in each fold's cells. The order of the rows does not matter."""
        random, weights, design = np.random.default_rng(0), self.scores.weights, self.scores.design
        if design is None:
            totals = np.bincount(cells, weights, size).astype(np.int64)
            yield from (_dealt(totals, random) for _ in range(repeats))
            return
        # A row with a sampling weight stays whole, and so does a cluster.
        units = np.arange(len(cells)) if design.clusters is None else design.clusters
        units = np.unique(units, return_inverse=True)[1]
        has_owner = np.bincount(units, cells < size // 2) > 0
        order = np.lexsort((np.bincount(units, design.weights), np.bincount(units, cells)))
        for _ in range(repeats):
            shuffled = random.permutation(order)
            folds = np.empty(len(order), dtype=np.int64)
            folds[shuffled[np.argsort(has_owner[shuffled], kind="stable")]] = np.arange(len(order)) % FOLDS
            yield sums_by(folds[units] * size + cells, design.weights, FOLDS * size).reshape(FOLDS, size)

    def _across_folds(self, goal: Goal, grid: Floats, folds: Floats) -> Outcomes:
        """`folds` has the weight by fold, class and step."""
        whole, totals = folds.sum(axis=0), np.zeros(4)
        for fold in folds:
            rest = np.where(np.isclose(whole, fold, rtol=1e-12, atol=0), 0.0, whole - fold)
            places = np.append(np.flatnonzero(rest[:, 1:-1].any(axis=0)), len(grid) - 1)
            share = float(rest.sum() / whole.sum())
            place = goal.choose(self._as_shown(_counts_at(rest, places), share), share, or_nearest=True)
            assert place is not None
            threshold = self._short_threshold(grid[places], place)
            counts = _counts_at(fold, np.searchsorted(grid, threshold))
            totals += (counts.tp, counts.fn, counts.fp, counts.tn)
        return self._as_shown(Outcomes(*totals))

    def _short_threshold(self, candidates: Floats, place: int) -> float:
        under = candidates[place - 1] if place else self._curve.just_under_lowest
        return roundest(float(under), float(candidates[place]))

    def _as_shown(self, counts: Outcomes, share: float = 1.0) -> Outcomes:
        positives, negatives = (share * each for each in self.unscored)
        shown = Outcomes(counts.tp, counts.fn + positives, counts.fp, counts.tn, positives, negatives)
        return shown.flipped() if self.flipped else shown


def _counts_at(weights: Floats, places: Indexes | np.integer) -> Outcomes:
    """The counts at these places of the grid, given the weight by class and step."""
    below = np.cumsum(weights, axis=1)
    return Outcomes(
        below[0, -1] - below[0, places], below[0, places], below[1, -1] - below[1, places], below[1, places]
    )


def _dealt(totals: Indexes, random: np.random.Generator) -> Floats:
    """Each cell's rows shared out at random among the folds, with each class spread evenly."""
    classes = totals.reshape(2, -1)
    if totals.sum() > _ROWS_FOR_ONE_REPEAT:  # So many rows spread evenly by chance, unless a class is rare.
        parts = [
            random.multinomial(each, np.full(FOLDS, 1 / FOLDS)).T
            if each.sum() > _ROWS_FOR_ONE_REPEAT / 2
            else _dealt_in_turn(each, 0, random)
            for each in classes
        ]
    else:
        parts = [_dealt_in_turn(classes[0], 0, random), _dealt_in_turn(classes[1], int(classes[0].sum()), random)]
    return np.hstack(parts).astype(np.float64)


def _dealt_in_turn(totals: Indexes, first_fold: int, random: np.random.Generator) -> Indexes:
    cells = random.permutation(np.repeat(np.arange(len(totals)), totals))
    folds = (np.arange(len(cells)) + first_fold) % FOLDS
    return np.bincount(folds * len(totals) + cells, minlength=FOLDS * len(totals)).reshape(FOLDS, -1)
