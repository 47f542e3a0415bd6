import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, softmax
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import confmat
from confmat.analysis.findings import findings_of
from confmat.explain.findings import score_findings
from confmat.metrics import baseline, find_metric, interval, measure
from tests.core.metrics.rows import scored, value


def drawn(rows, seed=0, stretch=1.0, shift=0.0):
    """Labels, and probabilities that are exactly right unless stretched or shifted."""
    random = np.random.default_rng(seed)
    log_odds = random.normal(-1, 1.5, rows)
    return random.random(rows) < expit(log_odds), expit(stretch * log_odds + shift)


def findings(actual, chances):
    return [finding.text for finding in score_findings(scored(actual, chances))]


def test_the_bins_are_scikit_learns():
    actual, chances = drawn(5000)
    rows, stated, observed = scored(actual, chances).scores.calibration("1").tenths
    assert np.array([observed, stated]) == pytest.approx(np.array(calibration_curve(actual, chances, n_bins=10)))
    assert rows.tolist() == np.histogram(chances, np.arange(11) / 10)[0].tolist()


@pytest.mark.parametrize(("stretch", "shift"), [(1, 0), (3, 0), (0.3, -5), (-1, 2)])
def test_the_slope_and_observed_over_expected_agree_with_statsmodels(stretch, shift):
    actual, chances = drawn(3000, stretch=stretch, shift=shift)
    evidence = scored(actual, chances)
    fit = sm.Logit(actual, sm.add_constant(logit(chances.clip(1e-6, 1 - 1e-6)))).fit(disp=False)
    assert value("calibration_slope", evidence) == pytest.approx(fit.params[1], rel=1e-7)
    assert interval(find_metric("calibration_slope"), evidence) == pytest.approx(tuple(fit.conf_int()[1]), rel=0.01)
    assert value("observed_over_expected", evidence) == pytest.approx(actual.sum() / chances.sum())


def test_scores_that_separate_the_classes_have_no_slope():
    found = measure(find_metric("calibration_slope"), scored([0, 0, 1, 1], [0.1, 0.4, 0.6, 0.9]))
    assert "do not overlap" in found.undefined


@pytest.mark.parametrize("rows", [30, 100, 2000])
def test_the_baseline_is_the_error_that_right_probabilities_get(rows):
    samples = [scored(*drawn(rows, seed)) for seed in range(150)]
    errors = [value("calibration_error", each) for each in samples]
    by_chance = [baseline(find_metric("calibration_error"), each) for each in samples]
    assert np.mean(by_chance) == pytest.approx(np.mean(errors), rel=0.07)


@pytest.mark.parametrize("rows", [20, 100, 2000])
def test_right_probabilities_are_seldom_called_miscalibrated(rows):
    assert sum(bool(findings(*drawn(rows, seed))) for seed in range(200)) <= 10


def test_wrong_probabilities_are_called_miscalibrated():
    assert all(findings(*drawn(500, seed, stretch=2.5)) for seed in range(20))
    assert all(findings(*drawn(500, seed, shift=1)) for seed in range(20))


def test_small_risks_that_are_wrong_by_a_factor_are_found_though_they_cancel():
    actual, chances = np.repeat([1, 0, 1, 0], [250, 4750, 10, 4990]), np.repeat([0.002, 0.05], 5000)
    assert value("calibration_error", scored(actual, chances)) == 0
    assert findings(actual, chances) == [
        'The probabilities are off: the 5,000 cases that get 0.1% to 0.3% for "1" get 0.2% on average, but 5% are "1".'
    ]


def test_a_tiny_gap_is_no_finding_however_many_rows_show_it():
    assert findings(*drawn(400_000, shift=0.08)) == []


def test_one_exception_to_a_probability_of_zero_is_no_finding():
    assert findings([1] + [0] * 60 + [1] * 40, [0] * 61 + [1] * 40) == []


def test_an_overconfident_model_of_many_classes_does_not_hide_behind_their_number():
    actual = np.arange(1000) % 100
    answers = np.where(np.arange(1000) < 600, actual, (actual + 1) % 100)
    chances = np.where(np.eye(100)[answers] > 0, 0.99, 0.01 / 99)
    results = confmat.evaluate(actual, score=chances)
    assert results.value("calibration_error") == pytest.approx(0.39)
    assert results.value("classwise_calibration_error") < 0.01
    sentence = "overconfident: where it is 99% to 99.7% sure (1,000 cases, 99% on average), it is 60% right"
    assert sentence in str(findings_of(results))


@pytest.mark.parametrize("classes", [2, 4])
def test_logits_go_through_softmax(classes):
    random = np.random.default_rng(0)
    actual = np.arange(200) % classes
    logits = random.normal(size=(200, classes)) + 2 * np.eye(classes)[actual] + random.normal(0, 400, (200, 1))
    chances = softmax(logits, axis=1)
    results, expected = confmat.evaluate(actual, score=logits), confmat.evaluate(actual, score=chances)
    assert results.value("log_loss") == pytest.approx(sk.log_loss(actual, chances))
    for name in ("roc_auc", "brier", "calibration_error"):
        assert results.value(name) == pytest.approx(expected.value(name))
    one, other = (each.with_positive(1).at_threshold(0.7) for each in (results, expected))
    assert one.matrix == other.matrix
    assert len(one.rows(1, 1)) == one.counts_evidence.outcomes.tp


def test_votes_and_similarities_are_not_logits():
    actual = [0, 1, 2, 0]
    for scores in (
        [[7, 2, 1], [1, 8, 1], [0, 3, 7], [4, 5, 1]],
        [[0.9, -0.2, 0], [0, 0.8, -1], [0, 0, 1], [0.1, 0.3, 0]],
    ):
        assert "another scale" in confmat.evaluate(actual, score=np.array(scores)).measure("log_loss").undefined


def test_the_models_own_answer_wins_a_tie_for_the_top():
    actual, answers = [0, 1, 2, 2, 1], [0, 1, 2, 1, 2]
    results = confmat.evaluate(actual, answers, score=np.full((5, 3), 1 / 3))
    assert results.value("top_1_accuracy") == results.value("accuracy") == 0.6
