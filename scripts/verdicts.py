"""Measure how often a verdict is a false alarm, and how often it finds a class that dies, on synthetic models.

python scripts/verdicts.py [RUNS]

The rows are made in pairs, so they go straight to the tests, without being read and matched.
"""

from __future__ import annotations

import sys
from typing import NamedTuple

import numpy as np

from confmat.analysis.changes import class_changes, metric_changes
from confmat.analysis.comparison import TESTED_METRICS
from confmat.analysis.results import Results
from confmat.explain.verdict import verdict
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Design, Evidence, Scores, available
from confmat.metrics.uncertainty.paired import PairedCounts
from confmat.structs import Frozen, replace


class Scenario(Frozen):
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


def draw_models(truth: np.ndarray, scenario: Scenario, random: np.random.Generator, count: int = 2) -> list[np.ndarray]:
    """The probabilities of equally good models, which find many of the same cases hard."""
    shape = len(truth), scenario.classes
    shared = (1.2 + 0.55 * np.log(scenario.classes)) * np.eye(scenario.classes)[truth] + 0.8 * random.normal(size=shape)
    models = []
    for _ in range(count):
        logits = np.repeat(shared + 0.6 * random.normal(size=shape), scenario.repeats, axis=0)
        odds = np.exp(logits + 0.2 * random.normal(size=logits.shape))
        models.append(odds / odds.sum(axis=1, keepdims=True))
    return models


class PairedRows(NamedTuple):
    counts: PairedCounts
    scored: tuple[Evidence, Evidence] | None


def counted(labels: tuple[str, ...], truth: np.ndarray, model: np.ndarray, weights: np.ndarray) -> Results:
    return Results.of_matrix(ConfusionMatrix.from_indexes(labels, truth, model.argmax(axis=1), weights))


def verdict_on(
    scenario: Scenario, truths: list[np.ndarray], models: list[np.ndarray], weights: np.ndarray | None = None
) -> str:
    labels, truth = tuple(map(str, range(scenario.classes))), truths[0]
    sizes = np.ones(len(truth)) if weights is None else weights
    first, second = (counted(labels, own, model, sizes) for own, model in zip(truths, models, strict=True))
    pairing, evidence = None, first.evidence
    if scenario.paired:
        clusters = np.arange(len(truth)) // scenario.repeats if scenario.repeats > 1 else None
        design, scored = Design.of_rows(weights, weights is not None, clusters), None
        if scenario.scores:
            old, new = (Scores(labels, truth, labels, model, weights, True, design=design) for model in models)
            scored = replace(first.evidence, scores=old), replace(second.evidence, scores=new)
            evidence = scored[0]
        answers = [model.argmax(axis=1) for model in models]
        pairing = PairedRows(PairedCounts.of_rows(labels, truth, *answers, weights, design), scored)
    metrics = [metric for metric in available(evidence) if metric.id in TESTED_METRICS]
    classes = class_changes(first, second, pairing)
    changes = metric_changes(metrics, (first, second), (first.matrix, second.matrix), pairing, classes)
    return verdict("new", changes, classes, "")


def false_alarm(scenario: Scenario, random: np.random.Generator) -> bool:
    truths = [draw_truth(scenario, random)] * 2
    models = draw_models(truths[0], scenario, random)
    if not scenario.paired:
        truths[1] = draw_truth(scenario, random)
        models[1] = draw_models(truths[1], scenario, random)[0]
    weights = np.repeat(random.lognormal(3, 1, len(truths[0])), scenario.repeats) if scenario.weights else None
    found = verdict_on(scenario, [np.repeat(truth, scenario.repeats) for truth in truths], models, weights)
    return not found.startswith("No clear difference")


def class_that_dies(rows_a_class: int, random: np.random.Generator) -> bool:
    """Whether the verdict says that one of 77 classes collapsed, when the new model never predicts it."""
    scenario = Scenario(77 * rows_a_class, 77)
    truth, dead = np.repeat(np.arange(77), rows_a_class), int(random.integers(77))
    old, new = draw_models(truth, scenario, random)
    new[:, dead] = 0
    return f'the class "{dead}" collapsed' in verdict_on(scenario, [truth, truth], [old, new])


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
