import shlex
from collections import Counter

import pandas as pd
import pytest

from confmat import InputError, evaluate
from confmat.analysis.contenders import contenders
from confmat.analysis.grouping import merge_classes
from confmat.analysis.request import Request
from confmat.analysis.rows import RowSet
from confmat.analysis.slices import slice_by
from confmat_tui.cli.commands import explore
from confmat_tui.cli.options import request_from
from tests.core.analysis.views import KINDS, opened, views, write_kind
from tests.core.report.running import CATS, TUMOURS, cells, write_csv


@pytest.fixture(scope="module", params=KINDS)
def kind(request, tmp_path_factory):
    asked, results = opened(write_kind(request.param, tmp_path_factory.mktemp("kind")))
    return asked, list(views(results))


def test_the_rows_behind_each_cell_add_up_to_its_count(kind):
    for results in kind[1]:
        matrix, weighted = results.matrix, results.dataset.columns["weight"]
        for row in range(len(matrix)):
            for column in range(len(matrix) + 1):
                rows = RowSet.behind(results.tabulation, row, column)
                assert (rows.weight if weighted else len(rows)) == pytest.approx(matrix.count(row, column))


def test_slices_add_up_to_the_whole(kind):
    for results in kind[1]:
        slices, total = slice_by(results, "age").slices, Counter()
        for part in slices:
            total.update(cells(part.evidence.matrix))
        assert total == pytest.approx(cells(results))
        assert cells(results.narrowed(slices[1].condition)) == pytest.approx(cells(slices[1].evidence.matrix))


def restored(request, results):
    values = explore.make_context("confmat", shlex.split(request.showing(results).command_line())[1:]).params
    known = {*Request.__struct_fields__, *request.options.__struct_fields__, "sample"}
    return request_from({name: value for name, value in values.items() if name in known}).open()


def test_the_command_line_restores_the_view(kind):
    request, models = kind
    for results in models:
        again = restored(request, results)
        assert cells(again) == pytest.approx(cells(results))
        assert (again.positive, again.condition) == (results.positive, results.condition)
        assert again.matrix.labels == results.matrix.labels


def test_the_command_line_survives_awkward_names(tmp_path):
    labels = ["-1", "a", "a=b", "it's, $(x)"]
    request, results = opened(write_csv(tmp_path / "my $file.csv", {"actual": labels, "predicted": labels[::-1]}))
    results = merge_classes(results.filter("actual <> 'a'"), {"a=b": "it's, $(x)"}).with_positive("-1")
    again = restored(request, results)
    assert (again.matrix, again.positive) == (results.matrix, "-1")


@pytest.mark.parametrize("request_", [Request((str(CATS),)), Request(counts="tp=1,fn=2,fp=3,tn=4")])
def test_the_command_line_restores_an_edit(request_):
    results = request_.open()
    edited = results.edited(results.matrix.with_count(0, 1, 9))
    for shown in (edited, edited.flipped()):
        again = restored(request_, shown)
        assert (cells(again), again.positive) == (cells(shown), shown.positive)


def test_the_command_line_restores_the_model_on_show(tmp_path):
    frame = pd.read_csv(TUMOURS)
    frame[["actual", "logistic_prob_malignant", "forest_prob_malignant"]].to_csv(tmp_path / "scores.csv", index=False)
    frame[["actual", "forest_pred"]].to_csv(tmp_path / "forest.csv", index=False)
    for files in ([TUMOURS], [tmp_path / "scores.csv"], [TUMOURS, tmp_path / "forest.csv"]):
        request = Request(tuple(map(str, files)))
        first, second = (each.results for each in contenders(request.open()))
        again = restored(request, second)
        assert again.matrix == second.matrix != first.matrix
        assert again.value("roc_auc") == second.value("roc_auc")


def test_a_threshold_is_set_on_the_positive_class():
    frame = {"y": list("aab"), "prob_a": [0.9, 0.6, 0.2], "prob_b": [0.1, 0.4, 0.8]}
    assert evaluate(frame, positive="a", threshold=0.7).value("recall") == 0.5


def test_counts_and_edits_have_no_rows():
    results = evaluate(CATS)
    for without in (evaluate(counts=[[1, 2], [3, 4]]), results.edited(results.matrix)):
        with pytest.raises(InputError, match="no rows"):
            without.rows()
