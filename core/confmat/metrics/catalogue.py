"""Every metric, and how to find one."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from confmat.errors import InputError, Option, did_you_mean
from confmat.metrics.definitions.agreement import AGREEMENT
from confmat.metrics.definitions.averages import KINDS, average
from confmat.metrics.definitions.calibration_metrics import (
    CALIBRATION_ERROR,
    CALIBRATION_SLOPE,
    CLASSWISE_CALIBRATION_ERROR,
    OBSERVED_OVER_EXPECTED,
)
from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.metrics.definitions.combined import COMBINED, F1, f_beta
from confmat.metrics.definitions.entity_metrics import ENTITY_METRICS
from confmat.metrics.definitions.metric import Metric
from confmat.metrics.definitions.ordinal import LINEAR_KAPPA, QUADRATIC_KAPPA
from confmat.metrics.definitions.overall import ACCURACY, BALANCED_ACCURACY, ERROR_RATE, KAPPA, MCC, NO_INFORMATION_RATE
from confmat.metrics.definitions.probability_metrics import BRIER, LOG_LOSS
from confmat.metrics.definitions.rank_metrics import AVERAGE_PRECISION, ROC_AUC, top_k
from confmat.metrics.definitions.rates import ERROR_RATES, JACCARD, NPV, PRECISION, RECALL, SHARES, SPECIFICITY
from confmat.metrics.definitions.row_means import HAMMING_LOSS
from confmat.metrics.definitions.significance import SIGNIFICANCE
from confmat.metrics.evidence import Evidence
from confmat.text import quoted

CATALOGUE: tuple[Metric, ...] = (
    *(PRECISION, RECALL, F1, SPECIFICITY, NPV),
    *(ACCURACY, BALANCED_ACCURACY, MCC, KAPPA, ERROR_RATE, HAMMING_LOSS),
    *ENTITY_METRICS,
    *(ROC_AUC, AVERAGE_PRECISION, BRIER, LOG_LOSS, top_k(2), top_k(3), top_k(5)),
    *(CALIBRATION_ERROR, CALIBRATION_SLOPE, OBSERVED_OVER_EXPECTED, CLASSWISE_CALIBRATION_ERROR),
    *(*ERROR_RATES, f_beta(2.0), f_beta(0.5), JACCARD, *COMBINED, *SHARES),
    *(average(kind, base) for kind in KINDS for base in (PRECISION, RECALL, F1, JACCARD)),
    *(average(kind, base) for kind in KINDS[:3] for base in (SPECIFICITY, NPV)),
    *(LINEAR_KAPPA, QUADRATIC_KAPPA, *AGREEMENT, NO_INFORMATION_RATE, *SIGNIFICANCE),
)

_ALWAYS = (
    "entity_precision entity_recall entity_f1"
    " accuracy balanced_accuracy mcc kappa macro_precision macro_recall macro_f1 weighted_f1"
    " precision recall specificity npv f1 hamming_loss roc_auc average_precision brier log_loss"
)
_ALWAYS_FOR_LABEL_SETS = "micro_precision micro_recall micro_f1 samples_f1"


def _key(name: str) -> str:
    """Letter case and separators do not matter, except for a decimal point and the sign of LR+ and LR−."""
    signed = re.sub(r"^lr\s*[-−]$", "lrnegative", name.strip().casefold()).replace("+", "positive")
    return re.sub(r"[^a-z0-9.]|\.(?!\d)", "", signed.replace("é", "e"))


def _names(metric: Metric) -> tuple[str, ...]:
    return metric.id, metric.name, metric.short_name, *metric.synonyms


@cache
def _by_key() -> dict[str, Metric]:
    return {_key(name): metric for metric in CATALOGUE for name in _names(metric)}


def _look_up(key: str) -> Metric | None:
    if key in _by_key():
        return _by_key()[key]
    if (found := re.fullmatch(r"f(?:beta)?(\d{0,3}\.?\d{1,3})", key)) and float(found[1]):
        return f_beta(float(found[1]))
    if found := re.fullmatch(r"top([1-9]\d{0,4})(?:acc|accuracy)?", key):
        return top_k(int(found[1]))
    for kind in KINDS:
        if key.startswith(kind) or key.endswith(kind):
            base = _look_up(key.replace(kind, "", 1).removesuffix("score"))
            if isinstance(base, ClassMetric) and (base.low, base.high) == (0, 1):
                return average(kind, base)
    return _look_up(key.removesuffix("score")) if key.endswith("score") else None


@lru_cache(256)
def find_metric(name: str) -> Metric:
    """By id, name or synonym. Any `f<beta>`, `top_<k>_accuracy` or average of a rate is made on demand."""
    metric = _look_up(_key(name)) if len(name) < 100 else None
    if metric is None:
        names = [known for each in CATALOGUE for known in (*each.synonyms, each.id)]
        raise InputError(
            f"There is no metric {quoted(name)}.{did_you_mean(name, names)} ",
            Option("metric", "all"),
            " reports every one.",
        )
    return metric


def search_metrics(text: str) -> list[Metric]:
    """The exact match, then the metrics with every word in their names, then those with every word in their notes."""
    words = text.casefold().split()
    exact = _look_up(_key(text)) if len(text) < 100 else None
    named = [each for each in CATALOGUE if all(word in " ".join(_names(each)).casefold() for word in words)]
    noted = [each for each in CATALOGUE if all(word in f"{each.meaning} {each.use_when}".casefold() for word in words)]
    return list(dict.fromkeys([*([exact] if exact else []), *named, *noted]))


def available(evidence: Evidence) -> list[Metric]:
    """The metrics that apply to this kind of evidence. Some may still be undefined for its counts."""
    return [metric for metric in CATALOGUE if metric.lacks(evidence) is None]


def always_reported(evidence: Evidence) -> list[Metric]:
    ids = _ALWAYS if evidence.label_sets is None else f"{_ALWAYS} {_ALWAYS_FOR_LABEL_SETS}"
    applying = {metric.id: metric for metric in available(evidence)}
    return [applying[name] for name in ids.split() if name in applying]
