"""Each of these fails when Textual changes something that textual_compat.py leans on."""

import ast
import asyncio
import inspect
import os
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pytest
from textual import events
from textual.app import App
from textual.screen import Screen
from textual.scrollbar import ScrollBar
from textual.widget import Widget
from textual.widgets import OptionList, Static

from confmat_tui import textual_compat
from confmat_tui.textual_compat import BaseApp, PlatformDriver, TerminalDriver

PACKAGE = Path(textual_compat.__file__).parent


class Recorder(BaseApp):
    def __init__(self):
        super().__init__()
        self.inputs, self.frames = [], 0

    def compose(self):
        yield Static("first")

    async def handle_input(self, event):
        self.inputs.append(event.text if isinstance(event, events.Paste) else event.key)

    def post_display_hook(self):
        super().post_display_hook()
        self.frames += 1


class RecordingDriver(TerminalDriver):
    def __init__(self, app):
        super().__init__(app)
        self.calls = []

    def frame_sent(self):
        self.calls.append("frame")

    def cursor_reported(self):
        self.calls.append("cursor")

    def input_closing(self):
        self.calls.append(("closing", self.is_closing))


def test_textual_is_pinned_to_the_minor_version_that_is_tested():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    major, minor = map(int, version("textual").split(".")[:2])
    (pin,) = [each for each in project["dependencies"] if each.startswith("textual")]
    assert pin.startswith(f"textual>={major}.{minor}.") and pin.endswith(f",<{major}.{minor + 1}")


@pytest.mark.parametrize(("ours", "theirs"), [(BaseApp, App), (TerminalDriver, PlatformDriver)])
def test_what_is_overridden_still_exists_with_the_same_parameters(ours, theirs):
    overridden = {
        BaseApp: ["_fatal_error", "panic", "post_display_hook", "on_event"],
        TerminalDriver: ["__init__", "process_message", "disable_input"],
    }[ours]
    assert sorted(name for name in vars(ours) if inspect.isfunction(getattr(theirs, name, None))) == sorted(overridden)
    for name in set(overridden) - {"__init__"}:
        assert list(inspect.signature(getattr(ours, name)).parameters) == list(
            inspect.signature(getattr(theirs, name)).parameters
        )


async def test_keys_and_pastes_arrive_once_and_in_order():
    app = Recorder()
    async with app.run_test() as pilot:
        await pilot.press("a")
        app.post_message(events.Paste("text"))
        await pilot.press("enter")
    assert app.inputs == ["a", "text", "enter"]


class Drawable(Exception):
    def __rich__(self):
        return "a user's row"


@pytest.mark.parametrize("error", [ValueError("a user's row"), Drawable()])
async def test_a_crash_ends_the_app_and_is_kept_but_not_printed(error, capfd):
    class Crashing(Recorder):
        def on_mount(self):
            raise error

    app = Crashing()
    await asyncio.wait_for(app.run_async(headless=True), 20)
    assert app.crash is error
    assert "a user's row" not in "".join(capfd.readouterr())


async def test_what_changed_in_a_batch_is_painted_on_resuming():
    app = Recorder()
    async with app.run_test() as pilot:
        await pilot.pause()
        with app.batch_update():
            before = app.frames
            app.query_one(Static).update("second")
            await asyncio.sleep(0.1)
            assert app.frames == before
        app.resume_painting()
        async with asyncio.timeout(10):
            while app.frames == before:
                await asyncio.sleep(0.01)


async def test_the_driver_hears_of_frames_cursor_reports_and_the_exit(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    app = Recorder()
    driver = app._driver = RecordingDriver(app)
    assert (driver.app, driver.loop, driver.is_closing) == (app, asyncio.get_running_loop(), False)
    app.post_display_hook()
    driver.process_message(events.CursorPosition(0, 0))
    driver.disable_input()
    assert driver.calls == ["frame", "cursor", ("closing", False)]


def test_the_environment_still_sets_the_frame_rate_and_the_wait_after_esc():
    program = "from textual import constants; print(constants.MAX_FPS, constants.ESCAPE_DELAY)"
    environment = os.environ | {"TEXTUAL_FPS": "250", "ESCDELAY": "30"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "250 0.03\n"


def private_names(instance):
    return {name for name in dir(instance) if name.startswith("_") and not name.endswith("__")}


def internals_used_in(path, instances):
    """Imports of Textual's private parts, and private names of its classes, whether read or shadowed by a subclass."""
    tree, found = ast.parse(path.read_text(encoding="utf-8")), set()
    anyones = set().union(*map(private_names, instances))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("textual"):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            found |= {name for name in names if "._" in name or name.startswith("textual.drivers")}
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "os"):
            found |= {node.attr} & anyones
    for node in (node for node in tree.body if isinstance(node, ast.ClassDef)):
        module = import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
        inherited = [private_names(each) for each in instances if issubclass(getattr(module, node.name), type(each))]
        used = {getattr(inner, "attr", None) or getattr(inner, "name", None) for inner in ast.walk(node)}
        found |= used & set().union(*inherited)
    return found


async def test_no_other_module_uses_or_shadows_a_private_name_of_textuals():
    async with App().run_test() as pilot:
        instances = [pilot.app, Screen(), Widget(), OptionList(), ScrollBar()]
    uses = {
        path.relative_to(PACKAGE).as_posix(): found
        for path in PACKAGE.rglob("*.py")
        if (found := internals_used_in(path, instances))
    }
    assert uses.pop("textual_compat.py") >= {"_driver", "_fatal_error"}
    assert uses == {}
