"""File to report: whole processes, taking turns, and the median of each."""

import os
import statistics
import subprocess
import sys
import time

from tests.benchmarks.files import header, row
from tests.terminal import CONFMAT

_READ = {
    ".csv": "pd.read_csv(sys.argv[1]{fast})",
    ".jsonl": "pd.read_json(sys.argv[1], lines=True{fast})",
    ".parquet": "pd.read_parquet(sys.argv[1], columns=['actual', 'predicted'])",
}
_PYCM = """import sys, pandas as pd, pycm
frame = {read}
matrix = pycm.ConfusionMatrix(frame.actual.tolist(), frame.predicted.tolist())
print(matrix.Overall_ACC, matrix.F1_Macro, matrix.Overall_MCC, matrix.F1)
"""
_SKLEARN = """import sys, pandas as pd
from sklearn import metrics
frame = {read}
codes, labels = pd.factorize(pd.concat([frame.actual, frame.predicted]), sort=True)
actual, predicted = codes[:len(frame)], codes[len(frame):]
print(metrics.confusion_matrix(actual, predicted), metrics.classification_report(actual, predicted, zero_division=0))
if 'score' in frame:
    print(metrics.roc_auc_score(actual, frame.score), metrics.average_precision_score(actual, frame.score))
"""
_FLOOR = """import sys, duckdb
duckdb.sql("SET enable_progress_bar = false")
print(len(duckdb.sql(f"SELECT actual, predicted, count(*) FROM '{sys.argv[1]}' GROUP BY ALL").fetchall()))
"""
CASES = [
    (1_000, 2, "csv", False),
    (1_000_000, 10, "csv", False),
    (1_000_000, 1_000, "csv", False),
    (10_000_000, 10, "csv", False),
    (1_000_000, 10, "jsonl", False),
    (1_000_000, 10, "parquet", False),
    (10_000_000, 10, "parquet", False),
    (1_000_000, 2, "csv", True),
    (10_000_000, 2, "csv", True),
]


def timed(command):
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def side_by_side(commands, repeats):
    runs = [{name: timed(command) for name, command in commands.items()} for _ in range(repeats)]
    return {name: [statistics.median(run[name][part] for run in runs) for part in (0, 1)] for name in commands}


def floor(path):
    return [sys.executable, "-c", _FLOOR, str(path)]


def against_peers(files):
    yield header("Rows × classes", "confmat", "PyCM", "scikit-learn", "Floor", "Against the faster peer")
    for rows, classes, suffix, scores in CASES:
        path = files.make(rows, classes, suffix, scores)
        commands = {"confmat": [CONFMAT, "report", str(path)]}
        # Each peer reads in its quicker way. PyCM has no use for scores.
        for name, program in (("PyCM", _PYCM), ("scikit-learn", _SKLEARN))[scores:]:
            read = _READ[path.suffix].format(fast=", engine='pyarrow'" if rows > 10_000 or name != "PyCM" else "")
            commands[name] = [sys.executable, "-c", program.format(read=read), str(path)]
        results = side_by_side(commands | {"floor": floor(path)}, 9 if rows < 10**6 else 5 if rows < 10**7 else 3)
        cells = [
            "–"
            if name not in results
            else f"{results[name][0]:.2f} s" + f", {results[name][1]:.2f} GB" * (rows >= 10**7)
            for name in ("confmat", "PyCM", "scikit-learn", "floor")
        ]
        faster = min(results[name][0] for name in commands if name != "confmat")
        yield row(
            f"{rows:,} × {classes:,}, {suffix}{' with scores' * scores}",
            *cells,
            f"{faster / results['confmat'][0]:.1f}×",
        )


def at_scale(files):
    yield header("Rows", "confmat", "Memory", "Floor")
    for rows in (10_000_000, 30_000_000, 100_000_000):
        path = files.make(rows, 10)
        results = side_by_side({"confmat": [CONFMAT, "report", str(path)], "floor": floor(path)}, 3)
        yield row(
            f"{rows:,}",
            f"{results['confmat'][0]:.2f} s",
            f"{results['confmat'][1]:.2f} GB",
            f"{results['floor'][0]:.2f} s",
        )
        path.unlink()
