"""The search for sets of rows, each given by up to three conditions, that have too many errors."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from confmat.analysis.causes.features import Categories, Choice, Feature, Scope, Words, sums_of
from confmat.analysis.causes.significance import Outcomes, share_not_luck, surprise_of
from confmat.explain.conditions import Condition
from confmat.matrix import Indexes
from confmat.structs import Frozen, replace
from confmat.task import current_task

FALSE_ALARMS = 0.05
"""The most that the chance of any cause at all may be, where no column matters."""
SHARES_BY_LENGTH = (0.55, 0.3, 0.15)
"""How the false alarms are shared among causes of one, two and three conditions."""
MOST_CONDITIONS = len(SHARES_BY_LENGTH)
MOST_ROUNDS = 8
BEAM = 6
SHORTLIST = 40
"""The features that every candidate is tried with. Only the best candidates are tried with all."""
KEPT_PER_CONDITION = 0.84
"""The share of the evidence that counts after each further condition, so that it must add a good deal."""
_TRUTHS_SHARE = 0.1
_MOST_POLISHES = 4
_MOST_ODD, _MOST_DISPERSION = 0.15, 1.5

Choices: TypeAlias = tuple[Choice, ...]


class Candidate(Frozen, eq=False):
    choices: Choices
    rows: Indexes
    ratio: float
    needed: float
    """The surprise at which it is more than chance, given how many others like it were there to be tried."""

    @property
    def is_significant(self) -> bool:
        return surprise_of(self.ratio) > self.needed

    @property
    def merit(self) -> float:
        """What ranks candidates: strong evidence, simply put."""
        kept = math.prod(choice.kept for choice in self.choices) * KEPT_PER_CONDITION ** (len(self.choices) - 1)
        # Only what is over the bar is discounted, so that a true cause which just clears it is not passed over.
        surprise = surprise_of(self.ratio)
        return surprise - self.needed - (1 - kept) * max(0, surprise - self.needed)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """Those on the columns, as against the true class."""
        return tuple(choice.feature.condition(choice) for choice in self.choices if not _is_truth(choice.feature))

    @property
    def label(self) -> str | None:
        """The true class that it is confined to, if any."""
        for choice in self.choices:
            if isinstance(choice.feature, Categories) and choice.feature.is_truth:
                return str(choice.feature.values[choice.codes[0]])
        return None

    @property
    def share_not_luck(self) -> float:
        return share_not_luck(self.ratio, self.needed, sum(choice.feature.fitted(choice) for choice in self.choices))


def search(
    outcomes: Outcomes, features: Sequence[Feature], two_classes: bool = False, clusters: Categories | None = None
) -> Iterator[Candidate]:
    """Significant sets of rows, the clearest first. Each holds up once the ones before it are allowed for.

    `clusters` is the column that marks them, which is not among the features.
    """
    costs = _feature_costs([*features, *filter(None, [clusters])])
    if clusters and (odd := _odd_clusters(outcomes, clusters, costs.pop(clusters))):
        yield odd
        outcomes = outcomes.split_by(odd.rows)
    first_round = this_round = _Round(outcomes, costs)
    for _ in range(MOST_ROUNDS):
        found = this_round.best()
        if found is None:
            return
        if found.label is None:
            yield first_round.in_one_class(found)
        else:
            yield first_round.in_both_classes(found) if two_classes else found
        this_round = _Round(this_round.outcomes.split_by(found.rows), costs)


def _odd_clusters(outcomes: Outcomes, clusters: Categories, cost: float) -> Candidate | None:
    """A few clusters, such as shops, that are far worse while all the others are alike.

    Where clusters differ all round, that some are worse is only to be expected.
    """
    found = _Round(replace(outcomes, clusters=None), {clusters: cost}).best()
    if found is None or found.choices[0].negated or len(found.choices[0].codes) > _MOST_ODD * len(clusters.values):
        return None
    dispersion = outcomes.dispersion_outside(found.rows)
    # Setting the worst aside understates how much clusters differ, so the evidence must hold at twice that.
    is_clear = replace(found, ratio=found.ratio / (2 * max(1, dispersion))).is_significant
    return found if is_clear and dispersion <= _MOST_DISPERSION else None


def _is_truth(feature: Feature) -> bool:
    return isinstance(feature, Categories) and feature.is_truth


def _feature_costs(features: Sequence[Feature]) -> dict[Feature, float]:
    """Each column gets the same share of the prior, and divides it among the ways in which it is searched."""
    ways = Counter(feature.subject.column for feature in features if not _is_truth(feature))
    truths = _TRUTHS_SHARE if any(map(_is_truth, features)) else 0
    return {
        feature: -math.log(truths if _is_truth(feature) else (1 - truths) / len(ways) / ways[feature.subject.column])
        for feature in features
    }


class _Round:
    """A beam search for the one best candidate, which is then improved a condition at a time."""

    def __init__(self, outcomes: Outcomes, costs: dict[Feature, float]) -> None:
        self.outcomes = outcomes
        self.costs = costs
        self.spreads = {
            feature: 1.0 if outcomes.clusters is None else outcomes.design_effect(feature.halves()) for feature in costs
        }
        self.everything = np.arange(len(outcomes))
        self.truth = next((each for each in costs if isinstance(each, Categories) and each.is_truth), None)
        self.shortlist = list(costs)
        self.tested: dict[frozenset[Choice], Candidate] = {}
        self.offers: dict[tuple[frozenset[Choice], bool], dict[Feature, list[tuple[float, Choice]]]] = {}

    def best(self) -> Candidate | None:
        singles = self._extensions((), self.costs)
        self.shortlist = list(dict.fromkeys([*(choices[0].feature for _, choices in singles)]))[:SHORTLIST]
        self.shortlist += filter(_is_truth, self.costs)
        beam = self._best_of(singles)
        finalists = beam[:1]
        beam += self._classes()
        for _ in range(MOST_CONDITIONS - 1):
            longer = []
            for place, parent in enumerate(beam):
                longer += self._extensions(parent.choices, self.shortlist if place else self.costs)
            beam = self._best_of(longer)
            finalists += beam[:1]
        # Polishing gains a few units, which is no help to a candidate that is far behind.
        leader = max((candidate.merit for candidate in finalists), default=0)
        hopeful = [each for each in finalists if each.merit > max(-4, leader - 4 - abs(leader) / 5)]
        found = [candidate for candidate in map(self._polished, hopeful) if candidate.is_significant]
        return max(found, key=lambda candidate: candidate.merit, default=None)

    def in_both_classes(self, candidate: Candidate) -> Candidate:
        """Without its condition on the true class, if the other class does not cancel its errors out."""
        rest = tuple(choice for choice in candidate.choices if not _is_truth(choice.feature))
        wider, residuals = self._test(rest), self.outcomes.residuals
        keeps_its_errors = residuals[wider.rows].sum() >= 0.8 * residuals[candidate.rows].sum()
        return wider if wider.is_significant and keeps_its_errors else candidate

    def in_one_class(self, candidate: Candidate) -> Candidate:
        """With a condition on the true class, if the other classes cancel most of that one's errors out."""
        if self.truth is None or len(candidate.choices) == MOST_CONDITIONS:
            return candidate
        extra = np.bincount(self.truth.codes[candidate.rows], self.outcomes.residuals[candidate.rows])
        if extra.sum() >= extra.max() / 2:
            return candidate
        narrower = self._test((*candidate.choices, self.truth.only(int(extra.argmax()))))
        return narrower if narrower.is_significant else candidate

    def _classes(self) -> list[Candidate]:
        """The classes with the most errors. A column may matter in opposite ways in two, and so not at all overall."""
        if self.truth is None:
            return []
        errors = np.bincount(self.truth.codes, self.outcomes.errors)
        return [self._test((self.truth.only(code),)) for code in np.argsort(-errors)[: BEAM // 2].tolist()]

    def _polished(self, candidate: Candidate) -> Candidate:
        """Each condition is dropped or chosen again in the light of the others, until that gains nothing."""
        for _ in range(_MOST_POLISHES):
            before = candidate
            for choice in before.choices:
                rest = tuple(other for other in candidate.choices if other != choice)
                options = [candidate, self._replaced(rest, choice.feature), self._test(rest) if rest else candidate]
                candidate = max(options, key=lambda option: option.merit)
            if len(candidate.choices) < MOST_CONDITIONS:
                candidate = max(candidate, self._replaced(candidate.choices), key=lambda option: option.merit)
            if candidate is before:
                break
        return candidate

    def _replaced(self, rest: Choices, feature: Feature | None = None) -> Candidate:
        """The best candidate with one condition more, from a thorough look at the likeliest features."""
        likeliest = [choices[-1].feature for _, choices in self._extensions(rest, self.shortlist)[:2]]
        options = self._extensions(rest, dict.fromkeys([*likeliest, *filter(None, [feature])]), thorough=True)
        tested = [self._test(choices) for _, choices in options[:4]]
        return max(tested or [self._test(rest)], key=lambda option: option.merit)

    def _extensions(
        self, parent: Choices, features: Iterable[Feature], thorough: bool = False
    ) -> list[tuple[float, Choices]]:
        """The parent with each feature's best conditions, by rough merit."""
        in_class = tuple(choice for choice in parent if _is_truth(choice.feature))
        scope = Scope(self.outcomes, self._rows(parent), sums_of(self.outcomes, self._rows(in_class)))
        # Two words can be asked of one text. Two conditions on any other feature are one.
        used = {choice.feature for choice in parent if not isinstance(choice.feature, Words)}
        paid = sum(choice.cost + self.costs[choice.feature] for choice in parent)
        widest = max((self.spreads[choice.feature] for choice in parent), default=1)
        found = []
        task, offers = current_task(), self.offers.setdefault((frozenset(parent), thorough), {})
        for feature in features:
            if feature in used or (_is_truth(feature) and not parent):
                continue
            if feature not in offers:
                task.pause()
                offers[feature] = feature.best(scope, max(self.spreads[feature], math.sqrt(widest)), thorough)
            for score, choice in offers[feature]:
                if math.isfinite(score) and choice not in parent:
                    found.append((score - self.costs[feature] - paid, (*parent, choice)))
        return sorted(found, key=lambda option: -option[0])

    def _best_of(self, options: list[tuple[float, Choices]]) -> list[Candidate]:
        """The next beam: the best by the exact test, no two of them on the same features."""
        distinct: dict[frozenset[Feature], Choices] = {}
        for _, choices in sorted(options, key=lambda option: -option[0]):
            distinct.setdefault(frozenset(choice.feature for choice in choices), choices)
        tested = map(self._test, list(distinct.values())[: 2 * BEAM])
        return sorted(tested, key=lambda candidate: -candidate.merit)[:BEAM]

    def _rows(self, choices: Choices) -> Indexes:
        if not choices:
            return self.everything
        if known := self.tested.get(frozenset(choices)):
            return known.rows
        rows, last = self._rows(choices[:-1]), choices[-1]
        return rows[last.feature.holds(last, rows)]

    def _test(self, choices: Choices) -> Candidate:
        key = frozenset(choices)
        if key not in self.tested:
            current_task().pause()
            rows, length = self._rows(choices), len(choices)
            # The same conditions can be drawn in any order.
            share = FALSE_ALARMS * SHARES_BY_LENGTH[length - 1] * math.factorial(length)
            needed = sum(choice.cost + self.costs[choice.feature] for choice in choices) - math.log(share)
            self.tested[key] = Candidate(choices, rows, self.outcomes.likelihood_ratio(rows), needed)
        return self.tested[key]
