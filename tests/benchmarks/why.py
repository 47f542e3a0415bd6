"""File to causes, against a decision tree fitted to the errors, which is how error analysis is commonly done."""

import subprocess
import sys

from tests.benchmarks.files import header, row
from tests.benchmarks.report import side_by_side
from tests.terminal import CONFMAT

# The tree is told which columns to leave out. It gets categories one-hot, and the 200 commonest words.
_TREE = """import sys, numpy as np, pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.tree import DecisionTreeClassifier, export_text
frame = pd.read_csv(sys.argv[1], parse_dates=['day'], engine='pyarrow')
wrong = frame.actual != frame.predicted
words = CountVectorizer(max_features=200, binary=True, dtype=np.uint8).fit_transform(frame.comment).toarray()
rest = frame.drop(columns=['id', 'actual', 'predicted', 'comment']).assign(day=frame.day.astype('int64'))
features = np.hstack([pd.get_dummies(rest).to_numpy(np.float32), words], dtype=np.float32)
print(export_text(DecisionTreeClassifier(max_depth=3, min_samples_leaf=20).fit(features, wrong)))
"""
# Rows, columns, and whether the tree fits in memory.
CASES = [(10_000, 25, True), (1_000_000, 25, True), (10_000_000, 25, False), (10_000, 1_000, True)]


def write(path, rows, columns):
    """Errors are 10%, and 35% where the region is 2 and the age is 70 or more."""
    word = "'w' || floor(pow(hash(2000 * i + 10 + k) % 1000 / 1000, 3) * 500)::INTEGER"
    numbers = "".join(f", hash(2000 * i + {100 + place}) % 100000 / 1000 AS x{place}" for place in range(columns - 8))
    wrong = "hash(2000 * id + 9) % 100 < if(region = 'region 2' AND age >= 70, 35, 10)"
    select = (
        f"SELECT *, if({wrong}, (actual + 1) % 5, actual) AS predicted FROM (SELECT i AS id,"
        " DATE '2026-01-01' + (hash(2000 * i + 1) % 180)::INTEGER AS day,"
        " 'region ' || hash(2000 * i + 2) % 4 AS region,"
        " 'shop ' || hash(2000 * i + 3) % 30 AS shop, 18 + hash(2000 * i + 4) % 72 AS age,"
        f" array_to_string(list_transform(range(8), lambda k: {word}), ' ') AS comment{numbers},"
        f" hash(2000 * i + 5) % 5 AS actual FROM range({rows}) AS t(i))"
    )
    program = "import duckdb, sys; duckdb.sql('SET enable_progress_bar = false'); duckdb.sql(sys.stdin.read())"
    subprocess.run([sys.executable, "-c", program], input=f"COPY ({select}) TO '{path}'", text=True, check=True)


def against_a_tree(files):
    yield header("Rows × columns", "confmat why", "Decision tree", "Against the tree")
    for rows, columns, with_tree in CASES:
        path = files.folder / f"why-{rows}x{columns}.csv"
        write(path, rows, columns)
        commands = {"confmat": [CONFMAT, "why", str(path)]}
        found = subprocess.run(commands["confmat"], capture_output=True, text=True, check=True).stdout
        assert "region = 'region 2'" in found and "age >= 70" in found, found
        if with_tree:
            commands["tree"] = [sys.executable, "-c", _TREE, str(path)]
        results = side_by_side(commands, 5 if rows * columns < 10**6 else 3 if with_tree else 1)
        cells = {name: f"{seconds:.2f} s, {memory:.2f} GB" for name, (seconds, memory) in results.items()}
        ratio = f"{results['tree'][0] / results['confmat'][0]:.1f}×" if with_tree else "–"
        yield row(f"{rows:,} × {columns:,}", cells["confmat"], cells.get("tree", "–"), ratio)
        path.unlink()
