import pickle

import numpy as np
import pytest
from sklearn import config_context, metrics
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_score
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


WEIGHTS = 1.0 + 9 * (np.arange(150) % 3 == 0)


@pytest.mark.parametrize("name", ["f1", "roc_auc"])
def test_routed_weights_are_used_and_never_silently_dropped(name):
    with config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=True)

        def folds(scoring, **more):
            params = {"sample_weight": WEIGHTS}
            return cross_val_score(model, X, TWO, cv=3, scoring=scoring, params=params, error_score="raise", **more)

        ours, theirs = scorer(name), metrics.get_scorer(name)
        with pytest.raises(ValueError, match="set_score_request"):
            folds(ours)
        expected = folds(theirs.set_score_request(sample_weight=True))
        assert folds(pickle.loads(pickle.dumps(ours.set_score_request(sample_weight=True)))) == pytest.approx(expected)
        assert folds(scorer(name).set_score_request(sample_weight=False)) != pytest.approx(expected)


def test_a_weighted_search_with_several_metrics():
    scoring = {"f1": scorer("f1"), "auc": scorer("roc_auc"), "their_f1": "f1", "their_auc": "roc_auc"}
    search = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, refit="f1", error_score="raise")
    found = search.fit(X, TWO, sample_weight=WEIGHTS).cv_results_
    for name in ("f1", "auc"):
        assert found[f"mean_test_{name}"] == pytest.approx(found[f"mean_test_their_{name}"])


@pytest.mark.parametrize(
    ("ours", "theirs", "y"),
    [
        (scorer("f1"), "f1", TWO),
        (scorer("mcc"), "matthews_corrcoef", NAMED),  # It is undefined at the lowest threshold.
        (scorer("error_rate"), "accuracy", TWO),
        (scorer("f2", positive="spam"), metrics.make_scorer(metrics.fbeta_score, beta=2, pos_label="spam"), NAMED),
    ],
)
def test_it_tunes_a_threshold(ours, theirs, y):
    found, expected = (
        TunedThresholdClassifierCV(GaussianNB(), scoring=each, cv=2, thresholds=15).fit(X, y) for each in (ours, theirs)
    )
    assert found.best_threshold_ == pytest.approx(expected.best_threshold_)


def test_a_fold_that_lacks_a_class_is_scored_on_all_of_them():
    model, kept = GaussianNB().fit(X, THREE), THREE != 1
    expected = metrics.log_loss(THREE[kept], model.predict_proba(X[kept]), labels=[0, 1, 2])
    assert scorer("log_loss")(model, X[kept], THREE[kept]) == pytest.approx(-expected)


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
    pets = np.array(["cat", "dog"])[TWO]
    with pytest.raises(InputError, match="positive="):
        scorer("f1")(GaussianNB().fit(X, pets), X, pets)
    with pytest.raises(InputError, match="probabilities"):
        scorer("log_loss")(RidgeClassifier().fit(X, TWO), X, TWO)
    with pytest.raises(InputError, match="same at every threshold"):
        TunedThresholdClassifierCV(GaussianNB(), scoring=scorer("roc_auc"), cv=2).fit(X, TWO)
    with pytest.raises(InputError, match="no best value"):
        scorer("prevalence")
