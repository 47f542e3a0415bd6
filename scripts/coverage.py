"""Measure by simulation how often the 95% intervals hold the true value.

    python scripts/coverage.py [--samples 1000] [--under 0.92] [FAMILY...]

Each scenario is a synthetic population whose metrics are known. docs/uncertainty.md holds the results.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from confmat.matrix import ConfusionMatrix
from confmat.metrics import Evidence, LabelSets, Scores, always_reported, find_metric, interval, measure
from confmat.metrics.uncertainty.paired import PairedCounts, paired_change
from confmat.structs import Frozen, replace

SIZES = (50, 200, 1000)
FEW = 5
"""A scenario is sparse when its rarest class expects fewer rows than this."""
POPULATION = 500_000


class Scenario(Frozen):
    name: str
    rarest: float
    """The share of the rarest class."""
    truths: Callable[[], dict]
    bounds: Callable[[np.random.Generator, int, list], list]
    """Draw a sample of this many rows, and give the intervals of these metrics."""
    sizes: tuple[int, ...] = SIZES


def names(classes):
    return tuple(map(str, range(classes)))


def shares(classes, skew):
    """Class 0 is the rarest, by a factor of `skew`."""
    sizes = np.geomspace(1, skew, classes)
    return sizes / sizes.sum()


def joint(sizes, recalls, blank=0.0):
    """The chance of each cell. Most errors go to the next class, and a share `blank` get no answer."""
    classes = len(sizes)
    wrong = 1 - np.eye(classes) + (classes - 1) * np.roll(np.eye(classes), 1, axis=1)
    recalls = np.broadcast_to(recalls, classes)
    answers = np.diag(recalls) + (1 - recalls)[:, None] * wrong / wrong.sum(axis=1, keepdims=True)
    return sizes[:, None] * np.column_stack([answers * (1 - blank), np.full(classes, blank)])


def zipf(classes, power):
    sizes = np.arange(classes, 0, -1.0) ** -power
    return sizes / sizes.sum()


def towards_the_common(sizes, recalls):
    """The chance of each cell, where errors go to the other classes in proportion to their size."""
    wrong, recalls = (1 - np.eye(len(sizes))) * sizes, np.broadcast_to(recalls, len(sizes))
    return sizes[:, None] * (np.diag(recalls) + (1 - recalls)[:, None] * wrong / wrong.sum(axis=1, keepdims=True))


def evidence_of(counts):
    return Evidence(ConfusionMatrix.from_dense(names(len(counts)), counts), "0" if len(counts) == 2 else None)


def values(evidence, wanted=lambda metric: True):
    found = {metric: measure(metric, evidence).value for metric in always_reported(evidence) if wanted(metric)}
    return {metric: value for metric, value in found.items() if value is not None}


def draw(random, rows, chances):
    return random.multinomial(rows, chances.ravel() / chances.sum()).reshape(chances.shape)


def of_counts(name, chances, build=evidence_of, rarest=None, sizes=SIZES):
    known = {}  # Small binary samples repeat often.

    def bounds(random, rows, metrics):
        counts = draw(random, rows, chances)
        key = counts.tobytes() if counts.size < 10 else None
        if key is None or key not in known:
            sample = build(counts)
            known[key] = [interval(metric, sample) for metric in metrics]
        return known[key]

    return Scenario(name, rarest or chances.sum(axis=1).min(), lambda: values(build(chances)), bounds, sizes)


def binary() -> Iterator[Scenario]:
    skills = ((0.5, 0.5), (0.75, 0.8), (0.4, 0.97), (0.95, 0.7), (0.96, 0.98))
    for prevalence, recalls in product((0.04, 0.1, 0.25, 0.5), skills):
        yield of_counts(
            f"prevalence {prevalence}, recalls {recalls}", joint(np.array([prevalence, 1 - prevalence]), recalls)
        )
    yield of_counts("a tenth unanswered", joint(np.array([0.3, 0.7]), 0.85, blank=0.1))


def multiclass() -> Iterator[Scenario]:
    for classes, skew, recall in product((3, 10), (1, 10), (0.35, 0.75, 0.97)):
        yield of_counts(f"{classes} classes, skew {skew}, recall {recall}", joint(shares(classes, skew), recall))
    yield of_counts("rare classes are hard", joint(shares(5, 10), np.linspace(0.2, 0.95, 5)))
    yield of_counts("a tenth unanswered", joint(shares(4, 2), 0.8, blank=0.1))
    for skew in (1, 10):
        yield of_counts(f"100 classes, skew {skew}", joint(shares(100, skew), 0.75), sizes=(200, 1000, 5000))


def long_tail() -> Iterator[Scenario]:
    for (classes, power), errors, rarest_recall in product(
        ((30, 1.8), (100, 1), (200, 1.2)), (joint, towards_the_common), (0.3, 0.8)
    ):
        chances = errors(zipf(classes, power), np.linspace(rarest_recall, 0.85, classes))
        name = f"{classes} classes, power {power}, {errors.__name__}, rarest recall {rarest_recall}"
        yield of_counts(name, chances, sizes=(300, 1000, 5000))


def ordinal() -> Iterator[Scenario]:
    metrics = [find_metric(f"{kind}_kappa") for kind in ("linear", "quadratic")]
    for classes, spread, guessed in product((4, 7), (0.5, 1.0), (0.0, 0.05)):
        near = np.exp(-(np.subtract.outer(np.arange(classes), np.arange(classes)) ** 2) / (2 * spread**2))
        chances = (1 - guessed) * near / near.sum(axis=1, keepdims=True) + guessed / classes
        chances *= shares(classes, 3)[:, None]
        truths = {metric: measure(metric, evidence_of(chances)).value for metric in metrics}
        yield replace(of_counts(f"{classes} grades, spread {spread}, {guessed} guessed", chances), truths=truths.copy)


def multilabel() -> Iterator[Scenario]:
    bits = np.array(list(product((False, True), repeat=4)))
    members = {name: frozenset(np.compress(row, list("abcd"))) for name, row in zip(names(16), bits, strict=True)}

    def build(counts):
        sets = LabelSets.from_matrix(evidence_of(counts).matrix, members)
        return Evidence(sets.matrix_of("a"), label_sets=sets)

    for rarest, slip in product((0.04, 0.3), (0.01, 0.1, 0.3)):
        present = np.linspace(rarest, 0.5, 4)
        chances = np.where(bits, present, 1 - present).prod(axis=1)[:, None]
        chances = chances * np.where(bits[:, None] == bits, 1 - slip, slip).prod(axis=2)
        yield of_counts(f"rarest label {rarest}, slips {slip}", chances, build, rarest)


def scored(random, rows, sizes, gap, sharpness, spread):
    """Normal evidence for each class, turned into probabilities that are overconfident if `sharpness` exceeds 1."""
    labels, actual = names(len(sizes)), random.choice(len(sizes), rows, p=sizes)
    noise = random.normal(size=(rows, len(sizes))) * np.where(actual == 0, spread, 1)[:, None]
    odds = np.exp(sharpness * (gap * (noise + gap * np.eye(len(sizes))[actual]) + np.log(sizes)))
    chances, owners = odds / odds.sum(axis=1, keepdims=True), labels[:1] if len(sizes) == 2 else labels
    matrix = ConfusionMatrix.from_indexes(labels, actual, chances.argmax(axis=1), np.ones(rows))
    scores = Scores(labels, actual, owners, chances[:, : len(owners)], None, True)
    return Evidence(matrix, "0" if len(sizes) == 2 else None, scores)


def of_scores(name, sizes, gap, sharpness=1, spread=1):
    sample = partial(scored, sizes=sizes, gap=gap, sharpness=sharpness, spread=spread)

    def bounds(random, rows, metrics):
        evidence = sample(random, rows)
        return [interval(metric, evidence) for metric in metrics]

    def truths():
        return values(sample(np.random.default_rng(0), POPULATION), lambda metric: metric.needs_scores)

    return Scenario(name, sizes.min(), truths, bounds)


def scores() -> Iterator[Scenario]:
    for prevalence, gap in product((0.04, 0.1, 0.5), (0.4, 1.5, 3)):
        yield of_scores(f"prevalence {prevalence}, gap {gap}", np.array([prevalence, 1 - prevalence]), gap)
    yield of_scores("overconfident", np.array([0.3, 0.7]), 2, sharpness=2.5)
    yield of_scores("positives spread wide", np.array([0.2, 0.8]), 2, spread=2.5)


def class_scores() -> Iterator[Scenario]:
    for (classes, skew), gap in product(((3, 1), (3, 10), (10, 1)), (0.7, 2, 3.5)):
        yield of_scores(f"{classes} classes, skew {skew}, gap {gap}", shares(classes, skew), gap)


def of_pair(name, sizes, old, new, copied):
    """The second model repeats the first one's answer for a share `copied` of the rows."""
    first, fresh = joint(sizes, old), joint(sizes, new) / sizes[:, None]
    chances = first[:, :, None] * (copied * np.eye(len(sizes) + 1) + (1 - copied) * fresh[:, None, :])

    def truths():
        before, after = (values(evidence_of(chances.sum(axis=axis))) for axis in (2, 1))
        return {metric: after[metric] - before[metric] for metric in before}

    def bounds(random, rows, metrics):
        counts = draw(random, rows, chances)
        paired = PairedCounts(names(len(sizes)), *np.nonzero(counts), counts[counts > 0].astype(float))
        models = [evidence_of(counts.sum(axis=axis)) for axis in (2, 1)]
        return [paired_change(metric, paired, *models) for metric in metrics]

    return Scenario(name, sizes.min(), truths, bounds)


def paired() -> Iterator[Scenario]:
    for (classes, skew), (old, new, copied) in product(
        ((2, 1), (2, 9), (2, 24), (5, 3)), ((0.8, 0.8, 0.0), (0.7, 0.95, 0.5), (0.9, 0.99, 0.8))
    ):
        name = f"{classes} classes, skew {skew}, recall {old} to {new}, {copied} copied"
        yield of_pair(name, shares(classes, skew), old, new, copied)


FAMILIES = {
    family.__name__: family
    for family in (binary, multiclass, long_tail, ordinal, multilabel, scores, class_scores, paired)
}


def coverage(scenario: Scenario, rows: int, samples: int, truths: dict) -> dict[str, float]:
    """By metric: of the samples in which it has an interval, the share whose interval holds the truth."""
    random, metrics = np.random.default_rng(rows), list(truths)
    held = defaultdict(list)
    for _ in range(samples):
        for metric, bounds in zip(metrics, scenario.bounds(random, rows, metrics), strict=True):
            if bounds is not None:
                held[metric.id].append(bounds[0] - 1e-12 <= truths[metric] <= bounds[1] + 1e-12)
    return {name: float(np.mean(hits)) for name, hits in held.items()}


def report(family: str, samples: int, under: float) -> None:
    results, short = defaultdict(lambda: ([], [])), []
    for scenario in FAMILIES[family]():
        truths = scenario.truths()
        for rows in scenario.sizes:
            sparse = bool(scenario.rarest * rows < FEW - 1e-9)
            for name, share in coverage(scenario, rows, samples, truths).items():
                results[name][sparse].append(share)
                if share < under:
                    short.append(f"- {name} {share:.1%}: {scenario.name}, {rows} rows{' (sparse)' * sparse}")
    print(f"\n### {family}\n\n| Metric | Lowest | Mean | Lowest when sparse |\n|---|---|---|---|")
    for name, (ample, sparse) in results.items():
        cells = (
            f"{summary(found):.1%}" if found else "–"
            for summary, found in ((min, ample), (np.mean, ample), (min, sparse))
        )
        print(f"| `{name}` | {' | '.join(cells)} |")
    print("", *sorted(short), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(FAMILIES))
    parser.add_argument("--samples", type=int, default=1000, help="for each scenario and size")
    parser.add_argument("--under", type=float, default=0.92, help="list the scenarios that cover less than this")
    options = parser.parse_args()
    if unknown := set(options.families) - set(FAMILIES):
        parser.error(f"there is no family {min(unknown)}; choose from {', '.join(FAMILIES)}")
    for family in options.families or FAMILIES:
        report(family, options.samples, options.under)


if __name__ == "__main__":
    main()
