"""Finds the slip behind a wrong number, by trying the usual slips on the same counts.

The explanations speak of counts and never of another metric, which the learner may not have met.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from confmat.explain.notes import in_sentence
from confmat.metrics import Evidence, Metric, find_metric, measure
from confmat.text import format_count, quoted

COUNTS = {
    "tp": "the hits",
    "fn": "the misses",
    "fp": "the false alarms",
    "tn": "the true negatives",
    "positives": "all that really are {}",
    "predicted_positives": "all that were called {}",
    "negatives": "all that are not {}",
    "predicted_negatives": "all that were not called {}",
    "n": "all the cases",
    "correct": "all the right answers",
    "errors": "all the wrong answers",
}
_OF_ANY_MATRIX = ("n", "correct", "errors")
_SUMS = {
    "positives": ("tp", "fn"),
    "negatives": ("tn", "fp"),
    "predicted_positives": ("tp", "fp"),
    "predicted_negatives": ("tn", "fn"),
}
_FRACTIONS = {
    "precision": ("tp", "predicted_positives"),
    "recall": ("tp", "positives"),
    "specificity": ("tn", "negatives"),
    "npv": ("tn", "predicted_negatives"),
    "accuracy": ("correct", "n"),
    "error_rate": ("errors", "n"),
    "fpr": ("fp", "negatives"),
    "fnr": ("fn", "positives"),
    "prevalence": ("positives", "n"),
}
_DUST = 1e-9
Slip = tuple[float, str]
"""The number that a slip leads to, and what to say about it."""


def is_count(name: str) -> bool:
    return name in COUNTS


def amount(evidence: Evidence, name: str) -> float | None:
    """A count or a metric, by name."""
    if name in _OF_ANY_MATRIX:
        return float(getattr(evidence.tally, name))
    return float(getattr(evidence.outcomes, name)) if is_count(name) else measure(find_metric(name), evidence).value


def _counts(evidence: Evidence) -> dict[str, float]:
    return {name: amount(evidence, name) or 0.0 for name in (_OF_ANY_MATRIX if evidence.positive is None else COUNTS)}


def _words(evidence: Evidence, name: str) -> str:
    return COUNTS[name].format(quoted(evidence.positive or "", 24))


def count_mistake(evidence: Evidence, name: str, typed: float) -> str | None:
    counts = _counts(evidence)
    if math.isclose(typed, counts[name], abs_tol=0.005):
        return None
    shown = {key: format_count(count) for key, count in counts.items()}
    way, slips = f"You want {_words(evidence, name)}.", []
    if name in _SUMS:
        way = f"You want {_words(evidence, name)}: {' + '.join(_SUMS[name]).upper()}."
    elif total := next((total for total, parts in _SUMS.items() if name in parts), None):
        other = next(part for part in _SUMS[total] if part != name)
        way = f"{name.upper()} and the {shown[other]} beside it must add up to {shown[total]}."
        slips = [(counts[total] + counts[other], "You added where you should take away.")]
    slips += [(count, f"{shown[key]} counts {_words(evidence, key)}.") for key, count in counts.items()]
    found = next((text for value, text in slips if math.isclose(typed, value, abs_tol=0.005)), None)
    return f"{found or ('Too many.' if typed > counts[name] else 'Too few.')} {way}"


def _agrees(typed: float, value: float) -> bool:
    """To two decimals, rounded or cut short. But nearly perfect is not perfect, and nearly nothing is not nothing."""
    if typed in (0, 1):
        return abs(typed - value) < _DUST
    return abs(typed - value) < 0.005 + _DUST or abs(typed - math.trunc(value * 100) / 100) < _DUST


def metric_mistake(evidence: Evidence, name: str, typed: float) -> str | None:
    metric, value = find_metric(name), amount(evidence, name)
    assert value is not None
    share = typed / 100 if metric.high == 1 and 1 < typed <= 100 else typed
    if _agrees(share, value):
        return None
    if metric.id in _FRACTIONS:
        top, bottom = _FRACTIONS[metric.id]
        if typed > 1 and typed == amount(evidence, top):
            return f"That counts {_words(evidence, top)}. Now divide by {_words(evidence, bottom)}."
    slips = [slip for slip in _slips(evidence, metric) if _agrees(share, slip[0]) or _agrees(typed, slip[0])]
    if slips:
        return min(slips, key=lambda slip: abs(slip[0] - typed) > _DUST)[1]
    if abs(share - value) < 0.05:
        return "Close. Give two decimals, or type the fraction itself."
    return f"Too {'high' if share > value else 'low'}. {_recipe(evidence, metric)}"


def _recipe(evidence: Evidence, metric: Metric) -> str:
    if metric.id not in _FRACTIONS:
        return f"{metric.name} = {metric.formula}."
    top, bottom = (_words(evidence, part) for part in _FRACTIONS[metric.id])
    return f"Divide {top} by {bottom}."


def _slips(evidence: Evidence, metric: Metric) -> Iterator[Slip]:
    if metric.id in _FRACTIONS:
        yield from _fraction_slips(evidence, metric)
    elif metric.id == "f1":
        yield from _f1_slips(evidence)
    elif metric.id.startswith("macro_") or metric.id == "balanced_accuracy":
        pooled = amount(evidence, metric.id.replace("macro", "weighted").replace("balanced_", ""))
        if pooled is not None:
            yield pooled, "That gives large classes more say. Here each class counts once, whatever its size."
        size = int(evidence.tally.classes.occurring.sum())
        yield (amount(evidence, metric.id) or 0) * size, f"That is the sum. Now divide by the {size} classes."


def _fraction_slips(evidence: Evidence, metric: Metric) -> Iterator[Slip]:
    counts, (top, bottom) = _counts(evidence), _FRACTIONS[metric.id]

    def slip(above: str, below: str, text: str) -> Iterator[Slip]:
        if counts.get(below) and above in counts:
            fraction = f"{format_count(counts[above])} / {format_count(counts[below])}"
            yield counts[above] / counts[below], f"That is {fraction}{text}"

    def words(name: str) -> str:
        return _words(evidence, name)

    for below in (*_SUMS, "n", "errors", "fn", "fp"):
        if below not in (top, bottom):
            yield from slip(top, below, f": you divided by {words(below)}. Divide by {words(bottom)}.")
    for above in _SUMS.get(bottom, ("errors", "correct", "tp", "tn")):
        yield from slip(above, bottom, f": you put {words(above)} on top. Use {words(top)}.")
    yield from slip(bottom, top, f", upside down. Put {words(top)} on top.")
    for above, below in _FRACTIONS.values():
        yield from slip(above, below, f", not {in_sentence(metric)}. {_recipe(evidence, metric)}")


def _f1_slips(evidence: Evidence) -> Iterator[Slip]:
    precision, recall, jaccard = (amount(evidence, name) or 0 for name in ("precision", "recall", "jaccard"))
    yield (precision + recall) / 2, "That is the plain average of precision and recall. F1 is nearer the lower one."
    yield jaccard, "You counted the hits once. F1 doubles TP, above the line and below it."
    yield precision, "That is precision, which leaves out the misses. F1 has both FP and FN below the line."
    yield recall, "That is recall, which leaves out the false alarms. F1 has both FP and FN below the line."
    yield precision * recall, "That is precision times recall. Double it, then divide by their sum."
    yield amount(evidence, "accuracy") or 0, "That is accuracy. F1 leaves the true negatives out."
