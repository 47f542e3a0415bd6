import asyncio
import errno
import gzip
import json
import shlex
import tempfile
import threading

from confmat.analysis.request import Request
from confmat.reading.table import source
from confmat.task import current_task
from confmat_tui import opening
from confmat_tui.cli.commands import run
from tests.tui.driving import pairs, running, sample, written


async def test_the_start_screen_opens_a_sample_and_a_picked_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    written(tmp_path / "runs", pairs(("a", "a", 7), ("b", "a", 4)))
    async with running() as user:
        await user.press("down", "down", "enter")
        assert "cats.csv" in user.lines[0]
        await user.press("o")
        await user.answer("run")
        await user.answer("res")
        assert "results.csv · 11 cases" in user.lines[0]


async def test_bad_input_leaves_what_was_open(tmp_path):
    (tmp_path / "empty.csv").touch()
    async with running(sample("cats")) as user:
        await user.press("p", "o")
        await user.answer(str(tmp_path / "empty.csv"))
        assert "It is empty." in user.prose
        await user.press("escape")
        assert "cats.csv" in user.lines[0] and "Positive: no cat" in user.text


async def test_a_slow_load_shows_progress_answers_keys_and_can_be_cancelled(monkeypatch):
    stopped = threading.Event()

    def endless(_):
        while not current_task().cancelled:
            stopped.wait(0.01)
        stopped.set()

    async with running(sample("cats")) as user:
        monkeypatch.setattr(Request, "open", endless)
        user.app.opener.open(Request(files=("huge.csv",)))
        while "Reading huge.csv" not in user.lines[-1]:
            await asyncio.sleep(0.02)
        await user.app.press("p")
        assert "Positive: no cat" in user.text
        await user.press("escape")
        assert stopped.wait(10)
        assert "cats.csv" in user.lines[0]


async def test_a_toss_up_opens_the_column_chooser_with_a_preview(tmp_path):
    async with running(written(tmp_path, "alpha,beta,gamma\nx,y,x\ny,y,x\nx,x,y\n")) as user:
        assert user.words_after("alpha") == ["x", "y"]
        await user.press("down", "a", "down", "p")
        assert user.words_after("y") == ["2", "0", "2"]
        await user.press("enter")
        assert "actual: beta · predicted: gamma" in user.lines[0]


async def test_the_chooser_offers_the_likeliest_readings_first_with_their_reasons(tmp_path):
    async with running(written(tmp_path, "gold,truth,pred\nx,y,x\ny,y,x\nx,x,y\n")) as user:
        assert "2 actual: gold · predicted: pred (gold: its name says" in user.prose
        await user.press("2")
        assert "actual: you named it" in user.text
        await user.press("enter")
        assert "actual: gold · predicted: pred" in user.lines[0]
    async with running(written(tmp_path, "label,y_true,pred\nx,y,x\ny,y,x\nx,x,y\n")) as user:
        await user.press("c", "down")
        assert "actual: its name says that it is the truth" in user.text
        await user.click("actual: label")
        await user.press("enter")
        assert "actual: label · predicted: pred" in user.lines[0]


async def test_the_app_asks_whether_a_column_counts_cases(tmp_path):
    async with running(written(tmp_path, "actual,predicted,count\n" + "a,a,5\na,b,2\n" * 2)) as user:
        await user.press("enter")
        assert "14 cases" in user.lines[0]


async def test_the_app_asks_what_a_report_would_refuse(tmp_path):
    async with running(written(tmp_path, "truth,score\napple,0.9\napple,0.6\npear,0.4\n")) as user:
        await user.answer("apple")
        assert user.words_after("Accuracy")[0] == "1.000"
    async with running(written(tmp_path, "actual,predicted\na,a\na,b,c\nb,b\n")) as user:
        assert "Line 3" in user.text
        await user.press("down", "enter")
        assert "Left out 1 malformed line" in user.prose


async def test_t_swaps_an_assumed_orientation(tmp_path):
    async with running(written(tmp_path, "[[50  3]\n [ 7 40]]\n")) as user:
        assert user.words_after("total") == ["57", "43", "100"]
        await user.press("t")
        assert user.words_after("total") == ["53", "47", "100"]


async def test_watching_keeps_the_view_marks_changes_and_waits_for_a_whole_line(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "WATCH_SECONDS", 0.02)
    async with running(written(tmp_path, "actual,predicted\nyes,yes\nno,no\n", watch=True)) as user:
        await user.press("p", "g")
        with (tmp_path / "results.csv").open("a") as file:
            file.write("no,no\nyes,n")
        async with asyncio.timeout(20):
            while "3 cases" not in user.lines[0]:
                await asyncio.sleep(0.02)
        assert "Positive: no" in user.text and "TP*" in user.text
        assert '2 of the 2 cases that are "no"' in user.prose
        assert user.words_after("total") == ["2", "1", "3"]


async def test_a_deleted_or_replaced_file_keeps_its_rows_until_a_reload(tmp_path):
    request = written(tmp_path, pairs(("yes", "no", 2), ("no", "no", 5)))
    async with running(request) as user:
        (tmp_path / "results.csv").unlink()
        await user.press("enter")
        assert "2 rows: actual" in user.text
        await user.press("escape", "r")
        assert "No such file" in user.prose
        written(tmp_path, pairs(("yes", "yes", 1), ("no", "no", 1)))
        await user.press("escape", "r")
        assert user.words_after("Accuracy")[:3] == ["1.000", "was", "0.714"]


async def test_an_export_asks_before_replacing_and_never_replaces_the_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = pairs(("yes", "no", 2), ("no", "no", 5))
    (tmp_path / "old.json").write_text("precious")
    async with running(written(tmp_path, text)) as user:
        await user.press("e", "9", "escape", "x")
        await user.answer("json")
        await user.answer("results.csv")
        assert "Save as" in user.text
        await user.answer("old.json")
        await user.press("enter")
        assert (tmp_path / "old.json").read_text() == "precious"
        await user.press("x")
        await user.answer("json")
        await user.answer("old.json")
        await user.press("down", "enter")
    report = json.loads((tmp_path / "old.json").read_text())
    assert (report["n"], report["edited"]) == (14, "edited by hand")
    assert (tmp_path / "results.csv").read_text() == text


async def test_the_copied_command_line_restores_the_view(capsys):
    async with running(sample("tumours")) as user:
        await user.press("p", "3", "right", "f")
        await user.answer("radius > 12")
        await user.press("y", "enter")
        arguments, shown = shlex.split(user.app.clipboard)[1:], user.words_after("F1")[0]
    assert run(["report", *arguments, "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["positive"], report["threshold"], report["where"]) == ("benign", 0.55, "radius > 12")
    assert f"{report['metrics']['f1']['value']:.3f}" == shown


async def test_the_mouse_moves_the_cursor_and_switches_views():
    async with running(sample("cats")) as user:
        y = next(at for at, line in enumerate(user.lines) if "527" in line)
        await user.pilot.click(offset=(user.lines[y].index("527"), y))
        await user.settle()
        assert "True negatives" in user.text
        await user.pilot.click(offset=(user.lines[1].index("Classes"), 1))
        await user.settle()
        assert "Worst confusions" in user.text


async def test_a_saved_report_opens_with_its_score_metrics(tmp_path):
    saved = tmp_path / "saved.json"
    assert run(["report", "--sample", "tumours", "--output", str(saved)]) == 0
    async with running(Request(files=(str(saved),)), (120, 40)) as user:
        assert user.words_after("ROC AUC")[0] == "0.956"


async def test_a_large_file_that_changes_before_its_rows_are_copied_shows_no_other_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "KEEP_BELOW_BYTES", 0)
    request = written(tmp_path, pairs(("yes", "no", 2), ("no", "no", 5)))
    counted = request.open()
    written(tmp_path, pairs(("yes", "no", 4), ("no", "no", 5)))
    async with running() as user:
        await user.app.opener.show(request, counted)
        await user.press("enter")
        assert "was changed or removed after it was counted" in user.prose
        await user.press("escape", "r", "enter")
        assert "4 rows: actual" in user.text


async def test_a_read_only_disk_stops_only_what_must_write(tmp_path, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(tempfile, "mkdtemp", read_only)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"actual,predicted\na,a\nb,a\n"))
    async with running(sample("cats")) as user:
        await user.press("enter")
        assert "117 rows: actual" in user.text
        await user.press("o")
        await user.answer(str(tmp_path / "a.csv.gz"))
        assert "Set TMPDIR" in user.prose
