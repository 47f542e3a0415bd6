"""Something worth saying, unasked, about the model, the labels or the file."""

from collections.abc import Iterable

from confmat.structs import Keyed

BY_COST = ("no-prediction", "unknown-predictions", "errors-gather", "weak-classes", "confused-pair")
"""These each account for some of the errors, and the one that accounts for most comes first."""
MOST_SERIOUS_FIRST = (
    "edited",
    "several-runs",
    "prose-answers",
    "worse-than-chance",
    "no-better-than-baseline",
    "entities-never-found",
    "token-accuracy",
    "never-predicted",
    "unequal-slices",
    "malformed-rows",
    "unread-files",
    "unmatched-predictions",
    "unscored-samples",
    "marked-wrong",
    "partial-credit",
    "disagrees-with-file",
    "guessed-truth",
    "assumed-orientation",
    "possible-runs",
    "possible-batches",
    *BY_COST,
    "skipped-rows",
    "summary-rows",
    "missing-scores",
    "similar-labels",
    "missing-like-label",
    "miscalibrated",
    "imbalanced",
    "small-sample",
    "depends-on-positive",
    "repeated-cases",
    "extracted-answers",
    "merged-spellings",
    "multi-label",
    "several-models",
    "several-sheets",
    "decided-by-score",
    "weighted",
)


class Finding(Keyed):
    id: str
    text: str
    cost: float = 0
    """The errors that it accounts for."""

    def _key(self) -> tuple[object, ...]:
        return self.id, self.text

    def __repr__(self) -> str:
        return f"Finding(id={self.id!r}, text={self.text!r})"


def by_seriousness(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    def rank(finding: Finding) -> tuple[int, float]:
        return MOST_SERIOUS_FIRST.index(BY_COST[0] if finding.id in BY_COST else finding.id), -finding.cost

    return tuple(sorted(findings, key=rank))
