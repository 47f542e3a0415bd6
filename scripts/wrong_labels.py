"""Measures how many planted wrong labels lead the list of errors. docs/review.md has its table.

With cleanlab installed, it measures that too.
"""

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import confmat

SEEDS, PLANTED = 10, 60


def planted(truth, classes, random):
    """The labels with some moved to another class at random, and which those are."""
    labels, wrong = truth.copy(), random.choice(len(truth), PLANTED, replace=False)
    labels[wrong] = (labels[wrong] + random.integers(1, classes, PLANTED)) % classes
    return labels, wrong


def synthetic(random):
    """Ten classes in five pairs that look alike."""
    truth = random.integers(10, size=3000)
    logits = 1.5 * random.normal(size=(3000, 10)) + 6 * np.eye(10)[truth] + 3.5 * np.eye(10)[truth ^ 1]
    return *planted(truth, 10, random), softmax(logits, axis=1)


def trained_on(load):
    """Logistic regression, trained on the wrong labels too, and scored out of fold."""

    def make(random):
        features, truth = load(return_X_y=True)
        labels, wrong = planted(truth, truth.max() + 1, random)
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=500))
        return labels, wrong, cross_val_predict(model, features, labels, cv=5, method="predict_proba")

    return make


def orders(labels, probabilities):
    """Each way to list the rows, with the rows in its order."""
    answers, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    frame, errors = pd.DataFrame({"actual": labels, "predicted": answers}), np.flatnonzero(labels != answers)
    by_class = {f"prob_{label}": column for label, column in enumerate(probabilities.T)}
    yield "confmat, a score for each class", confmat.evaluate(frame.assign(**by_class)).errors().index
    yield "confmat, only a confidence", confmat.evaluate(frame.assign(confidence=confidence)).errors().index
    yield "confmat, no scores", confmat.evaluate(frame).errors().index
    yield "The most confident errors first", errors[np.argsort(-confidence[errors])]
    yield "The errors in the file's order", errors
    try:
        from cleanlab.filter import find_label_issues
    except ImportError:
        return
    yield "cleanlab", find_label_issues(labels, probabilities, return_indices_ranked_by="self_confidence", n_jobs=1)


def main():
    sources = {
        "Synthetic": synthetic,
        "Digits": trained_on(load_digits),
        "Breast cancer": trained_on(load_breast_cancer),
    }
    found = []
    for source, make in sources.items():
        for seed in range(SEEDS):
            labels, wrong, probabilities = make(np.random.default_rng(seed))
            found += [
                (source, name, np.isin(rows[:PLANTED], wrong).sum()) for name, rows in orders(labels, probabilities)
            ]
    table = pd.DataFrame(found, columns=["source", "order", "found"])
    print(table.pivot_table("found", "order", "source", sort=False).round(1))


if __name__ == "__main__":
    main()
