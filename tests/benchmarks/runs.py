"""Many runs, and two models with scores: whole processes against pandas with scikit-learn."""

import subprocess
import sys

from tests.benchmarks.files import header, row
from tests.benchmarks.report import side_by_side
from tests.terminal import CONFMAT

_EACH_RUN = """import sys, glob, pandas as pd
from sklearn import metrics
for path in sorted(glob.glob(sys.argv[1] + '/*.csv')):
    frame = pd.read_csv(path, engine='pyarrow')
    codes, labels = pd.factorize(pd.concat([frame.actual, frame.predicted]), sort=True)
    actual, predicted = codes[:len(frame)], codes[len(frame):]
    print(metrics.confusion_matrix(actual, predicted), metrics.classification_report(actual, predicted))
"""
_EACH_MODEL = """import sys, pandas as pd
from sklearn import metrics
frame = pd.read_csv(sys.argv[1], engine='pyarrow')
for model in ('old', 'new'):
    actual, predicted, score = frame.actual, frame[model + '_pred'], frame[model + '_score']
    print(metrics.confusion_matrix(actual, predicted), metrics.classification_report(actual, predicted))
    print(metrics.roc_auc_score(actual, score), metrics.average_precision_score(actual, score))
"""


def _write(selects):
    """In a process of its own, because a child's peak memory starts at its parent's."""
    copies = "; ".join(f"COPY ({select}) TO '{path}'" for path, select in selects.items())
    program = "import duckdb, sys; duckdb.sql('SET enable_progress_bar = false'); duckdb.sql(sys.argv[1])"
    subprocess.run([sys.executable, "-c", program, copies], check=True)


def checkpoints(folder):
    """Twenty steps of 200,000 rows in 77 classes, which improve for ten steps and are then equally good."""
    folder.mkdir()
    truth = "hash(i) % 77"
    _write(
        {
            folder / f"step_{100 * step}.csv": f"SELECT i AS id, 'class_' || {truth} AS actual, 'class_' ||"
            f" if(hash(i, {step}) % 100 < {max(40 - 2 * step, 20)}, hash(i, 0, {step}) % 77, {truth}) AS predicted"
            " FROM range(200000) AS t(i)"
            for step in range(1, 21)
        }
    )
    return folder


def two_models(path):
    scores = {name: f"(hash(i) % 2 + hash(i, '{name}') % 200000 / 1e5) / 3" for name in ("old", "new")}
    columns = (
        f"({score} >= 0.5)::INTEGER AS {name}_pred, round({score}, 5) AS {name}_score" for name, score in scores.items()
    )
    _write({path: f"SELECT i AS id, hash(i) % 2 AS actual, {', '.join(columns)} FROM range(1000000) AS t(i)"})
    return path


def of_runs(files):
    yield header("Input", "confmat", "scikit-learn", "Against it")
    cases = {
        "20 runs of 200,000 rows × 77": (checkpoints(files.folder / "checkpoints"), _EACH_RUN),
        "2 models with scores, 1,000,000 rows": (two_models(files.folder / "two.csv"), _EACH_MODEL),
    }
    for name, (path, program) in cases.items():
        commands = {"confmat": [CONFMAT, "report", str(path)], "peer": [sys.executable, "-c", program, str(path)]}
        (own, _), (peer, _) = side_by_side(commands, 3).values()
        yield row(name, f"{own:.2f} s", f"{peer:.2f} s", f"{peer / own:.1f}×")
