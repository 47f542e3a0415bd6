"""Time the Python API against scikit-learn and PyCM on synthetic labels: python tests/core/api/benchmark.py"""

import timeit

import numpy as np
import pandas as pd
import pycm
from sklearn import metrics

import confmat

CASES = [(10**6, 2, "int"), (10**6, 10, "int"), (10**6, 10, "text"), (10**6, 1000, "int"), (100, 3, "list")]


def milliseconds(work):
    return f"{min(timeit.repeat(work, number=1, repeat=3)) * 1000:,.1f}"


def measured(evaluation):
    return [evaluation.value(name) for name in ("accuracy", "mcc", "kappa", "macro_f1")]


def row(size, classes, kind):
    random = np.random.default_rng(0)
    actual = random.integers(classes, size=size)
    predicted = np.where(random.random(size) < 0.8, actual, random.integers(classes, size=size))
    names = np.arange(classes) if kind == "int" else np.array([f"class {at}" for at in range(classes)])
    frame = pd.DataFrame({"id": range(size), "y": names[actual], "guess": names[predicted], "age": random.random(size)})
    pair = [side.tolist() if kind == "list" else side for side in (frame.y, frame.guess)]
    arrays = [side if kind == "list" else side.to_numpy() for side in pair]
    works = (
        lambda: measured(confmat.evaluate(*pair)),
        lambda: measured(confmat.evaluate(frame, actual="y", predicted="guess")),
        lambda: measured(confmat.evaluate(frame)),
        lambda: metrics.confusion_matrix(*pair),
        lambda: pycm.ConfusionMatrix(*arrays),
    )
    return f"| {size:,} rows, {classes:,} classes, {kind} | {' | '.join(map(milliseconds, works))} |"


if __name__ == "__main__":
    print("| Input | Two columns | Frame, named | Frame, unnamed | scikit-learn | PyCM |")
    for case in CASES:
        print(row(*case), flush=True)
