"""The app in a real pseudo-terminal, at 120x40 in 256 colours."""

import statistics
import sys
import time
from pathlib import Path

from tests.benchmarks.files import header, row
from tests.benchmarks.report import floor, side_by_side
from tests.terminal import CONFMAT, Terminal

SIZE = (120, 40)
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
_EMPTY_APP = """from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Accuracy")
Empty().run()
"""
_FRAME_IS_OVER = 0.02


def first_frame(command):
    with Terminal(command, SIZE) as terminal:
        terminal.wait_for_bytes(b"Accuracy")
        return terminal.last_byte_at - terminal.started


def opened(path, **settings):
    terminal = Terminal([CONFMAT, str(path)], SIZE, **settings)
    terminal.wait_for_bytes(b"Accuracy")
    until_idle(terminal)
    return terminal


def cpu_seconds(terminal):
    tasks = Path(f"/proc/{terminal.process.pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def until_idle(terminal):
    before = -1
    while abs(cpu_seconds(terminal) - before) > 0.02:
        before = cpu_seconds(terminal)
        terminal.until_quiet(0.5)


def repaints(terminal, keys):
    """The 95th percentile of the time from a key to its frame's last byte, and the most bytes in a frame."""
    times, sizes = [], []
    for key in keys:
        before, start = len(terminal.received), time.perf_counter()
        terminal.send(key)
        terminal.pump(5)
        terminal.until_quiet(_FRAME_IS_OVER)
        times.append(terminal.last_byte_at - start)
        sizes.append(len(terminal.received) - before)
        terminal.until_quiet(0.08)
    return f"{statistics.quantiles(times, n=20)[-1] * 1000:.0f} ms, at most {max(sizes) / 1000:.1f} kB"


def until_shown(terminal, keys, text):
    before, start = len(terminal.received), time.perf_counter()
    terminal.send(keys)
    terminal.wait_for_bytes(text.encode(), before)
    seconds = terminal.last_byte_at - start
    terminal.until_quiet()
    return seconds


def in_a_terminal(files):
    small, large, wide = files.make(1_000, 2), files.make(10_000_000, 10), files.make(1_000_000, 10_000)
    yield header("What", "Measured")
    starts = [(first_frame([CONFMAT, str(small)]), first_frame([sys.executable, "-c", _EMPTY_APP])) for _ in range(9)]
    ours, empty = (statistics.median(each) for each in zip(*starts, strict=True))
    yield row("counts of a small file on screen", f"{ours:.2f} s, {ours / empty:.1f}× an empty Textual app")
    bare = side_by_side({"floor": floor(large)}, 3)["floor"][0]

    def against_floor(seconds):
        return f"{seconds:.2f} s, {seconds / bare:.1f}× the floor"

    yield row(
        "counts of 10 million rows on screen",
        against_floor(statistics.median(first_frame([CONFMAT, str(large)]) for _ in range(3))),
    )
    for name, path in (("2 classes", small), ("10,000 classes", wide)):
        with opened(path) as terminal:
            terminal.send("g")
            terminal.until_quiet()
            yield row(f"a cursor move, {name}", repaints(terminal, [DOWN, RIGHT, UP, LEFT] * 15))
            if path is wide:
                terminal.send(DOWN * 40)
                terminal.until_quiet()
                yield row(f"a move that scrolls, {name}", repaints(terminal, [DOWN] * 40))
            yield row(f"a flip, {name}", repaints(terminal, "p" * 40))
            yield row(f"a normalisation, {name}", repaints(terminal, "n" * 40))
    with opened(files.make(10_000_000, 2, scores=True)) as terminal:
        yield row("a flip, 10 million rows with scores", repaints(terminal, "p" * 40))
        terminal.send("3")
        until_idle(terminal)
        yield row("a threshold step, 10 million rows", repaints(terminal, ([RIGHT] * 5 + [LEFT] * 5) * 4))
    with opened(large) as terminal:
        before, cpu = len(terminal.received), cpu_seconds(terminal)
        terminal.pump(5)
        yield row(
            "idle for 5 s",
            f"{len(terminal.received) - before} bytes, {(cpu_seconds(terminal) - cpu) / 5:.2%} of a core",
        )
        yield row("a cell's rows, 10 million rows", against_floor(until_shown(terminal, "\r", "rows: actual")))
        yield row("the last page of those rows", f"{until_shown(terminal, 'G', ' of ') * 1000:.0f} ms")
        until_shown(terminal, "\x7f", "Accuracy")
        yield row("a slice, 10 million rows", against_floor(until_shown(terminal, "4", "region_6")))
        until_shown(terminal, "1f", "SQL")
        yield row("a filter, 10 million rows", against_floor(until_shown(terminal, "age > 30\r", "where age")))
    with opened(files.make(1_000_000, 1_000), bytes_a_second=32_000) as terminal:
        for _ in range(150):
            terminal.send(DOWN + RIGHT)
            released = time.perf_counter()
            while time.perf_counter() < released + 1 / 30:
                terminal.pump(0.005)
        terminal.until_quiet(1)
        yield row(
            "scrolling for 5 s at 256 kbit/s",
            f"the screen stops {terminal.last_byte_at - released:.2f} s after the key",
        )
    with Terminal([CONFMAT, str(files.make(10_000_000, 10, "jsonl"))], SIZE) as terminal:
        terminal.wait_for_bytes(b"Reading")
        start = time.perf_counter()
        terminal.send("q")
        terminal.exit_status()
        yield row("quitting during a long load", f"{(time.perf_counter() - start) * 1000:.0f} ms")
