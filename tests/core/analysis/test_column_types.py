"""Other columns keep their meaning in slices, filters, sorting and joins."""

import csv
import datetime
import json
import os
import subprocess
import sys

import pyarrow as pa
import pytest
from pyarrow import parquet

from confmat import InputError, evaluate
from confmat.analysis.column_types import column_type
from confmat.analysis.rows import RowSet
from confmat.analysis.slices import slice_by


def opened(folder, values, separator=","):
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [("actual", "predicted", "x"), *(("ab"[at % 2], "a", value) for at, value in enumerate(values))]
        csv.writer(file, delimiter=separator).writerows(rows)
    return evaluate(folder / "a.csv")


def typed_values(results):
    table = results.selection.table
    return [value for (value,) in table.workspace.rows(f"SELECT {column_type(table, 'x').sql} FROM {table.sql}")]


@pytest.mark.parametrize(
    ("separator", "written", "numbers"),
    [
        (",", ["950", "1,200", "52,000", "NA"], [950, 1200, 52000, None]),
        (",", ["1,200.50", "-3,000,000", "0.25"], [1200.5, -3e6, 0.25]),
        ("\t", ["950", "1,200"], [950, 1200]),
        (",", ["inf", "-Infinity", "2"], [float("inf"), -float("inf"), 2]),
        (",", ["1,5", "10,25", "3"], [1.5, 10.25, 3]),
        (";", ["1,200", "52,125"], [1.2, 52.125]),
        ("\t", ["1,200", "0,125"], [1.2, 0.125]),
        (";", ["1,200", "1,200,000"], [1200, 1.2e6]),
        (";", ["1.234,50", "1.200", "7,5"], [1234.5, 1200, 7.5]),
        (";", ["1.200.000", "52.125"], [1.2e6, 52125]),
        (";", ["1.200", "0.5"], [1.2, 0.5]),
        (";", ["52 000", "1\u202f200,5", "3'000"], [52000, 1200.5, 3000]),
        (",", ["1", "1.0", "+1", "-0.0", "0.0", "−2"], [1, 1, 1, 0, 0, -2]),
        (",", ["0.50", "0.25", "-0.00", "0.00", "1e-05", "5%"], [0.5, 0.25, 0, 0, 1e-5, 0.05]),
    ],
)
def test_numbers_as_people_write_them(tmp_path, separator, written, numbers):
    results = opened(tmp_path, written, separator)
    assert typed_values(results) == numbers
    for number in numbers:
        condition = "x IS NULL" if number is None else f"x = '{number}'::DOUBLE"
        assert results.filter(condition).n == numbers.count(number)


@pytest.mark.parametrize(
    "written",
    [["1.1", "1.10"], ["01", "1"], ["1e3", "1000"], ["1,200", "0,5"], ["9007199254740993", "9007199254740992"]],
)
@pytest.mark.parametrize("filler", [0, 9000])
def test_values_that_numbers_would_change_stay_text(tmp_path, written, filler):
    results = opened(tmp_path, ["7"] * filler + written)
    assert typed_values(results)[filler:] == written
    assert {part.name: part.n for part in slice_by(results, "x").slices if part.name != "7"} == dict.fromkeys(
        written, 1
    )


def test_a_version_is_named_as_it_is_written(tmp_path):
    slices = slice_by(opened(tmp_path, ["1.9", "1.10", "2.0"]), "x").slices
    assert {part.name: part.condition for part in slices} == {"1.9": "x = 1.9", "1.10": "x = 1.10", "2": "x = 2"}


@pytest.mark.parametrize("condition", ["x = 1.1", "X>1", "1.1 = x", '"x" not in (1.1, 2)', "x between 1 and 2"])
def test_versions_are_not_compared_with_a_bare_number(tmp_path, condition):
    results = opened(tmp_path, ["1.1", "1.10", "1.9"])
    with pytest.raises(InputError, match=r"x = '1\.1', or x::DOUBLE"):
        results.filter(condition)
    assert (results.filter("x = '1.1'").n, results.filter("x::DOUBLE < 1.5").n) == (1, 2)


NOON = ["2026-03-01T12:00:00Z", "2026-03-01T07:00:00-05:00", "2026-03-01 21:00:00 +0900", "2026-03-01 12:00:00"]


def test_an_offset_names_one_instant(tmp_path):
    results = opened(tmp_path, [*NOON, "2026-03-01T12:00:00-01:00"])
    assert [part.n for part in slice_by(results, "x").slices] == [4, 1]
    assert results.filter("x = '2026-03-01T13:00:00+01:00'").n == 4
    assert results.filter("x > '2026-03-01 12:30'").n == 1


def test_an_afternoon_is_not_taken_for_a_morning(tmp_path):
    results = opened(tmp_path, ["2026-03-01 07:00:00 AM", "2026-03-01 07:00:00 PM"])
    assert len(slice_by(results, "x").slices) == 2


def test_slices_are_the_same_in_every_time_zone(tmp_path):
    times = pa.array([datetime.datetime(2026, 3, day, 23, tzinfo=datetime.UTC) for day in (1, 5)])
    parquet.write_table(pa.table({"actual": ["a", "b"], "predicted": ["a", "a"], "x": times}), tmp_path / "a.parquet")
    code = "import confmat, sys; print(confmat.evaluate(sys.argv[1]).report(by='x', format='json'))"
    elsewhere = os.environ | {"TZ": "Asia/Tokyo"}
    report = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.parquet"], env=elsewhere)
    assert [part["value"] for part in json.loads(report)["slices"]["values"]] == ["2026-03-01", "2026-03-05"]


@pytest.mark.parametrize(
    ("truths", "predictions"),
    [
        (["1.1", "1.10", "01", "1"], ["1.0", "01", "1.10", "1.1"]),
        (["2026-03-01T12:00:00Z", "2026-03-01T07:00:00Z"], ["2026-03-01 07:00:00", "2026-03-01T07:00:00-05:00"]),
    ],
)
def test_ids_keep_their_meaning_in_a_join(tmp_path, truths, predictions):
    labels = "abcd"[: len(truths)]
    for name, rows in (("t", zip(truths, labels, strict=True)), ("p", zip(predictions, labels[::-1], strict=True))):
        (tmp_path / name).write_text("id,label\n" + "".join(f"{key},{label}\n" for key, label in rows))
    results = evaluate(tmp_path / "p", truth=tmp_path / "t")
    assert (results.n, results.value("accuracy")) == (len(truths), 1)


def test_numerals_that_stay_text_sort_by_size(tmp_path):
    rows = RowSet(opened(tmp_path, ["100", "9.50", "9.5", "20"]).tabulation, "true").sorted_by("x")
    assert [row.values[-1] for row in rows.page(0, 1000)] == ["9.5", "9.50", "20", "100"]


def test_a_filter_names_the_value_that_makes_a_column_text(tmp_path):
    results = opened(tmp_path, ["5", "#DIV/0!", "70", "NA"])
    with pytest.raises(InputError, match=r'"#DIV/0!", so it is text.*TRY_CAST\(x AS DOUBLE\)'):
        results.filter("x > 10")
    assert results.filter("TRY_CAST(x AS DOUBLE) > 10").n == 1
