"""Measure how often a verdict is a false alarm, and how often it finds a class that dies, on synthetic models.

python scripts/verdicts.py [RUNS]
"""

from __future__ import annotations

import sys
from dataclasses import dataclass

import numpy as np

import confmat
from confmat.api.comparison import Comparison


@dataclass(frozen=True)
class Scenario:
    rows: int
    classes: int = 2
    skew: float = 0
    """Each class is this many powers of its rank rarer than the first."""
    scores: bool = False
    weights: bool = False
    repeats: int = 1
    paired: bool = True


SCENARIOS = {
    "2 classes, 60 rows, scores": Scenario(60, scores=True),
    "2 classes, 1,000 rows, scores": Scenario(1000, scores=True),
    "6% positive, 1,000 rows, scores": Scenario(1000, skew=4, scores=True),
    "10 classes, 1,000 rows, scores": Scenario(1000, 10, scores=True),
    "77 classes, 3,080 rows": Scenario(3080, 77),
    "100 long-tailed classes, 1,000 rows": Scenario(1000, 100, skew=1),
    "sampling weights, 500 rows, scores": Scenario(500, scores=True, weights=True),
    "100 cases of 5 rows, scores": Scenario(500, scores=True, repeats=5),
    "weights and repeats, 5 classes": Scenario(1000, 5, weights=True, repeats=5),
    "unpaired, 10 classes, 1,000 rows": Scenario(1000, 10, paired=False),
}


def draw_truth(scenario: Scenario, random: np.random.Generator) -> np.ndarray:
    shares = 1 / np.arange(1, scenario.classes + 1) ** scenario.skew
    return random.choice(scenario.classes, scenario.rows // scenario.repeats, p=shares / shares.sum())


def draw_models(truth: np.ndarray, scenario: Scenario, random: np.random.Generator) -> list[np.ndarray]:
    """The probabilities of two equally good models, which find many of the same cases hard."""
    shape = len(truth), scenario.classes
    shared = (1.5 + np.log(scenario.classes) / 2) * np.eye(scenario.classes)[truth] + 0.8 * random.normal(size=shape)
    models = []
    for _ in range(2):
        logits = np.repeat(shared + 0.6 * random.normal(size=shape), scenario.repeats, axis=0)
        odds = np.exp(logits + 0.2 * random.normal(size=logits.shape))
        models.append(odds / odds.sum(axis=1, keepdims=True))
    return models


def equally_good(scenario: Scenario, random: np.random.Generator) -> Comparison:
    truth = draw_truth(scenario, random)
    old, new = draw_models(truth, scenario, random)
    weights = np.repeat(random.lognormal(3, 1, len(truth)), scenario.repeats) if scenario.weights else None
    first = evaluated(truth, old, weights, scenario)
    if not scenario.paired:
        truth = draw_truth(scenario, random)
        new, _ = draw_models(truth, scenario, random)
    return first.compare(evaluated(truth, new, weights, scenario))


def evaluated(
    truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None, scenario: Scenario
) -> confmat.Evaluation:
    columns = {
        "case_id": np.repeat(np.arange(len(truth)) + 1000, scenario.repeats),
        "actual": np.repeat(truth, scenario.repeats),
        "predicted": probabilities.argmax(axis=1),
    }
    if scenario.scores:
        columns |= {f"prob_{label}": column for label, column in enumerate(probabilities.T)}
    if weights is not None:
        columns["sample_weight"] = weights
    return confmat.evaluate(columns)


def false_alarm(scenario: Scenario, random: np.random.Generator) -> bool:
    return not equally_good(scenario, random).verdict.startswith("No clear difference")


def class_that_dies(rows_a_class: int, random: np.random.Generator) -> bool:
    """Whether the verdict says that one of 77 classes collapsed, when the new model never predicts it."""
    scenario = Scenario(77 * rows_a_class, 77)
    truth, dead = np.repeat(np.arange(77), rows_a_class), int(random.integers(77))
    old, new = draw_models(truth, scenario, random)
    new[:, dead] = 0
    verdict = confmat.evaluate(truth, {"old": old.argmax(axis=1), "new": new.argmax(axis=1)}).compare().verdict
    return f'the class "{dead}" collapsed' in verdict


def main(runs: int) -> None:
    random = np.random.default_rng(2027)
    print("| Equally good models | False alarms |\n|---|--:|")
    for name, scenario in SCENARIOS.items():
        print(f"| {name} | {np.mean([false_alarm(scenario, random) for _ in range(runs)]):.1%} |", flush=True)
    print("\n| Rows in each of 77 classes | The class that dies is found |\n|---|--:|")
    for rows in (10, 20, 40):
        print(f"| {rows} | {np.mean([class_that_dies(rows, random) for _ in range(runs)]):.1%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
