"""The installed command, in a real pseudo-terminal."""

import gzip
import os
import re
import resource
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from confmat_tui.samples import sample_path
from tests.terminal import CONFMAT, Terminal

CATS = str(sample_path("cats"))


def test_it_opens_flips_resizes_quits_and_restores_the_terminal(tmp_path):
    with Terminal([CONFMAT, CATS], environment={"TMPDIR": str(tmp_path)}) as terminal:
        terminal.wait_for("False negatives (misses): 117")
        terminal.send("p")
        terminal.wait_for("0.847, was 0.749")
        terminal.resize(160, 48)
        terminal.wait_for("correct rejections")
        terminal.send("flight = 'dim'\r\r")
        terminal.wait_for("where light = 'dim'")
        terminal.send("q")
        assert terminal.exit_status() == 0
        assert terminal.restored
    assert list(tmp_path.iterdir()) == []


def test_the_keyboard_works_when_the_file_is_piped_in():
    with Terminal(["sh", "-c", f"cat {shlex.quote(CATS)} | {shlex.quote(CONFMAT)}"]) as terminal:
        terminal.wait_for("standard input")
        terminal.send("t")
        terminal.wait_for("actual: guess")
        terminal.send("\x03")
        assert terminal.exit_status() == 0


def test_quitting_does_not_wait_for_a_load_that_never_ends(tmp_path):
    os.mkfifo(tmp_path / "stuck.csv")
    with Terminal([CONFMAT, "stuck.csv"], cwd=tmp_path) as terminal:
        terminal.wait_for("Reading stuck.csv")
        terminal.send("q")
        assert terminal.exit_status() == 0
        assert terminal.restored


def test_bad_input_ends_with_a_message_and_status_2():
    with Terminal([CONFMAT, "nowhere.csv"]) as terminal:
        assert terminal.exit_status() == 2
        assert "confmat: nowhere.csv: No such file" in terminal.text
        assert terminal.restored


@pytest.mark.parametrize("ending", ["hang-up", "SIGTERM"])
def test_temporary_files_go_however_it_ends(tmp_path, ending):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"actual,predicted\na,a\nb,a\n"))
    with Terminal([CONFMAT, "a.csv.gz"], cwd=tmp_path, environment={"TMPDIR": str(scratch)}) as terminal:
        terminal.wait_for("Confusion matrix")
        assert list(scratch.iterdir())
        if ending == "hang-up":
            terminal.hang_up()
        else:
            terminal.process.send_signal(signal.SIGTERM)
        terminal.exit_status()
        assert ending == "hang-up" or terminal.restored
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("environment", "forbidden"),
    [
        ({"NO_COLOR": "1"}, rb"\x1b\[([0-9]+;)*(3[0-8]|4[0-8]|9[0-7]|10[0-7])[;m]"),
        ({"TERM": "xterm"}, rb"[34]8;[25];"),
        ({"TERM": "xterm-256color"}, rb"[34]8;2;"),
        ({"CONFMAT_ASCII": "1"}, rb"[\x80-\xff]|\?\?"),
        ({"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, rb"[\x80-\xff]"),
    ],
)
def test_it_uses_only_what_the_terminal_has(environment, forbidden):
    with Terminal([CONFMAT, "--sample", "tumours"], environment=environment) as terminal:
        for keys, shown in [("", "21"), ("3", "Scores by true class"), ("j", "Metrics by"), ("f", "An SQL condition")]:
            terminal.send(keys)
            terminal.wait_for(shown)
        assert not re.search(forbidden, terminal.received)


def test_a_crash_prints_none_of_the_users_rows(tmp_path):
    (tmp_path / "a.csv").write_text("patient,actual,predicted\nAda Secret,ill,well\nBo,well,well\n")
    program = (
        "import sys; from confmat_tui.cli import commands\n"
        "from confmat_tui.explorer.rows.screen import RowsScreen\n"
        "RowsScreen.do_read = lambda self: int(str(list(self._rows.page(0, 1000))))\n"
        "sys.argv[1:] = ['a.csv']; commands.main()"
    )
    with Terminal([sys.executable, "-c", program], cwd=tmp_path) as terminal:
        terminal.wait_for("Confusion matrix")
        terminal.send("\r")
        terminal.wait_for("Ada Secret")
        terminal.send("\r")
        assert terminal.exit_status() == 70
        afterwards = terminal.received[terminal.received.rindex(b"?1049l") :]
        assert b"confmat hit a bug (ValueError)" in afterwards and b"Secret" not in afterwards
        assert terminal.restored


def test_a_script_can_open_the_explorer_and_carry_on():
    program = "import confmat; confmat.evaluate(['a', 'b', 'b'], ['a', 'a', 'b']).explore(); print('carried on')"
    with Terminal([sys.executable, "-c", program]) as terminal:
        terminal.wait_for("Confusion matrix")
        terminal.send("q")
        assert terminal.exit_status() == 0
        assert b"carried on" in terminal.received and terminal.restored


def test_frames_are_skipped_while_the_link_is_stalled(tmp_path):
    rows = "".join(f"{at % 500},{at // 40}\n" for at in range(20_000))
    (tmp_path / "a.csv").write_text("actual,predicted\n" + rows)
    with Terminal([CONFMAT, "a.csv"], (120, 40), cwd=tmp_path) as terminal:
        terminal.wait_for("q Quit")
        terminal.until_quiet()
        in_flight = b""
        for key in "Gg" * 15:
            terminal.send(key)
            while select.select([terminal.main], [], [], 0.02)[0]:
                in_flight += os.read(terminal.main, 65536)
        assert 0 < in_flight.count(b"Predicted") < 5
        terminal.send("\x1b[1;1R" * in_flight.count(b"\x1b[6n") + "j")
        terminal.wait_for("row 2 of 500")


def run(*arguments, **settings):
    return subprocess.run([*arguments], capture_output=True, text=True, stdin=subprocess.DEVNULL, **settings)


def test_without_a_terminal_it_prints_the_report():
    assert "TP 283" in run(sys.executable, "-m", "confmat_tui", CATS).stdout


def test_help_version_and_completion():
    assert "Examples:" in run(CONFMAT, "--help").stdout
    assert re.fullmatch(r"confmat, version \d+\.\d+\.\d+\n", run(CONFMAT, "--version").stdout)
    for typed, offered in [
        ("confmat --pos", "--positive"),
        ("confmat report --form", "--format"),
        ("confmat rep", "report"),
    ]:
        asking = {"_CONFMAT_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
        assert f"plain,{offered}\n" in run(CONFMAT, env=os.environ | asking).stdout


def test_it_is_quiet_on_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([CONFMAT, "report", CATS], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_full_disk_gets_a_message_and_leaves_no_part_of_a_file(tmp_path):
    def nearly_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"actual,predicted\n" + b"a,a\nb,a\n" * 5000))
    # Python would cache modules that are cut short.
    program = "import sys; sys.dont_write_bytecode = True; from confmat_tui.cli.commands import main; main()"
    for arguments in ([CATS, "--output", "report.html"], ["a.csv.gz"]):
        done = run(sys.executable, "-c", program, "report", *arguments, cwd=tmp_path, preexec_fn=nearly_full)
        assert done.returncode == 2 and done.stderr.startswith("confmat: ") and "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv.gz"]


def test_the_first_frame_needs_no_heavy_import():
    program = (
        "import sys, asyncio\n"
        "from tests.tui.driving import running, sample\n"
        "async def main():\n"
        "    async with running(sample('tumours')) as user:\n"
        "        assert 'Accuracy' in user.text\n"
        "asyncio.run(main())\n"
        "print(sorted({'pandas', 'scipy', 'pyarrow'} & set(sys.modules)))"
    )
    assert run(sys.executable, "-c", program, cwd=Path(__file__).parents[2]).stdout == "[]\n"


def test_watching_waits_for_a_run_to_begin_and_follows_a_replaced_file(tmp_path):
    with Terminal([CONFMAT, "run.csv", "--watch"], cwd=tmp_path) as terminal:
        terminal.wait_for("Waiting for rows")
        for rows in (3, 5):
            (tmp_path / "next.csv").write_text("actual,predicted\n" + "a,a\nb,a\n" * rows)
            (tmp_path / "next.csv").replace(tmp_path / "run.csv")
            terminal.wait_for(f"run.csv · {2 * rows} cases")
