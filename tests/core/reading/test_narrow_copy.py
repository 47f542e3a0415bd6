"""Of a large file only a few columns are copied. That must give the report that a whole copy gives."""

import json

import numpy as np
import pandas as pd
import pytest

from confmat import evaluate
from confmat.reading.table import source, table
from confmat.reading.table.workspace import Workspace
from confmat_tui.cli.commands import run

SIZE = 900
random = np.random.default_rng(0)
truth = random.integers(0, 2, SIZE)
COLUMNS = pd.DataFrame(
    {
        "id": [f"case {place}" for place in range(SIZE)],
        "note": "some text",
        "actual": truth,
        **{f"pred_{name}": truth ^ (random.random(SIZE) < 0.2) for name in "abc"},
        **{f"prob_{name}": ((truth + 2 * random.random(SIZE)) / 3).round(3) for name in "ab"},
        "patient_id": random.integers(0, 200, SIZE),
        "ward": random.choice([*"abcdefgh", ""], SIZE),
        "sample_weight": random.choice(["0.5", "1.5", "1,200.5"], SIZE),
    }
)


def rounded_report(arguments, capsys):
    assert run(["report", *map(str, arguments), "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out, parse_float=lambda text: round(float(text), 7))


def take_files_for_large(monkeypatch):
    """Returns the list to which each later scan of a whole file is added."""
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    monkeypatch.setattr(source, "HEAD_CHARACTERS", 200)
    monkeypatch.setattr(table, "SAMPLE_ROWS", 100)
    scans, execute = [], Workspace._execute

    def noting(self, sql, *rest):
        if "read_csv" in sql and "LIMIT" not in sql and "DESCRIBE" not in sql:
            scans.append(sql)
        return execute(self, sql, *rest)

    monkeypatch.setattr(Workspace, "_execute", noting)
    return scans


@pytest.mark.parametrize(
    ("columns", "options", "most_scans"),
    [
        ("pred_a sample_weight", [], 1),
        ("pred_a ward", ["--cluster", "ward"], 1),
        ("pred_a patient_id", [], 2),
        ("pred_a pred_b pred_c", [], 2),
        ("pred_a prob_a pred_b prob_b patient_id sample_weight", [], 1),
    ],
)
def test_a_large_file_gives_the_same_report_from_few_scans(columns, options, most_scans, tmp_path, monkeypatch, capsys):
    COLUMNS[["id", "note", "actual", *columns.split()]].to_csv(path := tmp_path / "a.csv", index=False)
    whole = rounded_report([path, *options], capsys)
    scans = take_files_for_large(monkeypatch)
    assert rounded_report([path, *options], capsys) == whole
    assert 1 <= len(scans) <= most_scans
    assert not any('"note" AS' in sql for sql in scans)


def test_two_large_files_in_different_orders_list_the_rows_that_broke(tmp_path, monkeypatch):
    take_files_for_large(monkeypatch)
    for name in "ab":
        rows = COLUMNS[["id", "note", "actual", f"pred_{name}"]].sample(frac=1, random_state=ord(name))
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    pairing = evaluate(tmp_path / "a.csv").compare(evaluate(tmp_path / "b.csv")).pairing
    broken = COLUMNS.id[(COLUMNS.pred_a == truth) & (COLUMNS.pred_b != truth)]
    assert {row.values[0] for row in pairing.rows(fixed=False).page(0, SIZE)} == set(broken)


def test_an_answer_that_the_sample_lacks_keeps_its_own_code(tmp_path, monkeypatch):
    take_files_for_large(monkeypatch)
    rows = COLUMNS[["actual", "pred_a", "pred_b"]].astype(str)
    rows.loc[701, "pred_b"] = "unsure"
    rows.to_csv(tmp_path / "a.csv", index=False)
    counts = evaluate(tmp_path / "a.csv").compare().pairing.counts
    assert counts.counts[counts.second == counts.labels.index("unsure")].sum() == 1
