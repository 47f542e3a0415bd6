"""A reload frees the data that it replaces, without waiting for the collector."""

import gc
import tempfile
import weakref

import pytest

import confmat
from confmat.metrics import Scores
from confmat.reading.table.workspace import Workspace
from confmat_tui.samples import sample_path
from tests.tui.driving import running, written


@pytest.fixture
def workspaces(monkeypatch):
    """Those that are alive, while the collector never comes by itself."""
    alive, create = weakref.WeakSet(), Workspace.__init__
    monkeypatch.setattr(Workspace, "__init__", lambda self: (create(self), alive.add(self))[0])
    gc.disable()
    yield alive
    gc.enable()


async def test_reloads_leave_no_scores_or_closed_screens_behind(tmp_path, workspaces):
    def scores_alive():
        return sum(type(each) is Scores for each in gc.get_objects())

    async with running(written(tmp_path, sample_path("tumours").read_text())) as user:
        alive = []
        for _ in range(5):
            await user.press("enter", "escape", "r")
            alive.append((len(workspaces), scores_alive()))
        assert alive[-1] == alive[-3]


@pytest.mark.parametrize("keys", ["r", "4 r"])
async def test_rows_are_freed_without_any_collection(tmp_path, monkeypatch, workspaces, keys):
    monkeypatch.setattr(gc, "collect", lambda: 0)
    text = sample_path("tumours").read_text()
    async with running(written(tmp_path, text)) as user:
        for _ in range(6):
            text += text.splitlines()[1] + "\n"
            written(tmp_path, text)
            await user.press(*keys.split())
            assert "Reloaded" in user.app.status
        assert 2 <= len(workspaces) <= 4


async def test_reloads_that_fail_keep_nothing(tmp_path, monkeypatch, workspaces):
    monkeypatch.setattr(gc, "collect", lambda: 0)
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
