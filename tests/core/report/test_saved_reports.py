import json

import pytest

import confmat
from confmat.report import FORMATS
from tests.core.report.running import CATS, DIGITS, ROOT, TUMOURS, cells, report, write_csv

FIXTURE = ROOT / "tests" / "fixtures" / "report-schema-1.json"


@pytest.mark.parametrize("name", FORMATS)
def test_the_schema_1_fixture_opens(name):
    """Never write this fixture again: it stands for the reports that people have kept."""
    result = report(FIXTURE, "--format", name)
    assert (result.status, result.err) == (0, "")
    assert "203" in result.out


def test_the_schema_1_fixture_keeps_its_numbers():
    saved = confmat.evaluate(FIXTURE)
    assert cells(saved)["malignant", "benign"] == 21
    assert saved.value("recall") == 106 / 127
    assert saved.value("roc_auc") == pytest.approx(0.956, abs=5e-4)
    assert "13 to under 15" in saved.report()


def test_a_guessed_positive_class_stays_a_guess_against_a_convention(tmp_path):
    """0.1.0 took the rarer class for positive, even if that was "benign"."""
    path = tmp_path / "saved.json"
    results = confmat.evaluate(["benign", "malignant", "malignant"], ["benign"] * 3, positive="benign")
    path.write_text(json.dumps(json.loads(results.report("json")) | {"positive_guessed": True}))
    saved = confmat.evaluate(path)
    assert (saved.positive, json.loads(saved.report("json"))["positive_guessed"]) == ("benign", True)
    with pytest.raises(confmat.InputError, match="which class is positive"):
        saved.failures("recall>=0.9")


def test_a_report_from_0_2_0_opens_whole():
    """Never write this fixture again either. It has models, slices by class and a run."""
    path = FIXTURE.with_name("report-0.2.0.json")
    saved, reopened = json.loads(path.read_text()), json.loads(report(path, "--format=json").out)
    assert {"run", "slices", "models", "ranking", "by_run", "comparisons"} <= saved.keys()
    assert {key: reopened[key] for key in saved} == saved


def assert_opens_whole(path, *arguments):
    assert report(*arguments, "-o", path).status == 0
    assert json.loads(report(path, "--format=json").out) == json.loads(path.read_text())
    after, before = (report(*source).out.split("\n\n", 1)[1] for source in ([path], arguments))
    assert after == before


@pytest.mark.parametrize(
    "arguments",
    [
        (TUMOURS, "--by", "radius", "--metric", "f2"),
        (TUMOURS, "--threshold", "0.3", "--where", "radius > 12", "--positive", "benign"),
        (DIGITS, "--order", "recall", "--where", "actual < 5"),
        (DIGITS, "--merge", "1=7", "--positive", "7"),
        (CATS, "--by", "light"),
    ],
)
def test_a_saved_report_opens_whole(arguments, tmp_path):
    assert_opens_whole(tmp_path / "saved.json", *arguments)


def test_sets_of_labels_and_folds_open_whole(tmp_path):
    columns = {"actual": ["a|b", "b", "a", "", "c|a"], "predicted": ["b|a", "a|b", "", "a", "c"], "fold": "12121"}
    assert_opens_whole(tmp_path / "saved.json", write_csv(tmp_path / "sets.csv", columns), "--by", "fold")


def test_saved_scores_hold_only_while_they_are_true():
    saved = confmat.evaluate(FIXTURE)
    flipped, edited = saved.flipped(), saved.edited(saved.matrix.with_count(0, 0, 1))
    assert flipped.value("roc_auc") == saved.value("roc_auc")
    assert flipped.value("average_precision") is None
    assert "Slices" not in flipped.report()
    assert edited.value("roc_auc") is None
    assert flipped.flipped().value("average_precision") == saved.value("average_precision") is not None


def test_a_model_is_compared_with_a_saved_report_on_its_scores_too():
    table = confmat.evaluate(FIXTURE).compare(confmat.evaluate(TUMOURS, predicted="forest_pred")).table()
    assert table.loc["roc_auc", "change"] == pytest.approx(0.032, abs=5e-4)


@pytest.mark.parametrize("key", ["slices", "models", "comparisons"])
@pytest.mark.parametrize("name", ["text", "csv", "html"])
def test_a_damaged_part_is_refused(key, name, tmp_path):
    path = tmp_path / "damaged.json"
    path.write_text(json.dumps(json.loads(FIXTURE.read_text()) | {key: [{"name": 1}]}))
    result = report(path, "--format", name)
    assert result.status == 2
    assert "damaged" in result.err


def test_unknown_metrics_and_findings_from_a_later_version_do_no_harm(tmp_path):
    document = json.loads(FIXTURE.read_text())
    document["metrics"] |= {"shiny": {"value": 1}, "brier": {"value": "?"}}
    document["findings"].append({"id": "shiny", "text": "New \x1b[2J."})
    (path := tmp_path / "later.json").write_text(json.dumps(document))
    assert "New \\x1b[2J." in report(path).out
