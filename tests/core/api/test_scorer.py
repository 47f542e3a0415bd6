import pickle

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from confmat import InputError, scorer

X, TWO = make_classification(150, 6, n_informative=4, flip_y=0.2, random_state=0)
THREE = make_classification(150, 6, n_informative=4, n_classes=3, random_state=0)[1]
NAMED = np.array(["ham", "spam"])[TWO]


@pytest.mark.parametrize(
    ("ours", "theirs", "y", "model"),
    [
        (scorer("f1"), "f1", TWO, GaussianNB()),
        (scorer("f1"), "f1", TWO == 1, GaussianNB()),
        (
            scorer("f2", positive="ham"),
            metrics.make_scorer(metrics.fbeta_score, beta=2, pos_label="ham"),
            NAMED,
            GaussianNB(),
        ),
        (scorer("mcc"), "matthews_corrcoef", THREE, GaussianNB()),
        (scorer("macro_f1"), "f1_macro", THREE, GaussianNB()),
        (scorer("roc_auc"), "roc_auc", NAMED, GaussianNB()),
        (scorer("roc_auc", positive="ham"), "roc_auc", NAMED, RidgeClassifier()),
        (scorer("roc_auc"), "roc_auc_ovr", THREE, GaussianNB()),
        (scorer("average_precision"), "average_precision", TWO, RidgeClassifier()),
        (scorer("log_loss"), "neg_log_loss", THREE, GaussianNB()),
        (scorer("brier"), "neg_brier_score", TWO, GaussianNB()),
    ],
)
def test_folds_agree_with_scikit_learn(ours, theirs, y, model):
    found, expected = (cross_val_score(model, X, y, cv=3, scoring=each, error_score="raise") for each in (ours, theirs))
    assert found == pytest.approx(expected)


def test_it_pickles_and_runs_in_other_processes():
    ours = pickle.loads(pickle.dumps(scorer("error_rate")))
    found, expected = (
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 9]}, cv=2, scoring=each, n_jobs=jobs).fit(X, TWO)
        for each, jobs in ((ours, 2), ("accuracy", 1))
    )
    assert found.best_params_ == expected.best_params_
    assert found.best_score_ == pytest.approx(expected.best_score_ - 1)


def test_weights():
    model, weights = GaussianNB().fit(X, TWO), np.arange(150) % 4
    for name in ("recall", "roc_auc"):
        expected = metrics.get_scorer(name)(model, X, TWO, sample_weight=weights)
        assert scorer(name)(model, X, TWO, sample_weight=weights) == pytest.approx(expected)


def test_sets_of_labels():
    features, sets = make_multilabel_classification(40, random_state=0)
    model = KNeighborsClassifier().fit(features, sets)
    expected = metrics.f1_score(sets, model.predict(features), average="micro")
    assert scorer("micro_f1")(model, features, sets) == pytest.approx(expected)


def test_a_fold_of_one_class_is_scored_and_undefined_is_nan():
    model = DummyClassifier(strategy="constant", constant=0).fit(X, TWO)
    assert scorer("recall")(model, X[:3], [1, 1, 1]) == 0
    assert np.isnan(scorer("precision")(model, X, TWO))
    assert scorer("precision", undefined=0)(model, X, TWO) == 0


def test_refusals():
    with pytest.raises(InputError, match="positive="):
        scorer("f1")(GaussianNB().fit(X, NAMED), X, NAMED)
    with pytest.raises(InputError, match="probabilities"):
        scorer("log_loss")(RidgeClassifier().fit(X, TWO), X, TWO)
    with pytest.raises(InputError, match="no best value"):
        scorer("prevalence")
