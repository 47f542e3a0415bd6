"""The benchmark: python -m tests.benchmarks [PART...], where PARTS has the names. It prints Markdown tables."""

import compileall
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import api, app, jobs, report, small_calls, why, wide
from tests.benchmarks.files import Files

PARTS = {
    "report": report.against_peers,
    "api": api.against_peers,
    "small": small_calls.against_peers,
    "app": app.in_a_terminal,
    "scale": report.at_scale,
    "inputs": jobs.of_inputs,
    "options": jobs.of_options,
    "keys": jobs.of_keys,
    "why": why.against_a_tree,
    "wide": wide.of_many_classes,
}

if __name__ == "__main__":
    wanted = sys.argv[1:] or list(PARTS)
    if unknown := set(wanted) - set(PARTS):
        sys.exit(f"No such part: {', '.join(unknown)}. The parts are {', '.join(PARTS)}.")
    for source in ("core", "tui"):
        compileall.compile_dir(Path(__file__).parents[2] / source, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        for name in wanted:
            print(f"\n## {name}\n")
            for line in PARTS[name](Files(Path(folder))):
                print(line, flush=True)
