"""Any metric as a scikit-learn scorer."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from confmat.api.evaluating import evaluate
from confmat.errors import InputError
from confmat.matrix import ConfusionMatrix, Floats, Indexes
from confmat.metrics import Evidence, Metric, Scores, find_metric, measure
from confmat.positive import conventional_positive
from confmat.reading.labels.spellings import find_label
from confmat.reading.options import NONE
from confmat.reading.table.coding import Coded, as_text
from confmat.reading.values import normalize
from confmat.structs import Frozen, replace
from confmat.text import listed, quoted

_LARGEST = 1e300


def scorer(
    metric: str, *, positive: object = None, labels: Iterable[object] | None = None, undefined: float = math.nan
) -> Scorer:
    """A scorer for `scoring=`. A metric where lower is better is negated, as scikit-learn expects.

    `labels` orders the classes, for a weighted kappa. `undefined` stands in where a fold gives 0/0.
    """
    found = find_metric(metric)
    if found.higher_is_better is None:
        raise InputError(f"{found.name} describes the data and has no best value, so it cannot rank models.")
    order = () if labels is None else tuple(map(as_text, labels))
    return Scorer(ScoreFunction(found.id, None if positive is None else as_text(positive), order, undefined))


class Scorer:
    """What `make_scorer` gives, and told the model's classes, so that every fold is scored on the same task.

    All else is passed on to a scorer from `make_scorer`: scikit-learn asks it whether it takes weights, how metadata
    is routed to it, and for the function with which to tune a threshold.
    """

    def __init__(self, function: ScoreFunction) -> None:
        self._function = function
        # A search for a threshold would take NaN for the best score, so there an undefined value is the worst.
        undefined = _worst_score(find_metric(function.metric)) if math.isnan(function.undefined) else function.undefined
        self._plain = replace(function, undefined=undefined).as_scorer("predict")

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        metric, classes = find_metric(self._function.metric), list(getattr(estimator, "classes_", ()))
        function = replace(self._function, classes=tuple(normalize(as_text(label)) for label in classes))
        if not metric.needs_scores:
            return float(function.as_scorer("predict")(estimator, X, y, sample_weight=sample_weight))
        probabilities = hasattr(estimator, "predict_proba")
        if not classes or np.size(y) != len(y) or not (probabilities or hasattr(estimator, "decision_function")):
            raise InputError(f"{metric.name} needs one class a row, classes_, and predict_proba or decision_function.")
        positive = function.positive_among(function.classes)
        keywords = {"pos_label": classes[function.classes.index(positive)]} if positive and len(classes) == 2 else {}
        method = "predict_proba" if probabilities else "decision_function"
        made = replace(function, probabilities=probabilities).as_scorer(method, **keywords)
        return float(made(estimator, X, y, sample_weight=sample_weight))

    def set_score_request(self, **requests: bool | str | None) -> Self:
        """Under metadata routing, `set_score_request(sample_weight=True)` asks for the weights."""
        self._plain.set_score_request(**requests)
        return self

    def __getattr__(self, name: str) -> Any:
        # Unpickling asks for attributes before any is set.
        if name.startswith("__") or "_plain" not in vars(self):
            raise AttributeError(name)
        return getattr(self._plain, name)

    def __repr__(self) -> str:
        return f"confmat.scorer({self._function.metric!r})"


def _worst_score(metric: Metric) -> float:
    return max(metric.low if metric.higher_is_better else -metric.high, -_LARGEST)


class ScoreFunction(Frozen):
    """A metric in the form of scikit-learn's own. It holds only text and numbers, so that it pickles for `n_jobs`."""

    metric: str
    positive: str | None
    labels: tuple[str, ...]
    undefined: float
    """The score, after any negation, that stands in for an undefined value."""
    classes: tuple[str, ...] = ()
    """The model's classes; empty where scikit-learn calls the function without the model."""
    probabilities: bool = True

    @property
    def __name__(self) -> str:
        return self.metric

    def as_scorer(self, response_method: str, **keywords: Any) -> Any:
        from sklearn.metrics import make_scorer

        higher_is_better = find_metric(self.metric).higher_is_better
        return make_scorer(self, response_method=response_method, greater_is_better=higher_is_better, **keywords)

    def __call__(self, y_true: Any, y_pred: Any, *, sample_weight: Any = None, pos_label: Any = None) -> float:
        """`y_pred` holds decisions or scores. Among two classes, the scores are of `pos_label` or else of the last."""
        metric = find_metric(self.metric)
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
        if metric.needs_scores:
            evidence = self._of_scores(metric, y_true, np.asarray(y_pred, dtype=np.float64), weights)
        else:
            evidence = self._of_decisions(y_true, y_pred, weights)
        if lacking := metric.lacks(evidence):
            raise InputError(lacking)
        value = measure(metric, evidence).value
        if value is None:
            return self.undefined if metric.higher_is_better else -self.undefined
        return value

    def positive_among(self, classes: tuple[str, ...]) -> str | None:
        """The class that was named, or else a conventional one. Raises if the metric needs one and there is none."""
        if self.positive is not None:
            if (label := find_label(self.positive, classes)) is None:
                raise InputError(f"positive= is {quoted(self.positive)}, but the classes are {listed(classes, 10)}.")
            return label
        metric = find_metric(self.metric)
        found = conventional_positive(*classes) if len(classes) == 2 else None
        one_sided = len(classes) == 2 and not getattr(metric, "symmetric", True)
        if found is None and (metric.needs_positive or one_sided):
            raise InputError(f"{metric.name} needs positive= to say which of {listed(classes, 10)} is sought.")
        return found

    def _of_decisions(self, truth: Any, predicted: Any, weights: Floats | None) -> Evidence:
        if len(getattr(predicted, "shape", ())) == 2 and predicted.shape[1] > 1:
            return evaluate(actual=truth, predicted=predicted, weight=weights, positive=self.positive).counts_evidence
        labels = self.labels or self.classes
        matrix = evaluate(np.ravel(truth), np.ravel(predicted), weight=weights, labels=labels, multi_label=NONE).matrix
        if not self.labels:
            matrix = replace(matrix, ordered=())
        if len(self.classes) > 2:  # A fold that holds only two of the classes is no binary task.
            matrix = replace(matrix, pair=None)
        return Evidence(matrix, self.positive_among(matrix.labels))

    def _of_scores(self, metric: Metric, truth: Any, values: Floats, weights: Floats | None) -> Evidence:
        if not self.classes:
            raise InputError(f"{metric.name} is the same at every threshold, so it cannot choose one.")
        positive, owners = self.positive_among(self.classes), self.classes
        if values.ndim == 1:
            values, owners = values[:, None], (positive or self.classes[-1],)
        if values.shape[1] != len(owners) or np.isnan(values).any():
            raise InputError(f"{metric.name} needs a score for each class, in every row.")
        labels, actual = self._places(truth)
        weights = np.ones(len(actual)) if weights is None else weights
        kept = weights > 0
        scores = Scores(labels, actual[kept], owners, values[kept], weights[kept], self.probabilities)
        # Score metrics read only the truth of the matrix.
        return Evidence(ConfusionMatrix.from_indexes(labels, actual, actual, weights), positive, scores)

    def _places(self, truth: Any) -> tuple[tuple[str, ...], Indexes]:
        """The model's classes followed by any others in the truth, and each row's place among them."""
        coded = Coded.of(np.ravel(truth))
        texts = [normalize(text) for text in coded.texts]
        present = (texts[code] for code in np.unique(coded.codes).tolist())
        places = {label: place for place, label in enumerate(dict.fromkeys((*self.classes, *present)))}
        return tuple(places), np.array([places.get(text, 0) for text in texts], dtype=np.int64)[coded.codes]
