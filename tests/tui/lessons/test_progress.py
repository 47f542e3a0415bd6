"""Progress that lasts between days, and all that can go wrong with its file."""

import errno
import json
import os
import re
from pathlib import Path

import platformdirs
import pytest

from confmat_tui.lessons.progress import Progress, Record, progress_path
from tests.tui.lessons.playing import learning

FORMAT_1 = (Path(__file__).parents[2] / "fixtures" / "progress-format-1.json").read_bytes()
REST_OF_RECALL = "=0 enter enter Y enter 3 enter enter"
ALL_OF_RECALL = f"=0.75 enter enter right =0 enter {REST_OF_RECALL}"


@pytest.fixture
def stored(data_folder):
    data_folder.mkdir(parents=True)
    return data_folder / "progress.json"


def test_it_is_kept_in_the_platforms_folder_unless_another_is_named(data_folder, monkeypatch):
    assert progress_path() == data_folder / "progress.json"
    monkeypatch.delenv("CONFMAT_DATA_DIR")
    assert progress_path().parent == Path(platformdirs.user_data_dir("confmat", appauthor=False))


async def test_a_lesson_goes_on_the_next_day_and_keeps_its_tick():
    async with learning("recall") as learner:
        await learner.play("=0.75 enter enter right =0 enter")
    async with learning() as learner:
        await learner.play("L")
        assert re.search("▶ +Resume +Lesson 4: Recall, step 3", learner.text)
        await learner.play("enter")
        assert "step 3 of 5" in learner.lines[0] and "where you left off" in learner.lines[-1]
        await learner.play(REST_OF_RECALL)
    async with learning("recall") as learner:
        assert "step 1 of 5" in learner.lines[0]
        await learner.play("tab*5")
        assert "✓ 4  Recall" in learner.text


async def test_format_1_opens_whole_and_is_added_to(stored):
    stored.write_bytes(FORMAT_1)
    assert Progress(stored).of("accuracy") == Record("Lesson 3: Accuracy", False, 2, (0, 1), "91d4e3f7")
    async with learning() as learner:
        await learner.play("L")
        assert "✓ 1" in learner.text and "✓ 2" in learner.text and re.search("▶ *· 3", learner.text)
        await learner.play("enter")
        assert "step 1 of 5" in learner.lines[0]  # The place was saved for other steps than today's.
    before, after = json.loads(FORMAT_1)["lessons"], json.loads(stored.read_text())["lessons"]
    assert [key for key in before if before[key] != after[key]] == ["accuracy"]


@pytest.mark.parametrize(
    "content",
    [b"", FORMAT_1[:90], b"\xff\xfe\x00", b"[]", b'{"format": 1}', b"[" * 100_000, FORMAT_1.replace(b"2,", b'"2",')],
    ids=range(7),
)
def test_a_damaged_file_is_set_aside_whole(stored, content):
    stored.with_name("progress-damaged-1.json").write_text("from before")
    stored.write_bytes(content)
    progress = Progress(stored)
    assert "damaged" in progress.trouble and stored.read_bytes() == content
    progress.keep("recall", Record(done=True))
    assert Progress(stored).of("recall").done
    assert stored.with_name("progress-damaged-2.json").read_bytes() == content
    assert stored.with_name("progress-damaged-1.json").read_text() == "from before"


async def test_a_newer_format_is_left_alone(stored):
    stored.write_text('{"format": 2, "courses": []}')
    async with learning("recall") as learner:
        assert "newer confmat" in learner.lines[-1]
        await learner.play(ALL_OF_RECALL)
        assert "✓ 4  Recall" in learner.text
    assert stored.read_text() == '{"format": 2, "courses": []}' and list(stored.parent.iterdir()) == [stored]


async def test_a_folder_that_cannot_be_made_stops_no_lesson(tmp_path, monkeypatch):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("CONFMAT_DATA_DIR", str(tmp_path / "file" / "confmat"))
    async with learning("recall") as learner:
        assert "cannot be saved" in learner.lines[-1]
        await learner.play(ALL_OF_RECALL)
        assert "✓ 4  Recall" in learner.text and "Lesson done" in learner.lines[-1]


@pytest.mark.parametrize("code", [errno.EROFS, errno.ENOSPC])
def test_a_write_that_fails_leaves_what_was_stored(stored, monkeypatch, code):
    def fail(_):
        raise OSError(code, os.strerror(code))

    stored.write_bytes(FORMAT_1)
    monkeypatch.setattr(os, "fsync", fail)
    progress = Progress(stored)
    progress.keep("recall", Record(done=True))
    assert progress.of("recall").done and "cannot be saved" in progress.trouble
    assert stored.read_bytes() == FORMAT_1 and list(stored.parent.iterdir()) == [stored]


def test_two_windows_keep_each_others_ticks(stored):
    first, second = Progress(stored), Progress(stored)
    first.keep("recall", Record(done=True))
    second.keep("f1", Record(done=True))
    second.keep("recall", Record(step=1))
    assert Progress(stored).of("recall").done and Progress(stored).of("f1").done
