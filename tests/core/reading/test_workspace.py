"""What a workspace takes from the machine, and when it gives it back."""

import tempfile

import pytest

import confmat
from confmat.reading.table import workspace
from confmat.reading.table.workspace import Workspace

GIB = 2**30


@pytest.mark.parametrize(
    ("cores", "memory", "threads"), [(2, 16 * GIB, 2), (64, 200 * GIB, 64), (64, 5 * GIB, 6), (8, GIB // 4, 1)]
)
def test_threads_and_memory_follow_the_machine(monkeypatch, cores, memory, threads):
    measure = workspace._machine
    monkeypatch.setattr(workspace, "_machine", lambda _: (cores, memory))
    assert measure(workspace._connect()) == (threads, pytest.approx(0.6 * memory, rel=0.04))


def test_a_small_table_needs_no_thread_and_no_folder_until_a_file_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    small = Workspace()
    small.shrink()
    assert small.rows("SELECT current_setting('threads'), current_setting('async_threads')") == [(1, 0)]
    assert list(tmp_path.iterdir()) == []
    path = small.temporary_path()
    path.write_text("kept")
    small.shrink()
    assert path.read_text() == "kept"
    del small
    assert list(tmp_path.iterdir()) == []


def test_many_cores_with_little_memory_still_slice_long_texts(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "_machine", lambda _: (64, GIB))
    path = tmp_path / "a.parquet"
    Workspace().rows(
        "COPY (SELECT i % 2 AS actual, i % 3 % 2 AS predicted, 'site ' || i % 5 AS site, repeat('word ', 200) || i"
        f" AS text FROM range(300000) AS t(i)) TO '{path}' (COMPRESSION zstd)"
    )
    slices = confmat.evaluate(path).slices("site", "accuracy")
    assert list(slices["accuracy"]) == [0.5] * 5
