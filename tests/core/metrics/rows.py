"""Random rows of predictions, as the library takes them and as the oracles do."""

import numpy as np
from hypothesis import strategies as st

from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, LabelSets, Scores, find_metric, measure
from confmat.structs import Frozen, replace


def value(name, evidence):
    return measure(find_metric(name), evidence).value


def table(tp, fn, fp, tn, positive="1"):
    return Evidence(ConfusionMatrix.from_dense(("1", "0"), [[tp, fn], [fp, tn]]), positive)


def scored(actual, values, weights=None, probabilities=True, positive="1"):
    """A binary task with one score, for class 1."""
    actual, values = np.array(actual, dtype=np.int64), np.array(values, dtype=float)
    counts = np.ones(len(actual)) if weights is None else weights
    matrix = ConfusionMatrix.from_indexes(("0", "1"), actual, values >= 0.5, counts)
    return Evidence(matrix, positive, Scores(("0", "1"), actual, ("1",), values[:, None], weights, probabilities))


class Rows(Frozen):
    labels: tuple
    actual: np.ndarray
    predicted: np.ndarray
    """`len(labels)` for no prediction."""
    weights: np.ndarray
    chances: np.ndarray
    owner: int = 1
    """Whose score a binary task keeps."""

    def evidence(self, positive=None):
        matrix = ConfusionMatrix.from_indexes(self.labels, self.actual, self.predicted, self.weights)
        owned = slice(self.owner, self.owner + 1) if len(self.labels) == 2 else slice(None)
        weights = None if np.all(self.weights == 1) else self.weights
        scores = Scores(self.labels, self.actual, self.labels[owned], self.chances[:, owned], weights, True)
        return Evidence(matrix, positive, scores)

    def as_label_sets(self):
        """Each class stands for the set of its index's binary digits, so class 0 is the empty set."""
        members = {label: frozenset(np.compress(self.bits(at), list("abc"))) for at, label in enumerate(self.labels)}
        sets = LabelSets.from_matrix(self.evidence().matrix, members)
        return Evidence(sets.matrix_of("a"), "a", label_sets=sets)

    def bits(self, indexes):
        answered = np.where(np.asarray(indexes) < len(self.labels), indexes, 0)
        return (answered[..., None] >> np.arange((len(self.labels) - 1).bit_length())) & 1

    def taking(self, chosen):
        taken = {name: getattr(self, name)[chosen] for name in ("actual", "predicted", "weights", "chances")}
        return replace(self, **taken)


@st.composite
def rows(draw, classes=(2, 3, 4, 7), weights=("none", "whole", "fractional"), blanks=False, full=False):
    """With `full`, every class is both true and predicted somewhere. Scores are sixteenths, so many tie."""
    count, size = draw(st.sampled_from(classes)), draw(st.integers(1, 40))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    actual = random.integers(0, count, size)
    right = random.random(size) < draw(st.sampled_from((0, 0.5, 0.9)))
    predicted = np.where(right, actual, random.integers(0, count + blanks, size))
    if full:
        actual, predicted = np.r_[actual, :count], np.r_[predicted, random.permutation(count)]
    size = len(actual)
    kinds = {"none": np.ones(size), "whole": random.integers(1, 4, size) * 1.0, "fractional": random.random(size) + 0.1}
    chances = random.multinomial(16, random.dirichlet(np.ones(count), size)) / 16
    return Rows(tuple(map(str, range(count))), actual, predicted, kinds[draw(st.sampled_from(weights))], chances)
