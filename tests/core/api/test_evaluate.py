import subprocess
import sys
import types
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn import metrics

import confmat
from confmat import InputError, evaluate
from tests.core.report.running import CATS, DIGITS, TUMOURS, cells, write_csv

CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "generator": iter,
    "objects": lambda values: np.array(values, dtype=object),
    "numpy scalars": lambda values: [None if value is None else np.int16(value) for value in values],
    "floats": lambda values: np.array(values, dtype=np.float32),
    "masked": lambda values: np.ma.masked_invalid(np.array(values, dtype=float)),
    "column vector": lambda values: np.array(values, dtype=float)[:, None],
    "series": pd.Series,
    "nullable": lambda values: pd.Series(values, dtype="Int64"),
    "extension array": lambda values: pd.array(values, dtype="Float64"),
    "arrow-backed": lambda values: pd.Series(values, dtype="int8[pyarrow]"),
    "categorical": pd.Categorical,
    "arrow": pa.array,
    "chunks": lambda values: pa.chunked_array([values[:2], values[2:]], pa.int64()),
    "polars": pl.Series,
}


@pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_follows_the_rules_for_files(make):
    evaluation = evaluate(make([1, 0, 1, None, 2, 1]), make([1, 1, None, 0, 2, 1]))
    assert cells(evaluation) == {("0", "1"): 1, ("1", "1"): 2, ("1", None): 1, ("2", "2"): 1}
    assert evaluation.selection.skipped == 1
    assert list(evaluation.rows(1, 1).index) == [0, 5]


VALUES = st.sampled_from([0, 1, 1.0, True, False, "1", " a", "A.", "a", "NA", "01", "", None, float("nan")])


@settings(max_examples=15)
@example([(True, 0), (1, 0), (" a", 1)])
@given(st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=8))
def test_values_are_read_as_a_file_of_them_is(tmp_path_factory, pairs):
    actual, predicted = map(list, zip(*pairs, strict=True))
    written = [["" if value != value else value for value in side] for side in (actual, predicted)]
    columns = {"actual": written[0], "predicted": written[1], "id": range(len(pairs))}
    try:
        expected = evaluate(write_csv(tmp_path_factory.mktemp("values") / "a.csv", columns), predicted="predicted")
    except InputError:
        with pytest.raises(InputError):
            evaluate(actual, predicted)
    else:
        evaluation = evaluate(actual, predicted)
        assert cells(evaluation) == cells(expected) == cells(evaluation.filter("true"))


@pytest.mark.parametrize("spread", [1, 10**6])
@pytest.mark.parametrize("classes", [2, 300])
def test_weighted_counts_agree_with_scikit_learn(classes, spread):
    random = np.random.default_rng(0)
    (actual, predicted), weights = random.integers(-1, classes - 1, (2, 2000)) * spread, random.random(2000)
    evaluation = evaluate(actual, predicted, weight=weights)
    assert np.allclose(evaluation.matrix_table(), metrics.confusion_matrix(actual, predicted, sample_weight=weights))
    assert "weighted" in [finding.id for finding in evaluation.findings]


@pytest.mark.parametrize("path", [CATS, DIGITS, TUMOURS], ids=lambda path: path.stem)
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table, lambda frame: frame.to_dict("list")])
def test_a_frame_is_read_as_its_file_is(path, convert):
    evaluation, expected = evaluate(convert(pd.read_csv(path))), evaluate(path)
    assert evaluation.matrix == expected.matrix
    assert (evaluation.dataset.columns, evaluation.findings) == (expected.dataset.columns, expected.findings)


def test_naming_the_columns_still_finds_scores_counts_and_runs():
    named = {"actual": "y", "predicted": "pred"}
    base = pd.DataFrame({"y": [0, 1, 1], "pred": [0, 1, 0]})
    assert evaluate(base.assign(probability=[0.1, 0.9, 0.4]), **named).value("roc_auc") == 1
    assert evaluate(base.assign(n=[5, 3, 2]), **named).n == 10
    stacked = pd.concat([base.assign(id=[7, 8, 9], who=who) for who in "ab"], ignore_index=True)
    assert "several-runs" in [finding.id for finding in evaluate(stacked, **named).findings]


def test_a_large_frame_is_counted_without_naming_its_columns():
    frame = pd.concat([pd.read_csv(CATS)[["light", "truth", "guess"]]] * 50, ignore_index=True)
    assert cells(evaluate(frame)) == Counter(zip(frame.truth, frame.guess, strict=True))


def test_other_columns_may_hold_anything():
    frame = pd.DataFrame({"y": [0, 1], "pred": [np.array(0), np.array(0)], "input_ids": [[1, 2], [3]]}).assign(
        month=pd.period_range("2024-01", periods=2, freq="M"),
        band=pd.cut([1, 9], 2),
        wait=pd.to_timedelta([1, None], "s"),
        thing=[object(), {"a": np.ones(2)}],
        wave=[1j, 2j],
        rare=pd.arrays.SparseArray([0, 1]),
    )
    rows = evaluate(frame, actual="y", predicted="pred").rows(1, 0)
    assert (list(rows.columns), rows["month"].tolist()) == (list(frame.columns), ["2024-02"])


def test_booleans_are_spelt_alike_with_and_without_scores():
    actual, predicted = pd.Series([True, False, None], dtype="boolean"), [1, 0, 1]
    assert evaluate(actual, predicted).labels == ("False", "True")
    assert evaluate(actual, predicted, score=[0.9, 0.2, 0.8]).labels == ("False", "True")


@pytest.mark.parametrize("named", [{}, {"actual": "truth", "predicted": "pred"}])
@pytest.mark.parametrize("ordered", [False, True])
def test_categoricals_keep_their_order(ordered, named):
    scale = ["low", "medium", "high", "extreme"]
    truth = pd.Categorical(["high", "low", "medium"], scale, ordered)
    evaluation = evaluate(pd.DataFrame({"truth": truth, "pred": ["high", "medium", "medium"]}), **named)
    assert list(evaluation.labels) == scale[: 3 + ordered]
    assert (evaluation.value("linear_kappa") is not None) == ordered
    assert list(evaluation.rows("low", "medium").index) == [1]


def test_a_polars_enum_keeps_its_order():
    truth = pl.Series(["high", "low"], dtype=pl.Enum(["low", "medium", "high"]))
    assert evaluate(truth, ["low", "low"]).labels == ("low", "medium", "high")


def test_series_with_different_indexes_are_not_paired():
    truth = pd.Series(["a", "b"], [10, 20])
    for keywords in ({"predicted": truth[::-1]}, {"predicted": truth, "weight": pd.Series([1, 2])}):
        with pytest.raises(InputError, match="index"):
            evaluate(truth, **keywords)
    with pytest.raises(InputError, match="index"):
        evaluate(truth.to_frame("y"), truth[::-1], actual="y")
    assert evaluate(truth, truth[::-1].to_numpy()).rows("a")["index"].tolist() == [10]


@pytest.mark.parametrize("score", [None, "p"])
def test_later_changes_to_the_input_change_nothing(score):
    frame = pd.DataFrame(
        {"y": [0, 1, 1], "pred": [0, 1, 0], "age": [5, 6, 7]} | ({"p": [0.1, 0.9, 0.3]} if score else {})
    )
    evaluation = evaluate(frame, actual="y", predicted="pred", score=score)
    frame.loc[:, ["y", "age"]] = 0
    del frame["pred"]
    assert evaluation.rows(1, 0)["age"].tolist() == [7]
    actual = np.array([0, 1, 1])
    evaluation = evaluate(actual, [0, 1, 0])
    actual[:] = 0
    assert len(evaluation.rows(1)) == 2


def test_scores_in_each_shape():
    random = np.random.default_rng(1)
    truth, scores = random.integers(3, size=60), random.dirichlet([1, 1, 1], 60)
    names, expected = np.array(["z", "x", "y"]), metrics.log_loss(truth, scores)
    for evaluation in (
        evaluate(truth, scores),
        evaluate(truth, scores.tolist()),
        evaluate(2 - truth, score=scores, labels=[2, 1, 0]),
        evaluate(names[truth], names[scores.argmax(1)], score=scores, labels=names),
        evaluate(names[truth], score=pd.DataFrame(scores, columns=names)),
    ):
        assert evaluation.value("log_loss") == pytest.approx(expected)
        assert evaluation.value("accuracy") == np.mean(truth == scores.argmax(1))
    expected = metrics.roc_auc_score(truth == 0, scores[:, 0])
    assert evaluate(truth == 0, scores[:, 0]).value("roc_auc") == pytest.approx(expected)
    named = evaluate(np.where(truth, "ham", "spam"), score=scores[:, 0], positive="spam", threshold=0.3)
    assert named.value("recall") == metrics.recall_score(truth == 0, scores[:, 0] >= 0.3)


def test_rows_of_zeros_and_ones():
    truth, predicted = np.eye(3, dtype=int), np.array([[1, 0, 0], [0, 0, 0], [0, 1, 1]])
    assert evaluate(truth, predicted).value("micro_f1") == pytest.approx(
        metrics.f1_score(truth, predicted, average="micro")
    )
    assert cells(evaluate(truth, truth[[0, 2, 2]])) == {("0", "0"): 1, ("1", "2"): 1, ("2", "2"): 1}
    assert evaluate(truth, np.eye(3) * 0.7 + 0.1).value("accuracy") == 1
    assert evaluate(truth, [0, 1, 1]).value("accuracy") == 2 / 3


def test_counts_in_each_shape():
    frame, expected = pd.read_csv(CATS), cells(evaluate(CATS))
    labels = ["cat", "no cat"]
    for evaluation in (
        evaluate(counts={"tp": 283, "fn": 117, "fp": 73, "tn": np.int64(527)}, labels=labels),
        evaluate(counts=metrics.confusion_matrix(frame.truth, frame.guess), labels=labels),
        evaluate(counts=pd.crosstab(frame.truth, frame.guess, margins=True).iloc[:, [1, 0, 2]]),
        evaluate(counts={"cat": {"cat": 283, "no cat": 117}, "no cat": {"no cat": 527, "cat": 73}}),
    ):
        assert cells(evaluation) == expected


@pytest.mark.parametrize(
    ("arguments", "keywords", "words"),
    [
        ((), {}, "Give the true labels"),
        (([], []), {}, "empty"),
        (([1, 0], [1]), {}, "1 rows .* has 2"),
        (({1, 0}, [1, 0]), {}, "in order"),
        (([1, 0], [None, None]), {}, "no predictions"),
        ((["a", "b"], [0, 1]), {}, "share no label.*names="),
        (([0.13, 2.7, 5.1], [0.2, 2.5, 5.3]), {}, "regression"),
        (([1, 0], [1, 0]), {"weight": [1, -1]}, '0 or more.*weight="none"'),
        (([1, 0], [1, 0]), {"positive": 7}, 'no class "7"'),
        ((pd.Categorical(list("ab"), list("ba")), [[0.1, 0.9], [0.8, 0.2]]), {}, "classes_"),
        ((["a", "b"],), {"score": [0.1, 0.9]}, "score_class="),
        (({"truth": [1], "pred": [1]},), {"actual": "truht"}, 'Did you mean "truth"'),
        ((CATS, [1, 0]), {}, "name of a column"),
        ((), {"counts": [[1, 2, 3]]}, "square"),
        ((), {"counts": [[0.9, 0.1], [0.2, 0.8]]}, "rates"),
        ((), {"counts": [[1, None], [2]]}, "table of numbers"),
    ],
)
def test_refusals(arguments, keywords, words):
    with pytest.raises(InputError, match=words):
        evaluate(*arguments, **keywords)


def test_a_misspelt_keyword_is_a_type_error():
    with pytest.raises(TypeError, match='Did you mean "weight"'):
        evaluate([1], [1], weights=[1])


def test_explore_hands_the_evaluation_to_the_app(monkeypatch):
    opened = []
    monkeypatch.setitem(sys.modules, "confmat_tui.launch", types.SimpleNamespace(explore=opened.append))
    confmat.explore([0, 1], [1, 1], name="mine")
    confmat.explore(opened[0])
    assert opened[0].name == "mine"
    assert opened[1] is opened[0]


def test_imports_stay_light():
    code = """
import sys, confmat
assert not {"textual", "pandas", "duckdb", "numpy"} & set(sys.modules)
assert confmat.evaluate(["a", "b"], ["a", "a"]).value("accuracy") == 0.5
assert not {"textual", "pandas", "pyarrow"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""
