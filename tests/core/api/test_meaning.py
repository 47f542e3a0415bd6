"""Inputs that could be read in two ways get the reading that a file would."""

import pandas as pd
import pytest

from confmat import InputError, evaluate


def test_columns_that_differ_only_in_case_are_told_apart(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("y,p,P\ncat,cat,dog\ndog,dog,cat\ncat,cat,cat\n")
    for data in (path, pd.read_csv(path)):
        assert [evaluate(data, actual="y", predicted=name).value("accuracy") for name in "pP"] == [1, 1 / 3]


def test_naming_the_positive_class_does_not_take_over_a_conventional_classes_score():
    assert evaluate([0, 1, 1, 0], score=[0.1, 0.9, 0.8, 0.3], positive=0).value("accuracy") == 1
    assert evaluate(list("abba"), score=[0.1, 0.9, 0.8, 0.3], positive="b").value("accuracy") == 1


def test_a_crosstabs_axis_names_say_which_is_the_truth():
    predicted, actual = pd.Series([1, 1, 1, 0], name="predicted"), pd.Series([1, 0, 0, 0], name="actual")
    for table in (pd.crosstab(predicted, actual), pd.crosstab(actual, predicted)):
        assert evaluate(counts=table).value("recall") == 1


def test_a_merge_of_multi_label_labels_is_refused_not_ignored():
    with pytest.raises(InputError, match="multi-label"):
        evaluate([["a", "b"], ["a"]], [["a"], ["b"]]).merged({"a": "b"})


def test_a_baseline_may_be_a_path(tmp_path):
    evaluate([1, 0, 1], [1, 0, 1]).save(tmp_path / "saved.json")
    assert len(evaluate([1, 0, 1], [1, 0, 0]).failures("accuracy>=baseline", baseline=tmp_path / "saved.json")) == 1


def test_models_of_different_tasks_have_no_winner():
    assert "no class in common" in evaluate(list("ab"), list("ab")).compare(evaluate(list("xy"), list("xx"))).verdict
