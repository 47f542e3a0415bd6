"""Measure the search for causes on synthetic files, for the table in docs/why.md.

python scripts/measure_causes.py [--seed 1] [--each 1] [--empty 10] [-k SETTING] [--verbose]
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.core.analysis.causes.planted import CAUSES, Setting, causes_in, is_like, plant, selected

SETTINGS = {
    "8,000 rows, 8% wrong, 25 points more in a cause": Setting(),
    "Weaker causes: 12 points more": Setting(rise=0.12),
    "1,500 rows, 35 points more": Setting(rows=1_500, rise=0.35),
    "Rare errors: 0.4% wrong, 4 points more, 20,000 rows": Setting(rows=20_000, classes=2, rate=0.004, rise=0.04),
    "500 classes": Setting(classes=500),
    "Sampling weights": Setting(weights=True),
    "Clusters of 8 rows": Setting(cluster_size=8),
    "Six leaked columns under innocent names": Setting(innocent_leaks=True),
}


def measure(setting: Setting, options: argparse.Namespace, path: Path) -> str:
    found = sought = others = alarms = 0
    claimed = real = 0.0
    kinds = [kind for kind in CAUSES for _ in range(options.each)] + [None] * options.empty
    for trial, kind in enumerate(kinds):
        planted = plant(kind, [options.seed, trial], setting)
        planted.frame.to_csv(path, index=False)
        causes = causes_in(path)
        named = [selected(path, cause.where) for cause in causes]
        hits = [any(is_like(rows, wanted) for rows in named[:3]) for wanted in planted.causes]
        found, sought = found + sum(hits), sought + len(hits)
        others += max(0, len(causes) - len(hits)) if kind else 0
        alarms += bool(causes) and kind is None
        if len(planted.causes) == 1 and causes:
            weights = planted.frame.get("sample_weight", 1)
            claimed += causes[0].extra_errors
            real += ((planted.chance - planted.base) * weights)[named[0]].sum()
        if options.verbose and (not all(hits) or len(causes) != len(hits)):
            print(f"  {trial} {kind}: {[cause.where for cause in causes]}")
    return f"{found} of {sought} | {others} | {alarms} of {options.empty} | {claimed / max(real, 1e-9):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=1, help="files with each kind of cause")
    parser.add_argument("--empty", type=int, default=10, help="files with no cause")
    parser.add_argument("-k", default="", metavar="SETTING")
    parser.add_argument("--verbose", action="store_true", help="list the files that went wrong")
    options = parser.parse_args()
    print("| Files | Causes found | Surplus causes | False alarms | Extra errors, claimed over true |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, setting in SETTINGS.items():
            if options.k in name:
                print(f"| {name} | {measure(setting, options, Path(folder) / 'results.csv')} |", flush=True)


if __name__ == "__main__":
    main()
