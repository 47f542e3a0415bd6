"""The Python API on a frame in memory, in one process, with the best of five runs each."""

import multiprocessing
import timeit

from tests.benchmarks.files import header, row

CASES = [
    (1_000_000, 2, False),
    (1_000_000, 10, False),
    (1_000_000, 1_000, False),
    (1_000_000, 2, True),
    (100, 3, False),
]


def _measure(path):
    import pandas as pd
    import pycm
    from sklearn import metrics

    import confmat

    frame = pd.read_parquet(path)

    def with_scikit_learn():
        codes, _ = pd.factorize(pd.concat([frame.actual, frame.predicted]), sort=True)
        actual, predicted = codes[: len(frame)], codes[len(frame) :]
        metrics.confusion_matrix(actual, predicted)
        metrics.classification_report(actual, predicted, zero_division=0)
        if "score" in frame:
            metrics.roc_auc_score(actual, frame.score)
            metrics.average_precision_score(actual, frame.score)

    works = [
        lambda: confmat.evaluate(frame).report("text"),
        None if "score" in frame else lambda: pycm.ConfusionMatrix(frame.actual.tolist(), frame.predicted.tolist()),
        with_scikit_learn,
    ]
    return [work and min(timeit.repeat(work, number=1, repeat=5)) for work in works]


def against_peers(files):
    yield header("Rows × classes", "confmat", "PyCM", "scikit-learn", "Against the faster peer")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        for rows, classes, scores in CASES:
            ours, *peers = pool.apply(_measure, [files.make(rows, classes, "parquet", scores)])
            cells = [f"{seconds * 1000:,.0f} ms" if seconds else "–" for seconds in (ours, *peers)]
            yield row(
                f"{rows:,} × {classes:,}{' with scores' * scores}", *cells, f"{min(filter(None, peers)) / ours:.1f}×"
            )
