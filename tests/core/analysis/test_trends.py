import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact
from sklearn.metrics import f1_score, precision_score, recall_score

from confmat.analysis.trends import run_trends, slice_trends
from confmat.api.trends import trends_table
from confmat.explain.trends import trend_summary
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, find_metric
from confmat.metrics.uncertainty.drops import fisher_lower_tail
from confmat.records.trends import Drop, TrendTable, sparkline
from confmat.report.trends import trend_section


def evidence(hits, rows):
    """Each class's misses go to the next class."""
    places, hits = np.arange(len(hits)), np.asarray(hits)
    labels = [f"k{place}" for place in places]
    cells = np.tile(places, 2), np.append(places, np.roll(places, -1)), np.append(hits, rows - hits)
    return Evidence(ConfusionMatrix.from_indexes(labels, *cells))


def of_runs(hits, rows, ordered=True):
    names = [f"step_{100 * (place + 1)}" for place in range(len(hits))]
    return run_trends(names, [evidence(each, rows) for each in hits], ordered=ordered)


def of_slices(hits, rows, ordered=True):
    hits, names = np.asarray(hits), [f"w{place}" for place in range(len(hits))]
    whole = evidence(hits.sum(axis=0), rows * len(hits))
    return slice_trends("week", names, [evidence(each, rows) for each in hits], whole, ordered=ordered)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.integers(0, 30) | st.integers(0, 20_000), min_size=4, max_size=4))
def test_fishers_test_agrees_with_scipy(cells):
    a, b, c, d = cells
    expected = fisher_exact([[a, b], [c, d]], alternative="less").pvalue if a * d < b * c else 1
    assert fisher_lower_tail(*cells) == pytest.approx(expected, rel=1e-6, abs=1e-200)


def test_a_class_that_dies_leads_and_says_from_when():
    table = of_runs([[10, 8, 30], [30, 32, 31], [31, 32, 29], [32, 12, 30], [33, 0, 31], [34, 0, 30]], 40)
    dead = table.classes[0]
    assert [each.label for each in table.classes] == ["k1", "k2", "k0"]
    assert (sparkline(dead.values, 6), dead.drop.from_to, table.when(dead.drop)) == (
        "▂▆▆▃▁▁",
        "0.80 → 0.00",
        "from step_400",
    )
    assert table.fallen == [dead] and table.classes[2].drop is None
    assert trend_summary(table) == (
        'The class "k1" collapsed: its recall is 0.00 from step_400, against 0.80 in step_300.'
    )
    assert trend_section(table).rows[0] == ["k1", "▂▆▆▃▁▁", "0.80 → 0.00 *", "from step_400"]
    row = trends_table(table).loc["k1"]
    assert (row["step_400"], row["change"], row["low_from"], row["beyond_chance"]) == (0.3, -0.8, "step_400", True)
    assert TrendTable.from_json(json.loads(json.dumps(table.to_json()))).classes == table.classes


def test_models_have_no_order_so_the_first_can_be_the_low_one():
    hits = [[0, 30], [32, 30], [31, 30]]
    assert not of_runs(hits, 40).fallen
    table = of_runs(hits, 40, ordered=False)
    assert [(each.label, table.when(each.drop)) for each in table.fallen] == [("k0", "in step_100")]


@pytest.mark.parametrize(
    ("low", "when"), [(slice(5, 6), "in w5"), (slice(3, 6), "from w3 to w5"), (slice(4, 12), "from w4")]
)
def test_a_class_that_dies_in_some_weeks_stands_out_on_few_rows(low, when):
    hits = np.random.default_rng(0).binomial(10, 0.85, (12, 30))
    hits[low, 7] = 0
    table = of_slices(hits, 10)
    assert [(each.label, table.when(each.drop), each.drop.after) for each in table.fallen] == [("k7", when, 0)]
    assert table.classes[0].drop.before == pytest.approx(np.delete(hits[:, 7], low).mean() / 10)


@pytest.mark.parametrize("build", [of_runs, of_slices])
@pytest.mark.parametrize("ordered", [True, False])
def test_equal_parts_seldom_raise_an_alarm(build, ordered):
    random = np.random.default_rng(1)
    alarms = sum(bool(build(random.binomial(200, 0.7, (6, 8)), 200, ordered).fallen) for _ in range(200))
    assert alarms <= 14


@pytest.mark.parametrize(
    ("name", "oracle"), [("recall", recall_score), ("precision", precision_score), ("f1", f1_score)]
)
def test_the_values_agree_with_scikit_learn(name, oracle):
    actual, *answers = np.random.default_rng(2).integers(0, 4, (4, 200))
    runs = [Evidence(ConfusionMatrix.from_indexes("abcd", actual, each, np.ones(200))) for each in answers]
    table = trends_table(run_trends("xyz", runs, find_metric(name), ordered=False)).sort_index()
    for run, each in zip("xyz", answers, strict=True):
        assert table[run].tolist() == pytest.approx(oracle(actual, each, average=None))


def test_a_shortened_sparkline_keeps_a_dip_and_shows_a_gap():
    assert sparkline([1, 1, 1, 0, None, None, 1, None], 4) == "▇▁·▇"


@pytest.mark.parametrize(
    ("start", "stop", "span"),
    [(0, 3, "under 4"), (1, 3, "-1.5 to under 4"), (1, 4, "-1.5 and over"), (0, 1, "under -1.5"), (3, 4, "4 and over")],
)
def test_a_drop_over_ranges_of_numbers_is_one_range(start, stop, span):
    names = ["under -1.5", "-1.5 to under 2", "2 to under 4", "4 and over"]
    table = TrendTable(find_metric("recall"), "age", names, True, [])
    assert table.when(Drop(0.9, 0.1, start, stop, True)) == f"for age {span}"
