"""The search as a whole, on synthetic files with planted causes and with none."""

import numpy as np
import pytest

from confmat.analysis.causes import sample
from confmat.analysis.causes.find import find_causes
from confmat.analysis.request import Request
from confmat.reading.options import ReadOptions
from confmat.reading.table import source
from tests.core.analysis.causes.planted import CAUSES, Setting, causes_in, is_like, plant, selected

SMALL = Setting(rows=3_000, rise=0.5)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "results.csv"


def search(path, planted, in_all_scripts=False):
    """The columns of Russian and Chinese are slow to search, so most tests do without them."""
    planted.frame.drop(columns=[] if in_all_scripts else ["тема", "备注"]).to_csv(path, index=False)
    return causes_in(path)


def assert_found(path, planted, causes):
    named = [selected(path, cause.where) for cause in causes]
    assert len(named) == len(planted.causes), causes
    assert all(any(is_like(rows, wanted) for rows in named) for wanted in planted.causes), causes
    wrong = (planted.frame.actual != planted.frame.predicted).to_numpy()
    weights = np.asarray(planted.frame.get("sample_weight", np.ones(len(wrong))))
    for cause, rows in zip(causes, named, strict=True):
        assert (cause.rows, cause.errors) == pytest.approx((weights[rows].sum(), weights[rows & wrong].sum()))


@pytest.mark.parametrize("kind", CAUSES)
def test_each_kind_of_cause_is_found_and_its_sql_selects_the_rows_counted(path, kind):
    planted = plant(kind, 1, SMALL)
    assert_found(path, planted, search(path, planted, kind in ("Russian word", "Chinese word")))


@pytest.mark.parametrize(
    "setting",
    [
        Setting(rows=3_000, rise=0.5, classes=300),
        Setting(rows=3_000, rise=0.5, weights=True),
        Setting(rows=3_000, rise=0.5, cluster_size=5),
        Setting(rows=3_000, rise=0.5, innocent_leaks=True),
        Setting(rows=6_000, rise=0.08, rate=0.002, classes=2),
    ],
    ids=["classes", "weights", "clusters", "leaks", "rare"],
)
def test_a_cause_is_found_in_harder_files_and_none_is_made_up(path, setting):
    planted = plant("value", 2, setting)
    assert_found(path, planted, search(path, planted))
    assert not search(path, plant(None, 2, setting))


def test_a_stand_in_for_a_hard_class_is_no_cause(path):
    planted = plant(None, 3, Setting(rows=4_000, rate=0.2))
    frame = planted.frame
    wrong = frame.actual != frame.predicted
    assert wrong[frame["size"] > 4].mean() > 1.5 * wrong[frame["size"] <= 4].mean()
    causes = search(path, planted)
    assert not causes
    assert "size" in causes.searched
    assert causes.notes[0].startswith("No cause stands out")


def test_a_few_hard_clusters_look_like_a_cause_only_when_the_clusters_are_ignored(path):
    planted = plant(None, 4, Setting(rows=3_000, cluster_size=30))
    assert not search(path, planted)
    assert causes_in(path, options=ReadOptions(cluster="none"))


@pytest.mark.parametrize("in_place", [False, True])
def test_a_large_file_is_searched_in_a_sample_and_counted_whole(path, monkeypatch, in_place):
    monkeypatch.setattr(sample, "MOST_ROWS", 1_500)
    if in_place:
        monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    planted = plant("flag and value", 5, Setting(rows=6_000, rise=0.4))
    planted.frame.to_csv(path, index=False)
    results = Request((str(path),)).open()
    causes = find_causes(results)
    assert results.selection.rows.loaded.is_materialized != in_place
    assert causes.sample == pytest.approx(1_500, rel=0.1)
    assert causes.rows == 6_000
    assert_found(path, planted, causes)


def test_a_few_large_clusters_hide_neither_a_cause_within_them_nor_one_odd_cluster(path):
    planted = plant("three conditions", 6, Setting(rows=6_000, rise=0.3))
    frame = planted.frame
    frame["shop_id"] = np.random.default_rng(0).integers(0, 22, len(frame))
    odd = (frame.shop_id == 7).to_numpy()
    frame.loc[odd & (frame.index % 3 == 0), "predicted"] = "none of them"
    planted.causes.append(odd)
    causes = search(path, planted)
    assert Request((str(path),)).open().selection.cluster == "shop_id"
    assert_found(path, planted, causes)
