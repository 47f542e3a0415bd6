"""Finds the mistake behind a wrong number, by trying the usual mistakes on the same counts.

The explanations speak of counts, and of no metric that the learner may not have met yet.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from confmat.explain.notes import in_sentence
from confmat.metrics import Evidence, Metric, find_metric, measure
from confmat.text import format_count, quoted

COUNTS = {
    "tp": "the hits",
    "fn": "the misses",
    "fp": "the false alarms",
    "tn": "the true negatives",
    "positives": "the cases that really are {}",
    "predicted_positives": "the cases that were called {}",
    "negatives": "the cases that are not {}",
    "predicted_negatives": "the cases that were not called {}",
    "n": "all the cases",
    "correct": "the right answers",
    "errors": "the wrong answers",
}
"""The name of each count, and the count in words. The braces stand for the positive class."""
COUNTS_OF_ANY_MATRIX = ("n", "correct", "errors")
"""The counts that need no positive class."""

_TOTALS = {
    "positives": ("tp", "fn"),
    "negatives": ("tn", "fp"),
    "predicted_positives": ("tp", "fp"),
    "predicted_negatives": ("tn", "fn"),
}
_AMONG_MANY_CLASSES = {
    "tp": "Read the cell where the {0} row meets the {0} column.",
    "fn": "Add up the {0} row, leaving out the {1}.",
    "fp": "Add up the {0} column, leaving out the {1}.",
    "tn": "Add up the cells that are in neither the {0} row nor the {0} column.",
    "positives": "Add up the {0} row.",
    "negatives": "Add up every row but the {0} row.",
    "predicted_positives": "Add up the {0} column.",
    "predicted_negatives": "Add up every column but the {0} column.",
}
"""How to find each count where it is spread over several cells. The braces stand for the class and its hits."""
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
_ROUNDING_ERROR = 1e-9
_HALF_A_HUNDREDTH = 0.005


class _Mistake(NamedTuple):
    leads_to: float
    explanation: str


def is_count(name: str) -> bool:
    return name in COUNTS


def value_of(evidence: Evidence, name: str) -> float | None:
    """The count or the metric with this name. None if the metric is undefined."""
    if name in COUNTS_OF_ANY_MATRIX:
        return float(getattr(evidence.tally, name))
    if is_count(name):
        return float(getattr(evidence.outcomes, name))
    return measure(find_metric(name), evidence).value


def agrees(typed: float, value: float) -> bool:
    """True if it is right to two decimals, rounded or cut short. Exactly 0 and exactly 1 must be exactly right."""
    if typed in (0, 1):
        return abs(typed - value) < _ROUNDING_ERROR
    is_rounded = abs(typed - value) < _HALF_A_HUNDREDTH + _ROUNDING_ERROR
    return is_rounded or abs(typed - math.trunc(value * 100) / 100) < _ROUNDING_ERROR


def count_mistake(evidence: Evidence, name: str, typed: float) -> str | None:
    """What is wrong with `typed` as this count. None if it is right."""
    counts = _counts(evidence)
    if math.isclose(typed, counts[name], abs_tol=_HALF_A_HUNDREDTH):
        return None
    mistakes = [_Mistake(count, f"You have counted {_in_words(evidence, key)}.") for key, count in counts.items()]
    method = f"You need {_in_words(evidence, name)}."
    total = next((total for total, cells in _TOTALS.items() if name in cells), None)
    if evidence.matrix.pair is None and name in _AMONG_MANY_CLASSES:
        method = _AMONG_MANY_CLASSES[name].format(quoted(evidence.positive or "", 24), format_count(counts["tp"]))
    elif name in _TOTALS:
        method = f"You need {_in_words(evidence, name)}, which is {' + '.join(_TOTALS[name]).upper()}."
    elif total is not None:
        other = next(cell for cell in _TOTALS[total] if cell != name)
        others = f"{format_count(counts[other])} {COUNTS[other].removeprefix('the ')}"
        method += f" Together with the {others}, they make {format_count(counts[total])}."
        mistakes.insert(0, _Mistake(counts[total] + counts[other], "You added where you should take away."))
    for mistake in mistakes:
        if math.isclose(typed, mistake.leads_to, abs_tol=_HALF_A_HUNDREDTH):
            return f"{mistake.explanation} {method}"
    return f"That is too {'many' if typed > counts[name] else 'few'}. {method}"


def metric_mistake(evidence: Evidence, name: str, typed: float) -> str | None:
    """What is wrong with `typed` as this metric. None if it is right. A typed 75 may mean 75%."""
    metric, value = find_metric(name), value_of(evidence, name)
    assert value is not None
    share = typed / 100 if metric.high == 1 and 1 < typed <= 100 else typed
    if agrees(share, value):
        return None
    if metric.id in _FRACTIONS:
        top, bottom = _FRACTIONS[metric.id]
        if typed > 1 and typed == value_of(evidence, top):
            return f"You have counted {_in_words(evidence, top)}. Now divide by {_in_words(evidence, bottom)}."
    mistakes = [each for each in _mistakes(evidence, metric) if agrees(share, each[0]) or agrees(typed, each[0])]
    if mistakes:
        exact_first = sorted(mistakes, key=lambda mistake: abs(mistake.leads_to - typed) > _ROUNDING_ERROR)
        return exact_first[0].explanation
    if abs(share - value) < 0.05:
        return "That is close. Give two decimals, or type the calculation itself."
    return f"That is too {'high' if share > value else 'low'}. {_method(evidence, metric)}"


def _counts(evidence: Evidence) -> dict[str, float]:
    names = COUNTS_OF_ANY_MATRIX if evidence.positive is None else COUNTS
    return {name: value_of(evidence, name) or 0.0 for name in names}


def _in_words(evidence: Evidence, name: str) -> str:
    return COUNTS[name].format(quoted(evidence.positive or "", 24))


def _method(evidence: Evidence, metric: Metric) -> str:
    if metric.id not in _FRACTIONS:
        return f"{metric.name} = {metric.formula}."
    top, bottom = (_in_words(evidence, part) for part in _FRACTIONS[metric.id])
    return f"Divide {top} by {bottom}."


def _mistakes(evidence: Evidence, metric: Metric) -> Iterator[_Mistake]:
    if metric.id in _FRACTIONS:
        yield from _fraction_mistakes(evidence, metric)
    elif metric.id == "f1":
        yield from _f1_mistakes(evidence)
    elif metric.id.startswith("macro_") or metric.id == "balanced_accuracy":
        yield from _average_mistakes(evidence, metric)


def _fraction_mistakes(evidence: Evidence, metric: Metric) -> Iterator[_Mistake]:
    counts, (top, bottom) = _counts(evidence), _FRACTIONS[metric.id]

    def fraction(above: str, below: str, explanation: str) -> Iterator[_Mistake]:
        if counts.get(below) and above in counts:
            shown = f"{format_count(counts[above])} / {format_count(counts[below])}"
            yield _Mistake(counts[above] / counts[below], f"That is {shown}{explanation}")

    def words(name: str) -> str:
        return _in_words(evidence, name)

    for below in (*_TOTALS, "n", "errors", "fn", "fp"):
        if below not in (top, bottom):
            yield from fraction(top, below, f". You divided by {words(below)}. Divide by {words(bottom)} instead.")
    for above in _TOTALS.get(bottom, ("errors", "correct", "tp", "tn")):
        yield from fraction(above, bottom, f". You put {words(above)} on top. Put {words(top)} there instead.")
    yield from fraction(bottom, top, f", which is upside down. Put {words(top)} on top.")
    for above, below in _FRACTIONS.values():
        yield from fraction(above, below, f", which is not {in_sentence(metric)}. {_method(evidence, metric)}")


def _f1_mistakes(evidence: Evidence) -> Iterator[_Mistake]:
    precision, recall, jaccard, accuracy = (
        value_of(evidence, name) or 0 for name in ("precision", "recall", "jaccard", "accuracy")
    )
    yield _Mistake(
        (precision + recall) / 2, "That is the plain average of precision and recall. F1 is nearer to the lower one."
    )
    yield _Mistake(jaccard, "You counted the hits once. F1 doubles TP, both above the line and below it.")
    yield _Mistake(precision, "That is precision, which leaves out the misses. F1 needs recall too.")
    yield _Mistake(recall, "That is recall, which leaves out the false alarms. F1 needs precision too.")
    yield _Mistake(precision * recall, "That is precision times recall. Double it, and then divide by their sum.")
    yield _Mistake((value_of(evidence, "f1") or 0) / 2, "That is half of F1. Remember to multiply by 2.")
    yield _Mistake(accuracy, "That is accuracy. F1 leaves the true negatives out.")


def _average_mistakes(evidence: Evidence, metric: Metric) -> Iterator[_Mistake]:
    by_size = value_of(evidence, metric.id.replace("macro", "weighted").replace("balanced_", ""))
    if by_size is not None:
        yield _Mistake(by_size, "That gives large classes more say. Here each class counts once, whatever its size.")
    classes = int(evidence.tally.classes.occurring.sum())
    total = (value_of(evidence, metric.id) or 0) * classes
    yield _Mistake(total, f"That is the sum. Now divide it by the number of classes, which is {classes}.")
