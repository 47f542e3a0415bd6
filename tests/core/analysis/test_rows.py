import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from confmat import evaluate
from confmat.analysis.grouping import merge_classes
from confmat.analysis.label_scores import OF_PREDICTED, top_classes
from confmat.analysis.rows import RowSet

CLASSES = np.array(list("abcde"))


@pytest.fixture(scope="module")
def logits():
    random = np.random.default_rng(0)
    truth = random.integers(5, size=300)
    return truth, random.normal(size=(300, 5)) * 2 + 2 * np.eye(5)[truth]


def scored(truth, scores, stem):
    return evaluate({"actual": CLASSES[truth]} | {f"{stem}_{name}": scores[:, at] for at, name in enumerate(CLASSES)})


@pytest.mark.parametrize("stem", ["prob", "logit"])
def test_errors_rise_by_the_probability_of_the_true_label(logits, stem):
    truth, raw = logits
    probabilities = softmax(raw, axis=1)
    errors = scored(truth, probabilities if stem == "prob" else raw, stem).errors()
    of_truth = probabilities[np.arange(300), truth]
    expected = [row for row in np.argsort(of_truth) if raw[row].argmax() != truth[row]]
    assert list(errors.index) == expected
    assert errors.p_actual.to_numpy() == pytest.approx(of_truth[expected])
    assert errors.p_predicted.to_numpy() == pytest.approx(probabilities.max(axis=1)[expected])
    assert list(errors.predicted_class) == list(CLASSES[raw.argmax(axis=1)][expected])


def test_merged_classes_add_their_probabilities_in_any_order(logits):
    truth, raw = logits
    probabilities = softmax(raw, axis=1)
    merged = merge_classes(scored(truth, raw, "logit"), {"d": "b", "e": "b"}).ordered("support")
    errors = merged.errors().query("actual_class == 'b'")
    assert len(errors) > 10
    assert errors.p_actual.to_numpy() == pytest.approx(probabilities[errors.index][:, [1, 3, 4]].sum(axis=1))


def test_a_threshold_on_one_class_sets_it_against_the_rest(logits):
    truth, raw = logits
    of_c = softmax(raw, axis=1)[:, 2]
    errors = scored(truth, raw, "logit").with_positive("c").at_threshold(0.3).errors()
    assert set(errors.index) == set(np.flatnonzero((of_c >= 0.3) != (truth == 2)))
    assert errors.p_actual.to_numpy() == pytest.approx(np.where(truth == 2, of_c, 1 - of_c)[errors.index])


def test_scores_that_are_no_probabilities_rank_by_their_margin():
    votes = {"score_a": [10, 2, 50, 9], "score_b": [12, 9, 51, 1], "score_c": [0, 1, 0, 20]}
    errors = evaluate({"actual": list("aabc"), "predicted": list("bbbc")} | votes).errors()
    assert list(errors.index) == [1, 0]
    assert list(errors.score_actual) == [2, 10]


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("prob", expit),
        ("logit", lambda x: x),
        ("score", lambda x: 500 + 40 * x),
        ("confidence", lambda x: expit(abs(x))),
    ],
)
def test_one_score_ranks_both_kinds_of_error_alike_on_any_scale(name, scale):
    odds = np.array([-1.0, 2.0, -3.0, 4.0, 0.1, -0.1, 5.0, -5.0, 1.5, -1.5])
    frame = {"actual": [1, 0, 1, 0, 1, 0, 1, 0, 1, 0], "predicted": (odds > 0).astype(int), name: scale(odds)}
    errors = evaluate(frame, score=name).errors()
    assert list(errors.index) == [3, 2, 1, 0]
    if name == "score":
        assert "p_actual" not in errors
    else:
        assert errors.p_actual.to_numpy() == pytest.approx(expit([-4, -3, -2, -1]))


def test_a_confidence_among_many_classes_says_nothing_of_the_true_one():
    frame = {"actual": list("abcabc"), "predicted": [*"bcaab", None], "confidence": [0.5, 0.9, 0.7, 0.99, 0.6, 0.95]}
    errors = evaluate(frame).errors()
    assert list(errors.index) == [1, 2, 0, 5]
    assert errors.p_actual.isna().all()
    assert list(errors.p_predicted[:3]) == [0.9, 0.7, 0.5]


def test_at_equal_confidence_the_rarer_confusion_is_more_doubtful():
    frame = {"actual": list("aacbb"), "predicted": list("bbbbb"), "confidence": [0.8, 0.95, 0.8, 0.7, 0.9]}
    assert list(evaluate(frame).errors().index) == [1, 2, 0]


def test_without_scores_the_rarest_confusions_come_first():
    pairs = [("a", None), *[("a", "b")] * 3, ("c", "b"), *[("b", "b")] * 5, ("a", "a"), ("c", "c")]
    results = evaluate(*map(list, zip(*pairs, strict=True)))
    assert list(results.errors().index) == [4, 1, 2, 3, 0]
    assert list(results.rows().index) == list(range(12))


def test_the_errors_of_a_multi_label_file_are_its_unequal_sets():
    errors = evaluate([["a", "b"], ["a"], ["b"]], [["b", "a"], ["a", "b"], ["b"]]).errors()
    assert list(errors.index) == [1]


def test_rows_page_sort_and_search():
    frame = pd.DataFrame({"actual": list("aaab"), "predicted": "b", "age": [10, 9, None, 1]})
    frame = frame.assign(note=["=1+1", "It's", "x", "y"], prob_a=[0.3, 0.4, 0.1, 0.2])
    rows = RowSet.behind(evaluate(frame).tabulation, 0, 1)

    def numbers(rows):
        return [row.number for row in rows.page(0, 1000)]

    assert rows.page(1, 1, ["note"]) == [(0, "a", "b", 0.3, 0.7, ("=1+1",))]
    assert numbers(rows) == [2, 0, 1]
    assert numbers(rows.sorted_by("age")) == numbers(rows.sorted_by(OF_PREDICTED)) == [1, 0, 2]
    assert numbers(rows.sorted_by("", descending=True)) == [2, 1, 0]
    assert numbers(rows.searched("it'S")) == [1]
    assert numbers(rows.sorted_by("age").searched("a").sorted_by(None)) == [2, 0, 1]
    assert top_classes(rows.tabulation, 2, 5) == [("b", 0.9), ("a", 0.1)]
