"""The columns as the search sees them, and the best condition that each offers for a set of rows.

Every condition has a cost: minus the log of its share of a prior over all the conditions that there are. The shares add
up to at most 1, so a condition that is tested at its share of the false alarms keeps the whole search honest.

Where the evidence is strong that cost is no hurdle, and fussy conditions would win by a hair. So each further cut,
value or word also forfeits a share of the evidence.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from confmat.analysis.causes.cuts import Cuts, cuts_of
from confmat.analysis.causes.significance import Flags, Outcomes, rough_ratios
from confmat.explain.conditions import Between, Condition, HasWord, OneOf, Subject, Value
from confmat.matrix import Floats, Indexes
from confmat.structs import Frozen, Keyed

if TYPE_CHECKING:
    from numpy.typing import NDArray

Codes: TypeAlias = "NDArray[np.integer[Any]]"

MOST_VALUES = 30
MOST_EXCLUDED = 3
MOST_WORDS = 6
_EPOCH = datetime(1970, 1, 1)
# Each shape's share of a numeric column's prior. A pair of cuts can be drawn in either order.
_TAIL, _BAND, _OUTSIDE, _BLANK, _FILLED = (-math.log(share) for share in (0.27, 2 * 0.3, 2 * 0.04, 0.1, 0.02))
_NEGATED = 0.15
_KEPT_PER_CUT, _KEPT_PER_VALUE, _KEPT_PER_WORD = 0.93, 0.975, 0.87


class Choice(Keyed):
    """A condition on one feature."""

    feature: Feature
    codes: tuple[int, ...]
    """The values or words or, for a range, the first bin and the one after the last."""
    negated: bool = False
    cost: float = 0
    kept: float = 1
    """The share of the evidence that counts in its favour against simpler conditions."""

    def _key(self) -> tuple[object, ...]:
        return self.feature, self.codes, self.negated


class Scope(Frozen, eq=False):
    """The rows among which a further condition is sought."""

    outcomes: Outcomes
    rows: Indexes
    totals: Floats
    """The rows, errors and expected errors of all the rows that a cause is compared with, its own included."""

    @cached_property
    def amounts(self) -> tuple[Floats | None, Indexes, Floats]:
        """The rows' weights, the places of the errors among them, and their expected errors."""
        outcomes, rows = self.outcomes, self.rows
        sizes = None if outcomes.weights is None else outcomes.sizes[rows]
        return sizes, np.flatnonzero(outcomes.wrong[rows]), outcomes.expected[rows]

    @cached_property
    def sums(self) -> Floats:
        return sums_of(self.outcomes, self.rows)

    @cached_property
    def inside(self) -> Flags:
        inside = np.zeros(len(self.outcomes), dtype=bool)
        inside[self.rows] = True
        return inside

    def histogram(self, codes: Codes, size: int) -> Floats:
        """The rows, errors and expected errors for each code."""
        sizes, wrong, expected = self.amounts
        here = (codes if len(self.rows) == len(codes) else codes.take(self.rows)).astype(np.intp)
        errors = np.bincount(here.take(wrong), None if sizes is None else sizes[wrong], size)
        return np.array([np.bincount(here, sizes, size), errors, np.bincount(here, expected, size)])


def sums_of(outcomes: Outcomes, rows: Indexes) -> Floats:
    return np.array([amount[rows].sum() for amount in (outcomes.sizes, outcomes.errors, outcomes.expected)])


class Ranges(Frozen, eq=False):
    """Numbers or times, in bins: offers tails, bands, both tails, and blanks."""

    subject: Subject
    codes: Codes
    """Each row's bin. Blanks come after the last."""
    cuts: Cuts
    is_time: bool = False

    @classmethod
    def of(cls, subject: Subject, values: Floats, is_time: bool = False) -> Ranges:
        """`values` are NaN where blank, and at least one is finite. Times are in seconds."""
        order = np.argsort(values)
        rising = values[order]
        cuts = cuts_of(rising[np.isfinite(rising)], is_time)
        starts = np.searchsorted(rising, np.append(cuts.points, np.nan))
        codes = np.empty(len(values), dtype=np.uint8)
        codes[order] = np.repeat(np.arange(len(starts) + 1), np.diff(starts, prepend=0, append=len(values)))
        return cls(subject, codes, cuts, is_time)

    @property
    def bins(self) -> int:
        return len(self.cuts.points) + 1

    def halves(self) -> Flags:
        return self.codes < self.bins // 2

    def holds(self, choice: Choice, rows: Indexes) -> Flags:
        codes, (first, stop) = self.codes[rows], choice.codes
        within = (codes >= first) & (codes < stop)
        holding: Flags = ~within & (codes < self.bins) if choice.negated else within
        return holding

    def best(self, scope: Scope, spread: float, thorough: bool) -> list[tuple[float, Choice]]:
        """The best conditions, each after its rough ratio less its cost. `spread` is the design effect."""
        running = np.zeros((3, self.bins + 2))
        np.cumsum(scope.histogram(self.codes, self.bins + 1), axis=1, out=running[:, 1:])
        # Among all rows a narrow band may stand out. Among some, a rough cut will do until the thorough look.
        tried = _intervals(
            self.bins, None if thorough else 1 if len(scope.rows) == len(self.codes) else self.bins // 32
        )
        sums = running.take(tried.stops, axis=1) - running.take(tried.firsts, axis=1)
        costs = tried.costs + self._edge_costs.take(tried.firsts) + self._edge_costs.take(tried.stops)

        def best_of(sums: Floats, costs: Floats, negated: bool) -> tuple[float, Choice]:
            scores = rough_ratios(sums, scope.totals) * (tried.kept / spread) - costs
            at = int(scores.argmax())
            codes = int(tried.firsts[at]), int(tried.stops[at])
            return float(scores[at]), Choice(self, codes, negated, costs[at], tried.kept[at])

        found = [best_of(sums, costs, negated=False)]
        if thorough:
            outside = np.where(tried.kept < 1, costs - _BAND + _OUTSIDE, np.inf)
            found.append(best_of(running[:, self.bins, None] - sums, outside, negated=True))
        return found

    @cached_property
    def _edge_costs(self) -> Floats:
        return np.concatenate([[0], self.cuts.costs, [0, 0]])

    def fitted(self, choice: Choice) -> int:
        """How many parts of the condition were fitted to the errors."""
        return sum(0 < edge < self.bins for edge in choice.codes) if self.bins > 12 else 0

    def condition(self, choice: Choice) -> Condition:
        first, stop = choice.codes
        if first == self.bins or (first, stop) == (0, self.bins):
            return OneOf(self.subject, (None,), negated=first == 0)
        only = float(self.cuts.only_values[first])
        if stop == first + 1 and not math.isnan(only) and self.subject.measure == "value":
            return OneOf(self.subject, (self._value(only),), choice.negated)
        low = self._value(self.cuts.points[first - 1]) if first else None
        high = self._value(self.cuts.points[stop - 1]) if stop < self.bins else None
        return Between(self.subject, low, high, self.cuts.whole, choice.negated)

    def _value(self, number: float) -> float | datetime:
        return _EPOCH + timedelta(seconds=float(number)) if self.is_time else float(number) + 0.0


class _Intervals(NamedTuple):
    """Ranges of bins to try, the blanks last."""

    firsts: Indexes
    stops: Indexes
    costs: Floats
    """Those of their shapes, without their cuts."""
    kept: Floats


@lru_cache(256)
def _intervals(bins: int, finest: int | None) -> _Intervals:
    """All ranges or, for a quick look, the tails and at each scale from `finest` the bands of up to four steps.

    One of those is near any range.
    """
    if finest is None or bins <= 16:
        firsts, stops = np.triu_indices(bins + 1, 1)
    else:
        finest = max(1, finest)
        cuts = np.array(sorted({*range(0, bins, finest), 1, 2, 4, bins - 4, bins - 2, bins - 1}))
        pairs = [(np.zeros_like(cuts[1:]), cuts[1:]), (cuts, np.full_like(cuts, bins))]
        for step in finest * 2 ** np.arange(int(math.log2(bins / finest)) - 1):
            for width in (1, 2, 3, 4) if step == finest else (3, 4):
                starts = np.arange(step, bins - width * step, step)
                pairs.append((starts, starts + width * step))
        firsts, stops = (np.concatenate(side) for side in zip(*pairs, strict=True))
    open_ends = (firsts == 0).astype(int) + (stops == bins)
    costs = np.append(np.choose(open_ends, [_BAND, _TAIL, _FILLED]), _BLANK)
    kept = np.append(np.where(open_ends == 0, _KEPT_PER_CUT, 1), 1)
    return _Intervals(np.append(firsts, bins), np.append(stops, bins + 1), costs, kept)


class Categories(Frozen, eq=False):
    """Values with no order: offers one, a set, and all but a few."""

    subject: Subject
    codes: Codes
    """Each row's place among the values. Values too rare to be listed come after the last."""
    values: Sequence[Value]
    is_truth: bool = False
    """The true classes explain nothing alone, but a cause may hold in just one."""

    def halves(self) -> Flags:
        is_even: Flags = self.codes % 2 == 0
        return is_even

    def holds(self, choice: Choice, rows: Indexes) -> Flags:
        chosen = np.zeros(len(self.values) + 1, dtype=bool)
        chosen[[*choice.codes, *(self._blank if choice.negated else ())]] = True
        holding: Flags = (~chosen if choice.negated else chosen)[self.codes[rows]]
        return holding

    def best(self, scope: Scope, spread: float, thorough: bool) -> list[tuple[float, Choice]]:
        histogram = scope.histogram(self.codes, len(self.values) + 1)[:, :-1]
        order = _most_excess_first(histogram)
        included, excluded = self._set_costs
        worst, best = order[: len(included)], order[::-1][: len(excluded) + 1]
        best = best[best != self._blank[0]] if self._blank else best
        filled = scope.sums - histogram[:, self._blank].sum(axis=1)
        sums = [histogram[:, worst].cumsum(axis=1), filled[:, None] - histogram[:, best[: len(excluded)]].cumsum(1)]
        costs = np.append(included, excluded)
        kept = _KEPT_PER_VALUE ** np.append(np.arange(len(included)), np.arange(len(excluded)))
        scores = rough_ratios(np.hstack(sums), scope.totals) * kept / spread - costs
        at = int(scores.argmax())
        codes = worst[: at + 1] if at < len(included) else best[: at - len(included) + 1]
        choice = Choice(self, tuple(sorted(codes.tolist())), at >= len(included), costs[at], kept[at])
        return [(float(scores[at]), choice)]

    def only(self, code: int) -> Choice:
        return Choice(self, (code,), False, float(self._set_costs[0][0]))

    @cached_property
    def _blank(self) -> list[int]:
        return [code for code, value in enumerate(self.values) if value is None]

    @cached_property
    def _set_costs(self) -> tuple[Floats, Floats]:
        """The cost of a set of each size, from 1, of values that are included and of values that are excluded."""
        count = len(self.values)
        included = 1 if self.is_truth else max(1, min(MOST_VALUES, (count + 1) // 2, count - 1))
        excluded = 0 if self.is_truth else min(MOST_EXCLUDED, (count - len(self._blank) - 1) // 2)
        sizes = [*range(1, included + 1), *range(1, excluded + 1)]
        shares = np.array([1 / (size * (size + 1)) for size in sizes])
        shares[included:] *= _NEGATED
        costs = np.array([math.log(math.comb(count, size)) for size in sizes]) - np.log(shares / shares.sum())
        return costs[:included], costs[included:]

    def fitted(self, choice: Choice) -> int:
        return len(choice.codes) - 1

    def condition(self, choice: Choice) -> Condition:
        return OneOf(self.subject, tuple(self.values[code] for code in choice.codes), choice.negated)


class Words(Frozen, eq=False):
    """Text, as pairs of a row and a word in it: offers a word, any of a few, and the lack of one."""

    subject: Subject
    rows: Codes
    codes: Codes
    """Sorted, so that each word's rows lie together."""
    words: Sequence[str]
    size: int
    """The number of rows, with and without words."""

    def halves(self) -> Flags:
        return self._having([int(np.abs(np.diff(self._starts) - self.size / 4).argmin())])

    def holds(self, choice: Choice, rows: Indexes) -> Flags:
        having = self._having(choice.codes)[rows]
        return ~having if choice.negated else having

    def histogram(self, scope: Scope) -> Floats:
        outcomes = scope.outcomes
        kept = np.flatnonzero(scope.inside.take(self.rows))
        rows, codes = self.rows.take(kept).astype(np.intp), self.codes.take(kept).astype(np.intp)
        amounts = (None if outcomes.weights is None else outcomes.sizes, outcomes.errors, outcomes.expected)
        return np.array([np.bincount(codes, None if by is None else by[rows], len(self.words)) for by in amounts])

    def best(self, scope: Scope, spread: float, thorough: bool) -> list[tuple[float, Choice]]:
        histogram = self.histogram(scope)
        found = []
        for negated, share in ((True, _NEGATED), (False, (1 - _NEGATED) / 2)):
            costs = self._costs - math.log(share)
            sums = scope.sums[:, None] - histogram if negated else histogram
            scores = rough_ratios(sums, scope.totals) / spread - costs
            at = int(scores.argmax())
            found.append((float(scores[at]), Choice(self, (at,), negated, float(costs[at]))))
        if thorough:
            found.append(self._widened(scope, spread, np.argsort(-scores)[: 3 * MOST_WORDS].tolist(), found[-1]))
        return found

    def _widened(
        self, scope: Scope, spread: float, likeliest: list[int], best: tuple[float, Choice]
    ) -> tuple[float, Choice]:
        """The best word, with each other that brings in enough further errors to pay for itself."""
        for code in likeliest:
            codes = sorted({*best[1].codes, code})
            size = len(codes)
            if size == len(best[1].codes) or size > MOST_WORDS:
                continue
            share = (1 - _NEGATED) / (size * (size + 1)) * math.factorial(size)
            cost = float(self._costs[codes].sum()) - math.log(share)
            sums = sums_of(scope.outcomes, np.flatnonzero(self._having(codes) & scope.inside))
            kept = _KEPT_PER_WORD ** (size - 1)
            score = float(rough_ratios(sums[:, None], scope.totals)[0]) * kept / spread - cost
            if score > best[0]:
                best = score, Choice(self, tuple(codes), False, cost, kept)
        return best

    def _having(self, codes: Sequence[int]) -> Flags:
        having = np.zeros(self.size, dtype=bool)
        for code in codes:
            having[self.rows[self._starts[code] : self._starts[code + 1]]] = True
        return having

    @cached_property
    def _starts(self) -> Indexes:
        return np.searchsorted(self.codes, np.arange(len(self.words) + 1))

    @cached_property
    def _costs(self) -> Floats:
        """A common word gets more of the prior, since it could account for more errors."""
        shares = np.sqrt(np.diff(self._starts))
        costs: Floats = -np.log(shares / shares.sum())
        return costs

    def fitted(self, choice: Choice) -> int:
        return len(choice.codes) - 1

    def condition(self, choice: Choice) -> Condition:
        return HasWord(self.subject, tuple(self.words[code] for code in choice.codes), choice.negated)


Feature: TypeAlias = Ranges | Categories | Words


def _most_excess_first(histogram: Floats) -> Indexes:
    _, errors, expected = histogram
    return np.argsort((expected - errors) / np.sqrt(expected + 1), kind="stable")
