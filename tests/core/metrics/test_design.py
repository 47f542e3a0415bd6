"""Sampling weights and clusters, from the arithmetic to the reports."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import Phase, given, settings
from scipy import stats

import confmat
from confmat.analysis.grouping import merge_classes
from confmat.analysis.slices import slice_by
from confmat.metrics import Design, available, class_intervals, find_metric, interval, mcnemar_exact, wilson
from confmat.metrics.bounds import student_quantile
from confmat.metrics.uncertainty.paired import PairedCounts, recall_changes, score_change
from confmat.structs import replace
from scripts import design_coverage
from tests.core.metrics.rows import rows, scored

pytestmark = pytest.mark.filterwarnings("error")


def designed(evidence, data, weights, clusters=None):
    design = Design.of_rows(weights, True, clusters)
    matrix = evidence.counted
    by_cell = design.regrouped(matrix.cells_at(data.actual, data.predicted), len(matrix.counts))
    scores = evidence.scores and replace(evidence.scores, design=design)
    return replace(evidence, scores=scores, find_design=lambda: by_cell)


def views(data):
    return data.evidence("1"), data.as_label_sets()


def patients(count=300, scans=4, seed=0):
    """Each patient is easy or hard for the model, and has a sampling weight."""
    random = np.random.default_rng(seed)
    patient = np.repeat(np.arange(count), scans)
    actual = (random.random(count) < 0.4)[patient].astype(int)
    score = stats.norm.cdf(
        1.4 * actual - 0.7 + random.normal(size=count)[patient] + random.normal(0, 0.4, len(patient))
    )
    columns = {"patient_id": patient, "actual": actual, "predicted": (score >= 0.5).astype(int), "score": score}
    extra = {"sample_weight": random.uniform(1, 4, count)[patient], "site": np.array(["a", "b"])[patient % 2]}
    return pd.DataFrame(columns | extra)


def test_plain_rows_and_counts_have_no_design():
    assert Design.of_rows(None, False, None) is None
    assert Design.of_rows(np.array([3.0, 5.0]), False, None) is None
    assert confmat.evaluate([0, 1, 1], [0, 1, 0]).counts_evidence.design is None


@pytest.mark.parametrize("freedom", [3, 5, 19, 1000])
def test_students_quantile_agrees_with_scipy(freedom):
    assert student_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-3)


@settings(max_examples=12, phases=[Phase.generate])
@given(rows(weights=("none",), blanks=True))
@pytest.mark.parametrize("weight", [0.37, 100])
def test_a_constant_weight_changes_no_interval(weight, data):
    weighted = replace(data, weights=data.weights * weight)
    for plain, heavy in zip(views(data), views(weighted), strict=True):
        heavy = designed(heavy, data, weighted.weights)
        for metric in available(plain):
            if metric.id != "krippendorff_alpha":  # Its value depends on the total.
                assert (interval(metric, heavy) or ()) == pytest.approx(interval(metric, plain) or (), rel=1e-5), metric


@settings(max_examples=12, phases=[Phase.generate])
@given(rows(weights=("none",), blanks=True, full=True))
def test_copies_of_each_row_change_no_proportions_interval(data):
    clusters = np.repeat(np.arange(len(data.actual)), 5)
    copies = data.taking(clusters)
    for plain, copied in zip(views(data), views(copies), strict=True):
        copied = designed(copied, copies, copies.weights, clusters)
        for name in ("accuracy", "recall", "precision", "specificity", "f1"):
            assert interval(find_metric(name), copied) == pytest.approx(interval(find_metric(name), plain)), name
        for name, ends in class_intervals(plain).items():
            assert np.array(class_intervals(copied)[name]) == pytest.approx(np.array(ends), nan_ok=True), name


@settings(max_examples=12, phases=[Phase.generate])
@given(rows(weights=("fractional",), blanks=True))
def test_any_design_gives_ordered_intervals_and_each_class_its_own(data):
    clusters = np.arange(len(data.actual)) % 7
    for evidence in views(data):
        evidence = designed(evidence, data, data.weights, clusters)
        for metric in available(evidence):
            bounds = interval(metric, evidence)
            assert bounds is None or metric.low <= bounds[0] < bounds[1] <= metric.high, metric
    evidence = designed(data.evidence("1"), data, data.weights, clusters)
    for name, (low, high) in class_intervals(evidence).items():
        expected = interval(find_metric(name), evidence) or (np.nan, np.nan)
        assert (low[1], high[1]) == pytest.approx(expected, nan_ok=True), name


def test_large_samples_get_the_cluster_robust_intervals_of_statsmodels():
    frame = patients(3000)
    results = confmat.evaluate(frame)
    for name, values, chosen in [
        ("accuracy", frame.actual == frame.predicted, frame.actual >= 0),
        ("recall", frame.predicted, frame.actual == 1),
        ("precision", frame.actual, frame.predicted == 1),
        ("brier", (frame.score - frame.actual) ** 2, frame.actual >= 0),
    ]:
        model = sm.WLS(values[chosen].to_numpy(float), np.ones(chosen.sum()), frame.sample_weight[chosen].to_numpy())
        low, high = model.fit(cov_type="cluster", cov_kwds={"groups": frame.patient_id[chosen]}).conf_int()[0]
        assert results.interval(name) == pytest.approx((low, high), abs=0.04 * (high - low)), name


def test_weights_by_class_leave_each_classs_recall_its_own_rows():
    counts = [16, 4, 18, 2]
    actual, predicted = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 0, 1], counts)
    results = confmat.evaluate(actual, predicted, weight=np.where(actual, 1, 500))
    assert results.interval("recall") == pytest.approx(wilson(16, 20))
    assert results.interval("specificity") == pytest.approx(wilson(18, 20))


def test_a_heavy_kind_of_row_that_was_not_met_still_widens_the_interval():
    counts = [40, 5, 50]
    actual, predicted = np.repeat([1, 1, 0], counts), np.repeat([1, 0, 0], counts)
    by_truth = confmat.evaluate(actual, predicted, weight=np.where(actual, 1, 100))
    assert by_truth.value("precision") == 1
    assert by_truth.interval("precision")[0] < 0.15
    actual, predicted = np.repeat([1, 0, 0], counts), np.repeat([1, 1, 0], counts)
    by_answer = confmat.evaluate(actual, predicted, weight=np.where(predicted, 1, 100))
    assert by_answer.value("recall") == 1
    assert by_answer.interval("recall")[0] < 0.15


def test_mcnemar_counts_cases_and_not_their_copies_or_weights():
    counts = [12, 6, 42]
    actual, first, second = np.zeros(60, int), np.repeat([1, 0, 0], counts), np.repeat([0, 1, 0], counts)
    copies, heavy = np.repeat(np.arange(60), 5), np.full(60, 10.0)
    for paired in (
        PairedCounts.of_rows(("a", "b"), actual, first, second, heavy, Design.of_rows(heavy, True, None)),
        PairedCounts.of_rows(
            ("a", "b"), actual[copies], first[copies], second[copies], None, Design.of_rows(None, False, copies)
        ),
    ):
        assert paired.p_value == recall_changes(paired).p_value[0] == mcnemar_exact(12, 6)


def test_the_paired_test_of_auc_is_delongs():
    random = np.random.default_rng(0)
    actual = random.random(600) < 0.4
    one = (actual + random.normal(size=600)).round(1)
    other = (one + 0.3 * actual + random.normal(0, 0.7, 600)).round(1)
    wins = [(np.sign(scores[actual][:, None] - scores[~actual]) + 1) / 2 for scores in (one, other)]
    gain = wins[1] - wins[0]
    error = np.sqrt(gain.mean(axis=1).var(ddof=1) / actual.sum() + gain.mean(axis=0).var(ddof=1) / (~actual).sum())
    found = score_change(find_metric("roc_auc"), *(scored(actual, each, probabilities=False) for each in (one, other)))
    assert (found.low, found.high) == pytest.approx((gain.mean() - 1.96 * error, gain.mean() + 1.96 * error), abs=5e-4)
    assert found.p_value == pytest.approx(2 * stats.norm.sf(abs(gain.mean()) / error), abs=0.01)


def test_filters_slices_thresholds_merges_and_edits_keep_the_design():
    frame = patients()
    results = confmat.evaluate(frame)
    alone = confmat.evaluate(frame[frame.site == "a"]).interval("f1")
    assert results.filter("site = 'a'").interval("f1") == pytest.approx(alone)
    assert interval(find_metric("f1"), slice_by(results, "site").slices[0].evidence) == pytest.approx(alone)
    recounted = confmat.evaluate(frame.assign(predicted=(frame.score >= 0.7).astype(int)))
    assert results.at_threshold(0.7).interval("mcc") == pytest.approx(recounted.interval("mcc"))
    assert merge_classes(results, {"0": "z"}).ordered("support").interval("mcc") == pytest.approx(
        results.interval("mcc")
    )
    low, high = results.edited(results.matrix).interval("accuracy")
    assert low <= results.interval("accuracy")[0] < results.interval("accuracy")[1] <= high


def test_folding_many_clusters_into_groups_hardly_moves_an_interval(monkeypatch):
    frame = patients(30_000).drop(columns="score")
    folded = confmat.evaluate(frame).interval("accuracy")
    monkeypatch.setattr("confmat.analysis.selection._MOST_ROWS_UNFOLDED", 10**9)
    exact = confmat.evaluate(frame).interval("accuracy")
    assert folded != exact
    assert folded[1] - folded[0] == pytest.approx(exact[1] - exact[0], rel=0.02)


@pytest.mark.parametrize("clustered", [False, True])
def test_a_saved_report_is_no_surer_than_its_rows(tmp_path, clustered):
    frame = patients() if clustered else patients().drop(columns="patient_id")
    results, path = confmat.evaluate(frame), tmp_path / "report.json"
    results.save(path)
    reopened = confmat.evaluate(path)
    saved, again = json.loads(path.read_text()), json.loads(reopened.report("json"))
    assert again["classes"]["0"]["intervals"]["f1"] == pytest.approx(saved["classes"]["0"]["intervals"]["f1"])
    assert reopened.interval("mcc") == pytest.approx(results.interval("mcc"))
    assert confmat.evaluate(path, transpose=True).counts_evidence.effective_n <= len(frame) < reopened.n
    (low, high), (exact_low, exact_high) = (each.flipped().interval("recall") for each in (reopened, results))
    assert 1 - 1e-9 < (high - low) / (exact_high - exact_low) < (1.3 if clustered else 1 + 1e-9)


def test_intervals_and_tests_hold_with_weights_and_clusters(monkeypatch):
    monkeypatch.setattr(design_coverage, "POPULATION", 100_000)
    scenario = design_coverage.Scenario(2, 1.0, 2.0, 400, 5, True, 0.6, "truth", 8.0)
    held, raised = design_coverage.simulate(scenario, 80)
    assert np.mean(list(held.values())) >= 0.94
    assert min(held.values()) >= 0.88, held
    assert np.mean(list(raised.values())) <= 0.05


def test_light_errors_do_not_make_a_few_large_clusters_look_like_many():
    """Ten clusters of negatives, sampled by the answer. One that was all false alarms would be a tenth of them."""
    ward = np.r_[np.repeat(np.arange(10), 30), np.arange(10)]
    positive = np.arange(310) >= 300
    frame = pd.DataFrame({"ward": ward, "actual": positive, "predicted": positive})
    frame.loc[0, "predicted"] = True
    results = confmat.evaluate(frame.assign(sample_weight=np.where(frame.predicted, 1, 20)), cluster="ward")
    assert results.interval("specificity")[0] < 0.9
