import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats import contingency_tables, inter_rater, proportion

from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, always_reported, available, find_metric, interval, mcnemar_exact, wilson
from confmat.metrics.uncertainty.paired import PairedCounts, paired_change
from scripts import coverage
from tests.core.metrics.rows import Rows, rows, scored, table

pytestmark = pytest.mark.filterwarnings("error")


def bounds(name, evidence):
    return interval(find_metric(name), evidence)


def paired_interval(*arguments):
    found = paired_change(*arguments)
    return found and (found.low, found.high)


def pair(labels, *combinations):
    actual, first, second, counts = np.array(combinations).T
    models = [Evidence(ConfusionMatrix.from_indexes(labels, actual, each, counts), "a") for each in (first, second)]
    return PairedCounts(tuple(labels), actual, first, second, counts * 1.0), *models


@given(st.integers(0, 500), st.integers(1, 500))
def test_wilson_agrees_with_statsmodels(some, others):
    for successes in (some, others):
        expected = proportion.proportion_confint(successes, some + others, method="wilson")
        assert wilson(successes, some + others) == pytest.approx(expected, abs=1e-12)
    assert bounds("recall", table(some, others, 3, 4)) == wilson(some, some + others)
    assert bounds("accuracy", table(some, others, 0, 0)) == wilson(some, some + others)


@pytest.mark.parametrize(
    ("fixed", "broken"),
    [(11, 1), (0, 0), (3, 3), (0, 9), (900, 0), (2400, 2550), (40_000, 40_701), (200_000, 180_000), (1e9, 1.0001e9)],
)
def test_mcnemar_agrees_with_statsmodels(fixed, broken):
    expected = contingency_tables.mcnemar([[0, fixed], [broken, 0]]).pvalue
    assert mcnemar_exact(fixed, broken) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_small_perfect_sample_leaves_doubt(classes):
    actual = np.arange(2 * classes) % classes
    data = Rows(tuple("012"[:classes]), actual, actual, np.ones(len(actual)), np.eye(classes)[actual])
    for evidence in (data.evidence("1"), data.evidence(), data.as_label_sets()):
        for metric in always_reported(evidence):
            low, high = interval(metric, evidence)
            assert high - low > 0.15, metric


@given(rows(weights=("fractional",)))
def test_fractional_counts_get_no_interval(data):
    for evidence in (data.evidence("1"), data.as_label_sets()):
        assert {interval(metric, evidence) for metric in available(evidence)} == {None}


@pytest.mark.parametrize("counts", [[[2830, 1170], [730, 5270]], [[900, 80, 20], [300, 2000, 100], [50, 400, 4000]]])
def test_large_samples_get_the_textbook_interval_for_kappa(counts):
    evidence = Evidence(ConfusionMatrix.from_dense("123"[: len(counts)], counts))
    for name, weighting in (("kappa", None), ("linear_kappa", "linear"), ("quadratic_kappa", "quadratic")):
        expected = inter_rater.cohens_kappa(np.array(counts), wt=weighting)
        assert bounds(name, evidence) == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=5e-4)


def test_large_samples_get_the_textbook_interval_for_the_odds_ratio():
    expected = contingency_tables.Table2x2([[2830, 1170], [730, 5270]]).oddsratio_confint()
    assert bounds("dor", table(2830, 1170, 730, 5270)) == pytest.approx(expected, rel=2e-3)


@given(rows(classes=(2,), weights=("none",), full=True))
def test_the_variance_of_auc_is_delongs(data):
    positives, negatives = (data.chances[data.actual == label, 1] for label in (1, 0))
    wins = (np.sign(positives[:, None] - negatives) + 1) / 2
    expected = wins.mean(axis=1).var() / len(positives) + wins.mean(axis=0).var() / len(negatives)
    assert data.evidence().scores.ranking("1").auc_variance == pytest.approx(expected, abs=1e-12)


def test_large_samples_get_the_bootstrap_interval_for_average_precision():
    random = np.random.default_rng(0)
    chances = random.random(1500).round(2)
    actual = random.random(1500) < chances**2
    options = {"paired": True, "vectorized": False, "n_resamples": 400, "method": "percentile", "rng": random}
    expected = stats.bootstrap((actual, chances), sk.average_precision_score, **options).confidence_interval
    assert bounds("average_precision", scored(actual, chances)) == pytest.approx(tuple(expected), abs=0.01)


def test_a_paired_interval_uses_only_the_rows_that_differ():
    paired, first, second = pair("ab", (0, 0, 0, 400), (1, 1, 1, 400), (0, 1, 1, 188), (0, 2, 0, 11), (1, 1, 0, 1))
    low, high = paired_interval(find_metric("accuracy"), paired, first, second)
    assert (paired.fixed, paired.broken) == (11, 1)
    assert 0 < low < 0.010 < high < 0.02
    assert bounds("accuracy", first)[1] > bounds("accuracy", second)[0]


def test_models_that_agree_on_a_few_rows_may_still_differ():
    paired, first, second = pair("abc", (0, 0, 0, 5), (1, 1, 1, 5), (2, 2, 2, 5))
    for metric in always_reported(first):
        low, high = paired_interval(metric, paired, first, second)
        assert low == -high < -0.1, metric


def test_a_paired_interval_matches_labels_by_name_and_mirrors_when_the_models_swap():
    combinations = [(0, 0, 0, 30), (0, 1, 0, 9), (1, 1, 1, 20), (1, 1, 3, 2), (2, 0, 2, 4), (2, 2, 2, 11), (2, 0, 1, 3)]
    paired, first, second = pair("abc", *combinations)
    swapped = PairedCounts(paired.labels, paired.actual, paired.second, paired.first, paired.counts)
    resorted = Evidence(second.matrix.regrouped("cab"), "a")
    for metric in always_reported(first):
        low, high = paired_interval(metric, paired, first, second)
        assert paired_interval(metric, swapped, resorted, first) == pytest.approx((-high, -low)), metric
    assert paired_interval(find_metric("roc_auc"), paired, first, second) is None


@pytest.mark.parametrize(
    "scenario",
    [
        coverage.of_counts("binary", coverage.joint(np.array([0.25, 0.75]), (0.75, 0.8))),
        coverage.of_counts("five classes", coverage.joint(coverage.shares(5, 2), 0.9)),
        coverage.of_scores("scores", np.array([0.3, 0.7]), 1.5),
        coverage.of_pair("paired", coverage.shares(2, 2), 0.7, 0.95, 0.5),
    ],
    ids=lambda scenario: scenario.name,
)
def test_intervals_cover_the_truth_at_fifty_rows(scenario):
    shares = coverage.coverage(scenario, 50, 250, scenario.truths())
    assert len(shares) >= 4
    assert min(shares.values()) >= 0.92, shares


def test_a_ratio_with_nothing_below_the_line_has_a_lower_end():
    low, high = bounds("lr_positive", table(45, 5, 0, 50))
    assert (low, high) == (pytest.approx(0.9 / wilson(0, 50)[1], rel=0.03), np.inf)
    assert bounds("lr_positive", table(0, 5, 0, 50)) is None


def test_macro_intervals_cover_the_truth_with_a_long_tail_of_classes():
    scenario = coverage.of_counts("long tail", coverage.towards_the_common(coverage.zipf(100, 1), 0.7))
    shares = coverage.coverage(scenario, 1000, 100, scenario.truths())
    assert min(shares[f"macro_{name}"] for name in ("precision", "recall", "f1")) >= 0.92, shares


def test_quadratic_kappa_gets_about_the_textbook_interval_when_misses_are_near():
    counts = 60 * np.eye(5) + 10 * (np.eye(5, k=1) + np.eye(5, k=-1))
    expected = inter_rater.cohens_kappa(counts, wt="quadratic")
    low, high = bounds("quadratic_kappa", Evidence(ConfusionMatrix.from_dense("12345", counts)))
    assert 1 <= (high - low) / (expected.kappa_upp - expected.kappa_low) < 1.25
