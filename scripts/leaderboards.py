"""Measure how often equally good runs are told apart, and how often a class that dies is found, on synthetic runs.

python scripts/leaderboards.py [TRIALS]

The runs are made on the same rows, so they go straight to the tests, without being read and matched.
"""

from __future__ import annotations

import sys
from functools import cached_property

import numpy as np
from verdicts import PairedRows, Scenario, draw_models, draw_truth

from confmat.analysis.comparison import Comparison
from confmat.analysis.contenders import Contender, Lineup
from confmat.analysis.leaderboard import Leaderboard
from confmat.analysis.results import Results
from confmat.explain.ranking import possible_collapse
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Design, find_metric
from confmat.metrics.uncertainty.paired import PairedCounts
from confmat.reading.dataset.dataset import Dataset

EQUAL_RUNS = {
    "20 steps, 77 classes, 3,080 rows": (20, "step", Scenario(3080, 77)),
    "20 steps, 2 classes, 1,000 rows": (20, "step", Scenario(1000)),
    "3 models, 2 classes, 1,000 rows": (3, "model", Scenario(1000)),
    "5 models, 30 long-tailed classes, 1,000 rows": (5, "model", Scenario(1000, 30, skew=1)),
    "5 models, 5 classes, sampling weights, 1,000 rows": (5, "model", Scenario(1000, 5, weights=True)),
}


class MadeLineup(Lineup):
    truth: np.ndarray | None = None
    answers: tuple[np.ndarray, ...] = ()
    weights: np.ndarray | None = None


class MadeComparison(Comparison):
    rows: tuple[np.ndarray | None, ...] = ()
    """The truth, the two models' answers and the weights."""

    @cached_property
    def pairing(self) -> PairedRows:
        design = Design.of_rows(self.rows[-1], self.rows[-1] is not None, None)
        return PairedRows(PairedCounts.of_rows(self.labels, *self.rows, design), None)


class MadeLeaderboard(Leaderboard):
    def comparison(self, first: int, second: int) -> Comparison:
        made = self.lineup
        rows = made.truth, made.answers[first], made.answers[second], made.weights
        return MadeComparison(made.contenders[first], made.contenders[second], rows)


def ranked(kind: str, truth: np.ndarray, models: list[np.ndarray], weights: np.ndarray | None = None) -> Leaderboard:
    labels, answers = tuple(map(str, range(models[0].shape[1]))), tuple(each.argmax(axis=1) for each in models)
    sizes, contenders = np.ones(len(truth)) if weights is None else weights, []
    for place, own in enumerate(answers):
        matrix, squares = (ConfusionMatrix.from_indexes(labels, truth, own, sizes**power) for power in (1, 2))
        cells = () if weights is None else zip(matrix.cells(), squares.counts, strict=True)
        row_weights = {cell[:2]: square / cell.size for cell, square in cells}
        contenders.append(Contender(str(place), Results.of(Dataset("run", matrix, row_weights=row_weights))))
    made = MadeLineup(contenders, kind, truth=truth, answers=answers, weights=weights)
    return MadeLeaderboard(made, find_metric("macro_f1"))


def false_alarms(count: int, kind: str, scenario: Scenario, random: np.random.Generator) -> list[bool]:
    """Whether any run is not tied with the best by macro F1, the same by accuracy, and whether any class fell."""
    truth = draw_truth(scenario, random)
    weights = random.lognormal(3, 1, len(truth)) if scenario.weights else None
    board = ranked(kind, truth, draw_models(truth, scenario, random, count), weights)
    return [False in board.tied, False in board.ranked_by("accuracy").tied, bool(board.trends().fallen)]


def class_that_dies(rows_a_class: int, random: np.random.Generator) -> list[bool]:
    """Whether the class that the last 7 of 20 steps never predict is beyond chance, and whether it is named at all."""
    truth, dead = np.repeat(np.arange(77), rows_a_class), int(random.integers(77))
    models = draw_models(truth, Scenario(len(truth), 77), random, 20)
    for each in models[13:]:
        each[:, dead] = 0
    board = ranked("step", truth, models)
    found = any(each.label == str(dead) for each in board.trends().fallen)
    return [found, found or f'Look at "{dead}"' in possible_collapse(board.trends())]


def line(name: object, outcomes: list[list[bool]]) -> None:
    print(f"| {name} | {' | '.join(f'{share:.1%}' for share in np.mean(outcomes, axis=0))} |", flush=True)


def main(trials: int) -> None:
    random = np.random.default_rng(2027)
    print("| Equally good runs | Not all tied, by macro F1 | By accuracy | A class fell |\n|---|--:|--:|--:|")
    for name, settings in EQUAL_RUNS.items():
        line(name, [false_alarms(*settings, random) for _ in range(trials)])
    print("\n| Rows in each of 77 classes | The class that dies is beyond chance | It is named |\n|---|--:|--:|")
    for rows in (10, 20, 40):
        line(rows, [class_that_dies(rows, random) for _ in range(trials)])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
