"""Simulates the false alarms of `unequal-slices`, and the error of a chosen threshold's values.

It prints the tables in docs/slices.md and docs/thresholds.md.
"""

import numpy as np
import pandas as pd
from scipy.stats import norm

from confmat import evaluate
from confmat.analysis.slice_metrics import SliceMetrics
from confmat.analysis.slices import slice_by
from confmat.analysis.thresholds import parse_goal
from confmat.metrics import Outcomes, Scores
from confmat.metrics.curves.tuning import Tuner

FILES, COLUMNS, SAMPLES, PREVALENCE = 10, 50, 200, 0.4
SCENARIOS = {
    "2 classes, 2 groups, 2,000 rows": {"size": 2000, "groups": 2},
    "2 classes, 20 groups of very unequal size, 2,000 rows": {"size": 2000, "groups": 20, "skew": 1.5},
    "2 classes, 5 groups, sampling weights": {"size": 2000, "groups": 5, "weighted": True},
    "2 classes, 3 groups, errors gathered in 100 clusters": {"size": 2000, "groups": 3, "clusters": 100},
    "3 classes, 2 groups, 10,000 rows": {"size": 10_000, "groups": 2, "classes": 3},
    "20 classes, 12 periods, 5,000 rows": {"size": 5000, "groups": 12, "classes": 20, "ordered": True},
}
GOALS = [("informedness", []), ("recall", ["precision>=0.7"])]


def false_alarms(size, groups, classes=2, skew=0.0, weighted=False, clusters=0, ordered=False):
    """The share of columns that raise the finding, when they are drawn without regard to the errors."""
    random, shares, alarms = np.random.default_rng(0), np.arange(1.0, groups + 1) ** -skew, 0
    for _ in range(FILES):
        site = np.arange(size) % (clusters or size)
        risks = random.beta(0.5, 2, clusters)[site] if clusters else 0.2
        actual = random.integers(classes, size=size)
        predicted = (actual + (random.random(size) < risks) * random.integers(1, classes, size=size)) % classes
        drawn = random.choice(groups, (COLUMNS, size), p=shares / shares.sum())[:, site]
        columns = {
            f"g{at}": each if ordered else each.astype(str).astype(object) + "g" for at, each in enumerate(drawn)
        }
        frame = pd.DataFrame({"actual": actual, "predicted": predicted, "site": site, **columns})
        frame["w"] = random.lognormal(0, 1, size)
        results = evaluate(frame, weight="w" if weighted else "none", cluster="site" if clusters else "none")
        alarms += sum(SliceMetrics(slice_by(results, name)).finding is not None for name in columns)
    return alarms / (FILES * COLUMNS)


def threshold_errors(goal, size):
    """For each quantity, the mean of what is reported less what the threshold truly achieves: here, and held out."""
    random, errors = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        actual = (random.random(size) < PREVALENCE).astype(np.int64)
        tuner = Tuner(Scores(("0", "1"), actual, ("1",), random.normal(actual, 1)[:, None], None, False), "1")
        if (threshold := tuner.best(goal)) is None:
            continue
        missed, cleared = PREVALENCE * norm.cdf(threshold - 1), (1 - PREVALENCE) * norm.cdf(threshold)
        true = Outcomes(PREVALENCE - missed, missed, 1 - PREVALENCE - cleared, cleared)
        here, held_out = tuner.at(threshold), tuner.held_out(goal, threshold)
        values = (each.of_outcomes for each in goal.quantities)
        errors.append([(of(here) - of(true), np.mean(list(map(of, held_out))) - of(true)) for of in values])
    return np.nanmean(errors, axis=0)


if __name__ == "__main__":
    for name, settings in SCENARIOS.items():
        print(f"| {name} | {false_alarms(**settings):.1%} |", flush=True)
    for goal in (parse_goal(*each) for each in GOALS):
        for size in (100, 1000):
            for quantity, (here, held_out) in zip(goal.quantities, threshold_errors(goal, size), strict=True):
                print(f"| {goal} | {size:,} | {quantity.name} | {here:+.3f} | {held_out:+.3f} |", flush=True)
