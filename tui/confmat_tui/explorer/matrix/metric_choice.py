"""Which metrics earn a line beside the matrix."""

from collections.abc import Sequence

from confmat.analysis.results import Results
from confmat.metrics import Metric, find_metric

# In the order in which they earn a line.
_OF_A_CLASS = "precision recall f1 specificity npv average_precision fpr fnr f2 jaccard lr_positive lift prevalence"
_BINARY = (
    "accuracy balanced_accuracy mcc kappa roc_auc macro_f1 brier log_loss informedness markedness g_mean error_rate"
)
_MANY = (
    "accuracy balanced_accuracy macro_f1 mcc kappa macro_precision macro_recall weighted_f1 roc_auc top_2_accuracy"
    " log_loss calibration_error average_precision brier error_rate micro_f1 weighted_precision"
)
_LABEL_SETS = "accuracy hamming_loss micro_f1 macro_f1 samples_f1 weighted_f1 micro_precision micro_recall"


def is_binary(results: Results) -> bool:
    return results.counts_evidence.negative is not None and not results.is_multi_label


def chosen_metrics(results: Results, lines: int, only: Sequence[str], pinned: Metric | None) -> list[list[Metric]]:
    """Those that depend on the positive class, and the others, to fit in so many lines with their headings."""
    overall = _LABEL_SETS if results.is_multi_label else _BINARY if is_binary(results) else _MANY
    names = only or [*(_OF_A_CLASS.split() if results.positive is not None else ()), *overall.split()]
    kept = [pinned] if pinned and not only else []
    candidates = dict.fromkeys([*(metric for metric in map(find_metric, names) if _applies(metric, results)), *kept])
    parts = [[metric for metric in candidates if _of_the_class(metric, results) == first] for first in (True, False)]
    room = lines - sum(map(bool, parts)) - (lines > 12 and all(parts))
    first_size = min(len(parts[0]), max((room + 1) // 2, room - len(parts[1])))
    chosen = []
    for part, size in zip(parts, (first_size, room - first_size), strict=True):
        late = [metric for metric in kept if metric in part[size:]]
        chosen.append([*part[: max(0, size - len(late))], *late])
    return chosen


def _of_the_class(metric: Metric, results: Results) -> bool:
    if not metric.needs_scores:
        return metric.depends_on_positive(results.counts_evidence)
    if results.positive is None or results.selection.has_only_confidence:
        return False
    # Among many classes a score metric is of the positive class against the rest, unless it ranks them all.
    return metric.id == "average_precision" if is_binary(results) else not metric.id.startswith("top_")


def _applies(metric: Metric, results: Results) -> bool:
    """Judged without the scores themselves, which may still be loading."""
    if not metric.needs_scores:
        return metric.lacks(results.counts_evidence) is None
    if metric.id in results.saved_metrics:
        return True
    if not results.has_scores or results.selection.has_only_confidence:
        return results.has_scores and metric.id == "calibration_error"
    scoring = results.selection.rows.scoring
    return metric.id not in ("brier", "log_loss", "calibration_error") or bool(scoring and scoring.probabilities)
