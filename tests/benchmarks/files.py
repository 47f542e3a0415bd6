"""Synthetic results files: text labels, 80% agreement, and three other columns."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Files:
    folder: Path

    def make(self, rows, classes, suffix="csv", scores=False):
        path = self.folder / f"{rows}x{classes}{'-scores' * scores}.{suffix}"
        truth = f"hash(i) % {classes}"
        answer = f"if(hash(i, 1) % 5 = 0, hash(i, 2) % {classes}, {truth})"
        score = f", ({answer} + hash(i, 3) % 1000000 / 1e6) / 2 AS score" * scores
        select = (
            f"SELECT i AS id, 'class_' || {truth} AS actual, 'class_' || {answer} AS predicted,"
            f" 'region_' || hash(i, 4) % 7 AS region, hash(i, 5) % 9000 / 100 AS age{score} FROM range({rows}) AS t(i)"
        )
        if not path.exists():
            # In a process of its own, because a child's peak memory starts at its parent's.
            program = "import duckdb, sys; duckdb.sql('SET enable_progress_bar = false'); duckdb.sql(sys.argv[1])"
            subprocess.run([sys.executable, "-c", program, f"COPY ({select}) TO '{path}'"], check=True)
        return path


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def header(*names):
    return f"{row(*names)}\n|---|{'--:|' * (len(names) - 1)}"
