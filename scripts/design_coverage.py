"""Measure by simulation the coverage and the false alarms with sampling weights, clusters and both.

    python scripts/design_coverage.py [--seed 2] [--scenarios 8] [--samples 300] [--ignore-design] [FAMILY...]

The scenarios are synthetic, and drawn at random from the seed. docs/uncertainty.md holds the results.
"""

import argparse
from collections import defaultdict
from functools import cached_property

import numpy as np
from scipy.special import ndtr, softmax

from confmat.explain.findings import score_findings
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Design, Evidence, Scores, class_intervals, find_metric, interval, measure, per_class
from confmat.metrics.uncertainty.paired import PairedCounts, paired_change, recall_changes, score_change
from confmat.structs import Frozen, replace

FAMILIES = ("plain", "weights", "clusters", "both")
POPULATION = 300_000
OF_COUNTS = "accuracy balanced_accuracy mcc macro_f1 precision recall specificity f1".split()
OF_SCORES = "roc_auc average_precision brier log_loss".split()
OF_CALIBRATION = ["calibration_slope", "observed_over_expected"]
PAIRED = ["accuracy", "macro_f1", *OF_SCORES]


class Scenario(Frozen):
    classes: int
    imbalance: float
    """The log-odds between the commonest class and the rarest, which is class 0."""
    signal: float
    rows: int
    cluster_size: int
    """The mean size; 1 for no clusters."""
    uneven: bool
    correlation: float
    """The share of each random term's variance that a cluster's rows have in common."""
    sampled_by: str | None
    """What a row's chance of being sampled depends on: "truth", "answer", "difficulty" or "chance"."""
    weight_ratio: float

    @classmethod
    def drawn(cls, family: str, number: int, random: np.random.Generator) -> "Scenario":
        size = random.choice([2, 5, 12, 40]) if family in ("clusters", "both") else 1
        return cls(
            classes=int(random.choice([2, 2, 3, 6])),
            imbalance=round(random.uniform(0, 2.5), 1),
            signal=round(random.uniform(1, 4), 1),
            rows=int(max(random.choice([200, 500, 1500]), size * 20)),
            cluster_size=int(size),
            uneven=bool(random.integers(2)),
            correlation=float(random.choice([0.05, 0.3, 0.6, 0.95])) if size > 1 else 0.0,
            sampled_by=("truth", "answer", "difficulty", "chance")[number % 4]
            if family in ("weights", "both")
            else None,
            weight_ratio=float(random.choice([3, 8, 20])),
        )

    def population(self, random: np.random.Generator, rows: int) -> "Sample":
        """Exactly calibrated probabilities, and two equally good models that each blur them in their own way."""
        count = max(rows // self.cluster_size, 1)
        sizes = np.full(count, self.cluster_size)
        if self.uneven and self.cluster_size > 1:
            sizes = random.geometric(1 / self.cluster_size, count)
        clusters = np.repeat(np.arange(count), sizes)

        def noise(width: int) -> np.ndarray:
            shared, own = random.normal(size=(count, width))[clusters], random.normal(size=(len(clusters), width))
            return np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own

        logits = self.signal * noise(self.classes) + np.linspace(0, self.imbalance, self.classes)
        chances = softmax(logits, axis=1)
        # One draw for each row picks its truth, from the likeliest class down, so errors bunch in clusters too.
        order = np.argsort(-chances, axis=1)
        rank = (np.take_along_axis(chances, order, 1).cumsum(axis=1)[:, :-1] < ndtr(noise(1))).sum(axis=1)
        blurred = [softmax(logits + noise(self.classes), axis=1) for _ in range(2)]
        return Sample(order[np.arange(len(rank)), rank], [chances, *blurred], None, clusters)

    def sample(self, random: np.random.Generator) -> "Sample":
        """Each row is kept with a chance of one over its weight."""
        if self.sampled_by is None:
            found = self.population(random, self.rows)
        else:
            kept_share = self.kept_share
            wide = replace(self, cluster_size=round(self.cluster_size / kept_share)) if self.cluster_size > 1 else self
            found = wide.population(random, round(self.rows / kept_share))
            weights = self.weights(found, random)
            kept = random.random(len(weights)) < 1 / weights
            models = [each[kept] for each in found.models]
            found = Sample(found.actual[kept], models, weights[kept], found.clusters[kept])
        return found if self.cluster_size > 1 else replace(found, clusters=None)

    @cached_property
    def kept_share(self) -> float:
        random = np.random.default_rng(0)
        return float(np.mean(1 / self.weights(self.population(random, 5000), random)))

    def weights(self, rows: "Sample", random: np.random.Generator) -> np.ndarray:
        heaviness = {
            "truth": rows.actual > 0,
            "answer": rows.models[0].argmax(axis=1) > 0,
            "difficulty": 1 - rows.models[0][np.arange(len(rows.actual)), rows.actual],
            "chance": random.random(len(rows.actual)),
        }
        return self.weight_ratio ** heaviness[self.sampled_by].astype(float)


class Sample(Frozen):
    actual: np.ndarray
    models: list[np.ndarray]
    weights: np.ndarray | None
    clusters: np.ndarray | None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.models[0].shape[1])))

    def evidence(self, model: int, design: Design | None) -> Evidence:
        chances, labels = self.models[model], self.labels
        answers = chances.argmax(axis=1)
        weights = np.ones(len(answers)) if self.weights is None else self.weights
        matrix = ConfusionMatrix.from_indexes(labels, self.actual, answers, weights)
        by_cell = design and design.regrouped(matrix.cells_at(self.actual, answers), len(matrix.counts))
        owners = labels[:1] if len(labels) == 2 else labels
        scores = Scores(labels, self.actual, owners, chances[:, : len(owners)], self.weights, True, design=design)
        return Evidence(matrix, "0" if len(labels) == 2 else None, scores, find_design=lambda: by_cell)

    def paired(self, first: int, second: int, design: Design | None) -> PairedCounts:
        answers = (self.models[each].argmax(axis=1) for each in (first, second))
        return PairedCounts.of_rows(self.labels, self.actual, *answers, self.weights, design)


def true_values(scenario: Scenario) -> dict[str, float]:
    everyone = replace(scenario, cluster_size=1).population(np.random.default_rng(0), POPULATION)
    first, second = (everyone.evidence(model, None) for model in (0, 1))
    values = {name: measure(find_metric(name), first).value for name in (*OF_COUNTS, *OF_SCORES, *OF_CALIBRATION)}
    values |= {f"change in {name}": measure(find_metric(name), second).value - values[name] for name in PAIRED}
    values |= {f"class {name}": per_class(find_metric(name), first.matrix)[0] for name in ("precision", "recall", "f1")}
    recalls = recall_changes(everyone.paired(0, 1, None))
    return values | {"change in class recall": recalls.second[0] - recalls.first[0]}


def outcomes(sample: Sample, ignore_design: bool) -> tuple[dict, dict]:
    """The intervals, and for each test of something that is true whether it raised an alarm."""
    design = Design.of_rows(sample.weights, True, sample.clusters)
    if ignore_design:
        design, sample = None, replace(sample, weights=None if sample.weights is None else sample.weights.round())
    exact, one, other = (sample.evidence(model, design) for model in range(3))
    unequal, equal = sample.paired(0, 1, design), sample.paired(1, 2, design)

    def change(name: str, paired: PairedCounts, *models: Evidence):
        metric = find_metric(name)
        return score_change(metric, *models) if metric.needs_scores else paired_change(metric, paired, *models)

    bounds = {name: interval(find_metric(name), exact) for name in (*OF_COUNTS, *OF_SCORES, *OF_CALIBRATION)}
    bounds |= {f"class {name}": (low[0], high[0]) for name, (low, high) in class_intervals(exact).items()}
    bounds |= {f"change in {name}": change(name, unequal, exact, one) for name in PAIRED}
    recalls = recall_changes(unequal)
    bounds["change in class recall"] = recalls.low[0], recalls.high[0]
    p_values = {f"change in {name}": found.p_value for name in PAIRED if (found := change(name, equal, one, other))}
    p_values |= {"McNemar": equal.p_value, "McNemar for a class": recall_changes(equal).p_value[0]}
    alarms = {name: p_value < 0.05 for name, p_value in p_values.items()}
    return bounds, alarms | {"miscalibrated": any(score_findings(exact))}


def simulate(scenario: Scenario, samples: int, ignore_design: bool = False) -> tuple[dict, dict]:
    """By name: the share of the intervals that hold the truth, and the share of the tests that raise a false alarm."""
    truths, random = true_values(scenario), np.random.default_rng(1)
    held, raised = defaultdict(list), defaultdict(list)
    for _ in range(samples):
        bounds, alarms = outcomes(scenario.sample(random), ignore_design)
        for name, ends in bounds.items():
            if ends is not None and not np.isnan(ends[0]):
                held[name].append(ends[0] <= truths[name] <= ends[1])
        for name, alarm in alarms.items():
            raised[name].append(alarm)
    return tuple({name: float(np.mean(hits)) for name, hits in found.items()} for found in (held, raised))


def report(family: str, options: argparse.Namespace) -> None:
    random = np.random.default_rng([options.seed, FAMILIES.index(family)])
    coverage, alarms, short = defaultdict(list), defaultdict(list), []
    for number in range(options.scenarios):
        scenario = Scenario.drawn(family, number, random)
        held, raised = simulate(scenario, options.samples, options.ignore_design)
        for name, share in held.items():
            coverage[name].append(share)
        for name, share in raised.items():
            alarms[name].append(share)
        missed = [f"{name} covers {share:.1%}" for name, share in held.items() if share < 0.92]
        missed += [f"{name} alarms {share:.1%}" for name, share in raised.items() if share > 0.06]
        short += [f"- {scenario}: {', '.join(missed)}"] if missed else []
    print(f"\n### {family}\n\n| Interval | Lowest | Mean |\n|---|---|---|")
    print(*(f"| {name} | {min(shares):.1%} | {np.mean(shares):.1%} |" for name, shares in coverage.items()), sep="\n")
    print("\n| False alarms | Highest | Mean |\n|---|---|---|")
    print(*(f"| {name} | {max(shares):.1%} | {np.mean(shares):.1%} |" for name, shares in alarms.items()), sep="\n")
    print("", *short, sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(FAMILIES))
    parser.add_argument("--seed", type=int, default=2, help="picks the scenarios")
    parser.add_argument("--scenarios", type=int, default=8, help="for each family")
    parser.add_argument("--samples", type=int, default=300, help="for each scenario")
    parser.add_argument("--ignore-design", action="store_true", help="take each unit of weight for an independent row")
    options = parser.parse_args()
    if unknown := set(options.families) - set(FAMILIES):
        parser.error(f"there is no family {min(unknown)}; choose from {', '.join(FAMILIES)}")
    for family in options.families or FAMILIES:
        report(family, options)


if __name__ == "__main__":
    main()
