"""A reload frees the data that it replaces, without waiting for the collector."""

import gc
import tempfile
import weakref
from collections import Counter

import pytest

import confmat
from confmat.metrics import Scores
from confmat.reading.dataset.dataset import Dataset
from confmat.reading.table import workspace
from confmat.reading.table.workspace import Workspace
from confmat_tui.samples import sample_path
from tests.tui.driving import running, sample, written


@pytest.fixture
def workspaces(monkeypatch):
    """Those that are alive, while the collector never comes by itself."""
    alive, create = weakref.WeakSet(), Workspace.__init__
    monkeypatch.setattr(Workspace, "__init__", lambda self: (create(self), alive.add(self))[0])
    gc.collect()
    gc.disable()
    monkeypatch.setattr(gc, "collect", lambda: 0)
    yield alive
    gc.enable()


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("tumours", "2 3 right 4 5 6 1"),
        ("digits", "2 3 4 6 1"),
        ("checkpoints", "5 tab tab 1"),
        ("tumours", "enter enter escape escape E escape z escape c escape a escape"),
        ("tumours", "m escape y escape x enter escape f escape ? escape : escape"),
    ],
)
async def test_a_reload_frees_all_that_it_replaces_with_no_collection(tmp_path, workspaces, name, keys):
    def alive():
        return Counter(type(each) for each in gc.get_objects() if type(each) in (Dataset, Scores, Workspace))

    text, counts = sample_path(name).read_text(), []
    async with running(written(tmp_path, text), size=(160, 48)) as user:
        for _ in range(4):
            await user.press(*keys.split(), "r")
            assert "Reloaded" in user.app.status
            counts.append(alive())
    assert counts[-1][Dataset] and counts[-1] == counts[-2] == counts[-3]


async def test_opening_another_file_frees_the_last(tmp_path, workspaces):
    async with running(sample("tumours")) as user:
        await user.press("2", "3", "4", "5", "6")
        first = weakref.ref(user.app.opener.session.state.results.dataset)
        user.app.opener.open(sample("cats"))
        await user.settle()
        assert "cats.csv" in user.text and first() is None


async def test_reloads_that_fail_keep_nothing(tmp_path, workspaces):
    async with running(written(tmp_path, "actual,predicted\na,a\nb,a\n")) as user:
        written(tmp_path, "actual,predicted\n")
        for _ in range(4):
            await user.press("r")
            assert "empty" in user.prose
            await user.press("escape")
        assert len(workspaces) == 1


def test_a_small_evaluation_keeps_no_thread_or_folder_and_goes_with_its_name(tmp_path, monkeypatch, workspaces):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    evaluation = confmat.evaluate(["a", "b", "b"], ["a", "a", "b"], score=[0.1, 0.4, 0.8], positive="b")
    assert evaluation.value("roc_auc") == 1
    assert [each.value("SELECT current_setting('threads')") for each in workspaces] == [1]
    assert list(tmp_path.iterdir()) == []
    del evaluation
    assert not workspaces


def test_the_database_that_small_tables_share_is_replaced_in_time(monkeypatch):
    def small_workspace():
        made = Workspace()
        made.shrink()
        return made, made.store("SELECT 7 AS seven")

    monkeypatch.setattr(workspace, "MOST_WORKSPACES_SERVED", 3)
    first, table = small_workspace()
    later = [small_workspace()[0] for _ in range(3)]
    is_there = f"SELECT count(*) FROM duckdb_tables() WHERE table_name = '{table}'"
    assert (first.value(is_there), later[-1].value(is_there)) == (1, 0)
