"""What a user gets: the wheel, or a git URL, in a clean environment and from another folder. Needs a package index."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.terminal import Terminal

ROOT = Path(__file__).parents[1]
pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]


def run(*command, **settings):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, stdin=subprocess.DEVNULL, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_wheel(source, folder):
    run(sys.executable, "-m", "build", "--outdir", folder / "dist", source)
    return next((folder / "dist").glob("*.whl"))


def from_git(source, _):
    for arguments in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "All"],
    ):
        run("git", *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_an_install_opens_a_sample_a_lesson_and_a_report(package, tmp_path):
    source, elsewhere, scripts = tmp_path / "source", tmp_path / "elsewhere", tmp_path / "venv" / "bin"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    elsewhere.mkdir()
    run(sys.executable, "-m", "venv", scripts.parent)
    run(scripts / "pip", "install", "--quiet", "--no-compile", package(source, tmp_path))
    shutil.rmtree(source)

    assert "TP 283" in run(scripts / "confmat", "report", "--sample", "cats", cwd=elsewhere)
    for arguments, shown in ((["--sample", "screening"], "99.915% accuracy"), (["learn", "1"], "fire")):
        with Terminal([scripts / "confmat", *arguments], cwd=elsewhere) as terminal:
            terminal.wait_for(shown)
            terminal.send("\x03")
            assert terminal.exit_status() == 0
    shutil.rmtree(scripts.parent)
