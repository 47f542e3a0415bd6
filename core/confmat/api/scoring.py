"""Any metric as a scikit-learn scorer."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from confmat.api.coding import Coded
from confmat.api.evaluating import evaluate
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, Metric, Scores, find_metric, measure
from confmat.positive import conventional_positive
from confmat.reading.labels.spellings import find_label
from confmat.reading.options import NONE
from confmat.reading.table.frames import as_text
from confmat.reading.values import normalize
from confmat.text import listed, quoted


def scorer(
    metric: str, *, positive: object = None, labels: Iterable[object] | None = None, undefined: float = math.nan
) -> Scorer:
    """For `scoring=`. A metric where lower is better is negated, as scikit-learn expects.

    `labels` orders the classes, for a weighted kappa. `undefined` stands in where a fold gives 0/0.
    """
    found = find_metric(metric)
    if found.higher_is_better is None:
        raise InputError(f"{found.name} describes the data and has no best value, so it cannot rank models.")
    order = () if labels is None else tuple(map(as_text, labels))
    return Scorer(found.id, None if positive is None else as_text(positive), order, undefined)


@dataclass(frozen=True)
class Scorer:
    """Holds only text and numbers, so that it pickles for `n_jobs`."""

    metric: str
    positive: str | None
    labels: tuple[str, ...]
    undefined: float

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        metric = find_metric(self.metric)
        # The model's classes, not the fold's, so that every fold is scored on the same task.
        classes = tuple(normalize(as_text(label)) for label in getattr(estimator, "classes_", ()))
        read = self._scores if metric.needs_scores else self._decisions
        evidence = read(metric, estimator, X, y, sample_weight, classes)
        if lacking := metric.lacks(evidence):
            raise InputError(lacking)
        value = measure(metric, evidence).value
        return self.undefined if value is None else value if metric.higher_is_better else -value

    def _positive(self, metric: Metric, classes: tuple[str, ...]) -> str | None:
        if self.positive is not None:
            if (label := find_label(self.positive, classes)) is None:
                raise InputError(f"positive= is {quoted(self.positive)}, but the classes are {listed(classes, 10)}.")
            return label
        found = conventional_positive(*classes) if len(classes) == 2 else None
        one_sided = len(classes) == 2 and not getattr(metric, "symmetric", True)
        if found is None and (metric.needs_positive or one_sided):
            raise InputError(f"{metric.name} needs positive= to say which of {listed(classes, 10)} is sought.")
        return found

    def _decisions(
        self, metric: Metric, estimator: Any, X: Any, y: Any, weights: Any, classes: tuple[str, ...]
    ) -> Evidence:
        predicted, weights = estimator.predict(X), None if weights is None else np.asarray(weights)
        if len(getattr(predicted, "shape", ())) == 2 and predicted.shape[1] > 1:
            return evaluate(actual=y, predicted=predicted, weight=weights, positive=self.positive).counts_evidence
        evaluation = evaluate(
            np.ravel(y), np.ravel(predicted), weight=weights, labels=self.labels or classes, multi_label=NONE
        )
        matrix = evaluation.matrix if self.labels else replace(evaluation.matrix, ordered=())
        if len(classes) > 2:  # A fold that holds only two of the classes is no binary task.
            matrix = replace(matrix, pair=None)
        return Evidence(matrix, self._positive(metric, matrix.labels))

    def _scores(
        self, metric: Metric, estimator: Any, X: Any, y: Any, weights: Any, classes: tuple[str, ...]
    ) -> Evidence:
        probabilities = hasattr(estimator, "predict_proba")
        if not classes or np.size(y) != len(y) or not (probabilities or hasattr(estimator, "decision_function")):
            raise InputError(f"{metric.name} needs one class a row, classes_, and predict_proba or decision_function.")
        values = np.asarray((estimator.predict_proba if probabilities else estimator.decision_function)(X), np.float64)
        positive, owners = self._positive(metric, classes), classes
        if values.ndim == 1:
            values, owners = values[:, None], classes[1:]
        elif len(classes) == 2 and probabilities:
            owners = (positive or classes[1],)
            values = values[:, [classes.index(owners[0])]]
        if values.shape[1] != len(owners) or np.isnan(values).any():
            raise InputError(f"{metric.name} needs a score for each class, in every row.")
        truth = Coded.of(np.ravel(y))
        texts = [normalize(text) for text in truth.texts]
        present = (texts[code] for code in np.unique(truth.codes).tolist())
        places = {label: place for place, label in enumerate(dict.fromkeys((*classes, *present)))}
        actual = np.array([places.get(text, 0) for text in texts], dtype=np.int64)[truth.codes]
        weights = np.ones(len(actual)) if weights is None else np.asarray(weights, dtype=np.float64)
        kept = weights > 0
        scores = Scores(tuple(places), actual[kept], owners, values[kept], weights[kept], probabilities)
        # Score metrics read only the truth of the matrix.
        return Evidence(ConfusionMatrix.from_indexes(tuple(places), actual, actual, weights), positive, scores)
