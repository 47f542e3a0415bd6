import ast
import pickle
import re
from pathlib import Path

import pytest

import confmat
from confmat import InputError, evaluate
from confmat.errors import Option
from tests.core.report.running import CATS, report


@pytest.mark.parametrize(
    ("option", "typed", "passed"),
    [
        (Option("score_class"), "--score-class", "score_class="),
        (Option("weight", "none"), "--weight none", 'weight="none"'),
        (Option("missing", "no answer"), '--missing "no answer"', 'missing="no answer"'),
        (Option("missing", "\x1b"), "--missing '\\x1b'", 'missing="\\x1b"'),
        (Option("transpose", True), "--transpose", "transpose=True"),
        (Option("transpose", False), "--no-transpose", "transpose=False"),
    ],
)
def test_each_interface_spells_an_option_its_own_way(option, typed, passed):
    assert (str(option), option.as_keyword()) == (typed, passed)


def test_the_same_refusal_in_both_interfaces():
    assert "with --score." in report(CATS, "--threshold", "0.5").err
    for call in (lambda: evaluate(CATS, threshold=0.5), lambda: evaluate(CATS).at_threshold(0.5)):
        with pytest.raises(InputError, match=r"with score=\."):
            call()


def test_a_label_that_looks_like_an_option_is_left_alone():
    with pytest.raises(InputError, match='"use --score x"'):
        evaluate(["use --score x", "b"], ["b", "b"], positive="c")


def test_an_error_keeps_its_parts_between_processes():
    error = InputError("Name it with ", Option("score"), ".")
    error.add_prefix("a.csv: ")
    assert str(pickle.loads(pickle.dumps(error))) == "a.csv: Name it with --score."


def test_findings_reasons_and_reports_name_keywords():
    evaluation = evaluate(["a", "b", "--count"], ["A", "b", "b"], weight=[0.5, 1, 2])
    texts = {finding.id: finding.text for finding in evaluation.findings}
    assert texts["weighted"].endswith("name them with count=.")
    assert texts["merged-spellings"].endswith("exact_labels=True keeps them apart.")
    assert evaluation.measure("recall").undefined.endswith("Name one with positive=.")
    assert "(score=)" in evaluation.metrics_table("roc_auc").loc["roc_auc", "note"]
    assert set(re.findall(r"--\w+", evaluation.report())) == {"--count"}  # The class of that name.
    assert pickle.loads(pickle.dumps(evaluation.dataset.findings)) == evaluation.dataset.findings


def test_no_finding_or_reason_spells_an_option_by_hand():
    folders = [Path(confmat.__file__).parent / name for name in ("reading", "metrics", "explain")]
    spelt = []
    for path in (path for folder in folders for path in folder.rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        spelt += re.findall(r"--[a-z][\w-]+", " ".join(texts))
    assert spelt == ["--no-log-samples"]  # Inspect's own.


def test_a_reason_for_a_slice_names_the_keyword():
    result = evaluate({"actual": list("abc") * 4, "predicted": list("abb") * 4, "site": list("uv") * 6})
    (failure,) = result.failures("linear_kappa[site=*]>=0.5")
    for text in (failure, result.report("json", by="site", metrics=["linear_kappa"])):
        assert "labels= gives the order" in text
        assert "--labels" not in text
