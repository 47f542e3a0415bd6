"""How the process ends: on a signal at the worst moment, and on errors that Click would hide."""

import gzip
import signal
import subprocess
import sys
import time

import pytest

from confmat_tui.samples import sample_path
from tests.terminal import Terminal

CATS = str(sample_path("cats"))

SIGNAL_WHILE_WRITING = """
import queue, signal
put = queue.Queue._put
def signalling(self, text):  # It is called with the lock of the terminal's queue held.
    put(self, text)
    if "was" in (text or ""):
        signal.raise_signal(signal.SIGTERM)
queue.Queue._put = signalling
"""


def confmat_after(code, *arguments, seconds_to_tidy_up=600):
    program = (
        f"{code}\nfrom confmat_tui import process\nprocess.MOST_SECONDS_TO_TIDY_UP = {seconds_to_tidy_up}\n"
        "from confmat_tui.cli.commands import main\nmain()"
    )
    return [sys.executable, "-c", program, *arguments]


def test_a_signal_in_the_middle_of_a_frame_ends_the_app_and_restores_the_terminal():
    with Terminal(confmat_after(SIGNAL_WHILE_WRITING, CATS)) as terminal:
        terminal.wait_for("q Quit")
        terminal.send("p")
        assert terminal.exit_status() == 128 + signal.SIGTERM
        assert terminal.restored


@pytest.mark.parametrize(("ending", "seconds_to_tidy_up"), [(signal.SIGHUP, 600), (signal.SIGTERM, 1)])
def test_it_ends_without_its_files_though_the_terminal_takes_no_more(tmp_path, ending, seconds_to_tidy_up):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(sample_path("digits").read_bytes()))
    unpaced = "from confmat_tui.toolkit import terminal; terminal.MOST_BYTES_IN_FLIGHT = 10**9"
    command = confmat_after(unpaced, "a.csv.gz", seconds_to_tidy_up=seconds_to_tidy_up)
    with Terminal(command, (160, 48), {"TMPDIR": str(scratch)}, tmp_path) as terminal:
        terminal.wait_for("q Quit")
        assert list(scratch.iterdir())
        for _ in range(50):  # More frames than the terminal and the queue before it can hold.
            terminal.send("n")
            time.sleep(0.04)
        if ending == signal.SIGHUP:
            terminal.hang_up()
        else:
            terminal.process.send_signal(ending)
        assert terminal.process.wait(60) == 128 + ending
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        ("EOFError", 70, "confmat hit a bug (EOFError)"),
        ("KeyboardInterrupt", 130, ""),
    ],
)
def test_only_ctrl_c_ends_a_report_silently(error, status, message):
    failing = f"from unittest import mock; mock.patch('confmat.report.delivery.deliver', side_effect={error}).start()"
    done = subprocess.run(confmat_after(failing, "report", CATS), capture_output=True, text=True)
    assert done.returncode == status
    assert message in done.stderr if message else not done.stderr.strip()
