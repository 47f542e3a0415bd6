"""Something worth saying, unasked, about the model, the labels or the file."""

from collections.abc import Iterable
from dataclasses import dataclass

MOST_SERIOUS_FIRST = (
    "edited",
    "several-runs",
    "prose-answers",
    "worse-than-chance",
    "no-better-than-baseline",
    "never-predicted",
    "malformed-rows",
    "unmatched-predictions",
    "unscored-samples",
    "marked-wrong",
    "partial-credit",
    "disagrees-with-file",
    "assumed-orientation",
    "no-prediction",
    "unknown-predictions",
    "skipped-rows",
    "missing-scores",
    "similar-labels",
    "missing-like-label",
    "miscalibrated",
    "depends-on-positive",
    "imbalanced",
    "small-sample",
    "repeated-cases",
    "extracted-answers",
    "merged-spellings",
    "multi-label",
    "several-models",
    "several-sheets",
    "decided-by-score",
    "weighted",
)


@dataclass(frozen=True)
class Finding:
    id: str
    text: str


def by_seriousness(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: MOST_SERIOUS_FIRST.index(finding.id)))
