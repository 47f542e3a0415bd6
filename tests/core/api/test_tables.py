import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from confmat import InputError, evaluate
from tests.core.report.running import CATS, DIGITS, TUMOURS


@pytest.mark.parametrize(("ours", "theirs"), [(None, None), ("row", "true"), ("column", "pred"), ("all", "all")])
def test_the_matrix_table(ours, theirs):
    frame, table = pd.read_csv(CATS), evaluate(CATS).matrix_table(ours)
    assert np.allclose(table, metrics.confusion_matrix(frame.truth, frame.guess, normalize=theirs))
    assert (table.index.name, table.columns.name) == ("actual", "predicted")


def test_the_classes_and_confusions_tables():
    frame, evaluation = pd.read_csv(DIGITS), evaluate(DIGITS)
    expected = metrics.precision_recall_fscore_support(frame.actual, frame.predicted)
    assert np.allclose(evaluation.classes_table()[["precision", "recall", "f1", "support"]].T, expected)
    assert evaluation.confusions_table().iloc[0].tolist() == ["1", "9", 19, 19 / 155]


def test_undefined_is_nan_with_a_reason():
    table = evaluate([0, 1], [0, 0]).metrics_table("ppv", "recall")
    assert list(table.index) == ["precision", "recall"]
    assert np.isnan(table.value["precision"]) and table.note["precision"]
    assert table.value["recall"] == 0


def test_rows_come_back_typed_with_confident_errors_first():
    frame, evaluation = pd.read_csv(TUMOURS), evaluate(TUMOURS)
    missed = frame[(frame.actual == "malignant") & (frame.logistic_pred == "benign")]
    expected = missed.sort_values("logistic_prob_malignant", kind="stable")
    pd.testing.assert_frame_equal(evaluation.rows("malignant", "benign"), expected, check_names=False)
    assert len(evaluation.rows(predicted="benign", limit=3)) == 3
    assert evaluate([0, 1], [0, None]).rows(predicted="(no prediction)").index.tolist() == [1]
    assert evaluate([0, 1], [0, 1]).rows(0, 1).empty


def test_slices_can_hold_score_metrics():
    frame, table = pd.read_csv(TUMOURS), evaluate(TUMOURS).slices("radius", "roc_auc", "accuracy")
    part = frame.query("13 <= radius < 15")
    expected = metrics.roc_auc_score(part.actual, part.logistic_prob_malignant)
    assert table.loc["13 to under 15", ["n", "roc_auc"]].tolist() == [len(part), pytest.approx(expected)]


def test_compare():
    truth, old, new = [0, 1, 1, 0], [0, 0, 0, 0], [0, 1, 1, 1]
    for comparison in (
        evaluate(truth, old).compare(evaluate(truth, new)),
        evaluate(truth, {"a": old, "b": new}).compare(),
    ):
        assert comparison.table().loc["accuracy", "change"] == 0.25
        assert "fixed 2 and broke 1" in repr(comparison)
    with pytest.raises(InputError, match="only one model"):
        evaluate(truth, old).compare()


def test_classes_may_be_named_by_number():
    evaluation = evaluate([0, 1, 2], [0, 2, 1])
    assert evaluation.merged({2: 1}).with_positive(np.int64(0)).value("accuracy") == 1
    with pytest.raises(InputError, match="support"):
        evaluation.ordered("size")


def test_how_it_prints():
    evaluation = evaluate(CATS)
    assert repr(evaluation) == '<Evaluation "cats.csv": 1,000 cases, 2 classes, positive "cat", accuracy 0.810>'
    assert "TP 283" in str(evaluation)
    assert evaluation._repr_html_().startswith("<div")


def test_save_spares_the_input(tmp_path):
    path = shutil.copy(CATS, tmp_path)
    with pytest.raises(InputError, match="is an input"):
        evaluate(path).filter("light = 'dim'").save(path)
