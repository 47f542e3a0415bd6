"""Measure how often equally good runs are told apart, and how often a class that dies is found, on synthetic runs.

python scripts/leaderboards.py [TRIALS]

Each trial is a table of stacked runs, which is read, paired and ranked as a user's would be.
"""

from __future__ import annotations

import sys

import numpy as np
import pandas as pd
from verdicts import Scenario, draw_models, draw_truth

import confmat
from confmat.analysis.contenders import lineup
from confmat.analysis.leaderboard import Leaderboard

EQUAL_RUNS = {
    "20 steps, 77 classes, 3,080 rows": (20, "step", Scenario(3080, 77)),
    "20 steps, 2 classes, 1,000 rows": (20, "step", Scenario(1000)),
    "3 models, 2 classes, 1,000 rows": (3, "model", Scenario(1000)),
    "5 models, 30 long-tailed classes, 1,000 rows": (5, "model", Scenario(1000, 30, skew=1)),
    "5 models, 5 classes, sampling weights, 1,000 rows": (5, "model", Scenario(1000, 5, weights=True)),
}


def ranked(column: str, truth: np.ndarray, models: list[np.ndarray], weights: np.ndarray | None = None) -> Leaderboard:
    cases = pd.DataFrame({"id": range(len(truth)), "actual": truth})
    if weights is not None:
        cases["sample_weight"] = weights
    names = range(len(models)) if column == "step" else "abcdefghij"
    runs = [
        cases.assign(predicted=each.argmax(axis=1), **{column: name}) for name, each in zip(names, models, strict=False)
    ]
    return Leaderboard.of(lineup(confmat.evaluate(pd.concat(runs))), "macro_f1")


def false_alarms(count: int, column: str, scenario: Scenario, random: np.random.Generator) -> list[bool]:
    """Whether any run is not tied with the best by macro F1, the same by accuracy, and whether any class fell."""
    truth = draw_truth(scenario, random)
    weights = random.lognormal(3, 1, len(truth)) if scenario.weights else None
    board = ranked(column, truth, draw_models(truth, scenario, random, count), weights)
    return [False in board.tied, False in board.ranked_by("accuracy").tied, bool(board.trends().fallen)]


def class_that_dies(rows_a_class: int, random: np.random.Generator) -> list[bool]:
    """Whether the class that 7 of 20 steps never predict leads, beyond chance; and whether from the right step."""
    truth, dead = np.repeat(np.arange(77), rows_a_class), int(random.integers(77))
    models = draw_models(truth, Scenario(len(truth), 77), random, 20)
    for each in models[13:]:
        each[:, dead] = 0
    worst = ranked("step", truth, models).trends().classes[0]
    found = worst.fell and worst.label == str(dead)
    return [found, found and worst.drop is not None and worst.drop.start == 13]


def line(name: object, outcomes: list[list[bool]]) -> None:
    print(f"| {name} | {' | '.join(f'{share:.1%}' for share in np.mean(outcomes, axis=0))} |", flush=True)


def main(trials: int) -> None:
    random = np.random.default_rng(2027)
    print("| Equally good runs | Not all tied, by macro F1 | By accuracy | A class fell |\n|---|--:|--:|--:|")
    for name, settings in EQUAL_RUNS.items():
        line(name, [false_alarms(*settings, random) for _ in range(trials)])
    print("\n| Rows in each of 77 classes | The class that dies is found | And from the right step |\n|---|--:|--:|")
    for rows in (10, 20, 40):
        line(rows, [class_that_dies(rows, random) for _ in range(trials // 4)])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
