"""A verdict must find what changed, in any metric or class, and nothing where nothing did. All data is synthetic."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

from confmat import evaluate
from confmat.analysis.changes import discoveries
from confmat.analysis.contenders import contenders
from confmat.analysis.grouping import merge_classes
from confmat.analysis.switching import with_dataset
from scripts.verdicts import SCENARIOS, class_that_dies, false_alarm
from tests.core.report.running import TUMOURS, report


def of_triples(counts, **keywords):
    """Two models, from how many rows have each truth, old answer and new answer."""
    truth, old, new = np.repeat(list(counts), list(counts.values()), axis=0).T
    return evaluate(truth, {"old": old, "new": new}, **keywords)


RECALL_FALLS = {(1, 1, 0): 30, (1, 1, 1): 10, (1, 0, 0): 10, (0, 1, 0): 30, (0, 0, 0): 920}


def test_a_recall_that_falls_behind_the_same_accuracy_leads_the_verdict():
    comparison = of_triples(RECALL_FALLS).compare()
    assert comparison.p_value == 1
    assert comparison.verdict.startswith('With "new", the class "1" collapsed: its recall fell from 0.800 to 0.200.')
    assert 'better on the recall of "0"' in comparison.verdict
    assert comparison.table().beyond_chance[["accuracy", "recall", "specificity"]].tolist() == [False, True, True]
    assert comparison.classes_table().change.to_dict() == pytest.approx({"1": -0.6, "0": 30 / 950})


def test_no_clear_difference_says_how_much_could_hide():
    comparison = of_triples({(1, 1, 0): 3, (1, 0, 1): 1, (1, 1, 1): 16, (0, 1, 0): 3, (0, 0, 0): 77}).compare()
    low, high = comparison.classes[0].interval
    assert comparison.verdict.startswith("No clear difference")
    assert f'from {low:+.3f} to {high:+.3f} in the recall of "1"' in comparison.verdict


def test_a_lost_class_that_is_too_small_to_test_is_still_named():
    verdict = of_triples({(0, 0, 0): 50, (1, 1, 1): 50, (2, 2, 0): 3}).compare().verdict
    assert verdict.startswith("No clear difference")
    assert 'Look at "2": its recall fell from 1.000 to 0.000' in verdict


def test_every_format_and_a_saved_report_show_the_class_that_collapsed(tmp_path):
    results = of_triples({("a", "a", "a"): 60, ("b", "b", "b"): 40, ("b", "a", "b"): 20, ("c", "c", "a"): 20})
    results.save(saved := tmp_path / "saved.json")
    classes = json.loads(saved.read_text())["comparisons"][0]["classes"]
    assert [(each["label"], each["first"], each["second"]) for each in classes[:2]] == [("c", 1, 0), ("a", 1, 1)]
    assert classes[0]["low"] <= classes[0]["change"] == -1 < classes[0]["high"] < 0
    for each in (results, evaluate(saved)):
        for name in ("text", "markdown", "html"):
            assert "collapsed" in each.report(name) and "Change in recall, 2 of 3 classes" in each.report(name)
        lines = [line for line in csv.reader(io.StringIO(each.report("csv"))) if line[0] == "change from old to new"]
        assert next((line[1], line[3]) for line in lines if line[2] == "recall") == ("c", "-1.0")


def test_unpaired_models_are_tested_too():
    before, after = evaluate(counts=[[90, 10], [10, 40]]), evaluate(counts=[[99, 1], [40, 10]])
    comparison = before.compare(after)
    assert 'the class "1" collapsed' in comparison.verdict and "no paired test" in comparison.verdict
    assert comparison.classes[0].interval == pytest.approx(confint_proportions_2indep(10, 50, 40, 50, method="newcomb"))
    assert before.compare(evaluate(counts=[[88, 12], [8, 42]])).verdict.startswith("No clear difference")


def test_a_label_that_dies_in_a_multi_label_file_is_named():
    truth = ["a|b", "b", "a", "a|c"] * 20
    verdict = evaluate(truth, {"old": truth, "new": [each.replace("|c", "") for each in truth]}).compare().verdict
    assert 'the class "c" collapsed' in verdict


def test_fractional_counts_are_not_passed_off_as_no_difference():
    verdict = evaluate(counts=[[50.5, 10], [10, 30]]).compare(evaluate(counts=[[60.5, 0], [30, 10]])).verdict
    assert verdict.startswith("Nothing can be tested")


def test_weights_and_repeats_add_no_certainty():
    counts = {(1, 0, 1): 12, (1, 1, 0): 6, (1, 1, 1): 21, (0, 0, 0): 21}
    truth, old, new = np.repeat(list(counts), list(counts.values()), axis=0).T
    frame = pd.DataFrame({"patient_id": range(60), "actual": truth, "a_pred": old, "b_pred": new})
    copies = pd.concat([frame] * 10, ignore_index=True)
    assert evaluate(copies.drop(columns="patient_id")).compare().verdict.startswith("Beyond chance")
    for inflated in (copies, frame.assign(sample_weight=10), frame.assign(sample_weight=0.3)):
        comparison = evaluate(inflated).compare()
        assert 0.2 < comparison.p_value < 0.3
        assert comparison.verdict.startswith("No clear difference")


def scored_frame(size=400):
    random = np.random.default_rng(3)
    truth = random.integers(0, 2, size)
    old, new = (1 / (1 + np.exp(-strength * (truth - 0.5) - random.normal(size=size))) for strength in (1, 2.5))
    return pd.DataFrame({"id": np.arange(size) + 1000, "actual": truth, "old_prob": old, "new_prob": new})


def test_scores_are_compared_on_the_rows_that_both_have_however_the_files_are_ordered():
    frame = scored_frame()
    one = frame[["id", "actual"]].assign(predicted=frame.old_prob.round(), prob=frame.old_prob.mask(frame.index < 30))
    two = frame[["id", "actual"]].assign(predicted=frame.new_prob.round(), prob=frame.new_prob.mask(frame.index >= 380))
    comparison = evaluate(one).compare(evaluate(two.sample(frac=1, random_state=0)))
    both, table = frame[30:380], comparison.table()
    oracles = {
        "roc_auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "brier": metrics.brier_score_loss,
        "log_loss": metrics.log_loss,
    }
    for name, oracle in oracles.items():
        expected = [oracle(both.actual, both[column]) for column in ("old_prob", "new_prob")]
        assert table.loc[name, ["first", "second"]].tolist() == pytest.approx(expected)
        assert table.loc[name, "beyond_chance"]
    gains = (both.new_prob - both.actual) ** 2 - (both.old_prob - both.actual) ** 2
    expected = stats.ttest_1samp(gains, 0).confidence_interval()
    assert table.loc["brier", ["low", "high"]].tolist() == pytest.approx(expected, abs=0.004)
    assert "worse" not in comparison.verdict
    assert "on the 350 cases for which both have a score" in comparison.verdict


def test_models_with_no_scored_row_in_common():
    frame = scored_frame(40)
    models = [
        evaluate(frame.actual, frame.old_prob.round(), score=frame.old_prob.where(kept))
        for kept in (frame.index < 20, frame.index >= 20)
    ]
    assert np.isnan(models[0].compare(models[1]).table().loc["roc_auc", "change"])


def test_a_threshold_reaches_every_model():
    document = json.loads(report(TUMOURS, "--threshold", "0.9", "--format", "json").out)
    frame = pd.read_csv(TUMOURS)
    for model, column in zip(document["models"], ("logistic_prob_malignant", "forest_prob_malignant"), strict=True):
        assert model["threshold"] == 0.9
        expected = ((frame[column] >= 0.9) == (frame.actual == "malignant")).mean()
        assert model["metrics"]["accuracy"]["value"] == pytest.approx(expected)


def test_a_threshold_is_mirrored_for_a_model_that_scores_the_other_class():
    shares, truth = np.arange(11) / 10, np.where(np.arange(11) % 3, "yes", "no")
    said = np.where(shares >= 0.5, "yes", "no")
    one = evaluate({"actual": truth, "predicted": said, "prob_yes": shares}, threshold=0.7)
    two = evaluate({"actual": truth, "predicted": said, "prob_no": (1 - shares).round(1)})
    assert with_dataset(one, two.dataset).matrix == one.matrix != two.matrix


def test_a_model_without_scores_is_put_to_the_same_task_and_said_to_keep_its_decisions(tmp_path):
    truth = list("abc") * 4
    scores = {f"prob_{label}": [0.6 if each == label else 0.2 for each in truth] for label in "abc"}
    pd.DataFrame({"actual": truth, "predicted": truth, **scores}).to_csv(one := tmp_path / "one.csv", index=False)
    pd.DataFrame({"actual": truth, "predicted": truth}).to_csv(two := tmp_path / "two.csv", index=False)
    text = " ".join(report(one, two, "--threshold", "0.7", "--positive", "b").out.split())
    assert '"two.csv" fixed 4 and broke 0' in text
    assert '"two.csv" keeps its own decisions' in text
    assert 'The threshold does not apply to "two.csv"' in text


def test_merges_and_a_threshold_both_reach_every_model():
    found = contenders(merge_classes(evaluate(TUMOURS, threshold=0.9), {"benign": "harmless"}))
    assert [(each.results.threshold, set(each.results.labels)) for each in found] == [
        (0.9, {"harmless", "malignant"})
    ] * 2


@pytest.mark.parametrize("seed", range(5))
def test_the_correction_is_benjamini_and_hochbergs(seed):
    p_values = np.random.default_rng(seed).random(30) ** 4
    expected = multipletests(p_values, 0.015, "fdr_bh")[0]
    assert discoveries(np.append(p_values, np.nan), 0.015).tolist() == [*expected, False]


def test_tests_that_could_never_pass_do_not_count():
    p_values = np.array([2.0**-8, *[0.5] * 76])
    assert not discoveries(p_values, 0.015).any()
    assert discoveries(p_values, 0.015, np.array([2.0**-8, *[0.25] * 76])).tolist() == [True, *[False] * 76]


def test_equally_good_models_seldom_differ_and_a_class_that_dies_is_found():
    """scripts/verdicts.py measures these rates properly."""
    random = np.random.default_rng(0)
    assert sum(false_alarm(scenario, random) for scenario in SCENARIOS.values() for _ in range(10)) <= 6
    assert all(class_that_dies(40, random) for _ in range(3))
