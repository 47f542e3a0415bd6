"""Scores and label sets for hundreds of classes: whole processes against pandas with scikit-learn, and the app."""

import contextlib
import subprocess
import sys

from tests.benchmarks.app import RIGHT, first_frame, opened, repaints, until_idle, until_shown
from tests.benchmarks.files import header, row
from tests.benchmarks.report import side_by_side, timed
from tests.terminal import CONFMAT

_MAKE = """import numpy as np, pyarrow as pa, pyarrow.csv, pyarrow.parquet
def model(rows, classes, seed=0):
    truth = np.random.default_rng(9).integers(0, classes, rows)
    logits = np.random.default_rng(seed).standard_normal((rows, classes), dtype=np.float32)
    logits[np.arange(rows), truth] += 4
    chances = np.exp(logits)
    return truth, logits, chances / chances.sum(axis=1, keepdims=True)
random = np.random.default_rng(1)
truth, _, chances = model(20_000, 1_000)
np.savez('chances.npz', label=truth, probs=chances)
lists = pa.FixedSizeListArray.from_arrays(chances.ravel(), 1_000).cast(pa.list_(pa.float32()))
pa.parquet.write_table(pa.table({'label': truth, 'probs': lists}), 'chances.parquet')
truth, _, chances = model(10_000, 500)
columns = {f'p_{place}': column for place, column in enumerate(chances.T.copy())}
pa.csv.write_csv(pa.table({'label': truth, **columns}), 'chances.csv')
for seed, name in enumerate(('old', 'new')):
    truth, logits, _ = model(50_000, 1_000, seed)
    np.savez(name, label=truth, logits=logits, site=np.array(['north', 'south', 'west'])[np.arange(50_000) % 3])
marked = random.random((10_000, 300)) < np.linspace(0.01, 0.05, 300)
np.savez('sets.npz', actual=marked.astype(int), predicted=(marked ^ (random.random(marked.shape) < 0.006)).astype(int))
"""
_ARRAYS = "import sys, numpy as np\nactual, other = np.load(sys.argv[1]).values()\n"
_LISTS = """import sys, numpy as np, pandas as pd
frame = pd.read_parquet(sys.argv[1])
actual, other = frame.label, np.stack(frame.probs)
"""
_COLUMNS = """import sys, pandas as pd
frame = pd.read_csv(sys.argv[1], engine='pyarrow')
actual, other = frame.pop('label'), frame.to_numpy()
"""
_OF_SCORES = """from sklearn import metrics
predicted = other.argmax(axis=1)
print(metrics.confusion_matrix(actual, predicted), metrics.classification_report(actual, predicted))
print(metrics.roc_auc_score(actual, other, multi_class='ovr'), metrics.log_loss(actual, other))
"""
_OF_SETS = """from sklearn import metrics
print(metrics.multilabel_confusion_matrix(actual, other), metrics.classification_report(actual, other, zero_division=0))
print(metrics.accuracy_score(actual, other), metrics.hamming_loss(actual, other))
"""
_API = _ARRAYS + "import confmat\nprint(confmat.evaluate(actual, other).report())"
_JOBS = (
    ("API, 10,000 × 300 indicators", "sets.npz", _API, _ARRAYS + _OF_SETS),
    ("npz, 10,000 × 300 indicators", "sets.npz", None, _ARRAYS + _OF_SETS),
    ("API, 20,000 × 1,000 probabilities", "chances.npz", _API, _ARRAYS + _OF_SCORES),
    ("npz, 20,000 × 1,000 probabilities", "chances.npz", None, _ARRAYS + _OF_SCORES),
    ("Parquet lists, 20,000 × 1,000", "chances.parquet", None, _LISTS + _OF_SCORES),
    ("CSV, 10,000 × 500 probabilities", "chances.csv", None, _COLUMNS + _OF_SCORES),
)
_IMAGENET_GB = 0.2


def of_many_classes(files):
    with contextlib.chdir(files.folder):
        subprocess.run([sys.executable, "-c", _MAKE], check=True)
        yield from _against_the_peer()
        yield "\n" + header("50,000 × 1,000 float32 logits", "Measured")
        yield from _as_commands()
        yield from _in_the_app()


def _against_the_peer():
    yield header("Job", "confmat", "pandas and scikit-learn", "Against them")
    for name, path, program, peer in _JOBS:
        own = [sys.executable, "-c", program, path] if program else [CONFMAT, "report", path]
        commands = {"confmat": own, "peer": [sys.executable, "-W", "ignore", "-c", peer, path]}
        (seconds, _), (other, _) = side_by_side(commands, 3 if path == "sets.npz" else 1).values()
        yield row(name, f"{seconds:.2f} s", f"{other:.2f} s", f"{other / seconds:.1f}×")


def _as_commands():
    for name, arguments in (
        ("a report", ["report", "new.npz"]),
        ("a report on two models", ["report", "old.npz", "new.npz"]),
        ("`confmat rows --errors --top 1000`", ["rows", "new.npz", "--errors", "--top", "1000"]),
    ):
        seconds, memory = timed([CONFMAT, *arguments])
        times = memory / _IMAGENET_GB / sum(each.endswith(".npz") for each in arguments)
        yield row(name, f"{seconds:.2f} s, {memory:.2f} GB: {times:.1f}× the scores")


def _in_the_app():
    yield row("the counts on screen", f"{first_frame([CONFMAT, 'new.npz']):.2f} s")
    with opened("new.npz") as terminal:
        for name, keys, shown in (
            ("a cell's rows", "\r", "p(actual)"),
            ("Classes", "\x7f2", "support"),
            ("Slices", "4", "south"),
            ("a filter", "1fsite = 'west'\r", "16,666"),
            ("Threshold", "3", "ROC"),
        ):
            yield row(name, f"{until_shown(terminal, keys, shown):.2f} s")
            until_idle(terminal)
        yield row("a threshold step", repaints(terminal, [RIGHT] * 20))
        yield row("the next class's threshold", repaints(terminal, "p" * 20))
