"""Drives the app by keyboard and mouse, and reads the screen as a person would."""

import re
from contextlib import asynccontextmanager
from dataclasses import dataclass

from rich.cells import cell_len
from textual import events
from textual.pilot import Pilot

from confmat.analysis.request import Request
from confmat.reading.options import ReadOptions
from confmat_tui.app import ConfmatApp
from confmat_tui.samples import sample_path


@dataclass
class User:
    app: ConfmatApp
    pilot: Pilot

    async def settle(self):
        # A finished job redraws, which may start another.
        for _ in range(2):
            await self.app.jobs.settled()
            await self.pilot.pause(0)
        await self.app.jobs.settled()

    async def press(self, *keys):
        """Textual's names, or single characters."""
        for key in keys:
            await self.app.press(key, key if len(key) == 1 else None)
            await self.settle()

    async def type(self, text):
        for character in text:
            await self.app.press(character, character)
        await self.settle()

    async def answer(self, text):
        await self.press("end", "ctrl+u")
        await self.type(text)
        await self.press("enter")

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.settle()

    @property
    def strips(self):
        """The screen's lines with their styles. Textual's own export gives only SVG."""
        self.app.screen._refresh_layout()
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    def find(self, text):
        """The column and the line where a text first stands."""
        for y, line in enumerate(self.lines):
            if text in line:
                return cell_len(line[: line.index(text)]), y
        raise AssertionError(f"No {text!r} in\n{self.text}")

    async def send(self, *events):
        """Deliver events as the terminal's driver does, all at once."""
        for event in events:
            self.app.post_message(event)
        for _ in range(3):  # A mouse event passes through the app, the screen and a widget, and back.
            await self.pilot.pause(0)
        await self.settle()

    async def click(self, where, times=1):
        """Click on a text, or at a column and a line."""
        place = self.find(where) if isinstance(where, str) else where
        for _ in range(times):
            await self.send(mouse(events.MouseDown, place), mouse(events.MouseUp, place))

    async def drag(self, start, end):
        for kind, place in ((events.MouseDown, start), (events.MouseMove, end), (events.MouseUp, end)):
            await self.send(mouse(kind, place))

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def prose(self):
        """With frames, scrollbars and line breaks taken out."""
        return " ".join(re.sub("[│█]", " ", self.text).split())

    def words_after(self, name):
        """What follows a name in its row of a panel, without bars or the comma before "was"."""
        for line in self.lines:
            for part in re.split("[│█]", line.replace("▶", " ")):
                if part.strip().startswith(f"{name} "):
                    return [word.rstrip(",") for word in part.strip()[len(name) :].split() if word.strip("━╸─")]
        raise AssertionError(f"No row {name!r} in\n{self.text}")


def mouse(kind, place):
    x, y = place
    return kind(None, x, y, 0, 0, 1, False, False, False, screen_x=x, screen_y=y)


@asynccontextmanager
async def running(request=None, size=(80, 24), **settings):
    app = ConfmatApp(request and (lambda app: app.opener.open(request)), **settings)
    async with app.run_test(size=size, tooltips=True, notifications=True) as pilot:
        user = User(app, pilot)
        await user.settle()
        await user.settle()
        yield user
        await app.do_quit()


def sample(name, **settings):
    return Request(files=(str(sample_path(name)),), **settings)


def written(folder, text, name="results.csv", **options):
    (folder / name).write_text(text, encoding="utf-8")
    return Request(files=(str(folder / name),), options=ReadOptions(**options))


def pairs(*cells):
    """CSV text from (actual, predicted, how many)."""
    rows = (
        ",".join('"' + label.replace('"', '""') + '"' for label in pair) + "\n"
        for *pair, size in cells
        for _ in range(size)
    )
    return "actual,predicted\n" + "".join(rows)
