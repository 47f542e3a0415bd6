"""Compare intervals under weights and clusters with those of R's survey package: python -m scripts.survey_check

It needs Rscript with that package. The samples are synthetic. docs/uncertainty.md holds the results.
"""

import subprocess

import numpy as np
import pandas as pd

from confmat.metrics import Design, find_metric, interval
from confmat.metrics.uncertainty.paired import paired_change
from confmat.structs import replace
from scripts.design_coverage import FAMILIES, Sample, Scenario

SAMPLES = 24
ROWS = 2000
METRICS = ("accuracy", "recall", "precision", "f1", "brier", "calibration_slope")
R_PROGRAM = """
suppressMessages(library(survey))
every <- read.csv(file("stdin"))
for (rows in split(every, every$sample)) {
  design <- svydesign(ids = ~cluster, weights = ~weight, data = rows)
  share <- function(of, among) confint(svyciprop(of, among, method = "beta"))
  ends <- function(estimate) confint(estimate, df = degf(design))
  fit <- svyglm(actual ~ qlogis(pmin(pmax(score, 1e-6), 1 - 1e-6)), design, family = quasibinomial)
  cat(share(~right, design), share(~said, subset(design, actual == 1)), share(~actual, subset(design, said == 1)),
      ends(svyratio(~I(actual * said), ~I((actual + said) / 2), design)), ends(svymean(~I((actual - score)^2), design)),
      confint(fit)[2, ], ends(svymean(~gain, design)), "")
}
"""


def as_frame(number: int, sample: Sample) -> pd.DataFrame:
    """Class 0 is the positive one."""
    actual, said, other = (
        each == 0 for each in (sample.actual, *(model.argmax(axis=1) for model in sample.models[:2]))
    )
    flags = pd.DataFrame({"actual": actual, "said": said, "right": actual == said, "other": actual == other})
    return flags.astype(int).assign(
        sample=number,
        score=sample.models[0][:, 0],
        gain=lambda rows: rows.other - rows.right,
        weight=1.0 if sample.weights is None else sample.weights,
        cluster=np.arange(len(actual)) if sample.clusters is None else sample.clusters,
    )


def own_intervals(sample: Sample) -> list[tuple[float, float]]:
    design = Design.of_rows(sample.weights, True, sample.clusters)
    first, second = sample.evidence(0, design), sample.evidence(1, design)
    change = paired_change(find_metric("accuracy"), sample.paired(0, 1, design), first, second)
    return [*(interval(find_metric(name), first) for name in METRICS), (change.low, change.high)]


def main() -> None:
    random = np.random.default_rng(3)
    scenarios = [Scenario.drawn(FAMILIES[1 + number % 3], number, random) for number in range(SAMPLES)]
    samples = [replace(scenario, classes=2, rows=ROWS).sample(random) for scenario in scenarios]
    rows = pd.concat([as_frame(number, sample) for number, sample in enumerate(samples)]).to_csv(index=False)
    printed = subprocess.run(["Rscript", "-e", R_PROGRAM], input=rows, capture_output=True, text=True, check=True)
    theirs = np.array(printed.stdout.split(), dtype=float).reshape(SAMPLES, -1, 2)
    ratios = np.diff([own_intervals(sample) for sample in samples])[..., 0] / np.diff(theirs)[..., 0]
    print("| Interval | Narrowest | Median | Widest |\n|---|---|---|---|")
    for name, found in zip((*METRICS, "change in accuracy"), ratios.T, strict=True):
        print(f"| {name} | {found.min():.2f} | {np.median(found):.2f} | {found.max():.2f} |")


if __name__ == "__main__":
    main()
