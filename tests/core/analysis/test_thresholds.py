import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from confmat import InputError, evaluate
from confmat.analysis.thresholds import parse_goal
from confmat.metrics import find_metric
from confmat.metrics.curves.tuning import Tuner
from tests.core.metrics.rows import scored
from tests.core.metrics.test_curve import EVERY_THRESHOLD, binary, recount

GOALS = [
    ("f1", "", lambda counts: True),
    ("error_rate", "", lambda counts: True),
    ("macro_f1", "", lambda counts: True),
    ("recall", "precision>=0.7", lambda counts: counts.tp > 0 and counts.tp >= 0.7 * (counts.tp + counts.fp) - 1e-9),
    ("precision", "recall>=70%", lambda counts: counts.tp >= 0.7 * (counts.tp + counts.fn) - 1e-9),
    ("recall", "alerts<=3", lambda counts: counts.tp + counts.fp <= 3 + 1e-9),
    ("kappa", "fpr<0.5, alerts>=2", lambda counts: counts.fp < counts.tn - 1e-9 and counts.tp + counts.fp >= 2 - 1e-9),
]
TWELVE = {
    "actual": [1, 1, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0],
    "prob": [0.9, 0.8, 0.3, 0.2, 0.1, 0.7, 0.6, 0.4, 0.95, 0.05, 0.15, 0.35],
}


def binormal(size, seed):
    """Positives score one standard deviation higher."""
    random = np.random.default_rng(seed)
    actual = (random.random(size) < 0.4).astype(int)
    return actual, random.normal(actual, 1)


def frame_of(size, seed=0):
    actual, logits = binormal(size, seed)
    return pd.DataFrame({"actual": actual, "prob": 1 / (1 + np.exp(-logits))})


@given(binary, st.booleans())
def test_a_search_equals_trying_every_threshold(data, flipped):
    tuner = Tuner(data.evidence().scores, "1", flipped)
    tables = [recount(data, threshold, flipped) for threshold in EVERY_THRESHOLD]
    for name, limits, is_allowed in GOALS:
        metric, threshold = find_metric(name), tuner.best(parse_goal(name, [limits] if limits else []))
        reached = [value for each in tables if is_allowed(each) and not np.isnan(value := metric.of_outcomes(each))]
        assert (threshold is None) == (not reached), (name, limits)
        if reached:
            found = recount(data, threshold, flipped)
            assert is_allowed(found)
            assert metric.of_outcomes(found) == pytest.approx((max if metric.higher_is_better else min)(reached))
    cheapest = recount(data, tuner.best(parse_goal("cost", ["fn=5,fp=2"])), flipped)
    assert 5 * cheapest.fn + 2 * cheapest.fp == pytest.approx(min(5 * each.fn + 2 * each.fp for each in tables))


def test_the_best_threshold_is_a_short_number():
    assert evaluate({"actual": [0, 1], "prob": [0.31234, 0.48765]}).at_best_threshold().threshold == 0.4


def test_the_cross_validated_value_is_not_flattered():
    goal, youden = parse_goal("informedness"), find_metric("informedness").of_outcomes
    here, held_out = [], []
    for seed in range(60):
        tuner = Tuner(scored(*binormal(100, seed)).scores, "1")
        threshold = tuner.best(goal)
        true = norm.cdf(threshold) - norm.cdf(threshold - 1)
        here.append(youden(tuner.at(threshold)) - true)
        held_out.append(np.mean([youden(each) for each in tuner.held_out(goal, threshold)]) - true)
    assert np.mean(here) > 0.07
    assert abs(np.mean(held_out)) < 0.03


def test_ten_rows_are_each_left_out_in_turn():
    frame = pd.DataFrame(TWELVE).head(10)
    right = 0
    for place, row in frame.iterrows():
        threshold = evaluate(frame.drop(index=place)).at_best_threshold("accuracy").threshold
        right += (row.prob >= threshold) == row.actual
    table = evaluate(frame).at_best_threshold("accuracy").threshold_table()
    assert table.loc["accuracy", "cross_validated"] == pytest.approx(right / 10)


def test_copies_of_a_case_stay_in_one_fold():
    random = np.random.default_rng(1)
    cases = pd.DataFrame({"case": range(30), "actual": [0, 1] * 15, "prob": random.random(30)})
    copies = pd.concat([cases] * 20)
    together, apart = (
        evaluate(copies, cluster=cluster).at_best_threshold("informedness").threshold_table().loc["informedness"]
        for cluster in ("case", "none")
    )
    # The scores are noise, and only a copy in another fold lets a threshold seem to work.
    assert together.cross_validated < 0.05 < apart.cross_validated


def test_counted_rows_are_cross_validated_as_the_rows_that_they_count():
    frame = frame_of(300).round(1)
    counted = frame.value_counts().rename("count").reset_index()
    tables = [evaluate(each).at_best_threshold("f1").threshold_table() for each in (frame, counted)]
    pd.testing.assert_frame_equal(*tables)


def test_many_rows_need_little_correction():
    table = evaluate(frame_of(30_000)).at_best_threshold("recall", "alerts<=300").threshold_table()
    assert table.loc["alerts", "value"] <= 300
    assert table.cross_validated.to_numpy() == pytest.approx(table.value.to_numpy(), rel=0.03)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_limit_holds_in_the_matrix_with_rows_that_lack_a_score(positive):
    frame = frame_of(200).assign(predicted=1)
    frame.loc[:19, "prob"] = None
    tuned = evaluate(frame, positive=positive).at_best_threshold("precision", "recall>=0.8")
    assert 0.8 <= tuned.value("recall") == tuned.threshold_table().loc["recall", "value"]


def test_a_confidence_trades_coverage_against_accuracy():
    frame = {"actual": list("abcabc"), "predicted": list("abcbaa"), "confidence": [0.9, 0.8, 0.6, 0.7, 0.4, 0.5]}
    table = evaluate(frame).at_best_threshold("coverage", "accuracy>=0.75").threshold_table()
    assert table.value.tolist() == pytest.approx([4 / 6, 0.75])


def test_the_choice_is_saved_and_is_dropped_with_its_rows(tmp_path):
    tuned = evaluate(TWELVE).at_best_threshold("recall", "precision>=0.8")
    assert (tuned.value("recall"), tuned.value("precision")) == (0.8, 0.8)
    assert "chosen for the best recall with precision ≥ 0.8" in tuned.report()
    assert "threshold,recall,cross-validated," in tuned.report("csv")
    tuned.save(tmp_path / "saved.json")
    assert evaluate(tmp_path / "saved.json").threshold_table().equals(tuned.threshold_table())
    for changed in (tuned.filter("prob > 0.1"), tuned.flipped(), tuned.at_threshold(0.2)):
        assert "threshold_choice" not in json.loads(changed.report("json"))


def test_one_positive_row_cannot_be_cross_validated():
    tuned = evaluate({"actual": [1, 0, 0, 0], "prob": [0.9, 0.2, 0.3, 0.6]}).at_best_threshold()
    assert tuned.threshold_table().cross_validated.isna().all()
    assert "it flatters them" in tuned.report()


@pytest.mark.parametrize(
    ("best", "limits", "message"),
    [
        ("roc_auc", (), "cannot be traced"),
        ("prevalence", (), "Prevalence has no best value"),
        ("recall", "precision", "is no limit"),
        ("recall", "precision=0.8", "is no limit"),
        ("recall", "precision>=80", "write 80%"),
        ("recall", "precision>=high", "not a number"),
        ("recall", "alerts>=13", "The nearest is 12"),
        ("f1", ["recall>=1", "precision>=1"], "at once"),
        ("cost", "fn=10", "two costs"),
        ("f1", "fn=10,fp=1", 'best="cost"'),
    ],
)
def test_a_goal_that_cannot_be_met_says_why(best, limits, message):
    with pytest.raises(InputError, match=message):
        evaluate(TWELVE).at_best_threshold(best, limits)


@pytest.fixture
def tuned_on_noise():
    random = np.random.default_rng(3)
    rows = {"actual": random.integers(0, 2, 60), "prob": random.random(60), "site": ["a", "b"] * 30}
    return evaluate(pd.DataFrame(rows)).at_best_threshold("mcc")


@pytest.mark.filterwarnings("ignore:The threshold was chosen on these rows")
def test_a_gate_tests_the_cross_validated_values(tuned_on_noise):
    tuned, table = tuned_on_noise, tuned_on_noise.threshold_table()
    flattered, held_out = table.loc["mcc", ["value", "cross_validated"]]
    assert flattered > held_out + 0.05
    assert tuned.failures(f"mcc>={held_out + 0.001}") and not tuned.failures(f"mcc>={held_out - 0.001}")
    low = tuned.interval("mcc")[0] + held_out - flattered
    assert tuned.failures(f"mcc.low>={low + 0.001}") and not tuned.failures(f"mcc.low>={low - 0.001}")
    recall = table.loc["recall", "cross_validated"]
    assert tuned.failures(f"recall[1]>={recall + 0.001}") and not tuned.failures(f"recall[1]>={recall - 0.001}")
    assert f"{recall:.3f}" in tuned.failures("recall[*]>=1")[0]
    assert not tuned.failures("mcc>=baseline", baseline=tuned)
    assert not tuned.at_threshold(tuned.threshold).failures(f"mcc>={flattered - 0.001}")


def test_a_gate_with_no_cross_validated_value_is_refused(tuned_on_noise):
    with pytest.raises(InputError, match="rows that chose the threshold"):
        tuned_on_noise.failures("recall[site=*]>=0.1")
    assert not tuned_on_noise.failures("roc_auc[site=*]>=0.1", "n>=60")
