"""The rules that no oracle shares: reasons, strays, baselines and finding a metric."""

import subprocess
import sys

import numpy as np
import pytest

from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.metrics import (
    CATALOGUE,
    Evidence,
    LabelSets,
    Scores,
    always_reported,
    available,
    baseline,
    find_metric,
    measure,
    per_class,
    search_metrics,
)
from confmat.structs import replace
from tests.core.metrics.rows import scored, table, value

STRAYS = ConfusionMatrix.from_dense(("yes", "no", "maybe"), [[6, 2, 1, 1], [3, 10, 2, 5], [0, 0, 0, 0]])


def reason(name, evidence):
    return measure(find_metric(name), evidence).undefined


def reported(evidence):
    return {metric.id for metric in always_reported(evidence)}


def test_undefined_names_the_class_and_what_scikit_learn_prints():
    evidence = table(0, 85, 0, 99915)
    assert reason("precision", evidence) == (
        'No case was predicted "1", so it divides by zero. scikit-learn would print 0.'
    )
    assert reason("mcc", evidence).startswith('Every case was predicted "0"')
    assert value("f1", evidence) == 0
    assert measure(find_metric("macro_precision"), evidence).note == (
        'Precision is undefined for "1", and counts as 0 there.'
    )


def test_reasons_make_control_characters_visible():
    evidence = Evidence(ConfusionMatrix.from_dense(("\x1b[2J", "b"), [[0, 1], [0, 0]]), "\x1b[2J")
    found = [measure(metric, evidence) for metric in CATALOGUE]
    said = " ".join(f"{each.undefined} {each.note}" for each in found)
    assert "\\x1b[2J" in said
    assert "\x1b" not in said


def test_a_stray_answer_is_never_a_true_negative():
    yes, no = Evidence(STRAYS, "yes"), Evidence(STRAYS, "no")
    assert [value(name, yes) for name in ("recall", "specificity", "precision", "npv")] == [0.6, 0.5, 6 / 9, 10 / 12]
    assert (value("npv", yes), value("specificity", yes)) == (value("precision", no), value("recall", no))
    assert find_metric("specificity").worked(yes) == "10 / (10 + 3 + 7)"
    assert yes.outcomes.flipped() == no.outcomes


@pytest.mark.parametrize("positive", STRAYS.labels)
def test_outcomes_add_up_the_cells_as_the_matrix_tags_them(positive):
    tags = np.array([STRAYS.outcome(*cell, positive) for cell in zip(STRAYS.rows, STRAYS.columns, strict=True)])
    counts = Evidence(STRAYS, positive).outcomes
    expected = [STRAYS.counts[tags == tag].sum() for tag in ("TP", "FN", "FP", "TN", None)]
    assert [counts.tp, counts.fn, counts.fp, counts.tn, counts.stray_negatives] == expected


def test_one_rare_row_among_huge_counts_keeps_its_digits():
    assert value("mcc", table(1, 1, 1, 1e15)) == pytest.approx(0.5, abs=1e-12)
    assert value("kappa", table(1, 1, 1, 1e15)) == pytest.approx(0.5, abs=1e-12)


def test_baselines():
    evidence = scored([1, 0, 0, 0], [0.9, 0.6, 0.2, 0.1])
    expected = {"accuracy": 0.75, "balanced_accuracy": 0.5, "kappa": 0, "mcc": None, "recall": 0, "precision": None}
    expected |= {"roc_auc": 0.5, "average_precision": 0.25}
    assert {name: baseline(find_metric(name), evidence) for name in expected} == expected
    for name in ("brier", "log_loss"):
        assert baseline(find_metric(name), evidence) == pytest.approx(value(name, scored([1, 0, 0, 0], [0.25] * 4)))


def test_text_labels_need_an_order_for_weighted_kappa():
    counts = [[5, 2, 0], [1, 4, 2], [1, 0, 6]]
    words = ConfusionMatrix.from_dense(("low", "mid", "high"), counts)
    assert "--labels" in reason("linear_kappa", Evidence(words))
    resorted = replace(words, ordered=words.labels).regrouped(("high", "low", "mid"))
    numbers = ConfusionMatrix.from_dense(("1", "2", "3"), counts)
    assert value("linear_kappa", Evidence(resorted)) == pytest.approx(value("linear_kappa", Evidence(numbers)))
    assert "no prediction" in reason("linear_kappa", Evidence(numbers.with_count(0, 3, 1)))


def test_what_is_always_reported():
    whole = {"accuracy", "balanced_accuracy", "mcc", "kappa", "macro_precision", "macro_recall", "macro_f1"}
    whole |= {"weighted_f1"}
    binary = whole | {"precision", "recall", "specificity", "npv", "f1"}
    ranked = binary | {"roc_auc", "average_precision"}
    assert reported(table(1, 2, 3, 4, positive=None)) == whole
    assert reported(table(1, 2, 3, 4)) == binary
    assert reported(scored([0, 1], [-3, 3], probabilities=False)) == ranked
    assert reported(scored([0, 1], [0.2, 0.7])) == ranked | {"brier", "log_loss"}


def test_a_confidence_gives_only_calibration():
    scores = Scores(("right", "wrong"), np.array([0, 0, 0, 1]), ("right",), np.full((4, 1), 0.95), None, True, True)
    evidence = Evidence(ConfusionMatrix.from_dense("abc", [[1, 1, 0], [0, 1, 0], [0, 0, 1]]), "a", scores)
    found = {metric.id: measure(metric, evidence).value for metric in available(evidence) if metric.needs_scores}
    assert found == {
        "roc_auc": None,
        "average_precision": None,
        "calibration_slope": None,
        "observed_over_expected": pytest.approx(3 / 3.8),
        "calibration_error": pytest.approx(0.2),
    }
    assert "confidence" in reason("roc_auc", evidence)


def test_classes_without_a_score_or_without_rows():
    values = np.array([[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.3, 0.3, 0.4]])
    scores = Scores(("a", "b", "c"), np.arange(3), ("a", "b", "unseen"), values, None, True)
    evidence = Evidence(ConfusionMatrix.from_dense("abc", np.eye(3)), None, scores)
    found = measure(find_metric("roc_auc"), evidence)
    assert (found.value, 'leaves out "c"' in found.note) == (1, True)
    assert reason("log_loss", evidence) == 'There is no probability for "c".'
    assert reason("roc_auc", replace(evidence, positive="c")).startswith('There is no score for "c"')
    assert value("top_2_accuracy", evidence) == 2 / 3
    assert reason("roc_auc", scored([1, 1], [0.2, 0.7])).startswith('Every case is "1"')


def test_label_sets():
    members = {"": frozenset(), "10|2": frozenset({"10", "2"}), "2": frozenset({"2"})}
    cells = [("10|2", "2", 2), ("2", "2", 3), ("", None, 1), ("", "", 4)]
    sets = LabelSets.from_matrix(ConfusionMatrix.from_cells(list(members), cells), members)
    evidence = Evidence(sets.matrix_of("10"), "10", label_sets=sets)
    assert (sets.labels, sets.n, evidence.matrix.labels) == (("2", "10"), 10, ("10", "not 10"))
    assert [value(name, evidence) for name in ("accuracy", "hamming_loss", "recall")] == [0.7, 0.1, 0]
    assert baseline(find_metric("accuracy"), evidence) == 0.5
    assert not {"mcc", "kappa", "balanced_accuracy"} & {metric.id for metric in available(evidence)}
    assert {"hamming_loss", "micro_f1", "samples_f1"} <= reported(evidence)
    with pytest.raises(InputError, match='no label "3"'):
        sets.matrix_of("3")


@pytest.mark.parametrize(
    ("name", "found"),
    [
        *[("Sensitivity", "recall"), ("false-omission rate", "for"), ("LR-", "lr_negative"), ("lr+", "lr_positive")],
        *[
            ("F_0.25", "f0.25"),
            ("f1.0", "f1"),
            ("f1_score", "f1"),
            ("f1_macro", "macro_f1"),
            ("cramers v", "cramers_v"),
        ],
        *[("macro sensitivity", "macro_recall"), ("weighted_f2", "weighted_f2"), ("top10", "top_10_accuracy")],
    ],
)
def test_finding_a_metric(name, found):
    assert find_metric(name).id == found
    assert find_metric(found) is find_metric(name)


@pytest.mark.parametrize("name", ["", "f0", "macro", "macro_mcc", "top_0_accuracy", "f" + "9" * 400, "精度"])
def test_unknown_metrics_are_refused(name):
    with pytest.raises(InputError, match="There is no metric"):
        find_metric(name)


def test_a_misspelling_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "precision"'):
        find_metric("presicion")


def test_search():
    assert search_metrics("") == list(CATALOGUE)
    assert search_metrics("TPR")[0].id == "recall"
    assert [metric.id for metric in search_metrics("kappa")[:3]] == ["kappa", "linear_kappa", "quadratic_kappa"]
    assert search_metrics("zzz") == []


def test_per_class():
    assert per_class(find_metric("recall"), STRAYS) == pytest.approx([0.6, 0.5, np.nan], nan_ok=True)
    with pytest.raises(InputError, match="no value for each class"):
        per_class(find_metric("roc_auc"), STRAYS)


def test_the_default_report_needs_no_heavy_import():
    program = """
import sys, numpy as np
from confmat.matrix import ConfusionMatrix
from confmat.metrics import *
for labels in ("ab", "abc"):
    k = len(labels)
    scores = Scores(tuple(labels), np.arange(k), tuple(labels), np.eye(k), None, True)
    evidence = Evidence(ConfusionMatrix.from_dense(labels, np.eye(k) + 1), "a", scores)
    assert all(interval(metric, evidence) for metric in always_reported(evidence))
mcnemar_exact(11, 1)
print([name for name in ("scipy", "pandas", "numpy.random", "numpy.ma") if name in sys.modules])
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[]\n"
