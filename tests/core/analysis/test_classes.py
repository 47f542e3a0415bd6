import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import f1_score

from confmat import InputError, evaluate
from confmat.analysis import merging, what_if
from confmat.analysis.classes import ORDERS, find_classes, next_error
from confmat.analysis.findings import findings_of
from confmat.analysis.grouping import fold_classes, hierarchy_of, merge_classes, with_groups
from confmat.prevalence import next_prevalence, with_prevalence
from tests.core.report.running import CATS, cells, report, write_csv

TRUTH = ["animal/pet/cat", "animal/pet/dog", "animal/wolf", "plant/oak", "rock"]
SAID = ["animal/pet/dog", "animal/wolf", "animal/wolf", "rock", "rock"]


def test_paths_fold_and_the_metrics_follow():
    results = evaluate(TRUTH, SAID)
    assert fold_classes(results, 2).labels == ("animal/pet", "animal/wolf", "plant/oak", "rock")
    top = fold_classes(results, 1)
    expected = f1_score(*([label.split("/")[0] for label in side] for side in (TRUTH, SAID)), average="macro")
    assert top.value("macro_f1") == pytest.approx(expected)
    assert merging.level_of(hierarchy_of(top), top.groups) == 1
    assert with_groups(top, {}).matrix == results.matrix
    with pytest.raises(InputError, match="no hierarchy"):
        fold_classes(evaluate(CATS), 1)


def test_a_mapping_file_folds(tmp_path):
    path = write_csv(tmp_path / "a.csv", {"actual": ["cat", "dog", "oak"], "predicted": ["dog", "dog", "oak"]})
    (tmp_path / "groups.csv").write_text("cat,pet\ndog,pet\npet,animal\noak,plant\n")
    for level, group in ((1, "animal"), (2, "pet")):
        text = report(path, "--groups", tmp_path / "groups.csv", "--level", level, "--format=csv").out
        assert f"matrix,{group},{group},2" in text


def test_a_focus_keeps_a_class_called_other_apart():
    results = evaluate(["other", "a", "b"], ["a", "b", "other"])
    focused = merge_classes(results, merging.focusing(results.matrix, ["other"]))
    assert cells(focused) == {("other", "(other)"): 1, ("(other)", "(other)"): 1, ("(other)", "other"): 1}


def test_merging_similar_spellings_clears_the_finding():
    results = evaluate(["New York", "new_york", "New York", "Rome"], ["new_york", "New York", "Rome", "Rome"])
    merged = merge_classes(results, merging.similar_spellings(results.matrix))
    assert cells(merged)["New York", "New York"] == 2
    assert ["similar-labels" in [found.id for found in findings_of(each)] for each in (results, merged)] == [
        True,
        False,
    ]


def test_confused_classes_sit_together():
    random = np.random.default_rng(0)
    truth = random.integers(20, size=2000)
    said = np.where(random.random(2000) < 0.3, (truth + 5 * random.integers(4, size=2000)) % 20, truth)
    results = evaluate(truth, said)
    ordered = results.ordered("confusion")
    assert np.count_nonzero(np.diff([int(label) % 5 for label in ordered.labels])) == 4
    assert cells(ordered) == cells(results)
    assert ordered.value("quadratic_kappa") == pytest.approx(results.value("quadratic_kappa"))


def test_finding_errors_and_classes():
    matrix = evaluate(counts=[[5, 0, 2], [0, 5, 0], [3, 0, 5]]).matrix
    assert [next_error(matrix, *start) for start in ((0, 0, 1), (2, 0, 1), (0, 2, -1))] == [(0, 2), (0, 2), (2, 0)]
    assert next_error(evaluate([0, 1], [0, 1]).matrix, 0, 0, 1) is None
    assert find_classes(("bobcat", "cats", "dog", "Cat"), "cat") == [3, 1, 0]


def test_twenty_thousand_classes_need_no_dense_matrix():
    truth = np.arange(40_000) % 20_000
    results = evaluate(
        {"y": truth, "p": np.where(truth % 3, truth, truth // 2), "half": np.arange(40_000) // 20_000},
        actual="y",
        predicted="p",
    )
    tracemalloc.start()
    ordered = [results.ordered(order).matrix for order in ORDERS]
    sizes, rows = results.slices("half")["n"].tolist(), results.ordered("recall").rows(19_998)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ({each.n for each in ordered}, sizes, len(rows)) == ({40_000}, [20_000] * 2, 2)
    assert peak < 20_000**2 / 4  # A quarter of a byte for each cell.


def test_what_if():
    results = evaluate(CATS)
    matrix = results.matrix
    assert results.edited(what_if.always(matrix, "no cat")).value("accuracy") == 0.6
    assert results.edited(what_if.guessing(matrix)).value("mcc") == 0
    rare = results.edited(with_prevalence(matrix, "cat", 0.01))
    recall, alarms = 283 / 400, 73 / 600
    assert (rare.n, rare.value("recall")) == pytest.approx((1000, recall))
    assert rare.value("precision") == pytest.approx(recall / (recall + 99 * alarms))
    assert (findings_of(rare)[0].id, rare.unedited().matrix) == ("edited", matrix)
    assert [next_prevalence(*each) for each in ((0.4, 1), (0.1, -1), (0.995, 1))] == [0.5, 0.05, 0.995]
    with pytest.raises(InputError, match="both"):
        with_prevalence(matrix.with_count(0, 0, 0).with_count(0, 1, 0), "cat", 0.5)
