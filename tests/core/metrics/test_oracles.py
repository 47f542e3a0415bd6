"""Every metric against an independent implementation."""

import math
from functools import partial

import numpy as np
import pycm
import pytest
from hypothesis import given
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats import contingency_tables, inter_rater, proportion

from confmat.metrics import CATALOGUE, find_metric, measure, per_class
from tests.core.metrics.rows import rows, scored, table, value

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")

SKLEARN_RATES = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "jaccard": sk.jaccard_score,
}
SKLEARN_WHOLE = {
    "accuracy": sk.accuracy_score,
    "error_rate": sk.zero_one_loss,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
}
AVERAGES = [(kind, rate) for kind in ("macro", "micro", "weighted", "samples") for rate in SKLEARN_RATES]
PYCM_CLASS = {
    "precision": "PPV",
    "recall": "TPR",
    "specificity": "TNR",
    "npv": "NPV",
    "jaccard": "J",
    "lift": "LS",
    "fpr": "FPR",
    "fnr": "FNR",
    "fdr": "FDR",
    "for": "FOR",
    "f1": "F1",
    "f2": "F2",
    "f0.5": "F0.5",
    "informedness": "BM",
    "markedness": "MK",
    "g_mean": "GM",
    "fowlkes_mallows": "G",
    "prevalence": "PRE",
    "lr_positive": "PLR",
    "lr_negative": "NLR",
    "diagnostic_odds_ratio": "DOR",
    "detection_prevalence": "TOPR",
    "selection_rate": "TOPR",
}
PYCM_WHOLE = {
    "scott_pi": "Scott PI",
    "gwet_ac1": "Gwet AC1",
    "krippendorff_alpha": "Krippendorff Alpha",
    "cramers_v": "Cramer V",
    "mutual_information": "Mutual Information",
    "no_information_rate": "NIR",
    "accuracy_p_value": "P-Value",
    "macro_specificity": "TNR Macro",
    "micro_specificity": "TNR Micro",
    "macro_npv": "NPV Macro",
    "micro_npv": "NPV Micro",
}
CHECKED_BY_NAME = {
    *("weighted_specificity", "weighted_npv", "detection_rate", "linear_kappa", "quadratic_kappa", "hamming_loss"),
    *("accuracy_exact_low", "accuracy_exact_high", "mcnemar_p_value", "roc_auc", "average_precision", "brier"),
    *("log_loss", "calibration_error", "top_2_accuracy", "top_3_accuracy", "top_5_accuracy"),
    *("classwise_calibration_error", "calibration_slope", "observed_over_expected"),
    *("entity_precision", "entity_recall", "entity_f1"),  # In tests/core/analysis/test_entities.py.
}
close = partial(pytest.approx, abs=1e-9)


def test_every_metric_has_an_oracle():
    checked = {*SKLEARN_WHOLE, *map("_".join, AVERAGES), *PYCM_CLASS, *PYCM_WHOLE, *CHECKED_BY_NAME}
    assert checked == {metric.id for metric in CATALOGUE}


@given(rows(blanks=True))
def test_whole_matrix_metrics_agree_with_scikit_learn_or_say_what_it_prints(data):
    for name, oracle in SKLEARN_WHOLE.items():
        expected = oracle(data.actual, data.predicted, sample_weight=data.weights)
        found = measure(find_metric(name), data.evidence())
        if found.value is None:
            assert f"would print {round(expected, 6) + 0:g}." in found.undefined
        else:
            assert found.value == close(expected), name


@given(rows(blanks=True))
def test_averages_agree_with_scikit_learn_and_leave_out_no_prediction(data):
    classes, evidence = sorted({*data.actual, *data.predicted} - {len(data.labels)}), data.evidence()
    for kind, rate in AVERAGES[:-4]:
        options = {"labels": classes, "average": kind, "sample_weight": data.weights}
        expected = SKLEARN_RATES[rate](data.actual, data.predicted, **options)
        assert (value(f"{kind}_{rate}", evidence) or 0) == close(expected), (kind, rate)


@given(rows(classes=(3, 4, 7), blanks=True))
def test_label_sets_agree_with_scikit_learn(data):
    evidence, actual, predicted = data.as_label_sets(), data.bits(data.actual), data.bits(data.predicted)
    sets, weighted = evidence.label_sets, {"sample_weight": data.weights}
    assert value("hamming_loss", evidence) == close(sk.hamming_loss(actual, predicted, **weighted))
    assert value("accuracy", evidence) == close(sk.accuracy_score(data.actual, data.predicted, **weighted))
    for label, counts in zip(sets.labels, sk.multilabel_confusion_matrix(actual, predicted, **weighted), strict=True):
        assert [sets.matrix_of(label).count(*cell) for cell in np.ndindex(2, 2)] == close(counts.ravel()[::-1])
    occurring = np.flatnonzero((actual | predicted).any(axis=0))
    for kind, rate in AVERAGES if actual.any() else ():
        expected = SKLEARN_RATES[rate](actual, predicted, labels=occurring, average=kind, **weighted)
        if kind == "samples":  # scikit-learn gives 0 to a row that rightly has no label.
            expected += np.average((data.actual == 0) & (data.predicted == 0), weights=data.weights)
        assert (value(f"{kind}_{rate}", evidence) or 0) == close(expected), (kind, rate)


@given(rows(weights=("none", "whole"), full=True))
def test_the_catalogue_agrees_with_pycm(data):
    peer = pycm.ConfusionMatrix(data.actual.tolist(), data.predicted.tolist(), sample_weight=data.weights.astype(int))
    evidence = data.evidence()
    for name, theirs in PYCM_CLASS.items():
        expected = [math.nan if each == "None" else each for each in peer.class_stat[theirs].values()]
        found = per_class(find_metric(name), evidence.matrix)
        if name == "diagnostic_odds_ratio":  # With no true negatives it is 0, where PyCM's LR+ / LR− is undefined.
            found[evidence.tally.classes.tn == 0] = math.nan
        assert found == close(expected, nan_ok=True), name
    for name, theirs in PYCM_WHOLE.items():
        assert value(name, evidence) == close(peer.overall_stat[theirs], abs=1e-7), name
    assert value("weighted_specificity", evidence) == close(peer.weighted_average("TNR"))
    assert value("weighted_npv", evidence) == close(peer.weighted_average("NPV"))
    assert value("detection_rate", data.evidence("1")) == close(peer.TP[1] / peer.POP[1])
    assert value("f3", data.evidence("1")) == close(peer.F_beta(3)[1])


@given(rows(full=True))
def test_weighted_kappa_agrees_with_scikit_learn_and_statsmodels(data):
    counts = sk.confusion_matrix(data.actual, data.predicted, sample_weight=data.weights)
    gapped = np.array([5, -1, 2.5, 40, 0, 7, 8])[: len(data.labels)]
    uneven = type(data)(tuple(map(str, gapped)), data.actual, data.predicted, data.weights, data.chances)
    for kind in ("linear", "quadratic"):
        expected = sk.cohen_kappa_score(data.actual, data.predicted, weights=kind, sample_weight=data.weights)
        assert value(f"{kind}_kappa", data.evidence()) == close(expected)
        expected = inter_rater.cohens_kappa(counts, weights=gapped, wt=kind, return_results=False)
        assert value(f"{kind}_kappa", uneven.evidence()) == close(expected)


@given(rows(classes=(2, 3), weights=("whole",), full=True))
def test_exact_bounds_and_symmetry_agree_with_statsmodels(data):
    evidence, counts = data.evidence(), sk.confusion_matrix(data.actual, data.predicted, sample_weight=data.weights)
    expected = proportion.proportion_confint(np.trace(counts), counts.sum(), method="beta")
    assert (value("accuracy_exact_low", evidence), value("accuracy_exact_high", evidence)) == close(expected)
    if len(counts) == 2 and counts[0, 1] != counts[1, 0]:
        assert value("mcnemar_p_value", evidence) == close(contingency_tables.mcnemar(counts, exact=False).pvalue)
    elif len(counts) == 3 and (counts + counts.T).all():
        expected = contingency_tables.SquareTable(counts, shift_zeros=False).symmetry().pvalue
        assert value("mcnemar_p_value", evidence) == close(expected)


def test_what_caret_prints():
    evidence = table(231, 27, 32, 54)
    assert value("accuracy_exact_low", evidence) == close(0.7844, abs=5e-5)
    assert value("accuracy_exact_high", evidence) == close(0.8668, abs=5e-5)
    assert value("accuracy_p_value", evidence) == close(0.0003097, abs=5e-8)
    assert value("accuracy_p_value", evidence) == close(stats.binomtest(285, 344, 0.75, "greater").pvalue)
    assert value("mcnemar_p_value", evidence) == close(0.6025, abs=5e-5)


def calibration_error(truth, chances, weights):
    bins = np.minimum((chances * 10).astype(int), 9)
    return sum(abs(((chances - truth) * weights)[bins == each].sum()) for each in range(10)) / weights.sum()


@given(rows(full=True))
def test_scores_of_one_class_agree_with_scikit_learn(data):
    oracles = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
    oracles |= {"brier": sk.brier_score_loss, "log_loss": sk.log_loss}
    for index in (0, 1):
        evidence, truth = data.evidence(str(index)), data.actual == index
        for name, oracle in oracles.items():
            expected = oracle(truth, data.chances[:, index], sample_weight=data.weights)
            assert value(name, evidence) == close(expected), name
    assert value("calibration_error", evidence) == close(calibration_error(truth, data.chances[:, 1], data.weights))


@given(rows(classes=(3, 7), full=True))
def test_scores_of_many_classes_agree_with_scikit_learn(data):
    evidence, both, weighted = data.evidence(), (data.actual, data.chances), {"sample_weight": data.weights}
    assert value("roc_auc", evidence) == close(sk.roc_auc_score(*both, multi_class="ovr", **weighted))
    assert value("average_precision", evidence) == close(sk.average_precision_score(*both, **weighted))
    assert value("brier", evidence) == close(sk.brier_score_loss(*both, **weighted))
    assert value("log_loss", evidence) == close(sk.log_loss(*both, **weighted))
    errors = [calibration_error(data.actual == at, column, data.weights) for at, column in enumerate(data.chances.T)]
    assert value("classwise_calibration_error", evidence) == close(np.mean(errors))
    right, confidence = data.chances.argmax(axis=1) == data.actual, data.chances.max(axis=1)
    assert value("calibration_error", evidence) == close(calibration_error(right, confidence, data.weights))
    assert value("observed_over_expected", evidence) == close(data.weights @ right / (data.weights @ confidence))
    # scikit-learn gives a tie to the later column, though its own predictions take the earlier.
    backwards = len(data.labels) - 1 - data.actual, data.chances[:, ::-1]
    for k in range(1, len(data.labels)):
        assert value(f"top_{k}_accuracy", evidence) == close(sk.top_k_accuracy_score(*backwards, k=k, **weighted))


@pytest.mark.parametrize("truth", [0, 1])
def test_what_scikit_learn_is_said_to_print_for_one_class(truth):
    evidence, actual, chances = scored([truth] * 2, [0.1, 0.2]), [truth] * 2, [0.1, 0.2]
    printed = {name: oracle(actual, [0, 0]) for name, oracle in SKLEARN_RATES.items()}
    printed["roc_auc"] = sk.roc_auc_score(actual, chances)
    printed["average_precision"] = sk.average_precision_score(actual, chances)
    printed["lr_positive"], printed["lr_negative"] = sk.class_likelihood_ratios(actual, [0, 0], labels=[0, 1])
    for name, expected in printed.items():
        found = measure(find_metric(name), evidence)
        assert found.value == expected or found.undefined.endswith(f"would print {expected + 0.0:g}."), name


def test_the_other_class_keeps_apart_scores_that_one_minus_p_would_tie():
    evidence = scored([0, 1, 1], [1e-30, 1e-20, 0.9], positive="0")
    assert (value("roc_auc", evidence), value("average_precision", evidence)) == (1, 1)
