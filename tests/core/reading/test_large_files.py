"""A large file is scanned in place and judged from its top. It must give what a small one would."""

import json

import pandas as pd
import pytest

from confmat import evaluate
from confmat.errors import InputError
from confmat.reading.table import source, table
from confmat.reading.table.workspace import Workspace
from tests.core.reading.cases import Refused, case, cells_of, each, open_file, write

MANY = 400


@pytest.fixture(params=["small", "large"])
def at_any_size(request, monkeypatch):
    """A few hundred rows stand for millions, by making the part that is looked at first smaller."""
    monkeypatch.setattr(source, "HEAD_CHARACTERS", 200)
    if request.param == "large":
        monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
        monkeypatch.setattr(table, "SAMPLE_ROWS", 50)


def late(row, extra="", top="actual,predicted\n", **options):
    expected = extra if isinstance(extra, Refused) else f"a>a:{MANY} b>a:{MANY} {extra}"
    return case(top + "a,a\nb,a\n" * MANY + row, expected, **options)


def late_json(record, extra="", **options):
    expected = extra if isinstance(extra, Refused) else f"a>a:{MANY} b>a:{MANY} {extra}"
    top = '{"gold": "a", "pred": "a"}\n{"gold": "b", "pred": "a"}\n' * MANY
    return case(top + record + "\n", expected, **options)


def numbered(row, times=MANY):
    return "".join(row.format(place) for place in range(times))


LATE = {
    "a quote": late('"c,d","b"\n', "c,d>b"),
    "a line break in quotes": late('"\nc",b\n', "c>b"),
    "a space before a quote": late('c, "b"\n', "c>b"),
    "a quote inside a value": late('c"d,b\n', 'c"d>b'),
    "an open quote": late('"c,b\nb,b\n', Refused("line 802")),
    "the header": late("\ufeffActual,predicted \n"),
    "the header under a title": late("Run\nactual,predicted\n", top="Run\nactual,predicted\n"),
    "a title alone": late("", top="Run\n\nactual,predicted\n"),
    "the header in another order": late("predicted,actual\n", Refused("order")),
    "empty rows": late("\n,\n  \n , \n"),
    "a row count": late("(800 rows)\n"),
    "other line ends": late("c,b\r\nd,b\re,b\n", "c>b d>b e>b"),
    "a separator at the end": late("c,b,\n", "c>b"),
    "a long row": late("c,b,b\n", Refused("line 802")),
    "a short row": late("c\n", Refused("line 802")),
    "a short row left out": late("c\n", skip_bad_rows=True, finds="malformed-rows"),
    "no truth": late(",a\n", skipped=1),
    "another encoding": case(("actual,predicted\n" + "a,a\n" * MANY + "é,a\n").encode("cp1252"), Refused("--encoding")),
    "a half-written row": late("c,", watch=True),
    "a fraction": case("label,prediction\n" + "1,1\n0,0\n" * MANY + "0,0.6\n", f"1>1:{MANY} 0>0:{MANY} 0>1"),
    "a fraction in a score": case("label,score\n" + "1,1\n0,0\n" * MANY + "0,0.6\n", f"1>1:{MANY} 0>0:{MANY} 0>1"),
    "a fraction in a score beside predictions": case(
        "label,pred,prob\n" + "1,1,1\n0,0,0\n" * MANY + "0,1,0.6\n",
        f"1>1:{MANY} 0>0:{MANY} 0>1",
        columns={"score": "prob"},
    ),
    "a blank row among weights": case(
        "actual,predicted,sample_weight\n" + "a,a,2\n" * MANY + ",,\nactual,predicted,sample_weight\n",
        f"a>a:{2 * MANY}",
    ),
    "a bad weight": case("actual,predicted,sample_weight\n" + "a,a,2\n" * MANY + "a,a,-2\n", Refused("-2")),
    "a json key": late_json('{"gold": "b", "pred": "b", "note": 1}', "b>b"),
    "a json NaN": late_json('{"gold": "b", "pred": NaN}\n{"gold": "b", "pred": "NaN"}', "b> b>NaN"),
    "an empty json object": late_json("{}\n\nnull"),
    "bad json": late_json('{"gold": "b",', Refused("line 801")),
    "half-written json": case('{"gold": "a", "pred": "a"}\n' * MANY + '{"gold": "b",', f"a>a:{MANY}", watch=True),
    "a json fraction": case(
        '{"label": 1, "pred": 1}\n{"label": 0, "pred": 0}\n' * MANY + '{"label": 0, "pred": 0.6}\n',
        f"1>1:{MANY} 0>0:{MANY} 0>1",
    ),
    "json predictions": case(
        '{"gold": "a"}\n' * MANY + '{"gold": "a", "pred": "a"}\n' + '{"gold": "a"}\n' * 9999, f"a>:{MANY + 9999} a>a"
    ),
    "json objects after nulls": case(
        '{"gold": "a", "pred": null}\n' * MANY + json.dumps({"gold": "a", "pred": {"label": "a"}}), f"a>:{MANY} a>a"
    ),
}

SORTED = {
    "by truth, with a column for each class": case(
        "label,a,b,c\n" + "a,2.5,0.1,0\n" * MANY + "b,0.1,2.5,0\n" * MANY + "c,0,0.1,2.5\n",
        f"a>a:{MANY} b>b:{MANY} c>c",
    ),
    "by truth, with logits": case(
        "label,logit_a,logit_b,logit_c\n" + "a,2.5,0.1,0\n" * MANY + "b,0.1,2.5,0\n" * MANY + "c,0,0.1,2.5\n",
        f"a>a:{MANY} b>b:{MANY} c>c",
    ),
    "errors first": case(
        "label,predicted_label,predicted_class\n" + "a,the b,b\n" * MANY + "b,the b,b\n" * MANY,
        f"a>b:{MANY} b>b:{MANY}",
    ),
    "unanswered first": case("label,score,pred\n" + "1,0.9,\n" * MANY + "0,0.2,0\n" * MANY, f"1>:{MANY} 0>0:{MANY}"),
    "unlabelled first": case("label,pred\n" + ",a\n" * MANY + "a,a\nb,a\n", "a>a b>a", skipped=MANY),
    "unscored first": case(
        "label,pred,prob\n" + "1,1,\n" * MANY + "0,0,0.2\n1,1,0.7\n" * MANY,
        f"1>1:{2 * MANY} 0>0:{MANY}",
        columns={"score": "prob"},
    ),
    "by score": case("label,score\n" + "1,1.0\n" * MANY + "0,0.4\n" * MANY, f"1>1:{MANY} 0>0:{MANY}"),
    "by model": case(
        "model,label,pred\n" + "old,a,a\n" * MANY + "new,a,b\n" * MANY, f"a>a:{MANY}", finds="several-runs"
    ),
    "by a run of any name": case(
        "id,wording,label,pred\n" + numbered("{},short,a,a\n") + numbered("{},long,a,b\n"),
        f"a>a:{MANY}",
        finds="several-runs",
    ),
    "by id, with runs interleaved": case(
        "id,wording,label,pred\n" + numbered("{0},short,a,a\n{0},long,a,b\n"), f"a>a:{MANY}", finds="several-runs"
    ),
    "groups with counts": case(
        "day,actual,predicted,n\n" + numbered("{0},a,a,2\n{0},b,a,1\n"), f"a>a:{2 * MANY} b>a:{MANY}"
    ),
    "single labels before sets": case(
        "gold,pred\n" + "a,a\n" * MANY + "a|b,b|a\n", {('["a"]', '["a"]'): MANY, ('["a", "b"]', '["a", "b"]'): 1}
    ),
}


@each(late=LATE, sorted=SORTED)
def test_the_top_of_a_file_does_not_decide_for_the_rest(example, tmp_path, at_any_size):
    example.check(tmp_path)


@pytest.mark.parametrize("title", ["", "A title\n"])
def test_a_plain_large_file_is_scanned_once_and_not_copied(title, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    queries, run = [], Workspace._run
    monkeypatch.setattr(Workspace, "_run", lambda self, sql, fetch: queries.append(sql) or run(self, sql, fetch))
    monkeypatch.setattr(table.Table, "of_rows", None)
    rows = numbered('{},"two,  ""long"", ""odd""\nlines",a,a\n', 5000) + numbered("{}0000,x,b,a\n", 5000)
    results = open_file(write(tmp_path / "a.csv", f"{title}id,text,actual,predicted\n{rows}"))
    assert cells_of(results) == {("a", "a"): 5000, ("b", "a"): 5000}
    assert ["GROUP BY" in sql for sql in queries if "LIMIT" not in sql][:1] == [True]
    assert not any("CREATE" in sql for sql in queries)


@pytest.mark.parametrize("other", ["id", "file_index"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_large_files_of_a_folder_keep_their_order_and_names(other, line_end, tmp_path):
    for step, answer in enumerate("abc", 1):
        text = f"{other},actual,predicted\n" + numbered(f"{{}},a,{answer}\n", 30_000) + "30000,b,b\n"
        write(tmp_path / f"step[{step}].csv", text.replace("\n", line_end if step == 2 else "\n").encode())
    rows = evaluate(tmp_path, run="all").rows(None, None)
    assert rows.source_file.tolist() == [f"step[{step}].csv" for step in (1, 2, 3) for _ in range(30_001)]
    assert rows.predicted.tolist() == [each for answer in "abc" for each in (*answer * 30_000, "b")]
    assert rows[other].tolist() == [*range(30_001)] * 3


@pytest.mark.parametrize("scores", [{}, {"prob_b": [0.2, 0.3, 0.9] * 20_000}], ids=["labels", "scores"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("ids", "cluster", "is_read"),
    [
        (range(7, 60_007), None, False),
        ([*range(30_000), *range(40_000, 70_000)], None, True),
        ([*range(30_000)] * 2, "patient_id", True),
        ([*range(5_000), *(number // 5 for number in range(25_000, 80_000))], "patient_id", True),
    ],
    ids=["row numbers", "a gap", "twice over", "repeats further down"],
)
def test_ids_are_read_unless_they_number_the_rows(ids, cluster, is_read, suffix, scores, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    queries, run = [], Workspace._run
    monkeypatch.setattr(Workspace, "_run", lambda self, sql, fetch: queries.append(sql) or run(self, sql, fetch))
    frame = pd.DataFrame({"patient_id": ids, "actual": ["a", "b"] * 30_000, "predicted": ["a", "a", "b"] * 20_000})
    getattr(frame.assign(**scores), f"to_{suffix}")(tmp_path / f"a.{suffix}", index=False)
    results = open_file(tmp_path / f"a.{suffix}")
    assert results.dataset.cluster == cluster
    assert results.interval("roc_auc" if scores else "accuracy") is not None
    assert any('hash("patient_id")' in sql for sql in queries) == is_read


def test_a_large_file_of_runs_is_scanned_once(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    queries, run = [], Workspace._run
    monkeypatch.setattr(Workspace, "_run", lambda self, sql, fetch: queries.append(sql) or run(self, sql, fetch))
    rows = numbered("svm,{},a,a\n", 3000) + numbered("knn,{},a,b\n", 3000)
    assert open_file(write(tmp_path / "a.csv", f"model,id,actual,predicted\n{rows}")).run == "svm"
    assert sum("read_csv" in sql and "LIMIT" not in sql for sql in queries) == 1


def test_rows_are_not_shown_from_a_file_that_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    results = open_file(write(tmp_path / "a.csv", "actual,predicted\na,a\nb,a\n"))
    write(tmp_path / "a.csv", "actual,predicted\na,a\n")
    with pytest.raises(InputError, match="changed"):
        results.dataset.rows.loaded.materialize()
