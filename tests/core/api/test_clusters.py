import os
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

from confmat import InputError, evaluate
from tests.core.report.running import cells

ROWS = 3_000
NAMES = {"actual": "truth", "predicted": "guess"}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    columns = {name: random.choice(np.array(["cat", "dog", "NA", None]), ROWS) for name in ("truth", "guess", "other")}
    numbers = {"mass": random.integers(4, size=ROWS), "change": random.integers(-1, 2, ROWS), "id": np.arange(ROWS)}
    return pd.DataFrame(columns | {"region": random.choice(["east", "west"], ROWS)} | numbers)


@pytest.fixture(scope="module")
def on_dask(frame):
    import dask.dataframe
    from distributed import Client, LocalCluster

    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster,
        Client(cluster) as client,
    ):
        yield dask.dataframe.from_pandas(frame, npartitions=4).persist()
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > 4


@pytest.fixture(scope="module")
def on_spark(frame):
    sql = pytest.importorskip("pyspark.sql", reason="optional: needs pyspark and Java")
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.shuffle.partitions": "2"}
    session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session.createDataFrame(pl.from_pandas(frame).to_arrow()).repartition(4)
    session.stop()


@pytest.fixture
def on_polars(frame):
    return pl.from_pandas(frame).lazy()


@pytest.fixture
def on_duckdb(frame):
    return duckdb.from_df(frame)


@pytest.mark.parametrize("place", ["on_dask", "on_spark", "on_polars", "on_duckdb"])
def test_only_counts_come_back(place, frame, request):
    remote, local = request.getfixturevalue(place), evaluate(frame, **NAMES)
    evaluation = evaluate(remote, **NAMES)
    assert cells(evaluation) == cells(local)
    assert (evaluation.selection.skipped, evaluation.findings) == (local.selection.skipped, local.findings)
    assert evaluation.selection.table.size == 16
    assert evaluate(remote, by="region", **NAMES).interval("accuracy") == local.interval("accuracy")
    for weights in ({"weight": "mass"}, {"count": "mass"}):
        found, expected = (evaluate(each, **NAMES, **weights).interval("accuracy") for each in (remote, frame))
        assert found == pytest.approx(expected)

    keywords = {"actual": "truth", "predicted": ["guess", "other"], "weight": "mass"}
    evaluation, local = evaluate(remote, by="region", **keywords), evaluate(frame, **keywords)
    pd.testing.assert_frame_equal(evaluation.slices("region"), local.slices("region"))
    assert evaluation.compare().verdict == local.compare().verdict

    with pytest.raises(InputError, match="negative"):
        evaluate(remote, weight="change", **NAMES)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [({}, "Name them"), (NAMES | {"score": "mass"}, "every row"), (NAMES | {"by": "regoin"}, 'mean "region"')],
)
def test_refusals(on_polars, keywords, words):
    with pytest.raises(InputError, match=words):
        evaluate(on_polars, **keywords)
