"""Which metrics fit a purpose and which would mislead, argued in the file's own numbers."""

from __future__ import annotations

from typing import Literal

import numpy as np

from confmat.errors import InputError
from confmat.explain.mistakes import value_of
from confmat.metrics import Evidence, Metric, baseline, find_metric, per_class
from confmat.prevalence import prevalence_of, with_prevalence
from confmat.structs import Frozen
from confmat.text import counted, format_count, format_percent, format_value, quoted

Costlier = Literal["miss", "false alarm", "neither"]
BALANCED_WITHIN = 0.2
"""Classes count as balanced while their sizes stray by at most this share of the mean, as 60 against 40 do."""


class Needs(Frozen):
    one_class: bool = True
    costlier: Costlier = "neither"
    balance_changes: bool = False


class Pick(Frozen):
    metric: Metric
    value: float | None
    why: str


class Advice(Frozen):
    fitting: tuple[Pick, ...]
    """The one to lead with comes first."""
    misleading: tuple[Pick, ...]


def advise(evidence: Evidence, needs: Needs) -> Advice:
    """The metrics that fit these needs and those that would mislead. The positive class is the one that matters."""
    if np.count_nonzero(evidence.matrix.actual_totals) < 2 and evidence.label_sets is None:
        raise InputError("Advice needs cases of at least two true classes.")
    # Between two classes, errors of unequal cost single one of them out.
    if needs.one_class or (_is_binary(evidence) and needs.costlier != "neither"):
        reasons = _for_one_class(evidence, needs)
    else:
        reasons = (_for_all_classes if evidence.label_sets is None else _for_all_labels)(evidence, needs)
    fitting, misleading = (
        tuple(Pick(find_metric(name), value_of(evidence, name), why) for name, why in each.items()) for each in reasons
    )
    return Advice(fitting, misleading)


def weakest_class(evidence: Evidence) -> str:
    """The true class with the lowest recall."""
    recalls = find_metric("recall").of_outcomes(evidence.tally.classes)
    return evidence.members[int(np.argmin(np.nan_to_num(recalls, nan=2)))]


Reasons = tuple[dict[str, str], dict[str, str]]
"""Why each metric fits, and why each would mislead."""


def _is_binary(evidence: Evidence) -> bool:
    return evidence.negative is not None and evidence.label_sets is None


def _label(label: str | None) -> str:
    return quoted(label or "", 20)


def _baseline_sentence(evidence: Evidence) -> str:
    """What always answering the commonest class gets, with a leading space; empty if that is too low to matter."""
    matrix = evidence.matrix
    commonest = _label(matrix.labels[int(matrix.actual_totals.argmax())])
    accuracy = baseline(find_metric("accuracy"), evidence) or 0
    return f" Always answering {commonest} gets {format_value(accuracy)}." if accuracy >= 1 / 3 else ""


def _at_other_balance(evidence: Evidence, label: str, name: str, share: float) -> str:
    """A sentence on what the metric would be if the class made up this share of the rows."""
    prevalence, value = prevalence_of(evidence.matrix, label), value_of(evidence, name)
    if 0 < prevalence < 1:
        value = value_of(Evidence(with_prevalence(evidence.matrix, label, share), evidence.positive), name)
    if format_value(value) == format_value(value_of(evidence, name)):
        return "For most models it moves with the balance."
    then, now = (format_percent(each, 1 if each >= 0.01 else 4) for each in (share, prevalence))
    return f"If {_label(label)} were {then} of cases, not {now}, the same model would get {format_value(value)}."


def _for_one_class(evidence: Evidence, needs: Needs) -> Reasons:
    counts, positive = evidence.outcomes, evidence.positive or ""
    label, hits = _label(positive), format_count(counts.tp)
    misses, alarms = counted(counts.fn, "miss", "misses"), counted(counts.fp, "false alarm")
    found = f"It finds {hits} of the {format_count(counts.positives)} that are {label}, with {misses}."
    cleared = f"It clears {format_count(counts.tn)} of the {format_count(counts.negatives)} others, with {alarms}."
    trusted = f"Of {format_count(counts.predicted_positives)} called {label}, {hits} really are."
    fits = {
        "miss": {
            "recall": found,
            "f2": f"For ranking models: it counts the {alarms} too, each as a quarter of a miss.",
        },
        "false alarm": {
            "precision": trusted,
            "f0.5": f"For ranking models: it counts the {misses} too, each as a quarter of a false alarm.",
        },
        "neither": {"f1": f"It weighs the {misses} and the {alarms} alike, against {counted(counts.tp, 'hit')}."},
    }[needs.costlier]
    if needs.costlier == "neither" and _is_binary(evidence) and value_of(evidence, "mcc") is not None:
        fits["mcc"] = "A second opinion, from all four cells. Guessing gets 0."
    misleads = {
        "miss": {"precision": f"It never sees the {misses}, which cost you most."},
        "false alarm": {"recall": f"Alone, it never sees the {alarms}. Always answering {label} gets 1."},
        "neither": {"recall": f"Alone, it sees one error of the two. Always answering {label} gets 1."},
    }[needs.costlier]
    if needs.costlier == "neither" and counts.fn > counts.fp:
        # Recall is then the one that shows the trouble, and precision the one that hides it.
        misleads = {"precision": f"Alone, it sees one error of the two, and never the {misses}."}
    if needs.balance_changes:
        steady = {"recall": found, "specificity": cleared}
        fits = dict(reversed(steady.items())) if needs.costlier == "false alarm" else steady
        if needs.costlier == "neither" and _is_binary(evidence):
            fits = {"balanced_accuracy": "The mean of these two, and as steady.", **fits}
        rarer = prevalence_of(evidence.matrix, positive) / 10
        misleads = {name: _at_other_balance(evidence, positive, name, rarer) for name in ("precision", "f1")}
    if evidence.label_sets is not None:
        return fits, misleads | {"accuracy": f"It needs every label of a case to be right, not only {label}."}
    right = float(evidence.tally.correct)
    others = f"Of its {counted(right, 'right answer')}, {hits if counts.tp else 'none'} are about {label}."
    lumped = f"It prices a miss and a false alarm the same.{_baseline_sentence(evidence)}"
    return fits, misleads | {
        "accuracy": f"{others}{_baseline_sentence(evidence)}" if needs.costlier == "neither" else lumped
    }


def _for_all_classes(evidence: Evidence, needs: Needs) -> Reasons:
    matrix, weakest = evidence.matrix, weakest_class(evidence)
    sizes = matrix.actual_totals[matrix.actual_totals > 0]
    lowest = format_value(float(per_class(find_metric("recall"), matrix)[matrix.index(weakest)]))
    balanced = {"balanced_accuracy": f"Each class's recall counts once. The lowest is {lowest}, for {_label(weakest)}."}
    misleads = {}
    if evidence.negative is not None:
        flipped = format_value(value_of(Evidence(matrix, evidence.negative), "f1"))
        misleads["f1"] = (
            f"It speaks for {_label(evidence.positive)} alone. For {_label(evidence.negative)} it is {flipped}."
        )
    if needs.balance_changes:
        share = 0.9 if prevalence_of(matrix, weakest) < 0.7 else 0.1
        moving = {name: _at_other_balance(evidence, weakest, name, share) for name in ("accuracy", "macro_f1")}
        return balanced, moving | misleads
    macro = {"macro_f1": f"Each of the {format_count(len(sizes))} classes counts once, with both kinds of error."}
    fits = {
        "miss": balanced | macro,
        "false alarm": {"macro_precision": "How far each class's name can be trusted, averaged over classes."} | macro,
        "neither": macro | balanced,
    }[needs.costlier]
    spread = f"{format_count(sizes.min())} to {counted(sizes.max(), 'case')}"
    # Among many classes chance alone makes some larger, so their spread counts, not their extremes.
    if sizes.std() > BALANCED_WITHIN * sizes.mean():
        misleads = {
            "accuracy": f"The classes run from {spread}, and large ones have more say.{_baseline_sentence(evidence)}",
            "weighted_f1": f"It goes by size: the largest class has {format_percent(sizes.max() / matrix.n)} of it.",
        } | misleads
    elif needs.costlier == "neither":
        fits = {"accuracy": f"Fair here, and easy to explain: the classes are of like size, {spread}."} | fits
    if evidence.negative is None and not matrix.unanswered:
        misleads["micro_f1"] = "It sounds like a second opinion, but it is accuracy under another name."
    return fits, dict(list(misleads.items())[:3])


def _for_all_labels(evidence: Evidence, needs: Needs) -> Reasons:
    size = format_count(len(evidence.members))
    lead = {"miss": "recall", "false alarm": "precision", "neither": "f1"}[needs.costlier]
    lead = "recall" if needs.balance_changes else lead
    fits = {
        f"macro_{lead}": f"Each of the {size} labels counts once. {_label(weakest_class(evidence))} is found least."
    }
    if needs.balance_changes or lead != "f1":
        partner = "macro_specificity" if needs.balance_changes else "macro_f1"
        fits[partner] = "Beside it, to see the other kind of error."
    return fits, {
        "accuracy": f"A case counts only if all {size} labels are right, so a near miss earns nothing.",
        "micro_f1": "It pools the counts, so the common labels drown out the rare ones.",
    }
