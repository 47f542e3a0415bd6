import csv
import io
import json

import pandas as pd
import pytest

from confmat import evaluate
from confmat.text import inert_cell
from confmat_tui.cli.commands import run
from tests.core.report.running import DIGITS, ROOT, report, write_csv
from tests.core.report.test_documented import blocks

COLUMNS = {
    "id": ["007", "=1+1", "c", "d"],
    "age": [30, 41, 52, ""],
    "actual": ["no", "yes", "yes", "no"],
    "prob_yes": [0.8, 0.1, 0.9, 0.6],
}


@pytest.fixture
def path(tmp_path):
    return write_csv(tmp_path / "in.csv", COLUMNS)


def rows(*arguments):
    return run(["rows", *map(str, arguments)])


def test_the_errors_are_printed_as_csv_with_formulas_inert(path, capsys):
    assert rows(path, "--errors", "--top", 2) == 0
    assert capsys.readouterr().out.splitlines() == [
        "row,actual_class,predicted_class,p_actual,p_predicted,id,age,actual,prob_yes",
        "2,yes,no,0.1,0.9,'=1+1,41,yes,0.1",
        "1,no,yes,0.2,0.8,007,30,no,0.8",
    ]


def test_a_carriage_return_in_a_cell_starts_no_row(tmp_path, capsys):
    rows(write_csv(tmp_path / "a.csv", {"actual": "ab", "predicted": "bb", "note": ["so\r=1+1", "x"]}), "--errors")
    assert capsys.readouterr().out.endswith(',"so\r=1+1"\n')


def test_every_cell_is_made_inert_as_in_other_csv(tmp_path, capsys):
    starts = [chr(code) for code in range(0x3001) if code < 128 or chr(code).isspace()]
    notes = [start + rest for start in ["", *starts] for rest in ("", "=A1", " @x", "1.5e3", "1\n", '"a",b')]
    classes = ["=a", "-1"] * (len(notes) // 2)
    pd.DataFrame({"actual": classes, "predicted": classes, "+note": notes}).to_parquet(tmp_path / "a.parquet")
    assert rows(tmp_path / "a.parquet") == 0
    header, *written = csv.reader(io.StringIO(capsys.readouterr().out, newline=""))
    assert header[-1] == "'+note"
    assert [row[1:] for row in written] == [
        [*[inert_cell(label)] * 4, inert_cell(note)] for label, note in zip(classes, notes, strict=True)
    ]
    assert all(inert_cell(f"{space}=A1").startswith("'") for space in starts if space.isspace())


def test_a_filter_and_a_threshold_choose_the_errors(path, capsys):
    assert rows(path, "--errors", "--where", "age > 35", "--threshold", 0.95, "--format", "jsonl") == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["id"], second["id"], second["predicted_class"]) == ("=1+1", "c", "no")
    assert repr(first["age"]) == "41"


@pytest.mark.parametrize(
    ("name", "read"),
    [("a.csv", pd.read_csv), ("a.jsonl", lambda path: pd.read_json(path, lines=True)), ("a.parquet", pd.read_parquet)],
)
def test_every_format_holds_what_the_api_gives(tmp_path, name, read):
    assert rows(DIGITS, "--errors", "--top", 20, "-o", tmp_path / name) == 0
    found, expected = read(tmp_path / name), evaluate(DIGITS).errors(20)
    assert list(found) == ["row", *expected]
    assert list(found.row - 1) == list(expected.index)
    assert found.p_actual.to_numpy() == pytest.approx(expected.p_actual.to_numpy())


def test_a_list_with_new_labels_typed_into_it_corrects_a_report(path, tmp_path):
    rows(path, "--errors", "-o", review := tmp_path / "review.csv")
    header, first, *rest = csv.reader(review.read_text().splitlines())
    with review.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [[*header, "New label"], [*first, "No"], *([*row, ""] for row in rest)]
        )
    found = json.loads(report(path, "--corrections", review, "--format", "json").out)
    assert (found["metrics"]["accuracy"]["value"], found["edited"]) == (0.5, "changed by correcting 1 label")


def test_what_cannot_be_written_is_refused(path, tmp_path, capsys):
    before = path.read_bytes()
    for arguments, message in [
        ((path, "-o", path), "It is an input"),
        ((path, "-o", tmp_path / "a.xlsx"), '".csv", ".jsonl" or ".parquet"'),
        ((path, path), "Name one file"),
        (("--counts", "tp=1,fn=1,fp=1,tn=1"), "no rows behind it"),
    ]:
        assert rows(*arguments) == 2
        out, err = capsys.readouterr()
        assert message in err and not out
    assert path.read_bytes() == before


def test_the_example_in_the_manual(monkeypatch):
    monkeypatch.chdir(ROOT)
    (example,) = blocks("review.md", "python")
    exec(example, {})
