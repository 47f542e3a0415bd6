"""Slow links, job control and copying, and Windows' ways. Windows is simulated: nothing here runs on it."""

import errno
import io
import os
import shlex
import subprocess
import sys
import time

import pytest

from confmat import quoting
from confmat.analysis.request import Request
from confmat.errors import InputError, Option
from confmat.report.saving import STANDARD_OUTPUT, explaining_failure
from confmat_tui import launch
from confmat_tui.cli.options import request_from
from confmat_tui.samples import sample_path
from tests.terminal import CONFMAT, Terminal
from tests.tui.driving import running, written

CATS = str(sample_path("cats"))
RUSSIAN = "actual,predicted\nкот,кот\nпёс,кот\n"


@pytest.mark.parametrize(("encoding", "expected"), [("utf-8", True), ("cp1252", False)])
def test_the_terminals_encoding_is_that_of_its_stream_and_not_the_code_page(monkeypatch, encoding, expected):
    monkeypatch.setattr("locale.getpreferredencoding", lambda *_: "cp1252")
    monkeypatch.setattr(sys, "__stdout__", io.TextIOWrapper(io.BytesIO(), encoding))
    assert launch._terminal_takes_unicode() is expected


def test_windows_reads_keys_from_its_console(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delattr(os, "ttyname")
    assert launch._keyboard_device() == "CONIN$"


def test_piped_input_needs_no_symbolic_link():
    program = "import os; del os.symlink; from confmat_tui.cli.commands import main; main()"
    with Terminal(["sh", "-c", f"gzip < {shlex.quote(CATS)} | {shlex.join([sys.executable, '-c', program])}"]) as shell:
        shell.wait_for("False negatives (misses): 117")


def test_a_redirected_report_is_utf_8_whatever_the_code_page(tmp_path):
    (tmp_path / "a.csv").write_text(RUSSIAN, encoding="utf-8")
    program = "import sys; sys.stdout.reconfigure(encoding='cp1252'); from confmat_tui.cli.commands import main; main()"
    printed = subprocess.check_output([sys.executable, "-c", program, "report", "a.csv"], cwd=tmp_path)
    assert "кот" in printed.decode()


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (r"C:\runs\a.csv", r"C:\runs\a.csv"),
        ("light = 'dim' & more", "\"light = 'dim' & more\""),
        ('"a b" > 1', '"""a b"" > 1"'),
        ("$(x)`”", '"`$(x)```”"'),
        ("my runs\\", '"my runs\\\\"'),
        ("1,2", '"1,2"'),
        ("", '""'),
    ],
)
def test_a_command_is_quoted_for_windows_except_in_git_bash(monkeypatch, text, word):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delenv("MSYSTEM", raising=False)
    assert quoting.shell_word(text) == word
    assert str(Option("positive", "$5")) == '--positive "`$5"'
    assert Request(("my runs.csv",)).command_line() == 'confmat "my runs.csv"'
    monkeypatch.setenv("MSYSTEM", "MINGW64")
    assert shlex.split(quoting.shell_word(text)) == [text]


def test_wildcards_are_expanded_on_windows(tmp_path, monkeypatch):
    for name in ("run[1] b.csv", "run[1] a.csv", "run1 c.csv"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "platform", "win32")
    request = request_from({"files": ("run[1]*.csv", "none?.csv"), "labels": None, "sample": None})
    assert request.files == ("run[1] a.csv", "run[1] b.csv", "none?.csv")


def test_a_closed_pipe_is_known_by_the_error_that_windows_gives(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    for name, expected in ((STANDARD_OUTPUT, BrokenPipeError), ("a?.csv", InputError)):
        with pytest.raises(expected), explaining_failure(name):
            raise OSError(errno.EINVAL, "Invalid argument")


def test_files_that_cannot_be_removed_while_open_go_after_the_exit(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    program = (
        "import shutil; shutil.rmtree = lambda *_, **__: None\n"
        "from confmat.reading.table.workspace import Workspace; from confmat_tui import process\n"
        "held = Workspace(); held.temporary_path().touch(); print(held.temporary_path()); process.finish(0)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"TMPDIR": str(scratch)})
    assert str(scratch) in printed.decode()
    deadline = time.monotonic() + 30
    while list(scratch.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


async def test_a_copy_spells_out_escape_bytes(tmp_path):
    async with running(written(tmp_path, "actual,predicted,text\nb,a,x\x1b[201~y\na,b,x\x1b[201~y\n")) as user:
        await user.press("enter", "y")
        assert "x\\x1b[201~y" in user.app.clipboard and "\x1b" not in user.app.clipboard


async def test_a_long_copy_offers_a_file_or_its_first_lines(tmp_path):
    rows = "".join(f"{pair},{at} {'слово ' * 20}\n" for pair in ("a,b", "b,a") for at in range(150))
    async with running(written(tmp_path, f"actual,predicted,text\n{rows}a,a,z\n")) as user:
        await user.press("enter", "y")
        assert "may cut a copy" in user.prose and not user.app.clipboard
        await user.press("down", "enter")
        assert 11_000 < len(user.app.clipboard.encode()) <= 12_000 and user.app.clipboard.endswith("\n")
        await user.press("y", "down", "down", "enter")
        assert user.app.clipboard.count("\n") == 151
        await user.press("y", "enter")
        assert "Save as" in user.text


def test_quitting_before_the_first_answer_types_nothing_into_the_shell():
    script = f'{shlex.join([CONFMAT, CATS])}; echo ended; read line; echo "got [$line]"'
    with Terminal(["sh", "-c", script]) as terminal:
        held = b""
        while b"\x1b[6n" not in held:
            held += os.read(terminal.main, 65536)
        terminal.send("q")
        time.sleep(1)  # The link is this far behind.
        terminal.send("\x1b[1;1R")
        terminal.wait_for("ended")
        terminal.send("\n")
        terminal.wait_for("got [")
        assert b"got []" in terminal.received


def test_ctrl_z_suspends_and_fg_draws_it_again():
    with Terminal(["bash", "--norc", "--noediting", "+o", "history"], environment={"PS1": "ready> "}) as terminal:
        terminal.send(f"sh -c {shlex.quote(shlex.join([CONFMAT, CATS]) + '; echo ended $?')}\n")
        terminal.wait_for("False negatives (misses): 117")
        terminal.send("\x1a")
        terminal.wait_for_bytes(b"Stopped", seconds=30)
        assert terminal.restored
        terminal.send("bg; sleep 0.5; echo $((6 * 7))nd\n")
        terminal.wait_for_bytes(b"42nd", seconds=30)
        assert terminal.restored
        since = len(terminal.received)
        terminal.send("fg\n")
        terminal.wait_for_bytes(b"Confusion matrix", since, seconds=30)
        terminal.send("q")
        terminal.wait_for_bytes(b"ended 0", since, seconds=30)
        assert terminal.restored
        terminal.send("exit\n")
        assert terminal.exit_status() == 0


def test_ctrl_z_carries_on_where_no_shell_could_resume():
    with Terminal([CONFMAT, CATS]) as terminal:
        terminal.wait_for("False negatives (misses): 117")
        since = len(terminal.received)
        terminal.send("\x1a")
        terminal.wait_for_bytes(b"Confusion matrix", since, seconds=30)
        terminal.send("q")
        assert terminal.exit_status() == 0 and terminal.restored
