import datetime
import decimal
import statistics

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from confmat import InputError, evaluate
from confmat.analysis.slice_metrics import SliceMetrics
from confmat.analysis.slices import slice_by, sliceable_columns
from confmat.metrics import find_metric
from tests.core.report.running import CATS, write_csv

SIZE = 420
START = datetime.datetime(2024, 1, 30, 22)
LABELS = {
    name: np.random.default_rng(seed).choice(["a", "b"], SIZE) for seed, name in enumerate(["actual", "predicted"])
}


def cycle(*values):
    return [values[at % len(values)] for at in range(SIZE)]


WRITTEN = {
    "few numbers": cycle(-1, 0.1, 1e-7, 1e22, "", "NA"),
    "many": [f"{(at - 200) / 7e5:.12g}" if at % 9 else "" for at in range(SIZE)],
    "skewed": [0 if at % 10 else at for at in range(SIZE)],
    "select": cycle("it's", ' "x" ', "", "a\\b", "(blank)", "from"),
    'odd "name".x': cycle("TRUE", "false", ""),
    "day": [(START + datetime.timedelta(days=at // 5)).date() if at % 50 else "" for at in range(SIZE)],
    "zone": cycle("2024-01-01T23:30:00+02:00", "2024-01-02T04:00:00Z"),
    "zip": cycle("01234", "1234", "94110"),
    "código": [f"name {at % 300}" for at in range(SIZE)],
    "percent": cycle("5%", "10,5%"),
    "empty": cycle(""),
    "user": cycle("ann", "bo"),
    "current_date": cycle("old", "new"),
}
TYPED = {
    "single": pa.array(cycle(0.7, 0.1, None, float("nan"), float("inf")), pa.float32()),
    "long": pa.array(cycle(2**62, 2**62 + 1, None)),
    "decimal": pa.array(cycle(decimal.Decimal("1.10"), decimal.Decimal("0.30"), None)),
    "flag": pa.array(cycle(True, False, None)),
    "date": pa.array(cycle(datetime.date(1999, 12, 31), datetime.date(2024, 2, 29), None)),
    "moment": pa.array([START + datetime.timedelta(minutes=at) for at in range(SIZE)], pa.timestamp("ns")),
    "zoned": pa.array([START + datetime.timedelta(hours=at) for at in range(SIZE)], pa.timestamp("us", "Asia/Tokyo")),
    "clock": pa.array(cycle(datetime.time(1, 2), None)),
    "category": pa.array(cycle("x", "y", None)).dictionary_encode(),
    "list": pa.array(cycle([1, 2], [], None)),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slices")
    parquet.write_table(pa.table(LABELS | TYPED), folder / "typed.parquet")
    written, typed = evaluate(write_csv(folder / "text.csv", LABELS | WRITTEN)), evaluate(folder / "typed.parquet")
    return dict.fromkeys(WRITTEN, written) | dict.fromkeys(TYPED, typed)


@pytest.mark.parametrize("column", [*WRITTEN, *TYPED])
def test_each_condition_opens_its_slice(files, column):
    results = files[column]
    slices = slice_by(results, column).slices
    assert sum(part.n for part in slices) == SIZE
    assert len(slices) >= {"empty": 1, "long": 3}.get(column, 2)
    for part in slices if len(slices) < 20 else (*slices[:2], *slices[-2:]):
        assert results.filter(part.condition).matrix == part.evidence.matrix, part.condition


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ('"few numbers" < 0.2', 210),
        ("zip = '01234'", 140),
        ("percent > 0.1", 210),
        ("percent LIKE '5%'", 210),
        ("day < '2024-02-01'", 9),
        ("extract(month FROM day) = 1", 9),
        ("\"select\" = 'from' -- a comment", 70),
    ],
)
def test_filters_compare_columns_as_what_they_hold(files, condition, rows):
    assert files["zip"].filter(condition).n == rows


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("light = dim", "no column. Text needs 'single quotes'"),
        ("light ==", "not one condition"),
        ("true; DROP TABLE x", "not one condition"),
        ("light IN (SELECT 'dim')", "query of its own"),
        ("light > 3", "cannot be applied"),
        ("light", "cannot be applied"),
        ("count(*) > 1", "cannot be applied"),
        ("light = 'dark'", "No row"),
        ("random() < 0.5", "same rows"),
    ],
)
def test_bad_filters(condition, words):
    with pytest.raises(InputError, match=words):
        evaluate(CATS).filter(condition)


def test_a_filter_does_not_flip_the_positive_class():
    results = evaluate({"actual": list("aaabb"), "predicted": list("aaabb"), "age": [1, 1, 2, 2, 2]})
    assert results.filter("age = 2").positive == results.positive == "b"


def test_folds_get_a_mean_and_a_spread():
    frame = pd.DataFrame(LABELS | {"fold": cycle(*range(15))})
    accuracies = (frame.actual == frame.predicted).groupby(frame.fold).mean()
    results = evaluate(frame)
    spread = SliceMetrics(slice_by(results, "fold")).table([find_metric("accuracy")]).folds["accuracy"]
    assert spread == pytest.approx((accuracies.mean(), statistics.stdev(accuracies)))
    assert "over 15 folds" in results.report(by="fold")


def test_ids_and_right_or_wrong_flags_are_not_offered_as_slices():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.choice(list("uvwxyz"), 1500) for name in ("shop", "city", "phone")})
    frame = frame.assign(id=range(1500), age=random.normal(40, 9, 1500), actual=random.integers(2, size=1500))
    wrong = random.random(1500) < 0.1
    results = evaluate(frame.assign(predicted=frame.actual ^ wrong, correct=~wrong))
    assert sliceable_columns(results) == ["shop", "city", "phone", "age"]
