import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.terminal import CONFMAT

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "line", re.findall(r"^confmat .*", "\n".join(re.findall(r"```sh\n(.*?)```", README, re.S)), re.M)
)
def test_each_command_runs(line):
    done = subprocess.run(
        [CONFMAT, *shlex.split(line, comments=True)[1:]], capture_output=True, stdin=subprocess.DEVNULL
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout


def test_the_python_example_holds():
    (example,) = re.findall(r"```python\n(.*?)```", README, re.S)
    exec(example, {})


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*", README, re.M)
    assert command in (ROOT / ".ci" / "run").read_text()


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
