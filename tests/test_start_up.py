"""Most of the time that a small file takes is spent on imports, so a feature is imported only when it is used."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

FEATURES = """
    confmat.analysis.causes confmat.analysis.comparison confmat.analysis.entities
    confmat.analysis.filtering confmat.analysis.rows confmat.analysis.slices confmat.analysis.thresholds
    confmat.metrics.curves.calibration confmat.metrics.curves.curve confmat.metrics.curves.sorted_scores
    confmat.metrics.curves.thresholds confmat.metrics.uncertainty.paired confmat.reading.formats.quotes
    confmat.records.causes confmat.records.models confmat.report.causes confmat.report.gate_sections
    confmat.report.gates confmat.report.requirements confmat.report.safeguards confmat_tui.explorer.classes
    confmat_tui.explorer.compare confmat_tui.explorer.rows confmat_tui.explorer.slices confmat_tui.explorer.threshold
    confmat_tui.explorer.why confmat_tui.lessons duckdb numpy.ma
""".split()

REPORT = """
from confmat_tui.cli.commands import run
assert run(["report", "--sample", "cats"]) == 0
"""
FIRST_FRAME = """
import asyncio
from confmat_tui.explorer.matrix.cause_cache import UnaskedSearch
from tests.tui.driving import running, sample
UnaskedSearch.request = lambda *_: None  # It begins after the first frame.
async def main():
    async with running(sample("cats")) as user:
        assert "Accuracy" in user.text
asyncio.run(main())
"""


def modules_after(program):
    done = subprocess.run(
        [sys.executable, "-c", program + "\nimport sys; print(*sys.modules, file=sys.stderr)"],
        cwd=Path(__file__).parents[1],
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    return set(done.stderr.decode().split())


@pytest.mark.parametrize("program", [REPORT, FIRST_FRAME], ids=["report", "first frame"])
def test_no_feature_is_imported_before_it_is_used(program):
    imported = modules_after(program)
    assert "confmat.analysis.results" in imported
    assert imported & set(FEATURES) == set()


def test_every_listed_feature_is_a_module():
    assert [name for name in FEATURES if find_spec(name) is None] == []
