"""Synthetic files of each kind, and the ways to view them."""

import numpy as np

from confmat.analysis import merging
from confmat.analysis.grouping import merge_classes
from confmat.analysis.request import Request
from tests.core.report.running import write_csv

SIZE = 120


def write_kind(kind, folder):
    random = np.random.default_rng(7)

    def some(*values):
        return random.choice(values, SIZE).tolist()

    def holed(values):
        return ["" if random.random() < 0.06 else value for value in values]

    shares, triple = random.integers(0, 11, SIZE) / 10, random.dirichlet([1, 1, 1], SIZE).round(1)
    classes = ["animal/cat", "animal/dog", "plant/oak"]
    by_class = {f"prob_{label}": holed(column) for label, column in zip(classes, triple.T, strict=True)}
    said = np.where(shares >= 0.5, "spam", "ham").tolist()
    two, three, sets = holed(some("ham", "spam")), holed(some(*classes)), ("a", "b", "a|b", "b|a", "c|a")
    columns = {
        "binary": {"actual": two, "predicted": holed([*said[:-5], *["unsure"] * 5]), "prob_spam": holed(shares)},
        "two columns": {"actual": two, "prob_ham": holed(1 - shares), "prob_spam": shares},
        "scores only": {"actual": two, "prob_spam": holed(shares)},
        "binary confidence": {"actual": two, "predicted": holed(said), "confidence": holed(some(0.5, 0.7, 0.9))},
        "by class": {"actual": three, "predicted": holed(some(*classes)), **by_class},
        "confidence": {"actual": three, "predicted": holed(some(*classes)), "confidence": holed(shares)},
        "weighted": {"actual": two, "predicted": said, "prob_spam": shares, "sample_weight": some(0, 0.1, 2.5)},
        "multi-label": {"actual": holed(some(*sets)), "predicted": holed(some(*sets))},
    }[kind]
    return write_csv(folder / "kind.csv", columns | {"age": holed(random.integers(18, 90, SIZE))})


KINDS = [
    "binary",
    "two columns",
    "scores only",
    "binary confidence",
    "by class",
    "confidence",
    "weighted",
    "multi-label",
]


def opened(path):
    request = Request((str(path),))
    return request, request.open()


def views(results):
    yield results
    part = results.filter("age > 40")
    yield part.flipped()
    if results.is_multi_label:
        yield part.with_positive("c").flipped().flipped()
        return
    merged = merge_classes(part, merging.merging(part.matrix, part.labels[-2:]))
    yield merged.ordered("support")
    if results.has_scores:
        cut = part.flipped().flipped().at_threshold(0.7)
        yield cut.ordered("recall")
        yield results.at_threshold(0.3).flipped()
        if not cut.is_one_against_rest:
            yield merge_classes(cut, {cut.labels[0]: "renamed"}).with_positive("renamed")
