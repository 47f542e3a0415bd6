"""Gates on every class, on every slice and on the rows, and the report against a baseline."""

import json

import pandas as pd
import pytest
from sklearn.metrics import precision_score

from confmat import InputError, evaluate
from tests.core.report.running import report


def table(*cells, columns=("actual", "predicted")):
    return pd.DataFrame([cell[:-1] for cell in cells for _ in range(cell[-1])], columns=columns)


OLD = table(("a", "a", 90), ("a", "b", 10), ("b", "b", 90), ("b", "c", 10), ("c", "c", 36), ("c", "a", 4))
NEW = table(("a", "a", 100), ("b", "b", 100), ("c", "c", 8), ("c", "a", 32))
RISK = table(
    *[("m", 1, 1, 45), ("m", 1, 0, 5), ("m", 0, 1, 35), ("m", 0, 0, 115)],
    *[("f", 1, 1, 15), ("f", 1, 0, 35), ("f", 0, 1, 5), ("f", 0, 0, 145)],
    columns=("sex", "actual", "predicted"),
)


def written(folder, frame):
    frame.to_csv(folder / "new.csv", index=False)
    return folder / "new.csv"


def test_a_failure_names_each_class():
    assert evaluate(NEW).failures("accuracy>=0.85", "recall[*]>=0.5") == [
        'recall[*]>=0.5: 1 of 3 classes fails. "c" has 0.200 on 40 cases.'
    ]
    assert evaluate(OLD).failures("recall[*]>=0.9") == []
    (entry,) = json.loads(evaluate(OLD).report("json", require="precision[*]>0.85"))["requirements"]
    expected = dict(zip("abc", precision_score(OLD.actual, OLD.predicted, average=None), strict=True))
    assert {each["name"]: each["value"] for each in entry["each"]} == pytest.approx(expected)
    assert [entry["each"][0][key] for key in ("name", "passed", "rows")] == ["c", False, 46]
    assert (entry["passed"], entry["value"]) == (False, pytest.approx(expected["c"]))


def test_every_class_against_the_baseline():
    assert evaluate(NEW).failures("accuracy>=baseline-0.05", "recall[*]>=baseline-0.1", baseline=evaluate(OLD)) == [
        'recall[*]>=baseline-0.1: 1 of 3 classes fails. "c" has 0.200 on 40 cases, against the baseline\'s 0.900.'
    ]


def test_a_class_with_too_few_rows_never_passes_unseen(tmp_path):
    few = pd.concat([OLD, table(("d", "d", 2))])
    result = report(written(tmp_path, few), "--require", "recall[*]>=0.5", "-o", tmp_path / "out.md")
    assert result.status == 0 and '1 class passed on under 30 cases, too few to be sure: "d" (2)' in result.err
    assert "too few to be sure" in (tmp_path / "out.md").read_text()
    assert '"d" has 0.342 on 2 cases' in evaluate(few).failures("recall[*].low>=0.5")[0]
    assert '"d" has 2.' in evaluate(few).failures("n[*]>=30")[0]


def test_a_class_with_no_rows_or_no_value_fails():
    assert '"d": It has no cases.' in evaluate(OLD, labels=list("abcd")).failures("recall[*]>=0")[0]
    with_d = evaluate(pd.concat([OLD, table(("d", "a", 5))]))
    assert '"d": It has no cases.' in evaluate(OLD).failures("recall[*]>=baseline-1", baseline=with_d)[0]
    assert '"d": Precision is undefined' in with_d.failures("precision[*]>=0")[0]
    with pytest.warns(UserWarning, match='the filter leaves no cases of "c"'):
        assert evaluate(NEW).filter("actual != 'c'").failures("recall[*]>=0.5") == []


def test_an_invented_answer_is_no_class_and_a_class_may_have_an_equals_sign():
    incomes = evaluate(table(("<=50K", "<=50K", 40), (">50K", ">50K", 30), (">50K", "unsure", 10)))
    assert incomes.failures("recall[*]>=0.7", "recall[<=50K]>=1") == []


def test_every_label_of_a_multi_label_file_and_every_type_of_entity():
    labels = evaluate(["a|b", "b", "a"] * 30, ["a", "b", "a"] * 30)
    assert labels.failures("recall[*]>=0.6") == ['recall[*]>=0.6: 1 of 2 classes fails. "b" has 0.500 on 60 cases.']
    tags = evaluate([["B-PER", "O", "B-LOC"]] * 40, [["B-PER", "O", "O"]] * 40)
    assert '1 of 2 classes fails. "LOC" has 0.000' in tags.failures("entity_f1[*]>=0.5")[0]


def test_every_slice_or_one():
    risk = evaluate(RISK)
    assert risk.failures("fpr<=0.15", "fpr[sex=*]<=0.15", "fpr[sex = F]<=0.15", "n[sex=*]>=200") == [
        'fpr[sex=*]<=0.15: 1 of 2 slices fails. "m" has 0.233 on 150 cases.'
    ]
    with pytest.raises(InputError, match='names no slice of "sex"'):
        risk.failures("fpr[sex=x]<=0.15")
    with pytest.raises(InputError, match='no column "age"'):
        risk.failures("fpr[age=*]<=0.15")


def test_a_slice_with_too_few_rows_never_passes_unseen():
    def with_x(actual):
        return evaluate(pd.concat([RISK, table(("x", actual, actual, 3), columns=RISK.columns)]))

    assert '"x": False positive rate is undefined' in with_x(1).failures("fpr[sex=*]<=0.5")[0]
    with pytest.warns(UserWarning, match=r'1 slice passed on under 30 cases, too few to be sure: "x" \(3\)'):
        assert with_x(0).failures("fpr[sex=*]<=0.5") == []


def test_every_slice_against_a_saved_baseline(tmp_path):
    saved, worse = tmp_path / "old.json", RISK.assign(predicted=RISK.predicted * (RISK.sex == "m"))
    evaluate(RISK).save(saved, by="sex")
    assert evaluate(worse).failures("recall[sex=*]>=baseline", baseline=saved) == [
        'recall[sex=*]>=baseline: 1 of 2 slices fails. "f" has 0.000 on 50 cases, against the baseline\'s 0.300.'
    ]
    with pytest.raises(InputError, match="the same positive class"):
        evaluate(worse, positive=0).failures("recall[sex=*]>=baseline", baseline=saved)
    evaluate(RISK).save(saved)
    with pytest.raises(InputError, match='by="sex" and metric'):
        evaluate(worse).failures("recall[sex=*]>=baseline", baseline=saved)


def test_the_number_of_rows():
    assert evaluate(OLD).failures("n>=240", "n[c]>=40", "n>=1,000") == ["n>=1,000: The number of cases is 240."]
    assert evaluate(OLD.assign(sample_weight=50.5)).failures("n>=1000") == ["n>=1000: The number of cases is 240."]
    assert evaluate(OLD[::3]).failures("n>=baseline", baseline=evaluate(OLD)) == [
        "n>=baseline: The number of cases is 80, against the baseline's 240."
    ]


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_a_report_against_a_baseline_opens_with_the_verdict(name, tmp_path):
    evaluate(OLD).save(tmp_path / "old.json")
    gate = ("--baseline", tmp_path / "old.json", "--require", "recall[*]>=baseline-0.1")
    result = report(written(tmp_path, NEW), *gate, "--format", name)
    parts = ["Verdict: FAILED 1 of 1", "collapsed", "Change in each metric", "before", "Classes whose recall fell"]
    places = [result.out.index(part) for part in (*parts, "Requirements", "Confusion matrix")]
    assert result.status == 1 and places == sorted(places)


def test_a_baseline_with_no_gate_is_compared_and_says_that_nothing_is_tested(tmp_path):
    evaluate(OLD).save(tmp_path / "old.json")
    arguments = (written(tmp_path, NEW), "--baseline", tmp_path / "old.json")
    result = report(*arguments)
    assert result.status == 0 and "No requirement tests against the baseline" in result.out
    worst = json.loads(report(*arguments, "--format", "json").out)["against_baseline"]["classes"][0]
    assert (worst["label"], worst["change"], worst["beyond_chance"]) == ("c", pytest.approx(-0.7), True)
    assert "other classes" in report("--sample", "cats", *arguments[1:]).err


@pytest.mark.parametrize("test", ["recall>=baseline", "recall[all]>=baseline"])
def test_a_test_that_names_no_class_is_told_how_to_name_them_all(test):
    with pytest.raises(InputError, match=r"To test every class, write recall\[\*\]\."):
        evaluate(NEW).failures(test, baseline=evaluate(OLD))


def test_the_help_shows_a_test_of_every_class():
    assert "'recall[*]>=baseline'" in report("--help").out
