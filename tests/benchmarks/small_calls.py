"""Small calls of the Python API, as people make them in loops, against the matching call of scikit-learn."""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from types import SimpleNamespace

from tests.benchmarks.files import header, row

SIZES = (100, 1_000, 10_000)
KEPT = 1_000
SETUP = """
import numpy as np, pandas as pd, pycm
from confmat import evaluate, scorer
from scipy.stats import binomtest
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import *
from sklearn.model_selection import GridSearchCV, cross_val_score
"""
# Each job is confmat's statement, then scikit-learn's, and then PyCM's if it has one.
JOBS = {
    "Accuracy": (
        "evaluate(y, p).value('accuracy')",
        "accuracy_score(y, p)",
        "pycm.ConfusionMatrix(y, p).Overall_ACC",
    ),
    "F1": ("evaluate(y, p).value('f1')", "f1_score(y, p)", "pycm.ConfusionMatrix(y, p).F1[1]"),
    "MCC": ("evaluate(y, p).value('mcc')", "matthews_corrcoef(y, p)", "pycm.ConfusionMatrix(y, p).Overall_MCC"),
    "Macro F1 of two lists of text": (
        "evaluate(truths, answers).value('macro_f1')",
        "f1_score(truths, answers, average='macro')",
        "pycm.ConfusionMatrix(truths, answers).F1_Macro",
    ),
    "F1 with weights": ("evaluate(y, p, weight=w).value('f1')", "f1_score(y, p, sample_weight=w)"),
    "ROC AUC": ("evaluate(y, score=s).value('roc_auc')", "roc_auc_score(y, s)"),
    "ROC AUC with weights": ("evaluate(y, score=s, weight=w).value('roc_auc')", "roc_auc_score(y, s, sample_weight=w)"),
    "ROC AUC of two Series": (
        "evaluate(test.actual, score=test.score).value('roc_auc')",
        "roc_auc_score(test.actual, test.score)",
    ),
    "Average precision": ("evaluate(y, score=s).value('average_precision')", "average_precision_score(y, s)"),
    "Log loss": ("evaluate(y, score=s).value('log_loss')", "log_loss(y, s)"),
    "ROC AUC, 5 classes": ("evaluate(k, score=P).value('roc_auc')", "roc_auc_score(k, P, multi_class='ovr')"),
    "Average precision, 5 classes": (
        "evaluate(k, score=P).value('average_precision')",
        "average_precision_score(k, P)",
    ),
    "Log loss, 5 classes": ("evaluate(k, score=P).value('log_loss')", "log_loss(k, P)"),
    "Macro F1 of a frame, columns named": (
        "evaluate(frame, actual='actual', predicted='predicted').value('macro_f1')",
        "f1_score(frame.actual, frame.predicted, average='macro')",
    ),
    "Macro F1 of a frame, columns guessed": (
        "evaluate(frame).value('macro_f1')",
        "f1_score(frame.actual, frame.predicted, average='macro')",
    ),
    "ROC AUC of a frame, columns guessed": (
        "evaluate(scored).value('roc_auc')",
        "roc_auc_score(scored.actual, scored.score)",
    ),
    "Text report": (
        "evaluate(truths, answers).report()",
        "classification_report(truths, answers)",
        "str(pycm.ConfusionMatrix(truths, answers))",
    ),
    "Table of classes": (
        "evaluate(truths, answers).classes_table()",
        "pd.DataFrame(classification_report(truths, answers, output_dict=True))",
    ),
    "Slices": (
        "evaluate(frame, actual='actual', predicted='predicted').slices('region', 'macro_f1')",
        "frame.groupby('region').apply(lambda part: f1_score(part.actual, part.predicted, average='macro'))",
    ),
    "Best threshold for F1": (
        "evaluate(y, score=s).at_best_threshold('f1').threshold",
        "a, b, cuts = precision_recall_curve(y, s); cuts[np.argmax((2 * a * b / (a + b + 1e-12))[:-1])]",
    ),
    "McNemar's test of two models": (
        "evaluate(y, p).compare(evaluate(y, q)).p_value",
        "(_, a), (b, _) = confusion_matrix(p == y, q == y); binomtest(a, a + b).pvalue",
    ),
    "cross_val_score, with the fits": (
        "cross_val_score(RidgeClassifier(), P, y, scoring=scorer('f1'))",
        "cross_val_score(RidgeClassifier(), P, y, scoring='f1')",
    ),
    "GridSearchCV, with the fits": (
        "GridSearchCV(RidgeClassifier(), {'alpha': [1, 9]}, scoring=scorer('roc_auc')).fit(P, y)",
        "GridSearchCV(RidgeClassifier(), {'alpha': [1, 9]}, scoring='roc_auc').fit(P, y)",
    ),
}
FIRST_CALLS = (
    "import confmat; confmat.evaluate([0, 1, 1] * 300, score=[0.2, 0.9, 0.1] * 300).value('roc_auc')",
    "from sklearn.metrics import roc_auc_score; roc_auc_score([0, 1, 1] * 300, [0.2, 0.9, 0.1] * 300)",
)


def names_for(size):
    """Synthetic results under the names that the jobs use: y, p, q and s of a binary task, and k and P of 5 classes."""
    import numpy as np
    import pandas as pd

    random, data = np.random.default_rng(0), SimpleNamespace()
    data.y, data.k, data.w = random.integers(2, size=size), random.integers(5, size=size), random.random(size) + 0.5
    data.s = 1 / (1 + np.exp(1 - 2 * data.y + random.normal(size=size)))
    data.p, data.q = (data.s >= 0.5).astype(int), (data.s >= 0.6).astype(int)
    odds = np.exp(random.normal(size=(size, 5)) + 2 * np.eye(5)[data.k])
    data.P = odds / odds.sum(axis=1, keepdims=True)
    data.truths, data.answers = (np.array(list("abcde"))[side].tolist() for side in (data.k, data.P.argmax(axis=1)))
    cases = {"id": np.arange(size), "region": random.choice(["north", "south", "east", "west"], size)}
    data.frame = pd.DataFrame(
        {**cases, "age": random.random(size) * 80, "actual": data.truths, "predicted": data.answers}
    )
    data.scored = pd.DataFrame({**cases, "actual": data.y, "predicted": data.p, "score": data.s})
    data.test = data.scored.sample(frac=1, random_state=0)
    exec(SETUP, vars(data))
    return vars(data)


def least_seconds(statement, names, repeat=7):
    """The least CPU time of several runs, after one to warm up."""
    return min(timeit.repeat(statement, "import gc; gc.enable()", time.process_time, repeat + 1, 1, names)[1:])


def _timed(size):
    names = names_for(size)
    return [[least_seconds(statement, names) for statement in statements] for statements in JOBS.values()]


def _usage(folder):
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    counts = (len(list(Path(each).iterdir())) for each in ("/proc/self/task", "/proc/self/fd", folder))
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20, *counts


def _kept(statement):
    names = names_for(1_000)
    with tempfile.TemporaryDirectory() as folder:
        tempfile.tempdir = folder
        program = compile(f"e = evaluate(y, score=s); {statement}; kept.append(e)", "", "exec")
        exec(program, names | {"kept": []})
        before, names["kept"] = _usage(folder), []
        for _ in range(KEPT):
            exec(program, names)
        return [after - first for first, after in zip(before, _usage(folder), strict=True)]


def _in_a_fresh_process(program):
    return min(timeit.repeat(lambda: subprocess.run([sys.executable, "-c", program], check=True), number=1, repeat=3))


def _cell(ours, scikit_learn, pycm=None):
    text = f"{ours * 1000:.1f} ms, {scikit_learn / ours:.1f}×"
    return text if pycm is None else f"{text} ({pycm / ours:.1f}×)"


def against_peers(_files):
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        yield header("Job: confmat, against scikit-learn (and PyCM)", *(f"{size:,} rows" for size in SIZES))
        for name, *times in zip(JOBS, *(pool.apply(_timed, [size]) for size in SIZES), strict=True):
            yield row(name, *(_cell(*each) for each in times))
        ours, theirs = map(_in_a_fresh_process, FIRST_CALLS)
        yield row("Start, import and ROC AUC", "", f"{ours * 1000:.0f} ms, {theirs / ours:.1f}×", "")
        if sys.platform == "linux":
            yield "\n" + header(
                f"{KEPT:,} kept evaluations of 1,000 scores", "Memory", "Threads", "Open files", "Folders"
            )
            for name, statement in (("ROC AUC", "e.value('roc_auc')"), ("A filter", "e.filter('score > 0.5')")):
                memory, *counts = pool.apply(_kept, [statement])
                yield row(f"{name} on each", f"{memory:.0f} MB", *counts)
