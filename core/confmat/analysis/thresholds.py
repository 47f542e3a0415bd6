"""Choosing the threshold for a goal, such as the best recall given `precision>=0.8`."""

from __future__ import annotations

import math
import re
import weakref
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from confmat.analysis.results import AnyResults, Results
from confmat.analysis.tabulation import Tabulation, Threshold, Tuning
from confmat.caching import cached_on_owner
from confmat.errors import InputError, Option
from confmat.explain.notes import in_sentence
from confmat.matrix import ConfusionMatrix
from confmat.metrics import Outcomes, find_metric
from confmat.metrics.curves.goals import ALERTS, COVERAGE, KEPT_ACCURACY, Goal, Limit, Quantity, cost
from confmat.metrics.curves.tuning import Tuner
from confmat.reading.values import as_count
from confmat.records.fields import finite
from confmat.records.thresholds import Achieved, ThresholdChoice
from confmat.structs import replace
from confmat.text import format_value, quoted

_TERM = re.compile(r"([^<>=]+?)\s*(>=|<=|>|<|=)\s*([^<>=]+)")
_SEPARATOR = re.compile(r",\s*(?=[^\d\s])|\s+and\s+")
_COSTS = {"fn": 0, "miss": 0, "fp": 1, "false_alarm": 1, "false alarm": 1}
_OF_CONFIDENCE = {"coverage": COVERAGE, "accuracy": KEPT_ACCURACY, "kept_accuracy": KEPT_ACCURACY}


def parse_goal(best: str, given: Sequence[str] = (), is_confidence: bool = False) -> Goal:
    """`best` is a metric or "cost". `given` has limits such as "precision>=0.8" or "alerts<=100", and the costs."""
    terms = [_term(part) for text in given for part in _SEPARATOR.split(text)]
    limits = [_limit(*term, is_confidence) for term in terms if term[1] != "="]
    prices = {_COSTS[name]: _number(written) for name, operator, written in terms if operator == "="}
    if best.strip().lower() != "cost" or is_confidence:
        if prices and not is_confidence:
            raise InputError("The costs of errors go with ", Option("best", "cost"), ".")
        return Goal(_quantity(best, is_confidence), limits)
    if len(prices) < 2 or min(prices.values()) < 0 or not max(prices.values()):
        raise InputError("Give two costs of 0 or more, for a miss and a false alarm: ", Option("given", "fn=10,fp=1"))
    return Goal(cost(prices[0], prices[1]), limits)


def _term(text: str) -> tuple[str, str, str]:
    found = _TERM.fullmatch(text.strip().replace("≥", ">=").replace("≤", "<=")) if len(text) < 200 else None
    if found is None or (found[2] == "=" and found[1].lower() not in _COSTS):
        raise InputError(
            f"{quoted(text)} is no limit. Write one such as 'precision>=0.8' or 'alerts<=100', or costs such as"
            " 'fn=10,fp=1'. In a shell, it needs the quotes."
        )
    return found[1].lower(), found[2], found[3].strip()


def _number(written: str) -> float:
    number = as_count(written)
    if number is None:
        raise InputError(f"{quoted(written)} is not a number. Write one such as 0.9, or 90%.")
    return number


def _limit(name: str, operator: str, written: str, is_confidence: bool) -> Limit:
    if name == ALERTS.id and written.endswith("%"):
        name = "selection_rate"
    quantity, number = _quantity(name, is_confidence), _number(written)
    low, high = 0.0, math.inf if quantity.is_total else 1.0
    if not quantity.is_total and not is_confidence:
        low, high = find_metric(name).low, find_metric(name).high
    if not low <= number <= high:
        hint = f" For a percentage, write {written}%." if high == 1 < number <= 100 else ""
        raise InputError(f"A limit on {quantity.name} must be from {low:g} to {high:g}.{hint}")
    return Limit(quantity, operator, number)


def _quantity(name: str, is_confidence: bool) -> Quantity:
    key = name.strip().lower().replace(" ", "_")
    if is_confidence:
        if key not in _OF_CONFIDENCE:
            raise InputError(
                "These scores are a confidence, so a threshold trades coverage against the accuracy of the answers"
                " that are kept. Ask for the best coverage given 'accuracy>=0.9', or the other way round."
            )
        return _OF_CONFIDENCE[key]
    if key == ALERTS.id:
        return ALERTS
    metric = find_metric(name)
    if metric.of_outcomes(Outcomes(*np.ones((4, 1)))) is None:
        raise InputError(f"{metric.name} cannot be traced across thresholds. Try f1, mcc or informedness.")
    return Quantity(metric.id, in_sentence(metric), metric.of_outcomes, metric.higher_is_better)


def at_best_threshold(results: AnyResults, goal: Goal) -> AnyResults:
    """The results at the best threshold for the goal. `threshold_choice` then says what that achieves."""
    tuner = _tuner(results)
    threshold = tuner.best(goal)
    if threshold is None:
        raise InputError(_why_none(goal, tuner.reach()))
    tuned = results.at_threshold(threshold)
    assert tuned.tabulation.threshold is not None
    tuning = Tuning(goal, weakref.ref(tuned.selection), tuned.positive)
    return tuned.retabulated(threshold=replace(tuned.tabulation.threshold, tuning=tuning))


def threshold_choice(results: Results) -> ThresholdChoice | None:
    """How the threshold on show was chosen. None after a flip, a filter or an edit, when its values no longer hold."""
    if results.saved is not None:
        return results.saved.threshold_choice
    threshold = _tuned_threshold(results)
    if threshold is None or threshold.tuning is None or results.groups or threshold.tuning.positive != results.positive:
        return None
    return _choice(threshold.tuning, threshold.value, threshold.owner)


def is_tuned(results: Results) -> bool:
    """True if the threshold was chosen on these very rows, which flatters their counts."""
    return (results.saved.threshold_choice if results.saved else _tuned_threshold(results)) is not None


def held_out_matrices(results: Results) -> list[ConfusionMatrix]:
    """The matrix of each repeat of the threshold's cross-validation. Empty where that gives no matrix."""
    threshold = _tuned_threshold(results)
    if threshold is None or threshold.tuning is None or results.groups or results.selection.has_only_confidence:
        return []
    positive, _, _, held_out = _cross_validation(threshold.tuning, threshold.value, threshold.owner)
    matrix, none = results.matrix, len(results.matrix)
    yes, no = matrix.index(positive), matrix.index(matrix.negative_of(positive) or "")
    cells = [yes, yes, yes, no, no, no], [yes, no, none, yes, no, none]
    counts = (
        (each.tp, each.dismissed, each.stray_positives, each.fp, each.tn, each.stray_negatives) for each in held_out
    )
    return [matrix.with_counts(*cells, each) for each in counts]


def _tuned_threshold(results: Results) -> Threshold | None:
    threshold = results.tabulation.threshold
    if threshold is None or threshold.tuning is None or results.edit is not None:
        return None
    return threshold if threshold.tuning.selection() is results.selection else None


class _CrossValidation(NamedTuple):
    positive: str
    """The class that the counts are for."""
    is_confidence: bool
    here: Outcomes
    held_out: list[Outcomes]


@cached_on_owner
def _cross_validation(tuning: Tuning, threshold: float, owner: str) -> _CrossValidation:
    """It takes a hundred searches to cross-validate one, so that waits until the values are wanted."""
    selection = tuning.selection()
    assert selection is not None
    tuned = Results(Tabulation(selection, Threshold(threshold, owner)), tuning.positive)
    tuner = _tuner(tuned)
    held_out = tuner.held_out(tuning.goal, threshold)
    return _CrossValidation(tuned.positive or owner, tuner.scores.confidence, tuner.at(threshold), held_out)


@cached_on_owner
def _choice(tuning: Tuning, threshold: float, owner: str) -> ThresholdChoice:
    goal, (_, is_confidence, here, held_out) = tuning.goal, _cross_validation(tuning, threshold, owner)
    usual = [COVERAGE, KEPT_ACCURACY]
    if not is_confidence:
        usual = [_quantity("recall", False), _quantity("precision", False), ALERTS]
    values = {each.id: _achieved(each, here, held_out) for each in (*goal.quantities, *usual)}
    missed = [str(limit) for limit in goal.limits if _misses(limit, values[limit.quantity.id].cross_validated)]
    return ThresholdChoice(str(goal), threshold, list(values.values()), missed)


def _tuner(results: Results) -> Tuner:
    undecided = results.at_threshold(0.0)  # Any threshold shows which rows have no score, and refuses a file without.
    scores, owner, matrix = results.selection.scores, results.threshold_owner, undecided.matrix
    assert scores is not None
    if scores.confidence:
        return Tuner(scores, owner)
    if undecided.is_one_against_rest and undecided.positive != results.positive:
        if results.positive is not None:
            raise InputError(f"A threshold for {quoted(results.positive)} needs a score for it, and there is none.")
        if len(scores.owners) > 1:
            raise InputError("A threshold decides one class against the rest. Name it with ", Option("positive"), ".")
    of_owner = matrix.count(matrix.index(owner), len(matrix))
    return Tuner(scores, owner, undecided.positive != owner, (of_owner, matrix.unanswered - of_owner))


def _achieved(quantity: Quantity, here: Outcomes, held_out: Sequence[Outcomes]) -> Achieved:
    repeats = [value for counts in held_out if (value := finite(float(quantity.of_outcomes(counts)))) is not None]
    mean = sum(repeats) / len(repeats) if repeats else None
    return Achieved(quantity.id, quantity.name, quantity.is_total, finite(float(quantity.of_outcomes(here))), mean)


def _misses(limit: Limit, value: float | None) -> bool:
    """True if the value is on the wrong side of the limit by as much as would show."""
    if value is None:
        return False
    shortfall = limit.number - value if ">" in limit.operator else value - limit.number
    return shortfall >= (0.5 if limit.quantity.is_total else 0.0005)


def _why_none(goal: Goal, counts: Outcomes) -> str:
    for limit in goal.limits:
        values = np.asarray(limit.quantity.of_outcomes(counts))
        if limit.shortfalls(counts).min() > 0 and not np.isnan(values).all():
            nearest = np.nanmax(values) if ">" in limit.operator else np.nanmin(values)
            return f"No threshold reaches {limit}. The nearest is {format_value(float(nearest))}."
    if len(goal.limits) > 1:
        return f"No threshold reaches {' and '.join(map(str, goal.limits))} at once."
    return f"No threshold gives {goal}, because it is undefined for these cases."
