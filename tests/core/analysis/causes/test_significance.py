"""The test behind each cause, against independent oracles."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from confmat.analysis.causes.cuts import MOST_BINS, cuts_of
from confmat.analysis.causes.features import Categories, Ranges
from confmat.analysis.causes.sample import cap_for
from confmat.analysis.causes.search import FALSE_ALARMS, search
from confmat.analysis.causes.significance import Outcomes, log_tail
from confmat.explain.conditions import Subject


def rows_with_a_cause(seed, size=3_000):
    rng = np.random.default_rng(seed)
    strata = rng.integers(0, 4, size)
    inside = rng.random(size) < 0.1 + 0.1 * strata
    return rng.random(size) < 0.04 + 0.06 * strata + 0.1 * inside, strata, inside


@pytest.mark.parametrize("seed", range(3))
def test_the_ratio_is_that_of_a_logistic_regression_with_an_intercept_for_each_class(seed):
    wrong, strata, inside = rows_with_a_cause(seed)
    classes = np.eye(4)[strata]
    without, with_cause = (sm.Logit(wrong, x).fit(disp=0).llf for x in (classes, np.column_stack([classes, inside])))
    outcomes = Outcomes(wrong, strata)
    assert outcomes.likelihood_ratio(np.flatnonzero(inside)) == pytest.approx(with_cause - without, rel=0.005)
    assert outcomes.likelihood_ratio(np.flatnonzero(~inside)) == 0


def test_for_classes_of_two_rows_the_ratio_is_that_of_a_sign_test():
    # In 30 pairs the row inside is the wrong one, and in 10 the row outside.
    wrong = np.array([True, False] * 30 + [False, True] * 10)
    expected = 30 * np.log(30 / 20) + 10 * np.log(10 / 20)
    assert Outcomes(wrong, np.arange(80) // 2).likelihood_ratio(np.arange(0, 80, 2)) == pytest.approx(expected, 0.005)


def test_counts_are_repeats_and_neither_sampling_weights_nor_copies_add_certainty():
    wrong, strata, inside = rows_with_a_cause(0)
    rows, size = np.flatnonzero(inside), len(wrong)
    once = Outcomes(wrong, strata).likelihood_ratio(rows)
    assert Outcomes(wrong, strata, np.full(size, 5.0)).likelihood_ratio(rows) == pytest.approx(5 * once, rel=0.01)
    assert Outcomes(wrong, strata, np.full(size, 5.0), False).likelihood_ratio(rows) == pytest.approx(once, rel=0.1)
    copies = Outcomes(np.tile(wrong, 5), np.tile(strata, 5), clusters=np.tile(np.arange(size), 5))
    assert copies.likelihood_ratio(np.flatnonzero(np.tile(inside, 5))) == pytest.approx(once, rel=0.1)


@pytest.mark.parametrize("z", [-3, 0, 2, 12, 29.9, 30, 200])
def test_the_normal_tail(z):
    assert log_tail(z) == pytest.approx(stats.norm.logsf(z), rel=1e-5)


def test_false_alarms_over_the_whole_search_stay_under_the_limit():
    rng, size, trials = np.random.default_rng(0), 600, 200
    features = [Ranges.of(Subject(f"x{place}"), rng.normal(size=size)) for place in range(3)]
    features += [Categories(Subject(f"c{k}"), rng.integers(0, k, size), list(map(str, range(k)))) for k in (2, 5, 30)]
    strata = rng.integers(0, 3, size)
    draws = (Outcomes(rng.random(size) < 0.1 + 0.1 * strata, strata) for _ in range(trials))
    assert sum(next(search(outcomes, features), None) is not None for outcomes in draws) <= FALSE_ALARMS * trials


def test_extra_errors_are_not_inflated_where_luck_decides_what_is_found():
    rng, size = np.random.default_rng(0), 1_500
    values = rng.normal(size=(4, size))
    features = [Ranges.of(Subject(f"x{place}"), column) for place, column in enumerate(values)]
    rise = 0.1 * (values[0] > 1.3)
    claimed = counted = real = 0
    for _ in range(100):
        wrong = rng.random(size) < 0.1 + rise
        if found := next(search(Outcomes(wrong, np.zeros(size, dtype=int)), features), None):
            extra = wrong[found.rows].sum() - len(found.rows) * np.delete(wrong, found.rows).mean()
            counted, claimed = counted + extra, claimed + extra * found.share_not_luck
            real += rise[found.rows].sum()
    assert counted > 1.3 * real
    assert 0.7 * real < claimed < 1.05 * real


@pytest.mark.parametrize("scale", [1e-9, 0.01, 1, 1e4, 1e18])
def test_cuts_are_round_rising_and_share_a_prior_of_one(scale):
    values = np.sort(np.random.default_rng(1).normal(size=5_000) * scale)
    cuts = cuts_of(values)
    assert 200 < len(cuts.points) < MOST_BINS
    assert (np.diff(cuts.points) > 0).all()
    assert {0, scale} <= set(cuts.points.tolist())
    assert np.exp(-cuts.costs).sum() == pytest.approx(1)


def test_a_common_value_among_many_has_a_bin_of_its_own():
    values = np.sort(np.append(np.random.default_rng(1).normal(size=5_000), [0.123] * 300))
    assert 0.123 in cuts_of(values).only_values


def test_a_cap_spends_the_budget_and_spares_the_small():
    sizes = np.array([900_000.0, 50, 99_000, 950])
    assert np.minimum(sizes, cap_for(sizes, 11_000)).tolist() == [5_000, 50, 5_000, 950]
