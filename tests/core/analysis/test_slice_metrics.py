import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn import metrics as sk
from statsmodels.stats.proportion import confint_proportions_2indep

from confmat import InputError, evaluate
from confmat.analysis.slice_metrics import SliceMetrics
from confmat.analysis.slices import slice_by
from confmat.metrics import find_metric, wilson
from confmat.metrics.uncertainty.disparity import Disparity

ORACLES = {
    "selection_rate": lambda rows, weights: np.average(rows.predicted, weights=weights),
    "recall": lambda rows, weights: sk.recall_score(rows.actual, rows.predicted, sample_weight=weights),
    "fpr": lambda rows, weights: 1 - sk.recall_score(rows.actual, rows.predicted, pos_label=0, sample_weight=weights),
    "precision": lambda rows, weights: sk.precision_score(rows.actual, rows.predicted, sample_weight=weights),
    "roc_auc": lambda rows, weights: sk.roc_auc_score(rows.actual, rows.prob, sample_weight=weights),
}


def people(size=1500):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"race": random.choice(list("xyz"), size), "sex": random.choice(["f", "m", None], size)})
    actual = random.integers(2, size=size)
    prob = 1 / (1 + np.exp(-random.normal(actual - 0.5 + 0.6 * (frame.race == "z"))))
    weights = random.uniform(0.5, 3, size)
    return frame.assign(actual=actual, predicted=(prob >= 0.5).astype(int), prob=prob, survey=weights)


def groups(**cells):
    """From each group's TP, FN, FP and TN."""
    pairs = [(1, 1), (1, 0), (0, 1), (0, 0)]
    rows = [
        (name, *pair) for name, sizes in cells.items() for pair, n in zip(pairs, sizes, strict=True) for _ in range(n)
    ]
    return evaluate(pd.DataFrame(rows, columns=["sex", "actual", "predicted"]))


def finding(results, *by):
    found = SliceMetrics(slice_by(results, *by)).finding
    return found and found.text


def disparity(hits, rows):
    lows, highs = np.array([wilson(*pair) for pair in zip(hits, rows, strict=True)]).T
    return Disparity(np.divide(hits, rows), lows, highs, sum(hits) / sum(rows), np.array(rows, dtype=float))


@pytest.mark.parametrize("weight", [None, "survey"])
@pytest.mark.parametrize("by", [["race"], ["race", "sex"]])
def test_differences_and_ratios_equal_scikit_learns_in_each_group(by, weight):
    frame = people()
    results = evaluate(frame, weight=weight)
    spread, slices = results.spread(by, *ORACLES), results.slices(by, *ORACLES)
    parts = {" × ".join(key): rows for key, rows in frame.fillna("(blank)").groupby(by)}
    assert sorted(slices.index) == sorted(parts)
    for name, oracle in ORACLES.items():
        values = pd.Series({key: oracle(rows, weight and rows[weight]) for key, rows in parts.items()})
        row = spread.loc[name]
        assert slices[name].to_dict() == pytest.approx(values.to_dict())
        assert (row.difference, row.ratio) == pytest.approx((np.ptp(values), values.min() / values.max()))
        assert (row.lowest, row.highest) == (values.idxmin(), values.idxmax())
        assert row.difference_low <= row.difference <= row.difference_high
        assert row.ratio_low <= row.ratio <= row.ratio_high


def test_a_crossed_slice_has_the_rows_and_the_intervals_of_its_filter():
    results = evaluate(people(), weight="survey")
    for entry in json.loads(results.report("json", by=["sex", "race"]))["slices"]["values"]:
        recall = entry["metrics"]["recall"]
        assert (recall["low"], recall["high"]) == pytest.approx(results.filter(entry["where"]).interval("recall"))


def test_two_groups_get_newcombes_interval_and_fishers_test():
    found = disparity([35, 5], [150, 150])
    assert found.difference_interval() == pytest.approx(confint_proportions_2indep(35, 150, 5, 150, method="newcomb"))
    assert found.p_values[0] == pytest.approx(2 * fisher_exact([[5, 145], [35, 115]], "less").pvalue)
    score = confint_proportions_2indep(5, 150, 35, 150, compare="ratio", method="score")
    assert found.ratio_interval() == pytest.approx(score, abs=0.005)


@pytest.mark.parametrize(
    ("rates", "rows"),
    [([0.3] * 12, [60] * 12), ([0.2, 0.4], [80, 200]), ([0.02, 0.05, *[0.03] * 15], [4000, 4000, *[8] * 15])],
)
def test_the_intervals_hold_the_true_difference_and_ratio(rates, rows):
    random = np.random.default_rng(0)
    samples = [disparity(random.binomial(rows, rates).tolist(), rows) for _ in range(300)]
    for true, method in ((np.ptp(rates), "difference_interval"), (min(rates) / max(rates), "ratio_interval")):
        ends = np.array([getattr(each, method)() for each in samples])
        assert np.mean((ends[:, 0] <= true) & (true <= ends[:, 1])) > 0.92


def test_equal_accuracy_hides_unequal_errors():
    text = finding(groups(m=(90, 10, 70, 230), f=(30, 70, 10, 290)), "sex")
    assert "though accuracy hardly does (0.80)" in text
    assert 'For "f", 30% of the "1" cases are found (recall), against 90% for "m"' in text
    assert 'For "m", 23% of the other cases are wrongly called "1"' in text


def test_base_rates_and_tiny_differences_are_not_unequal_errors():
    assert finding(groups(m=(400, 100, 50, 450), f=(80, 20, 90, 810)), "sex") is None
    counts = {"sex": list("mmmmffff"), "actual": [1, 1, 0, 0] * 2, "predicted": [1, 0, 1, 0] * 2}
    millions = evaluate(counts | {"count": [10**6 * each for each in (80, 20, 10, 90, 79, 21, 10, 90)]})
    assert millions.spread("sex").loc["recall", "beyond_chance"]
    assert finding(millions, "sex") is None
    assert finding(evaluate(people()), "prob") is None


def test_few_rows_are_not_called_alike():
    assert "too few to show that they are alike" in groups(m=(4, 1, 1, 4), f=(2, 3, 1, 4)).report(by="sex")
    assert "none can be large" in groups(m=(4000, 900, 900, 4000), f=(4000, 900, 900, 4000)).report(by="sex")


def test_errors_that_come_in_clusters_raise_few_false_alarms():
    random, site = np.random.default_rng(0), np.repeat(np.arange(60), 20)
    frame = pd.DataFrame({"site": site, "actual": random.integers(2, size=len(site))})
    frame["predicted"] = frame.actual ^ (random.random(len(site)) < random.beta(0.5, 2, 60)[site])
    names = [f"group{at}" for at in range(25)]
    frame = frame.assign(**{name: random.choice(list("abc"), 60)[site] for name in names})
    alarms = [
        sum(finding(results, name) is not None for name in names)
        for results in (evaluate(frame, cluster="site"), evaluate(frame, cluster="none"))
    ]
    assert alarms[0] <= 2 < alarms[1] / 3


def log():
    random, size = np.random.default_rng(0), 6000
    when = pd.Timestamp("2026-01-05") + pd.to_timedelta(random.integers(70, size=size), "D")
    actual = random.integers(12, size=size)
    is_wrong = (random.random(size) < 0.15) | ((actual == 7) & (when >= "2026-02-02") & (when < "2026-02-09"))
    return pd.DataFrame({"when": when, "actual": actual, "predicted": np.where(is_wrong, (actual + 1) % 12, actual)})


def test_a_class_that_dies_in_one_week_stands_out():
    results = evaluate(log())
    table = results.classes_by("when:week")
    assert table.index[table.beyond_chance].tolist() == ["7"]
    assert table.loc["7", "low_from"] == table.loc["7", "low_to"] == "week of 2026-02-02"
    assert 'The class "7" collapsed' in finding(results, "when")


def test_the_period_can_be_chosen():
    frame = log()
    results = evaluate(frame)
    assert [len(results.slices(f"when:{period}")) for period in ("day", "Week", "month")] == [70, 10, 3]
    assert results.slices("when:quarter").index.tolist() == ["2026 Q1"]
    assert evaluate(frame.assign(**{"when:day": "x"})).slices("when:day").index.tolist() == ["x"]
    with pytest.raises(InputError, match='no period "fortnight"'):
        results.slices("when:fortnight")
    with pytest.raises(InputError, match="not all of its values are dates"):
        results.slices("actual:day")
    with pytest.raises(InputError, match="the limit is 2,000"):
        evaluate(frame.assign(shop=[f"s{at % 150}" for at in range(len(frame))])).slices(["when:day", "shop"])


def test_a_metric_that_is_asked_for_leads_and_the_page_opens_with_the_verdict():
    results = evaluate(people().replace({"race": {"z": "<b>z"}}))
    table = results.report(by="race", metrics=["roc_auc"]).split('Slices by "race"')[1].splitlines()
    assert table[1].split()[:7] == ["race", "cases", "ROC", "AUC", "95%", "interval", "gap"]
    page = results.report("html", by="race")
    assert page.index("Errors differ by") < page.index("Metrics by race") < page.index("Confusion matrix")
    assert "<b>z" not in page
    assert "spread by race,difference,fpr," in results.report("csv", by="race")


def test_a_slice_with_no_true_entity_does_not_stand_apart_in_an_entity_metric():
    tokens = [("name", "B-PER", "B-PER"), ("filler", "O", "O"), ("place", "B-LOC", "B-LOC"), ("filler", "O", "B-LOC")]
    rows = [(sentence, *token) for sentence in range(60) for token in tokens]
    results = evaluate(pd.DataFrame(rows, columns=["sentence", "kind", "actual", "predicted"]))
    metrics = [find_metric("entity_f1"), find_metric("accuracy")]
    table = SliceMetrics(slice_by(results, "kind")).table(metrics, metrics)
    filler = next(row for row in table.rows if row.name == "filler")
    assert (filler.metrics["entity_f1"].value, filler.gaps["entity_f1"], filler.apart) == (0, None, {"accuracy"})
    assert table.spread["entity_f1"].difference == 0
