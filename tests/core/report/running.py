"""Files and command lines for the tests of reports, gates and analysis."""

import contextlib
import csv
import io
from pathlib import Path
from typing import NamedTuple

from confmat_tui.cli.commands import run

ROOT = Path(__file__).parents[3]
CATS, DIGITS, TUMOURS = (ROOT / "samples" / f"{name}.csv" for name in ("cats", "digits", "tumours"))


class Result(NamedTuple):
    status: int
    out: str
    err: str


def report(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = run(["report", *map(str, arguments)])
    return Result(status, out.getvalue(), err.getvalue())


def write_csv(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def cells(results):
    matrix = getattr(results, "matrix", results)
    return {(cell.actual, cell.predicted): cell.size for cell in matrix.cells()}
