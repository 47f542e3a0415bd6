import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import mcnemar

from confmat import evaluate
from confmat.analysis.contenders import contenders
from confmat.analysis.findings import findings_of
from tests.core.report.running import report

TRUTH = np.arange(60) % 2
OLD, NEW = TRUTH ^ (np.arange(60) < 11), TRUTH ^ (np.arange(60) == 59)
FRAMES = [pd.DataFrame({"id": range(100, 160), "actual": TRUTH, "predicted": each}) for each in (OLD, NEW)]


def stacked():
    return pd.concat([FRAMES[0].assign(model="a"), FRAMES[1].assign(model="b")[::-1]], ignore_index=True)


@pytest.mark.parametrize(
    ("by", "make"),
    [
        ("the same rows", lambda: evaluate(TRUTH, {"a": OLD, "b": NEW}).compare()),
        ("position", lambda: evaluate(TRUTH, OLD).compare(evaluate(TRUTH, NEW))),
        ("id", lambda: evaluate(FRAMES[0]).compare(evaluate(FRAMES[1].sample(frac=1, random_state=0)))),
        ("id", lambda: evaluate(stacked()).compare()),
    ],
)
def test_eleven_against_one(by, make):
    comparison = make()
    pairing = comparison.pairing
    assert (pairing.by, pairing.counts.fixed, pairing.counts.broken) == (by, 11, 1)
    assert comparison.p_value == pytest.approx(mcnemar([[48, 11], [1, 0]]).pvalue) == pytest.approx(0.0063477, abs=1e-7)
    assert f'Beyond chance, "{comparison.second.name}" is better on accuracy' in comparison.verdict
    assert (len(pairing.rows(fixed=True)), len(pairing.rows(fixed=False))) == (11, 1)
    assert comparison.differences == {(0, 0): 6, (0, 1): -6, (1, 0): -4, (1, 1): 4}
    low, high = comparison.changes[0].interval
    assert 0 < low < 10 / 60 < high


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (lambda: evaluate(counts=[[30, 0], [1, 29]]), "no rows"),
        (lambda: evaluate(FRAMES[1][1:]), "60 rows and the other 59"),
        (lambda: evaluate(FRAMES[1].assign(id=range(60))), "ids differ"),
        (lambda: evaluate(TRUTH[::-1], NEW[::-1]), "truths differ"),
    ],
)
def test_unpaired_rows_get_no_paired_test(other, reason):
    comparison = evaluate(FRAMES[0]).compare(other())
    assert comparison.p_value is None
    assert reason in comparison.verdict
    assert comparison.summary().fixed is None


def test_repeated_ids_are_no_way_to_pair():
    one, two = (frame.assign(id=frame.actual) for frame in FRAMES)
    assert evaluate(one).compare(evaluate(two[::-1])).pairing is None
    assert evaluate(one).compare(evaluate(two)).pairing.by == "position"


def test_models_with_different_answers():
    comparison = evaluate(list("aabb"), ["a", "huh", "b", None]).compare(evaluate(list("aabb"), ["eh", "a", "b", "b"]))
    names = (*comparison.labels, None)
    named = {(names[row], names[column]): change for (row, column), change in comparison.differences.items()}
    assert named == {("a", "huh"): -1, ("a", "eh"): 1, ("b", None): -1, ("b", "b"): 1}
    assert comparison.verdict.startswith("No clear difference")
    assert '"second" fixed 2 and broke 1' in comparison.verdict


def test_models_that_are_right_on_the_same_rows():
    assert "exactly the same cases" in evaluate(TRUTH, {"a": OLD, "b": OLD}).compare().verdict


def test_every_contender_is_seen_the_same_way():
    results = evaluate(FRAMES[0].assign(other_pred=NEW), predicted=["predicted", "other_pred"])
    found = contenders(results.filter("id < 110").with_positive(0))
    assert [(each.results.n, each.results.positive) for each in found] == [(10, "0")] * 2


def test_a_filter_on_another_column_keeps_the_runs():
    results = evaluate(stacked().assign(remodelled=1))
    assert [each.results.n for each in contenders(results.filter("remodelled = 1 AND id < 110"))] == [10, 10]
    assert "several-runs" not in [finding.id for finding in findings_of(results.filter("model = 'a'"))]


def test_sets_of_labels_are_compared_by_exact_match():
    truth = ["a|b", "b", "a", "a|b"]
    results = evaluate(truth, {"x": ["a", "b", "a|c", "b|a"], "y": truth})
    assert results.compare().pairing.counts.fixed == 2
    assert "fixed 2 and broke 0" in results.report("markdown")


def test_the_report_compares_files_of_other_classes(tmp_path):
    FRAMES[0].to_csv(tmp_path / "a.csv", index=False)
    FRAMES[1].assign(actual=np.arange(60) % 3).to_csv(tmp_path / "b.csv", index=False)
    for files in (["a.csv", "b.csv"], ["b.csv", "a.csv"]):
        assert "no paired test" in report(*(tmp_path / name for name in files), "--format=markdown").out
