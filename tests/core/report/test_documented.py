"""The examples in docs/api.md and docs/reports.md."""

import json
import re
import shlex
import sqlite3
from pathlib import Path

import pandas as pd
import pytest

import confmat
from tests.core.report.running import CATS, ROOT, TUMOURS, cells, report


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", page(name))
    assert found
    return found


@pytest.mark.filterwarnings("ignore:Dask support is moving")
def test_the_python_examples(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec("\n".join(blocks("api.md", "python")), {})
    assert "Confusion matrix" in capsys.readouterr().out


def test_the_query_for_a_warehouse(tmp_path):
    database = sqlite3.connect(":memory:")
    pd.read_csv(CATS).to_sql("predictions", database)
    counts = pd.read_sql(blocks("api.md", "sql")[0], database)
    database.close()
    counts.to_csv(path := tmp_path / "counts.csv", index=False)
    assert cells(confmat.evaluate(counts)) == cells(confmat.evaluate(path)) == cells(confmat.evaluate(CATS))


def test_the_shell_examples(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for program, first, *rest in map(shlex.split, "".join(blocks("reports.md", "sh")).splitlines()):
        if program == "mv":
            Path(first).replace(*rest)
        else:
            assert (program, first, report(*rest).status) == ("confmat", "report", 0)


def test_the_table_of_gates():
    tests = re.findall(r"`(\w[^`]*[<>][^`]*)`", page("reports.md").split("| Test |")[1].split("```")[0])
    cats = confmat.evaluate(CATS)
    failed = [failure.split(":")[0] for failure in cats.failures(*tests, baseline=cats)]
    of_classes = ["recall[cat]>=0.9", "entity_f1[PER]>=0.9"]
    of_slices = ["fpr[light=*]<=0.15", "fpr[light=dim]<=0.15"]
    assert set(failed) == {"f1>=0.8", "f1>=80%", *of_classes, *of_slices, "recall.low>=0.8", "log_loss<=baseline+0.05"}


def test_every_json_key_is_documented():
    document = json.loads(report(TUMOURS, "--by=radius", "--where=id>5", "--require=mcc>0", "--format=json").out)
    keys = {*document, *document["metrics"]["f1"], *document["comparisons"][0], *document["requirements"][0]}
    assert keys <= set(re.findall(r"`(\w+)`", page("reports.md")))
