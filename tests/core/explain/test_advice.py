from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import fbeta_score, precision_score

from confmat.errors import InputError
from confmat.explain.advice import Needs, advise, weakest_class
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, measure
from confmat.prevalence import with_prevalence

CATS = Evidence(ConfusionMatrix.from_dense(("cat", "no cat"), [[283, 117], [73, 527]]), "cat")
SCREENING = Evidence(ConfusionMatrix.from_dense(("cancer", "healthy"), [[0, 85], [0, 99915]]), "cancer")
GARDEN = Evidence(ConfusionMatrix.from_dense(("cat", "dog", "fox"), [[144, 14, 2], [6, 24, 0], [2, 7, 1]]), "fox")
EVERY_NEED = [Needs(*each) for each in product((True, False), ("miss", "false alarm", "neither"), (True, False))]


def by_id(picks):
    return {pick.metric.id: pick for pick in picks}


@pytest.mark.parametrize(
    ("evidence", "needs", "lead", "misleading"),
    [
        (CATS, Needs(costlier="miss"), "recall", "precision"),
        (CATS, Needs(costlier="false alarm"), "precision", "recall"),
        (CATS, Needs(), "f1", "accuracy"),
        (CATS, Needs(costlier="false alarm", balance_changes=True), "specificity", "precision"),
        (CATS, Needs(one_class=False), "accuracy", "f1"),
        (CATS, Needs(one_class=False, costlier="miss"), "recall", "accuracy"),
        (SCREENING, Needs(one_class=False), "macro_f1", "accuracy"),
        (GARDEN, Needs(one_class=False, costlier="miss"), "balanced_accuracy", "weighted_f1"),
        (GARDEN, Needs(one_class=False, costlier="false alarm"), "macro_precision", "micro_f1"),
        (GARDEN, Needs(one_class=False, balance_changes=True), "balanced_accuracy", "macro_f1"),
    ],
)
def test_what_leads_and_what_misleads(evidence, needs, lead, misleading):
    advice = advise(evidence, needs)
    assert advice.fitting[0].metric.id == lead and misleading in by_id(advice.misleading)


def test_the_numbers_agree_with_scikit_learn():
    actual, predicted, counts = [1, 1, 0, 0], [1, 0, 1, 0], np.array([283, 117, 73, 527])
    f2 = by_id(advise(CATS, Needs(costlier="miss")).fitting)["f2"]
    assert f2.value == pytest.approx(fbeta_score(actual, predicted, beta=2, sample_weight=counts))
    rarer = precision_score(actual, predicted, sample_weight=counts * np.repeat([0.04 / 0.4, 0.96 / 0.6], 2))
    why = by_id(advise(CATS, Needs(balance_changes=True)).misleading)["precision"].why
    assert why == f'If "cat" were 4% of cases, not 40%, the same model would get {rarer:.3f}.'


@pytest.mark.parametrize("evidence", [CATS, GARDEN])
@pytest.mark.parametrize("needs", [needs for needs in EVERY_NEED if needs.balance_changes])
def test_what_fits_a_changing_balance_does_not_move_with_it(evidence, needs):
    shifted = Evidence(with_prevalence(evidence.matrix, evidence.positive, 0.003), evidence.positive)
    for pick in advise(evidence, needs).fitting:
        assert measure(pick.metric, shifted).value == pytest.approx(pick.value)


def test_the_weakest_class_has_the_lowest_recall():
    assert weakest_class(GARDEN) == "fox"


@given(st.lists(st.integers(0, 3), min_size=9, max_size=9), st.sampled_from([2, 3]), st.sampled_from("ab"))
def test_any_matrix_gets_consistent_advice_or_a_refusal(counts, size, positive):
    matrix = ConfusionMatrix.from_dense("abc"[:size], np.reshape(counts[: size * size], (size, size)))
    for needs in EVERY_NEED:
        if np.count_nonzero(matrix.actual_totals) < 2:
            with pytest.raises(InputError, match="two true classes"):
                advise(Evidence(matrix, positive), needs)
            continue
        advice = advise(Evidence(matrix, positive), needs)
        assert advice.fitting and not by_id(advice.fitting).keys() & by_id(advice.misleading).keys()
        assert not any("nan" in pick.why for pick in (*advice.fitting, *advice.misleading))
