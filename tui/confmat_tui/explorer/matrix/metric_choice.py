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
_OF_CALIBRATION = ("calibration_error", "calibration_slope", "observed_over_expected")
_LABEL_SETS = "accuracy hamming_loss micro_f1 macro_f1 samples_f1 weighted_f1 micro_precision micro_recall"


def is_binary(results: Results) -> bool:
    return results.counts_evidence.negative is not None and not results.is_multi_label


def chosen_metrics(
    results: Results, height: int, only: Sequence[str], pinned: Metric | None
) -> tuple[list[Metric], list[Metric]]:
    """The metrics that depend on the positive class, and the others: as many as fit, with a heading for each group."""
    if only:
        pinned = None
    candidates = [metric for metric in map(find_metric, only or _usual(results)) if _applies(metric, results)]
    if pinned is not None and pinned not in candidates:
        candidates.append(pinned)
    of_class = [metric for metric in candidates if _is_of_the_class(metric, results)]
    overall = [metric for metric in candidates if metric not in of_class]
    room = height - bool(of_class) - bool(overall)
    if of_class and overall and height > 12:
        room -= 1  # For a blank line between them.
    first_size = min(len(of_class), max((room + 1) // 2, room - len(overall)))
    return _first(of_class, first_size, pinned), _first(overall, room - first_size, pinned)


def _usual(results: Results) -> list[str]:
    overall = _BINARY if is_binary(results) else _MANY
    if results.is_multi_label:
        overall = _LABEL_SETS
    return (overall if results.positive is None else f"{_OF_A_CLASS} {overall}").split()


def _first(metrics: list[Metric], size: int, pinned: Metric | None) -> list[Metric]:
    """The first few. A pinned metric that would be left out takes the last line."""
    if pinned is not None and pinned in metrics[size:]:
        return [*metrics[: max(0, size - 1)], pinned]
    return metrics[: max(0, size)]


def _is_of_the_class(metric: Metric, results: Results) -> bool:
    if not metric.needs_scores:
        return metric.depends_on_positive(results.counts_evidence)
    if results.positive is None or results.selection.has_only_confidence:
        return False
    # Among many classes a score metric is of the positive class against the rest, unless it ranks them all.
    if is_binary(results):
        return metric.id in ("average_precision", "observed_over_expected")
    return not metric.id.startswith(("top_", "classwise_"))


def _applies(metric: Metric, results: Results) -> bool:
    """True if the metric has a value here. It does not read the scores, which may still be loading."""
    if not metric.needs_scores:
        return metric.lacks(results.counts_evidence) is None
    if metric.id in results.saved_metrics:
        return True
    if not results.has_scores or results.selection.has_only_confidence:
        return results.has_scores and metric.id in _OF_CALIBRATION
    scoring = results.selection.rows.scoring
    return metric.id not in ("brier", "log_loss", *_OF_CALIBRATION) or bool(scoring and scoring.probabilities)
