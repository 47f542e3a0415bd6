"""What a cell, a total or a metric means, in the file's own labels and counts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from confmat.explain.findings import accuracy_digits
from confmat.matrix import ConfusionMatrix, Outcome
from confmat.metrics import Evidence, Metric, baseline, find_metric, measure
from confmat.text import counted, format_count, format_percent, format_value, joined, quoted

if TYPE_CHECKING:
    from confmat.metrics.curves.curve import Curve

OUTCOME_NAMES: dict[Outcome, str] = {
    "TP": "True positives",
    "FN": "False negatives",
    "FP": "False positives",
    "TN": "True negatives",
}
IN_WORDS: dict[Outcome, str] = {"TP": "hits", "FN": "misses", "FP": "false alarms", "TN": "correct rejections"}
_FAMILIAR = ("precision", "recall", "f1", "accuracy")


class Gloss(NamedTuple):
    """A few plain words on a metric: for beside its value, and for a line of their own."""

    brief: str = ""
    full: str = ""


_GLOSSES = {
    "f1": Gloss("joins the two", "joins precision and recall"),
    "mcc": Gloss("0 is guessing", "0 is guessing, and 1 is perfect"),
    "balanced_accuracy": Gloss("mean recall", "the mean of each class's recall"),
    "macro_precision": Gloss("", "the mean of each class's precision"),
    "macro_f1": Gloss("", "the mean of each class's F1"),
    "micro_f1": Gloss("", "F1 over all labels at once"),
    "hamming_loss": Gloss("0 is best", "the share of labels that are wrong"),
    "average_precision": Gloss("", "precision over all thresholds"),
    "roc_auc": Gloss("0.5 is chance", "how well scores rank; 0.5 is chance"),
    "log_loss": Gloss("0 is best", "punishes sure errors; 0 is best"),
    "calibration_error": Gloss("0 is best", "how far its confidence is off"),
}


class Note(NamedTuple):
    title: str
    lines: tuple[tuple[str, str], ...]
    """Each is a heading, which may be empty, and its text. The most important come first."""


def _plain_note(title: str, *sentences: str) -> Note:
    """A note whose lines have no headings."""
    return Note(title, tuple(("", sentence) for sentence in sentences))


def in_sentence(metric: Metric) -> str:
    """The metric's name as it is written in the middle of a sentence."""
    name = metric.name
    if name[1:2].islower() and not name.startswith(("Cohen", "Matthews", "Brier")):
        return name[0].lower() + name[1:]
    return name


def worked(metric: Metric, evidence: Evidence) -> str:
    """Such as "283 / (283 + 117) = 0.708"."""
    value = measure(metric, evidence).value
    return f"{metric.worked(evidence)} = {format_value(value, digits_for(metric, value, evidence.matrix))}"


def digits_for(metric: Metric, value: float | None, matrix: ConfusionMatrix) -> int:
    """The decimals to show. An accuracy near 1 gets as many as its percentage has in the findings."""
    is_nearly_all = metric.id == "accuracy" and value is not None and 0.99 < value < 1
    return 2 + accuracy_digits(matrix) if is_nearly_all else 3


def cell_note(evidence: Evidence, row: int, column: int) -> Note:
    """Which cases a cell holds, and what they do to the familiar metrics."""
    matrix, positive = evidence.matrix, evidence.positive
    count, contents = matrix.count(row, column), _cell_contents(matrix, row, column)
    outcome = None if positive is None else matrix.outcome(row, column, positive)
    if outcome is None or positive is None:
        title = "Correct" if row == column else "No prediction" if column == len(matrix) else "Confused"
        return _plain_note(f"{title}: {format_count(count)}", contents, *_effect_on_classes(evidence, row, column))
    if outcome == "TN" and row != column:
        role = f"Wrong, but not about {quoted(positive)}: against the rest, these count as true negatives."
        return _plain_note(f"{OUTCOME_NAMES[outcome]}: {format_count(count)}", contents, role)
    title = f"{OUTCOME_NAMES[outcome]} ({IN_WORDS[outcome]}): {format_count(count)}"
    of_this_outcome = getattr(evidence.outcomes, outcome.lower())
    if len(matrix) > 2 and count != of_this_outcome:
        title += f" (of {format_count(of_this_outcome)})"
    return _plain_note(title, contents, *_effect_on_metrics(evidence, outcome, _subject(count)))


def _cell_contents(matrix: ConfusionMatrix, row: int, column: int) -> str:
    count, total = matrix.count(row, column), matrix.actual_totals[row]
    actual, answer = quoted(matrix.labels[row], 200), matrix.column_label(column)
    if not total:
        return f"No case is {actual}{' yet.' if not matrix.n else '.'}"
    outcome = "got no prediction"
    if answer is not None:
        outcome = f"{'was' if count == 1 else 'were'} predicted {quoted(answer, 200)}"
    return (
        f"{format_count(count)} of the {counted(total, 'case')} that {'is' if total == 1 else 'are'} {actual}"
        f" ({format_percent(count / total)}) {outcome}."
    )


def _subject(count: float) -> str:
    """The start of a sentence about what a cell's cases do. An empty cell has none that could do anything."""
    return "They" if count else "Cases here would"


def _effect_on_metrics(evidence: Evidence, outcome: Outcome, subject: str) -> list[str]:
    """Which of the familiar metrics an outcome moves, and which do not read it."""
    metrics = [find_metric(name) for name in _FAMILIAR]
    moved = [each for each in metrics if outcome in each.numerator | each.denominator or not each.needs_positive]
    verb = "raise" if outcome in ("TP", "TN") else "lower"
    first = moved[1] if outcome == "TP" else moved[0]
    rest = [metric for metric in moved if metric is not first]
    also = f", and also {_names_of(rest)}" if rest else ""
    working = f", {worked(first, evidence)}" if evidence.matrix.n else ""
    blind = [metric for metric in metrics if metric not in moved]
    return [f"{subject} {verb} {in_sentence(first)}{working}{also}.", *_never_seen_by(blind)]


def _never_seen_by(metrics: list[Metric]) -> list[str]:
    if not metrics:
        return []
    names = _names_of(metrics)
    return [f"{names[0].upper()}{names[1:]} never see{'s' if len(metrics) == 1 else ''} them."]


def _effect_on_classes(evidence: Evidence, row: int, column: int) -> list[str]:
    """For a cell that is no TP, FN, FP or TN: what it does to the recall and precision of its two classes."""
    if evidence.positive is not None:
        return ["A blank or invented answer is never correct, so it is no true negative. It lowers specificity."]
    matrix = evidence.matrix
    actual, answer = matrix.labels[row], matrix.column_label(column)
    subject = _subject(matrix.count(row, column))
    recall = worked(find_metric("recall"), Evidence(matrix, actual))
    if answer is None:
        return [f"{subject} count as errors, and lower the recall of {quoted(actual)}, {recall}."]
    precision = worked(find_metric("precision"), Evidence(matrix, answer))
    if row == column:
        return [f"{subject} raise its recall, {recall}, and its precision, {precision}."]
    return [
        f"{subject} lower the recall of {quoted(actual, 200)}: {recall}.",
        f"{subject} lower the precision of {quoted(answer, 200)}: {precision}.",
        f"The other way round: {counted(matrix.count(column, row), 'case')}.",
    ]


def other_answers_note(matrix: ConfusionMatrix, row: int | None, answers: Sequence[tuple[int, float]]) -> Note:
    """For the answers that are no class, given to one class or to any. Each is a column and its count."""
    count = sum(size for _, size in answers)
    total = matrix.n if row is None else float(matrix.actual_totals[row])
    whose = "" if row is None else f" that {'is' if total == 1 else 'are'} {quoted(matrix.labels[row], 200)}"
    sentences = [f"{format_count(count)} of the {counted(total, 'case')}{whose} got an answer that is no class."]
    if answers:
        named = [f"{quoted(matrix.labels[column])} ({format_count(size)})" for column, size in answers[:3]]
        rest = f" and {len(answers) - 3:,} more" if len(answers) > 3 else ""
        sentences += [f"Enter opens them: {', '.join(named)}{rest}.", "Each counts as an error."]
    return _plain_note(f"Other answers: {format_count(count)}", *sentences)


def _names_of(metrics: list[Metric]) -> str:
    return joined([in_sentence(metric) for metric in metrics])


def total_note(evidence: Evidence, row: int | None, column: int | None) -> Note:
    """For a row's total, a column's total or, with neither, the total of all."""
    matrix = evidence.matrix

    def of_all(count: float) -> str:
        return f"{format_count(count)} of {counted(matrix.n, 'case')} ({format_percent(count / (matrix.n or 1))})"

    if row is not None:
        label, count = matrix.labels[row], matrix.actual_totals[row]
        recall = worked(find_metric("recall"), Evidence(matrix, label))
        return _plain_note(
            f"Actual {quoted(label)}: {format_count(count)}",
            f"{of_all(count)} really are {quoted(label, 200)}.",
            f"Recall is the share of them that the model found: {recall}.",
        )
    if column is not None:
        answer, count = matrix.column_label(column), matrix.column_totals[column]
        if answer is None:
            title = f"No prediction: {format_count(count)}"
            return _plain_note(title, f"{of_all(count)} got no prediction. Each is an error.")
        precision = worked(find_metric("precision"), Evidence(matrix, answer))
        return _plain_note(
            f"Predicted {quoted(answer)}: {format_count(count)}",
            f"{of_all(count)} were predicted {quoted(answer, 200)}.",
            f"Precision is the share of them that really are: {precision}.",
        )
    return _plain_note(
        f"All cases: {format_count(matrix.n)}",
        f"{of_all(float(matrix.diagonal.sum()))} are on the diagonal, where the model was right.",
        f"That share is accuracy: {worked(find_metric('accuracy'), Evidence(matrix))}.",
    )


def metric_note(metric: Metric, evidence: Evidence, interval: tuple[float, float] | None = None) -> Note:
    """A metric's formula with the numbers filled in, what it means, and what it does not see."""
    measured = measure(metric, evidence)
    title = metric.name
    if evidence.positive is not None and metric.depends_on_positive(evidence):
        title += f" for {quoted(evidence.positive)}"
    if interval:
        title += f" · 95% interval {format_value(interval[0])} to {format_value(interval[1])}"
    value = format_value(measured.value, digits_for(metric, measured.value, evidence.matrix))
    lines = [
        ("", " = ".join(dict.fromkeys([metric.formula, metric.worked(evidence), value]))),
        ("", measured.undefined or metric.meaning),
        ("Blind spot", metric.ignores),
        ("When", metric.use_when),
        ("To game it", metric.gamed_by),
        ("", " ".join(filter(None, [measured.note, _baseline_of(metric, evidence)]))),
        ("Also called", ", ".join(name.replace("_", " ") for name in metric.synonyms)),
    ]
    return Note(title, tuple(line for line in lines if line[1]))


def _baseline_of(metric: Metric, evidence: Evidence) -> str | None:
    value = baseline(metric, evidence)
    if value is None or metric.higher_is_better is None or metric.needs_scores or evidence.label_sets is not None:
        return None
    commonest = evidence.matrix.labels[int(evidence.matrix.actual_totals.argmax())]
    digits = digits_for(metric, value, evidence.matrix)
    return f"Always answering {quoted(commonest)} gets {format_value(value, digits)}."


def baseline_sentence(evidence: Evidence) -> str | None:
    """The accuracy that needs no model. None where there are no cases, or each has a set of labels."""
    matrix = evidence.matrix
    if not matrix.n or evidence.label_sets is not None:
        return None
    commonest = int(matrix.actual_totals.argmax())
    share = format_percent(matrix.actual_totals[commonest] / matrix.n, accuracy_digits(matrix))
    return f"Always answering {quoted(matrix.labels[commonest])} is {share} accurate."


def weakest_class_sentence(evidence: Evidence) -> str | None:
    """Names the class with the lowest recall, which any average hides. None where all classes have the same."""
    classes = evidence.tally.classes
    present = np.flatnonzero(classes.positives > 0)
    recalls = classes.tp[present] / classes.positives[present]
    if not len(present) or recalls.min() == recalls.max():
        return None
    weakest = evidence.members[present[recalls.argmin()]]
    return f"The lowest recall is {format_value(recalls.min())}, for {quoted(weakest)}."


def flip_sentence(before: Evidence, now: Evidence) -> str:
    """Why F1 moves when the other of two classes becomes the positive one."""
    old, new = counted(before.outcomes.tn, "right answer"), format_count(now.outcomes.tn)
    return f"F1 ignores TN. It left out {old}, and now leaves out {new}."


def gloss(metric: Metric, evidence: Evidence) -> Gloss:
    """For one of the usual metrics, in the file's own counts where it is a share of them. Empty for the others."""
    if not evidence.matrix.n:
        return Gloss()
    if metric.id == "accuracy" and evidence.label_sets is not None:
        return Gloss("", "the cases with every label right")
    if metric.id == "accuracy":
        share = _part_of(float(evidence.matrix.diagonal.sum()), evidence.matrix.n)
        return Gloss(share, f"right in {share} cases")
    if metric.id == "precision" and evidence.positive is not None:
        share = _part_of(evidence.outcomes.tp, evidence.outcomes.predicted_positives)
        return Gloss(share, f"right in {share} {quoted(evidence.positive, 16)} answers")
    if metric.id == "recall" and evidence.positive is not None:
        share = _part_of(evidence.outcomes.tp, evidence.outcomes.positives)
        return Gloss(share, f"finds {share} {quoted(evidence.positive, 16)} cases")
    return _GLOSSES.get(metric.id, Gloss())


def _part_of(part: float, whole: float) -> str:
    return f"{format_count(part)} of {format_count(whole)}"


def part_in(metric: Metric, evidence: Evidence, row: int, column: int) -> str | None:
    """Whether a cell is in the metric's "numerator", only in its "denominator", or in neither."""
    kinds: set[str | None] = {"correct" if row == column else "error"}
    if evidence.positive is not None:
        kinds.add(evidence.matrix.outcome(row, column, evidence.positive))
        if None in kinds and {"FP", "TN"} <= metric.denominator:  # A stray answer is still one of the negatives.
            return "denominator"
    return "numerator" if kinds & metric.numerator else "denominator" if kinds & metric.denominator else None


def class_note(evidence: Evidence, place: int, intervals: Mapping[str, tuple[float, float]]) -> Note:
    """For one class against the rest, or one label of a multi-label file, with its intervals by metric."""
    label, counts = evidence.members[place], evidence.tally.classes.of(place)

    def shown(name: str) -> str:
        value = format_value(float(find_metric(name).of_outcomes(counts)))
        return f"{value} ({' to '.join(map(format_value, intervals[name]))})" if name in intervals else value

    found, said = (format_count(count) for count in (counts.tp, counts.predicted_positives))
    return _plain_note(
        f"Class {quoted(label)}{' · with 95% intervals' if intervals else ''}",
        f"Recall {shown('recall')}: it found {found} of {counted(counts.positives, 'case')} of {quoted(label, 200)}.",
        f"Precision {shown('precision')}: of {said} that it called so, {found} were right.",
        f"F1 {shown('f1')} joins the two.",
    )


def threshold_note(curve: Curve, owner: str, value: float | None, own: bool, confidence: bool) -> Note:
    """`own` means that the file's decisions are on show."""
    if value is None:
        effect = f"a score that high means {quoted(owner)}"
        if confidence:
            effect = "the model answers only when it is that confident"
        return _plain_note("The file's own decisions", f"Left and Right set a threshold: {effect}.")
    counts = curve.at(value)
    kept, right = counts.predicted_positives, format_percent(counts.tp / (counts.predicted_positives or 1))
    if confidence:
        share = format_percent(kept / counts.n)
        what = f"It keeps its answer for {counted(kept, 'case')} ({share}), of which {right} are right."
        trade = "The rest are held back, and count as having no prediction."
    else:
        what = f"{counted(kept, 'case')} at or above it {'is' if kept == 1 else 'are'} called {quoted(owner)}:"
        what += f" {format_count(counts.tp)} rightly, {format_count(counts.fp)} wrongly."
        trade = f"Lower it to find more of the {format_count(counts.fn)} left; raise it for fewer wrong calls."
    title = f"Threshold {value:.10g}" + (" · as opened" if own else "")
    return _plain_note(title, what, trade)
